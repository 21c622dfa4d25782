"""Known answers, in the project's own one-case-a-line format."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from dhbench.errors import UsageError, nearest

_COLUMNS = {
    "keypair": ("SECRET", "PUBLIC"),
    "shared": ("SECRET", "PEER", "OUT"),
    "either": ("SECRET", "PEER", "OUT"),
    "reject": ("SECRET", "PEER"),
}


class Sizes(NamedTuple):
    secret: int
    public: int
    shared: int


@dataclass(frozen=True)
class Case:
    kind: str
    label: str
    secret: bytes
    peer: bytes = b""
    # Empty where no answer is known. It may be only the first bytes, as when NIST gives x alone.
    expected: bytes = b""


def parse_vectors(text: str, path: Path, sizes: Sizes | None = None) -> list[Case]:
    """Every column must have the given size, or else the size that it first had."""
    lengths = dict(zip(("SECRET", "PEER", "OUT"), sizes, strict=True)) if sizes else {}
    cases = []
    for number, line in enumerate(text.split("\n"), start=1):
        words = line.partition("#")[0].split()
        if not words:
            continue
        try:
            cases.append(_parse_case(words, lengths))
        except ValueError as error:
            raise UsageError(f"{path}:{number}: {error}") from error
    return cases


def sizes_of(cases: list[Case]) -> Sizes | None:
    whole = (case for case in cases if case.kind in ("shared", "either"))
    return next((Sizes(len(c.secret), len(c.peer), len(c.expected)) for c in whole), None)


def _parse_case(words: list[str], lengths: dict[str, int]) -> Case:
    kind = words[0].lower()
    if kind not in _COLUMNS:
        raise ValueError(f"unknown kind of case {words[0][:40]!r}{nearest(kind, _COLUMNS)}")
    columns = _COLUMNS[kind]
    if len(words) != 2 + len(columns):
        raise ValueError(f"expected '{kind} LABEL {' '.join(columns)}', not {len(words)} words")
    values = {}
    for column, word in zip(columns, words[2:], strict=True):
        digits = word.lower().removeprefix("0x")
        if stray := re.search("[^0-9a-f]", digits):
            raise ValueError(f"{column} is not hex: it holds {stray[0]!r}")
        if len(digits) % 2 or not digits:
            raise ValueError(f"{column} has {len(digits)} hex digits, which is not whole bytes")
        values[column] = bytes.fromhex(digits)
        wanted = lengths.setdefault("PEER" if column == "PUBLIC" else column, len(values[column]))
        if len(values[column]) != wanted:
            raise ValueError(f"{column} has {len(values[column])} bytes, and should have {wanted}")
    expected = values.get("PUBLIC") or values.get("OUT", b"")
    return Case(kind, words[1], values["SECRET"], values.get("PEER", b""), expected)
