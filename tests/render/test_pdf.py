import datetime
import io
import shutil
import subprocess

import pypdf
import pytest

from auditkit.render import html
from auditkit.render.pdf import to_pdf
from tests.helpers import loadable, need


def pdf_of(text):
    need(loadable("weasyprint"), "Pango")
    figure = html._inline("a.svg", f'<svg xmlns="http://www.w3.org/2000/svg"><text y="20">{text}</text></svg>'.encode())
    style = html.font_faces(text) + "body { font-family: Audit }"
    page = f'<html><head><title>t</title><style>{style}</style></head><body>{text}<img src="{figure}"></body></html>'
    return to_pdf(page, "{}", datetime.date(2027, 1, 4), "look")


def test_the_bytes_depend_neither_on_the_clock_nor_on_harfbuzz_subset(monkeypatch):
    monkeypatch.delenv("SOURCE_DATE_EPOCH")
    first = pdf_of("Plain words")
    monkeypatch.setattr("weasyprint.pdf.fonts.harfbuzz_subset", None)
    monkeypatch.setattr("time.time", lambda: 2e9)
    assert pdf_of("Plain words") == first


def test_a_letter_that_no_font_has_is_spelt_by_its_number():
    reader = pypdf.PdfReader(io.BytesIO(pdf_of("a \U000f0000 b")))
    assert "a [U+F0000] b" in reader.pages[0].extract_text()


@pytest.mark.slow
def test_chinese_and_emoji_leave_it_valid_pdf_a(tmp_path):
    (tmp_path / "report.pdf").write_bytes(pdf_of("年龄 😀 🦊 ❤️"))
    command = [need(shutil.which("verapdf"), "veraPDF"), "--flavour", "3b", "--format", "text", tmp_path / "report.pdf"]
    assert subprocess.run(command, capture_output=True, text=True).stdout.startswith("PASS")
