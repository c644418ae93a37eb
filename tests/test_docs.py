"""The manual's examples run, and what it prints from the code is current."""

import re
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import skops.io
from sklearn.linear_model import LogisticRegression

from auditkit.checks.catalogue import CHECKS
from auditkit.checks.gate import MARK_CODES
from tests import generated
from tests.helpers import ROOT, leaky

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
EXAMPLES = [
    pytest.param(language, code, id=f"{page.stem}-{place}")
    for page in PAGES
    for place, (language, code) in enumerate(
        re.findall(r"^```(sh|python|yaml)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
    )
]


@pytest.fixture
def customers(cli):
    rows, number = leaky(400), np.arange(400)
    frame = pd.DataFrame(
        {
            "customer_id": number, "household": number // 2, "joined": pd.date_range("2020", periods=400),
            "region": np.array(["N", "south"])[number % 2], "plan": rows.colour, "tenure": (40 + 9 * rows.a).round(),
            "charges": (60 + 9 * rows.b + 9 * rows.c).round(2), "support_calls": (rows.c + 4).round(),
            "refund_issued": rows.late > 0.5, "vendor_score": rows.a - rows.b, "churn": np.where(rows.y, "yes", "no"),
        }
    )  # fmt: skip
    frame[:300].to_csv("customers.csv", index=False)
    frame[300:].to_csv("later.csv", index=False)
    pd.DataFrame({"customer_id": number, "rating": rows.d}).to_csv("survey.csv", index=False)
    skops.io.dump(LogisticRegression().fit(frame[["tenure", "charges"]][:300], frame.churn[:300]), "model.skops")
    Path("models.py").write_text("from sklearn.linear_model import LogisticRegression as make")
    Path("features.py").write_text("def make(t):\n    return t.assign(calls_a_month=t.support_calls / t.tenure)")


@pytest.mark.slow
@pytest.mark.parametrize(("language", "code"), EXAMPLES)
def test_an_example_runs(cli, customers, language, code):
    if language == "python":
        exec(code, {})
        assert Path("out/report.html").is_file()
        return
    if language == "yaml":
        Path("study.yml").write_text(code)
        if "decimal:" in code:
            pd.read_csv("customers.csv").to_csv("customers.csv", sep=";", decimal=",", index=False)
        code = "auditkit run study.yml --effort quick --format html"
    for line in code.splitlines():
        program, *arguments = shlex.split(line, comments=True)
        if program == "auditkit":
            ran = cli(*arguments)
            assert ran.status == 0, ran.err
        else:
            subprocess.run(line, shell=True, check=True)


def test_generated_pages_are_current():
    assert all(file.read_text("utf-8") == text for file, text in generated.contents().items()), "run `make generated`"


def test_every_finding_code_is_in_the_manual_and_every_link_leads_somewhere():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    codes = [*MARK_CODES, *(code for check in CHECKS for code in check.codes)]
    assert [code for code in codes if f"`{code}`" not in manual] == []
    for page in PAGES:
        for link in re.findall(r"\]\((?!https)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / link).exists(), (page.name, link)
