"""The memory shared with the traced program, as measure/trace/program/trace_region.h has it."""

import ctypes
import mmap
import os
import struct
from collections.abc import Callable
from enum import IntEnum

# Copied code may keep 512 bytes here for a moment.
SCRATCH = 0x800
VECTOR_STATE = 0x1000
LOOKUP_KEYS = 0x10000
LOOKUP_BYTES = 0x90000
CODE = 0x200000
BYTES = 0x4000000
# The log lies between the lookup table and the code. It is small enough to stay in the cache, and
# large enough that the two processes seldom take turns.
LOG = 0x140000
LOG_BYTES = 0x80000

_WORD = struct.Struct("<Q")

Log = bytes | memoryview


class Command(IntEnum):
    RUN = 0
    DRAW = 1
    SYSCALL = 2
    FINISH = 3


class Argument(ctypes.Structure):
    _fields_ = [(name, ctypes.c_uint64) for name in ("address", "length", "secret")]


_FIELDS = """flags jump target exit host_stack spill_a spill_b spill_c cursor command
base thread_base data_end stack stack_bytes threads_held handled return_address randombytes
declassify free realloc memalign aligned_alloc posix_memalign failed_assertion"""


class Control(ctypes.Structure):
    _fields_ = [
        ("registers", ctypes.c_uint64 * 32),
        *((name, ctypes.c_uint64) for name in _FIELDS.split()),
        ("layout", ctypes.c_uint64 * 4),
        *((name, ctypes.c_uint64) for name in ("process", "died", "function", "outputs")),
        ("arguments", Argument * 6),
    ]

    def muted_arguments(self, address: int) -> int:
        """How many the function there takes, if only its arguments are checked; else 0.

        These functions of glibc's look at stale memory, which is no leak of the implementation's.
        To catch a double free, the allocator compares part of a block with a random word. The
        message of a failed assertion is measured by a `strlen` that reads past its end.
        """
        counts = dict.fromkeys((self.realloc, self.memalign, self.aligned_alloc), 2)
        counts |= {self.free: 1, self.posix_memalign: 3, self.failed_assertion: 4}
        return counts.get(address, 0)

    def forget_replacements(self, file_at: Callable[[int], str]) -> None:
        """Code that only has the name of one of those functions is checked like any other."""
        glibc = file_at(self.free)
        for name in ("aligned_alloc", "posix_memalign", "failed_assertion"):
            # The program goes by a bare name. Within a static one, the two cannot be told apart.
            if not glibc.startswith("/") or file_at(getattr(self, name)) != glibc:
                setattr(self, name, 0)


class Region:
    """Offsets count from its start, which the program sees at `control.base`."""

    def __init__(self) -> None:
        self.descriptor = os.memfd_create("dhbench-trace")
        os.ftruncate(self.descriptor, BYTES)
        self.memory = mmap.mmap(self.descriptor, BYTES)
        self.control = Control.from_buffer(self.memory)

    @property
    def log_limit(self) -> int:
        """The log is full once its cursor enters the 64 KiB that start at this address."""
        return int(self.control.base + LOG + LOG_BYTES) & ~0xFFFF

    def write(self, offset: int, data: bytes) -> None:
        self.memory[offset : offset + len(data)] = data

    def take_log(self) -> Log:
        """The log so far. It is not copied, so it holds only until the program runs again."""
        end = self.control.cursor - self.control.base
        self.control.cursor = self.control.base + LOG
        return memoryview(self.memory)[LOG:end]

    def add_lookup(self, address: int, copy: int) -> None:
        """Lets indirect jumps to the address reach its copy without asking."""
        slot = LOOKUP_KEYS + 8 * (address & 0xFFFF)
        while _WORD.unpack_from(self.memory, slot)[0]:
            slot += 8
        if slot + 8 < LOOKUP_KEYS + LOOKUP_BYTES:
            _WORD.pack_into(self.memory, slot, 2**64 - address)
            _WORD.pack_into(self.memory, slot + LOOKUP_BYTES, self.control.base + copy)
