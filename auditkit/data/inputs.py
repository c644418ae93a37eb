"""The objects that a study stands for: its tables and the user's code."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from auditkit.data.container import Container
from auditkit.errors import InputError
from auditkit.io.cells import Change, tidy
from auditkit.io.read import read_table
from auditkit.results.summary import Preparing
from auditkit.study import Study
from auditkit.study.blocks import Data, ReadOptions
from auditkit.study.code import call_object, load_object


@dataclass(frozen=True, eq=False)
class Source:
    frame: pd.DataFrame
    given: pd.DataFrame
    """The same cells as they were passed in Python; for a file, `frame` itself."""
    changes: tuple[Change, ...]
    steps: tuple[Preparing, ...] = ()

    @staticmethod
    def of(given: pd.DataFrame, options: ReadOptions) -> "Source":
        tidied = tidy(given, options)
        return Source(tidied.frame, given.reset_index(drop=True), tidied.changes)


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


def load_source(data: Data, folder: Path, target: str | None) -> Source:
    if data.path is not None:
        tidied = read_table(folder / data.path, data, target)
        return Source(tidied.frame, tidied.frame, tidied.changes)
    if data.generator is None:
        origin = f" Its source: {data.source}" if data.source else ""
        raise InputError(f"The study names no table. Give one with --data FILE, or as data.path.{origin}")
    frame = call_object(data.generator, folder, "data.generator", **data.arguments)
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"data.generator must return a DataFrame, got {type(frame).__name__}.")
    tidied = tidy(frame, data)
    return Source(tidied.frame, tidied.frame, tidied.changes)


def load_inputs(study: Study, folder: Path, estimator: Any = None) -> Inputs:
    test = study.test
    if test is not None:
        # The test table is read like the first, except in what it sets itself.
        form = study.data.model_dump(include={"separator", "decimal", "encoding", "day_first", "missing"})
        test = Data(**{**form, **test.model_dump(exclude_defaults=True)})
    return Inputs(
        data=load_source(study.data, folder, study.target),
        test=load_source(test, folder, study.target) if test else None,
        estimator=estimator,
        joined={stage.name: load_source(stage.table, folder, None) for stage in study.rounds if stage.table},
        splitter=call_object(study.split.splitter, folder, "split.splitter") if study.split.splitter else None,
        derive=load_object(study.derive, folder, "derive") if study.derive else None,
    )
