"""A scratch copy of a directory that lies among links to all that lies round the original.

Relative paths then lead where they do for the directory's owner, and cargo and go find the
workspace above it, while what a build writes into the copy never reaches the user's files.
"""

import contextlib
import functools
import os
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from dhbench import paths

_ROOT = Path("/")
# How many folders above `top` a path can reach.
_HEADROOM = 16
# The tools may rewrite these, so they are copied.
_REWRITTEN = {"Cargo.lock", "go.sum", "go.work", "go.work.sum"}
# A build must not alter the repository, and the flag set names the compiler.
PINS = ("rust-toolchain", "rust-toolchain.toml")
_LEFT_OUT = {".git", *PINS}


@dataclass(frozen=True)
class Mirror:
    root: Path
    # The implementation's directory, with no link in its path.
    directory: Path
    # The folders above this one lose their names, so that two checkouts get the same paths.
    top: Path = _ROOT

    def __post_init__(self) -> None:
        # The tools report real paths.
        object.__setattr__(self, "root", self.root.resolve())

    @functools.cached_property
    def work(self) -> Path:
        return self.position(self.directory)

    def position(self, original: Path) -> Path:
        padding = [] if self.top == _ROOT else ["_"] * _HEADROOM
        below = os.path.relpath(original, self.top)
        return Path(os.path.normpath(self.root.joinpath(*padding, below)))

    def surround(self, folder: Path) -> None:
        """Links in what is missing from each folder above this one."""
        for original in folder.parents:
            if (copy := self.position(original)).is_relative_to(self.root):
                fill(original, copy, below=False)

    def originals(self, seen: Iterable[Path]) -> list[Path]:
        """The user's files behind paths that a tool saw, without the copy's own."""
        work, root, found = self.work, self.root.parts, []
        for path in seen:
            if path.parts[: len(root)] != root:
                found.append(path)
            elif not path.resolve().is_relative_to(work):
                # After a link, ".." is not the folder that its spelling suggests.
                cut = path.parts.index("..") if ".." in path.parts else len(path.parts)
                head = os.path.relpath(Path(*path.parts[:cut]), work)
                found.append(self.directory.joinpath(head, *path.parts[cut:]))
        return found


def fill(original: Path, copy: Path, *, below: bool) -> None:
    """Links in what the copy lacks of the original; with `below`, in its folders too."""
    try:
        names = set(os.listdir(original)) - _LEFT_OUT  # noqa: PTH208 - /tmp may hold thousands
    except (PermissionError, FileNotFoundError, NotADirectoryError):
        return
    present = {each.name: each for each in copy.iterdir()}
    for name in names - present.keys():
        if name in _REWRITTEN and (original / name).is_file():
            shutil.copyfile(original / name, copy / name)
        else:
            os.symlink(f"{original}/{name}", f"{copy}/{name}")  # noqa: PTH211 - as above
    for name in names & present.keys() if below else ():
        if present[name].is_dir() and not present[name].is_symlink():
            fill(original / name, present[name], below=True)


@contextlib.contextmanager
def fixed_root(name: str) -> Iterator[Path]:
    """An empty scratch folder whose path is the same each time, since paths get into code."""
    root = paths.cache() / "scratch" / f"mirror-{name[:16]}"
    with FileLock(paths.cache() / "locks" / name[:2]):
        shutil.rmtree(root, ignore_errors=True)
        root.mkdir(parents=True)
        try:
            yield root
        finally:
            shutil.rmtree(root, ignore_errors=True)
