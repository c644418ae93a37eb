"""Scores and models whose faults are known."""

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator, RegressorMixin

from tests.helpers import table

SLOPES = [0.9, -0.75, 0.6, 0.5, 0.4, 0.3]


def with_true_scores(rows, seed=0, task="binary"):
    """With the best possible prediction as p."""
    frame = table(rows, seed, task)
    signal = frame[list("abcdef")].to_numpy() @ SLOPES
    return frame.assign(p=expit(signal - 0.6) if task == "binary" else signal * 10 + 50)


def reversed_in_a_segment(rows=4000):
    frame = with_true_scores(rows)
    inside = (frame.colour == "red") & (frame.noise > 0.4)
    return frame.assign(p=np.where(inside, 1 - frame.p, frame.p)), inside.to_numpy()


class Formula(RegressorMixin, BaseEstimator):
    """A model that learns nothing, and answers by a function of the frame."""

    def __init__(self, function):
        self.function = function

    def fit(self, X, y):
        self.fitted_ = True
        return self

    def predict(self, X):
        return np.asarray(self.function(X), dtype=float)
