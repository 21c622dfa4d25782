"""The geometry of a series' samples: a histogram over one row of marks for each process."""

from collections import Counter
from dataclasses import dataclass

from dhbench.records import GATES, KEPT, Series, Timing
from dhbench.site.charts.scale import Scale

_BIN = 10
_HISTOGRAM_HEIGHT = 70
_ROW_HEIGHT = 10
# An interrupted sample can be a thousand times too long, and would squeeze the rest to a line.
_REACH = 2


@dataclass(frozen=True)
class SamplePlot:
    height: int
    ticks: list[tuple[float, str]]
    # SVG paths, by their class in the style sheet.
    paths: dict[str, str]
    # How many samples there were of each kind.
    tally: list[tuple[str, int]]
    off_scale: int
    choosing_rounds: int


def sample_plot(series: Series, timing: Timing) -> SamplePlot | None:
    rounds = sorted((r for r in series.rounds if r.values), key=lambda r: r.role == "choose")
    if not rounds:
        return None
    every = [value / series.repeats for round_ in rounds for value in round_.values]
    near = [v for v in every if timing.estimate / _REACH <= v <= timing.estimate * _REACH]
    scale = Scale.around(min([*near, timing.estimate]), max([*near, timing.estimate]))

    marks: dict[str, list[str]] = {"kept": [], "choosing": [], "aside": []}
    kept_bins, all_bins = Counter[int](), Counter[int]()
    step = min(_ROW_HEIGHT, 300 / len(rounds))
    places = iter(map(scale, every))
    for index, round_ in enumerate(rounds):
        y = round(_HISTOGRAM_HEIGHT + 12 + index * step)
        quoted = round_.role == "quote"
        for gate, x in zip(round_.gates, places, strict=False):
            if gate == KEPT:
                marks["kept" if quoted else "choosing"].append(f"M{x} {y}h0")
            else:
                marks["aside"].append(f"M{x} {y - 4}v8")
            if quoted:
                column = min(x, 999) // _BIN
                all_bins[column] += 1
                kept_bins[column] += gate == KEPT

    height = round(_HISTOGRAM_HEIGHT + 14 + len(rounds) * step)
    low, high = scale(timing.low or timing.estimate), scale(timing.high or timing.estimate)
    tallest = max(all_bins.values(), default=1)
    gates = Counter("".join(round_.gates for round_ in rounds))
    return SamplePlot(
        height=height,
        ticks=scale.ticks(4),
        paths={
            "band": f"M{low} 0H{high}V{height}H{low}z",
            "bins-aside": _bars(all_bins, tallest),
            "bins-kept": _bars(kept_bins, tallest),
            **{kind: "".join(dict.fromkeys(parts)) for kind, parts in marks.items()},
            "estimate": f"M{scale(timing.estimate)} 0V{height}",
        },
        tally=[(meaning, gates[gate]) for gate, meaning in GATES.items() if gates[gate]],
        off_scale=sum(not scale.low <= value <= scale.high for value in every),
        choosing_rounds=sum(round_.role == "choose" for round_ in rounds),
    )


def _bars(bins: Counter[int], tallest: int) -> str:
    return "".join(
        f"M{column * _BIN} {_HISTOGRAM_HEIGHT}h{_BIN - 1}"
        f"v-{max(round(_HISTOGRAM_HEIGHT * count / tallest), 1)}h-{_BIN - 1}z"
        for column, count in bins.items()
        if count
    )
