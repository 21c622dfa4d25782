"""Rewrite every generated source file, or with --check report those that are out of date.

A generator is a module tools/gen_*.py whose outputs() maps paths in the checkout to their text.
"""

import argparse
import importlib
import sys
from pathlib import Path

TOOLS = Path(__file__).resolve().parent
ROOT = TOOLS.parent


def main() -> int:
    names = sorted(path.stem for path in TOOLS.glob("gen_*.py"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="compare, and change nothing")
    parser.add_argument("generators", nargs="*", help=f"default: all of {', '.join(names)}")
    arguments = parser.parse_args()

    sys.path.insert(0, str(ROOT / "src"))
    stale = 0
    for name in arguments.generators or names:
        if name not in names:
            parser.error(f"no generator named {name}")
        for relative, text in importlib.import_module(name).outputs().items():
            path = ROOT / relative
            if path.exists() and path.read_text() == text:
                continue
            if arguments.check:
                print(f"{relative} is out of date: run python tools/generate.py {name}")
                stale += 1
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text)
                print(f"wrote {relative}")
    return 1 if stale else 0


if __name__ == "__main__":
    sys.exit(main())
