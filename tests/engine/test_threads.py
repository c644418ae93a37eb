import pytest
import sklearn
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVR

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
