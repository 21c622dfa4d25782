"""Hamburg's question: what does a random prime cost, against one of special shape?"""

from dataclasses import dataclass

from dhbench.results.records import Timing
from dhbench.site.papers import (
    BarChart,
    Block,
    Figure,
    FigureTable,
    Heading,
    Missing,
    Results,
    Section,
    Text,
    Value,
    measured,
    measured_ratio,
    modelled,
    published,
)


@dataclass(frozen=True)
class FieldCode:
    name: str
    label: str
    code: str
    his_cycles: Figure | str = ""
    his_ratio: Figure | str = ""


ROWS = "shared rows"
RANDOM_512 = (
    FieldCode("random512/montgomery", "Random, Montgomery", ROWS, published(380, "380, estimated")),
    FieldCode("random512/barrett", "Random, Barrett", ROWS),
)
FOLD_512 = FieldCode(
    "p512-569/fold", "2^512 − 569", ROWS, published(212, "212, estimated"), published(1.8)
)
SPECIAL_512 = (
    FOLD_512,
    FieldCode("p521/schoolbook", "2^521 − 1, schoolbook", "C with intrinsics", published(222)),
    FieldCode(
        "p521/chunghasan",
        "2^521 − 1, Chung-Hasan",
        "C with intrinsics",
        published(167),
        published(2.3),
    ),
    FieldCode("p521/avx2", "2^521 − 1, vectors", "AVX2"),
    FieldCode("ridinghood/karatsuba", "Ridinghood, 480 bits", "C", published(122), published(3.1)),
    FieldCode("goldilocks/karatsuba", "Goldilocks, 448 bits", "C", published(122)),
)
RANDOM_256 = (
    FieldCode("random256/montgomery", "Random, Montgomery", ROWS),
    FieldCode("random256/barrett", "Random, Barrett", ROWS),
)
FOLD_256 = FieldCode("p25519/fold", "2^255 − 19", ROWS)
SPECIAL_256 = (
    FieldCode("p256/montgomery", "P-256", ROWS),
    FOLD_256,
    FieldCode("p25519/mulx", "2^255 − 19", "assembly"),
)

# A random prime's implementation, a special one's, and what else differs between them.
EXCHANGES = (
    ("brainpoolp512r1/montgomery", "nistp521/chunghasan", "9 more bits"),
    ("brainpoolp512r1/montgomery", "nistp521/schoolbook", "9 more bits"),
    ("brainpoolp256r1/montgomery", "nistp256/montgomery", "y is output too"),
    ("brainpoolp512r1/montgomery", "nistp521/avx2", "9 more bits, vector code"),
    ("brainpoolp512r1/montgomery", "curve448/goldilocks", "64 fewer bits, Montgomery ladder"),
    ("brainpoolp256r1/montgomery", "curve25519/mulx", "Montgomery ladder, assembly"),
)
# A field is timed when its primitive is selected whole.
WHOLE_PRIMITIVES = "brainpoolp256r1 brainpoolp512r1 curve25519 curve448 nistp256 nistp521"
TERMS = {
    "Special prime": "One close to a power of two, such as the pseudo-Mersenne 2^512 − 569, so "
    "that reducing a product is a few additions. Goldilocks is 2^448 − 2^224 − 1, and Ridinghood "
    "2^480 − 2^240 − 1.",
    "Random prime": "One with no such shape, as in the Brainpool curves.",
    "Montgomery, Barrett": "Two ways to reduce modulo any prime, each at the cost of about one "
    "more multiplication.",
    "Schoolbook, Chung-Hasan": "Multiplying every word by every word; and a three-way split that "
    "needs fewer word products.",
}


def section(results: Results) -> Section:
    finding = _finding(results)
    return Section(
        title="Special against random primes",
        source="Michael Hamburg, “Re: [Cfrg] Progress on curve recommendations for TLS WG”, "
        "message to the CFRG list, August 2014",
        year=2014,
        claim="A multiplication modulo a random 512-bit prime costs 1.8 to 3.1 times as much as "
        "one modulo a prime of special shape. He had no code for the random prime, and "
        "estimated it.",
        finding=finding,
        terms=TERMS,
        implementations=[name for *pair, _ in EXCHANGES for name in pair],
        blocks=[
            *([] if finding else [Missing("timings of the prime fields", WHOLE_PRIMITIVES)]),
            _large_fields(results),
            Text(
                "His cycles are for one multiplication on another CPU, so compare ratios. The 380 "
                "is his 180 + 90% of 222, and the 212 is Microsoft's 255 Sandy Bridge cycles, "
                "scaled. He thought 2.8 fairer than 3.1 once tuning is allowed for. He did not "
                "give his variant of Chung-Hasan; this one takes 54 word multiplications."
            ),
            BarChart(
                "One multiplication, 448 to 521 bits",
                results.unit,
                [
                    (entry.label, measured(results.field(entry.name, "mul")))
                    for entry in RANDOM_512 + SPECIAL_512
                ],
            ),
            _small_fields(results),
            Heading("The count of word multiplications"),
            _word_model(results),
            Heading("Whole exchanges"),
            *_exchanges(results),
        ],
    )


def _quickest(results: Results, entries: tuple[FieldCode, ...], operation: str) -> Timing | None:
    timings = [timing for entry in entries if (timing := results.field(entry.name, operation))]
    if not timings:
        return None
    # A noisy loser may be the true winner, which puts the choice in doubt.
    noisy = any(timing.noisy for timing in timings)
    return min(timings, key=lambda timing: timing.estimate).model_copy(update={"noisy": noisy})


def _cost(results: Results, special: FieldCode, operation: str = "mul") -> Figure | None:
    """A random prime of the same size class, by its quicker reduction, over the special prime."""
    random = RANDOM_512 if special in SPECIAL_512 else RANDOM_256
    return measured_ratio(
        _quickest(results, random, operation), results.field(special.name, operation)
    )


def _finding(results: Results) -> str:
    # His range covers these three.
    costs = [_cost(results, entry) for entry in SPECIAL_512 if entry.his_ratio]
    found = sorted((cost for cost in costs if cost), key=lambda cost: cost.value)
    if len(found) < len(costs):
        return ""
    return (
        f"Against the same three special primes, this run gives {found[0]} to {found[-1]}. The "
        "fairest pair is the random prime and 2^512 − 569, which share all code but the "
        f"reduction: {_cost(results, FOLD_512)}."
    )


def _timings(results: Results, entry: FieldCode) -> list[Value]:
    return [measured(results.field(entry.name, operation)) for operation in ("mul", "square")]


def _costs(results: Results, entry: FieldCode) -> list[Value]:
    if entry in RANDOM_512 + RANDOM_256:
        return ["", ""]
    return [_cost(results, entry, operation) for operation in ("mul", "square")]


def _large_fields(results: Results) -> FigureTable:
    return FigureTable(
        f"448 to 521 bits, in {results.unit}",
        [
            "Prime",
            "Code",
            "His Haswell cycles",
            "Multiply",
            "Square",
            "His ratio",
            "Ratio, multiply",
            "Ratio, square",
        ],
        [
            [e.label, e.code, e.his_cycles, *_timings(results, e), e.his_ratio, *_costs(results, e)]
            for e in RANDOM_512 + SPECIAL_512
        ],
        note="A ratio is the random prime's time, by its quicker reduction, over this prime's. "
        "Each time is the latency of one call in a dependent chain. “Shared rows” is one set of "
        "carry chains, in assembly on a CPU with BMI2 and ADX and in C elsewhere.",
    )


def _small_fields(results: Results) -> FigureTable:
    return FigureTable(
        f"255 and 256 bits, in {results.unit}",
        ["Prime", "Code", "Multiply", "Square", "Ratio, multiply", "Ratio, square"],
        [
            [entry.label, entry.code, *_timings(results, entry), *_costs(results, entry)]
            for entry in RANDOM_256 + SPECIAL_256
        ],
        note="He gave no figures at this size. The last line is tuned beyond the others.",
    )


def _word_model(results: Results) -> FigureTable:
    rows: list[list[Value]] = []
    for n, random, special in ((8, RANDOM_512[0], FOLD_512), (4, RANDOM_256[0], FOLD_256)):
        times = results.field(random.name, "mul"), results.field(special.name, "mul")
        ratio = modelled((2 * n * n + n) / (n * n + n), 2)
        rows.append([special.label, str(n), ratio, measured_ratio(*times)])
    return FigureTable(
        "A random prime by Montgomery over a pseudo-Mersenne prime, on n words",
        ["Special prime", "n", "(2n² + n) / (n² + n)", "Ratio, multiply"],
        rows,
        note="The formula is his, and gives about 1.9 for n = 8. It leaves out carries, loads and "
        "the call, which both sides pay.",
    )


def _exchanges(results: Results) -> list[Block]:
    rows: list[list[Value]] = [
        [
            f"`{random}` over `{special}`",
            measured_ratio(results.shared(random), results.shared(special)),
            measured(results.shared(random)),
            measured(results.shared(special)),
            other,
        ]
        for random, special, other in EXCHANGES
    ]
    text = (
        "He left open how squarings, sums and differences change the ratio. The first three pairs "
        "below run the same point formulas and windows, so they answer that. The others also "
        "change the instruction set or the curve's form, and do not measure the prime alone."
    )
    large, small = rows[0][1], rows[2][1]
    if large and small:
        text += (
            f" A shared secret on the random prime takes {large} times as long as on P-521 with "
            f"Chung-Hasan, and {small} times as long as on P-256."
        )
    blocks: list[Block] = [
        Text(text),
        FigureTable(
            f"One shared secret, in {results.unit}",
            ["Random over special prime", "Ratio", "Random", "Special", "Also differs"],
            rows,
        ),
    ]
    if any(row[1] is None for row in rows):
        names = dict.fromkeys(name for *pair, _ in EXCHANGES for name in pair)
        blocks.append(Missing("some of these exchanges", " ".join(names)))
    return blocks
