"""What the Failures and Evaluation screens have in common: they show one and the same report."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from sotu_tui.basics import Progress
from sotu_tui.evaluation.report import Report
from sotu_tui.operations.triage.latest import LatestReports
from sotu_tui.subjects import Subject
from sotu_tui.ui.pane import Pane
from sotu_tui.workspace.pool import ranking_files
from sotu_tui.workspace.workspace import Workspace


class ReportPane(Pane):
    def __init__(self) -> None:
        super().__init__()
        self.subject: Subject = Subject.TOOLS

    @cached_property
    def reports(self) -> LatestReports:
        """Those of the screen that was opened first."""
        first = self._report_panes()[0]
        return LatestReports() if first is self else first.reports

    @property
    def other_subject(self) -> Subject:
        return self.subject.other

    @property
    def is_in_front(self) -> bool:
        """Whether finished work may open a dialog without interrupting the user."""
        return self.display and not self.workbench.dialogs

    def restore(self, place: Mapping[str, Any]) -> None:
        workspace, stored = self.workspace, place.get("subject")
        if workspace.sources.report:
            self.subject = workspace.subject
        elif stored in tuple(Subject) and self._has_cases(Subject.named(stored)):
            self.subject = Subject.named(stored)
        else:
            is_memory_alone = self._has_cases(Subject.MEMORY) and not self._has_cases(Subject.TOOLS)
            self.subject = Subject.MEMORY if is_memory_alone else workspace.subject

    def watched(self) -> Iterable[Path | None]:
        return self.measured_files()

    def measured_files(self) -> list[Path | None]:
        files = self.workspace.files[self.subject]
        return [files.report, files.gold, *ranking_files(self.workspace, self.subject)]

    def can_subject(self) -> bool:
        return self._has_cases(self.other_subject)

    def evaluate(self, workspace: Workspace, last: Report | None, **changes: Any) -> None:
        """Evaluate as `last` was, but for the `changes`. Both screens then read the new report."""
        reports, subject, retrievers = self.reports, self.subject, self.workbench.retrievers

        def run(progress: Progress) -> Report:
            report = reports.evaluate(workspace, subject, last, progress, **changes)
            retrievers.restart(subject)  # the user's own may have been changed, so replays start it anew too
            return report

        def evaluated(report: Report) -> None:
            before = f" ({last.failure_count:,} before)" if last and last.focus_k == report.focus_k else ""
            kept = (
                f"Saved as {report.path.name}." if report.path else "Not saved: 'sotu eval --out' does that."
            )
            self.say(f"Failures at K={report.focus_k}: {report.failure_count:,}{before}. {kept}")
            for pane in self._report_panes():
                pane.report_changed()
            self.workbench.check_files()

        self.work("evaluate", run, evaluated, label="Evaluating")

    def report_changed(self) -> None:
        """No file need have changed with it."""
        self.watcher.forget()

    def _has_cases(self, subject: Subject) -> bool:
        files = self.workspace.files[subject]
        return files.gold is not None or bool(files.report and files.report.exists())

    def _report_panes(self) -> list["ReportPane"]:
        return [pane for pane in self.workbench.panes.values() if isinstance(pane, ReportPane)]
