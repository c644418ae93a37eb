"""What an examination finds."""

from typing import Literal

from auditkit.stats.estimates import Difference, Estimate, Record

Treatment = Literal["noise", "missing", "unseen"]
Examined = Literal["as_it_came", "final", "fold"]
"""The user's fitted model, a fit on all the training rows, or a fit on those of the last fold."""


class Point(Record):
    at: float | None = None
    level: str | None = None
    effect: Estimate
    """What the prediction gains here, against the column's average."""


class Move(Record):
    """The change in the prediction from one point to another, given by their places."""

    start: int
    end: int
    size: Difference


class Effect(Record):
    column: str
    toward: str | None = None
    """With several classes, the one that this column moves most."""
    points: tuple[Point, ...]
    span: Move
    """From the lowest point to the highest."""
    rise: Move | None = None
    fall: Move | None = None
    """The largest of each as a number grows. None if there is none, and for categories."""
    rising: float = 0.0
    falling: float = 0.0
    """The shares of the rows whose prediction a step up in the number raises, and lowers."""
    spread: float
    """The standard deviation of the predictions, by which a move is large or small."""

    @property
    def categorical(self) -> bool:
        return self.points[0].level is not None


class Interaction(Record):
    columns: tuple[str, str]
    share: Estimate
    """Of the variance of the predictions, in log-odds where they are probabilities."""


class Damage(Record):
    """What a treatment does to one model."""

    change: Difference
    """In the task's natural metric."""
    flipped: Estimate | None
    """The share of decisions that change. None in regression."""
    moved: float
    """The mean absolute change of a prediction."""
    beyond: float
    """The share of predictions outside all that the model gives on real rows."""


class Trial(Record):
    column: str
    treatment: Treatment
    damage: Damage | None
    """None if the model raised an error."""


class Stress(Record):
    rows: int
    score: Estimate
    """In the task's natural metric, before any treatment."""
    flagged: float | None
    trials: tuple[Trial, ...]


class Answers(Record):
    refused: bool = False
    """Whether the model raised an error on rows that were made of real cells."""
    probabilities: bool = False
    drivers: tuple[str, ...] = ()
    """The columns that move the predictions, those that do so most first."""
    effects: tuple[Effect, ...] = ()
    interactions: tuple[Interaction, ...] = ()
    stress: Stress | None = None
