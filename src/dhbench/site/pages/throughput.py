"""Rankings by throughput, for primitives with an implementation that does many calls at once."""

from collections.abc import Iterator, Sequence

from dhbench.formats.standings import Standing, ranking
from dhbench.formats.text import UNIT_NAMES
from dhbench.results.entries import Entry
from dhbench.results.records import Timing, Unit
from dhbench.results.schemes import BATCH_SIZE
from dhbench.site import cells, links
from dhbench.site.machine import Machine
from dhbench.site.tables import Cell, Column, Table

_METHOD = (
    f"The time is one call's share of a batch of {BATCH_SIZE}, or that of a single call where there"
    " is no batch function. A batch has its own fastest flag set, among those of equal verdict."
)


def throughput_tables(machine: Machine, entries: Sequence[Entry]) -> Iterator[Table]:
    """The ranking of one primitive's implementations, which have one unit."""
    if not (standings := _standings([machine.contender(each).for_batches for each in entries])):
        return
    first = standings[0].entry
    longest = max(time.estimate for each in standings if (time := _time(each.entry)))
    rows = [
        [cells.place(each), *_cells(machine, each.entry, longest), cells.ratio(each.ratio)]
        for each in standings
    ]
    columns = [Column("Place"), *_columns(first.unit), Column("Ratio", True)]
    context = cells.context(machine.host, first.unit, primitive=first.primitive.name)
    yield Table("Throughput", columns, rows, _METHOD, context, "ranking", pinned=1)


def throughput_leaders(machine: Machine, unit: Unit) -> Iterator[Table]:
    """The first of each of those rankings."""
    rows = []
    for name, about in machine.primitives.items():
        best = (contender.for_batches for contender in machine.contenders[name].values())
        standings = _standings([entry for entry in best if entry.unit == unit])
        if standings and standings[0].place:
            link = links.implementations(machine.name, name)
            code, time, *rest = _cells(machine, standings[0].entry)
            rows.append([cells.primitive(about, link), time, code, *rest])
    if rows:
        first, second, *others = _columns(unit)
        columns = [Column("Primitive"), second, first, *others]
        note = f"The implementation that leads each ranking by throughput. {_METHOD}"
        yield Table("Throughput", columns, rows, note, cells.context(machine.host, unit))


def _time(entry: Entry) -> Timing | None:
    return entry.batch or entry.figure


def _standings(entries: Sequence[Entry]) -> list[Standing]:
    """Empty unless one has a batch, since the ranking would then repeat that by latency."""
    return ranking(list(filter(_time, entries)), _time) if any(e.batch for e in entries) else []


def _columns(unit: Unit) -> list[Column]:
    return [
        Column("Implementation"),
        Column(f"{UNIT_NAMES[unit].capitalize()} each", True, key="time"),
        Column("Per second", True),
        Column("Calls"),
        Column("Constant time"),
    ]


def _cells(machine: Machine, entry: Entry, longest: float = 0) -> list[Cell]:
    return [
        cells.implementation(machine, entry, with_verdict=False),
        cells.timing(_time(entry), longest=longest),
        cells.per_second(entry, _time(entry)),
        Cell("batch" if entry.batch else "single"),
        cells.verdict(machine, entry),
    ]
