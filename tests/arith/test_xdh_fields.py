"""The fields under X25519 and X448 against Python integers, at the edges of their limb bounds."""

import random
from ctypes import create_string_buffer

import pytest

from cbuild import load_c, needs_cpu
from xdh_limbs import GOLDILOCKS, MULX, RADIX51, RIDINGHOOD

FIELDS = [
    pytest.param((RADIX51, "f25519_radix51.h", [], ""), id="radix51"),
    pytest.param((GOLDILOCKS, "f448_goldilocks.h", [], ""), id="goldilocks"),
    pytest.param((RIDINGHOOD, "golden_field.h", [], "-DGOLDEN_LIMB_BITS=60"), id="ridinghood"),
    pytest.param(
        (MULX, "f25519_mulx.h", ["arith/curve25519/f25519_mulx.S"], ""),
        id="mulx",
        marks=needs_cpu("bmi2", "adx"),
    ),
]


@pytest.fixture(scope="module", params=FIELDS)
def field(request):
    layout, header, sources, flags = request.param
    flags += f' -DFIELD_HEADER="{header}"'
    return layout, load_c("tests/arith/shims/xdh_field.c", *sources, flags=flags)


def check(layout, result, expected, bounds):
    assert (layout.value(result) - expected) % layout.p == 0
    assert all(limb < bound for limb, bound in zip(result, bounds, strict=True))


def test_sums_and_differences(field):
    (layout, lib), rng = field, random.Random(1)
    result = layout.limbs(0)
    for _ in range(3000):
        a, b = layout.strained(rng, layout.tight), layout.strained(rng, layout.tight)
        lib.add(result, a, b)
        check(layout, result, layout.value(a) + layout.value(b), layout.loose)
        lib.sub(result, a, b)
        check(layout, result, layout.value(a) - layout.value(b), layout.loose)


def test_products_in_place(field):
    (layout, lib), rng = field, random.Random(2)
    for _ in range(3000):
        a, b, c = (layout.strained(rng, layout.loose) for _ in range(3))
        x, y, z = map(layout.value, (a, b, c))
        n = rng.choice([0, 1, 39081, 121665, 2**17 - 1])
        lib.mul(a, a, b)
        check(layout, a, x * y, layout.tight)
        lib.square(b, b)
        check(layout, b, y * y, layout.tight)
        lib.mul_small(c, c, n)
        check(layout, c, z * n, layout.tight)


def test_division(field):
    (layout, lib), rng = field, random.Random(3)
    result = layout.limbs(0)
    bottoms = [layout.limbs(0), layout.limbs(layout.p)]
    for b in bottoms + [layout.strained(rng, layout.tight) for _ in range(200)]:
        a = layout.strained(rng, layout.tight)
        lib.divide(result, a, b)
        inverse = pow(layout.value(b), -1, layout.p) if layout.value(b) % layout.p else 0
        check(layout, result, layout.value(a) * inverse, layout.tight)


def test_encoding_reduces_fully(field):
    (layout, lib), rng = field, random.Random(4)
    bits = layout.p.bit_length()
    out = create_string_buffer((bits + 7) // 8)
    near_p = [layout.limbs(layout.p + offset) for offset in range(-20, 19)]
    for a in near_p + [layout.strained(rng, layout.tight) for _ in range(1000)]:
        lib.to_bytes(out, a)
        assert int.from_bytes(out.raw, "little") == layout.value(a) % layout.p


def test_decoding_drops_spare_bits(field):
    (layout, lib), rng = field, random.Random(5)
    bits = layout.p.bit_length()
    size, result = (bits + 7) // 8, layout.limbs(0)
    for data in [b"\xff" * size] + [rng.randbytes(size) for _ in range(200)]:
        lib.from_bytes(result, data)
        check(layout, result, int.from_bytes(data, "little") % 2**bits, layout.tight)
