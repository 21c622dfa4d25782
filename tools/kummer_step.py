"""One Kummer ladder step as exact arithmetic on vectors of four doubles, with proof of its bounds.

A lane holds one coordinate, modulo p = 2^127 - 1, as the sum of three limbs. These are multiples of
the units 1, 2^43 and 2^85; the unit after them is 2^127, which is 1 again. A limb's size is its
absolute value over the next unit.

A product of limbs does not fit a double, but fused multiply-adds split it exactly. Take a bias so
large that its last mantissa bit is the next unit. Then high = (a b + bias) - bias is a multiple of
that unit, and belongs to the next limb; and low = a b - high has size at most 1/2.

Sizes are tracked for the worst input, and a step that could round anywhere else is refused.
No value is ever subnormal, so the time does not depend on the data.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from avx2_program import Constant, Memory, Program, Value

UNITS = (1, 2**43, 2**85, 2**127)
WRAP = 2.0**-127
# Limb sizes that the step takes and leaves.
REDUCED = (0.501, 0.501, 0.501)
UNCARRIED = (28.0, 35.0, 44.0)

# Lanes hold y, x, t, z, and after one transform coordinates 2, 0, 3, 1 of H, up to sign.
OVER_IDENTITY = (57, -114, 418, 66)
OVER_DUAL = (1617, -833, 561, 2499)

# The one product whose arguments are too large for the usual bias splits at this many units.
COARSE = 4


def require(condition: bool, what: str) -> None:
    if not condition:
        raise ArithmeticError(f"the Kummer step is not exact: {what}")


@dataclass(frozen=True)
class Limb:
    value: Value
    # The greatest absolute value.
    bound: float


@dataclass(frozen=True)
class Quad:
    """Four field elements."""

    limbs: Sequence[Limb]

    def __post_init__(self) -> None:
        for k, limb in enumerate(self.limbs):
            require(limb.bound < 2**53 * UNITS[k], "a limb outgrows its mantissa")

    def within(self, sizes: Sequence[float]) -> bool:
        return all(limb.bound <= sizes[k] * UNITS[k + 1] for k, limb in enumerate(self.limbs))


def quad(values: Sequence[Value], sizes: Sequence[float]) -> Quad:
    return bounded(values, [size * unit for size, unit in zip(sizes, UNITS[1:], strict=True)])


def splat(name: str, number: float) -> Constant:
    return Constant(name, (number,) * 4)


def bias(k: int, grain: int = 1) -> Constant:
    """A sum with this rounds to `grain` of the unit after limb k."""
    return splat(
        f"bias{k}" + ("" if grain == 1 else f"x{grain}"), 3.0 * 2**51 * grain * UNITS[k + 1]
    )


def unbias(k: int) -> Constant:
    """Subtracted in place of bias(k), it also cancels the bias of the high part from below."""
    return splat(f"unbias{k}", float(3 * 2**51 * (UNITS[k + 1] - UNITS[k])))


# The products that make up one limb of a result.
Column = Sequence[tuple[Limb, Limb]]


def product_bounds(columns: Sequence[Column], grain: int = 1) -> list[float]:
    """Each limb gets its own column's low parts and the high part of the column below."""
    lows = [len(column) * grain * UNITS[k + 1] / 2 for k, column in enumerate(columns)]
    highs = [
        sum(a.bound * b.bound for a, b in column) + lows[k] for k, column in enumerate(columns)
    ]
    for k, high in enumerate(highs):
        require(high < 2**51 * grain * UNITS[k + 1], "a column outgrows its bias")
    return [lows[0] + highs[2] * WRAP, lows[1] + highs[0], lows[2] + highs[1]]


def bounded(values: Sequence[Value], bounds: Sequence[float]) -> Quad:
    return Quad([Limb(value, bound) for value, bound in zip(values, bounds, strict=True)])


class Step:
    """Field operations. Each docstring begins with the number of vector operations."""

    def __init__(self) -> None:
        self.program = Program()
        self.emit = self.program.emit

    def doubled(self, a: Limb) -> Limb:
        return Limb(self.emit("add", a.value, a.value), 2 * a.bound)

    def wrapped(self, a: Limb) -> Limb:
        return Limb(self.emit("mul", a.value, splat("wrap", WRAP)), a.bound * WRAP)

    def add_high(self, k: int, low: Value, highs: Sequence[Value]) -> Value:
        """1. Add the high part of the column below limb k."""
        if k == 0:
            return self.emit("fmadd", highs[2], splat("wrap", WRAP), low)
        return self.emit("add", low, highs[k - 1])

    def split(self, column: Column, start: Value, first_offset: Value) -> tuple[Value, list[Value]]:
        """3 a product. Give start plus the high parts, and each low part.

        The first low part is off by first_offset - start.
        """
        total, before, lows = start, first_offset, []
        for a, b in column:
            total = self.emit("fmadd", a.value, b.value, total)
            lows.append(self.emit("fmsub", a.value, b.value, self.emit("sub", total, before)))
            before = total
        return total, lows

    def sum_columns(self, columns: Sequence[Column]) -> Quad:
        """4 a product."""
        highs, lows = zip(
            *(self.split(column, bias(k), unbias(k)) for k, column in enumerate(columns)),
            strict=True,
        )
        values = []
        for k, (first, *rest) in enumerate(lows):
            value = self.add_high(k, first, highs)
            for low in rest:
                value = self.emit("add", value, low)
            values.append(value)
        return bounded(values, product_bounds(columns))

    def sum_large_columns(self, columns: Sequence[Column]) -> Quad:
        """39. A coarse bias does not fit in the next limb, so the last product subtracts it."""
        highs, lows = [], []
        for k, (*leading, (a, b)) in enumerate(columns):
            coarse = bias(k, COARSE)
            total, (first, second) = self.split(leading, coarse, coarse)
            last = self.emit("fmsub", a.value, b.value, coarse)
            third = self.emit("fmsub", a.value, b.value, self.emit("add", last, coarse))
            highs.append(self.emit("add", total, last))
            lows.append((first, second, third))
        values = [
            self.emit("add", self.add_high(k, self.emit("add", first, third), highs), second)
            for k, (first, second, third) in enumerate(lows)
        ]
        return bounded(values, product_bounds(columns, COARSE))

    def square(self, a: Quad) -> Quad:
        """27."""
        a0, a1, a2 = a.limbs
        twice0, twice1, wrapped2 = self.doubled(a0), self.doubled(a1), self.wrapped(a2)
        return self.sum_columns(
            [
                [(a0, a0), (twice1, wrapped2)],
                [(twice0, a1), (a2, wrapped2)],
                [(a1, a1), (twice0, a2)],
            ]
        )

    def scale(self, a: Quad, factors: Constant) -> Quad:
        """12. Multiply each lane by a small integer, which also reduces the limbs."""
        factor = Limb(factors, max(map(abs, factors.lanes)))
        highs, lows = [], []
        for k, limb in enumerate(a.limbs):
            biased = self.emit("fmadd", limb.value, factors, bias(k))
            highs.append(self.emit("sub", biased, bias(k)))
            lows.append(self.emit("fmsub", limb.value, factors, highs[k]))
        values = [self.add_high(k, low, highs) for k, low in enumerate(lows)]
        return bounded(values, product_bounds([[(limb, factor)] for limb in a.limbs]))

    def carry(self, a: Quad) -> Quad:
        """12. Reduce the limbs."""
        highs = [self.emit("add", limb.value, bias(k)) for k, limb in enumerate(a.limbs)]
        values = []
        for k, limb in enumerate(a.limbs):
            require(limb.bound < 2**50 * UNITS[k], "a limb leaves no room for a bias")
            raised = self.add_high(k, limb.value, highs)
            values.append(self.emit("sub", raised, self.emit("sub", highs[k], unbias(k))))
        one = Limb(splat("one", 1), 1)
        return bounded(values, product_bounds([[(limb, one)] for limb in a.limbs]))

    def hadamard(self, a: Quad) -> Quad:
        """12."""
        signs, values = Constant("signs", (1, 1, -1, -1)), []
        for limb in a.limbs:
            pairs = self.emit("addsub", limb.value, self.emit("swap_lanes", limb.value))
            values.append(self.emit("fmadd", pairs, signs, self.emit("swap_halves", pairs)))
        return bounded(values, [4 * limb.bound for limb in a.limbs])

    def select(self, a: Quad, b: Quad, mask: Memory) -> Quad:
        """4. Give b if the mask's top bit is set, else a."""
        lanes = self.emit("broadcast", mask)
        pairs = list(zip(a.limbs, b.limbs, strict=True))
        values = [self.emit("blend", x.value, y.value, lanes) for x, y in pairs]
        return bounded(values, [max(x.bound, y.bound) for x, y in pairs])


def product(a: Quad, b: Quad, b1_wrapped: Limb, b2_wrapped: Limb) -> list[Column]:
    a0, a1, a2 = a.limbs
    b0, b1, b2 = b.limbs
    return [
        [(a0, b0), (a2, b1_wrapped), (a1, b2_wrapped)],
        [(a0, b1), (a2, b2_wrapped), (a1, b0)],
        [(a0, b2), (a2, b0), (a1, b1)],
    ]


def ladder_step(peer: Sequence[Memory], flip: Memory) -> Program:
    """(D, S) becomes (2D, D + S), or (2S, D + S) if the top bit of flip is set.

    The sum is symmetric, so nothing is swapped. peer holds the reduced limbs of 1 / (D - S), then
    the upper two again, times WRAP.
    """
    step = Step()
    program = step.program
    state = program.inputs(6)
    double, total = quad(state[:3], REDUCED), quad(state[3:], UNCARRIED)
    over_peer = quad(peer[:3], REDUCED)
    peer_wrapped = [Limb(peer[2 + k], over_peer.limbs[k].bound * WRAP) for k in (1, 2)]
    over_dual = Constant("over_dual", OVER_DUAL)

    def stage(name: str) -> Step:
        program.stage = name
        return step

    double = stage("H(D)").hadamard(double)
    total = stage("H(S)").hadamard(total)
    wrapped = [stage("V = H(D) H(S)").wrapped(limb) for limb in double.limbs[1:]]
    v = step.sum_large_columns(product(total, double, *wrapped))
    u = stage("U = H(D) or H(S)").select(double, step.carry(total), flip)
    u = stage("U = U^2").square(u)
    v = stage("V = V / dual").scale(v, over_dual)
    v = stage("V = H(V)").hadamard(v)
    u = stage("U = U / dual").scale(u, over_dual)
    u = stage("U = H(U)").hadamard(u)
    v = stage("V = V^2").square(v)
    u = stage("U = U^2, again").square(u)
    total = stage("S = V / peer").sum_columns(product(v, over_peer, *peer_wrapped))
    double = stage("D = U / identity").scale(u, Constant("over_identity", OVER_IDENTITY))

    require(double.within(REDUCED) and total.within(UNCARRIED), "the results outgrow the inputs")
    program.outputs = [limb.value for limb in (*double.limbs, *total.limbs)]
    return program
