"""Where the bundled sources, the results and the cache are, in a checkout or an installed wheel."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent
IN_CHECKOUT = not (_PACKAGE / "data" / "crypto_dh").is_dir()

# Holds arith/, compilers.toml, cpucycles/, crypto_dh/, fields/ and measure/.
DATA = _PACKAGE.parent.parent if IN_CHECKOUT else _PACKAGE / "data"


def default_results() -> Path:
    return _workspace() / "results"


def default_reports() -> Path:
    return _workspace() / "reports"


def cache() -> Path:
    chosen = os.environ.get("DHBENCH_CACHE")
    return Path(chosen).resolve() if chosen else platformdirs.user_cache_path("dhbench")


def program() -> str:
    """How the user starts dhbench, for commands that messages suggest."""
    return "./do" if IN_CHECKOUT else "dhbench"


def _workspace() -> Path:
    return DATA if IN_CHECKOUT else Path.cwd()
