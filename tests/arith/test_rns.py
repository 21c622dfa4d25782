"""The RNS code against Python integers, and against the model that claims to describe it."""

import ctypes
import random
from math import prod

import pytest

from cbuild import load_c
from dhbench.rns import model, program, published
from dhbench.rns.bases import choose
from gen_rns import constants_header
from weierstrass_curves import CURVES, Curve

# Small enough to try every key. It has points with x = 0, and keys beyond its order.
TOY = Curve("toy", p=233, a=1, b=14, n=227, gx=5, gy=12)


class Coprocessor:
    def __init__(self, curve, bases, folder):
        self.curve, self.bases = curve, bases
        (folder / "rns_constants.h").write_text(constants_header(curve, bases))
        (folder / "api.h").write_text(
            f"#define CRYPTO_BYTES {curve.size}\n#define CRYPTO_PUBLICKEYBYTES {2 * curve.size}\n"
        )
        self.c = load_c("tests/arith/shims/rns.c", flags=f"-I{folder}")

    def residues(self, value):
        second = self.bases.second
        scaled = [value * pow(prod(second) // m, -1, m) % m for m in second]
        return [value % m for m in self.bases.first] + scaled

    def call(self, function, length, words):
        out = (ctypes.c_uint64 * length)()
        getattr(self.c, function)(out, (ctypes.c_uint64 * len(words))(*words))
        return list(out)

    def encode(self, *integers):
        return b"".join(each.to_bytes(self.curve.size, "big") for each in integers)

    def keypair(self, k):
        size = self.curve.size
        (ctypes.c_char * size).in_dll(self.c, "next_key").raw = self.encode(k)
        pk, sk = ctypes.create_string_buffer(2 * size), ctypes.create_string_buffer(size)
        return None if self.c.crypto_dh_keypair(pk, sk) else pk.raw

    def shared(self, k, point):
        out = ctypes.create_string_buffer(self.curve.size)
        return None if self.c.crypto_dh(out, self.encode(*point), self.encode(k)) else out.raw


@pytest.fixture(scope="module", params=published.SIZES)
def machine(request, tmp_path_factory):
    curve = CURVES[published.SIZES[request.param].primitive]
    return Coprocessor(curve, model.published_bases(request.param), tmp_path_factory.mktemp("rns"))


def estimated_quotient(x, bases):
    """Kawamura's first extension on integers: Q, or Q + M where the truncated sum falls short."""
    radix = prod(bases.first)
    quotient = -x * pow(bases.prime, -1, radix)
    words = [quotient * pow(radix // m, -1, m) % m for m in bases.first]
    carries = sum(word >> bases.width - bases.cox_bits for word in words) >> bases.cox_bits
    return sum(w * (radix // m) for w, m in zip(words, bases.first, strict=True)) - carries * radix


def test_reduction_is_exact_up_to_its_stated_bounds(machine):
    bases, p, rng = machine.bases, machine.curve.p, random.Random(1)
    radix = prod(bases.first)

    def factor(bound):
        edge = rng.choice([0, 1, bound - rng.getrandbits(20), rng.randrange(bound)])
        return rng.choice([-1, 1]) * edge

    cases = [[factor(4 * p), factor(4 * p), factor(2 * p), factor(2 * p)] for _ in range(300)]
    # These give quotients at both ends of their range, where the estimate matters most.
    cases += [[small, p, 0, 0] for small in range(-3, 4)]
    # The lowest result of all: a quotient of 0 under the most negative sum.
    halves = prod(bases.first[::2]), prod(bases.first[1::2])
    (u, v), (w, z) = ([bound // half * half for half in halves] for bound in (4 * p, 2 * p))
    cases.append([-u, v, -w, z])
    overshoots = negatives = 0
    for a, b, c, d in cases:
        x = a * b + c * d
        quotient = estimated_quotient(x, bases)
        expected, remainder = divmod(x + quotient * p, radix)
        assert remainder == 0
        assert abs(expected) < 2 * p
        words = [word for value in (a, b, c, d) for word in machine.residues(value)]
        assert machine.call("reduce", 2 * bases.channels, words) == machine.residues(expected)
        overshoots += quotient >= radix
        negatives += expected < 0
    assert overshoots and negatives


def test_conversions(machine):
    bases, p, rng = machine.bases, machine.curve.p, random.Random(2)
    edges = [0, 1, p - 1, p, 2 * p - 1, 2**bases.width - 1, 2**bases.width]
    for value in edges + [rng.randrange(2 * p) for _ in range(50)]:
        words = [(value >> bases.width * i) % 2**bases.width for i in range(bases.words_out)]
        assert machine.call("store", len(words), machine.residues(value)) == words
        if value < p:
            assert machine.call("load", 2 * bases.channels, words) == machine.residues(value)


@pytest.mark.parametrize("operation", ["shared", "keypair"])
def test_the_model_schedules_what_the_code_runs(machine, operation):
    curve = machine.curve
    k = random.Random(3).randrange(curve.n)
    x, y = curve.multiply(k, curve.base)
    multiplications = ctypes.c_long.in_dll(machine.c, "word_multiplications")
    multiplications.value = ctypes.c_size_t.in_dll(machine.c, "trace_length").value = 0
    if operation == "shared":
        assert machine.shared(k, curve.base) == machine.encode(x)
    else:
        assert machine.keypair(k) == machine.encode(x, y)

    trace = (ctypes.c_char * 2**16).in_dll(machine.c, "trace").value.decode().split()
    assert trace == program.sequence(curve.p, operation)
    figures = model.simulate(machine.bases, overhead=0, operation=operation)
    assert multiplications.value == figures.word_multiplications


def test_every_key_on_a_toy_curve(tmp_path):
    toy = Coprocessor(TOY, choose(TOY.p, 2, 20), tmp_path)
    multiples = [TOY.multiply(k, TOY.base) for k in range(TOY.n)]
    for k in range(256):
        point = multiples[k % TOY.n]
        assert toy.keypair(k) == (point and toy.encode(*point))
        for j in range(1, TOY.n, 5):
            point = multiples[j * k % TOY.n]
            assert toy.shared(k, multiples[j]) == (point and toy.encode(point[0]))
    for x in (0, 1, TOY.p - 1, TOY.p, 255):
        accepted = {y for y in range(256) if toy.shared(1, (x, y)) is not None}
        assert accepted == {point[1] for point in multiples[1:] if point[0] == x}
