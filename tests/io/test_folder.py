import os
import shutil
import subprocess
from pathlib import Path

import pytest

import auditkit
from auditkit.errors import InputError
from auditkit.io.folder import Folder
from auditkit.io.ownership import HEADING, RECORD, sealed, sha256
from tests.helpers import ROOT, table

V1_PDF = ROOT / "tests/fixtures/audit-v1/report.pdf"
STUDY = """
data: table.csv
target: y
model: sklearn.linear_model:LogisticRegression
derive: features.py:make
save_model: true
only: pr_threshold
effort: quick
"""
RUN = ["run", "study.yml", "--n-jobs", 1, "--format"]


def tree(folder):
    files = (file for file in Path(folder).rglob("*") if file.is_file())
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def plant(folder, names):
    for name in names:
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(f"mine: {name}")
    return tree(folder)


@pytest.fixture
def study(cli):
    table(150, text=False).to_csv("table.csv", index=False)
    Path("features.py").write_text("def make(rows):\n    return rows.assign(product=rows.a * rows.b)")
    Path("study.yml").write_text(STUDY)


@pytest.fixture
def quarto(monkeypatch):
    """Stands in for the PDF, and for Quarto by laying a site out as it does."""

    def build(command, cwd, **_):
        pages = {name.replace(".qmd", ".html"): text for name, text in tree(cwd).items() if name[0] not in "._"}
        for name in [name for name in pages if name.endswith("/index.html")]:
            pages[name] += b'<body class="nav-fixed audit">'
        for name, text in {**pages, "search.json": b"[]", "site_libs/nav/nav.js": b"//"}.items():
            Path(cwd, "_site", name).parent.mkdir(parents=True, exist_ok=True)
            Path(cwd, "_site", name).write_bytes(text)
        return subprocess.CompletedProcess(command, 0)

    monkeypatch.setattr("auditkit.render.output.to_pdf", lambda *_: V1_PDF.read_bytes())
    monkeypatch.setattr("auditkit.render.site.find_quarto", lambda: "quarto")
    monkeypatch.setattr("auditkit.render.site.subprocess.run", build)


def remember(monkeypatch, module, name):
    """Drawing is slow, and the same each time."""
    work = getattr(module, name)
    answers = []

    def once(*arguments, **keywords):
        if not answers:
            answers.append(work(*arguments, **keywords))
        return answers[0]

    monkeypatch.setattr(module, name, once)


def test_a_foreign_file_under_any_name_that_any_command_writes_is_kept(cli, study, quarto, monkeypatch):
    from auditkit.render import output, site

    Path("look").mkdir()
    Path("look/logo.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1"/>')
    everything = ["html,pdf,md,qmd", "--templates", "look"]
    remember(monkeypatch, output, "render")
    remember(monkeypatch, site, "sources")
    assert cli(*RUN, *everything).status == 0
    commands = [
        ([*RUN, *everything], "."),
        (["render", "audit", "--format", *everything], "."),
        (["site", "audit"], "."),
        (["site", "audit", "--sources"], "."),
        (["predict", "audit", "table.csv"], "scores.csv"),
        (["init", "table.csv", "--target", "y"], "study.yml"),
    ]
    tried = set()
    for number, (command, place) in enumerate(commands):
        assert cli(*command, "--out", f"clean{number}/{place}").status == 0
        with monkeypatch.context() as patch:
            patch.setattr("auditkit.cli.run.run_audit", lambda *_: pytest.fail("It was refused only after a fit."))
            for name in tree(f"clean{number}"):
                before = plant("mine", [name])
                ran = cli(*command, "--out", f"mine/{place}")
                assert (ran.status, "--out" in ran.err, tree("mine")) == (2, True, before), (command, name)
                shutil.rmtree("mine")
                tried.add(Path(name).name)
    assert tried >= {RECORD, "audit.log", "model_features.py", "logo.svg", "nav.js", "index.qmd", "scores.csv"}


def test_python_keeps_a_foreign_file_and_the_studys_own_inputs(cli, study):
    assert cli(*RUN, "md").status == 0
    audit = auditkit.run("study.yml", n_jobs=1, derive="audit/model_features.py:make")
    before = plant("mine", ["summary.md"])
    with pytest.raises(InputError, match="was not written by auditkit"):
        audit.write("mine", "md")
    assert tree("mine") == before
    ran = cli(*RUN, "md", "--model", "audit/model.skops")
    assert (ran.status, "is an input" in ran.err) == (2, True)


def test_running_again_replaces_our_files_with_the_same_bytes_and_leaves_the_rest(cli, study):
    Path("study.yml").write_text(STUDY.replace("save_model: true", ""))
    assert cli(*RUN, "md").status == 0
    first = plant("audit", ["notes.txt", "report.html"])
    assert cli(*RUN, "md", "--seed", 1).status == 0
    assert tree("audit")["results.json"] != first["results.json"]
    assert cli(*RUN, "md").status == 0
    assert {**tree("audit"), "audit.log": None} == {**first, "audit.log": None}


@pytest.mark.parametrize("content", [b"plain", sealed(b"took 2 s")])
def test_a_file_of_ours_that_was_edited_is_the_users(tmp_path, content):
    Folder(tmp_path).write({"file": content})
    Folder(tmp_path).check(["file"])
    (tmp_path / "file").write_bytes(content + b" and a note")
    with pytest.raises(InputError, match="would be overwritten"):
        Folder(tmp_path).write({"other": b"", "file": b"new"})
    assert not (tmp_path / "other").exists()


def test_each_report_of_other_results_is_renamed_and_none_is_lost(tmp_path):
    for version in (b"1", b"2"):
        Folder(tmp_path).write({"results.json": version, "report.pdf": version})
        Folder(tmp_path).write({"results.json": b"other"})
    assert {name: text for name, text in tree(tmp_path).items() if "pdf" in name} == {
        "report.previous.pdf": b"1",
        "report.previous-2.pdf": b"2",
    }


def test_an_input_is_not_renamed(tmp_path):
    Folder(tmp_path).write({"results.json": b"1", "model.skops": b"1"})
    Folder(tmp_path, inputs=(tmp_path / "model.skops",)).write({"results.json": b"2"})
    assert (tmp_path / "model.skops").exists()


def test_neither_a_link_nor_a_strangers_record_reaches_outside_the_folder(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "secret").write_bytes(b"x")
    (tmp_path / "out/up").symlink_to(tmp_path)
    names = ["../secret", "up/secret", str(tmp_path / "secret")]
    (tmp_path / "out" / RECORD).write_text(HEADING + "".join(f"{sha256(b'x')}  {name}\n" for name in names))
    Folder(tmp_path / "out").write({}, remove=names)
    with pytest.raises(InputError):
        Folder(tmp_path / "out").write({"up/secret": b"y"})
    assert (tmp_path / "secret").read_bytes() == b"x"


def test_a_write_that_is_cut_short_disowns_nothing(tmp_path, monkeypatch):
    Folder(tmp_path).write({"a": b"1", "b": b"1"})
    replace = Path.replace
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Path, "replace", lambda part, to: 1 / 0 if to.name == "b" else replace(part, to))
        Folder(tmp_path).write({"a": b"2", "b": b"2"})
    Folder(tmp_path).write({"a": b"3", "b": b"3"})
    assert (tree(tmp_path)["a"], tree(tmp_path)["b"]) == (b"3", b"3")


@pytest.fixture
def first_release(cli):
    """A folder as the first release left it: no record, and no seal on the log."""
    assert cli("render", V1_PDF, "--format", "md", "--out", "audit").status == 0
    Path(f"audit/{RECORD}").unlink()
    shutil.copy(V1_PDF, "audit")
    Path("audit/audit.log").write_text("baseline took 1.20 s\n161 fits made, 0 read from the cache\n")
    return tree("audit")


def test_a_folder_of_the_first_release_is_taken_over_and_its_files_are_kept(cli, study, first_release):
    assert cli(*RUN, "md").status == 0
    assert set(first_release.values()) <= set(tree("audit").values())
    assert tree("audit")["results.json"] != first_release["results.json"]
    assert not Path("audit/report.pdf").exists()


@pytest.mark.parametrize("source", ["results.json", "report.pdf"])
def test_rendering_in_place_leaves_what_it_read(cli, first_release, source):
    assert cli("render", f"audit/{source}", "--format", "md").status == 0
    assert tree("audit").items() >= first_release.items()


def test_rendering_someone_elses_pdf_leaves_the_report_beside_it(cli, study):
    cli(*RUN, "md")
    shutil.copy(V1_PDF, "audit/theirs.pdf")
    before = tree("audit")
    ran = cli("render", "audit/theirs.pdf", "--format", "md")
    assert (ran.status, "other results" in ran.err, tree("audit")) == (2, True, before)


@pytest.mark.parametrize("recorded", [True, False])
def test_an_audit_taken_off_the_list_leaves_the_site_and_the_users_files_stay(cli, study, quarto, recorded):
    cli(*RUN, "md", "--out", "one")
    shutil.copytree("one", "two")
    assert cli("site", "one", "two", "--out", "site").status == 0
    plant("site", ["CNAME", "two/raw.csv"])
    if not recorded:
        Path(f"site/{RECORD}").unlink()
    assert cli("site", "one", "--out", "site").status == 0
    assert (os.listdir("site/two"), Path("site/CNAME").exists()) == (["raw.csv"], True)
    assert Path("site/.previous/two/results.json").exists() != recorded


def test_another_quarto_site_is_not_taken_for_ours(cli, quarto):
    before = plant("docs", ["search.json", "index.html", "trial/index.html", "trial/results.json", "trial/raw.csv"])
    assert (cli("site", V1_PDF, "--out", "docs").status, tree("docs")) == (2, before)
