"""The numbers that the segments check turns on, besides those of the test for a better model."""

from auditkit.segmenting.cutoffs import HeadroomCutoffs
from auditkit.stats.cutoffs import cutoff


class SegmentsCutoffs(HeadroomCutoffs):
    segment_share: float = cutoff(0.02, "Share of the rows that a segment must hold")
    segment_growth: float = cutoff(1.25, "A hard segment's error, as a multiple of the other rows'")
    segment_rows: int = cutoff(150, "Rows that the search and the confirmation each need")
    segment_units: int = cutoff(4, "Groups or blocks of time that the confirmation needs")


CUTOFFS = SegmentsCutoffs()
