"""The numbers that the leakage_ablation check turns on."""

from auditkit.stats.cutoffs import Cutoffs, cutoff


class LeakageCutoffs(Cutoffs):
    rebuilt_error: float = cutoff(0.02, "Share of the guessing error under which a target is rebuilt")
    rebuilt_growth: float = cutoff(5.0, "Growth of the error that shows the rest cannot rebuild it")
    flag_purity: float = cutoff(0.9, "Share of a flag's rows in one outcome that makes it a giveaway")
    split_drop: float = cutoff(0.01, "Share of the guessing error by which that split must also lower the score")
    overlap_share: float = cutoff(0.05, "Share of a test table, seen in training, that is critical")
    solved_error: float = cutoff(
        0.1, "Share of the guessing error under which the other columns have all but solved the task"
    )
    overwhelming_error: float = cutoff(0.15, "Share of the guessing error under which a suspect hides every other leak")
    few_copies: float = cutoff(0.02, "Share of copied rows that is too small to move a score")
    gap_purity: float = cutoff(0.99, "Share of a gap's rows in one outcome that makes it a giveaway")


CUTOFFS = LeakageCutoffs()
