"""A small table of text, laid out for the width at hand."""

from collections.abc import Iterator, Sequence
from typing import Literal

from sotu_tui.ui.text import Piece, fit, line

_LONGEST_NAME = 40


def grid(
    headings: Sequence[str],
    rows: Sequence[Sequence[Piece]],
    width: int,
    align: Literal["left", "right"] = "left",
) -> Iterator[Piece]:
    """A row of one cell is a heading. Columns that do not fit go on in a further table, never cut off."""
    full = [headings, *(row for row in rows if len(row) > 1)]
    sizes = [max(line(row[column]).cell_len for row in full) for column in range(len(headings))]
    sizes[0] = min(sizes[0], _LONGEST_NAME)
    for number, columns in enumerate(_column_groups(sizes, width)):
        if number:
            yield ""
        for row in (headings, *rows):
            if len(row) == 1:
                yield line(row[0], style="heading")
            else:
                cells = [
                    part for column in columns for part in ("  ", fit(row[column], sizes[column], align))
                ]
                yield line(fit(row[0], sizes[0]), *cells, style="muted" if row is headings else "")


def _column_groups(sizes: Sequence[int], width: int) -> list[list[int]]:
    groups: list[list[int]] = [[]]
    for column in range(1, len(sizes)):
        if groups[-1] and sizes[0] + sum(sizes[one] + 2 for one in (*groups[-1], column)) > width:
            groups.append([])
        groups[-1].append(column)
    return groups
