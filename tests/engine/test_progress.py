import sys

from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

import auditkit
from auditkit.engine.progress import Progress, Shown
from tests.helpers import quick, table


def test_a_script_is_silent_and_a_notebook_gets_a_bar(capsys, monkeypatch):
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    quick(table(200), LogisticRegression(), only=["calibration"])
    assert capsys.readouterr() == ("", "")
    monkeypatch.setitem(sys.modules, "ipykernel", None)
    quick(table(200), LogisticRegression(), only=["calibration"])
    printed = capsys.readouterr()
    assert (printed.out, "200 rows, 8 features" in printed.err, "\rAuditing |" in printed.err) == ("", True, True)


def test_only_a_long_run_is_announced(capsys):
    Shown().expect(5, cores=2)
    Shown().expect(600, cores=2)
    assert capsys.readouterr().err.startswith("This is likely to take about 10 minutes on 2 cores")


def test_the_forecast_comes_before_any_fit_and_grows_with_the_model(monkeypatch):
    class Told(Exception):
        pass

    def stop(self, seconds, cores):
        raise Told(seconds)

    def forecast(trees):
        try:
            auditkit.audit(RandomForestClassifier(trees), table(2000), "y", n_jobs=1, cache=False)
        except Told as told:
            return told.args[0]

    monkeypatch.setattr(Progress, "expect", stop)
    monkeypatch.setattr(RandomForestClassifier, "fit", None)
    assert 5 * forecast(100) < forecast(1000) < 10 * forecast(100)
