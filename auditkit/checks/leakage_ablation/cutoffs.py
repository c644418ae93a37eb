"""The numbers that the leakage_ablation check turns on. The guessing error is that of a constant guess."""

from auditkit.stats.cutoffs import Cutoffs, cutoff


class LeakageCutoffs(Cutoffs):
    leak_guard: float = cutoff(1.64, "Standard errors by which a score must drop for its growth in error to count")
    searched_guard: float = cutoff(3.0, "The same for a class, a date or an order that was one of many tried")
    screen_chance: float = cutoff(0.001, "Chance under which a screen takes a pattern for real")

    perfect_error: float = cutoff(0.005, "Share of the guessing error under which a score needs explaining")
    rebuilt_error: float = cutoff(0.02, "Share of the guessing error under which a target is rebuilt")
    rebuilt_growth: float = cutoff(5.0, "Growth of the error that shows the rest cannot rebuild it")
    solved_error: float = cutoff(
        0.1, "Share of the guessing error under which the other columns have all but solved the task"
    )
    overwhelming_error: float = cutoff(0.15, "Share of the guessing error under which a suspect hides every other leak")
    telling_error: float = cutoff(0.5, "Share of the guessing error under which a column says much by itself")
    lead_error: float = cutoff(0.6, "Share of the guessing error under which a column alone is worth a closer look")
    giveaway_error: float = cutoff(0.2, "The same for a look at one class, or deep among the columns")
    gross_growth: float = cutoff(23.0, "Growth of the error that makes a suspect of a column that says little alone")
    crowded_share: float = cutoff(0.5, "Share of the columns past which removing them must exhaust any table")
    crowded_lead: float = cutoff(2.0, "How many times smaller than the rest's a suspect's own error must then be")
    block_gap: float = cutoff(1.25, "How many times the error of a block's weakest column the next column's must be")
    skill_error: float = cutoff(0.9, "Share of the guessing error under which the other columns say anything")

    flag_purity: float = cutoff(0.9, "Share of a flag's rows in one outcome that makes it a giveaway")
    flag_share: float = cutoff(0.25, "Share of the rows that a flag marks, at most")
    flag_outcome_share: float = cutoff(0.55, "Share of the rows with the outcome that a flag gives away, at most")
    flag_growth: float = cutoff(1.2, "Growth of the squared error that confirms giveaway flags")
    gap_purity: float = cutoff(0.99, "Share of a gap's rows in one outcome that makes it a giveaway")
    gap_chance: float = cutoff(1e-9, "Chance under which that share is no accident")
    gap_growth: float = cutoff(1.05, "Growth of the squared error that confirms giveaway gaps")
    encoding_misfit: float = cutoff(0.5, "Share of the sampling variance under which a column is the target's mean")
    encoding_chance: float = cutoff(1e-5, "Chance under which so close a match is no accident")
    encoding_growth: float = cutoff(1.1, "Growth of the squared error that confirms a mean-encoded column")
    pair_gain: float = cutoff(1.5, "How many times more two columns must explain together than apart")
    pair_cut: float = cutoff(3.0, "Or how many times less they must leave unexplained")
    pair_evidence: float = cutoff(50.0, "Chi-square of that gain, which chance does not reach among the pairs tried")
    sum_error: float = cutoff(0.001, "Share of the variance left by columns that add up to the target")
    identifier_error: float = cutoff(0.85, "Share of the guessing error under which an identifier predicts")

    split_drop: float = cutoff(0.01, "Share of the guessing error by which a stricter split must lower the score")
    overlap_share: float = cutoff(0.05, "Share of a test table, seen in training, that is critical")
    inflating_overlap_share: float = cutoff(0.01, "The same where those rows inflate the score")
    few_copies: float = cutoff(0.02, "Share of copied rows that is too small to move a score")
    fewest_entities: int = cutoff(12, "Repeated values that a key needs")
    entity_share: float = cutoff(0.2, "Share of the rows that those values must cover")
    largest_entity: float = cutoff(0.2, "Share of the rows above which one value is no entity")
    entity_agreement: float = cutoff(0.2, "Correlation of the outcome between the rows of an entity")
    entity_guard: float = cutoff(4.0, "Standard errors by which such a correlation must exceed 0")
    entity_likeness: float = cutoff(0.3, "Correlation in another column at which a key's rows are alike")
    entity_trait: float = cutoff(0.9, "Correlation in another column at which that is a fixed trait of theirs")
    fingerprint_lift: float = cutoff(1.5, "How many times more often than chance a fingerprint's columns match")
    order_drop: float = cutoff(0.04, "Share of the guessing error by which an undeclared order must lower the score")
    large_order_drop: float = cutoff(0.1, "The same where the rows scored forward are only harder than the others")
    sorted_share: float = cutoff(0.99, "Share of the steps in one direction at which a table is sorted by a column")


CUTOFFS = LeakageCutoffs()
