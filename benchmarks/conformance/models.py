"""Models as people write them. They are small, since only their agreement with the audit is measured."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from catboost import CatBoostClassifier, CatBoostRegressor
from imblearn import ensemble as balanced
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline as make_sampling_pipeline
from imblearn.under_sampling import RandomUnderSampler
from lightgbm import LGBMClassifier, LGBMRegressor, early_stopping
from sklearn import ensemble, linear_model, svm
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor, make_column_selector, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import RFE, SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    RandomizedSearchCV,
    TunedThresholdClassifierCV,
)
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MaxAbsScaler, OneHotEncoder, OrdinalEncoder, SplineTransformer, StandardScaler
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier, XGBRegressor, XGBRFClassifier

from benchmarks.conformance.tables import NUMBERS, TEXT

SEED = {"random_state": 0}
XGB = {"n_estimators": 8, "max_depth": 3, "n_jobs": 1}
LGBM = {"n_estimators": 8, "num_leaves": 6, "verbose": -1, "n_jobs": 1}
CAT = {"iterations": 8, "depth": 3, "verbose": 0, "allow_writing_files": False, "thread_count": 1}


@dataclass(frozen=True)
class Entry:
    make: Callable[[], Any]
    target: str = "binary"
    shape: str = "numbers"
    weight: str = "sample_weight"
    """The argument of `fit` by which its owner passes weights."""
    stopping: dict[str, Any] | None = None
    """Further arguments of `fit`, for a model whose owner gives it rows to stop on."""
    routed: bool = False
    """Whether weights reach it by metadata routing alone."""


class Ratios(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        return self

    def transform(self, X):
        return X.assign(per_month=X["calls"] / X["tenure"], plan=X["plan"].eq(" basic"))[
            ["per_month", "plan", *NUMBERS]
        ]


class Cautious(ClassifierMixin, BaseEstimator):
    """A hand-written wrapper with a threshold of its own."""

    def __init__(self, line=0.3):
        self.line = line

    def fit(self, X, y, sample_weight=None):
        self.inner_ = LogisticRegression().fit(X, y, sample_weight)
        self.classes_ = self.inner_.classes_
        return self

    def predict_proba(self, X):
        return self.inner_.predict_proba(X)

    def predict(self, X):
        return self.classes_[(self.predict_proba(X)[:, 1] >= self.line).astype(int)]


def prepared(model, encoder=None):
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    text = make_pipeline(SimpleImputer(strategy="most_frequent"), encoder or OneHotEncoder(handle_unknown="ignore"))
    prepare = make_column_transformer((numbers, [*NUMBERS, "income"]), (text, TEXT))
    return Pipeline([("prepare", prepare), ("model", model)])


def by_type(model):
    text = (OneHotEncoder(handle_unknown="ignore"), make_column_selector(dtype_exclude="number"))
    return Pipeline([("prepare", make_column_transformer(text, remainder=SimpleImputer())), ("model", model)])


def after(*steps):
    return Pipeline([*((f"step{k}", step) for k, step in enumerate(steps[:-1])), ("model", steps[-1])])


def piped(make, target="binary", shape="numbers"):
    return Entry(make, target, shape, "model__sample_weight")


def members():
    return [("linear", LogisticRegression()), ("tree", DecisionTreeClassifier(max_depth=3, **SEED))]


def notes():
    return make_column_transformer((TfidfVectorizer(max_df=0.95), "notes"), remainder="passthrough")


MODELS = {
    "logistic": Entry(LogisticRegression, "named"),
    "logistic, liblinear": Entry(lambda: LogisticRegression(solver="liblinear", class_weight="balanced", **SEED)),
    "logistic, three grades": Entry(lambda: LogisticRegression(C=0.05), "graded"),
    "ridge classifier": Entry(linear_model.RidgeClassifier, "named"),
    "SGD": piped(lambda: after(MaxAbsScaler(), linear_model.SGDClassifier("log_loss", alpha=0.1, **SEED))),
    "ridge": Entry(lambda: Ridge(alpha=300), "regression"),
    "lasso with its own search": Entry(lambda: linear_model.LassoCV(cv=2), "regression"),
    "Poisson": Entry(lambda: linear_model.PoissonRegressor(alpha=0.01), "counts"),
    "Tweedie on splines": piped(lambda: after(SplineTransformer(), linear_model.TweedieRegressor(power=1.5)), "counts"),
    "discriminant": Entry(LinearDiscriminantAnalysis, "graded"),
    "Gaussian Bayes": Entry(GaussianNB),
    "multinomial Bayes": Entry(MultinomialNB, "named"),
    "neighbours": piped(lambda: after(StandardScaler(), KNeighborsClassifier(15))),
    "SVC": piped(lambda: after(MaxAbsScaler(), svm.SVC()), "named"),
    "linear SVR": Entry(lambda: svm.LinearSVR(C=0.1, **SEED), "regression"),
    "network": piped(
        lambda: after(StandardScaler(), MLPRegressor(hidden_layer_sizes=4, max_iter=15, **SEED)), "regression"
    ),
    "tree": Entry(lambda: DecisionTreeClassifier(max_depth=4, **SEED), "graded", "gaps"),
    "forest": Entry(lambda: ensemble.RandomForestClassifier(6, min_samples_leaf=4, n_jobs=-1, **SEED), "named"),
    "extra trees": Entry(lambda: ensemble.ExtraTreesRegressor(6, **SEED), "regression"),
    "boosting from a linear start": Entry(
        lambda: ensemble.GradientBoostingRegressor(n_estimators=6, init=Ridge(), **SEED), "regression"
    ),
    "histogram boosting": Entry(
        lambda: ensemble.HistGradientBoostingClassifier(max_iter=6, categorical_features="from_dtype"),
        shape="categories",
    ),
    "AdaBoost": Entry(lambda: ensemble.AdaBoostClassifier(n_estimators=5, **SEED)),
    "bagging": Entry(lambda: ensemble.BaggingRegressor(Ridge(), 3, **SEED), "regression"),
    "voting": Entry(lambda: ensemble.VotingClassifier(members(), voting="soft"), "named"),
    "stacking": Entry(lambda: ensemble.StackingClassifier(members(), cv=2)),
    "one against the rest": Entry(lambda: OneVsRestClassifier(LogisticRegression()), "multiclass", routed=True),
    "calibrated": Entry(lambda: CalibratedClassifierCV(svm.LinearSVC(**SEED), cv=2), "named"),
    "calibrated pipeline": Entry(lambda: CalibratedClassifierCV(prepared(GaussianNB()), cv=2), shape="mixed"),
    "tuned threshold": Entry(lambda: TunedThresholdClassifierCV(LogisticRegression(), cv=2, thresholds=8), routed=True),
    "fixed threshold": Entry(
        lambda: FixedThresholdClassifier(LogisticRegression(), threshold=0.8), "named", routed=True
    ),
    "log target": Entry(
        lambda: TransformedTargetRegressor(Ridge(alpha=50), func=np.log1p, inverse_func=np.expm1), "regression"
    ),
    "grid search": Entry(lambda: GridSearchCV(LogisticRegression(), {"C": [0.01, 1]}, cv=2)),
    "random search of a pipeline": piped(
        lambda: RandomizedSearchCV(
            after(StandardScaler(), Ridge()), {"model__alpha": [1, 9, 90]}, n_iter=2, cv=2, **SEED
        ),
        "regression",
    ),
    "recursive elimination": Entry(lambda: RFE(LogisticRegression(), n_features_to_select=3)),
    "components": piped(lambda: after(StandardScaler(), PCA(3), SelectKBest(k=2), LogisticRegression())),
    "columns by name": piped(lambda: prepared(LogisticRegression()), "named", "mixed"),
    "columns by type": piped(lambda: by_type(Ridge()), "regression", "mixed"),
    "columns by place": piped(lambda: after(make_column_transformer((MaxAbsScaler(), [2, 0])), LogisticRegression())),
    "words": piped(lambda: after(notes(), LogisticRegression()), shape="notes"),
    "own transformer": piped(lambda: after(Ratios(), LogisticRegression()), shape="mixed"),
    "own classifier": Entry(Cautious),
    "XGBoost": Entry(lambda: XGBClassifier(subsample=0.8, **XGB), shape="gaps"),
    "XGBoost, three classes": Entry(lambda: XGBClassifier(**XGB), "multiclass"),
    "XGBoost, categories": Entry(lambda: XGBClassifier(enable_categorical=True, **XGB), shape="categories"),
    "XGBoost, Tweedie": Entry(lambda: XGBRegressor(objective="reg:tweedie", **XGB), "counts"),
    "XGBoost, forest": Entry(lambda: XGBRFClassifier(**XGB)),
    "XGBoost, stopped early": Entry(
        lambda: XGBClassifier(early_stopping_rounds=3, learning_rate=0.6, n_jobs=1), stopping={"verbose": False}
    ),
    "XGBoost pipeline": piped(lambda: prepared(XGBClassifier(**XGB), OrdinalEncoder()), shape="mixed"),
    "LightGBM": Entry(lambda: LGBMClassifier(colsample_bytree=0.6, **LGBM), "named", "gaps"),
    "LightGBM, categories": Entry(lambda: LGBMRegressor(**LGBM), "regression", "categories"),
    "LightGBM, linear leaves": Entry(lambda: LGBMRegressor(linear_tree=True, **LGBM), "regression"),
    "LightGBM, stopped early": Entry(
        lambda: LGBMClassifier(learning_rate=0.5, verbose=-1, n_jobs=1),
        stopping={"callbacks": [early_stopping(3, verbose=False)]},
    ),
    "CatBoost": Entry(lambda: CatBoostClassifier(**CAT), "graded"),
    "CatBoost, text": Entry(lambda: CatBoostClassifier(cat_features=list(TEXT), **CAT), "named", "mixed"),
    "CatBoost pipeline": piped(lambda: after(SimpleImputer(), CatBoostRegressor(**CAT)), "regression", "gaps"),
    "SMOTE": Entry(lambda: make_sampling_pipeline(MaxAbsScaler(), SMOTE(**SEED), LogisticRegression()), "named"),
    "undersampling": Entry(lambda: make_sampling_pipeline(RandomUnderSampler(**SEED), XGBClassifier(**XGB))),
    "balanced forest": Entry(lambda: balanced.BalancedRandomForestClassifier(5, min_samples_leaf=4, **SEED)),
}
