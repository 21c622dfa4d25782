"""Tables as pages show them, and the same tables as files to download."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from dhbench.formats.grid import Grid
from dhbench.formats.latex import as_latex
from dhbench.formats.machine import as_csv

Datum = str | float | bool | None


@dataclass(slots=True)
class Cell:
    text: str = ""
    # What the cell sorts by, and what a download holds in place of the text.
    value: float | None = None
    href: str = ""
    # A second, smaller line.
    detail: str = ""
    marks: Sequence[str] = ()
    style: str = ""
    # The share of the cell's width to draw as a bar.
    bar: float | None = None
    # Fields that a download holds instead of the value, by the suffix of their names.
    data: Mapping[str, Datum] | None = None


@dataclass(frozen=True)
class Column:
    title: str
    numeric: bool = False
    marks: Sequence[str] = ()
    # The name of its field in downloads, if not the title in lower case.
    key: str = ""


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    # What holds for every row, such as the machine and the unit. Downloads repeat it in each.
    context: Mapping[str, Datum] = field(default_factory=dict)
    style: str = ""


def downloads(table: Table) -> dict[str, str]:
    """File contents by extension."""
    keys = _keys(table)
    records = [_record(table, keys, row) for row in table.rows]
    names = list(dict.fromkeys(name for record in records for name in record))
    # The fields of one column stand together, even those that only a late row has.
    names.sort(key=lambda name: name[0])
    header = [name for _, name in names]
    rows = [[record.get(name) for name in names] for record in records]
    objects = (json.dumps(dict(zip(header, row, strict=True))) for row in rows)
    return {
        # Without the byte order mark, Excel misreads UTF-8.
        "csv": _marked_if_needed(as_csv(header, rows)),
        "json": "[\n" + ",\n".join(objects) + "\n]\n",
        "tex": as_latex(_grid(table)),
    }


def _marked_if_needed(text: str) -> str:
    return text if text.isascii() else "\ufeff" + text


def _keys(table: Table) -> list[str]:
    keys: list[str] = []
    for column in table.columns:
        key = column.key or re.sub(r"\W+", "_", column.title.lower()).strip("_") or "name"
        while key in keys or key in table.context:
            key += "_"
        keys.append(key)
    return keys


def _record(table: Table, keys: list[str], row: Sequence[Cell]) -> dict[tuple[int, str], Datum]:
    record: dict[tuple[int, str], Datum] = {(-1, key): v for key, v in table.context.items()}
    for index, (key, column, cell) in enumerate(zip(keys, table.columns, row, strict=True)):
        if cell.data is not None:
            for suffix, datum in cell.data.items():
                record[index, f"{key}_{suffix}" if suffix else key] = datum
        elif cell.text or cell.value is not None:
            record[index, key] = cell.text if cell.value is None else cell.value
        if cell.marks or column.marks:
            record[index, f"{key}_marks"] = ", ".join([*column.marks, *cell.marks])
    return record


def _grid(table: Table) -> Grid:
    def marked(text: str, marks: Sequence[str]) -> str:
        return f"{text} ({', '.join(marks)})" if marks else text

    context = ", ".join(str(value) for value in table.context.values())
    return Grid(
        f"{table.title} ({context})" if context else table.title,
        [marked(column.title, column.marks) for column in table.columns],
        [column.numeric for column in table.columns],
        [
            [marked(f"{c.text} [{c.detail}]" if c.detail else c.text, c.marks) for c in row]
            for row in table.rows
        ],
    )
