"""The summary and the benchmark, laid out for the width at hand."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from sotu_tui.feedback import agreement, outcomes
from sotu_tui.feedback.history import spelled
from sotu_tui.feedback.summary import RATE_HEADINGS
from sotu_tui.operations.review.session import FeedbackSummary
from sotu_tui.ui.grid import grid
from sotu_tui.ui.text import Piece, heading, line

if TYPE_CHECKING:
    from sotu_tui.tasks.bench.report import BenchReport

_MOST_PAIRS = 6
_MOST_DISAGREEMENTS = 50


def summary_lines(summary: FeedbackSummary, width: int) -> Iterator[Piece]:
    groups = summary.labels.groups()
    if not groups:
        return
    yield from _agreement_lines(summary.agreement, width)
    tables = {
        title: [[name, *rates.cells()] for name, rates in group.items()] for title, group in groups.items()
    }
    # Headings of one width keep the columns of the tables in line.
    sizes = [
        max(map(len, column))
        for column in zip(*(row for rows in tables.values() for row in rows), strict=True)
    ]
    for title, rows in tables.items():
        yield from grid(list(map(str.ljust, [title, *RATE_HEADINGS.values()], sizes)), rows, width)
        yield ""
    yield from ((caveat, "muted") for caveat in summary.labels.caveats())
    yield from _disagreement_lines(summary.agreement, width)
    yield ""
    yield heading("Tracker outcomes", width)
    if summary.outcomes:
        yield from grid(outcomes.HEADINGS, [row.cells() for row in summary.outcomes], width)
    yield (outcomes.ASSOCIATION_ONLY if summary.outcomes else outcomes.NOTHING_LINKED, "muted")


def _agreement_lines(found: agreement.Agreement, width: int) -> Iterator[Piece]:
    if found.items:
        yield from found.describe()
        yield ""
        yield from grid(agreement.PAIR_HEADINGS, [pair.cells() for pair in found.pairs[:_MOST_PAIRS]], width)
        yield ""


def _disagreement_lines(found: agreement.Agreement, width: int) -> Iterator[Piece]:
    if found.disagreements:
        yield ""
        yield heading("Who disagreed", width)
    for one in found.disagreements[:_MOST_DISAGREEMENTS]:
        votes = ", ".join(f"{name} {spelled(rating)}" for name, rating in one.votes.items())
        outcome = (f"settled as {spelled(one.final)}", "muted") if one.final else ("open", "warn")
        yield line(f"{one.about}: {votes} · ", outcome)
    if rest := found.disagreements[_MOST_DISAGREEMENTS:]:
        yield (f"and {len(rest):,} more", "muted")


def benchmark_lines(report: "BenchReport", width: int) -> Iterator[Piece]:
    from sotu_tui.tasks.bench import tables

    yield from grid(*tables.scenario_table(report), width, "right")
    yield (tables.scenario_legend(report), "muted")
    for table in (tables.overall_table(report), tables.task_table(report)):
        yield ""
        yield from grid(*table, width, "right")
    yield ""
    yield from ((note, "muted") for note in tables.closing_notes(report))
