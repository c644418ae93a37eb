import contextlib
import os
import pickle
import sqlite3

import pytest
import sklearn
from sklearn.linear_model import LogisticRegression

from auditkit import environment
from auditkit.engine.core import Engine


def fit_all(jobs):
    """The predictions, and how many of them were read from disk."""
    with Engine(1) as engine:
        return [fit.score.tolist() for fit in engine.fits(jobs)], engine.recalled


def edit(file, statement, *values):
    with contextlib.closing(sqlite3.connect(file)) as store, store:
        store.execute(statement, values)


class MakesFolder:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (self.path,)


def test_a_second_run_reads_every_fit(cache, jobs_of):
    first, _ = fit_all(jobs_of(LogisticRegression()))
    assert fit_all(jobs_of(LogisticRegression())) == (first, 5)


def test_an_entry_that_is_a_pickle_is_refitted_and_not_loaded(cache, jobs_of, tmp_path):
    jobs = jobs_of(LogisticRegression())
    first, _ = fit_all(jobs)
    edit(cache, "UPDATE fits SET entry = ?", pickle.dumps(MakesFolder(str(tmp_path / "loaded"))))
    assert fit_all(jobs) == (first, 0)
    assert not (tmp_path / "loaded").exists()


def test_an_entry_under_another_key_is_refitted(cache, jobs_of):
    jobs = jobs_of(LogisticRegression())
    first, _ = fit_all(jobs)
    edit(cache, "UPDATE fits SET entry = (SELECT entry FROM fits WHERE rowid = 1)")
    assert fit_all(jobs) == (first, 1)


@pytest.mark.parametrize("intact", [0, 4096])
def test_a_damaged_cache_is_told_once_and_changes_nothing(cache, jobs_of, caplog, intact):
    jobs = jobs_of(LogisticRegression())
    first, _ = fit_all(jobs)
    stored = cache.read_bytes()
    cache.write_bytes(stored[:intact] + stored[intact:][::-1])
    assert fit_all(jobs) == (first, 0)
    assert caplog.text.count("goes on without it") == 1


def test_a_cache_under_the_home_folder_is_there_and_private(jobs_of, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("AUDITKIT_CACHE", "~/x")
    fit_all(jobs_of(LogisticRegression()))
    assert os.listdir(tmp_path) == ["home"]
    assert [path.stat().st_mode & 0o777 for path in sorted((tmp_path / "home").rglob("*"))] == [0o700, 0o600]


def test_the_oldest_fits_make_room(cache, jobs_of, monkeypatch):
    monkeypatch.setattr("auditkit.engine.cache.SIZE_LIMIT", 100_000)
    runs = [jobs_of(LogisticRegression(C=strength), rows=1000) for strength in range(1, 13)]
    for jobs in runs:
        fit_all(jobs)
    assert cache.stat().st_size < 130_000
    assert fit_all(runs[0])[1] == 0


def test_other_scikit_learn_settings_are_another_fit(cache, jobs_of):
    jobs = jobs_of(LogisticRegression())
    fit_all(jobs)
    with sklearn.config_context(transform_output="pandas"):
        assert fit_all(jobs)[1] == 0


@pytest.mark.parametrize("module", ["models/boosting.py", "examination/stress.py", "compat.py"])
def test_a_change_to_the_code_behind_a_kept_answer_changes_its_key(module, tmp_path, monkeypatch):
    monkeypatch.setattr(environment, "__file__", str(tmp_path / "environment.py"))
    file = tmp_path / module
    file.parent.mkdir(exist_ok=True)
    file.write_text("before")
    before = environment.source_digest.__wrapped__()
    file.write_text("after")
    assert environment.source_digest.__wrapped__() != before
