"""Schroeppel, Orman and O'Malley's three claims, measured."""

from dataclasses import dataclass

from dhbench.site.papers import (
    BarChart,
    Block,
    Figure,
    FigureTable,
    Heading,
    Missing,
    Results,
    Section,
    Value,
    measured,
    measured_ratio,
)

THEIRS = "gf2-155/shiftxor"
TODAY = "gf2-155/clmul"
MULTIPLIERS = {
    THEIRS: "shift and xor, as in 1995",
    "gf2-155/window": "shift and xor, 4 bits at a time",
    TODAY: "carry-less instruction",
    "gf2-283/portable": "integer instruction",
    "gf2-283/clmul": "carry-less instruction",
}
INVERSIONS = {
    "invert/almost-inverse": "Almost inverse",
    "invert/itoh-tsujii": "Itoh–Tsujii",
    "invert/fermat": "Fermat",
    "invert/divsteps": "Divsteps",
}
SELECTORS = "ec2n155 sect283k1"
TERMS = {
    "Binary field": "GF(2^m): polynomials in u with one-bit coefficients. Adding is exclusive or. "
    "`gf2-155` and `gf2-283` are our code for m = 155 and m = 283.",
    "Almost inverse": "An inverse times a known power of u, which a second step divides out.",
    "Affine, projective": "An affine point is (x, y), and each point operation needs an inversion. "
    "A projective point carries a denominator, and needs more multiplications instead.",
    "Carry-less multiplier": "An instruction that multiplies such polynomials. The processors of "
    "1995 had none, so the paper shifts and xors.",
    "`ec2n155`, `modp1024`": "The paper’s field with its Oakley curve, and a 1024-bit prime group.",
    "`sect283k1`, `ffdhe3072`": "A binary curve and a prime group of today’s sizes.",
}


@dataclass(frozen=True)
class Matchup:
    curve: str
    integers: str
    # The curve's implementation in plain C.
    portable: str
    level: str


CONTESTS = (
    Matchup("ec2n155", "modp1024", "almostinverse", "76 and 80, weak"),
    Matchup("sect283k1", "ffdhe3072", "portable", "136 and 125"),
)


def section(results: Results) -> Section:
    return Section(
        title="Binary curves and the almost inverse",
        source="Richard Schroeppel, Hilarie Orman and Sean O’Malley, “Fast key exchange with "
        "elliptic curve systems”, University of Arizona, 1995",
        year=1995,
        claim="A new way to invert in a binary field, the almost inverse, costs only a few "
        "multiplications. Curve arithmetic that inverts at every step is then faster than the kind "
        "that avoids inversions, and key exchange on a curve over GF(2^155) is faster than "
        "Diffie-Hellman modulo a prime of like security. We quote none of the paper’s timings: "
        "our copy of it has lost them.",
        finding=_finding(results),
        terms=TERMS,
        implementations=["ec2n155/*", "modp1024/*", "sect283k1/*", "ffdhe3072/*"],
        blocks=[
            *_fields(results),
            Heading("Curve against integers"),
            *_exchanges(results),
        ],
    )


def _in_multiplications(results: Results, field: str, operation: str) -> Figure | None:
    return measured_ratio(results.field(field, operation), results.field(field, "mul"), 1)


def _affine_ratio(results: Results, field: str, operation: str) -> Figure | None:
    return measured_ratio(
        results.field(field, f"{operation}/affine"), results.field(field, f"{operation}/projective")
    )


def _finding(results: Results) -> str:
    sentences = []
    for field, setting in (
        (THEIRS, "With the paper’s shift-and-xor multiplication in GF(2^155)"),
        (TODAY, "With a carry-less multiplier"),
    ):
        inverse = _in_multiplications(results, field, "invert/almost-inverse")
        double = _affine_ratio(results, field, "point_double")
        add = _affine_ratio(results, field, "point_add")
        if inverse and double and add:
            sentences.append(
                f"{setting}, an almost inverse costs {inverse} multiplications; an affine doubling "
                f"takes {double} times as long as a projective one, and an addition {add} times."
            )
    for contest in CONTESTS:
        times = [
            results.shared(results.fastest(each)) for each in (contest.integers, contest.curve)
        ]
        if ratio := measured_ratio(times[0], times[1], 1):
            weak = ", both weak today" if contest == CONTESTS[0] else ""
            sentences.append(
                f"At their fastest, `{contest.integers}` takes {ratio} times as long as "
                f"`{contest.curve}`{weak}."
            )
    theirs, integers = results.shared("ec2n155/almostinverse"), results.fastest("modp1024")
    if ratio := measured_ratio(theirs, results.shared(integers), 1):
        sentences.append(
            f"The paper’s own method, in plain C, takes {ratio} times as long as `{integers}`."
        )
    return " ".join(sentences)


def _fields(results: Results) -> list[Block]:
    fields = [field for field in MULTIPLIERS if results.field(field, "mul")]
    if not fields:
        return [Missing("The cost of an inversion, and affine against projective", SELECTORS)]
    basic = ("add", "mul", "square", "reduce", "invert/almost-inverse")

    def inversion(field: str, operation: str) -> Value:
        offered = operation != "invert/divsteps" or field.endswith("/clmul")
        return _in_multiplications(results, field, operation) if offered else ""

    def points(field: str, operation: str) -> list[Value]:
        forms = (f"{operation}/affine", f"{operation}/projective")
        times = [measured(results.field(field, form)) for form in forms]
        return [*times, _affine_ratio(results, field, operation)]

    return [
        Heading("The cost of an inversion"),
        FigureTable(
            f"Field operations, in {results.unit}",
            ["Field", "Multiplier", "Add", "Multiply", "Square", "Reduce", "Almost inverse"],
            [
                [f"`{field}`", MULTIPLIERS[field]]
                + [measured(results.field(field, operation)) for operation in basic]
                for field in fields
            ],
            note="Latencies: each operation waits for the one before. Multiplying and squaring "
            "include the reduction, and the almost inverse includes its division by u^k.",
        ),
        FigureTable(
            "One inversion, in multiplications",
            ["Field", *INVERSIONS.values()],
            [[f"`{field}`", *(inversion(field, each) for each in INVERSIONS)] for field in fields],
            note="The almost inverse is variable-time. Fermat’s method raises to 2^m − 2 a bit at "
            "a time; Itoh and Tsujii’s does so with 10 multiplications for m = 155 and 11 for "
            "m = 283, and the same m − 1 squarings. Divsteps, Bernstein and Yang’s constant-time "
            "method of 2019, is what the carry-less implementations use.",
        ),
        Heading("Affine against projective"),
        FigureTable(
            f"Point operations, in {results.unit}",
            [
                "Field",
                *("Double, affine", "Double, projective", "Double, ratio"),
                *("Add, affine", "Add, projective", "Add, ratio"),
            ],
            [
                [f"`{field}`", *points(field, "point_double"), *points(field, "point_add")]
                for field in fields
            ],
            note="Below 1, affine wins. An affine operation is an almost inverse and 2 "
            "multiplications. The projective ones, in López and Dahab’s coordinates of 1998, take "
            "3 multiplications to double and 8 to add an affine point, besides squarings and a "
            "product by the curve’s small constant. They are cheaper than the projective formulas "
            "that the paper had to beat.",
        ),
    ]


def _exchanges(results: Results) -> list[Block]:
    blocks: list[Block] = []
    rows: list[list[Value]] = []
    bars: dict[str, Figure | None] = {}
    for contest in CONTESTS:
        best = results.fastest(contest.integers)
        pairs = {
            "fastest of each": (results.fastest(contest.curve), best),
            "curve in plain C": (f"{contest.curve}/{contest.portable}", best),
            "OpenSSL for both": (f"{contest.curve}/openssl", f"{contest.integers}/openssl"),
        }
        before = len(rows)
        for label, (curve, integers) in pairs.items():
            ours, theirs = results.shared(curve), results.shared(integers)
            if ours and theirs:
                row: list[Value] = [f"{contest.level}: {label}", measured_ratio(theirs, ours)]
                rows.append([*row, f"`{curve}`", measured(ours), f"`{integers}`", measured(theirs)])
                if contest == CONTESTS[1]:
                    bars |= {str(curve): measured(ours), str(integers): measured(theirs)}
        if len(rows) == before:
            what = f"`{contest.curve}` against `{contest.integers}`"
            blocks.append(Missing(what, f"{contest.curve} {contest.integers}"))
    if bars:
        ordered = sorted(bars.items(), key=lambda bar: bar[1].value if bar[1] else 0)
        blocks.insert(0, BarChart("One shared secret at today’s sizes", results.unit, ordered))
    if rows:
        table = FigureTable(
            f"One shared secret, in {results.unit}",
            [
                "Bits of security, and pairing",
                "Integers / curve",
                "Curve",
                "Curve’s time",
                "Integers",
                "Integers’ time",
            ],
            rows,
            note="Above 1, the curve wins. The sizes of the integer groups are this project’s "
            "choice, with exponents of 160 and 280 bits, and their code is GMP’s or OpenSSL’s "
            "assembly. The curves’ times include checking the peer’s point; an integer peer is "
            "checked only for its range.",
        )
        blocks.insert(0, table)
    return blocks
