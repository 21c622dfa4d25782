"""A block's compiled code does just what its steps' rules do."""

import ctypes
import random
import shutil
import struct

import pytest

from dhbench.building import harness
from dhbench.host import cpu
from dhbench.tracing.steps import CLEAN, LOADED, RESULT, WORD, Code, Step, pack
from dhbench.tracing.tracer.replay import Block, Replay

pytestmark = pytest.mark.skipif(cpu.architecture() != "x86_64", reason="only x86-64 compiles steps")

# Addresses lie on both sides of the end of a page, and of a chunk of the shadow.
CENTRES, REACH = (0x7F12_3456_7000, 0x7F12_3500_0000), 512
# The first four words hold two bases and two indices. The second of each may be secret.
BASES, INDICES, WORDS, VECTORS = (0, 8), (16, 24), range(32, 128, 8), range(288, 544, 64)
SIZES = (1, 2, 4, 8, 16, 32, 64, 3, 10, 24)
BY_WORD = [Code[n] for n in ("GET", "ALSO", "ALSO_ALL", "PUT", "PUT_ALL", "PUT_FLAGS", "NOTE")]
SHIFTS = (Code.SHIFT_LEFT, Code.SHIFT_RIGHT, Code.SHIFT_SIGNED)


def sparse(chance, length):
    density = chance.choice((0, 0.02, 0.2, 1))
    return bytes(chance.getrandbits(8) * (chance.random() < density) for _ in range(length))


def random_step(chance):
    def word():
        return chance.choice([*WORDS, LOADED, chance.choice(WORDS) + 1])

    def vector(*more):
        return chance.choice([*VECTORS, LOADED, RESULT, *more])

    size, whole = chance.choice(SIZES), chance.choice((8, 16, 24, 32, 64))
    value = chance.choice((0, 0xFF, 2**31, 2**32 - 1, WORD, WORD - 255, chance.getrandbits(64)))
    lane = chance.choice((1, 2, 4, 8))
    tops = sum(1 << 8 * end - 1 for end in range(lane, 9, lane))
    place = vector()
    access = Step(
        chance.choice((Code.LOAD, Code.STORE)),
        size,
        chance.choice((1, 2, 4, 8, 3)),
        chance.choice((8, 8, 4)),
        place,
        place,
        chance.choice(BASES),
        chance.choice([*INDICES, CLEAN]),
        chance.randrange(-70, 70) & WORD,
    )
    absolute = access._replace(base=CLEAN, value=chance.choice(CENTRES) + chance.randrange(-70, 70))
    source = chance.choice([word(), CLEAN])
    return chance.choice(
        [
            *[Step(chance.choice(BY_WORD), to=word(), source=source, value=value)] * 6,
            *[access, access, access, absolute],
            Step(chance.choice(SHIFTS), chance.randrange(64)),
            Step(Code.ANY, size, source=vector(CLEAN)),
            Step(Code.SPREAD, size, to=vector()),
            Step(Code.COPY, size, to=VECTORS[1] + chance.randrange(4), source=vector(CLEAN)),
            Step(Code.COPY_WIDE, whole * (value > 0), to=vector(), source=vector(CLEAN)),
            Step(Code.OR, whole, to=vector(), source=vector(), base=vector(CLEAN)),
            Step(Code.LANES, whole, lane, to=vector(), value=tops),
            Step(Code.LOGGED, whole, to=chance.choice(VECTORS)),
            Step(Code.OR_WHERE, whole, to=vector(), source=vector(), base=vector(), value=value),
            Step(Code.CHOOSE, source=word(), base=word(), value=value),
            Step(Code.CHECK, 8, base=chance.choice(VECTORS)),
        ]
    )


def random_log(chance, number, steps):
    addresses = [*chance.choices(CENTRES, k=2), *(chance.randrange(-9, 9) for _ in INDICES)]
    room = sum({Code.LOGGED: each.size, Code.CHOOSE: 8}.get(each.code, 0) for each in steps)
    return struct.pack("<5q", number, *addresses) + sparse(chance, room)


def result_of(replay, log, registers, memory):
    replay.begin()
    ctypes.memmove(replay.registers, registers + bytes(5120 - len(registers)), 5120)
    chunks = (ctypes.c_uint64 * 2**24).in_dll(replay.library, "shadow_chunks")
    halves = [start for centre in CENTRES for start in (centre - REACH, centre)]
    for start in halves:
        replay.clean(start, REACH)
    shadows = [chunks[start >> 24] + start % 2**24 for start in halves]
    for shadow in shadows:
        ctypes.memmove(shadow, memory, REACH)
    blotted = bytes(replay.follow(log))
    replay.sweep()
    return (
        bytes(replay.registers),
        [ctypes.string_at(shadow, REACH) for shadow in shadows],
        blotted,
        sorted(replay.swept()),
        list(replay.sightings(streaks=True)),
    )


@pytest.fixture
def replay(tmp_path):
    """From a copy of the library, since its state is global, and other tests leave theirs."""
    return Replay(ctypes.CDLL(shutil.copy(harness.tracer_library(), tmp_path)))


def test_random_blocks_give_the_same_taint_writers_and_sites(replay):
    chance = random.Random(1)
    opening = [Step(Code.LOGGED, 8, to=each) for each in (*BASES, *INDICES)]
    for number in range(600):
        steps = [random_step(chance) for _ in range(chance.randint(1, 12))]
        places = [(0x1000 * number + n, b"") for n in range(1, len(steps) + 2)]
        replay.add(Block(places, [pack(opening), *(pack([each]) for each in steps)]))
        secret = b"".join(bytes(8) + bytes([chance.random() < 0.2]) * 8 for _ in range(2))
        registers = secret + sparse(chance, CLEAN - len(secret))
        given = random_log(chance, number, steps), registers, sparse(chance, REACH)

        by_the_rules = result_of(replay, *given)
        assert not replay._blocks[number].code
        result_of(replay, *given)
        assert replay._blocks[number].code
        assert result_of(replay, *given) == by_the_rules, steps


def test_a_caveat_is_noted_when_a_secret_first_comes_to_compiled_code(replay):
    steps = [Step(Code.GET, source=0, value=WORD), Step(Code.NOTE, to=RESULT)]
    replay.add(Block([(0x1000, b"\x90")], [pack(steps)]))
    replay.begin()
    replay.follow(bytes(8 * 5))
    assert replay._blocks[0].code
    assert not list(replay.noted())
    replay.registers[3] = 1
    replay.follow(bytes(8))
    assert list(replay.noted()) == [(0x1000, b"\x90")]
