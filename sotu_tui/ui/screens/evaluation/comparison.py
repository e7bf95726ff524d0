"""A report against its baseline: each metric's change, and the queries fixed and broken."""

from collections.abc import Iterator

from rich.text import Text
from textual.containers import Container

from sotu_tui.evaluation.cases import ReportCase
from sotu_tui.evaluation.catalog_changes import Link
from sotu_tui.evaluation.compare import CasePair, Change, Comparison, format_p
from sotu_tui.evaluation.metric_names import METRICS
from sotu_tui.ui.grid import grid
from sotu_tui.ui.text import Piece, fit, line, told_apart
from sotu_tui.ui.widgets.line_list import LineList
from sotu_tui.ui.widgets.text_panel import TextPanel

_VERDICT_STYLES = {"b": "good strong", "a": "bad strong", None: "strong"}
_WINNERS: dict[str | None, Piece] = {"b": ("▲", "good"), "a": ("▼", "bad"), None: ""}


class ComparisonView(Container):
    def __init__(self) -> None:
        self.metrics = TextPanel("Change", id="change")
        self.main: LineList[CasePair] = LineList(
            "Queries", self._row, id="changed-queries", classes="listing"
        )
        self.shown_metrics: list[str] = []
        self._broken_ids: set[str] = set()
        self._names: tuple[str, ...] = ()
        self._links: dict[str, list[Link]] = {}
        super().__init__(self.metrics, self.main, classes="view")

    def show(self, comparison: Comparison, baseline: str) -> None:
        fixed, broken = comparison.fixed, comparison.broken
        self._broken_ids = {after.id for _, after in broken}
        self._names = tuple(dict.fromkeys(", ".join(after.expected) for _, after in [*broken, *fixed]))
        self._links = comparison.broken_by
        self.shown_metrics = [name for name, each in comparison.metrics.items() if each.change is not None]
        self.metrics.label(f"Change at K={comparison.k}", caption=(f"A {baseline} → B this report", "muted"))
        self.metrics.show(lambda width: _metric_lines(comparison, width))
        counts = line((f"✗ {len(broken):,} broken", "bad" if broken else "muted"), "  ")
        self.main.label(note=line(counts, (f"✓ {len(fixed):,} fixed", "good" if fixed else "muted")))
        self.main.show([*broken, *fixed], empty="No query was fixed or broken.")

    def show_nothing(self, why: str) -> None:
        self.metrics.label("Change", caption="")
        self.metrics.show([], empty=why)
        self.main.label(note="")
        self.main.show([], empty="The queries that were fixed or broken appear here.")

    def _row(self, pair: CasePair, width: int) -> Text:
        before, after = pair
        mark = ("✗", "bad") if after.id in self._broken_ids else ("✓", "good")
        moved = fit((f"{_rank(before)} → {_rank(after)}", "muted"), 11)
        name, room = ", ".join(after.expected), min(26, width // 3)
        return line(
            mark,
            " ",
            moved,
            fit(told_apart(self._names, room).get(name, name), room),
            "  ",
            after.query or after.id,
            *((f"  {link.text}", "warn") for link in self._links.get(after.id, ())),
        )


def _rank(case: ReportCase) -> str:
    return str(case.placement.deciding_rank(case.gold) or "none")


def _metric_lines(comparison: Comparison, width: int) -> Iterator[Piece]:
    yield (comparison.verdict, _VERDICT_STYLES[comparison.winner])
    yield from ((note, "warn") for note in comparison.notes)
    yield ""
    rows = [_cells(name, change) for name, change in comparison.metrics.items() if change.change is not None]
    yield from grid(["", "A", "B", "Change", "95% interval", "", ""], rows, width, "right")
    yield ""
    yield ("▲ better and ▼ worse, by more than chance would explain (paired test).", "muted")


def _cells(name: str, change: Change) -> list[Piece]:
    *figures, moved, interval = change.cells(METRICS[name])
    test = (interval, "muted"), (format_p(change.p_value), "muted"), _WINNERS[change.winner]
    return [*figures, (moved, "strong" if change.winner else ""), *test]
