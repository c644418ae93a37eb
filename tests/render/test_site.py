import json
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

import auditkit
from tests.helpers import ROOT, Page, need
from tests.render.test_report import HOSTILE, hostile_results


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    folder = tmp_path_factory.mktemp("audits") / "Hostile names"
    auditkit.Audit(hostile_results()).write(folder, "qmd")
    return folder


@pytest.mark.slow
def test_the_site_has_an_index_pages_search_and_pdfs_and_keeps_shortcodes_as_text(cli, report, hostile):
    need(shutil.which("quarto"), "Quarto")
    assert cli("site", report / "audit", hostile, ROOT / "studies/secom", "--out", "site").status == 0
    index, page = (Page(Path("site", name).read_text()) for name in ("index.html", "hostile-names/index.html"))
    assert all(words in index.text for words in ("Clear.", "Questions remain.", "2027", "Get the table from: SECOM"))
    assert all(words in page.text and words in index.text for words in HOSTILE)
    assert "colour" in json.dumps(json.loads(Path("site/search.json").read_text()))
    for file in Path("site").glob("**/index.html"):
        for address in Page(file.read_text()).addresses:
            assert (file.parent / address.partition("#")[0]).exists(), address
    assert Path("site/audit/report.pdf").read_bytes() == (report / "audit/report.pdf").read_bytes()


@pytest.mark.slow
def test_the_editable_source_builds_to_word_with_plain_quarto(hostile):
    quarto = need(shutil.which("quarto"), "Quarto")
    subprocess.run([quarto, "render", "report.qmd", "--to", "docx"], cwd=hostile, check=True, capture_output=True)
    with zipfile.ZipFile(hostile / "report.docx") as word:
        assert "{{&lt; env HOME &gt;}}" in word.read("word/document.xml").decode()
        assert sum(name.endswith(".png") for name in word.namelist()) >= 10


def test_without_quarto_the_command_says_how_to_get_it(cli, report, monkeypatch):
    monkeypatch.setenv("PATH", "")
    ran = cli("site", report / "audit", "--out", "site")
    assert (ran.status, "quarto.org" in ran.err, Path("site").exists()) == (3, True, False)
