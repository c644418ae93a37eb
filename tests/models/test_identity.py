import subprocess
import sys

import pytest

from auditkit.models.identity import identity_of

MODEL = """
import functools, os, time
from pathlib import Path
import numpy as np
import pandas as pd
from pandas import read_csv as fetched
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

CAP = 3
RATES = pd.Series({"a": 1.5})
cached = functools.cache(lambda: 1)

def capped(X, floor=-4):
    return X.clip(floor, CAP)

def scaler(factor):
    return lambda X: [capped(X) * factor for _ in "x"][0]

class Base(TransformerMixin, BaseEstimator):
    power = 5

    @property
    def shift(self):
        return 6

    def fit(self, X, y=None):
        return self

class Powers(Base):
    def fit(self, X, y=None):
        return super().fit(X)

    def transform(self, X):
        return np.abs(X) ** self.power + self.shift * RATES["a"]

model = make_pipeline(FunctionTransformer(scaler(7)), Powers(), LogisticRegression(C=8))
"""


def identity(source):
    names = {"__name__": "__main__"}
    exec(source, names)
    return identity_of(names["model"])


def test_own_code_keeps_its_identity_in_another_process_and_beside_a_comment():
    script = f"# A comment\n{MODEL}\nfrom auditkit.models.identity import identity_of\nprint(identity_of(model))"
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert printed.strip() == identity(MODEL)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("CAP = 3", "CAP = 2"),
        ("floor=-4", "floor=-2"),
        ("power = 5", "power = 2"),
        ("return 6", "return 2"),
        ("scaler(7)", "scaler(2)"),
        ("C=8", "C=2"),
        ("1.5", "2.5"),
        ("np.abs", "np.sign"),
        ("* factor", "/ factor"),
    ],
)
def test_any_change_that_a_fit_could_feel_is_another_identity(old, new):
    assert identity(MODEL.replace(old, new)) not in (identity(MODEL), None)


@pytest.mark.parametrize(
    "reading",
    [
        "float(open('cap').read())",
        "pd.read_csv('caps.csv').cap[0]",
        "fetched('caps.csv').cap[0]",
        "np.loadtxt('cap')",
        "len(Path('cap').name)",
        "int(os.environ['CAP'])",
        "time.time()",
        "pd.Timestamp('today').year",
        "np.random.rand()",
        "cached()",
        "globals()['CAP']",
        "__import__('settings').CAP",
    ],
)
def test_code_that_reads_beyond_itself_has_no_identity(reading):
    assert identity(MODEL.replace("floor, CAP", f"floor, {reading}")) is None
