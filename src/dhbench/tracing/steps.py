"""The steps that measure/trace/tracer/steps.c takes, and the file of registers that they act on.

Taint has one bit for each bit of data. Steps work through one word, `held`.
"""

import struct
from enum import IntEnum, StrEnum
from typing import NamedTuple

WORD = (1 << 64) - 1

# An architecture lays out its registers in the file, below these offsets. The general registers
# come first, a word for each, in the order of `Control.registers`.
# These are scratch space, and 64 bytes that stay clean.
LOADED, RESULT, CLEAN = 2336, 2400, 2464


class Code(IntEnum):
    END = 0
    LOGGED = 1  # the next `size` bytes of the log are the value of `to`
    GET = 2  # held = source & value
    ALSO = 3  # held |= source & value
    ALSO_ALL = 4  # the same, but any bit sets all
    ALSO_IF_ZERO = 5  # held |= source, if the value of `base` & value is zero
    ANY = 6  # held |= `size` bytes of source, folded
    SHIFT_LEFT = 7
    SHIFT_RIGHT = 8
    SHIFT_SIGNED = 9
    PUT = 10  # to = held in the bits of value, and source in the others
    PUT_ALL = 11  # the same, but any bit of held stands for all
    SPREAD = 12  # `size` bytes of `to` are tainted if held is, and clean if not
    COPY = 13
    COPY_WIDE = 14  # and cleans the rest of a vector register
    OR = 15  # to = source | base
    LANES = 16  # any taint fills its lane of `scale` bytes
    BLEND = 17  # copies the lanes that the value of the mask register `base` selects
    LOAD = 18  # these two are sites if the address is tainted
    STORE = 19
    MOVE_STRING = 20  # these three repeat from the count in `base` down to that in `indexed`
    FILL_STRING = 21
    SCAN_STRING = 22
    CHECK = 23  # a site if held is tainted; an observer sees `size` bytes of the value of `base`
    CHECK_PATH = 24  # the same, and an observer sees which block runs next
    NOTE = 25  # remembers that held was tainted here, and then taints `to`
    CALL = 26
    RETURN = 27  # this and the next find the stack pointer in `base`
    MUTE = 28  # no sites until this function returns
    PUT_FLAGS = 29  # cleans the flags in value's upper half, then adds held to those in its lower
    JUMP = 30  # an indirect one, which may end a call as a return does
    # The next four take their own part of the log, and blot it out where it makes no difference.
    CHOOSE = 31  # held |= value & (`base` if the logged condition holds, else source)
    OPERAND = 32  # an observer of the last CHECK sees these `size` bytes
    BLOT = 33  # the word logged last makes no difference if held is tainted
    VALUE = 34  # a result of the watched instruction number `value`
    PUBLIC = 35  # cleans the bits of `to` that are public in this run of that instruction
    FREED = 36  # the block at the value of `base` is freed; that of `indexed` was the word before
    OR_WHERE = 37  # to |= source, in the bits that are set in the value of `base` ^ value


class Sink(StrEnum):
    """Where a secret must not go."""

    BRANCH = "a branch"
    JUMP = "an indirect jump"
    ADDRESS = "an address"
    MASK = "a mask on a memory access"
    COUNT = "a repeat count"
    DIVISION = "a division or square root"
    TIMING = "an instruction whose time varies"
    # These two are not leaks in themselves, but the taint cannot be followed past them.
    ROUNDING = "the floating-point mode"
    SYSTEM_CALL = "a system call"


SINKS = list(Sink)


class Step(NamedTuple):
    code: Code
    size: int = 0
    scale: int = 0
    index_bytes: int = 8
    to: int = CLEAN
    source: int = CLEAN
    base: int = CLEAN
    indexed: int = CLEAN
    # For a check and its operands, the sink's place in SINKS.
    value: int = 0


LAYOUT = struct.Struct("<4B4H4xQ")


def pack(steps: list[Step]) -> bytes:
    return b"".join([LAYOUT.pack(*step) for step in steps])


def bits(size: int) -> int:
    """A mask of `size` bytes."""
    return (1 << 8 * size) - 1
