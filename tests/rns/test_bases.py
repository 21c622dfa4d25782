import random
from fractions import Fraction
from itertools import combinations
from math import gcd, prod

import pytest

from dhbench.errors import UsageError
from dhbench.rns import published
from dhbench.rns.bases import choose, from_offsets, largest_sum

P160 = published.SIZES[160].prime


@pytest.mark.parametrize("seed", range(20))
def test_chosen_bases_are_coprime_and_the_cox_stays_within_its_error(seed):
    rng = random.Random(seed)
    prime = rng.choice([2**127 - 1, 2**255 - 19, 2**521 - 1, P160])
    width = rng.randrange(20, 65)
    bases = choose(prime, -(-(prime.bit_length() + 7) // width), width)
    assert all(gcd(a, b) == 1 for a, b in combinations((prime, *bases.first, *bases.second), 2))
    for base in (bases.first, bases.second):
        cut = width - bases.cox_bits
        # Dropped bits of all ones are the worst case.
        words = [min(rng.randrange(m) | (1 << cut) - 1, m - 1) for m in base]
        exact = sum(Fraction(word, m) for word, m in zip(words, base, strict=True))
        estimate = Fraction(sum(word >> cut for word in words), 2**bases.cox_bits)
        assert 0 <= exact - estimate < bases.cox_error(base) < Fraction(1, 2)
    assert prod(bases.first) > largest_sum() * prime
    assert prod(bases.second) > 4 * prime


def test_the_largest_sum_is_the_doubling_s():
    # A'D' + (B' - E')^2, with each reduced value below 2p.
    assert largest_sum() == 2 * 2 + 4 * 4


def test_the_smallest_base_that_is_accepted():
    # P160 is 0.91 * 2^160, so a product of 20p needs 165 bits.
    assert choose(P160, 5, 33).channels == 5
    with pytest.raises(UsageError, match=r"first base is too small.* give 164 bits.* needs 165"):
        choose(P160, 4, 41)


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        ([0, 1, 3, 5, 9], [11, 15, 21, 23, 2], "2 in the second base are not coprime: 2 divides"),
        ([0, 1, 3, 5, 5], [11, 15, 21, 23, 33], "5 in the first base are not coprime"),
        ([0, 1], [3], "first base has 2 moduli and the second 1"),
        ([0, 1], [3, 2**17], "offset 131072 is not pseudo-Mersenne"),
        ([0, -1], [3, 5], "offset -1 is not pseudo-Mersenne"),
        ([1, 0], [3, 5], "must start with offset 0"),
        ([0, 1], [3, 5], "first base is too small"),
    ],
)
def test_a_bad_base_is_refused_by_name(first, second, cause):
    with pytest.raises(UsageError, match=cause):
        from_offsets(P160, 34, first, second)


def test_a_modulus_may_not_share_the_prime():
    with pytest.raises(UsageError, match="second base's 2\\^31 - 1 is not coprime to p"):
        from_offsets(2**31 - 1, 31, [0, 3], [1, 5])
    assert 2**31 - 1 not in choose(2**31 - 1, 2, 31).first
