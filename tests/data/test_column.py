import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from auditkit.data import neighbours
from auditkit.data.column import Column
from auditkit.data.splits import thin
from auditkit.data.table import Table
from auditkit.data.task import Task

RNG = np.random.default_rng(0)
GAPS = RNG.random(60) < 0.2
CELLS = {
    "words": (pd.Series(RNG.choice(list("abcdefghijklmnop"), 60)).mask(GAPS), True),
    "codes": (pd.Series(RNG.integers(20, size=60)), True),
    "floats": (pd.Series(RNG.normal(size=60).round(1)).mask(GAPS), False),
    "whole": (pd.Series(RNG.integers(20, size=60)), False),
    "nullable": (pd.Series(RNG.integers(20, size=60), dtype="Int64").mask(GAPS), False),
    "dates": (pd.Series(pd.date_range("2020", periods=60, unit="us")).mask(GAPS), False),
}


@pytest.mark.parametrize("kind", CELLS)
def test_rows_of_rows_read_as_a_copy_of_them_would(kind):
    cells, categorical = CELLS[kind]
    outer, inner = np.arange(60)[::-2], np.array([7, 3, 3, 20, 11, 0, 29, 14])
    taken = Column(cells, cells, categorical).take(outer).take(inner)
    copied = cells.iloc[outer[inner]].reset_index(drop=True)
    expected = Column(copied, copied, categorical)
    for column in (taken, pickle.loads(pickle.dumps(taken))):
        pd.testing.assert_series_equal(column.given, copied)
        assert_array_equal(column.codes, pd.factorize(copied, sort=True)[0])
        assert_array_equal(column.levels, expected.levels)
        assert_array_equal(column.numbers, expected.numbers)
        assert column.digest == expected.digest


def test_another_process_is_sent_the_taken_rows_alone():
    cells = pd.Series(["trained on", "held out"], dtype=object)
    sent = pickle.dumps(Column(cells, cells, True).take(np.array([0])))
    assert b"trained on" in sent and b"held out" not in sent


@pytest.mark.parametrize("unit_rows", [1, 3])
def test_thinning_keeps_units_whole_and_rows_in_order(unit_rows):
    table = Table(Task("regression"), {}, np.zeros(3000), np.ones(3000), 5 * (np.arange(3000) // unit_rows))
    kept = thin(table, np.arange(600, 3000), 300, seed=0)
    assert len(kept) == 300 and kept.min() >= 600 and np.all(np.diff(kept) > 0)
    assert set(np.unique(table.units[kept], return_counts=True)[1]) == {unit_rows}


def test_twins_are_found_across_blocks_of_rows(monkeypatch):
    rng = np.random.default_rng(0)
    points = np.tile(rng.normal(size=(150, 8)), (2, 1)) + rng.normal(0, 0.01, (300, 8))
    columns = {str(place): Column.of(values) for place, values in enumerate(points.T)}
    rows = np.arange(300)
    table = Table(Task("regression"), columns, np.tile(rng.normal(size=150), 2), np.ones(300), rows)
    monkeypatch.setattr(neighbours, "BLOCK_ROWS", 70)
    first, second = neighbours.near_twins(table, tuple(columns), rows, rows)
    assert_array_equal(first, rows)
    assert_array_equal(second, (rows + 150) % 300)
