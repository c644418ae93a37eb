import json
from dataclasses import dataclass

import pytest

from auditkit.cli import main
from tests.helpers import loadable, need, table


@dataclass
class Ran:
    status: int
    out: str
    err: str


@pytest.fixture(autouse=True, scope="session")
def _surroundings(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AUDITKIT_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("SOURCE_DATE_EPOCH", "1800000000")
        if not loadable("weasyprint"):
            patch.setattr("auditkit.render.output.to_pdf", lambda *_: need(False, "Pango"))
        yield


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs the command line in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Ran(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def audit_file(cli, tmp_path):
    """Audits a frame through the command line, and returns what was printed and what was stored."""

    def run(frame, *arguments, formats="md"):
        frame.to_csv("table.csv", index=False)
        ran = cli("run", "table.csv", "--target", "y", "--effort", "quick", "--format", formats, *arguments)
        stored = tmp_path / "audit" / "results.json"
        return ran, json.loads(stored.read_text(encoding="utf-8")) if stored.exists() else None

    return run


@pytest.fixture(scope="session")
def report(tmp_path_factory, _surroundings):
    """A folder with table.csv and, in audit/, its report. Tests must not change it."""
    folder = tmp_path_factory.mktemp("report")
    table(400).to_csv(folder / "table.csv", index=False)
    with pytest.raises(SystemExit) as stop:
        main(["run", str(folder / "table.csv"), "--target", "y", "--effort", "quick", "--out", str(folder / "audit")])
    assert stop.value.code == 0
    return folder
