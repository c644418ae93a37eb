import numpy as np
import pandas as pd
import pytest

from auditkit.data.dataset import build_dataset
from auditkit.data.inputs import Inputs
from auditkit.data.source import Source
from auditkit.errors import InputError
from auditkit.study import build_study
from auditkit.study.blocks import ReadOptions
from tests.helpers import table


def built(frame, joined=None, **settings):
    tables = {name: Source.of(other, ReadOptions()) for name, other in (joined or {}).items()}
    return build_dataset(
        build_study({"target": "y", **settings}), Inputs(Source.of(frame, ReadOptions()), joined=tables)
    )


def every_split(dataset, holdout, name):
    """The column's values on the two sides of each fold and of the holdout."""
    pairs = [(dataset.table, fold) for fold in dataset.plan.folds] + [(holdout.table, holdout.split)]
    return [tuple(rows.columns[name].values.iloc[side] for side in (at.train, at.test)) for rows, at in pairs]


def test_columns_get_their_roles():
    rng = np.random.default_rng(0)
    columns = {
        "counter": (np.arange(200), "identifier"),
        "AccountID": (rng.permutation(10**5)[:200], "identifier"),
        "code": ([f"K-{k}" for k in range(200)], "identifier"),
        "remark": ([f"a few words {k}" for k in range(200)], "text"),
        "same": (1, "constant"),
        "blank": (np.nan, "empty"),
        "price": (rng.permutation(10**6)[:200], "number"),
        "day": (pd.date_range("2020", periods=200), "date"),
        "paid": (rng.integers(10**5, size=200) % 90, "number"),
    }
    roles = built(table(200).assign(**{name: cells for name, (cells, _) in columns.items()}))[0].roles
    assert (roles["colour"], roles["y"]) == ("category", "target")
    assert {name: roles[name] for name in columns} == {name: role for name, (_, role) in columns.items()}


@pytest.mark.parametrize(
    ("labels", "positive"),
    [((1, -1), "1"), ((1, 2), "2"), (("No", "Yes"), "Yes"), (("ok", "fraud"), "fraud"), ((False, True), "True")],
)
def test_the_positive_label_is_guessed(labels, positive):
    data = built(table().assign(y=lambda rows: np.array(labels)[rows.y]))[2]
    assert data.positive == positive


@pytest.mark.parametrize(
    ("name", "role"),
    [("amount_paid", "number"), ("num_visits", "number"), ("per_annum", "number"), ("CLIENTNUM", "identifier")],
)
def test_distinct_whole_numbers_are_an_identifier_only_under_the_name_of_one(name, role):
    numbers = np.random.default_rng(0).permutation(10**5)[:200]
    assert built(table(200).assign(**{name: numbers}))[0].roles[name] == role


@pytest.mark.parametrize(
    ("rows", "classes"),
    [
        ({"AA": 40, "Aa": 40, "aa": 20}, {"AA": 40, "Aa": 40, "aa": 20}),
        ({"AA": 57, "Aa": 3, "BB": 40}, {"AA": 60, "BB": 40}),
        ({"Good": 30, "GOOD": 20, "Bad": 30, "BAD": 20}, {"Good": 50, "Bad": 50}),
    ],
)
def test_letter_case_makes_classes_only_of_common_codes(rows, classes):
    assert built(table(100).assign(y=np.repeat(list(rows), list(rows.values()))))[2].classes == classes


def test_the_positive_label_is_told_from_its_twin_by_case():
    twins = table(100).assign(y=["AA", "Aa"] * 50)
    assert [built(twins, positive=label)[2].positive for label in ("AA", "Aa")] == ["AA", "Aa"]


def test_the_guesses_can_be_overridden():
    assert built(table(), positive="0")[2].positive == "0"
    counts = table().assign(y=lambda rows: rows.y + (rows.a > 0))
    assert (built(counts)[2].task, built(counts, task="regression")[2].task) == ("multiclass", "regression")


def test_a_holdout_is_set_aside_only_when_it_would_be_large_enough():
    assert built(table(1000))[1] is None
    holdout = built(table(2000))[1]
    assert len(holdout.split.test) == 400
    assert holdout.table.y[holdout.split.test].mean() == pytest.approx(holdout.table.y.mean(), abs=0.003)


def test_groups_and_copies_stay_on_one_side():
    grouped = built(table(2000).assign(g=np.arange(2000) // 7), group="g")
    copied = built(pd.concat([table(900)] * 3))
    for (dataset, holdout, _), name in ((grouped, "g"), (copied, "noise")):
        shared = [test.isin(train).mean() for train, test in every_split(dataset, holdout, name)]
        # Rounded noise repeats now and then by chance.
        assert max(shared) < (0.06 if name == "noise" else 1e-9)


def test_identical_rows_of_a_coarse_table_are_not_copies():
    coarse = table(2000).assign(**{name: lambda rows, name=name: rows[name] > 0 for name in [*"abcdef", "noise"]})
    assert built(coarse)[2].split.copies == 0


def test_time_runs_forward_with_its_gap():
    frame = table(2000).assign(day=np.random.default_rng(0).integers(200, size=2000))
    dataset, holdout, _ = built(frame, time="day", split={"gap": 3})
    assert {test.min() - train.max() for train, test in every_split(dataset, holdout, "day")} == {4}


def test_cleaning_rules_undo_a_dirtied_copy_and_are_counted():
    clean = table(300).assign(a=lambda rows: rows.a.abs(), b=lambda rows: rows.b.clip(lower=0))
    dirty = clean.copy()
    dirty.loc[:9, "a"] *= -1
    dirty.loc[:4, "colour"] = dirty.colour[:5].str.upper()
    dirty.loc[5:6, "colour"] = "old " + dirty.colour[5:7]
    dirty.loc[dirty.b == 0, "b"] = -1.0
    rules = [
        {"unify": "colour"},
        {"replace": {"colour": {f"old {name}": name for name in ("red", "green", "blue")}}},
        {"absolute": "a"},
        {"clamp": {"columns": "b", "low": 0}},
        "drop_copies",
    ]
    data = built(pd.concat([dirty, dirty[100:120]]), clean=rules)[2]
    assert data.sha256 == built(clean)[2].sha256
    assert [step.cells for step in data.steps[:3]] == [5, 2, 10]
    assert data.steps[-1].rows == (320, 300)


def test_a_round_is_joined_on_its_key_and_a_bad_join_is_refused_with_counts():
    frame = table(100).assign(key=np.arange(100) % 50)
    other = pd.DataFrame({"key": np.arange(50)[::-1], "extra": np.arange(50)[::-1] / 2})
    rounds = [{"name": "own", "columns": [*"abc"]}, {"name": "more", "table": "more.csv", "key": "key"}]
    dataset = built(frame, {"more": other}, rounds=rounds)[0]
    assert dataset.features == (*"abc", "extra")
    assert dataset.table.columns["extra"].values.tolist() == (frame.key / 2).tolist()
    with pytest.raises(InputError, match="100 rows into 96: 6 have no partner, and 2 have several"):
        built(frame, {"more": pd.concat([other[3:], other[-1:]])}, rounds=rounds)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"drop": "colur"}, "Did you mean 'colour'"),
        ({"group": "y"}, "is the target"),
        ({"positive": "7"}, "positive label"),
        ({"metric": "roc_au"}, "Did you mean 'roc_auc'"),
        ({"goal": 85}, "above 1"),
        ({"weight": "a"}, "below 0"),
    ],
)
def test_a_setting_that_does_not_fit_the_table_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        built(table(), **settings)


def test_too_many_classes_are_refused():
    with pytest.raises(InputError, match="limit is 100 classes"):
        built(table().assign(y=[f"k{k}" for k in range(500)]))
