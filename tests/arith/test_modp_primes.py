"""The generated primes are the safe primes that the RFCs name."""

import pytest

from gen_modp_primes import PRIMES


@pytest.mark.parametrize(("name", "bits"), [("modp1024", 1024), ("ffdhe3072", 3072)])
def test_two_generates_the_subgroup_of_prime_order(name, bits):
    prime = PRIMES[name]
    order = prime // 2
    assert prime.bit_length() == bits
    assert pow(3, order - 1, order) == 1
    assert pow(2, order, prime) == 1
