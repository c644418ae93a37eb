import json
import shlex
from pathlib import Path

import pytest
from sklearn.linear_model import LogisticRegression

import auditkit
from auditkit.study import build_study
from auditkit.study.paths import prose_without_paths
from auditkit.study.stored import stored_settings
from tests.helpers import table

PATHS = [
    "/srv/Client Files/Acme Bank/t.csv",
    "/srv/Client Files/Acme Bank",
    "~/Acme/t.csv",
    "../Acme/t.csv",
    "clients/Acme/t.csv",
    r"C:\Users\Jo Acme\t.csv",
    "C:/Users/Acme/",
    r"\\server\Acme share\t.csv",
    r"clients\Acme",
    r"%USERPROFILE%\Acme\t.csv",
    "file:///home/Acme/t.csv",
    "s3://Acme/t.csv",
    "postgresql://jo:Acme@host/sales",
]


@pytest.mark.parametrize("path", PATHS)
def test_no_folder_travels_in_a_study(path):
    data = {"generator": "g.py:make", "arguments": {"a": path, "b": [path], "c": {"d": path}}, "source": path}
    study = {
        "target": "y",
        "data": data,
        "test": data,
        "rounds": [{"name": "r", "key": "id", "table": data}],
        "checks": [f"{path}/team.py:check"],
        "tuning": {"space": {"memory": {"choices": [path]}}},
        "candidates": [{"name": "c", "model": "ridge", "params": {"p": path}}],
        "about": {"data_origin": f"Exported to {path}, each Monday."},
    }
    stored = stored_settings(build_study(study))
    assert "Acme" not in json.dumps(stored)
    assert stored["about"]["data_origin"].endswith(", each Monday.")


@pytest.mark.parametrize(
    "text",
    [
        "UCI 468, https://archive.ics.uci.edu/dataset/468/x.zip",
        "doi:10.1016/j.eswa.2019",
        "Sales and/or CRM / 1/2/2024",
    ],
)
def test_words_and_public_addresses_stay(text):
    assert prose_without_paths(text) == text


def test_a_column_named_like_a_setting_keeps_its_values():
    study = {
        "target": "y",
        "leakage": {"confirmed": {"model": "in/out"}},
        "clean": [{"replace": {"a": {"path": "n/a"}}}],
    }
    assert stored_settings(build_study(study)) == study


class Fussy(LogisticRegression):
    def __init__(self, store=None):
        super().__init__()
        self.store = store

    def fit(self, X, y):
        if self.store == "fails":
            raise ValueError("bad row [61, 64587.32]")
        return super().fit(X, y)


@pytest.mark.parametrize(("choices", "status"), [(PATHS[::5], "done"), (["fails"], "failed")])
def test_neither_a_tuning_choice_nor_an_errors_text_reaches_the_results(choices, status):
    tuning = {"trials": 3, "space": {"store": {"choices": choices}}}
    settings = {"only": "tuning_plateau", "effort": "quick", "n_jobs": 1, "tuning": tuning}
    results = auditkit.audit(Fussy(), table(150, text=False), "y", **settings).results
    assert results.sections["tuning_plateau"].status == status
    assert "Acme" not in results.to_json() and "64587.32" not in results.to_json()


def test_suspects_are_settled_by_flags_beside_the_studys_own_and_the_command_repeats_it(cli):
    table(150, text=False).to_csv("table.csv", index=False)
    Path("study.yml").write_text(
        "{data: table.csv, target: y, effort: quick, only: shift, model: 'sklearn.naive_bayes:GaussianNB',"
        " leakage: {unavailable: a, confirmed: {b: Old}}}"
    )
    flags = ["--unavailable", "c", "--unavailable", "d", "--confirmed", "e=Known, as x=1"]
    assert cli("run", "study.yml", *flags, "--format", "md").status == 0
    stored = json.loads(Path("audit/results.json").read_text())
    leakage = {"unavailable": ["a", "c", "d"], "confirmed": {"b": "Old", "e": "Known, as x=1"}}
    assert stored["provenance"]["study"]["leakage"] == leakage
    assert stored["data"]["features"] == ["b", "e", "f", "noise"]

    assert cli(*shlex.split(stored["provenance"]["command"])[1:], "--format", "md", "--out", "again").status == 0
    assert Path("again/results.json").read_bytes() == Path("audit/results.json").read_bytes()
    in_python = auditkit.run("study.yml", n_jobs=1, unavailable=["c", "d"], confirmed={"e": "Known, as x=1"})
    assert json.loads(in_python.results.to_json()) == stored
    assert "COL=REASON" in cli("run", "study.yml", "--confirmed", "e").err
