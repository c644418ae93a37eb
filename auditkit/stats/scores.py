"""A model's score over folds, and the one comparison of two such scores."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from auditkit.stats.arrays import Array
from auditkit.stats.cutoffs import SHARED
from auditkit.stats.estimates import Difference, Estimate
from auditkit.stats.intervals import Z, difference, interval, margin, standard_error
from auditkit.stats.metrics import AUC, Metric, Scored
from auditkit.stats.rare_classes import unseen_error
from auditkit.stats.scorer import Scorer, Unscorable

CHANCE_INFLATION = 2.0
"""A model fitted to noise errs through pairs of rows, and each pair counts twice: either row trains for the other."""


@dataclass(frozen=True)
class Design:
    """What the folds mean for the variance."""

    scarce: int
    """Scored rows of the rarer class; all scored rows in regression."""
    inflation: float = 1.0
    """The variance of the mean score over the variance that sampling the scored rows gives."""
    clustered: bool = False
    """Whether a fold holds too few groups, periods or rows of a class to show their spread by itself."""
    reuse: float = 1.0
    """How many times each row is scored."""
    grouped: bool = False
    """Whether each fold is a random handful of large groups."""


def cross_validation_inflation(folds: int, reuse: float) -> float:
    """Allow for training sets that overlap and for rows scored `reuse` times.

    The form is Nadeau and Bengio's (2003). Their whole allowance suits a model that has learned nothing, while a
    stable one needs none (Bayle et al., 2020). The share between was measured on samples of real tables.
    """
    per_pass = max(folds / reuse, 2)
    return reuse * (1 + SHARED.fold_allowance * per_pass / (per_pass - 1))


def _fold_margin(folds: Array, design: Design) -> float:
    """What the spread of the fold scores demands. It shows the fit's own randomness, which no row's term does."""
    if len(folds) < 2:
        return 0.0
    terms = (folds - folds.mean()) / np.sqrt(len(folds) * (len(folds) - 1))
    return margin(terms) if design.clustered else Z * standard_error(terms)


def _margin(terms: Array, folds: Array, design: Design, unseen: float, near_chance: bool) -> float:
    half = float(np.hypot(margin(terms), Z * unseen))
    overlap = design.inflation / design.reuse
    if near_chance and 1 < overlap < CHANCE_INFLATION:
        half *= np.sqrt(CHANCE_INFLATION / overlap)
    return max(half, _fold_margin(folds, design))


def _covariation(part: Scored) -> Array:
    """For each row, how its answer and its truth stray together from their means."""
    truth = part.truth
    products = (truth - truth.mean(axis=0)) * (part.score - part.score.mean(axis=0))
    by_row: Array = products.reshape(len(truth), -1).sum(axis=1)
    return by_row


class Score:
    """The mean of a metric over folds. A holdout is a single fold."""

    def __init__(self, metric: Metric, parts: tuple[Scored, ...], design: Design) -> None:
        if metric.needs_rows:
            # A fold with one class cannot be ranked.
            parts = tuple(part for part in parts if np.ptp(part.y)) or parts
        self.metric = metric
        self.parts = parts
        self.design = design
        self.folds = np.array([metric.value(part) for part in parts])
        self.value = float(self.folds.mean())
        self._fold_terms: list[Array] | None = None
        self._near_chance: bool | None = None

    @property
    def fold_terms(self) -> list[Array]:
        if self._fold_terms is None:
            self._fold_terms = [self.metric.terms(part, len(self.parts)) for part in self.parts]
        return self._fold_terms

    @property
    def terms(self) -> Array:
        terms: Array = np.concatenate(self.fold_terms) * np.sqrt(self.design.inflation) / len(self.parts)
        return terms

    @property
    def error(self) -> float:
        return standard_error(self.terms)

    @property
    def shortfall(self) -> float:
        """The distance to the metric's best; for a scorer of unknown range, to 1 or, if it is a loss, to 0."""
        best = self.metric.best
        return max((float(self.value > 0) if best is None else best) - self.value, 0.0)

    @property
    def near_chance(self) -> bool:
        """Whether the answers barely follow the truth, as those of a constant guess do not at all."""
        if self._near_chance is None:
            products = np.concatenate([_covariation(part) for part in self.parts])
            noise = standard_error(products) * np.sqrt(self.design.reuse)
            self._near_chance = bool(products.sum() <= SHARED.faint_signal * noise)
        return self._near_chance

    @property
    def unseen_error(self) -> float:
        """The error that tiny classes add, and that their few terms cannot show."""
        return unseen_error(self.metric, self.parts) * float(np.sqrt(self.design.reuse))

    @property
    def margin(self) -> float:
        # Overlapping folds disturb a sound model's score less than they do its small difference from another.
        steady = len(self.parts) > 1 and not self.design.clustered and not self.near_chance
        terms = self.terms * np.sqrt(SHARED.steady_share) if steady else self.terms
        return _margin(terms, self.folds, self.design, self.unseen_error, self.near_chance)

    def estimate(self, optimism: float = 0.0, pessimism: float = 0.0) -> Estimate:
        """The interval spans the score as seen and as corrected either way. Only `optimism` moves the value."""
        metric = self.metric
        half = self.margin
        scarce = self.design.scarce
        highest = self.value
        if self.design.grouped:
            # A fold of a few groups hides the differences between groups, which the model may well explain.
            highest = max(highest, metric.value(Scored.join(self.parts)))
        highest = min(highest + pessimism, np.inf if metric.best is None else metric.best)
        seen = interval(highest, half, scarce, metric.best, metric.worst)
        corrected = interval(self.value - optimism, half, scarce, metric.best, metric.worst)
        # A few swapped pairs show almost no spread, but prove no more than a perfect ranking of the same rows.
        surest = interval(1, 0, scarce, 1, 0).low if metric is AUC else np.inf
        return corrected.model_copy(update={"low": min(corrected.low, surest), "high": max(seen.high, corrected.high)})

    def under(self, metric: Metric) -> "Score":
        return self if metric is self.metric else Score(metric, self.parts, self.design)


def best_constant(prior: Score, metric: Metric, classifies: bool) -> Score:
    """The constant guess that suits the metric: under F1 it is "always yes", and under MAE the median."""
    guesses = [prior.under(metric)]
    if isinstance(metric, Scorer):
        truth = np.concatenate([part.y for part in prior.parts])
        answers = np.argsort(-np.bincount(truth), kind="stable")[:5] if classifies else [np.median(truth)]
        for answer in answers:
            parts = tuple(replace(part, label=np.full(len(part.y), answer)) for part in prior.parts)
            with suppress(Unscorable):  # A median of 0 has no Poisson deviance.
                guesses.append(Score(metric, parts, prior.design))
    return max(guesses, key=lambda guess: guess.value)


def compare(new: Score, old: Score, optimism: float = 0.0, *, paired: bool = True) -> Difference:
    """The gain of `new` over `old`. Paired scores must come from the same rows in the same folds."""
    if paired:
        terms = new.terms - old.terms
        # Several folds show a tiny class's noise by their spread. In one, pairing cancels as much of it as of the rest.
        uncancelled = standard_error(terms) / (max(new.error, old.error) or 1.0)
        unseen = new.unseen_error * uncancelled if len(new.parts) == 1 else 0.0
        half = _margin(terms, new.folds - old.folds, new.design, unseen, new.near_chance or old.near_chance)
    else:
        half = float(np.hypot(new.margin, old.margin))
    return difference(new.value - old.value, half, min(new.design.scarce, old.design.scarce), optimism)


def matters(gain: Difference, over: Score, floor: float) -> bool:
    """Whether a gain is large enough to act on: above the noise floor, and no trifle that a large table detects."""
    return gain.value > max(floor, SHARED.material_gain * over.shortfall)


def optimism_of_best(values: Sequence[float], terms: Sequence[Array], draws: int = 400) -> float:
    """How much the best of several scores on the same rows flatters the choice.

    This is BBC-CV (Tsamardinos et al., 2018) on the linearised scores: each draw chooses on a random
    half of the units and scores the choice on the other half.
    """
    centre = np.array(values)
    units = np.array(terms)
    spread, axes = np.linalg.eigh(units @ units.T)
    noise = np.random.default_rng(0).standard_normal((draws, len(centre))) * np.sqrt(np.maximum(spread, 0)) @ axes.T
    # Noise that all share moves no choice, and would only blur the mean.
    noise -= noise.mean(axis=1, keepdims=True)
    noise = np.concatenate([noise, -noise])
    chosen = np.argmax(centre + noise, axis=1)
    return max(float(centre.max() - np.mean((centre - noise)[np.arange(len(noise)), chosen])), 0.0)
