"""The objects that a study stands for: its tables and the user's code."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from auditkit.data.container import Container
from auditkit.data.source import Source, load_source
from auditkit.io.raw import Hints
from auditkit.study import Study
from auditkit.study.code import call_object, load_object


@dataclass(frozen=True, eq=False)
class Inputs:
    data: Source
    test: Source | None = None
    estimator: Any = None
    offered: tuple[str, ...] | None = None
    """The columns that the estimator takes, where that is settled beforehand."""
    container: Container = Container()  # noqa: RUF009
    """What the estimator takes its rows in."""
    wanted: frozenset[str] = frozenset()
    """Columns that it asks for by name, whatever their role."""
    unread: frozenset[str] = frozenset()
    """Columns that it drops without reading them."""
    scorer: Any = None
    splitter: Any = None
    derive: Callable[[pd.DataFrame], pd.DataFrame] | None = None
    joined: dict[str, Source] = field(default_factory=dict)
    """The tables of rounds, by the round's name."""


def _joined_tables(study: Study, folder: Path, data: Source) -> dict[str, Source]:
    """Each is read with the training table's settings, and its keys with the types that they have there."""
    joined = {}
    types = dict(data.schema.columns)
    for stage in study.rounds:
        if stage.table is not None:
            # A key that the training table lacks is no reason to refuse the table.
            keys = {name: types[name].model_copy(update={"labels": True}) for name in stage.key if name in types}
            hints = Hints(categorical=study.categorical, like=data.schema.only(keys))
            joined[stage.name] = load_source(stage.table, folder, hints)
            types = joined[stage.name].schema.columns | types
    return joined


def load_inputs(study: Study, folder: Path, estimator: Any = None) -> Inputs:
    hints = Hints(study.target, study.categorical)
    data = load_source(study.data, folder, hints)
    return Inputs(
        data=data,
        test=load_source(study.test, folder, replace(hints, like=data.schema)) if study.test else None,
        estimator=estimator,
        joined=_joined_tables(study, folder, data),
        splitter=call_object(study.split.splitter, folder, "split.splitter") if study.split.splitter else None,
        derive=load_object(study.derive, folder, "derive") if study.derive else None,
    )
