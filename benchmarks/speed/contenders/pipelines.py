"""A user's own models, as people write them."""

from typing import Any

from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder


def _prepared(model: Any) -> Pipeline:
    numbers = SimpleImputer(strategy="median"), make_column_selector(dtype_include="number")
    others = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    return make_pipeline(make_column_transformer(numbers, remainder=others), model)


def xgboost_classifier() -> Pipeline:
    from xgboost import XGBClassifier

    return _prepared(XGBClassifier(n_estimators=200, max_depth=4, learning_rate=0.05))


def xgboost_regressor() -> Pipeline:
    from xgboost import XGBRegressor

    return _prepared(XGBRegressor(n_estimators=200, max_depth=4, learning_rate=0.05))


def lightgbm_classifier() -> Pipeline:
    from lightgbm import LGBMClassifier

    return _prepared(LGBMClassifier(verbose=-1))


def lightgbm_regressor() -> Pipeline:
    from lightgbm import LGBMRegressor

    return _prepared(LGBMRegressor(verbose=-1))
