"""The coprocessor's microprogram.

The model schedules these routines, and tools/gen_rns.py writes them out as the tables that the C
code executes. Field elements are in Montgomery form: v stands for v / M modulo p.
"""

from dataclasses import dataclass
from typing import Literal

Operation = Literal["shared", "keypair"]

# Registers that are filled before the program starts. `unit` is the plain integer 1.
CONSTANTS = ("a", "b", "minus_4b", "one", "m_squared", "unit")


@dataclass(frozen=True)
class Reduce:
    """target = a sum of products, with one Montgomery reduction for the whole sum."""

    target: str
    products: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Combine:
    """target = a sum of small multiples, not reduced modulo p. It may be negative."""

    target: str
    terms: tuple[tuple[int, str], ...]


@dataclass(frozen=True)
class Load:
    """target = coordinate 0 or 1 of the host's point, by Horner's rule from its top word."""

    target: str
    coordinate: int


@dataclass(frozen=True)
class Store:
    """Hands the host a value in [0, 2p), lowest word first. The register is used up."""

    source: str


Instruction = Reduce | Combine | Load | Store
# The instructions of one group may share the pipeline; groups are issued in order.
Routine = tuple[tuple[Instruction, ...], ...]


def _reduce(target: str, *products: str) -> Reduce:
    pairs = (product.split("*") for product in products)
    return Reduce(target, tuple((left, right) for left, right in pairs))


def _combine(target: str, **multiples: int) -> Combine:
    return Combine(target, tuple((factor, name) for name, factor in multiples.items()))


# (P, Q) becomes (2P, P + Q), in the slides' five groups of 3, 2, 4, 2 and 2 reductions. The sum
# needs Q - P = (x, y), and is right for every such pair, the point at infinity (1 : 0) included.
_LADDER_STEP: Routine = (
    (
        _reduce("sum_a", "zp*xq", "xp*zq"),
        _reduce("sum_b", "xp*xq", "xp*xq"),
        _reduce("sum_c", "zp*zq", "zp*zq"),
    ),
    (
        _reduce("sum_d", "a*sum_a", "b*sum_c"),
        _combine("t0", sum_b=-1),
        _reduce("zq", "sum_a*sum_a", "t0*sum_c"),
    ),
    (
        _reduce("xq", "sum_b*sum_a", "sum_c*sum_d", "minus_x*zq"),
        _reduce("double_a", "xp*zp", "xp*zp"),
        _reduce("double_b", "xp*xp"),
        _reduce("double_c", "zp*zp"),
    ),
    (
        _reduce("double_d", "minus_4b*double_c"),
        _reduce("double_e", "a*double_c"),
        _combine("t0", double_c=-1),
    ),
    (
        _combine("t1", double_b=1, double_e=-1),
        _combine("t2", double_b=2, double_e=2),
        _reduce("xp", "double_a*double_d", "t1*t1"),
        _reduce("zp", "double_d*t0", "double_a*t2"),
    ),
)

# With P = (X : Z) and P + (x, y) = (X' : Z'), the ordinate of P is
#   (Z' (2b Z^2 + (aZ + xX)(xZ + X)) - X' (xZ - X)^2) / (2y Z^2 Z').
# This leaves both coordinates of P over that denominator, in xp and yp.
_RECOVER_Y: Routine = (
    (
        _reduce("t0", "x*zp"),
        _reduce("t1", "a*zp", "x*xp"),
        _reduce("t2", "b*zp", "b*zp"),
        _reduce("t3", "y*zp", "y*zp"),
    ),
    (
        _combine("t4", t0=1, xp=1),
        _combine("t0", t0=1, xp=-1),
        _reduce("t1", "t2*zp", "t1*t4"),
        _reduce("t0", "t0*t0"),
        _reduce("t3", "t3*zq"),
    ),
    (
        _combine("t4", xq=-1),
        _reduce("yp", "zq*t1", "t4*t0"),
        _reduce("xp", "xp*t3"),
        _reduce("power", "zp*t3"),
    ),
)

ROUTINES: dict[str, Routine] = {
    "convert_in": (
        (Load("x", 0), Load("y", 1)),
        (_reduce("x", "x*m_squared"), _reduce("y", "y*m_squared")),
    ),
    "curve_equation": (
        (_reduce("t0", "x*x", "a*one"), _combine("t1", y=-1)),
        (_reduce("result", "b*one", "t1*y", "x*t0"),),
    ),
    "ladder_start": (
        (
            _combine("minus_x", x=-1),
            _combine("xp", one=1),
            _combine("zp", one=0),
            _combine("xq", x=1),
            _combine("zq", one=1),
        ),
    ),
    "ladder_step": _LADDER_STEP,
    "take_z": ((_combine("result", zp=1), _combine("power", zp=1), _combine("inverse", one=1)),),
    "recover_y": _RECOVER_Y,
    # The exponent p - 2 is read from its low end, so that the two products are independent.
    "square": ((_reduce("power", "power*power"),),),
    "multiply_square": ((_reduce("inverse", "inverse*power"), _reduce("power", "power*power")),),
    "affine_x": ((_reduce("result", "xp*inverse"),),),
    "affine_y": ((_reduce("result", "yp*inverse"),),),
    "convert_out": ((_reduce("t0", "result*unit"),), (Store("t0"),)),
}


def instructions(routine: str) -> list[Instruction]:
    return [instruction for group in ROUTINES[routine] for instruction in group]


def sequence(prime: int, operation: Operation) -> list[str]:
    """The routines of one operation, in order. It is the same for every accepted key."""
    bits = prime.bit_length()
    ladder = ["ladder_start", *["ladder_step"] * bits, "take_z", "convert_out"]
    inversion = ["multiply_square" if (prime - 2) >> i & 1 else "square" for i in range(bits)]
    abscissa = [*inversion, "affine_x", "convert_out"]
    if operation == "shared":
        return ["convert_in", "curve_equation", "convert_out", *ladder, *abscissa]
    return ["convert_in", *ladder, "recover_y", *abscissa, "affine_y", "convert_out"]
