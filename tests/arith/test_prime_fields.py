"""The fields that exist only for the comparison of primes, through their field_ops."""

import ctypes
import random
import tomllib

import pytest

import gen_barrett
from cbuild import ROOT, load_c, needs_cpu

PATHS = [
    pytest.param("", id="portable"),
    pytest.param("-mbmi2 -madx", id="adx", marks=needs_cpu("bmi2", "adx")),
]


class Operation(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("load", ctypes.CFUNCTYPE(None, ctypes.c_char_p)),
        ("run", ctypes.CFUNCTYPE(None, ctypes.c_long)),
        ("store", ctypes.CFUNCTYPE(None, ctypes.c_char_p)),
    )


class Field:
    def __init__(self, name, flags=""):
        about = tomllib.loads((ROOT / "fields" / name).with_name("field.toml").read_text())
        self.p, self.size = int(about["prime"], 16), about["bytes"]
        table = (Operation * 2).in_dll(load_c(f"fields/{name}/ops.c", flags=flags), "field_ops")
        self.operations = {each.name.decode(): each for each in table}

    def apply(self, name, *elements, repeats=1):
        operation, out = self.operations[name], ctypes.create_string_buffer(self.size)
        operation.load(b"".join(each.to_bytes(self.size, "little") for each in elements))
        operation.run(repeats)
        operation.store(out)
        return int.from_bytes(out.raw, "little")

    def check(self, bound):
        """Elements below the bound, with runs of ones and zeros, and products just past 0 mod p."""
        p, rng = self.p, random.Random(7)

        def patchy():
            words = (rng.choice([0, 1, 2**64 - 1, 2**63, rng.getrandbits(64)]) for _ in range(8))
            return sum(word << 64 * i for i, word in enumerate(words)) % bound

        edges = [0, 1, p - 1, p // 2, bound - 1, bound - 2]
        pairs = [(a, b) for a in edges for b in edges] + [(patchy(), patchy()) for _ in range(1500)]
        for _ in range(500):
            a = rng.randrange(1, p)
            near = rng.choice([-1, 1]) * rng.getrandbits(rng.choice([4, 10, 20, 64, 192]))
            pairs.append((a, near * pow(a, -1, p) % p))
        for a, b in pairs:
            assert self.apply("mul", a, b) == a * b % p
            assert self.apply("square", a) == a * a % p
        a, b = pairs[-1]
        assert self.apply("mul", a, b, repeats=999) == a * pow(b, 999, p) % p
        assert self.apply("square", a, repeats=999) == pow(a, 2**999, p)


@pytest.mark.parametrize("flags", PATHS)
@pytest.mark.parametrize("name", ["p512-569/fold", "p25519/fold"])
def test_folding_takes_any_words(name, flags):
    field = Field(name, flags)
    field.check(bound=256**field.size)


@pytest.mark.parametrize("flags", PATHS)
@pytest.mark.parametrize("name", ["random512/barrett", "random256/barrett"])
def test_barrett(name, flags):
    field = Field(name, flags)
    field.check(bound=field.p)


def test_ridinghood():
    field = Field("ridinghood/karatsuba")
    field.check(bound=field.p)


@pytest.mark.parametrize("p", [2**255 - 19, 2**255 + 95, 2**256 - 189])
def test_barrett_constants_are_refused_where_the_bounds_fail(p):
    with pytest.raises(ValueError, match="must lie well between"):
        gen_barrett.header(p)
