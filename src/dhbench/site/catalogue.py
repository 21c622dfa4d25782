"""Which tarballs are sound, and whose they are. A file is checked only when first seen."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import TypeAdapter

from dhbench.site.workers import each_result
from dhbench.tarball import TarballError
from dhbench.tarball.reader import opened

# From the SHA-256 of a file to its machine and its run's digest.
_KNOWN = TypeAdapter(dict[str, tuple[str, str]])


@dataclass
class Catalogue:
    # By machine, then by the run's digest, so that copies of a tarball count once.
    tarballs: dict[str, dict[str, Path]] = field(default_factory=lambda: defaultdict(dict))
    damaged: dict[Path, str] = field(default_factory=dict)
    memo: str = ""


def catalogue(paths: Iterable[Path], memo: str) -> Catalogue:
    """`memo` is that of the previous catalogue, or empty."""
    known = _KNOWN.validate_json(memo or "{}")
    keys = {path: _file_digest(path) for path in paths}
    new = [path for path, key in keys.items() if key not in known]
    answers = dict(zip(new, each_result(_identify, new, "Reading", per_worker=40), strict=True))
    found, seen = Catalogue(), {}
    for path, key in keys.items():
        answer = answers[path] if path in answers else known[key]
        if isinstance(answer, str):
            found.damaged[path] = answer
        else:
            machine, digest = seen[key] = answer
            found.tarballs[machine].setdefault(digest, path)
    found.memo = _KNOWN.dump_json(seen).decode()
    return found


def _file_digest(path: Path) -> str:
    """Empty for a file that cannot be read: the tarball reader will say why."""
    try:
        if not path.is_file():
            return ""
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


def _identify(path: Path) -> tuple[str, str] | str:
    """The machine and the run's digest, or what is wrong with the file."""
    try:
        with opened(path) as contents:
            return contents.run.host.machine, contents.digest
    except TarballError as error:
        return str(error).removeprefix(f"{path}: ")
