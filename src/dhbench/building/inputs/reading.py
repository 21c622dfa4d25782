"""The record of what one build has read, as its tools report it."""

import functools
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from dhbench.building.inputs.content import state
from dhbench.building.inputs.mirror import Mirror
from dhbench.host import cache

_WORD = re.compile(r"(?:\\[ #]|\S)+")


@dataclass
class Inputs:
    """Paths outside the staged copy. Links in them are not resolved, since a link may be moved."""

    read: set[str] = field(default_factory=set)
    # Where a file, if it appeared, would be read in place of another.
    watched: set[str] = field(default_factory=set)
    # False once something has run that does not say what it reads.
    known: bool = True

    def add(self, mirror: Mirror, paths: Iterable[Path]) -> list[Path]:
        """Takes paths as a tool in that copy saw them. Returns the originals of those outside."""
        outside = mirror.originals(paths)
        self.read.update(map(str, outside))
        return outside

    def watch(self, mirror: Mirror, paths: Iterable[Path]) -> None:
        @functools.cache
        def first_missing(folder: Path) -> Path | None:
            """One missing folder stands for all that could be in it."""
            above = first_missing(folder.parent) if folder != folder.parent else None
            return above or (None if os.path.lexists(folder) else folder)

        self.watched.update(
            str(first_missing(each.parent) or each) for each in mirror.originals(paths)
        )


def digest_of(paths: Iterable[str], directory: Path) -> str:
    """A digest of files that does not depend on where the directory lies."""
    return cache.digest(sorted({(_name(path, directory), state(path)) for path in paths}))


def prerequisites(rules: str) -> list[str]:
    """The files in the first rule of a dependency file, as compilers and cargo write it."""
    rule = rules.replace("\\\n", " ").partition("\n")[0]
    words = _WORD.findall(re.split(r":(?:\s|$)", rule, maxsplit=1)[-1])
    return [re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in words]


def linker_prerequisites(rules: str) -> list[str]:
    """The same for a linker. GNU ld escapes nothing, but all give each file an empty rule."""
    names = [line[:-1] for line in rules.split("\n")[1:] if line.endswith(":")]
    return [each for name in names for each in prerequisites(f": {name}") if "\\" in name] + [
        name for name in names if "\\" not in name
    ]


def _name(path: str, directory: Path) -> str:
    lead = f"{directory}/"
    return path.removeprefix(lead) if path.startswith(lead) else Path(path).name
