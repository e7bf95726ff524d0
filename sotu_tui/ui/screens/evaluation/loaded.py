"""A report, with what the screen shows of it read ahead of painting."""

from dataclasses import dataclass

from sotu_tui.evaluation.figures import Figures, figures_of
from sotu_tui.evaluation.report import Report


@dataclass(frozen=True, slots=True)
class Loaded:
    report: Report
    figures: Figures
    stale_note: str | None

    @classmethod
    def of(cls, report: Report) -> "Loaded":
        return cls(report, figures_of(report), report.stale_note())
