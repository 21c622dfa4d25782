"""The binary fields and K-283's recoding, with bounds asserted, against Python integers."""

import ctypes
import platform
import random

import pytest

import gen_k283_tau
from binary_curves import EC2N155, SECT283K1
from cbuild import load_c, needs_cpu

ON_ARM = platform.machine() == "aarch64"
CLMUL = "-march=armv8-a+crypto" if ON_ARM else "-mpclmul -mssse3"
TWO_LANES = "-mavx2 -mpclmul -mvpclmulqdq -DGF_LANES=2"
HAS_CLMUL = needs_cpu("pmull" if ON_ARM else "pclmulqdq")
HAS_LANES = needs_cpu("avx2", "vpclmulqdq")

FIELDS = [
    pytest.param(("gf155_shiftxor", ""), id="155-shiftxor"),
    pytest.param(("gf155_shiftxor", "-DGF_DIGIT_BITS=4"), id="155-window"),
    pytest.param(("gf283_portable", ""), id="283-portable"),
    pytest.param(("gf155_clmul", CLMUL), id="155-clmul", marks=HAS_CLMUL),
    pytest.param(("gf283_clmul", CLMUL), id="283-clmul", marks=HAS_CLMUL),
    pytest.param(("gf155_clmul", TWO_LANES), id="155-vpclmul", marks=HAS_LANES),
    pytest.param(("gf283_clmul", TWO_LANES), id="283-vpclmul", marks=HAS_LANES),
]


class Field:
    def __init__(self, header, flags):
        self.header = header
        self.model = (EC2N155 if "155" in header else SECT283K1).field
        self.library = load_c(
            "tests/arith/shims/binary_field.c", flags=f'-DFIELD="{header}.h" {flags}'
        )

    def call(self, name, a, b=0):
        out = ctypes.create_string_buffer(40)
        getattr(self.library, name)(out, a.to_bytes(40, "little"), b.to_bytes(40, "little"))
        return int.from_bytes(out.raw, "little")

    def elements(self, seed):
        """Single terms, runs of ones, short polynomials and their inverses, and random ones."""
        bits, rng = self.model.bits, random.Random(seed)
        ones = 2**bits - 1
        short = [rng.getrandbits(length) | 1 for length in range(1, bits, 3)]
        values = [0, ones, self.model.polynomial & ones, *short]
        values += [self.model.divide(1, a) for a in short]
        values += [value for i in range(bits) for value in (1 << i, ones >> i, ones << i & ones)]
        values += [rng.getrandbits(bits) for _ in range(300)]
        rng.shuffle(values)
        return values


@pytest.fixture(params=FIELDS)
def field(request):
    return Field(*request.param)


def test_products(field):
    mul, ones = field.model.mul, 2**field.model.bits - 1
    for a, b in [(ones, ones), *zip(field.elements(1), field.elements(2), strict=True)]:
        assert field.call("mul", a, b) == mul(a, b)
        assert field.call("square", a) == mul(a, a)
        if field.model.bits == 155:
            assert field.call("mul_word", a, b) == mul(a, b % 2**64)


def test_a_sum_of_products_takes_earlier_results(field):
    mul = field.model.mul
    for a, b in zip(field.elements(3)[:300], field.elements(4), strict=False):
        assert field.call("mul_sum", a, b) == mul(mul(a, b), 1 ^ mul(b, b))


def test_inversions(field):
    methods = ["almost_inverse", "itoh_tsujii"] + ["divsteps"] * ("clmul" in field.header)
    for a in field.elements(7):
        expected = field.model.divide(1, a) if a else 0
        assert {name: field.call(name, a) for name in methods} == dict.fromkeys(methods, expected)


def test_frobenius_digits_sum_to_the_scalar():
    library = load_c("tests/arith/shims/k283_recode.c")
    prime = SECT283K1.prime
    # On points of odd order delta acts as 0, which says what integer tau acts as.
    d0, d1 = gen_k283_tau.delta()
    tau = -d0 * pow(d1, -1, prime) % prime
    x, y = SECT283K1.generator
    frobenius = SECT283K1.field.mul(x, x), SECT283K1.field.mul(y, y)
    assert SECT283K1.multiply(tau, SECT283K1.generator) == frobenius

    values = {digit: a + b * tau for digit, (a, b) in gen_k283_tau.digit_values().items()}
    rng = random.Random(8)
    scalars = [*range(40), *range(prime - 40, prime + 40), 2**281 - 1]
    scalars += [2**i - less for i in range(281) for less in (0, 1)]
    scalars += [rng.getrandbits(281) for _ in range(2000)]
    # The longest remainders: half a lattice vector in each coordinate.
    halves = [(a * d0 - 2 * b * d1, a * d1 + b * (d0 - d1)) for a in (1, -1) for b in (1, -1)]
    scalars += [
        (a // 2 + da + (b // 2 + db) * tau) % prime
        for a, b in halves
        for da in range(-5, 6)
        for db in range(-5, 6)
    ]
    base = pow(tau, 5, prime)
    for k in scalars:
        digits = (ctypes.c_int8 * 57)()
        library.recode(digits, k.to_bytes(40, "little"))
        total = 0
        for digit in reversed(digits):
            total = (total * base + values[digit]) % prime
        assert total == k % prime
