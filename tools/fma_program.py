"""Straight-line programs on vectors of four doubles, proved exact as they are built.

Each lane of each value carries a bound on its size and a power of two that divides it. An
operation whose result might not fit 53 bits raises InexactError. Only `split` and `split_dot`
round, and they return the rounding error too.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

Number = int | Fraction
TWO = Fraction(2)


class InexactError(ValueError):
    """Some input within the stated bounds might be rounded."""


@dataclass(frozen=True)
class Range:
    """The multiples of 2^grain that are at most `size` from zero."""

    size: Fraction
    grain: int

    def __add__(self, other: "Range") -> "Range":
        return Range(self.size + other.size, min(self.grain, other.grain))

    def __mul__(self, other: "Range") -> "Range":
        size = self.size * other.size
        return Range(size, self.grain + other.grain) if size else ZERO

    def __or__(self, other: "Range") -> "Range":
        return Range(max(self.size, other.size), min(self.grain, other.grain))

    def check(self) -> None:
        if self.size > TWO ** (self.grain + 53):
            raise InexactError(f"{float(self.size / TWO**self.grain):.3g} units exceed 53 bits")
        # A subnormal number would also take a time that depends on the data.
        if self.size and not (self.grain >= -1022 and self.size < TWO**1023):
            raise InexactError("a value leaves the range of normal doubles")


ZERO = Range(Fraction(0), 10_000)


def range_of(number: Number) -> Range:
    top, bottom = Fraction(number).as_integer_ratio()
    if bottom & (bottom - 1):
        raise InexactError(f"{number} is not a binary fraction")
    grain = (top & -top).bit_length() - bottom.bit_length()
    return Range(abs(Fraction(number)), grain) if top else ZERO


@dataclass(frozen=True, eq=False)
class Value:
    """`place` is where a value with no operands is found: a register or an address."""

    op: str
    operands: tuple["Value", ...]
    lanes: tuple[Range, ...]
    place: str = ""


class Program:
    def __init__(self) -> None:
        self.values: list[Value] = []
        self.constants: dict[tuple[float, ...], Value] = {}
        self._known: dict[tuple[str, tuple[Value, ...]], Value] = {}

    def emit(self, op: str, operands: Sequence[Value], lanes: Sequence[Range]) -> Value:
        key = op, tuple(operands)
        if key not in self._known:
            for lane in lanes:
                lane.check()
            self._known[key] = Value(op, key[1], tuple(lanes))
            self.values.append(self._known[key])
        return self._known[key]

    def constant(self, *numbers: Number) -> Value:
        """One number for all lanes, or one each."""
        numbers *= 4 // len(numbers)
        key = tuple(float(number) for number in numbers)
        if key not in self.constants:
            lanes = tuple(range_of(number) for number in numbers)
            for lane in lanes:
                lane.check()
            place = f".Lconstants+{32 * len(self.constants)}(%rip)"
            self.constants[key] = Value("input", (), lanes, place)
        return self.constants[key]

    def add(self, a: Value, b: Value) -> Value:
        return self.emit("add", (a, b), [x + y for x, y in zip(a.lanes, b.lanes, strict=True)])

    def mul(self, a: Value, b: Value) -> Value:
        return self.emit("mul", (a, b), [x * y for x, y in zip(a.lanes, b.lanes, strict=True)])

    def fma(self, a: Value, b: Value, c: Value) -> Value:
        lanes = [x * y + z for x, y, z in zip(a.lanes, b.lanes, c.lanes, strict=True)]
        return self.emit("fma", (a, b, c), lanes)

    def scale(self, a: Value, factor: Number, plus: Value | None = None) -> Value:
        """a * factor + plus."""
        if plus is None:
            return a if factor == 1 else self.mul(a, self.constant(factor))
        return self.add(a, plus) if factor == 1 else self.fma(a, self.constant(factor), plus)

    def shuffle(self, op: str, *operands: Value) -> Value:
        lanes = [lane for operand in operands for lane in operand.lanes]
        return self.emit(op, operands, [lanes[i] for i in SHUFFLES[op]])

    def select(self, a: Value, b: Value, signs: Value) -> Value:
        """b in the lanes where the sign is negative, otherwise a."""
        lanes = [x | y for x, y in zip(a.lanes, b.lanes, strict=True)]
        return self.emit("select", (a, b, signs), lanes)

    def _rounder(self, sizes: Sequence[Fraction], bit: int) -> tuple[Value, list[Range]]:
        """A constant whose neighbouring doubles are 2^bit apart, for as far as `sizes` reach."""
        if max(sizes) >= TWO ** (bit + 51):
            raise InexactError(f"{float(max(sizes) / TWO**bit):.3g} units are too many to round")
        rounder = self.constant(3 * TWO ** (bit + 51))
        return rounder, [Range(TWO ** (bit + 53), bit)] * 4

    def split(self, a: Value, bit: int) -> tuple[Value, Value]:
        """(high, low): a rounded to a multiple of 2^bit, and the rest."""
        half = TWO ** (bit - 1)
        sizes = [lane.size + half for lane in a.lanes]
        rounder, shifted = self._rounder(sizes, bit)
        total = self.emit("add", (a, rounder), shifted)
        high = self.emit("sub", (total, rounder), [Range(size, bit) for size in sizes])
        lanes = [Range(half, min(lane.grain, bit)) for lane in a.lanes]
        return high, self.emit("sub", (a, high), lanes)

    def split_dot(
        self, pairs: Sequence[tuple[Value, Value]], bit: int
    ) -> tuple[Value, list[Value]]:
        """(high, lows) that add up to the sum of the products, with high a multiple of 2^bit.

        One fused operation adds a product to a total that cannot hold bits below 2^bit. A second
        takes the total's change from the same product, which leaves exactly what was lost.
        """
        half = TWO ** (bit - 1)
        sizes = [sum((a.lanes[i] * b.lanes[i]).size + half for a, b in pairs) for i in range(4)]
        highs = [Range(Fraction(size), bit) for size in sizes]
        rounder, shifted = self._rounder([high.size for high in highs], bit)
        total, lows = rounder, []
        for a, b in pairs:
            before, total = total, self.emit("fma", (a, b, total), shifted)
            change = self.emit("sub", (before, total), highs)
            grains = [min((x * y).grain, bit) for x, y in zip(a.lanes, b.lanes, strict=True)]
            lows.append(self.emit("fma", (a, b, change), [Range(half, grain) for grain in grains]))
        return self.emit("sub", (total, rounder), highs), lows


# The source of each lane, counting through the first operand and then the second.
SHUFFLES = {
    "swap_pairs": (1, 0, 3, 2),
    "swap_halves": (2, 3, 0, 1),
    "evens": (0, 4, 2, 6),
    "odds": (1, 5, 3, 7),
    "join_halves": (0, 1, 6, 7),
}
