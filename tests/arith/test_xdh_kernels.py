"""The ladder and comb kernels of X25519 and X448, against their C twins and Python integers."""

import random
from ctypes import c_double, c_uint64, create_string_buffer
from dataclasses import replace

import pytest

import gen_xdh_fma
import gen_xdh_tables
from cbuild import load_c, needs_cpu
from fma_program import InexactError
from xdh_limbs import GOLDILOCKS, MULX

needs_kernels = needs_cpu("avx2", "fma", "bmi2", "adx")
DEFAULT_MXCSR = 0x1F80


class Curve:
    def __init__(self, index, layout, flags, *sources):
        self.fma, self.comb = gen_xdh_fma.CURVES[index], gen_xdh_tables.COMBS[index]
        self.layout, self.p, self.size = layout, layout.p, (self.fma.bits + 7) // 8
        self.lib = load_c("tests/arith/shims/xdh_kernels.c", self.fma.path, *sources, flags=flags)
        count = self.fma.limbs
        self.weights = [-(-self.fma.bits * i // count) for i in range(count + 1)]

    def step(self, x2, z2, x3, z3, u):
        """The textbook formulas, which the kernels do not use."""
        doubled = (x2**2 - z2**2) ** 2, 4 * x2 * z2 * (x2**2 + self.fma.a * x2 * z2 + z2**2)
        added = 4 * (x2 * x3 - z2 * z3) ** 2, 4 * u * (x2 * z3 - z2 * x3) ** 2
        return [n % self.p for n in (*doubled, *added)]

    def strained(self, rng, count):
        parts = [self.layout.strained(rng, self.layout.tight) for _ in range(count)]
        return (c_uint64 * (count * len(parts[0])))(*(limb for part in parts for limb in part))

    def values(self, limbs):
        n = len(self.layout.tight)
        return [self.layout.value(limbs[i : i + n]) % self.p for i in range(0, len(limbs), n)]

    def strained_doubles(self, rng):
        """One lane's limbs as integers; mostly at the bound, and often all of one sign."""
        signs, limbs = rng.choice([(1,), (-1,), (1, -1)]), []
        for low, high in zip(self.weights, self.weights[1:], strict=False):
            most = 2 ** (high - low - 1) + 2 ** (high - low - 21)
            limbs.append(
                rng.choice(signs) * (most - rng.choice([0, 1, rng.getrandbits(30)])) << low
            )
        return limbs

    def shared(self, peer, secret, mxcsr=DEFAULT_MXCSR):
        out = create_string_buffer(self.size)
        assert self.lib.shared(out, peer, secret, mxcsr) == mxcsr
        return out.raw


@pytest.fixture(scope="module")
def x25519():
    return Curve(0, MULX, "", "arith/curve25519/f25519_mulx.S")


@pytest.fixture(scope="module")
def x448():
    return Curve(1, GOLDILOCKS, "-DCURVE448")


@pytest.fixture(params=["x25519", "x448"])
def curve(request):
    return request.getfixturevalue(request.param)


def check_ladder(curve, kernel, scale_doubled, scale_added):
    rng = random.Random(1)
    for _ in range(1500):
        state, choice = curve.strained(rng, 5), rng.getrandbits(1)
        x2, z2, x3, z3, u = curve.values(state)
        expected = curve.step(*((x3, z3, x2, z2) if choice else (x2, z2, x3, z3)), u)
        kernel(state, (c_uint64 * 7)(choice), c_uint64(1))
        scales = [scale_doubled] * 2 + [scale_added] * 2
        assert curve.values(state) == [
            *(n * scale % curve.p for n, scale in zip(expected, scales, strict=True)),
            u,
        ]


@needs_kernels
def test_twin_step(curve):
    check_ladder(curve, curve.lib.ladder_twin, 1, 1)


@needs_kernels
def test_mulx_step(x25519):
    check_ladder(x25519, x25519.lib.ladder_mulx, 1, 1)


@needs_kernels
def test_fma_step(curve):
    check_ladder(curve, curve.lib.ladder_fma, -8, 2)


@needs_kernels
def test_mulx_loop_matches_its_twin(x25519):
    rng = random.Random(2)
    for steps in (2, 63, 64, 65, 128, 251):
        state = x25519.strained(rng, 5)
        twin, choices = type(state)(*state), rng.randbytes(32)
        x25519.lib.ladder_mulx(state, choices, c_uint64(steps))
        x25519.lib.ladder_twin(twin, choices, c_uint64(steps))
        assert x25519.values(state) == x25519.values(twin)


@needs_kernels
def test_fma_step_is_exact_at_the_limb_bounds(curve):
    rng, count = random.Random(3), curve.fma.limbs
    for _ in range(1500):
        lanes, u = [curve.strained_doubles(rng) for _ in range(4)], curve.strained_doubles(rng)
        now, after = rng.getrandbits(1), rng.getrandbits(1)
        limbs = (c_double * (4 * count))(*(lane[i] for i in range(count) for lane in lanes))
        broadcast = (c_double * (4 * count))(*(limb for limb in u for _ in range(4)))
        curve.lib.fma_step(limbs, broadcast, c_uint64(2 * now + after))

        first, second = (lanes[2:], lanes[:2]) if now else (lanes[:2], lanes[2:])
        (a, b), (d, c) = map(sum, first), map(sum, second)
        x2, z2, x3, z3 = curve.step(a + b, a - b, c + d, c - d, sum(u))
        z2, z3 = (-z2, -z3) if after else (z2, z3)
        # Each point above is twice its true size, so every quartic is 16 times.
        expected = [-4 * (x2 + z2), -4 * (x2 - z2), x3 - z3, x3 + z3]
        for lane, value in enumerate(expected):
            assert (16 * sum(map(int, limbs[lane::4])) - value) % curve.p == 0


@needs_kernels
def test_leaving_the_lanes(curve):
    rng, count, out = random.Random(4), curve.fma.limbs, create_string_buffer(curve.size)
    small = [[n] + [0] * (count - 1) for n in range(-20, 21)]
    for lane in small + [curve.strained_doubles(rng) for _ in range(300)]:
        limbs = (c_double * (4 * count))(*(limb for limb in lane for _ in range(4)))
        curve.lib.fma_lane_to_bytes(out, limbs)
        assert int.from_bytes(out.raw, "little") == sum(lane) % curve.p


@needs_kernels
@pytest.mark.parametrize("mxcsr", [0x3F80, 0x5F80, 0x7F80, 0x9FC0, 0x0000], ids=hex)
def test_floating_point_mode_is_ignored_and_kept(curve, mxcsr):
    rng = random.Random(5)
    peer, secret = rng.randbytes(curve.size), rng.randbytes(curve.size)
    assert curve.shared(peer, secret, mxcsr) == curve.shared(peer, secret)


@needs_kernels
def test_thousand_iterations_of_rfc_7748(curve):
    k = u = curve.comb.base.to_bytes(curve.size, "little")
    for _ in range(1000):
        k, u = curve.shared(u, k), k
    published = {
        32: "684cf59ba83309552800ef566f2f4d3c1c3887c49360e3875f2eb94d99532c51",
        56: "aa3b4749d55b9daf1e5b00288826c467274ce3ebbdd5c17b975e09d4"
        "af6c67cf10d087202db88286e2b79fceea3ec353ef54faa26e219f38",
    }
    assert k.hex() == published[curve.size]


@needs_kernels
def test_mulx_comb_step_matches_its_twin(x25519):
    rng = random.Random(6)
    for block in range(x25519.comb.blocks):
        for teeth in range(2**x25519.comb.teeth):
            point = x25519.strained(rng, 4)
            entry = b"".join(rng.randrange(x25519.p).to_bytes(32, "little") for _ in range(3))
            results = []
            for step in (x25519.lib.comb_kernel, x25519.lib.comb_twin):
                total, fetched = type(point)(*point), create_string_buffer(entry)
                step(total, fetched, block, c_uint64(teeth))
                results.append((x25519.values(total), fetched.raw))
            assert results[0] == results[1]


@needs_kernels
def test_every_comb_entry_agrees_with_the_ladder(curve):
    comb, out = curve.comb, create_string_buffer(curve.size)
    scalars = [comb.order]  # for X448 this is a clamped key, whose public key is at infinity
    for teeth in range(2**comb.teeth):
        bits = range(comb.teeth * comb.spacing * comb.blocks)
        scalars.append(sum((teeth >> (i // comb.spacing % comb.teeth) & 1) << i for i in bits))
    for n in scalars:
        secret = (n * comb.cofactor % 256**curve.size).to_bytes(curve.size, "little")
        curve.lib.public_key(out, secret)
        assert out.raw == curve.shared(comb.base.to_bytes(curve.size, "little"), secret)


@pytest.mark.parametrize("change", [{"bits": 270}, {"wrap": {0: 1023}}, {"a": 2**55}], ids=str)
def test_generator_refuses_what_might_round(change):
    with pytest.raises(InexactError):
        gen_xdh_fma.kernel(replace(gen_xdh_fma.CURVES[0], **change))
