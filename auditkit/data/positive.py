"""One positive class throughout, also when only the scorer or the model names it."""

import inspect
from typing import Any

from sklearn.metrics import get_scorer, get_scorer_names

from auditkit.data.inputs import Inputs
from auditkit.data.target import spell
from auditkit.errors import InputError
from auditkit.study import Study


def argument_of(scorer: Any, name: str) -> inspect.Parameter | None:
    """A parameter of the function inside a scorer from `make_scorer`."""
    function = getattr(scorer, "_score_func", None)
    return None if function is None else inspect.signature(function).parameters.get(name)


def _same(first: str, second: str) -> bool:
    spelt = [{"true": "1", "false": "0"}.get(label.casefold(), label.casefold()) for label in (first, second)]
    return spelt[0].removesuffix(".0") == spelt[1].removesuffix(".0")


def with_named_positive(study: Study, inputs: Inputs) -> Study:
    """The study with the positive class that the scorer or a threshold wrapper names, if it names none itself."""
    target = inputs.data.frame.get(study.target)
    if target is None or target.nunique() != 2 or study.task == "regression":
        return study
    scorer = get_scorer(study.metric) if study.metric in get_scorer_names() else inputs.scorer
    scored = getattr(scorer, "_kwargs", {}).get("pos_label")
    if study.positive is not None:
        if scored is not None and not _same(spell(scored), study.positive):
            raise InputError(
                f"The scorer's pos_label is {spell(scored)!r}, and the audit's is {study.positive!r}. "
                "Name the same class in both."
            )
        return study
    named = getattr(inputs.estimator, "pos_label", None) if scored is None else scored
    # Unless told otherwise, scikit-learn's F1, precision and recall are those of the label 1.
    usual = argument_of(scorer, "pos_label")
    if named is None and usual is not None and usual.default == 1 and "1" in map(spell, target.dropna().unique()):
        named = 1
    return study if named is None else study.model_copy(update={"positive": spell(named)})
