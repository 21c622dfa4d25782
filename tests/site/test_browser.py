import csv
import functools
import http.server
import json
import re
import threading

import pytest

from dhbench.formats.documents.latex import as_latex, sheets_of
from dhbench.formats.grid import Grid
from dhbench.results.figures import total
from dhbench.results.schemes import DH, KEM
from dhbench.results.stats import ratio
from latex_runs import COMPLAINT, compiled, needs_latex
from site_runs import HOSTILE_NAME, builds_of, varied_runs

sync_api = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")

from screenshot import find_chromium  # noqa: E402

pytestmark = pytest.mark.skipif(
    not find_chromium(), reason="Chromium is missing: sudo apt-get install chromium"
)

RANKING = "machines/alpha/curve25519/index.html"
KINDS = (
    "*.html",
    "primitives/curve25519/index.html",
    "libraries/sodium.html",
    "machines/alpha/[cfhi]*.html",
    "machines/alpha/x25519mlkem768/*.html",
    "machines/alpha/curve25519/*.html",
    "machines/alpha/curve25519/builds/[bm]*.gcc-o2*.html",
    "machines/b-*/b-*/**/*.html",
)

# The captions of tables whose first figure needs scrolling.
FIRST_FIGURES_OUT_OF_SIGHT = """[...document.querySelectorAll("figure.table")]
  .filter(f => f.querySelector("th.n")?.getBoundingClientRect().right > innerWidth)
  .map(f => f.querySelector(".caption").textContent)"""


@pytest.fixture(scope="module")
def browser():
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium())


@pytest.fixture
def open_page(browser, site):
    """Fails the test on any console error, dialogue, or request that fails or leaves the site."""
    problems, contexts = [], []

    def open_(path, base=None, **options):
        base = base or site.as_uri()
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("console", lambda message: problems.append(message.text))
        page.on("request", lambda r: r.url.startswith(base) or problems.append(r.url))
        page.on("response", lambda r: r.status < 400 or problems.append(r.url))
        # Leaving a page aborts the request for its icon.
        page.on("requestfailed", lambda r: "ABORTED" in r.failure or problems.append(r.url))
        for event in ("pageerror", "dialog"):
            page.on(event, lambda what: problems.append(what))
        page.goto(f"{base}/{path}")
        return page

    yield open_
    for context in contexts:
        context.close()
    assert problems == []


def column(page, number):
    cells = page.locator("table").first.locator(f"tbody tr:visible td:nth-child({number})")
    return [text.split()[0] for text in cells.all_inner_texts()]


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (360, "dark")])
def test_every_kind_of_page_fits_and_draws(open_page, site, width, scheme):
    page = open_page("index.html", viewport={"width": width, "height": 700}, color_scheme=scheme)
    for pattern in KINDS:
        paths = sorted(site.glob(pattern))
        assert paths, pattern
        for path in paths:
            page.goto(path.as_uri())
            assert page.evaluate("document.documentElement.scrollWidth") <= width, path
            assert page.evaluate(FIRST_FIGURES_OUT_OF_SIGHT) == [], path
            assert page.evaluate("[...document.images].every(i => i.naturalWidth > 0)"), path
    red = page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")
    assert (int(red) < 128) == (scheme == "dark")


def test_sorting_is_numeric_and_failures_stay_last(open_page):
    page = open_page(RANKING)
    button = page.get_by_role("button", name="Shared secret").first
    for descending in (False, True):
        button.click()
        *figures, last = column(page, 3)
        numbers = [int(text.replace(",", "")) for text in figures]
        assert numbers == sorted(numbers, reverse=descending)
        assert figures != sorted(figures, reverse=descending)
        assert last == "wrong"


def test_filter_and_sort_by_keyboard(open_page):
    page = open_page(RANKING)
    page.get_by_role("searchbox").first.focus()
    page.keyboard.type("WRAPPER")
    assert column(page, 2) == ["sodium", "openssl"]
    assert page.locator("output").first.inner_text() == "2 of 9 rows"
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    assert column(page, 2) == ["openssl", "sodium"]
    page.get_by_role("searchbox").first.fill("")
    assert len(column(page, 2)) == 9


def test_a_figure_is_found_with_or_without_its_commas(open_page):
    page = open_page(RANKING)
    written = column(page, 3)[2]
    assert "," in written
    for typed in (written, written.replace(",", "")):
        page.get_by_role("searchbox").first.fill(typed)
        assert column(page, 3) == [written]


def test_after_back_the_filter_box_and_the_rows_agree(open_page):
    page = open_page(RANKING)
    page.get_by_role("searchbox").first.fill("wrapper")
    page.get_by_role("link", name="sodium").first.click()
    page.go_back()
    sync_api.expect(page.get_by_role("searchbox").first).to_have_value("wrapper")
    sync_api.expect(page.locator("table").first.locator("tbody tr:visible")).to_have_count(2)


def downloaded(page, name, figure=0):
    with page.expect_download() as download:
        page.get_by_role("link", name=name).nth(figure).click()
    return download.value.path().read_text("utf-8-sig")


def test_downloads_hold_the_rows_and_the_order_on_the_screen(open_page):
    page = open_page(RANKING)
    page.get_by_role("searchbox").first.fill("wrapper")
    page.get_by_role("button", name="Implementation").first.click()
    shown = column(page, 2)
    assert shown == ["openssl", "sodium"]
    assert [row["implementation"] for row in json.loads(downloaded(page, "JSON"))] == shown
    rows = csv.DictReader(downloaded(page, "CSV").splitlines())
    assert [row["implementation"] for row in rows] == shown
    names = re.findall(r"\b(mulx|openssl|sodium)\b", downloaded(page, "LaTeX"))
    assert names[:2] == shown
    assert "mulx" not in names


def test_every_format_downloads_from_a_file_before_any_sorting(open_page):
    ranking, one_row = open_page(RANKING), open_page("machines/beta/history.html")
    for name in ("CSV", "JSON", "LaTeX"):
        assert "mulx" in downloaded(ranking, name)
        assert "2030-01-01" in downloaded(one_row, name)


def test_the_address_keeps_the_choice_of_code_and_verdict(open_page):
    page = open_page(RANKING)
    page.locator("[name=code]").select_option("library")
    page = open_page(f"{RANKING}#{page.url.partition('#')[2]}")
    assert column(page, 2) == ["sodium", "openssl"]
    assert page.locator(".lanes .row:visible a").all_inner_texts() == ["sodium", "openssl"]
    page.locator("[name=code]").select_option("")
    page.locator("[name=verdict]").select_option("leak")
    assert [row["implementation"] for row in json.loads(downloaded(page, "JSON"))] == ["leaky"]


def test_three_machines_fit_and_those_out_of_sight_are_counted(open_page):
    page = open_page("implementations.html", viewport={"width": 1280, "height": 700})
    assert page.locator(".scroll").evaluate_all("all => all.every(e => e.scrollWidth <= 1184)")
    page.set_viewport_size({"width": 360, "height": 700})
    sync_api.expect(page.locator(".more").first).to_have_text("2 more machines →")


def test_compare_marks_what_is_unlike_and_keeps_what_was_not_timed(open_page):
    page = open_page("compare.html#by=machine&a=alpha&figure=shared")
    page.locator("[name=b]").select_option(HOSTILE_NAME)
    rows = {row["first_code"]: row for row in json.loads(downloaded(page, "JSON"))}
    unlike = [rows[f"curve25519/{name}"]["ratio_marks"] for name in ("mulx", "radix51", "x87")]
    assert unlike == ["sources differ", "compilers differ", ""]
    assert rows["curve25519/mulx"]["first_marks"] == "pass, with caveats"
    assert rows["curve25519/x87"]["second_marks"] == "pass, incomplete"
    latex = downloaded(page, "LaTeX")
    assert f"{rows['curve25519/mulx']['ratio']:.3f} [" in latex
    assert r"\#?\%41" in latex
    page = open_page("compare.html#a=curve25519/mulx&b=curve25519/broken (guest)")
    assert "wrong: case rfc7748-1" in page.locator("table").inner_text()


@needs_latex
def test_the_latex_of_a_comparison_fits(open_page, tmp_path):
    page = open_page("compare.html#by=machine&a=alpha&figure=shared")
    page.locator("[name=b]").select_option(HOSTILE_NAME)
    assert COMPLAINT.findall(compiled(tmp_path, downloaded(page, "LaTeX"))) == []


def test_the_browser_breaks_pages_as_python_does(open_page):
    grid = Grid("Long", ["a", "b"], [False, True], [[f"row {n}", str(n)] for n in range(120)])
    sheets = [vars(sheet) for sheet in sheets_of(grid)]
    script = "sheets => assemble(sheets, [...Array(120).keys()])"
    assert "Continued" in as_latex(grid)
    assert open_page(RANKING).evaluate(script, sheets) == as_latex(grid)


def test_on_a_phone_the_names_stay_in_sight(open_page):
    page = open_page(RANKING, viewport={"width": 360, "height": 700})
    assert page.locator(".scroll").first.evaluate("e => (e.scrollLeft = 9999, e.scrollLeft)") > 200
    assert 0 <= page.get_by_role("link", name="mulx").first.bounding_box()["x"] < 60


def test_two_implementations_side_by_side(open_page):
    page = open_page("compare.html")
    page.locator("[name=a]").select_option("curve25519/mulx")
    page.locator("[name=b]").select_option("x25519mlkem768/avx2 (guest)")
    page.reload()
    (row,) = json.loads(downloaded(page, "JSON"))
    latest = varied_runs()[2]
    first, second = (builds_of(latest, n)[0] for n in ("curve25519/mulx", "x25519mlkem768/avx2"))
    expected = ratio(total(KEM.sums["handshake"], second), total(DH.sums["handshake"], first))
    assert [row[f"ratio{end}"] for end in ("", "_low", "_high")] == pytest.approx(expected)
    assert column(page, 2) == [f"{expected[0]:.3f}"]


def test_two_machines_side_by_side(open_page):
    page = open_page("compare.html#by=machine&a=alpha&figure=shared")
    page.locator("[name=b]").select_option(HOSTILE_NAME)
    assert "curve25519/mulx" in column(page, 1)
    assert all(0.95 < float(each) < 1.05 for each in column(page, 2)[:5])
    page.locator("[name=b]").select_option("beta")
    assert page.get_by_text("nothing in common").is_visible()
    page.locator("[name=a]").select_option("beta")
    assert "curve25519/ref (imported)" in page.locator("table").inner_text()


def test_without_javascript_tables_are_whole_and_offer_no_dead_controls(open_page):
    page = open_page(RANKING, java_script_enabled=False)
    assert len(column(page, 2)) == 9
    assert page.locator("input, button").count() == 0


def test_from_a_folder_of_a_web_host(open_page, site):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=site.parent)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        base = f"http://127.0.0.1:{server.server_port}/{site.as_uri().rpartition('/')[2]}"
        page = open_page("", base)
        page.get_by_role("link", name="kummer", exact=True).first.click()
        with page.expect_download() as download:
            page.get_by_role("link", name="JSON").first.click()
        assert json.loads(download.value.path().read_text())[0]["implementation"] == "avx2"
        server.shutdown()
