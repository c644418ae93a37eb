"""liblinear and libsvm each keep one random generator for the whole process, so their fits must take turns.

The turns are taken at the call into the library, which also covers a model that is built inside the user's code.
"""

import functools
import threading
from collections.abc import Callable
from typing import Any

from sklearn.svm import _liblinear, _libsvm, _libsvm_sparse

UNSEEDED = -1


def _one_at_a_time(train: Callable[..., Any]) -> Callable[..., Any]:
    turn = threading.Lock()

    def in_turn(*arguments: Any, **keywords: Any) -> Any:
        with turn:
            return train(*arguments, **keywords)

    return in_turn


def _one_at_a_time_for_probabilities(train: Callable[..., Any]) -> Callable[..., Any]:
    """libsvm draws only to fit probabilities. Other fits may overlap, if they leave the generator alone."""
    in_turn = _one_at_a_time(train)

    def fit(*arguments: Any, **keywords: Any) -> Any:
        if keywords.get("probability"):
            return in_turn(*arguments, **keywords)
        return train(*arguments, **{**keywords, "random_seed": UNSEEDED})

    return fit


@functools.cache
def guard_generators() -> None:
    """Lasts as long as the process. It changes no result but those that were left to chance."""
    _liblinear.train_wrap = _one_at_a_time(_liblinear.train_wrap)
    _libsvm_sparse.libsvm_sparse_train = _one_at_a_time(_libsvm_sparse.libsvm_sparse_train)
    _libsvm.fit = _one_at_a_time_for_probabilities(_libsvm.fit)
