"""Choose two bases of moduli 2^r - e for a prime, and check the bounds that make them exact.

To extend a value from a base with product M, the Cox must find k = floor(sum of xi_i / m_i). It
adds only the top q bits of each xi_i, so its sum falls short by less than

    error = sum of (2^-q + e_i / 2^r).

The first extension starts from 0 and may give Q + M for Q, so its result is below (1 + error) M.
The second starts from 1/2, and is exact for values in [-(1/2 - error) M', M' / 2).
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from itertools import combinations
from math import gcd, prod

from dhbench.errors import UsageError
from dhbench.rns import program

# Every reduction leaves a value of magnitude below this many times p.
REDUCED = 2
HALF = Fraction(1, 2)


@dataclass(frozen=True)
class Bases:
    prime: int
    width: int
    first: tuple[int, ...]
    second: tuple[int, ...]
    cox_bits: int

    @property
    def channels(self) -> int:
        return len(self.first)

    @property
    def words_in(self) -> int:
        return -(-self.prime.bit_length() // self.width)

    @property
    def words_out(self) -> int:
        return -(-(REDUCED * self.prime).bit_length() // self.width)

    def offsets(self, base: Sequence[int]) -> list[int]:
        return [2**self.width - modulus for modulus in base]

    def cox_error(self, base: Sequence[int]) -> Fraction:
        truncation = Fraction(len(base), 2**self.cox_bits)
        return truncation + Fraction(sum(self.offsets(base)), 2**self.width)


def choose(prime: int, channels: int, width: int) -> Bases:
    """The largest pairwise coprime moduli, from 2^r down."""
    offsets: list[int] = []
    taken = prime
    for offset in range(_offset_limit(width)):
        if gcd(2**width - offset, taken) == 1:
            offsets.append(offset)
            taken *= 2**width - offset
        if len(offsets) == 2 * channels:
            return from_offsets(prime, width, offsets[:channels], offsets[channels:])
    raise UsageError(
        f"r = {width} is too small: it gives {len(offsets)} coprime pseudo-Mersenne moduli, "
        f"and two bases of n = {channels} need {2 * channels}"
    )


def from_offsets(prime: int, width: int, first: Sequence[int], second: Sequence[int]) -> Bases:
    """The bases with moduli 2^width - offset, and the narrowest Cox that serves them."""
    _check_moduli(prime, width, first, second)
    moduli = [tuple(2**width - offset for offset in base) for base in (first, second)]
    widest = Bases(prime, width, moduli[0], moduli[1], cox_bits=width)
    if fault := _broken_bound(widest):
        raise UsageError(fault)
    narrower = (replace(widest, cox_bits=bits) for bits in range(1, width + 1))
    return next(bases for bases in narrower if not _broken_bound(bases))


@cache
def largest_sum() -> int:
    """A bound on any sum of products that the microprogram reduces, in units of p^2."""
    size = dict.fromkeys(program.CONSTANTS, 1)
    largest = 0
    # In the second pass each routine meets the bounds that a pass through all of them leaves.
    for routine in [*program.ROUTINES] * 2:
        for instruction in program.instructions(routine):
            match instruction:
                case program.Reduce(target, products):
                    largest = max(largest, sum(size[u] * size[v] for u, v in products))
                    size[target] = REDUCED
                case program.Combine(target, terms):
                    size[target] = max(REDUCED, sum(abs(c) * size[v] for c, v in terms))
                case program.Load(target):
                    size[target] = 1
    return largest


def _offset_limit(width: int) -> int:
    """A Rower reduces by folding twice, which needs e below the square root of 2^r."""
    return 1 << width // 2


def _check_moduli(prime: int, width: int, first: Sequence[int], second: Sequence[int]) -> None:
    if len(first) != len(second):
        raise UsageError(
            f"the first base has {len(first)} moduli and the second {len(second)}: "
            "each Rower needs one of each"
        )
    named = [("first", offset) for offset in first] + [("second", offset) for offset in second]
    for base, offset in named:
        if not 0 <= offset < _offset_limit(width):
            raise UsageError(
                f"the {base} base's offset {offset} is not pseudo-Mersenne: "
                f"with r = {width} it must be from 0 to {_offset_limit(width) - 1}"
            )
        if gcd(2**width - offset, prime) != 1:
            raise UsageError(f"the {base} base's 2^{width} - {offset} is not coprime to p")
    for (base, offset), (other_base, other) in combinations(named, 2):
        if (factor := gcd(2**width - offset, 2**width - other)) != 1:
            raise UsageError(
                f"2^{width} - {offset} in the {base} base and 2^{width} - {other} in the "
                f"{other_base} base are not coprime: {factor} divides both"
            )
    if not first or first[0] != 0:
        raise UsageError(
            f"the first base must start with offset 0: conversion out reads words from 2^{width}"
        )


def _broken_bound(bases: Bases) -> str | None:
    p = bases.prime
    first_error, second_error = bases.cox_error(bases.first), bases.cox_error(bases.second)
    if max(first_error, second_error) >= HALF:
        return f"r = {bases.width} is too small: the Cox's estimate can be wrong by 1/2 or more"

    # A reduction gives (X + Qp) / M, which lies in [-X / M, X / M + (1 + error) p).
    largest = largest_sum() * p * p
    needed = largest / ((REDUCED - 1 - first_error) * p)
    if prod(bases.first) < needed:
        return _too_small("first", bases, needed)
    needed = max(REDUCED * p / HALF, Fraction(largest, prod(bases.first)) / (HALF - second_error))
    if prod(bases.second) < needed:
        return _too_small("second", bases, needed)
    return None


def _too_small(base: str, bases: Bases, needed: Fraction) -> str:
    return (
        f"the {base} base is too small: n = {bases.channels} moduli of r = {bases.width} bits "
        f"give {bases.channels * bases.width} bits, and this {bases.prime.bit_length()}-bit prime "
        f"needs {int(needed).bit_length()}; raise n or r"
    )
