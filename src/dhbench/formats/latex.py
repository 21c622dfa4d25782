"""Grids as LaTeX tables that need no package."""

from collections.abc import Iterable

from dhbench.formats.grid import Grid
from dhbench.formats.text import one_line

_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        # At the start of a row, these would be read as arguments of the line break before it.
        **{character: f"{{{character}}}" for character in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "–": "--",
        "−": "$-$",
        "×": r"$\times$",
        "±": r"$\pm$",
        "≈": r"$\approx$",
        "≤": r"$\le$",
        "≥": r"$\ge$",
        "→": r"$\to$",
        "µ": r"$\mu$",
        **{raised: f"$^{digit}$" for digit, raised in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    }
)


def as_latex(grid: Grid) -> str:
    alignment = "".join("r" if numeric else "l" for numeric in grid.numeric)
    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{_escape(grid.title)}}}",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\hline",
        _row(grid.header),
        r"\hline",
        *map(_row, grid.rows),
        r"\hline",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _row(cells: Iterable[str]) -> str:
    return " & ".join(map(_escape, cells)) + r" \\"


def _escape(text: str) -> str:
    # Two hyphens in a compiler flag must not join into a dash.
    pieces = one_line(text).split("--")
    return "-{}-".join(piece.translate(_ESCAPES) for piece in pieces)
