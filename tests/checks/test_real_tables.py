"""The leakage check on real tables whose leaks are documented."""

import json

import pytest

from auditkit.io.read import read_table
from auditkit.study.blocks import ReadOptions
from benchmarks.verdicts.faults import Planted
from benchmarks.verdicts.leaks import leakage_findings
from tests.helpers import real


def audited(name):
    """The catalogue's entry, and the findings above a note."""
    entry = next(entry for entry in json.loads(real("catalog.json").read_text()) if entry["name"] == name)
    frame = read_table(real(entry["file"]), ReadOptions()).frame.rename(columns={str(entry["target"]): "y"})
    return entry, [finding for finding in leakage_findings(Planted(frame, ())) if finding.severity != "note"]


@pytest.mark.parametrize("name", ["bank_additional", "titanic3", "bankchurners", "ai4i2020", "bike_sharing"])
def test_documented_leaks_are_named(name):
    entry, findings = audited(name)
    assert set(entry["known_leaks"]) <= {column for finding in findings for column in finding.columns}


@pytest.mark.parametrize(
    ("name", "code", "loose", "strict"),
    [("heart_1025", "leakage.duplicates", 1.0, 0.88), ("parkinsons", "leakage.groups", 0.95, 0.76)],
)
def test_leaks_between_rows_are_measured(name, code, loose, strict):
    [finding] = [finding for finding in audited(name)[1] if finding.code == code]
    assert finding.estimates["with"].value == pytest.approx(loose, abs=0.02)
    assert finding.estimates["without"].low < strict < finding.estimates["without"].high


@pytest.mark.parametrize("name", ["wdbc", "mushroom", "penguins", "heart_303", "pima", "german_credit", "telco_plain"])
def test_honest_tables_get_nothing_critical(name):
    assert "critical" not in [finding.severity for finding in audited(name)[1]]
