"""The geometry of a series' samples: a close-up histogram, and a row of marks for each process."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

from dhbench.records import GATES, KEPT, Round, Series, Timing
from dhbench.site.charts.scale import Scale
from dhbench.stats import kept_values

_BIN = 20
_HISTOGRAM_HEIGHT = 90
_ROW_HEIGHT = 10
# An interrupted sample can be a thousand times too long, and would squeeze the rest to a line.
_REACH = 2


@dataclass(frozen=True)
class Panel:
    height: int
    ticks: list[tuple[float, str]]
    # SVG paths, by their class in the style sheet.
    paths: dict[str, str]


@dataclass(frozen=True)
class SamplePlot:
    histogram: Panel
    rows: Panel
    # How many samples there were of each kind.
    tally: list[tuple[str, int]]
    off_scale: int
    choosing_rounds: int


def sample_plot(series: Series, timing: Timing) -> SamplePlot | None:
    quoted = [each for each in series.rounds if each.values and each.role == "quote"]
    choosing = [each for each in series.rounds if each.values and each.role == "choose"]
    if not quoted:
        return None
    every = [value for round_ in quoted + choosing for value in round_.values]
    gates = Counter("".join(round_.gates for round_ in quoted + choosing))
    repeats, estimate = series.repeats, timing.estimate
    whole = Scale.around(
        max(min(min(every) / repeats, estimate), estimate / _REACH),
        min(max(max(every) / repeats, estimate), estimate * _REACH),
    )
    low, high = whole.low * repeats, whole.high * repeats
    return SamplePlot(
        histogram=_histogram(quoted, repeats, timing),
        rows=_rows(quoted + choosing, repeats, timing, whole),
        tally=[(meaning, gates[gate]) for gate, meaning in GATES.items() if gates[gate]],
        off_scale=len([value for value in every if not low <= value <= high]),
        choosing_rounds=len(choosing),
    )


def _histogram(rounds: Sequence[Round], repeats: int, timing: Timing) -> Panel:
    kept = [value for round_ in rounds for value in kept_values(round_)]
    every = [value for round_ in rounds for value in round_.values]
    bulk = sorted(kept or every)
    tail = len(bulk) // 25
    scale = Scale.around(
        min(bulk[tail] / repeats, timing.low or timing.estimate),
        max(bulk[-1 - tail] / repeats, timing.high or timing.estimate),
    )
    kept_bins, all_bins = (
        Counter(x // _BIN for x in scale.places(values, repeats) if 0 < x < 1000)
        for values in (kept, every)
    )
    tallest = max(all_bins.values(), default=1)

    def bars(bins: Counter[int]) -> str:
        return "".join(
            f"M{column * _BIN} {_HISTOGRAM_HEIGHT}h{_BIN - 2}"
            f"v-{_HISTOGRAM_HEIGHT * count // tallest or 1}h-{_BIN - 2}z"
            for column, count in bins.items()
        )

    aside = Counter({column: n for column, n in all_bins.items() if n > kept_bins[column]})
    paths = {"bins-aside": bars(aside), "bins-kept": bars(kept_bins)}
    return _panel(_HISTOGRAM_HEIGHT, scale, timing, paths)


def _rows(rounds: Sequence[Round], repeats: int, timing: Timing, scale: Scale) -> Panel:
    paths = {"aside": "", "choosing": "", "kept": ""}
    step = min(_ROW_HEIGHT, 300 / len(rounds))
    for index, round_ in enumerate(rounds):
        y = round(6 + index * step)
        places = scale.places(round_.values, repeats)
        kept = [gate == KEPT for gate in round_.gates]
        dot, stroke = f" {y}h0", f" {y - 4}v8"
        kind = "kept" if round_.role == "quote" else "choosing"
        paths[kind] += "".join([f"M{x}{dot}" for x in set(compress(places, kept))])
        aside = {x for x, is_kept in zip(places, kept, strict=True) if not is_kept}
        paths["aside"] += "".join([f"M{x}{stroke}" for x in aside])
    return _panel(round(4 + len(rounds) * step), scale, timing, paths)


def _panel(height: int, scale: Scale, timing: Timing, paths: dict[str, str]) -> Panel:
    low, high = scale(timing.low or timing.estimate), scale(timing.high or timing.estimate)
    band, line = f"M{low} 0H{high}V{height}H{low}z", f"M{scale(timing.estimate)} 0V{height}"
    return Panel(height, scale.ticks(4), {"band": band, **paths, "estimate": line})
