from dataclasses import replace

import pytest
import sklearn
from lightgbm import LGBMClassifier
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVR
from xgboost import XGBClassifier

from auditkit.data.table import Split
from auditkit.engine.core import Engine


def predictions(jobs, cores):
    with Engine(cores, cache=False) as engine:
        return [fit.score.tolist() for fit in engine.fits(jobs)]


def test_liblinear_gives_the_same_bits_on_any_number_of_cores(jobs_of):
    jobs = jobs_of(LinearSVR(C=100, random_state=0), rows=1000, task="regression")
    assert predictions(jobs, 5) == predictions(jobs, 1)


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_libsvm_gives_the_same_bits_beside_fits_that_draw_nothing(jobs_of):
    pairs = zip(jobs_of(SVC(probability=True), rows=600), jobs_of(SVC(), rows=600), strict=True)
    jobs = [job for pair in pairs for job in pair]
    assert predictions(jobs, 10) == predictions(jobs, 1)


def test_the_callers_settings_hold_in_fits_and_in_the_threads_that_drive_them(jobs_of):
    by_name = make_column_transformer((StandardScaler(), ["a", "b"]))
    jobs = jobs_of(make_pipeline(SimpleImputer(), by_name, LogisticRegression()))
    with sklearn.config_context(transform_output="pandas"), Engine(2, cache=False) as engine:
        assert len(engine.fits(jobs)) == 5
        assert engine.begin(sklearn.get_config).result()["transform_output"] == "pandas"
    with pytest.raises(ValueError, match="strings"):
        predictions(jobs, 2)


@pytest.mark.parametrize("estimator", [XGBClassifier(n_estimators=10), LGBMClassifier(n_estimators=10, verbose=-1)])
def test_a_kept_model_answers_as_a_refit_would(jobs_of, monkeypatch, estimator):
    first = replace(jobs_of(estimator)[0], keep=True)
    second = replace(first, split=Split(first.split.train, first.split.train[:50]), explain=True, keep=False)
    with Engine(1, cache=False) as engine:
        [refitted] = engine.fits([second])
    with Engine(1, cache=False) as engine:
        engine.fits([first])
        monkeypatch.setattr(type(estimator), "fit", None)
        assert engine.fits([second])[0].to_bytes() == refitted.to_bytes()
