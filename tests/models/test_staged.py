import numpy as np
import pandas as pd
import pytest

from auditkit.data.dataset import build_dataset
from auditkit.data.frames import inputs_from_python
from auditkit.engine.core import Engine
from auditkit.engine.job import Job
from auditkit.errors import InputError
from auditkit.models.staged import staged
from auditkit.selection.choice import try_out
from auditkit.study import build_study
from auditkit.study.candidates import MODELS, STEPS
from tests.helpers import table

pytestmark = pytest.mark.filterwarnings("ignore")


def tried(frame, **spec):
    """A candidate's score, and the rows and columns after each of its steps."""
    inputs, named = inputs_from_python(None, frame, "y", None, {})
    study = build_study({**named, "candidates": [{"name": "mine", **spec}]})
    dataset = build_dataset(study, inputs)[0]
    recipe = staged(study.candidates[0], study, dataset.table.task)
    with Engine(1, cache=False) as engine:
        [fit] = engine.fits([Job(recipe, dataset.table, dataset.features, dataset.plan.folds[0])])
        return try_out(dataset, engine, recipe, dataset.features).score, fit.shapes


def gappy(task="binary"):
    return table(300, task=task).assign(c=lambda rows: rows.c.mask(rows.index % 9 == 0))


@pytest.mark.parametrize("step", STEPS)
def test_every_step_keeps_the_signal(step):
    assert tried(gappy(), model="ridge", steps=[step])[0].value > 0.68


@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
@pytest.mark.parametrize("model", MODELS)
def test_every_model_learns_every_task(model, task):
    params = {"n_estimators": 25, "max_depth": 3} if model in ("random_forest", "xgboost") else {}
    params = {"max_iter": 25} if model == "gradient_boosting" else params
    score = tried(gappy(task), model=model, steps=["target_encode", "scale"], params=params)[0]
    assert score.value > (0.1 if task == "regression" else 0.62)


def test_filters_drop_the_columns_that_they_should():
    frame = table(300, text=False)
    frame = frame.assign(holes=frame.b.where(frame.index % 2 == 0), idle=frame.index < 1, twin=frame.a * 2 + 1)
    steps = [{"drop_missing": 0.1}, "drop_constant", "impute", "drop_correlated", {"pca": 3}]
    assert tried(frame, model="ridge", steps=steps)[1][:, 1].tolist() == [10, 9, 8, 8, 7, 3]


@pytest.mark.parametrize(
    "steps",
    [
        [{"select_importance": 10}, "smote"],
        ["scale", {"select_rfe": 10}, "adasyn"],
        ["target_encode", {"select_l1": 0.03}, "undersample"],
    ],
)
def test_selection_and_oversampling_on_pure_noise_leave_the_score_at_chance(steps):
    # Done before the split, any of these would score above 0.75 on this table.
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.standard_normal((240, 300))).assign(kind=rng.integers(40, size=240).astype(str))
    frame = frame.assign(kind="k" + frame.kind, y=rng.random(240) < 0.2)
    score, shapes = tried(frame, model="random_forest", steps=steps, params={"n_estimators": 30})
    assert score.estimate().low < 0.5 < score.estimate().high and score.value < 0.62
    assert shapes[-1][0] != shapes[0][0]
    assert sum(len(part.y) for part in score.parts) == 240


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"model": "ridge", "steps": ["smot"]}, "Did you mean 'smote'"),
        ({"model": "ridge", "steps": [{"cap": 99}]}, "share between 0 and 1"),
        ({"model": "forest"}, "random_forest"),
        ({"model": "ridge", "params": {"alpa": 1}}, "Did you mean 'alpha'"),
        ({"model": "ridge", "steps": ["smote"]}, "regression"),
    ],
)
def test_a_faulty_candidate_is_refused(spec, message):
    with pytest.raises(InputError, match=message):
        tried(gappy("regression"), **spec)
