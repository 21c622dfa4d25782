"""A data file as a stream of lines, and the tally of those passed over."""

import bz2
import codecs
import gzip
import io
import lzma
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

_CHUNK = 2**20
_OPENERS: dict[bytes, Callable[[io.BufferedReader], io.BufferedIOBase]] = {
    b"\x1f\x8b": lambda file: gzip.GzipFile(fileobj=file),
    b"BZh": bz2.BZ2File,
    b"\xfd7zXZ\0": lzma.LZMAFile,
}


class DataError(Exception):
    """A data file that is refused. The message names the cause."""


@dataclass
class Tally:
    lines: int = 0
    passed_over: Counter[str] = field(default_factory=Counter)
    # Where each kind of fault was first seen.
    first_line: dict[str, int] = field(default_factory=dict)
    repeated_builds: int = 0
    notes: set[str] = field(default_factory=set)

    def fault(self, cause: str) -> None:
        self.passed_over[cause] += 1
        self.first_line.setdefault(cause, self.lines)


def read_lines(path: Path, tally: Tally) -> Iterator[str]:
    """Whole lines only: the last number of a cut-off line would look sound."""
    rest = ""
    for text in _texts(path, tally):
        *lines, rest = (rest + text).split("\n")
        # No line of figures comes near this length.
        rest = rest[:_CHUNK]
        for line in lines:
            tally.lines += 1
            yield line
    if rest.strip():
        tally.lines += 1
        tally.fault("with no line end, so perhaps cut off")


def _texts(path: Path, tally: Tally) -> Iterator[str]:
    decoder = None
    for chunk in _chunks(path, tally):
        if decoder is None:
            if chunk[257:262] == b"ustar" or chunk.startswith(b"PK\3\4"):
                raise DataError("an archive, not a SUPERCOP data file")
            wide = chunk.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            encoding = codecs.getincrementaldecoder("utf-16" if wide else "utf-8")
            decoder = io.IncrementalNewlineDecoder(encoding("replace"), translate=True)
        # Files joined with cat may each bring a byte-order mark.
        yield decoder.decode(chunk).replace("\ufeff", "")
    if decoder is not None:
        yield decoder.decode(b"", final=True)


def _chunks(path: Path, tally: Tally) -> Iterator[bytes]:
    try:
        with path.open("rb") as file:
            head = file.peek(6)
            opener = next(
                (each for magic, each in _OPENERS.items() if head.startswith(magic)), None
            )
            stream = opener(file) if opener else file
            # read1 hands over what came before the cut in a truncated file.
            while chunk := stream.read1(_CHUNK):
                yield chunk
    except EOFError:
        tally.notes.add("the compressed file is truncated; it was read up to the cut")
    except (zlib.error, lzma.LZMAError, OSError) as error:
        cause = getattr(error, "strerror", None)
        raise DataError(cause or f"the compressed data is corrupt ({error})") from None
