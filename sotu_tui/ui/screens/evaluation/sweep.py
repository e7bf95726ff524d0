"""Recall and its cost at each K, and the slices behind it."""

from rich.text import Text
from textual.containers import Container

from sotu_tui.evaluation.figures import Slice, slices_at
from sotu_tui.evaluation.metric_names import METRICS, figure, percent
from sotu_tui.ui.screens.evaluation.chart import Chart, Plot, Point
from sotu_tui.ui.screens.evaluation.loaded import Loaded
from sotu_tui.ui.text import Piece, bar, fit, line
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
    "avg_schema_tokens": 1,
    "context_share": 5,
    "avg_total_schema_tokens": 8,
}
_K_WIDTH = 6


class SweepView(Container):
    def __init__(self) -> None:
        self.loaded: Loaded | None = None
        self.by_tokens = True
        self.chart = Chart("Recall")
        self.main = LineList(
            "Sweep", self._k_row, header=self._header, on_select=self._k_selected, id="sweep"
        )
        self.slices = LineList("Slices", _slice_row, id="slices", empty="The gold queries name no slices.")
        super().__init__(self.chart, SideBySide(self.main, self.slices), id="sweep-view", classes="view")

    @property
    def has_tokens(self) -> bool:
        report = self.loaded and self.loaded.report
        return bool(report and report.ks and all(report.metric("avg_schema_tokens", k) for k in report.ks))

    def show(self, loaded: Loaded) -> None:
        ks, kept = loaded.report.ks, self.main.selected
        wanted = kept if kept in ks else loaded.report.focus_k
        self.loaded = loaded
        self.main.label(caption=(f"▸ failures are listed at K={loaded.report.focus_k}", "muted"))
        self.main.show(ks, index=ks.index(wanted) if wanted in ks else 0, empty="The report has no sweep.")

    def _k_selected(self, k: int | None) -> None:
        if self.loaded is None:
            return
        slices = slices_at(self.loaded.report, self.loaded.figures.dataset, k) if k else []
        starts = {row.name: index for index, row in reversed(list(enumerate(slices)))}
        self.slices.label("Slices", note=f"Recall@{k} · queries" if slices else "")
        self.slices.show(slices, separators={index: name.replace("_", " ") for name, index in starts.items()})
        self.draw_chart()

    def draw_chart(self) -> None:
        if self.loaded is None:
            return
        report, advice = self.loaded.report, self.loaded.figures.recommended
        by_tokens, target = self.by_tokens and self.has_tokens, advice.recall_target if advice else 0.95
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

    def _columns(self, width: int) -> list[tuple[str, int]]:
        report = self.loaded.report if self.loaded else None
        known = [
            name for name in _COLUMNS if report and any(report.metric(name, k) is not None for k in report.ks)
        ]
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
        assert self.loaded is not None
        report = self.loaded.report
        cells: list[Piece] = [
            ("▸" if k == report.focus_k else " ", "accent"),
            fit((str(k), "strong"), _K_WIDTH - 1, "right"),
        ]
        for name, size in self._columns(width):
            shown = percent if name == "context_share" else METRICS[name].format
            cells.append(fit(shown(report.metric(name, k)), size, "right"))
        return line(*cells)


def _slice_row(row: Slice, width: int) -> Text:
    queries = fit(("" if row.queries is None else f"{row.queries:,}", "muted"), 7, "right")
    return line(figure(row.recall), " ", bar(row.recall, max(4, width // 4)), queries, "  ", row.value)
