"""The integer P-224 kernels and their C twins against Python integers."""

import ctypes
import random

import pytest

from cbuild import load_c, needs_cpu
from gen_p224 import root_of_unity
from weierstrass_curves import CURVES

P = CURVES["nistp224"].p
R = 2**256
R_INVERSE = pow(R, -1, P)
LIMIT = 64 * P
WORDS = [0, 1, 2**32 - 1, 2**32, 2**63, 2**64 - 2**32, 2**64 - 2, 2**64 - 1]
EDGES = [0, 1, P - 1, P, P + 1, 2**224 - 1, 2**224, 2**229 - 1, LIMIT - 1, LIMIT]


@pytest.fixture(
    params=["", pytest.param("-mbmi2 -madx", marks=needs_cpu("bmi2", "adx"))], ids=["c", "mulx"]
)
def kernel(request):
    library = load_c(
        "tests/arith/shims/p224_int64.c", "arith/p224/p224_mulx.S", flags=request.param
    )
    slot = (ctypes.c_char * 160).in_dll(library, "slot")

    def call(name, *values):
        slot.raw = b"".join(value.to_bytes(32, "little") for value in values)
        getattr(library, f"shim_{name}")()
        return [int.from_bytes(slot[32 * i : 32 * i + 32], "little") for i in range(3)]

    return call


def operands(count, each):
    """Elements up to the limit, mostly of words that start or stop long carries."""
    rng = random.Random(224)

    def element():
        if rng.random() < 0.1:
            return rng.choice(EDGES)
        words = [rng.choice([*WORDS, rng.getrandbits(64), rng.getrandbits(64)]) for _ in range(4)]
        return min(sum(word << 64 * i for i, word in enumerate(words)) % 2**230, LIMIT)

    return [[element() for _ in range(each)] for _ in range(count)]


def test_products(kernel):
    for a, b in operands(4000, 2):
        product, square = kernel("mul", a, b)[0], kernel("square", a)[0]
        assert (product * R - a * b) % P == 0
        assert (square * R - a * a) % P == 0
        assert 0 < 1000 * product <= 2001 * P
        assert 1000 * P < 1000 * square <= 3001 * P


def test_difference_half_and_least_residue(kernel):
    for a, b in operands(1000, 2):
        assert kernel("sub", a, b)[0] == (a - b if a >= b else a - b + LIMIT)
        assert kernel("half", a)[0] == (a + a % 2 * P) // 2
        assert kernel("store", a)[0] == a % P
    for value in (times * P + offset for times in range(1, 64) for offset in (-1, 0, 1)):
        assert kernel("store", value)[0] == value % P


def test_inverse(kernel):
    for (a,) in operands(100, 1):
        assert kernel("invert", a)[0] == pow(a, P - 2, P) * R * R % P


def test_square_root(kernel):
    rng, g = random.Random(2), root_of_unity()
    # Each random logarithm reads a different selection of the table.
    roots = [0, *(pow(g, 2**bit, P) for bit in range(97)), *(rng.randrange(P) for _ in range(700))]
    for root in roots:
        found = kernel("sqrt", root * root * R % P)[0]
        assert found * R_INVERSE % P in (root, P - root)


def assert_point(found, expected):
    assert max(found) <= LIMIT
    assert [value * R_INVERSE % P for value in found] == [value % P for value in expected]


# The formulas are polynomial identities, so they hold for operands on no particular curve.
def test_doubling(kernel):
    # With x = 0 and z = 1, one of these makes the sum that is halved end in a word of ones.
    long_carries = [[0, 1, R % P, 2**64 - below] for below in range(1, 6)]
    for values in operands(1500, 4) + long_carries:
        x, y, z, a = (value * R_INVERSE for value in values)
        for _ in range(2):
            slope = (3 * x * x + a * z**4) * ((P + 1) // 2)
            new_x = slope * slope - 2 * x * y * y
            x, y, z = new_x % P, (slope * (x * y * y - new_x) - y**4) % P, y * z % P
        assert_point(kernel("double_twice", *values), [x, y, z])


def test_addition(kernel):
    for values in operands(1500, 5):
        x, y, z, qx, qy = (value * R_INVERSE for value in values)
        run, rise = qx * z**2 - x, qy * z**3 - y
        new_x = rise**2 - run**3 - 2 * x * run**2
        new_y = rise * (x * run**2 - new_x) - y * run**3
        assert_point(kernel("add_affine", *values), [new_x, new_y, z * run])
