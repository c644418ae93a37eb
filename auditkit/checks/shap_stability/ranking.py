"""Which drivers stand clear of noise, and how far down their ranking holds between halves."""

import numpy as np

from auditkit.checks.shap_stability.cutoffs import CUTOFFS
from auditkit.checks.shap_stability.refits import Refits, importance_of
from auditkit.stats.arrays import Array
from auditkit.stats.ranks import spearman, top_overlap

TOP = 5
LISTED = 12


def _concordance(refits: Refits) -> Array:
    """Lin's (1989) concordance of each driver's values between the two halves of the pairs."""
    centred = [values - values.mean(axis=0) for values in refits.halves]
    one = np.concatenate(centred[0::2])
    other = np.concatenate(centred[1::2])
    scale = np.maximum(np.sum(one**2 + other**2, axis=(0, 2)), 1e-300)
    concordance: Array = 2 * np.sum(one * other, axis=(0, 2)) / scale
    return concordance


class Ranking:
    def __init__(self, refits: Refits, beats_chance: bool) -> None:
        self.refits = refits
        importances = refits.importances
        self.pairs = list(zip(importances[0::2], importances[1::2], strict=True))
        self.importance = importances.mean(axis=0)
        self.order = np.argsort(-self.importance, kind="stable")
        self.above_noise = (
            (self.importance > CUTOFFS.noise_multiple * refits.noise_level)
            & (self.importance >= CUTOFFS.least_importance * self.importance.max())
            & (_concordance(refits) >= CUTOFFS.driver_concordance)
            & beats_chance
        )

    def overlap(self, size: int) -> float:
        return float(np.mean([top_overlap(one, other, size) for one, other in self.pairs]))

    @property
    def clear(self) -> int:
        """How many drivers come before the first that is within noise."""
        return int(np.argmin(np.append(self.above_noise[self.order][:LISTED], False)))

    @property
    def held(self) -> int:
        """The size of the top that keeps its members: the largest up to TOP, or else the smallest; 0 for none."""
        # Random tops overlap by their share of the drivers, so one that is nearly everything proves nothing.
        largest = min(self.clear, max(int(CUTOFFS.top_share * len(self.order)), 1))
        holding = [size for size in range(1, largest + 1) if self.overlap(size) >= CUTOFFS.top_overlap]
        return max((size for size in holding if size <= TOP), default=min(holding, default=0))

    @property
    def compared(self) -> int:
        """The size of the top whose overlap is reported."""
        return self.held or min(self.clear or TOP, TOP, max(len(self.order) // 2, 1))

    @property
    def agreement(self) -> float:
        # Columns that no refit uses tie at the bottom, which would pass for agreement.
        used = self.importance > 0
        if used.sum() < 2:
            return 1.0
        return float(np.mean([spearman(one[used], other[used]) for one, other in self.pairs]))

    @property
    def tuned_overlap(self) -> float | None:
        if self.refits.counterpart is None:
            return None
        return top_overlap(importance_of(self.refits.whole), importance_of(self.refits.counterpart), self.compared)
