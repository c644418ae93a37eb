"""CPU time to prepare one fold for a linear model: ours against scikit-learn's transformers, beside the fit.

python -m benchmarks.speed.preparation
"""

import time
import timeit

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from threadpoolctl import threadpool_limits

from auditkit.data.column import Column
from auditkit.data.table import Table
from auditkit.data.task import Task
from auditkit.models.preparation import MOST_LEVELS, Batch

SHAPES = [(1_000, 10, 5), (50_000, 20, 10), (1_500, 600, 0)]
"""Rows, numbers and categories."""


def draw(rows, numbers, categories):
    rng = np.random.default_rng(0)
    columns = {}
    for place in range(numbers):
        columns[f"x{place}"] = Column.of(np.where(rng.random(rows) < 0.02, np.nan, rng.normal(size=rows)))
    for place in range(categories):
        levels = pd.Series(rng.zipf(1.5, rows) % 80).map("level {}".format)
        columns[f"c{place}"] = Column(levels, levels, categorical=True)
    return Table(Task("binary", ("0", "1")), columns, rng.integers(2, size=rows), np.ones(rows), np.arange(rows))


def compare(rows, numbers, categories):
    table = draw(rows, numbers, categories)
    names = tuple(table.columns)
    test, train = np.split(np.arange(rows), [rows // 5])

    def ours():
        batch = Batch(table, names, train)
        preparation = batch.preparation
        preparation.spread(Batch(table, names, test).coded(preparation), standard=True)
        return preparation.spread(batch.coded(preparation), standard=True)

    def theirs():
        encoder = OneHotEncoder(max_categories=MOST_LEVELS + 1, min_frequency=2, handle_unknown="infrequent_if_exist")
        transformer = make_column_transformer(
            (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), list(range(numbers))),
            (MissingIndicator(error_on_new=False), list(range(numbers))),
            (encoder, list(range(numbers, len(names)))),
        )
        transformer.fit_transform(table.matrix(names, train))
        transformer.transform(table.matrix(names, test))

    matrix = ours().toarray()

    def fit():
        LogisticRegression(max_iter=300).fit(matrix, table.y[train])

    for work in (ours, theirs, fit):
        seconds = min(timeit.repeat(work, timer=time.process_time, number=1, repeat=3))
        print(f"{rows:,} rows, {numbers} numbers, {categories} categories: {work.__name__} {seconds * 1000:.0f} ms")


if __name__ == "__main__":
    with threadpool_limits(1):
        for shape in SHAPES:
            compare(*shape)
