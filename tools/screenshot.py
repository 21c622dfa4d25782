"""Takes a picture of one page of the site, as for the README.

python tools/screenshot.py reports/index.html docs/site.png
"""

import argparse
import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright


def find_chromium() -> str | None:
    return shutil.which("chromium") or shutil.which("chromium-browser")


def main() -> None:
    parser = argparse.ArgumentParser(description="Take a picture of one page of the site.")
    parser.add_argument("page", type=Path)
    parser.add_argument("picture", type=Path)
    parser.add_argument("--width", type=int, default=1100)
    parser.add_argument("--height", type=int, help="by default, the whole page")
    parser.add_argument("--dark", action="store_true")
    options = parser.parse_args()
    if not options.page.is_file():
        sys.exit(f"{options.page}: no such page; make the site with ./do report")
    if not find_chromium():
        sys.exit("Chromium is missing; install it with: sudo apt-get install chromium")

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_chromium()).new_page(
            viewport={"width": options.width, "height": options.height or 600},
            color_scheme="dark" if options.dark else "light",
        )
        page.goto(options.page.resolve().as_uri())
        page.screenshot(path=options.picture, full_page=options.height is None)


if __name__ == "__main__":
    main()
