import io
import json
import re
import shutil
import subprocess
from pathlib import Path

import jsonschema
import numpy as np
import pypdf
import pytest
from markdown_it import MarkdownIt

import auditkit
from auditkit.checks.catalogue import CHECKS, EVIDENCE
from auditkit.display import text
from auditkit.render.output import render
from auditkit.results.opening import parse_results
from auditkit.stats.estimates import Difference, Estimate
from auditkit.verify.diff import leaves
from tests.helpers import ROOT, Page, need, quick, table

HOSTILE = [
    "<script>x</script>", "**b** [l](u) | `c`", "{{ 7*7 }} {% raw %}", "{{< env HOME >}}", "::: {.x} $m$ @ref",
    "![i](/etc/passwd)", "&amp; \\ # -- _u_",
]  # fmt: skip


def pages(pdf):
    return [page.extract_text() for page in pypdf.PdfReader(io.BytesIO(pdf)).pages]


def hostile_results():
    frame = table(text=False).assign(noise=lambda rows: rows.y + rows.noise / 3).set_axis([*HOSTILE, "y"], axis=1)
    frame = frame.assign(y=np.array(["<i>no", "{{< var yes >}}"])[frame.y])
    return quick(frame, title=" ".join(HOSTILE), about={"purpose": "\n\n# ".join(HOSTILE)})


def test_markup_in_names_labels_and_titles_stays_text():
    files = render(hostile_results(), {"html", "pdf", "md"}).files
    page, summary = Page(files["report.html"].decode()), Page(MarkdownIt().render(files["summary.md"].decode()))
    for words in HOSTILE:
        assert words in page.text and words in summary.text
        assert words.replace(" ", "") in re.sub(r"\s", "", "".join(pages(files["report.pdf"])))
    assert not {"script", "code", "i"} & (page.tags | summary.tags)
    assert all(address.startswith(("data:", "#")) for address in page.addresses)
    assert "{{<" not in files["summary.md"].decode()


def test_no_identifier_rare_category_or_path_reaches_any_output(cli, tmp_path):
    frame = table(600).assign(account=[f"ZQX{k:05}" for k in range(600)], person=[f"WHO{k // 4}" for k in range(600)])
    frame.loc[:4, "colour"] = "heliotrope"
    folder = tmp_path / "secret_folder"
    folder.mkdir()
    frame.sort_values("y").to_csv(folder / "table.csv", index=False)
    study = f"data: {folder / 'table.csv'}\ntarget: y\ngroup: person\nsubgroups: [colour, account]\neffort: quick"
    (folder / "study.yml").write_text(study)
    assert cli("run", folder, "--format", "html,pdf,md,qmd").status == 0
    outputs = {file.name: file.read_bytes() for file in Path("audit").rglob("*") if file.is_file()}
    everything = b"".join(
        re.sub(rb"base64,[\w+/=]+", b"", content)
        for name, content in outputs.items()
        if name[-3:] not in ("png", "pdf")
    )
    everything += "".join(pages(outputs["report.pdf"])).encode()
    assert b"green" in everything
    assert not re.search(rb"ZQX0|WHO\d|heliotrope|secret_folder", everything)


def test_page_one_fits_its_page_and_the_pdf_has_bookmarks_and_its_results(report):
    reader = pypdf.PdfReader(report / "audit/report.pdf")
    first, second, *later = (" ".join(page.extract_text().split()) for page in reader.pages)
    assert all(words in first for words in ("The score to quote", "What it does in use", "What to do next"))
    assert second.startswith("Contents")
    body = 2 + [page.startswith("Appendix") for page in later].index(True)
    assert re.search(rf"Appendix[ .]+{body + 1}\b", second)
    assert body <= 12 and len(reader.outline[1]) >= 10
    assert reader.attachments["results.json"] == [(report / "audit/results.json").read_bytes()]
    assert not re.search(r"\b(None|nan|inf)\b(?! of| detected)", "".join(page.extract_text() for page in reader.pages))


def test_the_pdf_passes_verapdf(report):
    command = [
        need(shutil.which("verapdf"), "veraPDF"),
        "--flavour",
        "3b",
        "--format",
        "text",
        report / "audit/report.pdf",
    ]
    assert subprocess.run(command, capture_output=True, text=True).stdout.startswith("PASS")


def test_a_team_overrides_a_partial_the_css_and_the_logo(cli, report):
    Path("ours/parts").mkdir(parents=True)
    Path("ours/parts/sign_off.qmd.j2").write_text("Signed for {{ data.target }} by Risk")
    Path("ours/report.css").write_text("h1 { color: teal }")
    Path("ours/logo.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')
    assert cli("render", report / "audit", "--out", "out", "--templates", "ours", "--format", "html").status == 0
    page = Path("out/report.html").read_text()
    assert all(words in page for words in ("Signed for y by Risk", "color: teal", 'alt="Logo"'))
    Path("ours/parts/sign_off.qmd.j2").write_text("{{ misspelt }}")
    assert cli("render", report / "audit", "--out", "out", "--templates", "ours").status == 2


def test_an_audit_shows_itself_in_a_notebook(report):
    audit = auditkit.Audit(parse_results((report / "audit/results.json").read_bytes(), "results.json", EVIDENCE))
    assert "Is the model better than something simple?" in audit._repr_html_()
    assert repr(audit).startswith("Clear.")


def test_results_of_schema_1_open_with_every_value_and_render():
    stored = (ROOT / "tests/fixtures/results-v1.json").read_bytes()
    results = parse_results(stored, "fixture", EVIDENCE)
    migrated = dict(leaves(json.loads(results.to_json())))
    assert [path for path, value in leaves(json.loads(stored)) if migrated[path] != value] == [("schema",)]
    assert "errors" not in results.sections
    words = Page(render(results, {"html"}).files["report.html"].decode()).text
    assert all(check.question in words for check in CHECKS if check.core)


def test_the_published_schema_accepts_results(report):
    published = json.loads((ROOT / "docs/results.schema.json").read_text())
    jsonschema.validate(json.loads((report / "audit/results.json").read_text()), published)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"schema": 99}', "Upgrade auditkit"),
        ('{"schema": 2}', "damaged"),
        ('{"schema": 1}', "not an audit"),
        ("[", "not an audit"),
    ],
)
def test_results_that_cannot_be_read_get_a_clear_message(cli, content, message):
    Path("results.json").write_text(content)
    ran = cli("render", "results.json")
    assert (ran.status, message in ran.err) == (2, True)


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (Estimate(value=0.93214, low=0.9211, high=0.9422), "0.932 (0.921 to 0.942)"),
        (Estimate(value=0.7364, low=0.65, high=0.81), "0.74 (0.65 to 0.81)"),
        (Estimate(value=-25431.7, low=-28000.2, high=-23100.9), "−25,400 (−28,000 to −23,100)"),
        (Estimate(value=0.8, low=0.5, high=0.99, enough=False), "0.80 (too few to judge)"),
        (Difference(value=-0.0001, low=-0.0102, high=0.01, verdict="none"), "0.000 (−0.010 to +0.010)"),
    ],
)
def test_digits_stop_where_the_noise_starts(value, shown):
    assert text.estimate(value).replace("\u00a0", " ") == shown
