"""A costly model gets fewer refits, and the report says so."""

import pytest
from lightgbm import LGBMClassifier
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from xgboost import XGBClassifier

from auditkit.models.builtin import boosting
from auditkit.models.lighter import lighter
from auditkit.models.work import work_of
from auditkit.render.output import render
from auditkit.selection.budget import affordable_folds, affordable_trials
from auditkit.study.effort import EFFORTS
from tests.helpers import quick, table

STANDARD = EFFORTS["standard"]


def test_work_grows_with_trees_depth_rows_columns_and_classes(jobs_of):
    def work(rows=10_000, columns=3, task="binary", **settings):
        job = jobs_of(XGBClassifier(**settings), task=task)[0]
        return work_of(job.recipe, job.table, job.columns[:columns], rows).fit

    larger = [work(n_estimators=200), work(max_depth=8), work(rows=20_000), work(columns=6), work(task="multiclass")]
    assert min(larger) > work()


def test_a_cheap_model_keeps_all_its_folds_and_trials_and_a_costly_one_enough_to_judge_by(jobs_of):
    def folds(rows, work):
        jobs = jobs_of(LogisticRegression(), rows)
        return len(affordable_folds(jobs[0].table, tuple(job.split for job in jobs), work, STANDARD))

    assert [folds(3000, 0.001), folds(3000, 100), folds(400, 100)] == [5, 2, 5]
    assert [affordable_trials(22, work, STANDARD) for work in (0.001, 100)] == [22, STANDARD.fewest_trials]


@pytest.mark.parametrize(
    ("estimator", "changes"),
    [
        (XGBClassifier(n_estimators=400, learning_rate=0.05), {"n_estimators": 80, "learning_rate": 0.25}),
        (HistGradientBoostingClassifier(), {"max_iter": 40, "learning_rate": 0.25}),
        (make_pipeline(StandardScaler(), RandomForestClassifier()), {"randomforestclassifier__n_estimators": 30}),
        (XGBClassifier(), {}),
        (LGBMClassifier(n_estimators=400, boosting_type="dart"), {}),
        (LGBMClassifier(num_iterations=400), {}),
        (GridSearchCV(LGBMClassifier(), {"learning_rate": [0.01, 0.1]}), {}),
        (LogisticRegression(), {}),
    ],
)
def test_a_lighter_model_goes_as_far_in_fewer_steps_or_is_the_model_itself(jobs_of, estimator, changes):
    assert lighter(jobs_of(estimator)[0].recipe).params == changes


def test_the_report_says_where_a_lighter_model_answered(monkeypatch):
    monkeypatch.setattr("auditkit.selection.choice.ladder", lambda *_: ())
    model = XGBClassifier(n_estimators=200, max_depth=2, learning_rate=0.03)
    results = quick(table(3000, text=False), model, only=["shap_stability", "feature_rounds"])
    assert results.checks.shap_stability.lighter and results.checks.feature_rounds.lighter
    assert render(results, {"html"}).files["report.html"].count(b"fewer trees") >= 2


def test_tuning_is_undecided_when_its_winner_runs_out_of_trees(monkeypatch):
    monkeypatch.setattr("auditkit.selection.choice.ladder", lambda task, rows, seed: (boosting(rows, seed),) * 2)
    monkeypatch.setattr(EFFORTS["quick"], "tree_levels", 80)
    frame = table(500, text=False).assign(y=lambda rows: rows.a * rows.b + rows.c)
    tuning = quick(frame, only=["tuning_plateau"]).checks.tuning_plateau
    assert (tuning.out_of_trees, tuning.verdict) == (True, "undecided")
