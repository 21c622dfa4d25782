"""JSON members into records, within limits on time and memory."""

import io
import re
from collections.abc import Iterator, Mapping
from typing import TypeVar

from pydantic import ValidationError

from dhbench.records import Record
from dhbench.tarball import layout
from dhbench.tarball.layout import MIB, TarballError, quoted

R = TypeVar("R", bound=Record)

_STRING = re.compile(rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"?', re.DOTALL)
_BRACKETS = bytes.maketrans(b"{}", b"[]")
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))


def check_sizes(files: Mapping[str, bytes]) -> None:
    """Bounds what parsing can cost, before any is done."""
    text = sum(len(data) for name, data in files.items() if name != layout.SAMPLES)
    if text > layout.MAX_TEXT_BYTES:
        limit = layout.MAX_TEXT_BYTES // MIB
        raise TarballError(f"too large: records and logs are past the limit of {limit} MiB")
    for name, data in files.items():
        if name.endswith(".jsonl") and data.count(b"\n") > layout.MAX_RECORDS:
            raise TarballError(f"too large: {name} is past the limit of {layout.MAX_RECORDS} lines")
    for mark, limit, what in (
        (b"{", layout.MAX_OBJECTS, "objects"),
        (b",", layout.MAX_VALUES, "values"),
    ):
        if sum(data.count(mark) for data in files.values()) > limit:
            raise TarballError(f"too large: past the limit of {limit} JSON {what}")


def parse(model: type[R], data: bytes, place: str) -> R:
    if len(data) > layout.MAX_RECORD_BYTES or data.count(b",") > layout.MAX_RECORD_VALUES:
        raise TarballError(f"too large: {place} is past the limit on one record")
    if _too_deep(data):
        raise TarballError(f"{place} is nested past the limit of {layout.MAX_JSON_DEPTH} levels")
    try:
        return model.model_validate_json(data, strict=True)
    except ValidationError as error:
        first = error.errors(include_url=False, include_context=False, include_input=False)[0]
        field = f"{quoted('.'.join(map(str, first['loc'])))}: " if first["loc"] else ""
        raise TarballError(f"{place} breaks the schema: {field}{first['msg']}") from None


def parse_lines(model: type[R], data: bytes, member: str) -> Iterator[R]:
    for number, line in enumerate(io.BytesIO(data), start=1):
        yield parse(model, line, f"{member} line {number}")


def _too_deep(data: bytes) -> bool:
    if data.count(b"[") + data.count(b"{") <= layout.MAX_JSON_DEPTH:
        return False
    brackets = _STRING.sub(b"", data).translate(_BRACKETS, _NOT_BRACKETS)
    # Each pass removes the innermost level.
    for _ in range(layout.MAX_JSON_DEPTH - 1):
        brackets = brackets.replace(b"[]", b"")
    return b"[[" in brackets
