from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import TargetEncoder

from auditkit.data.column import Column
from auditkit.data.table import Table
from auditkit.data.task import Task
from auditkit.models import builtin
from auditkit.models.preparation import Batch
from auditkit.models.ranking import PRIOR_ROWS, learn_ranks, ranked
from auditkit.study.blocks import Range

CITIES = pd.Series(np.random.default_rng(0).integers(30, size=900)).map("city {:02}".format)
NUMBER = CITIES.str[-2:].astype(int).to_numpy()
BINARY = Task("binary", ("0", "1"))


def batch_of(task, y, rows=900):
    table = Table(task, {"city": Column(CITIES, CITIES, True)}, y, np.ones(900), np.arange(900))
    return Batch(table, ("city",), np.arange(rows))


def ranks_of(batch):
    return ranked(batch, batch.preparation, learn_ranks(batch, batch.preparation))[:, 0]


def test_levels_are_ranked_as_scikit_learn_encodes_them():
    y = np.random.default_rng(1).normal(NUMBER % 7)
    encoder = TargetEncoder(target_type="continuous", smooth=PRIOR_ROWS).fit(CITIES.to_frame(), y)
    encoded = encoder.transform(CITIES.to_frame())[:, 0]
    assert np.all(np.diff(encoded[np.argsort(ranks_of(batch_of(Task("regression"), y)))]) >= 0)


def test_ranks_are_learned_from_the_training_rows_alone():
    y = NUMBER % 2
    flipped = np.where(np.arange(900) < 300, y, 1 - y)
    assert np.array_equal(ranks_of(batch_of(BINARY, y, 300)), ranks_of(batch_of(BINARY, flipped, 300)))


def test_a_category_that_settles_one_of_several_classes_is_learned_whole():
    batch = batch_of(Task("multiclass", tuple("abcde")), NUMBER % 5)
    assert np.array_equal(builtin.boosting(900, 0).fit(batch).predict(batch).label, NUMBER % 5)


@pytest.mark.parametrize(
    ("rates", "rounds", "settled"),
    [
        (Range(low=0.04, high=0.3), 40, (150, 0.1)),
        (Range(low=0.25, high=0.3), 40, (60, 0.25)),
        (Range(choices=(0.3,)), 40, (50, 0.3)),
        (Range(low=0.04, high=0.3), 200, (250, 0.3)),
        (Range(low=0.04, high=0.3), 390, (400, 0.3)),
    ],
)
def test_a_winner_with_few_trees_goes_as_far_in_smaller_steps_within_its_space(rates, rounds, settled):
    recipe = replace(builtin.boosting(900, 0), space={"learning_rate": rates})
    params = recipe.trial({"learning_rate": 0.3}, tree_levels=2400).settled([rounds], fewest_trees=150).params
    assert (params["n_estimators"], params["learning_rate"]) == settled


def test_a_number_of_trees_that_the_study_searches_is_kept():
    trial = builtin.boosting(900, 0).trial({"learning_rate": 0.3, "n_estimators": 20}, tree_levels=2400)
    assert trial.settled([20], fewest_trees=150).params == {"max_bin": 64, "learning_rate": 0.3, "n_estimators": 20}


@pytest.mark.parametrize(("positives", "rows"), [(450, 200), (90, 500), (30, 900)])
def test_the_linear_model_is_given_fewer_rows_only_if_the_rare_class_can_spare_them(monkeypatch, positives, rows):
    monkeypatch.setattr(builtin, "MOST_ROWS", 200)
    monkeypatch.setattr(builtin, "AMPLE_SCARCE", 50)
    seen = []
    monkeypatch.setattr(builtin.LogisticRegression, "fit", lambda _, X, y, sample_weight: seen.append(len(y)))
    builtin.linear(BINARY, 0).fit(batch_of(BINARY, (np.arange(900) < positives).astype(int)))
    assert seen == [rows]
