from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from auditkit.data.dataset import build_dataset
from auditkit.data.frames import inputs_from_python
from auditkit.engine.core import Engine
from auditkit.engine.job import Job
from auditkit.errors import InputError
from auditkit.models.preparation import Batch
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


def awkward():
    """Eleven numbers and a category of three levels, with something for each step to do."""
    frame = gappy()
    frame = frame.assign(holes=frame.b.where(frame.index % 3 == 0), rare=1.0 * (frame.index < 2), twin=frame.a * 2 + 1)
    return frame.assign(faint=frame.noise.to_numpy()[::-1] / 1000)


def prepared(*steps):
    """What reaches the model after the steps, and the model fitted on it."""
    inputs, named = inputs_from_python(None, awkward(), "y", None, {})
    study = build_study({**named, "candidates": [{"name": "mine", "model": "ridge", "steps": list(steps)}]})
    dataset = build_dataset(study, inputs)[0]
    rows = Batch(dataset.table, dataset.features, np.arange(300))
    model = staged(study.candidates[0], study, dataset.table.task).fit(rows)
    matrix = pd.DataFrame(model.estimator[:-1].transform(model.feed.matrix(rows)))
    return SimpleNamespace(matrix=matrix, rows=model.shapes[-1][0], mean=model.predict(rows).score.mean())


def keeps(made, *names):
    frame = awkward()
    return all(any(np.allclose(made.matrix[k], frame[name], atol=1e-5) for k in made.matrix) for name in names)


def width(made):
    return made.matrix.shape[1]


def balanced(made):
    return made.mean > awkward().y.mean() + 0.04


POSITIVES = int(gappy().y.sum())
EFFECTS = {
    "one_hot": (None, lambda made: width(made) == 14 and (made.matrix.iloc[:, -3:].sum(axis=1) == 1).all()),
    "target_encode": (None, lambda made: width(made) == 12 and made.matrix[11].between(0.25, 0.55).all()),
    "woe_encode": (None, lambda made: width(made) == 12 and made.matrix[11].min() < 0 < made.matrix[11].max()),
    "cap": (0.9, lambda made: made.matrix[0].max() == pytest.approx(awkward().a.quantile(0.9))),
    "drop_missing": (0.5, lambda made: width(made) == 13),
    "impute": ("mean", lambda made: made.matrix[2][0] == pytest.approx(awkward().c.mean(), abs=1e-6)),
    "drop_constant": (0.99, lambda made: width(made) == 13 and not keeps(made, "rare")),
    "drop_low_variance": (1e-4, lambda made: width(made) == 13 and not keeps(made, "faint")),
    "drop_correlated": (0.9, lambda made: keeps(made, "a") and not keeps(made, "twin")),
    "scale": (None, lambda made: made.matrix[9].std(ddof=0) == pytest.approx(1)),
    "pca": (3, lambda made: width(made) == 3 and np.allclose(made.matrix.corr(), np.eye(3), atol=1e-6)),
    "select_importance": (4, lambda made: width(made) == 4 and keeps(made, "b")),
    "select_rfe": (6, lambda made: width(made) == 6 and keeps(made, "b")),
    "select_forward": (3, lambda made: width(made) == 3 and keeps(made, "b")),
    "select_backward": (12, lambda made: width(made) == 12 and keeps(made, "b")),
    "select_l1": (0.03, lambda made: keeps(made, "b") and not keeps(made, "faint")),
    "class_weight": (None, lambda made: made.rows == 300 and balanced(made)),
    "undersample": (None, lambda made: made.rows == 2 * POSITIVES and balanced(made)),
    "smote": (None, lambda made: made.rows == 2 * (300 - POSITIVES) and balanced(made)),
    "adasyn": (None, lambda made: made.rows > 330 and balanced(made)),
}


@pytest.mark.parametrize("step", STEPS)
def test_every_step_does_what_it_says(step):
    argument, holds = EFFECTS[step]
    assert holds(prepared({step: argument}))
    # One-hot encoding is what happens anyway.
    assert holds(prepared()) == (step == "one_hot")


def test_the_svm_candidate_decides_at_a_margin_of_zero():
    rows = tried(gappy(), model="svm")[0].parts[0]
    assert ((rows.score > 0) & (rows.score < 0.5)).any()
    assert np.array_equal(rows.label, rows.score > 0)


def test_the_lasso_candidate_sets_weights_to_zero_on_any_version():
    frame = table(300, text=False)
    lasso, ridge = (tried(frame, model=model, params={"C": 1e-3})[0] for model in ("lasso", "ridge"))
    assert lasso.value == 0.5 < ridge.value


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
