"""Guillermin's RNS coprocessor: the cycle-level model beside his slides."""

from functools import cache

from dhbench.rns import model, program
from dhbench.rns import published as slides
from dhbench.site.papers import (
    Block,
    ChartLine,
    Figure,
    FigureTable,
    Heading,
    LineChart,
    Missing,
    Results,
    Section,
    Text,
    Value,
    counted,
    derived,
    difference,
    modelled,
    published,
)

TERMS = {
    "RNS": "Residue number system: a large number is held as its remainders modulo n small moduli "
    "of r bits each. Sums and products then need no carries between them.",
    "Rower": "A multiply-and-accumulate unit that works modulo one of them. The design has n.",
    "Cox": "A small adder that estimates the correction which the Rowers need when they move a "
    "number to a second set of moduli, as every reduction does.",
    "Ladder step": "One doubling and one addition, done for each bit of the secret scalar.",
    "Multiprecision": "The usual form of a large number: a row of words, with carries.",
    "Stratix, ALM, LE, DSP": "Altera’s FPGA families, their units of logic, and their multipliers.",
}


def section(results: Results) -> Section:
    return Section(
        title="An RNS coprocessor",
        source="Nicolas Guillermin, “A high speed coprocessor for elliptic curve scalar "
        "multiplication over Fp”, slides, CHES 2010",
        year=2010,
        claim="An FPGA coprocessor that computes in a residue number system multiplies a point on "
        "any prime curve, with no need for a special prime, in "
        f"{min(row.milliseconds for row in slides.ROWS)} to "
        f"{max(row.milliseconds for row in slides.ROWS)} ms at {min(slides.SIZES)} to "
        f"{max(slides.SIZES)} bits. At 160 bits its multipliers idle for under 10% of the "
        "time, inversion takes under 10%, and converting the answer back under 3%.",
        finding=_finding(),
        terms=TERMS,
        implementations=["*/rns"],
        blocks=[
            _fit(),
            _times(),
            _chart(),
            Heading("His three claims"),
            *_claims(),
            Heading("Word multiplications"),
            *_multiplications(results),
            Heading("Area, and other designs"),
            *_hardware(),
        ],
    )


@cache
def _figures(bits: int, *, calibrated: bool = True) -> model.Figures:
    overhead = model.calibrated_overhead() if calibrated else 0
    return model.simulate(model.published_bases(bits), overhead=overhead)


def _errors(*, calibrated: bool) -> list[float]:
    return [
        _figures(row.bits, calibrated=calibrated).cycles / row.cycles - 1
        for row in slides.ROWS
        if not (calibrated and row == model.CALIBRATION_ROW)
    ]


def _finding() -> str:
    predicted = [abs(error) for error in _errors(calibrated=True)]
    return (
        "We have no FPGA, so we model his design cycle by cycle, on the program that our `rns` "
        "code runs in software. Fitted to one row of his table, the model predicts the other "
        f"{len(predicted)} within {max(predicted):.1%}. These are cycles of an FPGA design, and "
        "stand in no ranking with CPU cycles."
    )


def _fit() -> Text:
    fitted = model.CALIBRATION_ROW
    shortfalls = [-error for error in _errors(calibrated=False)]
    return Text(
        f"The bare schedule, on Rowers with a {slides.PIPELINE_DEPTH}-stage pipeline, falls "
        f"{min(shortfalls):.1%} to {max(shortfalls):.1%} short of his times. The one fitted "
        f"parameter makes that up: {model.calibrated_overhead()} extra cycles in each ladder step, "
        f"from the {fitted.bits}-bit {fitted.family} row. The slides do not say where such "
        "cycles go."
    )


def _times() -> FigureTable:
    rows: list[list[Value]] = []
    for row in slides.ROWS:
        size, figures = slides.SIZES[row.bits], _figures(row.bits)
        ours = modelled(figures.milliseconds(row.megahertz), 3)
        theirs = published(row.milliseconds)
        rows.append(
            [
                f"{row.family}, {row.bits} bits",
                f"{size.channels} × {size.width}",
                published(row.megahertz),
                derived(round(row.cycles, -2)),
                modelled(figures.cycles),
                theirs,
                ours,
                "fitted" if row == model.CALIBRATION_ROW else difference(ours, theirs),
            ]
        )
    return FigureTable(
        "One scalar multiplication",
        ["Design", "n × r", "MHz", "MHz × ms", "Cycles", "His ms", "ms", "Difference"],
        rows,
        note="He gives times to 0.01 ms, so his cycle counts are approximate. His two 192-bit "
        "rows have the same n and r but imply different counts; the model has one for both.",
    )


def _chart() -> LineChart:
    def line(label: str, *, calibrated: bool) -> ChartLine:
        cycles = {bits: _figures(bits, calibrated=calibrated).cycles for bits in slides.SIZES}
        return ChartLine(
            label, "modelled", [(bits, total / bits) for bits, total in cycles.items()]
        )

    his = [(row.bits, row.cycles / row.bits) for row in slides.ROWS]
    return LineChart(
        "Coprocessor cycles for each bit of the scalar",
        "bits in the prime",
        "cycles a bit",
        [
            ChartLine("His ten rows", "derived", his),
            line("Calibrated", calibrated=True),
            line("Bare schedule", calibrated=False),
        ],
    )


def _percent(share: float) -> Figure:
    return modelled(100 * share, 1, "%")


def _claims() -> list[Block]:
    def verdict(shares: list[float], limit: float) -> str:
        if max(shares) < limit:
            return "holds"
        return "does not hold" if min(shares) >= limit else "holds at some sizes"

    every = [_figures(bits) for bits in slides.SIZES]
    smallest = every[0]
    inversion = [figures.share("inversion") for figures in every]
    conversion = [figures.share("conversion_out") for figures in every]
    lines = [
        ("Idle, in a ladder step", 10, [figures.ladder_idle_share for figures in every]),
        ("Idle, in the whole operation", 10, [figures.idle_share for figures in every]),
        ("Inversion", 10, inversion),
        ("Conversion out", 3, conversion),
    ]
    rows: list[list[Value]] = [
        [
            label,
            published(limit, f"under {limit}%" + (" at 160 bits" if "Idle" in label else "")),
            *map(_percent, shares),
        ]
        for label, limit, shares in lines
    ]
    return [
        Text(
            f"In the model, his bound on idle cycles {verdict([smallest.ladder_idle_share], 0.1)} "
            "for the ladder step, which that slide is about, and "
            f"{verdict([smallest.idle_share], 0.1)} for the whole operation. His bound on "
            f"inversion {verdict(inversion, 0.1)}: it takes {min(inversion):.1%} to "
            f"{max(inversion):.1%}. His bound on conversion out {verdict(conversion, 0.03)}."
        ),
        FigureTable(
            "Shares of the cycles",
            ["Share", "His claim", *(f"{bits} bits" for bits in slides.SIZES)],
            rows,
            note="Idle shares leave out the fitted cycles; were they all idle, the whole operation "
            f"would idle for {1 - smallest.busy / smallest.cycles:.1%} at 160 bits. The other "
            "shares are of the calibrated total, and depend on the assumption that the fitted "
            "cycles belong to the ladder. Conversion out runs three times: for the test of the "
            "peer's point, the test for infinity, and the answer.",
        ),
    ]


def _multiplications(results: Results) -> list[Block]:
    step = [
        each for each in program.instructions("ladder_step") if isinstance(each, program.Reduce)
    ]
    # A product that appears twice is a doubling, for which multiprecision only adds.
    products = sum(len(set(each.products)) for each in step)

    def in_one(routine: str, size: slides.CurveSize) -> Figure | None:
        name = f"{size.primitive}/rns"
        words, calls = results.count(name, f"{routine}/word_mul"), results.count(name, routine)
        return counted(words / calls if words and calls else None)

    rows: list[list[Value]] = []
    for size in slides.SIZES.values():
        n = size.channels
        rows.append(
            [
                f"{size.bits} bits, n = {n}",
                derived(2 * n * n + n),
                derived(2 * n * n + 4 * n),
                in_one("square", size),
                modelled(products * n * n + len(step) * (n * n + n)),
                in_one("ladder_step", size),
            ]
        )
    blocks: list[Block] = [
        Text(
            "A multiplication with its reduction takes 2n² + n word multiplications in "
            "multiprecision and 2n² + 4n in RNS. RNS gains elsewhere: the n Rowers pass no "
            "carries, and each further product under the same reduction takes 2n against n²."
        ),
        FigureTable(
            "Word multiplications in one field multiplication, and in one ladder step",
            [
                "Size",
                "Multiprecision, 2n² + n",
                "RNS, 2n² + 4n",
                "`rns`",
                "Step, multiprecision",
                "Step, `rns`",
            ],
            rows,
            note=f"Words have r bits on both sides. A multiprecision step is {products} products "
            f"at n² and {len(step)} reductions at n² + n. An RNS step includes its sums and "
            "differences, which pass through the multiplier. As in his formula, products by a "
            "modulus's small offset are not counted.",
        ),
    ]
    if any(value is None for row in rows for value in row):
        blocks.append(Missing("counts of the `rns` code", "'brainpool*/rns'"))
    return blocks


def _hardware() -> list[Block]:
    areas: list[list[Value]] = [
        [f"{row.family}, {row.bits} bits", row.device, _area(row.area), published(row.dsp_blocks)]
        for row in slides.ROWS
    ]
    designs: list[list[Value]] = [
        [
            each.author,
            each.curve,
            published(each.milliseconds, f"{each.milliseconds:.2f}"),
            published(each.megahertz),
            f"{each.family} {each.device}",
            _area(each.area),
        ]
        for each in slides.COMPARISON
    ]
    return [
        FigureTable(
            "His area figures",
            ["Design", "Device", "Logic", "DSP blocks"],
            areas,
            note="The model says nothing about area or clock.",
        ),
        FigureTable(
            "His comparison with other FPGA designs",
            ["Author", "Curve bits, prime", "ms", "MHz", "Device", "Logic"],
            designs,
            note="As on his slide, which gives 6,203 ALM for 160 bits where his table of results "
            "gives 5,896. Logic is counted in each family's own unit.",
        ),
    ]


def _area(text: str) -> Figure:
    return published(int(text.split()[0].replace(",", "")), text)
