"""A user's model that is slow to fit and has no exact explanation."""

from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC


def svm() -> Pipeline:
    numbers = make_pipeline(SimpleImputer(), StandardScaler()), make_column_selector(dtype_include="number")
    return make_pipeline(make_column_transformer(numbers, remainder=OneHotEncoder(handle_unknown="ignore")), SVC())
