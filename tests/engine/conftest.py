import pytest

from auditkit.data.dataset import build_dataset
from auditkit.data.frames import inputs_from_python
from auditkit.engine.job import Job
from auditkit.selection.audited import adapters_of
from auditkit.study import build_study
from tests.helpers import table


@pytest.fixture
def jobs_of():
    """Makes the jobs that cross-validate an estimator on a small table."""

    def make(estimator, rows=200, task="binary", text=False):
        inputs, named = inputs_from_python(estimator, table(rows, task=task, text=text), "y", None, {})
        dataset = build_dataset(build_study(named, "the test"), inputs)[0]
        recipe = adapters_of(dataset, inputs)[0]
        return [Job(recipe, dataset.table, dataset.features, fold) for fold in dataset.plan.folds]

    return make


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """The file of an empty cache."""
    monkeypatch.setenv("AUDITKIT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "fits.sqlite"
