"""Everything that the screen reads from files, gathered off the interface's thread."""

from dataclasses import dataclass
from pathlib import Path

from sotu_tui.errors import InputError
from sotu_tui.evaluation.report import Report
from sotu_tui.files.decoding import stamp
from sotu_tui.ui.jobs import Progress
from sotu_tui.ui.watching import ranking_files
from sotu_tui.workspace.assembly import can_rank, is_built_in
from sotu_tui.workspace.fixing.edits import obstacle
from sotu_tui.workspace.fixing.proposals import Proposer
from sotu_tui.workspace.fixing.whatif import WhatIf
from sotu_tui.workspace.triage.casebook import Casebook, open_casebook
from sotu_tui.workspace.triage.latest import evaluate_unsaved, latest_report
from sotu_tui.workspace.workspace import Subject, Workspace


@dataclass(frozen=True)
class Loaded:
    book: Casebook | None
    proposer: Proposer | None = None
    obstacle: str = ""  # why there is no proposer


def measured_files(workspace: Workspace, subject: Subject) -> list[Path | None]:
    """The files that the list, a replay or a measurement rests on. Marks are not among them."""
    return [workspace.report_path(subject), workspace.gold_path(subject), *ranking_files(workspace, subject)]


def version_of(workspace: Workspace, subject: Subject) -> object:
    return subject, workspace.settings, [path and stamp(path) for path in measured_files(workspace, subject)]


def can_evaluate(workspace: Workspace, subject: Subject) -> bool:
    return workspace.gold_path(subject) is not None and can_rank(workspace, subject)


def load(workspace: Workspace, subject: Subject, unsaved: Report | None, progress: Progress) -> Loaded:
    """With no report, the built-in ranker is evaluated at once. A user's own is called only on request."""
    report = unsaved or latest_report(workspace, subject)
    if report is None and can_evaluate(workspace, subject) and is_built_in(workspace, subject):
        report = evaluate_unsaved(workspace, subject, progress)
    if report is None:
        return Loaded(None)
    if report.subject != subject:
        raise InputError(f"This report is about {report.subject}, not {subject}", path=report.path)
    book = open_casebook(workspace, report)
    if reason := obstacle(book.workspace, subject):
        return Loaded(book, obstacle=reason)
    return Loaded(book, Proposer(WhatIf(book.workspace, subject, book.queries, report.focus_k)))
