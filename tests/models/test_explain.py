from itertools import combinations
from math import comb

import numpy as np
import pytest
import shap
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

from auditkit.data.dataset import build_dataset
from auditkit.data.frames import inputs_from_python
from auditkit.models.builtin import ladder
from auditkit.models.explain import adds_up, exact_contributions, sampled_contributions
from auditkit.models.preparation import Batch
from auditkit.study import build_study
from tests.helpers import table


def fitted(rung, task="binary"):
    inputs, named = inputs_from_python(None, table(300, task=task, text=False), "y", None, {})
    dataset = build_dataset(build_study(named), inputs)[0]
    batch = Batch(dataset.table, dataset.features, np.arange(300))
    return ladder(dataset.table.task, 300, 0)[rung].fit(batch), batch


def test_boosted_values_match_the_shap_library():
    model, batch = fitted(-1)
    expected = shap.TreeExplainer(model.booster).shap_values(batch.coded(batch.preparation))
    assert model.contributions(batch)[:, :, 0] == pytest.approx(expected, abs=1e-5)


def test_linear_values_match_the_shap_library():
    model, batch = fitted(0)
    matrix = model.preparation.spread(batch.coded(model.preparation), standard=True).toarray()
    expected = shap.LinearExplainer(model.estimator, shap.maskers.Independent(matrix, 300)).shap_values(matrix)
    assert model.contributions(batch)[:, :, 0] == pytest.approx(expected, abs=1e-8)


def test_tree_values_match_shapleys_formula():
    # On a full grid the columns are independent, so a column that is left out can simply be averaged over.
    grid = np.array(np.meshgrid(*[[0.0, 1.0]] * 3)).reshape(3, -1).T
    tree = DecisionTreeRegressor(random_state=0).fit(grid, 3 * grid[:, 0] * grid[:, 1] + grid[:, 2])

    def worth(row, known):
        return tree.predict(np.where(np.isin(range(3), known), row, grid)).mean()

    for row, values in zip(grid, exact_contributions(tree, grid)[:, :, 0], strict=True):
        for column in range(3):
            subsets = [s for size in range(3) for s in combinations({0, 1, 2} - {column}, size)]
            due = sum((worth(row, (*s, column)) - worth(row, s)) / (3 * comb(2, len(s))) for s in subsets)
            assert values[column] == pytest.approx(due)


def test_sampled_values_are_exact_for_a_linear_model():
    model, batch = fitted(0, "regression")
    sampled = sampled_contributions(model, batch, batch.rows)
    exact = model.contributions(batch)[: len(sampled)]
    assert sampled - sampled.mean(axis=0) == pytest.approx(exact - exact.mean(axis=0), abs=1e-6)


def test_values_that_do_not_add_up_are_caught():
    X = table(200, text=False).to_numpy()
    forest = RandomForestRegressor(5, random_state=0).fit(X[:, :6], X[:, 0] + X[:, 1])
    values = exact_contributions(forest, X[:, :6])
    assert adds_up(values, forest.predict(X[:, :6]))
    assert not adds_up(values * 1.02, forest.predict(X[:, :6]))


def test_histogram_boosting_with_its_own_categories_is_not_trusted_to_the_tree_explainer():
    X = np.random.default_rng(0).integers(5, size=(200, 2)).astype(float)
    model = HistGradientBoostingClassifier(max_iter=5, categorical_features=[0]).fit(X, X[:, 0] % 2)
    assert exact_contributions(model, X) is None
