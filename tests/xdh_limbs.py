"""The limb layouts of the X25519 and X448 fields, and elements that strain their carries."""

from ctypes import c_uint64
from dataclasses import dataclass

P25519 = 2**255 - 19


@dataclass(frozen=True)
class Layout:
    p: int
    radix: int
    tight: tuple  # a strict bound for each limb
    loose: tuple

    def value(self, limbs):
        return sum(limb << (self.radix * i) for i, limb in enumerate(limbs))

    def limbs(self, n):
        size = len(self.tight)
        return (c_uint64 * size)(*((n >> (self.radix * i)) % 2**self.radix for i in range(size)))

    def strained(self, rng, bounds):
        """Limbs that are all at their bound, or each at an edge, or now and then random."""
        if rng.random() < 0.03:
            return (c_uint64 * len(bounds))(*(bound - 1 for bound in bounds))
        full = 2**self.radix
        edges = [0, 0, 1, 18, 19, 37, 38, full // 2 - 1, full // 2, full // 38, full]
        edges += [full - gap for gap in (1, 1, 1, 2, 18, 19, 20, 38)]
        picks = [
            min(bound - 1, rng.choice([*edges, bound, bound, rng.randrange(bound)]))
            for bound in bounds
        ]
        if rng.random() < 0.2:
            picks = [rng.randrange(bound) for bound in bounds]
        return (c_uint64 * len(bounds))(*picks)


def golden(bits):
    phi, radix = 2 ** (4 * bits), 2**bits
    return Layout(phi * phi - phi - 1, bits, (radix + 2**20,) * 8, (3 * radix + 2**20,) * 8)


RADIX51 = Layout(P25519, 51, (2**51 + 2**18,) * 5, (2**54,) * 5)
MULX = Layout(P25519, 64, (2**64, 2**64, 2**64, 2**63 + 2**18), (2**64,) * 4)
GOLDILOCKS = golden(56)
RIDINGHOOD = golden(60)
