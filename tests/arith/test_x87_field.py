"""The floating-point fields against Python integers, on the largest limbs that they allow."""

import itertools
import platform
import random
from ctypes import c_double, c_long, create_string_buffer

import pytest

from cbuild import load_c

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x87 unit")

TIGHT, LOOSE = 501, 2004  # thousandths of the next limb's unit


class Field:
    def __init__(self, bits, offset, count, flags):
        self.bits, self.count, self.p = bits, count, 2**bits - offset
        self.units = [2 ** -(-bits * i // count) for i in range(count + 1)]
        self.lib = load_c("tests/arith/shims/x87_field.c", flags=flags)

    def call(self, name, *arguments):
        out = (c_double * self.count)()
        packed = [(c_double * self.count)(*a) if isinstance(a, list) else a for a in arguments]
        getattr(self.lib, name)(out, *packed)
        return sum(map(int, out))

    def to_bytes(self, limbs):
        out = create_string_buffer((self.bits + 1) // 8)
        self.lib.to_bytes(out, (c_double * self.count)(*limbs))
        return int.from_bytes(out.raw, "little")

    def elements(self, size, seed, count=300):
        """Odd limbs at the bound with equal signs, then with mixed signs, then any limbs."""
        rng = random.Random(seed)
        pairs = list(itertools.pairwise(self.units))
        for n in range(count):
            limbs = []
            for unit, above in pairs:
                most = (size * above // unit // 1000 - 1) | 1
                if n < 2:
                    limbs.append((-1) ** n * most * unit)
                elif n < count // 2:
                    limbs.append(rng.choice((-1, 1)) * (most - rng.randrange(99)) * unit)
                else:
                    limbs.append(rng.randint(-most, most) * unit)
            yield limbs


@pytest.fixture(scope="module", params=[(127, 1, 5, ""), (255, 19, 10, "-DCURVE25519")], ids=str)
def field(request):
    return Field(*request.param)


def test_products(field):
    for a, b in zip(field.elements(LOOSE, 1), field.elements(LOOSE, 2), strict=True):
        assert (field.call("mul", a, b) - sum(a) * sum(b)) % field.p == 0
        assert (field.call("square", a) - sum(a) ** 2) % field.p == 0
        for factor in (-833, 2499, 121665, 2**17 - 1):
            assert (field.call("mul_small", a, factor) - sum(a) * factor) % field.p == 0


def test_sums(field):
    for a, b in zip(field.elements(2 * TIGHT, 3), field.elements(2 * TIGHT, 4), strict=True):
        assert field.call("add", a, b) == sum(a) + sum(b)
        assert field.call("sub", a, b) == sum(a) - sum(b)


def test_bytes_are_fully_reduced(field):
    near_zero = [[n] + [0] * (field.count - 1) for n in range(-20, 21)]
    for a in [*near_zero, *field.elements(TIGHT, 5)]:
        assert field.to_bytes(a) == sum(a) % field.p


def test_reading_drops_the_top_bit(field):
    rng = random.Random(6)
    top = 2**field.bits
    edges = [0, 1, field.p - 1, field.p, top - 1, top, 2 * top - 1]
    for n in edges + [rng.randrange(2 * top) for _ in range(200)]:
        value = field.call("from_bytes", n.to_bytes((field.bits + 1) // 8, "little"))
        assert (value - n % top) % field.p == 0


def test_operation_counts_are_those_of_the_talk(field):
    published = {
        5: {"add": 5, "square": 57, "mul": 73},
        10: {"add": 10, "square": 162, "mul": 243, "mul_small": 55},
    }
    a = next(field.elements(TIGHT, 7))
    tally = c_long.in_dll(field.lib, "operations")
    for name, expected in published[field.count].items():
        tally.value = 0
        field.call(name, a, 121665 if name == "mul_small" else a)
        assert tally.value == expected, name
