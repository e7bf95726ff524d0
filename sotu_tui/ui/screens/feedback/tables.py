"""The summary and the benchmark, laid out for the width at hand."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len

from sotu_tui.tasks.feedback import outcomes
from sotu_tui.tasks.feedback.summary import RATE_HEADINGS
from sotu_tui.ui.text import Piece, fit, heading, line
from sotu_tui.workspace.review_session import FeedbackSummary

_LONGEST_NAME = 40


def summary_lines(summary: FeedbackSummary, width: int) -> Iterator[Piece]:
    groups = summary.labels.groups()
    if not groups:
        return
    rows: list[Sequence[str]] = []
    for title, group in groups.items():
        rows += [[title], *([name, *rates.cells()] for name, rates in group.items())]
    yield from grid(["", *RATE_HEADINGS.values()], rows, width)
    yield ""
    yield from ((caveat, "muted") for caveat in summary.labels.caveats())
    yield ""
    yield heading("Tracker outcomes", width)
    if summary.outcomes:
        yield from grid(outcomes.HEADINGS, [row.cells() for row in summary.outcomes], width)
    yield (outcomes.ASSOCIATION_ONLY if summary.outcomes else outcomes.NOTHING_LINKED, "muted")


def grid(headings: Sequence[str], rows: Sequence[Sequence[str]], width: int) -> Iterator[Piece]:
    """A row of one cell is a heading. Columns that do not fit go on in a further table, never cut off."""
    full = [headings, *(row for row in rows if len(row) > 1)]
    sizes = [max(cell_len(row[column]) for row in full) for column in range(len(headings))]
    sizes[0] = min(sizes[0], _LONGEST_NAME)
    for number, columns in enumerate(_column_groups(sizes, width)):
        if number:
            yield ""
        for row in (headings, *rows):
            if len(row) == 1:
                yield (row[0], "heading")
            else:
                cells = [part for column in (0, *columns) for part in (fit(row[column], sizes[column]), "  ")]
                yield line(*cells[:-1], style="muted" if row is headings else "")


def _column_groups(sizes: Sequence[int], width: int) -> list[list[int]]:
    groups: list[list[int]] = [[]]
    for column in range(1, len(sizes)):
        if groups[-1] and sizes[0] + sum(sizes[one] + 2 for one in (*groups[-1], column)) > width:
            groups.append([])
        groups[-1].append(column)
    return groups
