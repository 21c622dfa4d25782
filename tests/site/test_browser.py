import functools
import http.server
import json
import threading

import pytest

sync_api = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")

from screenshot import find_chromium  # noqa: E402

pytestmark = pytest.mark.skipif(
    not find_chromium(), reason="Chromium is missing: sudo apt-get install chromium"
)

RANKING = "machines/alpha/curve25519/index.html"
KINDS = (
    "*.html",
    "primitives/curve25519/index.html",
    "machines/alpha/[fhi]*.html",
    "machines/alpha/curve25519/*.html",
    "machines/alpha/curve25519/builds/[bm]*.gcc-o2*.html",
    "machines/b-*/b-*/**/*.html",
)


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
        page.get_by_role("link", name="kummer/avx2").click()
        with page.expect_download() as download:
            page.get_by_role("link", name="JSON").first.click()
        assert json.loads(download.value.path().read_text())[0]["implementation"] == "avx2"
        server.shutdown()
