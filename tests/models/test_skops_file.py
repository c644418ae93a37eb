import functools
import json
import zipfile

import numpy as np
import pytest
import scipy.stats
import skops.io
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.datasets import fetch_openml
from sklearn.ensemble import GradientBoostingClassifier, HistGradientBoostingClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV, StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.utils._testing import assert_run_python_script_without_output as runs_python

from auditkit.errors import InputError
from auditkit.models.skops_file import load_skops
from tests.helpers import table


@pytest.mark.parametrize(
    "model",
    [
        FunctionTransformer(runs_python),
        FunctionTransformer(functools.partial(runs_python)),
        FunctionTransformer(fetch_openml),
        make_pipeline(make_pipeline(StandardScaler(), LogisticRegression(), memory="pickles")),
        GridSearchCV(make_pipeline(StandardScaler(), LogisticRegression()), {"memory": ["pickles"]}),
        RandomizedSearchCV(LogisticRegression(), {"C": scipy.stats.expon()}),  # Its state holds source code.
    ],
)
def test_what_could_run_code_needs_the_users_word(tmp_path, model):
    skops.io.dump(model, tmp_path / "m.skops")
    with pytest.raises(InputError, match="--allow-pickle"):
        load_skops(tmp_path / "m.skops", trust=False)
    assert type(load_skops(tmp_path / "m.skops", trust=True)) is type(model)


@pytest.mark.parametrize(
    ("module", "name"), [("sklearn.metrics._scorer", "partial"), ("auditkit.models.loading", "load_model")]
)
def test_neither_an_imported_name_nor_a_function_of_ours_is_trusted_by_its_prefix(tmp_path, module, name):
    node = {"__module__": module, "__class__": name, "__loader__": "FunctionNode", "__id__": 1, "protocol": 2}
    with zipfile.ZipFile(tmp_path / "m.skops", "w") as archive:
        archive.writestr("schema.json", json.dumps(node))
    with pytest.raises(InputError, match="--allow-pickle"):
        load_skops(tmp_path / "m.skops", trust=False, also=("auditkit.models.",))


@pytest.mark.parametrize(
    "model",
    [
        HistGradientBoostingClassifier(categorical_features=["code"], max_iter=3),
        GradientBoostingClassifier(n_estimators=3),
        CalibratedClassifierCV(KNeighborsClassifier(), method="isotonic"),
        GaussianProcessClassifier(),
        GridSearchCV(LogisticRegression(), {"C": [1]}, scoring=make_scorer(f1_score), cv=StratifiedKFold(2)),
        make_pipeline(
            make_column_transformer((StandardScaler(), make_column_selector(dtype_include=np.number))),
            SelectKBest(k=2),
            LogisticRegression(),
        ),
    ],
)
def test_ordinary_models_load_and_predict_the_same(tmp_path, model):
    X = table(80, text=False).assign(code=np.arange(80) % 3)
    y = X.pop("y")
    skops.io.dump(model.fit(X, y), tmp_path / "m.skops")
    assert (load_skops(tmp_path / "m.skops", trust=False).predict_proba(X) == model.predict_proba(X)).all()
