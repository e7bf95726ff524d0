"""How far confidence can be trusted, and what each threshold on it catches and costs."""

from rich.text import Text
from textual.containers import Container

from sotu_tui.evaluation.calibration import MIN_QUERIES
from sotu_tui.evaluation.metric_names import figure, percent
from sotu_tui.evaluation.report import Report
from sotu_tui.evaluation.summary import Threshold
from sotu_tui.ui.screens.evaluation.chart import Chart, Plot, Point
from sotu_tui.ui.text import bar, fit, line
from sotu_tui.ui.widgets.line_list import LineList

_HEADINGS = ("No-match caught", "Real queries lost", "Success rate")


class ConfidenceView(Container):
    def __init__(self) -> None:
        self.chart = Chart("Accuracy against confidence")
        self.main = LineList("Thresholds", _row, header=_header, id="thresholds", classes="listing")
        super().__init__(self.chart, self.main, id="confidence-view", classes="view")

    def show(self, report: Report, in_force: float | None) -> None:
        found = report.calibration
        state = "not calibrated yet" if in_force is None else f"in use: {in_force:g}"
        self.main.label(note=(state, "muted" if in_force is None else "accent"))
        if not found.reliability:
            self.chart.label(note="", caption="")
            self.chart.show(
                None, empty=f"Confidence is learned from {MIN_QUERIES} or more gold queries that sotu ranked."
            )
            self.main.show([], empty="No thresholds to choose from.")
            return
        points = [
            Point(row.confidence, row.accuracy, f"{row.queries:,}")
            for row in found.reliability
            if row.confidence is not None and row.accuracy is not None
        ]
        self.chart.label(
            note=f"ECE {figure(found.ece)} · Brier {figure(found.brier)}",
            caption=(
                f"╌ ideal · labels count queries · guessing scores Brier {figure(found.constant_brier)}",
                "muted",
            ),
        )
        self.chart.show(Plot(points, "{:.1f}".format, lambda confidence: confidence, is_unit_square=True))
        lacks_no_match = all(row.no_match_caught is None for row in found.trade_off)
        self.main.label(caption=("Add no-match gold queries to see what is caught" * lacks_no_match, "warn"))
        self.main.show(found.trade_off)


def _column_width(width: int) -> int:
    return (width - 9) // len(_HEADINGS)


def _header(width: int) -> Text:
    return line("Threshold", *(fit(f"  {heading}", _column_width(width)) for heading in _HEADINGS))


def _row(row: Threshold, width: int) -> Text:
    shares = ((row.no_match_caught, "good"), (row.real_flagged, "warn"), (row.success_if_emptied, "bar"))
    cells = (
        line(fit(percent(share), 8, "right"), " ", bar(share or 0, _column_width(width) - 9, style))
        for share, style in shares
    )
    return line(fit((f"{row.threshold:.4f}", "strong"), 9, "right"), *cells)
