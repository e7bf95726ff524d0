"""Which report a list of failures comes from, and evaluating again so that it answers the same question."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from sotu_tui.basics import Progress
from sotu_tui.errors import InputError
from sotu_tui.evaluation.report import Report
from sotu_tui.files.decoding import stamp
from sotu_tui.operations.evaluating import run_evaluation
from sotu_tui.operations.evaluation_options import EvaluationOptions
from sotu_tui.operations.triage.casebook import open_report
from sotu_tui.operations.triage.recorded import settings_changed
from sotu_tui.subjects import Subject
from sotu_tui.workspace.assembly import can_rank, capabilities
from sotu_tui.workspace.workspace import Workspace

_WAIT_SECONDS = 0.1


@dataclass(frozen=True, slots=True)
class _Evaluated:
    report: Report
    earlier: Report | None  # the one that it replaced, unless that was kept as a file
    file_version: object  # it stands until the workspace's report file changes


class LatestReports:
    """Each subject's latest report: the workspace's file, or a later evaluation that was not saved."""

    def __init__(self) -> None:
        self._evaluated: dict[Subject, _Evaluated] = {}
        self._locks = {subject: threading.RLock() for subject in Subject}

    def get(self, workspace: Workspace, subject: Subject, progress: Progress) -> Report | None:
        """With none, the built-in ranker is evaluated at once. A user's own is called only on request."""
        with self._locked(subject, progress):
            evaluated = self._unreplaced(workspace, subject)
            report = evaluated.report if evaluated else _stored_report(workspace, subject)
            is_ours = capabilities(workspace, subject).take_edits
            if report is None and is_ours and can_evaluate(workspace, subject):
                report = self.evaluate(workspace, subject, None, progress, save=False)
        if report and report.subject != subject:
            raise InputError(f"This report is about {report.subject}, not {subject}", path=report.path)
        return report

    def evaluate(
        self, workspace: Workspace, subject: Subject, last: Report | None, progress: Progress, **changes: Any
    ) -> Report:
        """As `last` was, but for the `changes` to its options."""
        with self._locked(subject, progress):
            options = replace(_options_like(workspace, subject, last), **changes)
            report = run_evaluation(workspace, subject, options, progress=progress)
            earlier = None if report.path and last and last.path else last
            self._evaluated[subject] = _Evaluated(report, earlier, _file_version(workspace, subject))
        return report

    def earlier(self, workspace: Workspace, subject: Subject) -> Report | None:
        """The report before the latest, where it is not among the kept files."""
        evaluated = self._unreplaced(workspace, subject)
        return evaluated.earlier if evaluated else None

    @contextmanager
    def _locked(self, subject: Subject, progress: Progress) -> Iterator[None]:
        while not self._locks[subject].acquire(timeout=_WAIT_SECONDS):
            progress(0, 1)  # another caller is evaluating; this one may be cancelled meanwhile
        try:
            yield
        finally:
            self._locks[subject].release()

    def _unreplaced(self, workspace: Workspace, subject: Subject) -> _Evaluated | None:
        found = self._evaluated.get(subject)
        return found if found and found.file_version == _file_version(workspace, subject) else None


def can_evaluate(workspace: Workspace, subject: Subject) -> bool:
    return workspace.gold_path(subject) is not None and can_rank(workspace, subject)


def _file_version(workspace: Workspace, subject: Subject) -> object:
    path = workspace.report_path(subject)
    return path, path and stamp(path)


def _stored_report(workspace: Workspace, subject: Subject) -> Report | None:
    """The workspace's report, unless the user has named other files than those it was made from."""
    report = open_report(workspace, subject)
    return report if report and _is_of_named_files(report, workspace, subject) else None


def _is_of_named_files(report: Report, workspace: Workspace, subject: Subject) -> bool:
    sources = workspace.sources
    if sources.report or subject != sources.subject:
        return True
    memory = sources.memory if sources.memory in workspace.source_paths(subject) else None
    named = {path.resolve() for path in (sources.gold, sources.examples, memory, *sources.catalogs) if path}
    ranks_alike = sources.ranker in (None, report.settings.get("ranker"))
    ranks_alike &= sources.retriever in (None, report.settings.get("retriever"))
    return ranks_alike and named <= {recorded.path for recorded in report.inputs}


def _options_like(workspace: Workspace, subject: Subject, last: Report | None) -> EvaluationOptions:
    """At the last report's K. It replaces only a report of ours on the same files; else it stays unsaved."""
    stored = open_report(workspace, subject)
    own = last if last and not last.is_foreign else None
    has_newer_focus = bool(own and settings_changed(own) and workspace.settings.evaluation.focus_k)
    return EvaluationOptions(
        k=own.ks if own and workspace.root is None else None,
        focus_k=last.focus_k if last and not has_newer_focus else None,
        experiments=("typo",) if own and own.experiments.typo else (),
        save=stored is None or (not stored.is_foreign and _is_of_named_files(stored, workspace, subject)),
    )
