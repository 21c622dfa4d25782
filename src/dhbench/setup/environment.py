"""Makes a checkout's private environment from a hashed lock. The `do` script calls this."""

import fcntl
import importlib.util
import subprocess
import sys
import venv
from pathlib import Path

from dhbench.setup import packages


def prepare(root: Path, lock: Path, stamp: Path, *, install: bool) -> None:
    """Writes the stamp last, so that an interrupted attempt is simply made again."""
    environment = stamp.parent
    python = environment / "bin" / "python"
    environment.parent.mkdir(parents=True, exist_ok=True)
    with (environment.parent / "lock").open("w") as guard:
        fcntl.flock(guard, fcntl.LOCK_EX)
        if stamp.exists() and python.exists():
            return
        print(f"Installing Python packages into {environment.parent} (once)", file=sys.stderr)
        if not (python.exists() and any(environment.glob("ready-*"))):
            _create(environment, install=install)
        _install(python, lock, root / "wheelhouse")
        stamp.touch()


def _create(environment: Path, *, install: bool) -> None:
    if not importlib.util.find_spec("ensurepip") and not packages.offer(["venv"], install=install):
        sys.exit(2)
    venv.create(environment, clear=True, symlinks=True, with_pip=True)


def _install(python: Path, lock: Path, wheelhouse: Path) -> None:
    pip = [str(python), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    pip += ["--no-compile", "--no-deps", "--require-hashes", "--requirement", str(lock)]
    sources = [["--no-index", "--find-links", str(wheelhouse)]] if wheelhouse.is_dir() else []
    for source in [*sources, []]:
        if subprocess.run(pip + source, stdout=sys.stderr, check=False).returncode == 0:
            return
    sys.exit(
        "error: could not install the Python packages. With no network, first run this in a "
        f"checkout that has one, and copy the folder: pip download -r locks/{lock.name} "
        "-d wheelhouse"
    )


if __name__ == "__main__":
    checkout, lock_name, stamp_path, *arguments = sys.argv[1:]
    try:
        prepare(
            Path(checkout),
            Path(checkout, "locks", f"{lock_name}.txt"),
            Path(stamp_path),
            install="--install" in arguments,
        )
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: could not make the environment: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
