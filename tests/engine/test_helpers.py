import os
import time
from functools import partial

import pytest
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from auditkit.engine.core import Engine
from auditkit.engine.local import Local
from auditkit.helpers import HELPERS


@pytest.fixture(scope="module")
def helper():
    """The process id of one helper, which is ready for work."""
    HELPERS.hire(1, ["auditkit.engine.helped"])
    deadline = time.monotonic() + 120
    while (process := HELPERS.do(os.getpid)) == os.getpid():
        assert time.monotonic() < deadline
        time.sleep(0.05)
    yield process
    HELPERS.dismiss()


@pytest.mark.parametrize("text", [False, True])
def test_a_helper_makes_the_same_bits(helper, jobs_of, monkeypatch, text):
    encoder = make_column_transformer((OneHotEncoder(), make_column_selector(dtype_exclude="number")))
    forest = RandomForestClassifier(10)
    jobs = jobs_of(make_pipeline(encoder, forest) if text else forest, text=text)
    with Engine(1, cache=False) as engine:
        at_home = [fit.to_bytes() for fit in engine.fits(jobs)]
    monkeypatch.delattr(Local, "fit")
    with Engine(2, cache=False) as engine:
        assert [engine.fits([job])[0].to_bytes() for job in jobs] == at_home


def test_the_users_own_code_stays_at_home(helper):
    assert HELPERS.do(lambda: os.getpid()) == os.getpid()
    assert HELPERS.do(os.getpid) == helper


def test_a_models_error_is_raised_at_home(helper, jobs_of):
    with Engine(2, cache=False) as engine, pytest.raises(ValueError, match="'C' parameter"):
        engine.fits(jobs_of(LogisticRegression(C=-1))[:1])


def test_shared_tasks_come_back_in_order_even_if_the_helper_has_died(helper):
    tasks = [partial(pow, 2, power) for power in range(20)]
    assert HELPERS.share(tasks) == [2**power for power in range(20)]
    os.kill(helper, 9)
    assert HELPERS.share(tasks) == [2**power for power in range(20)]
