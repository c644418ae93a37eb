"""The steps of a study's candidates, as scikit-learn and imbalanced-learn objects."""

from typing import Any, Self

import numpy as np
from scipy.special import logit
from sklearn import decomposition, ensemble, feature_selection, impute, linear_model, preprocessing
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import ColumnTransformer

from auditkit import compat
from auditkit.data.task import Task
from auditkit.stats.arrays import Array
from auditkit.stats.ranks import correlations, families
from auditkit.study.candidates import SAMPLERS, Step

TAKES_GAPS = ("drop_missing", "impute", "drop_constant", "drop_low_variance", "scale")


class ColumnFilter(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    def __init__(self, rule: str, limit: float) -> None:
        self.rule = rule
        self.limit = limit

    def fit(self, X: Array, y: Any = None) -> Self:
        if self.rule == "drop_missing":
            kept = np.flatnonzero(np.isnan(X).mean(axis=0) <= self.limit)
        elif self.rule == "drop_constant":
            kept = np.flatnonzero(
                [np.unique(column, return_counts=True)[1].max() <= self.limit * len(X) for column in X.T]
            )
        else:
            related = np.abs(correlations(X)) > self.limit
            kept = np.array([members[0] for members in families(related, np.arange(X.shape[1]))])
        # With nothing left a model could not be fitted at all; one idle column gives the constant guess.
        self.kept_ = kept if len(kept) else np.array([0])
        return self

    def transform(self, X: Array) -> Array:
        return X[:, self.kept_]


class Cap(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Lower what is above a quantile of the training rows to that quantile. Flags are left alone."""

    def __init__(self, quantile: float) -> None:
        self.quantile = quantile

    def fit(self, X: Array, y: Any = None) -> Self:
        caps = np.nanquantile(X, self.quantile, axis=0)
        self.caps_ = np.where(caps > np.nanmin(X, axis=0), caps, np.inf)
        return self

    def transform(self, X: Array) -> Array:
        capped: Array = np.minimum(X, self.caps_)
        return capped


class WeightOfEvidence(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A category's log-odds less the overall log-odds, smoothed and cross-fitted as in TargetEncoder."""

    def __init__(self, encoder: Any) -> None:
        self.encoder = encoder

    def _weights(self, rates: Array) -> Array:
        weights: Array = logit(np.clip(rates, 1e-6, 1 - 1e-6)) - logit(self.encoder.target_mean_)
        return weights

    def fit(self, X: Array, y: Array) -> Self:
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: Array, y: Any = None) -> Array:
        self.n_features_in_ = X.shape[1]
        return self._weights(self.encoder.fit_transform(X, y))

    def transform(self, X: Array) -> Array:
        return self._weights(self.encoder.transform(X))


def encoding(steps: tuple[Step, ...], categorical: Array, task: Task, seed: int) -> ColumnTransformer:
    """What comes first whatever its place in the list: capping the numbers, and encoding the categories."""
    given = {step.step: step.value for step in steps}
    kind = "continuous" if task.name == "regression" else task.name
    folds = compat.target_encoder_folds(5, seed)
    encoder = preprocessing.OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    if "target_encode" in given:
        encoder = preprocessing.TargetEncoder(target_type=kind, **folds)
    elif "woe_encode" in given:
        # A fixed prior keeps a pure category's weight finite.
        encoder = WeightOfEvidence(preprocessing.TargetEncoder(target_type=kind, smooth=10.0, **folds))
    numbers = Cap(given["cap"]) if "cap" in given else "passthrough"
    return ColumnTransformer(
        [("numbers", numbers, np.flatnonzero(~categorical)), ("categories", encoder, np.flatnonzero(categorical))]
    )


def _sampler(name: str, y: Array, seed: int) -> Any:
    from imblearn import over_sampling, under_sampling  # Slow to import.

    counts = np.unique(y, return_counts=True)[1]
    if name == "undersample":
        return under_sampling.RandomUnderSampler(random_state=seed)
    neighbours = int(min(5, counts.min() - 1))
    if neighbours < 1:
        return over_sampling.RandomOverSampler(random_state=seed)
    if name == "smote":
        return over_sampling.SMOTE(k_neighbors=neighbours, random_state=seed)
    return over_sampling.ADASYN(n_neighbors=neighbours, random_state=seed)


def _lasso_selector(penalty: float, matrix: Array, y: Array, task: Task, seed: int) -> Any:
    """Keeps every column with a weight, and at least one."""
    lasso = linear_model.Lasso(alpha=penalty * float(np.std(y)))
    if task.classifies:
        lasso = linear_model.LogisticRegression(
            C=1 / (penalty * len(y)), solver="saga", random_state=seed, **compat.logistic_penalty(1)
        )
    weights = np.atleast_2d(lasso.fit(matrix, y).coef_)
    count = max(int(np.any(weights != 0, axis=0).sum()), 1)
    return feature_selection.SelectFromModel(lasso, threshold=-np.inf, max_features=count, prefit=True)


def _selector(name: str, count: int, task: Task, seed: int) -> Any:
    if name == "select_importance":
        forest = ensemble.ExtraTreesClassifier if task.classifies else ensemble.ExtraTreesRegressor
        ranker = forest(50, min_samples_leaf=3, max_features="sqrt", random_state=seed)
        return feature_selection.SelectFromModel(ranker, threshold=-np.inf, max_features=count)
    linear = linear_model.RidgeClassifier(class_weight="balanced") if task.classifies else linear_model.Ridge()
    if name == "select_rfe":
        return feature_selection.RFE(linear, n_features_to_select=count, step=0.1)
    scoring = {"binary": "roc_auc", "multiclass": "balanced_accuracy", "regression": "r2"}[task.name]
    return feature_selection.SequentialFeatureSelector(
        linear, n_features_to_select=count, direction=name.removeprefix("select_"), scoring=scoring, cv=3
    )


def build_step(step: Step, matrix: Array, y: Array, task: Task, seed: int) -> Any:
    """Counts of columns are cut to what the earlier steps have left. None when there is nothing to do."""
    name = step.step
    value = step.value
    if name in ("drop_missing", "drop_constant", "drop_correlated"):
        return ColumnFilter(name, value)
    if name == "drop_low_variance":
        return feature_selection.VarianceThreshold(value)
    if name == "impute":
        return impute.SimpleImputer(strategy=value, keep_empty_features=True)
    if name == "scale":
        return preprocessing.StandardScaler()
    if name == "pca":
        return decomposition.PCA(value if value < 1 else min(value, *matrix.shape), svd_solver="full")
    if name in SAMPLERS:
        return _sampler(name, y, seed)
    if name == "select_l1":
        return _lasso_selector(value, matrix, y, task, seed)
    return _selector(name, value, task, seed) if value < matrix.shape[1] else None
