import json
from pathlib import Path

import pandas as pd
import pypdf
import pytest

from auditkit.checks.catalogue import EVIDENCE
from auditkit.cli import main
from auditkit.render import html
from auditkit.render.output import render
from auditkit.results.opening import parse_results
from tests.helpers import table


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """Of given scores and one check, so that a rerun is quick."""
    folder = tmp_path_factory.mktemp("report")
    table(400).to_csv(folder / "table.csv", index=False)
    flags = ["--target", "y", "--scores", "a", "--only", "pr_threshold", "--format", "pdf"]
    with pytest.raises(SystemExit) as stop:
        main(["run", str(folder / "table.csv"), *flags, "--out", str(folder / "audit")])
    assert stop.value.code == 0
    return folder


@pytest.fixture
def stored(report):
    return json.loads((report / "audit/results.json").read_text())


def verify(cli, stored, *arguments):
    Path("results.json").write_text(json.dumps(stored))
    return cli("verify", "results.json", *arguments)


def test_a_report_is_reproduced_from_its_table_in_any_format_on_any_day(cli, report, monkeypatch):
    monkeypatch.delenv("SOURCE_DATE_EPOCH")
    pd.read_csv(report / "table.csv").to_parquet("renamed.parquet")
    ran = cli("verify", report / "audit/report.pdf", "--data", "renamed.parquet")
    assert (ran.status, ran.out.splitlines()[0]) == (0, "Reproduced exactly: every number, and every byte of the PDF.")
    assert 'provenance.study.data: {"path": "table.csv"}' in ran.out


def test_one_changed_cell_is_named_as_data(cli, report):
    frame = table(400)
    frame.loc[7, "noise"] += 0.001
    frame.to_csv("table.csv", index=False)
    ran = cli("verify", report / "audit/results.json", "--data", "table.csv")
    assert (ran.status, ran.out.splitlines()[0]) == (1, "Differs: data.")


def test_an_edited_number_in_the_attachment_is_caught(cli, report, stored):
    stored["headline"]["value"] += 0.01
    Path("forged.pdf").write_bytes(
        render(parse_results(json.dumps(stored), "x", EVIDENCE), {"pdf"}).files["report.pdf"]
    )
    ran = cli("verify", "forged.pdf", "--data", report / "table.csv")
    assert (ran.status, "headline.value" in ran.out) == (1, True)


def test_an_edited_number_on_the_page_is_caught(cli, report, stored, monkeypatch):
    with monkeypatch.context() as patch:
        page = html.page
        patch.setattr(html, "page", lambda *parts: page(*parts).replace('"figure">0.', '"figure">9.', 1))
        Path("forged.pdf").write_bytes(
            render(parse_results(json.dumps(stored), "x", EVIDENCE), {"pdf"}).files["report.pdf"]
        )
    ran = cli("verify", "forged.pdf", "--data", report / "table.csv")
    assert (ran.status, "page 1 shows “9." in ran.out) == (1, True)


def test_pages_set_with_other_templates_cannot_be_confirmed_without_them(cli, report):
    Path("look").mkdir()
    Path("look/report.css").write_text("body { font-family: Audit }")
    assert cli("render", report / "audit", "--templates", "look", "--format", "pdf", "--out", "theirs").status == 0
    ran = cli("verify", "theirs/report.pdf", "--data", report / "table.csv")
    assert (ran.status, "give --templates" in ran.out) == (3, True)


def test_other_versions_cannot_be_confirmed_and_the_move_is_set_against_noise(cli, report, stored):
    stored["provenance"]["versions"]["xgboost"] = "0.1"
    stored["headline"]["value"] -= 0.004
    ran = verify(cli, stored, "--data", report / "table.csv")
    assert (ran.status, "xgboost" in ran.out, "too close to call" in ran.out) == (3, True, True)


@pytest.mark.parametrize("key", ["model", "champion", "derive", "checks"])
def test_code_that_only_the_report_names_is_never_run(cli, report, stored, key):
    Path("trap.py").write_text("open('sprung', 'w').close()\nmake = None")
    stored["provenance"]["study"] |= {key: "trap.py:make", "scores": []}
    ran = verify(cli, stored, "--data", report / "table.csv")
    assert (ran.status, "not at hand" in ran.out, Path("sprung").exists()) == (3, True, False)


def test_changed_code_is_named(cli, audit_file):
    code = "from sklearn.naive_bayes import GaussianNB\nmake = lambda: GaussianNB(var_smoothing=%s)"
    Path("mine.py").write_text(code % 1e-9)
    audit_file(table(200), "--model", "mine:make", "--only", "calibration")
    arguments = ["verify", "audit", "--data", "table.csv", "--model", "mine:make"]
    assert cli(*arguments).status == 0
    Path("mine.py").write_text(code % 0.5)
    assert cli(*arguments).out.startswith("Differs: code.")


def test_a_pdf_without_the_attachment_is_refused(cli, report):
    writer = pypdf.PdfWriter()
    writer.add_blank_page(100, 100)
    writer.write("printed.pdf")
    ran = cli("verify", "printed.pdf", "--data", report / "table.csv")
    assert (ran.status, "no results.json attached" in ran.err) == (2, True)


def test_diff_tells_what_changed_in_data_study_scores_and_findings(cli, audit_file, report):
    assert cli("diff", report / "audit/report.pdf", report / "audit/results.json").out == "No change.\n"
    flags = ["--model", "sklearn.naive_bayes:GaussianNB", "--only", "leakage_ablation", "--n-jobs", 1]
    audit_file(table(200, text=False), *flags, "--out", "before")
    audit_file(table(200, text=False).assign(late=lambda rows: rows.y * 2.5), *flags, "--seed", "3")
    said = cli("diff", "before", "audit").out
    for part in (
        "columns added: late",
        "seed: not set → 3",
        "unpaired",
        "beyond noise",
        "new: critical leakage.feature",
    ):
        assert part in said
