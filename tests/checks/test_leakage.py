"""What the leakage check asks about, what it leaves alone, and what follows from a leak."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold, TimeSeriesSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

from auditkit.checks.leakage_ablation.keys import KeyFinder
from auditkit.checks.leakage_ablation.solo import Solo
from auditkit.data.column import Column
from auditkit.data.derive import trace
from auditkit.data.table import Table
from auditkit.data.task import Task
from auditkit.render.output import render
from tests.helpers import found, leaky, quick, raised, table


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def numbers(rows=500, **options):
    return table(rows, text=False, **options)


def with_leak(rows=500):
    return leaky(rows).drop(columns="colour")


def checked(frame, model=None, only=("leakage_ablation",), **settings):
    """The results of the check on a logistic model, once they are shown to render."""
    results = quick(frame, LogisticRegression() if model is None else model, only=list(only), **settings)
    assert not render(results, {"md"}).problems
    return results


def told(results):
    return [(finding.code, finding.kind, finding.columns) for finding in raised(results, "leakage")]


def status(results, kind):
    return next(entry.status for entry in results.checks.leakage_ablation.kinds if entry.kind == kind)


def bare_table(y, task, **columns):
    made = {name: Column.of(np.asarray(values, dtype=float)) for name, values in columns.items()}
    return Table(task, made, y, np.ones(len(y)), np.arange(len(y)))


def easy(rng, gap, columns, rows=400):
    y = rng.integers(2, size=rows)
    return pd.DataFrame({f"part{k}": gap * y + rng.normal(size=rows) for k in range(columns)}).assign(y=y)


def test_a_columns_own_error_is_scikit_learns(rng):
    y = rng.integers(2, size=600)
    column = y + rng.normal(size=600)
    solo = Solo.of(bare_table(y, Task("binary", ("no", "yes"), (0, 1)), x=column), ("x",))
    assert solo.error("x") == pytest.approx(2 * (1 - roc_auc_score(y, column)), abs=1e-4)


def test_a_copy_of_the_target_blocks_and_a_strong_column_only_asks():
    assert checked(numbers().assign(late=lambda rows: rows.y * 3)).verdict == "blocked"
    assert checked(with_leak()).verdict == "questions"


def test_the_column_that_a_label_is_cut_from_is_told_apart_in_an_easy_table(rng):
    frame = easy(rng, 3, 8).assign(grade=lambda rows: 10 * rows.y + 9 * rng.random(400))
    assert told(checked(frame)) == [("leakage.feature", "exact", ("grade",))]


def test_a_near_perfect_score_is_asked_about_once_until_someone_says_why(rng):
    frame = easy(rng, 2, 8)
    assert told(checked(frame)) == [("leakage.unexplained", "perfect", ())]
    assert not told(checked(frame, leakage={"confirmed": {"y": "The two species look nothing alike."}}))


def test_near_perfect_given_scores_are_asked_about(rng):
    frame = numbers().assign(p=lambda rows: 0.6 * rows.y + 0.3 * rng.random(500))
    assert told(quick(frame, scores="p", only=["leakage_ablation"])) == [("leakage.unexplained", "perfect", ())]


def test_a_dozen_leaks_make_one_finding(rng):
    frame = numbers()
    shared = 3 * frame.y + rng.normal(size=500)
    late = {f"late{k}": shared + rng.normal(size=500) for k in range(12)}
    assert told(checked(frame.assign(**late))) == [("leakage.feature", "together", tuple(late))]


def test_a_column_that_gives_away_one_class_of_several_is_named_with_that_class(rng):
    frame = numbers(600).assign(y=rng.choice(["open", "shut", "lost", "sold"], 600))
    frame["fee"] = np.where(frame.y == "sold", rng.gamma(5, 1, 600), 0)
    [finding] = raised(checked(frame), "leakage")
    assert (finding.columns, finding.facts["class"]) == (("fee",), "sold")


@pytest.mark.parametrize("telling", [True, False])
def test_a_text_is_asked_about_only_if_the_model_rests_on_it(rng, telling):
    frame = numbers(300)
    words = np.where((frame.y == 1) & telling, "closed", "")
    frame["note"] = [f"n{rng.integers(30)} n{rng.integers(30)} n{rng.integers(30)} {word}" for word in words]
    reader = make_column_transformer((TfidfVectorizer(), "note"), remainder="passthrough")
    results = checked(frame, make_pipeline(reader, LogisticRegression(C=10)))
    assert results.checks.leakage_ablation.suspects == (("note",) if telling else ())


def test_an_honest_model_far_above_the_probe_gets_a_note_and_no_suspect(rng):
    frame = pd.DataFrame(rng.normal(size=(400, 6)), columns=list("abcdef"))
    frame["y"] = frame.a * frame.b + frame.c * frame.d + frame.e * frame.f + 0.4 * rng.normal(size=400)
    results = checked(frame, make_pipeline(PolynomialFeatures(), LinearRegression()))
    assert [(finding.kind, finding.severity) for finding in found(results, "leakage")] == [("lead", "note")]


def keys_of(y, **columns):
    finder = KeyFinder(bare_table(y, Task("regression"), **columns), tuple(columns), (), (), set(), np.arange(len(y)))
    return [key.names for key in finder.ranked()]


def test_a_measurement_that_repeats_and_predicts_is_no_entity(rng):
    score = rng.integers(100, size=3000)
    rain = np.where(rng.random(3000) < 0.7, 0, rng.gamma(2, 5, 3000).round(1))
    assert not keys_of(score / 20 + np.sqrt(rain) + rng.normal(size=3000), score=score, rain=rain)


def test_a_few_subjects_with_many_rows_each_are_entities_though_their_column_has_no_telling_name(rng):
    who = rng.integers(30, size=3000)
    y = rng.normal(size=30)[who] + 0.5 * rng.normal(size=3000)
    assert keys_of(y, who=who, age=rng.integers(40, 60, 30)[who], noise=rng.normal(size=3000))[0] == ("who",)


def test_a_category_with_common_and_rare_levels_is_no_entity_though_it_fixes_another_column(rng):
    shares = 1 / np.arange(2, 22)
    kind = rng.permutation(20)[rng.choice(20, 3000, p=shares / shares.sum())]
    y = rng.normal(size=20)[kind] + 0.5 * rng.normal(size=3000)
    assert not keys_of(y, kind=kind, storeys=rng.integers(4, size=20)[kind])


def test_a_rule_that_turns_round_along_the_rows_is_found_with_no_date(rng):
    frame = numbers(900)
    period = np.arange(900) // 100
    frame["rate"] = rng.normal(size=9)[period]
    frame["y"] = (2 * frame.a * (-1.0) ** period + rng.normal(size=900) > 0).astype(int)
    results = checked(frame)
    assert ("leakage.time", "order", ()) in told(results)
    assert not found(checked(frame.sample(frac=1, random_state=0)), "leakage.time")


def test_a_score_that_only_tells_good_times_from_bad_is_found_with_no_date(rng):
    frame = numbers(1200)
    elapsed = np.linspace(0, 1, 1200)
    frame["rate"] = 5 - 4 * elapsed + rng.normal(0, 0.1, 1200)
    frame["y"] = (5 * elapsed - 3.5 + 0.3 * frame.a + rng.logistic(size=1200) > 0).astype(int)
    assert ("leakage.time", "order", ()) in told(checked(frame))


@pytest.mark.parametrize("column", ["y", "a"])
def test_a_table_that_is_merely_sorted_is_not_in_time_order(column):
    results = checked(numbers().sort_values(column))
    assert not told(results)
    assert status(results, "time") == "not_tested"


def test_a_splitter_may_not_train_on_the_future():
    days = np.arange(500)
    assert checked(numbers(), time=days, cv=KFold(4)).verdict == "blocked"
    assert not told(checked(numbers(), time=days, cv=TimeSeriesSplit(4)))


def test_a_splitter_that_ignores_the_groups_is_critical():
    results = checked(numbers(), cv=KFold(4, shuffle=True, random_state=0), groups=np.arange(500) // 5)
    assert [(code, kind) for code, kind, _ in told(results)] == [("leakage.groups", "split")]
    assert results.verdict == "blocked"


def test_an_identifier_that_the_users_model_leans_on_is_critical():
    results = checked(numbers().sort_values("y").assign(row_id=np.arange(500)), RandomForestClassifier(10))
    [finding] = raised(results, "leakage")
    assert (finding.code, finding.severity, finding.columns) == ("leakage.identifier", "critical", ("row_id",))
    assert results.checks.leakage_ablation.suspects == ("row_id",)


def test_copied_test_rows_are_left_out_of_the_headline():
    train = numbers(600)
    fresh = numbers(300, seed=1)
    mixed = checked(train, test=pd.concat([fresh, train[:130]]))
    assert mixed.verdict == "blocked"
    assert mixed.headline.value == pytest.approx(checked(train, test=fresh).headline.value)


def test_a_study_settles_a_suspect():
    both = ("leakage_ablation", "pr_threshold")
    confirmed = checked(with_leak(), only=both, leakage={"confirmed": {"late": "Measured at intake."}})
    assert [finding.facts["confirmed"] for finding in found(confirmed, "leakage")] == ["Measured at intake."]
    assert not told(confirmed)
    assert not confirmed.checks.pr_threshold.in_doubt


def test_what_is_made_from_an_unavailable_column_is_left_out_too():
    results = quick(
        with_leak(300),
        leakage={"unavailable": ["late"]},
        derive=lambda rows: rows[[]].assign(made=rows.late**2, mixed=rows.a * rows.b),
        only=["pr_threshold"],
    )
    assert {"late", "made"}.isdisjoint(results.data.features)
    assert results.data.columns[-1].derived_from == ("a", "b")


def test_the_figures_without_the_suspects_are_those_of_a_model_that_never_had_them(rng):
    def with_two(frame):
        return frame.assign(exact=frame.y * 3, late=frame.y + rng.normal(size=len(frame)) / 3)

    train = numbers(600)
    test = numbers(400, seed=1)
    settings = {"only": ("leakage_ablation", "pr_threshold"), "goal": 0.95}
    results = checked(with_two(train), test=with_two(test), **settings)
    leakage = results.checks.leakage_ablation
    model = LogisticRegression().fit(train.drop(columns="y"), train.y)
    expected = roc_auc_score(test.y, model.predict_proba(test.drop(columns="y"))[:, 1])
    assert set(leakage.suspects) == {"exact", "late"}
    assert leakage.with_suspects.value == results.headline.value
    assert leakage.without_suspects.value == pytest.approx(expected, abs=1e-3)
    assert leakage.goal_without_suspects == "missed"
    assert {driver.name for driver in leakage.drivers_without_suspects} <= set("abcd")

    honest = checked(train, test=test, **settings).checks.pr_threshold
    threshold = results.checks.pr_threshold
    assert threshold.without_suspects.recall.value == pytest.approx(honest.points[0].recall.value, abs=0.02)
    assert (threshold.in_doubt, honest.in_doubt, leakage.in_doubt) == (True, False, False)


def test_a_lone_finding_quotes_the_scores_of_page_one():
    results = checked(with_leak())
    [finding] = raised(results, "leakage")
    assert finding.estimates["without"] == results.checks.leakage_ablation.without_suspects


@pytest.mark.parametrize(
    ("made", "in_time", "reads"),
    [
        (lambda rows: rows.a * rows.b, False, None),
        (lambda rows: rows.a - rows.groupby("colour").a.transform("mean"), False, "rows"),
        (lambda rows: rows.groupby("colour").y.transform("mean"), False, "target"),
        (lambda rows: rows.y.shift(1).rolling(3).mean(), True, None),
        (lambda rows: rows.a.shift(-1), True, "rows"),
        (lambda rows: rows.y.expanding().mean(), True, "target"),
    ],
)
def test_a_derived_feature_may_look_back_in_time_and_nowhere_else(made, in_time, reads):
    order = pd.Series(np.arange(200)) if in_time else None
    lineage = trace(lambda rows: rows.assign(made=made(rows)), table(200), "y", order)["made"]
    assert lineage.tested
    assert lineage.reads_target == (reads == "target")
    assert lineage.reads_target or lineage.reads_later_rows == (reads == "rows")


def test_a_derive_function_that_fails_its_test_is_not_tested():
    def derive(rows):
        assert len(rows) == 200
        return rows.assign(centred=rows.a - rows.a.mean(), square=rows.b**2)

    results = quick(numbers(200), derive=derive, only=["leakage_ablation"])
    assert told(results) == [("leakage.preprocessing", "unchecked", ("centred", "square"))]
    assert status(results, "preprocessing") == "not_tested"
    assert not render(results, {"md"}).problems


def test_a_derived_feature_that_reads_other_rows_is_a_suspect():
    results = quick(numbers(200), derive=lambda rows: rows.assign(made=rows.a.rank()), only=["leakage_ablation"])
    assert told(results) == [("leakage.preprocessing", "other_rows", ("made",))]


def test_a_precision_that_no_line_reaches_is_reported(rng):
    frame = numbers().assign(y=(rng.random(500) < 0.2).astype(int))
    rule = {"min_precision": 0.95}
    assert raised(checked(frame, only=["pr_threshold"], threshold=rule), "threshold.unmet")
    assert not raised(checked(with_leak(), only=["pr_threshold"], threshold=rule), "threshold.unmet")
