"""Recall and its cost at each K, and the slices behind it."""

from rich.text import Text
from textual.containers import Container

from sotu_tui.evaluation.gold import SLICES
from sotu_tui.evaluation.metric_names import METRICS, figure
from sotu_tui.evaluation.report import Report
from sotu_tui.evaluation.tables import Slice, measured, sweep_cell, weakest_first
from sotu_tui.ui.screens.evaluation.chart import Chart, Plot, Point
from sotu_tui.ui.text import bar, fit, line
from sotu_tui.ui.widgets.line_list import LineList
from sotu_tui.ui.widgets.side_by_side import SideBySide

# In the order shown. The number says which give way first on a narrow screen: the highest.
_COLUMNS = {
    "recall": 0,
    "retrieval_success_rate": 2,
    "multi_tool_recall": 7,
    "mrr": 4,
    "precision": 6,
    "ndcg": 3,
    "graded_ndcg": 3,
    "avg_schema_tokens": 1,
    "context_share": 5,
    "avg_total_schema_tokens": 8,
}
_K_WIDTH = 6


class SweepView(Container):
    def __init__(self) -> None:
        self.report = Report(focus_k=1, cases=[], failure_count=0)
        self.by_tokens = True
        self.chart = Chart("Recall")
        self.main = LineList(
            "Sweep", self._k_row, header=self._header, on_select=self._k_selected, id="sweep"
        )
        self.slices = LineList("Slices", _slice_row, id="slices", empty="The gold queries name no slices.")
        super().__init__(self.chart, SideBySide(self.main, self.slices), id="sweep-view", classes="view")

    @property
    def has_tokens(self) -> bool:
        return bool(self.report.ks) and all(
            self.report.metric("avg_schema_tokens", k) for k in self.report.ks
        )

    def show(self, report: Report) -> None:
        ks, kept = report.ks, self.main.selected
        wanted = kept if kept in ks else report.focus_k
        self.report = report
        self.main.label(caption=(f"▸ failures are listed at K={report.focus_k}", "muted"))
        self.main.show(ks, index=ks.index(wanted) if wanted in ks else 0, empty="The report has no sweep.")

    def _k_selected(self, k: int | None) -> None:
        slices = [row for name in SLICES for row in weakest_first(self.report, name, k)] if k else []
        starts = {row.name: index for index, row in reversed(list(enumerate(slices)))}
        self.slices.label("Slices", note=f"Recall@{k} · queries" if slices else "")
        self.slices.show(slices, separators={index: name.replace("_", " ") for name, index in starts.items()})
        self.draw_chart()

    def draw_chart(self) -> None:
        report = self.report
        by_tokens, target = self.by_tokens and self.has_tokens, report.recommended.recall_target
        points = [
            Point(
                report.metric("avg_schema_tokens", k) or 0 if by_tokens else k,
                recall,
                str(k),
                k == self.main.selected,
            )
            for k in report.ks
            if (recall := report.metric("recall", k)) is not None
        ]
        self.chart.label(
            "Recall against schema tokens, at each K" if by_tokens else "Recall against K",
            note=(f"╌ target {target:g}", "muted"),
        )
        self.chart.show(Plot(points, "{:,.0f}".format, lambda _: target), empty="There is no recall to draw.")

    @property
    def shown_metrics(self) -> list[str]:
        return [name for name, _ in self._columns(self.main.inner_width)]

    def _columns(self, width: int) -> list[tuple[str, int]]:
        known = [name for name in _COLUMNS if measured(self.report, name)]
        sizes: dict[str, int] = {}
        for name in sorted(known, key=_COLUMNS.__getitem__):
            size = max(len(METRICS[name].label), 7 if METRICS[name].is_count else 5) + 2
            if _K_WIDTH + sum(sizes.values()) + size <= width:
                sizes[name] = size
        return [(name, sizes[name]) for name in known if name in sizes]

    def _header(self, width: int) -> Text:
        labels = (fit(METRICS[name].label, size, "right") for name, size in self._columns(width))
        return line(fit("K", _K_WIDTH, "right"), *labels)

    def _k_row(self, k: int, width: int) -> Text:
        cells = (fit(sweep_cell(self.report, name, k), size, "right") for name, size in self._columns(width))
        mark = ("▸" if k == self.report.focus_k else " ", "accent")
        return line(mark, fit((str(k), "strong"), _K_WIDTH - 1, "right"), *cells)


def _slice_row(row: Slice, width: int) -> Text:
    queries = fit(("" if row.queries is None else f"{row.queries:,}", "muted"), 7, "right")
    return line(figure(row.recall), " ", bar(row.recall, max(4, width // 4)), queries, "  ", row.value)
