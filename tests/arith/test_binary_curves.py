"""The binary curves' implementations on the inputs that their formulas could get wrong."""

import ctypes
import functools
import platform
import random

import pytest

from binary_curves import EC2N155, SECT283K1
from cbuild import ROOT, load_c, needs_cpu

ON_ARM = platform.machine() == "aarch64"
FLAGS = {
    "clmul": "-march=armv8-a+crypto" if ON_ARM else "-mpclmul -mssse3",
    "vpclmul": "-mavx2 -mpclmul -mvpclmulqdq",
}
FLAGS["frobenius"] = FLAGS["clmul"]
HAS_CLMUL = needs_cpu("pmull" if ON_ARM else "pclmulqdq")
HAS_LANES = needs_cpu("avx2", "vpclmulqdq")

IMPLEMENTATIONS = [
    "ec2n155/almostinverse",
    pytest.param("ec2n155/clmul", marks=HAS_CLMUL),
    pytest.param("ec2n155/vpclmul", marks=HAS_LANES),
    "sect283k1/portable",
    pytest.param("sect283k1/clmul", marks=HAS_CLMUL),
    pytest.param("sect283k1/frobenius", marks=HAS_CLMUL),
    pytest.param("sect283k1/vpclmul", marks=HAS_LANES),
]


class Implementation:
    def __init__(self, name):
        self.curve = EC2N155 if name.startswith("ec2n155") else SECT283K1
        self.size = self.curve.field.bits // 8 + 1
        includes = f"-I{ROOT}/tests/arith/shims/binary_dh -I{ROOT}/crypto_dh/{name}"
        self.library = load_c(
            f"crypto_dh/{name}/dh.c",
            "tests/arith/shims/binary_dh/support.c",
            flags=f"{includes} {FLAGS.get(name.split('/')[1], '')}",
        )

    def encode(self, *values):
        return b"".join(value.to_bytes(self.size, "big") for value in values)

    def keypair(self, k):
        # The stand-in for randombytes leaves the key as it is.
        pk = ctypes.create_string_buffer(2 * self.size)
        return None if self.library.crypto_dh_keypair(pk, self.encode(k)) else pk.raw

    def shared(self, k, point):
        out = ctypes.create_string_buffer(self.size)
        refused = self.library.crypto_dh(out, self.encode(*point), self.encode(k))
        return None if refused else out.raw


@pytest.fixture(params=IMPLEMENTATIONS)
def implementation(request):
    return Implementation(request.param)


@functools.cache
def multiple(curve, k, point):
    return curve.multiply(k, point)


@functools.cache
def small_points(curve):
    """Every finite point whose order divides the cofactor."""
    field, cofactor = curve.field, 12 if curve is EC2N155 else 4
    for x in range(1, 200):
        # For odd m, the half-trace solves z^2 + z = x + b / x^2 where anything does.
        right = z = term = x ^ field.divide(curve.b, field.mul(x, x))
        for _ in range(field.bits // 2):
            term = field.mul(field.mul(term, term), field.mul(term, term))
            z ^= term
        if field.mul(z, z) ^ z == right:
            point = curve.multiply(curve.prime, (x, field.mul(x, z)))
            points = [curve.multiply(k, point) for k in range(1, cofactor)]
            if None not in points:
                return points
    raise AssertionError("no point generates the small subgroup")


def shared_secret(implementation, k, point):
    curve = implementation.curve
    result = multiple(curve, k * (4 if curve is SECT283K1 else 1), point)
    return result and implementation.encode(result[0])


def test_public_keys_near_each_multiple_of_the_prime(implementation):
    """On ec2n155 these pass through the points of order 2 and 4."""
    curve = implementation.curve
    for centre in range(0, curve.order + 1, curve.prime):
        point = multiple(curve, centre, curve.generator)
        for k in range(centre, centre + 5):
            assert implementation.keypair(k) == (point and implementation.encode(*point))
            point = curve.add(point, curve.generator)


def test_public_keys_read_every_table_entry(implementation):
    curve = implementation.curve
    places = (curve.order.bit_length() - 1) // 5
    ones = sum(32**place for place in range(places))
    step, point = multiple(curve, ones, curve.generator), None
    for digit in range(1, 32):
        point = curve.add(point, step)
        assert implementation.keypair(digit * ones) == implementation.encode(*point)
    step, point = multiple(curve, 32**places, curve.generator), None
    for digit in range(1, 2 ** curve.order.bit_length() // 32**places):
        point = curve.add(point, step)
        assert implementation.keypair(digit * 32**places) == implementation.encode(*point)


def test_peers_of_small_order(implementation):
    for point in small_points(implementation.curve):
        for k in [*range(13), implementation.curve.prime]:
            assert implementation.shared(k, point) == shared_secret(implementation, k, point)


def test_peers_in_every_coset(implementation):
    curve, rng = implementation.curve, random.Random(1)
    odd = multiple(curve, 4 * rng.getrandbits(64), curve.generator)
    for small in [None, *small_points(curve)]:
        peer = curve.add(odd, small)
        for k in (rng.getrandbits(curve.order.bit_length()), curve.prime):
            assert implementation.shared(k, peer) == shared_secret(implementation, k, peer)


def test_every_flipped_bit_of_a_peer_is_refused(implementation):
    x, y = implementation.curve.generator
    assert implementation.shared(5, (x, y))
    for bit in range(8 * implementation.size):
        assert implementation.shared(5, (x ^ 1 << bit, y)) is None
        assert implementation.shared(5, (x, y ^ 1 << bit)) is None
