"""Which tarballs are sound, and whose they are. A file is checked only when first seen."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import TypeAdapter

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
    found, seen = Catalogue(), {}
    for path in paths:
        try:
            key = _file_digest(path)
            machine, digest = seen[key] = known.get(key) or _identify(path)
        except TarballError as error:
            found.damaged[path] = str(error).removeprefix(f"{path}: ")
        else:
            found.tarballs[machine].setdefault(digest, path)
    found.memo = _KNOWN.dump_json(seen).decode()
    return found


def _file_digest(path: Path) -> str:
    if not path.is_file():
        raise TarballError("is not a plain file")
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise TarballError(f"cannot be read: {error.strerror}") from None


def _identify(path: Path) -> tuple[str, str]:
    with opened(path) as contents:
        contents.check_samples()
        return contents.run.host.machine, contents.digest
