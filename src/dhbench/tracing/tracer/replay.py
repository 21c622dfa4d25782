"""The replay of logs, which measure/trace/tracer/ does, and what it has found so far."""

import bisect
import ctypes
import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

from dhbench.tracing.architecture import Slot
from dhbench.tracing.report import Sighting
from dhbench.tracing.steps import LAYOUT, SINKS, Code, Sink, Step, pack
from dhbench.tracing.tracer.region import Log

_MOST_STEPS, _MOST_BLOCKS, _MOST_SITES, _MOST_STRETCHES = 1 << 23, 1 << 20, 1 << 16, 1 << 16
_FILE_BYTES, _CALLERS, _STREAKS = 2560, 16, 32
_FREED = 1 << 31
_END = pack([Step(Code.END)])
_WORD = ctypes.c_uint64

# An instruction's address and bytes.
Instruction = tuple[int, bytes]


class Block(NamedTuple):
    instructions: list[Instruction]
    # The packed steps of each.
    steps: list[bytes]


class Tainted(NamedTuple):
    """Memory that a call has left with taint."""

    address: int
    length: int
    # The address of the instruction that wrote it.
    writer: int
    freed: bool


def words(names: str) -> list[tuple[str, Any]]:
    """The fields of a structure of words."""
    return [(name, _WORD) for name in names.split()]


class _Site(ctypes.Structure):
    _fields_ = [
        *words("hits seen context streak_count"),
        ("streaks", _WORD * (3 * _STREAKS)),
        ("callers", _WORD * _CALLERS),
    ]


class _Block(ctypes.Structure):
    _fields_ = words("address first_step instructions runs clock slow_runs code")


class _Progress(ctypes.Structure):
    _fields_ = words("clock first_public depth shallowest_choice may_return muted_stack")


class _Stretch(ctypes.Structure):
    _fields_ = words("address length writer")


def _start_of(log: bytearray | memoryview) -> object:
    return (ctypes.c_char * 0).from_buffer(log)


class Replay:
    """The library's state is global, so a process has one of these."""

    def __init__(self, library: ctypes.CDLL) -> None:
        self.library = library
        self.blocks: list[Block] = []
        # The number of each site, in the order in which they were found.
        self.sites: dict[tuple[Instruction, Sink], int] = {}
        self.registers = (ctypes.c_ubyte * _FILE_BYTES).in_dll(library, "file")
        self.progress = _Progress.in_dll(library, "progress")
        self._steps = (ctypes.c_char * (_MOST_STEPS * LAYOUT.size)).in_dll(library, "steps")
        self._blocks = (_Block * _MOST_BLOCKS).in_dll(library, "blocks")
        self._sites = (_Site * _MOST_SITES).in_dll(library, "sites")
        self._stretches = (_Stretch * _MOST_STRETCHES).in_dll(library, "stretches")
        # Where each block's steps begin.
        self._starts: list[int] = []
        self._used = 0
        # Writers that are no step, such as a call of randombytes. Their numbers follow the steps'.
        self._outside_writers: dict[int, int] = {}
        self._number_site = ctypes.CFUNCTYPE(ctypes.c_uint32, _WORD)(self._site_of_step)
        ctypes.c_void_p.in_dll(library, "number_site").value = ctypes.cast(
            self._number_site, ctypes.c_void_p
        ).value
        library.replay.argtypes = ctypes.c_char_p, _WORD
        library.replay_alike.argtypes = ctypes.c_char_p, ctypes.c_char_p, _WORD
        library.shadow_taint.argtypes = library.replay_writer.argtypes = _WORD, _WORD, _WORD
        library.replay_begin.argtypes = library.shadow_clean.argtypes = _WORD, _WORD
        library.shadow_any.argtypes = _WORD, _WORD
        library.shadow_sweep.restype = library.replay_writer.restype = _WORD

    def add(self, block: Block) -> None:
        packed = b"".join([*block.steps, _END])
        if self._used + len(packed) > len(self._steps) or len(self.blocks) == _MOST_BLOCKS:
            raise MemoryError("the program has too much code to follow")
        ctypes.memmove(ctypes.addressof(self._steps) + self._used, packed, len(packed))
        self._starts.append(self._used // LAYOUT.size)
        address, length = block.instructions[0][0], len(block.instructions)
        self._blocks[len(self.blocks)] = _Block(address, self._starts[-1], length)
        self._used += len(packed)
        self.blocks.append(block)

    def begin(self) -> None:
        """Starts a call. Memory keeps its taint from call to call, as it keeps its data."""
        self.library.replay_begin(len(self.blocks), len(self.sites))

    def rewind(self) -> None:
        """Memory gets back the taint that it had at the first rewind."""
        self.library.shadow_rewind()

    def follow(self, log: Log) -> Log:
        """Replays a log, and gives it back with all that made no difference blotted out."""
        writable = bytearray(log) if isinstance(log, bytes) else log
        self.library.replay(_start_of(writable), len(log))
        return memoryview(writable)

    def alike(self, replayed: bytes, fresh: Log) -> bool:
        """Whether a fresh log would do to the taint just what a replayed one did."""
        if len(replayed) != len(fresh):
            return False
        start = fresh if isinstance(fresh, bytes) else _start_of(fresh)
        return bool(self.library.replay_alike(replayed, start, len(fresh)))

    def clean(self, address: int, length: int) -> None:
        self.library.shadow_clean(address, length)

    def taint(self, address: int, length: int, writer: int) -> None:
        """Makes memory secret, as if the instruction at the address `writer` had done so."""
        number = self._outside_writers.setdefault(writer, len(self._outside_writers))
        self.library.shadow_taint(address, length, _MOST_STEPS + 1 + number)

    def is_tainted(self, address: int, length: int) -> bool:
        return bool(self.library.shadow_any(address, length))

    def taint_of(self, slot: Slot) -> list[int]:
        return self.registers[slot.offset : slot.offset + slot.size]

    def mark_slot(self, slot: Slot, *, secret: bool) -> None:
        self.registers[slot.offset : slot.offset + slot.size] = [0xFF * secret] * slot.size

    def returned(self) -> None:
        """For a function that the tracer ran in the program's place."""
        self.progress.may_return = 1

    def runs(self) -> Iterator[tuple[Block, int]]:
        """The blocks that this call has run, and how often."""
        counts = (self._blocks[number].runs for number in range(len(self.blocks)))
        return ((block, runs) for block, runs in zip(self.blocks, counts, strict=True) if runs)

    def site_number(self, instruction: Instruction, sink: Sink) -> int:
        return self.sites.setdefault((instruction, sink), len(self.sites))

    def hit(self, instruction: Instruction, sink: Sink) -> None:
        """For a site that the tracer has found itself."""
        if not self.progress.muted_stack:
            self._sites[self.site_number(instruction, sink)].hits += 1

    def hits(self) -> list[int]:
        """How often this call has come to each site."""
        return [self._sites[number].hits for number in range(len(self.sites))]

    def sightings(self, *, streaks: bool) -> Iterator[Sighting]:
        """What this call has done at each site that it came to."""
        for number in range(len(self.sites)):
            if (site := self._sites[number]).hits:
                kept = bytes(site.streaks)[: 24 * site.streak_count].hex() if streaks else ""
                yield Sighting(number, site.hits, site.seen, site.context, kept)

    def callers(self, site: int) -> list[int]:
        return [address for address in self._sites[site].callers if address]

    def sweep(self) -> int:
        """How many bytes of memory this call has left with taint. `swept` then lists them."""
        return int(self.library.shadow_sweep())

    def swept(self) -> Iterator[Tainted]:
        outside, writers = list(self._outside_writers), dict[int, int]()
        for each in self._stretches[: _WORD.in_dll(self.library, "stretch_count").value]:
            if (step := each.writer % _FREED - 1) not in writers:
                inside = step < _MOST_STEPS
                writers[step] = self._at(step)[0] if inside else outside[step - _MOST_STEPS]
            yield Tainted(each.address, each.length, writers[step], each.writer >= _FREED)

    def writer_of(self, slot: Slot) -> int:
        """The address of the instruction that last wrote to a register, or 0."""
        step = self.library.replay_writer(len(self.blocks), *slot)
        return self._at(step - 1)[0] if step else 0

    def noted(self) -> Iterator[Instruction]:
        """The instructions with a caveat that have ever run on a secret."""
        steps = self._steps[: self._used]
        assert isinstance(steps, bytes)
        codes, marks = steps[:: LAYOUT.size], steps[12 :: LAYOUT.size]
        for index, mark in enumerate(marks):
            if mark and codes[index] == Code.NOTE:
                yield self._at(index)

    def _site_of_step(self, number: int) -> int:
        step = Step(*LAYOUT.unpack_from(self._steps, number * LAYOUT.size))
        sink = Sink.ADDRESS if step.code in (Code.LOAD, Code.STORE) else SINKS[step.value]
        return self.site_number(self._at(number), sink)

    def _at(self, step: int) -> Instruction:
        """The instruction to which a step belongs."""
        number = bisect.bisect_right(self._starts, step) - 1
        block = self.blocks[number]
        ends = list(itertools.accumulate(map(len, block.steps)))
        within = (step - self._starts[number]) * LAYOUT.size
        return block.instructions[bisect.bisect_right(ends, within)]
