"""Build the input of a scikit-learn-style estimator from a batch."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from auditkit.models.preparation import Batch, Preparation
from auditkit.stats.arrays import Array

Form = Literal["given", "categories", "encoded", "coded"]
"""The cells as given; with text as pandas categories; one-hot and without gaps; or with categories as codes."""


@dataclass(frozen=True, eq=False)
class Feed:
    inputs: tuple[str, ...]
    form: Form
    preparation: Preparation | None = None
    held: dict[str, pd.Series] = field(default_factory=dict)
    """A column under ablation stays, at one value, so that a pipeline which picks columns still finds it."""
    categories: dict[str, Array] = field(default_factory=dict)
    arrays: bool = False

    @staticmethod
    def learn(train: Batch, inputs: tuple[str, ...], form: Form, arrays: bool) -> "Feed":
        if form == "encoded":
            whole = Batch(train.table, inputs, train.rows)
            absent = np.array([name not in train.names for name in inputs])
            return Feed(inputs, form, replace(whole.preparation, idle=whole.preparation.idle | absent))
        held = {}
        categories = {}
        used = set(train.names)
        for name, column in ((name, train.table.columns[name]) for name in inputs):
            if name not in used:
                codes = column.codes[train.rows]
                filled = np.sort(codes[codes >= 0]) if (codes >= 0).any() else codes + 1
                usual = np.bincount(filled).argmax() if column.categorical else filled[len(filled) // 2]
                held[name] = column.given.iloc[[train.rows[np.argmax(codes == usual)]]]
            if form == "categories" and column.categorical:
                categories[name] = column.levels
        return Feed(inputs, form, None, held, categories, arrays)

    def matrix_and_sources(self, batch: Batch) -> tuple[Any, Array]:
        """The input, and for each of its columns the place of its source in the batch; -1 if it is held."""
        places = {name: place for place, name in enumerate(batch.names)}
        sources = np.array([places.get(name, -1) for name in self.inputs])
        if self.preparation is not None:
            if self.form == "coded":
                return batch.coded(self.preparation), sources
            coded = Batch(batch.table, self.inputs, batch.rows).coded(self.preparation)
            return self.preparation.spread(coded).toarray(), sources[self.preparation.sources]
        pieces = []
        for name in self.inputs:
            column = batch.table.columns[name]
            piece = self.held[name].repeat(len(batch.rows)) if name in self.held else column.given.iloc[batch.rows]
            if name in self.categories:
                tidied = piece if name in self.held else column.values.iloc[batch.rows]
                codes = pd.Index(self.categories[name]).get_indexer(tidied.astype(object))
                piece = pd.Series(pd.Categorical.from_codes(codes, self.categories[name]), name=piece.name)
            pieces.append(piece.reset_index(drop=True))
        frame = pd.concat(pieces, axis=1)
        return frame.to_numpy() if self.arrays else frame, sources
