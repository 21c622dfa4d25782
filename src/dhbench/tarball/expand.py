"""A file's content as a stream of bounded pieces, whatever it was compressed with."""

import bz2
import lzma
import zlib
from collections.abc import Callable, Iterator
from typing import BinaryIO

from dhbench.tarball.layout import MAX_EXPANDED_BYTES, MAX_FILE_BYTES, MIB, TarballError

_PIECE = 2**16
_MAX_STREAMS = 2000
# bzip2 is slow enough to outlast the time allowed for a refusal.
_MAX_BZIP2_BYTES = 8 * MIB


class _Gzip:
    """zlib behind the interface that the bz2 and lzma decompressors share."""

    def __init__(self) -> None:
        self._zlib = zlib.decompressobj(wbits=31)
        self.eof = False
        self.needs_input = True
        self.unused_data = b""

    def decompress(self, data: bytes, max_length: int) -> bytes:
        piece = self._zlib.decompress(self._zlib.unconsumed_tail + data, max_length)
        self.eof, self.unused_data = self._zlib.eof, self._zlib.unused_data
        self.needs_input = len(piece) < max_length and not self._zlib.unconsumed_tail
        return piece


_Start = Callable[[], _Gzip | bz2.BZ2Decompressor | lzma.LZMADecompressor]
_COMPRESSIONS: dict[bytes, tuple[_Start, int]] = {
    b"\x1f\x8b": (_Gzip, MAX_FILE_BYTES),
    b"BZh": (bz2.BZ2Decompressor, _MAX_BZIP2_BYTES),
    b"\xfd7zXZ\0": (lambda: lzma.LZMADecompressor(memlimit=80 * MIB), MAX_FILE_BYTES // 4),
}
_NOT_TARBALLS = {
    b"PK\3\4": "a zip archive, not a tarball; unzip it, or pack its files with tar",
    b"\x28\xb5\x2f\xfd": "compressed with zstd; use gzip, xz, bzip2 or no compression",
    b"version https://git-lfs": "a Git LFS pointer, not a tarball; run 'git lfs pull'",
}


def expand(file: BinaryIO) -> Iterator[bytes]:
    head = file.read(_PIECE)
    if not head:
        raise TarballError("truncated: the file is empty")
    for magic, cause in _NOT_TARBALLS.items():
        if head.startswith(magic):
            raise TarballError(cause)
    for magic, (start, limit) in _COMPRESSIONS.items():
        if head.startswith(magic):
            return _limit_expansion(_decompress(_pieces(head, file, limit), start))
    return _pieces(head, file, MAX_FILE_BYTES)


def _pieces(piece: bytes, file: BinaryIO, limit: int) -> Iterator[bytes]:
    total = 0
    while piece:
        total += len(piece)
        if total > limit:
            raise TarballError(f"too large: past the size limit of {limit // MIB} MiB")
        yield piece
        piece = file.read(_PIECE)


def _limit_expansion(pieces: Iterator[bytes]) -> Iterator[bytes]:
    total = 0
    for piece in pieces:
        total += len(piece)
        if total > MAX_EXPANDED_BYTES:
            raise TarballError(
                f"too large: expands past the limit of {MAX_EXPANDED_BYTES // MIB} MiB"
            )
        yield piece


def _decompress(pieces: Iterator[bytes], start: _Start) -> Iterator[bytes]:
    # Parallel compressors write several streams in a row, and tape tools pad the last with zeros.
    data = next(pieces)
    for _ in range(_MAX_STREAMS):
        stream = start()
        while not stream.eof:
            if stream.needs_input and not data and not (data := next(pieces, b"")):
                raise TarballError("truncated: the compressed data ends early")
            try:
                piece = stream.decompress(data, _PIECE)
            except (zlib.error, lzma.LZMAError, OSError) as error:
                raise TarballError(f"damaged: the compressed data is corrupt ({error})") from None
            data = b""
            yield piece
        data = stream.unused_data
        while not (data := data.lstrip(b"\0")):
            if not (data := next(pieces, b"")):
                return
    raise TarballError(f"past the limit of {_MAX_STREAMS} compressed streams")
