"""Divstep division against Python integers, and its word kernels against the definition."""

import math
import random
from ctypes import c_int64, c_uint64, create_string_buffer

import pytest

from cbuild import load_c, needs_cpu

PRIMES = [3, 2**127 - 1, 2**224 - 2**96 + 1, 2**255 - 19, 2**448 - 2**224 - 1, 2**521 - 1]


@pytest.fixture(scope="module", params=["", pytest.param("-mbmi2", marks=needs_cpu("bmi2"))])
def lib(request):
    return load_c("tests/arith/shims/divsteps.c", flags=request.param)


def call(function, *numbers):
    bits = numbers[-1].bit_length()
    size = (bits + 63) // 64 * 8
    out = create_string_buffer(size)
    function(out, *(n.to_bytes(size, "little") for n in numbers), bits)
    return int.from_bytes(out.raw, "little")


def steps(count, zeta, f, g):
    for _ in range(count):
        if zeta < 0 and g % 2:
            zeta, f, g = -zeta - 2, g, (g - f) // 2
        else:
            zeta, g = zeta - 1, (g + g % 2 * f) // 2
    return [zeta, f, g]


@pytest.mark.parametrize("p", PRIMES, ids=lambda p: f"{p.bit_length()}-bits")
def test_inverts_powers_of_two_and_their_neighbours(lib, p):
    assert call(lib.invert, 0, p) == 0
    for i in range(p.bit_length()):
        for x in {2**i % p, -(2**i) % p, (2**i - 1) % p, (2**i + 1) % p} - {0}:
            assert call(lib.invert, x, p) == pow(x, -1, p)


def test_divides_at_every_size(lib):
    rng = random.Random(1)
    for bits in range(2, 601):
        for m in (2**bits - 1, 2 ** (bits - 1) + 1, rng.randrange(2 ** (bits - 1), 2**bits) | 1):
            for top in (0, m - 1, rng.randrange(m), rng.randrange(m)):
                bottom = rng.randrange(m)
                if math.gcd(bottom, m) == 1:
                    assert call(lib.divide, top, bottom, m) == top * pow(bottom, -1, m) % m


def test_kernel_follows_the_definition(lib):
    rng = random.Random(2)
    for _ in range(3000):
        zeta = rng.choice([-1400, -21, -2, -1, 0, 1, 19, 20, 1400, rng.randrange(-9, 9)])
        f = rng.randrange(-(2**62), 2**62) | 1
        g = rng.randrange(-(2**61), 2**61) >> (shift := rng.choice([0, 0, 0, 7, 19, 20])) << shift
        state = (c_int64 * 3)(zeta, f, g)
        lib.run(state)
        assert list(state) == steps(20, zeta, f, g)


def test_packed_matrix_survives_its_extreme_entries(lib):
    rng = random.Random(3)
    words = [0, 1, 2**64 - 1] + [2**i for i in (19, 20, 39, 40, 59, 60)]
    words += [2**i - 1 for i in (19, 20, 21, 40)] + [rng.getrandbits(64) for _ in range(8)]
    for zeta in (-100, -2, -1, 0, 1, 19, 20, 100):
        for f in (word | 1 for word in words):
            for g in words:
                out = (c_int64 * 4)()
                lib.matrix(out, c_int64(zeta), c_uint64(f), c_uint64(g))
                u, v, q, r = out
                _, next_f, next_g = steps(60, zeta, f, g)
                assert (u * f + v * g, q * f + r * g) == (next_f << 60, next_g << 60)
