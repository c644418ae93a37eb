"""Tell the task from the target column, and turn its labels into codes."""

from typing import Any

import numpy as np
import pandas as pd

from auditkit.data.task import Task
from auditkit.errors import InputError, suggest
from auditkit.io import limits
from auditkit.stats.arrays import Array
from auditkit.study import Study
from auditkit.study.blocks import TaskName

MOST_NUMERIC_CLASSES = 10
AFFIRMATIVE = {"true", "yes", "y", "t", "positive", "pos"}
NEGATIVE = {"false", "no", "n", "f", "negative", "neg"}
COMMON_SHARE = 0.05
"""Among the labels that differ only in letter case, a spelling with fewer of the rows is a slip."""
LONGEST_CODE = 3


def spell(label: Any) -> str:
    whole = isinstance(label, float | np.floating) and float(label).is_integer()
    return str(int(label)) if whole else str(label).strip()


def _key(label: Any) -> str:
    """Without its letter case, unless it is a single letter."""
    text = spell(label)
    return text.casefold() if len(text) > 1 or text in "YNTFyntf" else text


def _class_keys(spellings: list[str], rows: Array) -> list[str]:
    """One key for each class. Letter case is ignored, unless it tells common codes apart, as AA from Aa."""
    labels = pd.DataFrame({"spelling": spellings, "key": map(_key, spellings), "rows": rows})
    family_rows = labels.groupby("key").rows.transform("sum")
    common = labels[(labels.rows >= limits.MIN_CLASS_ROWS) & (labels.rows >= COMMON_SHARE * family_rows)]
    rivals = common[common.key.duplicated(keep=False)]
    # Where Good and GOOD are both common, so may Bad and BAD be, and for the same reason.
    if any(len(key) > LONGEST_CODE or key in AFFIRMATIVE | NEGATIVE for key in rivals.key):
        return list(labels.key)
    commonest = rivals.sort_values("rows", kind="stable").drop_duplicates("key", keep="last")
    apart = labels.index.isin(rivals.index.difference(commonest.index))
    return list(labels.key.mask(apart, "=" + labels.spelling))


def _is_number(values: pd.Series) -> bool:
    return bool(pd.api.types.is_numeric_dtype(values) and not pd.api.types.is_bool_dtype(values))


def _guess(values: pd.Series, distinct: int, classifies: bool | None) -> TaskName:
    if classifies is None:
        few_whole = _is_number(values) and distinct <= MOST_NUMERIC_CLASSES and (values % 1 == 0).all()
        classifies = distinct == 2 or few_whole or not _is_number(values)
    if not classifies:
        return "regression"
    return "binary" if distinct == 2 else "multiclass"


def _positive(names: list[str], counts: Array, study: Study) -> int:
    keys = [_key(name) for name in names]
    if study.positive in names:
        return names.index(study.positive)
    if study.positive is not None:
        wanted = _key(study.positive).removesuffix(".0")
        wanted = {"1": "true", "0": "false"}.get(wanted, wanted) if set(keys) == {"true", "false"} else wanted
        if wanted not in keys:
            raise InputError(
                f"The positive label {study.positive!r} is not in {study.target!r}. {suggest(study.positive, names)}"
            )
        return keys.index(wanted)
    if set(keys) in ({"0", "1"}, {"-1", "1"}):
        return keys.index("1")
    affirmative = [code for code, key in enumerate(keys) if key in AFFIRMATIVE]
    return affirmative[0] if affirmative else int(counts[1] <= counts[0])


def encode_target(
    values: pd.Series, originals: pd.Series, study: Study, known: int, classifies: bool | None
) -> tuple[Task, Array]:
    """Codes for a target with no gaps. Guesses see the first `known` rows alone; the rest are test rows.

    `classifies` is what the user's model says of itself, if there is one.
    """
    where = f"The target {study.target!r}"
    if pd.api.types.is_datetime64_any_dtype(values):
        raise InputError(f"{where} holds dates. Name a column of labels or numbers.")
    distinct = values.iloc[:known].nunique()
    if distinct > 1 and (study.task or _guess(values, distinct, classifies)) == "regression":
        if not _is_number(values) and not pd.api.types.is_bool_dtype(values):
            raise InputError(f"{where} holds text, and regression needs numbers. Set the task, or another target.")
        if study.positive is not None:
            raise InputError(f"{where} is taken as a number to predict, so it has no positive label. Leave it out.")
        return Task("regression"), values.to_numpy(float)
    if distinct > limits.MAX_CLASSES:
        raise InputError(
            f"{where} has {distinct:,} different values; the limit is {limits.MAX_CLASSES} classes. "
            "If it is a quantity, make it numeric and set the task to regression."
        )
    spelling, spellings = pd.factorize(values.astype(object), sort=True)
    keys = _class_keys(list(map(spell, spellings)), np.bincount(spelling[:known], minlength=len(spellings)))
    y = pd.factorize(np.array(keys, dtype=object))[0][spelling]
    usage = np.bincount(spelling)
    examples = [np.flatnonzero(y == code)[usage[spelling[y == code]].argmax()] for code in range(y.max() + 1)]
    names = [spell(values.iloc[row]) for row in examples]
    counts = np.bincount(y[:known], minlength=len(names))
    present = int(np.count_nonzero(counts))
    if present < 2:
        raise InputError(
            f"{where} has one class only, so there is nothing to predict. "
            "Check that it is the right column and that the table was not filtered on it."
        )
    if present == 2 and len(names) > 2:
        raise InputError(f"{where} has a label in the test table that the training table lacks. Spell them alike.")
    if study.task == "binary" and present > 2:
        raise InputError(f"{where} has {present} classes, and the task is set to binary. Set it to multiclass.")
    if present > 2 and study.positive is not None:
        raise InputError(f"{where} has {present} classes, so it has no positive label. Leave the label out.")
    if present == 2 and _positive(names, counts, study) == 0:
        y = 1 - y
        names = names[::-1]
        examples = examples[::-1]
    name: TaskName = "binary" if present == 2 else "multiclass"
    # A class called None is a gap to pandas, and so in the cells as given.
    own = [text if pd.isna(cell) else cell for text, cell in zip(names, originals.iloc[examples].tolist(), strict=True)]
    return Task(name, tuple(names), tuple(own)), y
