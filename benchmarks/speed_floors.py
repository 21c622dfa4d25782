"""How far each shared secret is above the time that its multiplications alone would take."""

from collections.abc import Iterator, Sequence

from dhbench.formats.text import figure
from speed_contests import Tarball, time_of

CORE = "Zen 5"
# Cycles for which one instruction occupies that core's multiplier, timed on independent operands.
VECTOR, MULX, CARRYLESS = 0.5, 2 / 3, 2.0
COSTS = {
    "curve25519/ifma512": VECTOR,
    "curve25519/fma": VECTOR,
    "curve25519/mulx": MULX,
    "curve448/ifma": VECTOR,
    "gls254xs/vpclmul": CARRYLESS,
    "nistp256/ifma512": VECTOR,
    "nistp384/ifma": VECTOR,
    "secp256k1/folding": MULX,
}


def _rows(tarballs: Sequence[Tarball]) -> Iterator[list[str]]:
    """Each from the newest run that counted its multiplications."""
    for name, cost in COSTS.items():
        for tarball in (each for each in tarballs if each.core == CORE and name in each.timed):
            entry = tarball.timed[name]
            profile = entry.build.profile.get("shared")
            if profile and (count := profile.mix.get("multiplies")):
                floor, time = count * cost, time_of(entry)
                ratio = f"{time / floor:.2f}" + ", noisy" * entry.noisy
                yield [f"`{name}`", f"{count:,}", figure(floor), ratio, tarball.label]
                break


def floors(tarballs: Sequence[Tarball]) -> Iterator[str]:
    if rows := list(_rows(tarballs)):
        yield "| Ours | Multiplies | Floor, cycles | Time over floor | Run |"
        yield "|---|--:|--:|--:|---|"
        yield from (f"| {' | '.join(row)} |" for row in rows)
    else:
        yield f"No run on {CORE} has these counts."
