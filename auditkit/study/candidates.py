"""A study's own candidates: steps that are fitted inside each fold, and a model."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, model_validator

from auditkit.errors import suggest
from auditkit.study.blocks import Range, Section, Value, listed

SHARE = "a share between 0 and 1"
COUNT = "a whole number of columns"
STEPS: dict[str, tuple[Any, Any]] = {
    # Each step's default argument, and what it accepts.
    "one_hot": (None, None),
    "target_encode": (None, None),
    "woe_encode": (None, None),
    "cap": (0.99, SHARE),
    "drop_missing": (0.5, SHARE),
    "impute": ("median", ("median", "mean", "most_frequent")),
    "drop_constant": (0.99, SHARE),
    "drop_low_variance": (0.0, "a variance"),
    "drop_correlated": (0.9, SHARE),
    "scale": (None, None),
    "pca": (0.95, "a share of the variance, or a whole number of components"),
    "select_importance": (10, COUNT),
    "select_rfe": (10, COUNT),
    "select_forward": (5, COUNT),
    "select_backward": (5, COUNT),
    "select_l1": (0.01, "a penalty above 0"),
    "class_weight": (None, None),
    "undersample": (None, None),
    "smote": (None, None),
    "adasyn": (None, None),
}
ENCODERS = ("one_hot", "target_encode", "woe_encode")
SAMPLERS = ("undersample", "smote", "adasyn")
MODELS = ("ridge", "lasso", "elastic_net", "random_forest", "gradient_boosting", "xgboost", "svm")


def _accepts(allowed: Any, value: Any) -> bool:
    if allowed is None or isinstance(allowed, tuple):
        return value in (allowed or ())
    if isinstance(value, bool) or not isinstance(value, int | float):
        return False
    whole = isinstance(value, int) and value >= 1
    share = 0 < value < 1
    if allowed in (SHARE, COUNT):
        return share if allowed == SHARE else whole
    return (whole or share) if "components" in allowed else value > 0 or (value == 0 and "variance" in allowed)


class Step(Section):
    """Written as `scale`, or with its argument as `pca: 20`."""

    step: str
    argument: Value = None

    @model_validator(mode="before")
    @classmethod
    def _as_written(cls, given: Any) -> Any:
        if isinstance(given, dict) and len(given) == 1 and "step" not in given:
            return dict(zip(("step", "argument"), *given.items(), strict=True))
        return {"step": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _known(self) -> Self:
        if self.step not in STEPS:
            raise ValueError(f"unknown step {self.step!r}. {suggest(self.step, STEPS)}")
        allowed = STEPS[self.step][1]
        if self.argument is not None and not _accepts(allowed, self.argument):
            wanted = " or ".join(allowed) if isinstance(allowed, tuple) else allowed or "no argument"
            raise ValueError(f"{self.step} takes {wanted}, got {self.argument!r}.")
        return self

    @property
    def value(self) -> Any:
        return STEPS[self.step][0] if self.argument is None else self.argument


class CandidateSpec(Section):
    name: str
    model: str
    steps: Annotated[tuple[Step, ...], BeforeValidator(listed)] = ()
    params: dict[str, Value] = {}
    tune: bool = False
    space: dict[str, Range] = {}

    @model_validator(mode="after")
    def _known(self) -> Self:
        if self.model not in MODELS:
            raise ValueError(f"unknown model {self.model!r}. {suggest(self.model, MODELS)}")
        if sum(step.step in ENCODERS for step in self.steps) > 1:
            raise ValueError(f"give one of {', '.join(ENCODERS)}, not several.")
        return self

    @property
    def resamples(self) -> bool:
        return any(step.step in SAMPLERS for step in self.steps)
