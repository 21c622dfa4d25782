"""From a place in a file of machine code to functions, source files and lines."""

import bisect
import functools
import itertools
import re
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from elftools.elf.elffile import ELFFile

from dhbench.building import elf
from dhbench.tracing.report import Location

_FILE_AND_LINE = re.compile(r"(.+):([1-9]\d*)")


class Frame(NamedTuple):
    """A function and a line in it. Each part is empty where it is not known."""

    function: str = ""
    file: str = ""
    line: int = 0
    # The file of machine code and the address within it, as in "libc.so.6+0x1234".
    address: str = ""

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.address

    def __str__(self) -> str:
        return f"{self.function} ({self.place})" if self.function else self.place


def symbolise(locations: Iterable[Location], program: Path) -> dict[Location, list[Frame]]:
    """For each location, its function and then those into which that was inlined."""
    by_file: dict[str, set[int]] = defaultdict(set)
    for path, offset in locations:
        by_file[path].add(offset)
    return {
        (path, offset): frames
        for path, offsets in by_file.items()
        for offset, frames in _frames_in(program.parent / path, sorted(offsets)).items()
    }


def own_frame(frames: Sequence[Frame], own_files: Collection[str]) -> Frame:
    """The innermost frame in the implementation, which says more than a compiler's header."""
    return next((frame for frame in frames if frame.file in own_files), frames[0])


def addresses_in(path: Path, offsets: list[int]) -> list[int]:
    """The addresses that objdump and gdb show for these offsets into the file."""
    if not path.is_file():
        return offsets
    with path.open("rb") as file:
        headers = [each.header for each in ELFFile(file).iter_segments("PT_LOAD")]
    segments = [(range(h.p_offset, h.p_offset + h.p_filesz), h.p_vaddr) for h in headers]
    return [
        next(offset - span.start + address for span, address in segments if offset in span)
        for offset in offsets
    ]


def _frames_in(path: Path, offsets: list[int]) -> dict[int, list[Frame]]:
    addresses = addresses_in(path, offsets)
    listing = _output([_addr2line(path), "-afiC", "-e", str(path)], "\n".join(map(hex, addresses)))
    described = re.split("^0x[0-9a-f]+\n", listing, flags=re.MULTILINE)[1:]
    exported = _exported_ranges(path)
    within = {
        address
        for each in exported
        for address in addresses[
            bisect.bisect_left(addresses, each.start) : bisect.bisect_left(addresses, each.stop)
        ]
    }
    # Neighbouring instructions mostly have the same description.
    parsed = {text: list(_parse(text)) for text in set(described)}
    frames, name = {}, path.name
    for offset, address, text in itertools.zip_longest(offsets, addresses, described):
        where = f"{name}+{address:#x}"
        found = [Frame(*each, where) for each in parsed.get(text, ())]
        # In a stripped library, addr2line names whichever exported function comes before.
        guessed = exported and address not in within
        if not found or (guessed and not found[0].line):
            found = [Frame(address=where)]
        frames[offset] = found
    return frames


def _addr2line(path: Path) -> str:
    """Another machine's reads the lines of AArch64's files, but not all their functions' names."""
    if path.is_file() and (cross := shutil.which("aarch64-linux-gnu-addr2line")):
        with path.open("rb") as file:
            return cross if ELFFile(file)["e_machine"] == "EM_AARCH64" else "addr2line"
    return "addr2line"


def _parse(description: str) -> Iterator[tuple[str, str, int]]:
    """The function, file and line of each frame."""
    lines = description.splitlines()
    for function, place in zip(lines[::2], lines[1::2], strict=False):
        found = _FILE_AND_LINE.match(place.rpartition("/")[2])
        file, line = (found[1], int(found[2])) if found else ("", 0)
        yield "" if function == "??" else function, file, line


@functools.cache
def _exported_ranges(path: Path) -> list[range]:
    if ".so" not in path.suffixes or not path.is_file():
        return []
    spans = ((each["st_value"], each["st_size"]) for each in elf.symbols(path))
    return [range(start, start + size) for start, size in spans]


def _output(command: list[str], text: str = "") -> str:
    """A command's output, or nothing if it fails: a leak without a name is still a leak."""
    try:
        return subprocess.run(
            command, input=text, capture_output=True, text=True, errors="replace", check=False
        ).stdout
    except OSError:
        return ""
