"""Tables that have broken other tools."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from xgboost import XGBClassifier

import auditkit
from auditkit.render.output import render
from tests.helpers import CHECKS, done, quick, table

LONG = "x" * 129
NAMES = ["torque [Nm] <max>", "$a$ or $b", f"{LONG}1", f"{LONG}2", "年龄", "العمر", "same", "same"]


@pytest.fixture(scope="module")
def plain():
    return quick(table())


@pytest.mark.parametrize("estimator", [None, XGBClassifier(n_estimators=10)])
def test_awkward_names_change_no_number(estimator, plain):
    results = quick(table().set_axis([*NAMES, "y"], axis=1), estimator)
    assert list(results.data.features[:7]) == NAMES[:7] and len(set(results.data.features)) == 8
    assert done(results) == CHECKS
    if estimator is None:
        assert results.headline == plain.headline
        page = render(results, {"html"}).files["report.html"].decode()
        assert all(name in page for name in (*NAMES[1:6], "torque [Nm] &lt;max&gt;"))


@pytest.mark.parametrize("labels", [(-1, 1), (1, 2), ("kept", "lost")])
def test_the_spelling_of_labels_changes_no_number(labels, plain):
    assert quick(table().assign(y=lambda rows: np.array(labels)[rows.y])).headline == plain.headline


def test_an_empty_column_unused_categories_and_rows_without_a_target_change_no_number(plain):
    frame = pd.concat([table(), table(7, 1).assign(y=None)]).assign(empty=np.nan)
    results = quick(frame.astype({"colour": pd.CategoricalDtype(["red", "green", "blue", "never"])}))
    assert (results.headline, results.data.rows) == (plain.headline, 500)
    assert "7 rows without a target left out" in [change.text for change in results.data.conversions]


def test_infinities_and_blank_cells_become_gaps_and_are_listed():
    frame = table().astype({"b": object})
    frame.loc[:2, "a"], frame.loc[:3, "b"] = np.inf, " "
    data = quick(frame).data
    assert [(column.role, column.gaps) for column in data.columns[:2]] == [("number", 3), ("number", 4)]
    assert {change.column for change in data.conversions} == {"a", "b"}


def test_a_class_too_rare_for_every_fold_is_audited():
    frame = table(task="multiclass")
    frame.loc[:1, "y"] = "rare"
    results = quick(frame)
    assert (results.data.classes["rare"], done(results)) == (2, CHECKS[:-1])


def test_categories_unseen_in_training_are_scored():
    assert quick(table(), test=table(300, 1).assign(colour="violet")).headline.value > 0.7


def test_600_columns():
    frame = table(150, text=False)
    wide = pd.DataFrame(np.random.default_rng(0).integers(3, size=(150, 593))).add_prefix("n")
    results = quick(pd.concat([wide, frame], axis=1), tuning={"trials": 2})
    assert (len(results.data.features), done(results)) == (600, CHECKS)


def cells(kind, rows, rng):
    return {
        "number": lambda: rng.standard_normal(rows) * 10.0 ** rng.integers(-12, 40),
        "count": lambda: rng.poisson(0.3, rows),
        "flag": lambda: rng.random(rows) < rng.random(),
        "word": lambda: rng.choice(["a", "B", " ", "NA", "<b>", "é"], rows),
        "key": lambda: [f"k_{k // 3}" for k in range(rows)],
        "date": lambda: pd.Timestamp("2020") + pd.to_timedelta(rng.integers(40, size=rows), "D"),
        "mixed": lambda: [(1, "x", 2.5, None, np.inf)[k] for k in rng.integers(5, size=rows)],
        "constant": lambda: [3] * rows,
    }[kind]()


KINDS = st.sampled_from(["number", "count", "flag", "word", "key", "date", "mixed", "constant"])


@pytest.mark.slow
@settings(max_examples=20, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(
    kinds=st.lists(KINDS, min_size=1, max_size=5),
    target=KINDS,
    rows=st.sampled_from([90, 160, 35, 3]),
    gaps=st.sampled_from([0, 0.1, 0.97]),
    role=st.sampled_from([None, "groups", "time", "subgroups"]),
    seed=st.integers(0, 999),
)
@example(kinds=["mixed", "word", "date", "key"], target="number", rows=90, gaps=0.1, role="subgroups", seed=0)
@example(kinds=["date", "count", "constant"], target="mixed", rows=160, gaps=0, role=None, seed=1)
def test_any_table_ends_in_a_report_or_a_clear_refusal(kinds, target, rows, gaps, role, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({f"c{place}": cells(kind, rows, rng) for place, kind in enumerate(kinds)})
    frame = frame.mask(rng.random(frame.shape) < gaps * rng.random(len(kinds)).round())
    try:
        results = quick(
            frame.assign(y=cells(target, rows, rng)), tuning={"trials": 2}, **({role: "c0"} if role else {})
        )
    except auditkit.InputError as refusal:
        assert str(refusal).endswith((".", "?"))
        has_feature = gaps < 0.5 and {"number", "count", "word", "mixed"} & set(kinds)
        has_target = rows >= 90 and target in ("number", "word", "mixed")
        assert not (has_feature and has_target and role in (None, "subgroups")), refusal
    else:
        assert b"Contents" in render(results, {"html"}).files["report.html"]
