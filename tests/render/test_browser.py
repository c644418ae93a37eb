"""The report and the site in a real browser: where links land, what a phone shows, and accessibility."""

import base64
import functools
import http.server
import json
import re
import shutil
import threading

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

import auditkit
from auditkit.cli import main
from tests.helpers import leaky, need, quick

pytestmark = pytest.mark.slow
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]
PAGES = ["march/report.html", "site/march/index.html", "site/index.html"]
CUT_OFF = """() => [...document.querySelectorAll("main td, main th, main img, main p")].filter(element => {
    const box = element.getBoundingClientRect();
    return box.width && (box.right > innerWidth + 1 || element.scrollWidth > element.clientWidth + 1);
}).map(element => element.textContent)"""
SEEN = """id => {
    const target = document.getElementById(id);
    if (!target) return false;  // Quarto drops index.html from its links, so the first click loads the page again.
    const box = target.getBoundingClientRect();
    return box.top >= -1 && target.contains(document.elementFromPoint(box.left + 20, box.top + 12));
}"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory, report):
    """A clear audit, and two of one model with a leak that the later one has settled."""
    need(shutil.which("quarto"), "Quarto")
    folder = tmp_path_factory.mktemp("served")
    frame = leaky(1200).rename(columns={"a": "年齢"})
    settings = {"title": "Who leaves?", "subgroups": ["colour"]}
    auditkit.Audit(quick(frame, date="2027-03-01", **settings)).write(folder / "march", "html")
    settled = quick(frame, date="2027-04-01", drop=["late"], goal=0.99, **settings)
    auditkit.Audit(settled).write(folder / "april", "md")
    with pytest.raises(SystemExit):
        main(["site", *map(str, [report / "audit", folder / "april", folder / "march"]), "--out", str(folder / "site")])
    return folder


@pytest.fixture(scope="module")
def visit(folder):
    chromium = need(shutil.which("chromium") or shutil.which("google-chrome"), "Chromium")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, sync_playwright() as playwright:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)

        def open_page(address, width=1100, scheme="light"):
            size = {"width": width, "height": 700}
            page = browser.new_page(viewport=size, color_scheme=scheme, reduced_motion="reduce", bypass_csp=True)
            page.goto(f"http://127.0.0.1:{server.server_port}/{address}")
            return page

        yield open_page
        browser.close()
        server.shutdown()


@pytest.mark.parametrize("address", PAGES[:2])
def test_every_link_opens_with_its_heading_in_view(visit, address):
    page = visit(address)
    targets = set(page.eval_on_selector_all("main a[href*='#']", "links => links.map(link => link.hash.slice(1))"))
    assert {"finding-1", "summary", "leakage_ablation", "appendix-baseline"} <= targets
    for target in sorted(targets):
        page.wait_for_load_state()
        page.locator(f"main a[href$='#{target}']").first.dispatch_event("click")
        page.wait_for_function(SEEN, arg=target, timeout=5000)
    assert (
        page.eval_on_selector("main a[href*='#finding']", "a => getComputedStyle(a).textDecorationLine") == "underline"
    )


@pytest.mark.parametrize("address", PAGES)
def test_nothing_is_cut_off_on_a_phone_and_one_typeface_is_used(visit, address):
    page = visit(address, width=320)
    assert page.evaluate(CUT_OFF) == []
    families = page.eval_on_selector_all("h1, h2, p, td, a span", "all => all.map(e => getComputedStyle(e).fontFamily)")
    assert {family.split(",")[0] for family in families} == {"Audit"}


def test_figure_labels_are_legible_on_a_phone_and_in_any_script(visit):
    figures = visit(PAGES[0], width=320).eval_on_selector_all(".panel img", "all => all.map(e => [e.src, e.width])")
    drawings = [(base64.b64decode(source.partition(",")[2]).decode(), pixels) for source, pixels in figures]
    for drawing, pixels in drawings:
        points = float(re.search(r'width="([\d.]+)pt"', drawing)[1])
        # matplotlib scales glyphs of 100 points to the size of the text.
        sizes = [100 * float(scale) for scale in re.findall(r"scale\(([\d.]+) -[\d.]+\)", drawing)]
        assert min(sizes) * pixels / points >= 10
    assert any(">年齢</text>" in drawing for drawing, _ in drawings)


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("address", PAGES)
def test_no_serious_barrier_to_access(visit, address, scheme):
    page = visit(address, scheme=scheme)
    violations = Axe().run(page).response["violations"]
    serious = [
        (found["id"], found["nodes"][0]["html"]) for found in violations if found["impact"] in ("serious", "critical")
    ]
    assert serious == []
    is_white = page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"
    assert is_white == (scheme == "light")


def test_the_index_puts_the_worst_first_and_tells_a_models_history(visit):
    page = visit(PAGES[2])
    models, history = (table.locator("tbody tr").all_inner_texts() for table in page.locator("table").all())
    assert len(models) == 2 and "Who leaves?" in models[0] and "Clear." in models[1]
    assert "New: The goal" in history[0] and re.search(r"No longer open: .*late", history[0])
    assert "without late" in history[1]
    with page.expect_download() as download:
        page.get_by_role("link", name="PDF").first.click()
    assert download.value.suggested_filename == "who-leaves-2027-04-01.pdf"


def found_for(page, words):
    page.locator("#quarto-search button").first.click()
    page.locator(".aa-Input").fill(words)
    page.wait_for_selector(".aa-Item a[href]")
    return page.eval_on_selector_all(".aa-Item a[href]", "links => links.map(link => link.hash)")


def test_search_finds_a_section_by_name_and_a_finding_before_the_appendix(visit, folder):
    assert "Appendix" in {entry["section"] for entry in json.loads((folder / "site/search.json").read_text())}
    assert found_for(visit(PAGES[2]), "Calibration")[0] == "#calibration"
    hits = found_for(visit(PAGES[2]), "late")
    assert "#appendix" not in hits[: hits.index("#findings")]
