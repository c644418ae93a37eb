"""Settle which of the table's columns go to the user's model, under which names and in which types."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from auditkit.data.container import Container
from auditkit.data.dataset import Dataset
from auditkit.data.inputs import Inputs
from auditkit.models import columns
from auditkit.models.adopt import check_estimator, is_fitted
from auditkit.models.anatomy import library_of
from auditkit.models.feed import Feed
from auditkit.models.preparation import Batch
from auditkit.models.retyping import needs_retyping
from auditkit.models.xgboost_file import as_estimator
from auditkit.study import Study

SAMPLE_ROWS = 100


def _given(inputs: Inputs) -> dict[str, pd.Series]:
    """The training table's cells as they came, by the names that auditkit uses."""
    return {name: inputs.data.as_given(name) for name in inputs.data.frame.columns}


def _our_names(theirs: tuple[str, ...], given: dict[str, pd.Series]) -> tuple[str, ...]:
    """LightGBM writes an underscore for each space in a name."""
    exact = {str(cells.name): name for name, cells in given.items()}
    underscored = {spelt.replace(" ", "_"): name for spelt, name in exact.items()}
    return tuple(exact.get(name) or underscored.get(name) or name.strip() for name in theirs)


def _without_roles(study: Study, given: dict[str, pd.Series]) -> tuple[str, ...]:
    named = {study.target, study.group, study.time, study.weight, *study.drop, *study.leakage.unavailable}
    return tuple(name for name in given if name not in {*named, *study.champion_scores})


def _with_offered(study: Study, inputs: Inputs, given: dict[str, pd.Series]) -> Inputs:
    estimator = inputs.estimator
    fitted = is_fitted(estimator)
    from_file = inputs.container.kind == "file"
    if fitted and inputs.container.has_names and (names := columns.fitted_names(estimator)):
        return replace(inputs, offered=_our_names(names, given))
    wanted = frozenset(_our_names(tuple(columns.picked_by_name(estimator)), given))
    if inputs.offered is not None:
        # A column that was passed by name, such as the groups, is the model's too if the model asks for it.
        offered = set(inputs.offered) - set(study.champion_scores) | wanted
        return replace(inputs, offered=tuple(name for name in given if name in offered))
    if fitted and from_file and (width := columns.fitted_width(estimator)):
        # It was fitted on an array. That may have held a column which auditkit would set aside.
        everything = _without_roles(study, given)
        return replace(inputs, container=Container("numpy"), offered=everything if len(everything) == width else None)
    return replace(inputs, wanted=wanted)


def _unread(inputs: Inputs, given: dict[str, pd.Series], target: str) -> frozenset[str]:
    names = inputs.offered or tuple(name for name in given if name != target)
    if inputs.offered is None and columns.picks_by_place(inputs.estimator):
        return frozenset()
    # A derived or joined column is not here yet.
    sample = [given[name].head(SAMPLE_ROWS) if name in given else pd.Series(name=name) for name in names]
    frame = pd.concat(sample, axis=1)
    try:
        dropped = columns.never_read(inputs.estimator, frame)
    except (ValueError, KeyError, IndexError, TypeError):  # It picks a column that is absent; its own fit will say so.
        return frozenset()
    return frozenset(name for name, theirs in zip(names, frame.columns, strict=True) if theirs in dropped)


def take_in(study: Study, inputs: Inputs) -> Inputs:
    """The inputs with the model checked, and with the columns that it takes and those that it drops unread."""
    if inputs.estimator is None:
        return inputs
    target = inputs.data.frame.get(study.target)
    two_classes = study.task != "regression" and target is not None and target.nunique() == 2
    inputs = replace(inputs, estimator=as_estimator(inputs.estimator, two_classes))
    check_estimator(inputs.estimator)
    given = _given(inputs)
    inputs = _with_offered(study, inputs, given)
    return replace(inputs, unread=_unread(inputs, given, study.target))


def _levels(feed: Feed, name: str, dataset: Dataset, inputs: Inputs) -> list[Any]:
    """A column's levels in the order that pandas gives them, which decides their codes."""
    cells = feed.cells(name, dataset.table.columns[name], np.arange(len(dataset.table)))
    if name not in feed.spellings and not dataset.study.clean:
        # A level that only held-out rows have moved the codes too.
        cells = _given(inputs).get(name, cells)
    return list(cells.astype("category").cat.categories.tolist())


def _with_fitted_types(feed: Feed, dataset: Dataset, inputs: Inputs) -> Feed:
    """The feed that gives a file's cells the names and types that the model was fitted on."""
    fitted = inputs.estimator
    names = columns.fitted_names(fitted) or tuple(map(str, feed.names))
    ours = dict(zip(names, feed.inputs, strict=True))
    categories = {ours[name]: levels for name, levels in columns.pandas_categories(fitted, names).items()}
    encoded = {ours[name]: levels for name, levels in columns.encoder_levels(fitted, names).items() if name in ours}
    known = encoded | {name: levels for name, levels in categories.items() if levels}
    spellings = {name: known[name] for name in known if needs_retyping(dataset.table.columns[name], known[name])}
    feed = replace(feed, names=names, spellings=spellings)
    # A model that keeps only codes is taken to have had the training table's levels.
    levels = {name: kept or _levels(feed, name, dataset, inputs) for name, kept in categories.items()}
    return replace(feed, categories=levels)


def _with_written_codes(feed: Feed, dataset: Dataset, fitted: Any) -> Feed:
    """CatBoost keeps only hashes of its levels. It had 01 as text if it tells more rows from a new level that way."""
    table = dataset.table
    rows = Batch(table, feed.inputs, np.arange(min(len(table), SAMPLE_ROWS)))

    def recognised(way: Feed, name: str) -> int:
        frame = way.frame(rows)
        unknown = frame.assign(**{way.names[way.inputs.index(name)]: "a level never met"})
        own, other = (fitted.predict(cells, prediction_type="RawFormulaVal") for cells in (frame, unknown))
        return int(np.count_nonzero(own != other))

    for name in (feed.inputs[place] for place in fitted.get_cat_feature_indices()):
        column = table.columns[name]
        if column.written is not None and column.given.dtype.kind == "i":
            as_text = replace(feed, spellings={**feed.spellings, name: column.written.dropna().unique().tolist()})
            feed = max(feed, as_text, key=partial(recognised, name=name))
    return feed


def feeds(dataset: Dataset, inputs: Inputs) -> list[Feed]:
    """The table as given, and then in the other ways in which its owner might have typed the same cells."""
    table = dataset.table.columns
    kind = inputs.container.kind
    passed = inputs.offered or tuple(name for name in table if name in dataset.features or name in inputs.wanted)
    feed = Feed(passed, "given", container=inputs.container, names=tuple(table[name].given.name for name in passed))
    if kind == "file" and is_fitted(inputs.estimator):
        feed = _with_fitted_types(feed, dataset, inputs)
        if library_of(inputs.estimator) == "catboost":
            with suppress(Exception):  # If it cannot take the table at all, trying it as it came will say why.
                feed = _with_written_codes(feed, dataset, inputs.estimator)
    found = [feed]
    text = [name for name in passed if table[name].categorical and name not in feed.categories]
    if text and kind in ("file", "pandas"):
        levels = {name: _levels(feed, name, dataset, inputs) for name in text}
        found.append(replace(feed, form="categories", categories=levels | feed.categories))
    if kind == "file" and any(table[name].values.dtype != table[name].given.dtype for name in passed):
        found.append(replace(feed, form="typed"))
    if kind == "file" and any(table[name].given.dtype.kind == "M" for name in passed):
        found.append(replace(feed, form="written"))
    return found
