"""Keeps the screen's report in step with the files, says when it is stale, and evaluates again."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sotu_tui.errors import InputError
from sotu_tui.evaluation.report import Report
from sotu_tui.files.decoding import stamp
from sotu_tui.operations.fixing.edits import obstacle
from sotu_tui.operations.fixing.proposals import Proposer
from sotu_tui.operations.fixing.whatif import WhatIf, verdicts
from sotu_tui.operations.triage.casebook import Casebook, open_casebook
from sotu_tui.operations.triage.latest import can_evaluate
from sotu_tui.operations.triage.marks import read_marks, triage_path
from sotu_tui.ui.text import Piece, line
from sotu_tui.ui.widgets.text_panel import TextPanel
from sotu_tui.workspace.workspace import Workspace

if TYPE_CHECKING:
    from sotu_tui.ui.screens.failures.pane import FailuresPane


@dataclass(frozen=True)
class _Loaded:
    book: Casebook | None
    proposer: Proposer | None = None
    obstacle: str = ""  # why there is no proposer


def _load(workspace: Workspace, report: Report | None) -> _Loaded:
    if report is None:
        return _Loaded(None)
    book = open_casebook(workspace, report)
    if reason := obstacle(book.workspace, book.subject):
        return _Loaded(book, obstacle=reason)
    return _Loaded(book, Proposer(WhatIf(book.workspace, book.subject, book.queries, report.focus_k)))


class Reading:
    def __init__(self, pane: "FailuresPane") -> None:
        self.pane = pane
        self.book: Casebook | None = None
        self.passing: dict[str, bool] = {}  # by id, as far as it is known
        self.notice = TextPanel(boxed=False, focusable=False, id="notice")
        self.notice.display = False
        self._version: object = None
        self._problem = ""
        self._typed_ahead: list[Callable[[], object]] = []

    @property
    def is_under_way(self) -> bool:
        return self.pane.is_working("read")

    def once_read(self, step: Callable[[], object]) -> None:
        """For keys that only move or look: typed while the report loads, they wait for it."""
        if self.is_under_way and self.book is None:
            self._typed_ahead.append(step)
        else:
            step()

    def forget_version(self) -> None:
        self._version = None

    def start_over(self) -> None:
        self.pane.cancel_work("evaluate")
        self._version, self._typed_ahead = None, []
        self._show(_Loaded(None))
        self.read()
        self.pane.list_cases()

    def read(self) -> None:
        """A change of marks alone keeps every measurement."""
        pane = self.pane
        workspace, subject, reports = pane.workspace, pane.subject, pane.reports
        version = subject, workspace.settings, [path and stamp(path) for path in pane.measured_files()]
        if version == self._version:
            if self.book:
                self.book.marks = read_marks(triage_path(workspace, subject))
                pane.list_cases()
            return
        self._version, self._problem = version, ""
        pane.work(
            "read",
            lambda progress: _load(workspace, reports.get(workspace, subject, progress)),
            self._show,
            label="Reading failures",
            failed=self._failed,
            cancelled=lambda: self._stopped("Reading was cancelled."),
        )

    def empty_state(self) -> list[Piece]:
        pane = self.pane
        if self.is_under_way or pane.is_working("evaluate"):
            return ["Reading the failures…"]
        if can_evaluate(pane.workspace, pane.subject):
            return [
                self._problem or "There is no report yet.",
                f"{pane.key_of('rerun')} evaluates the gold queries.",
            ]
        if self._problem:
            return [self._problem]
        if pane.workspace.gold_path(pane.subject):
            needed = "--catalog FILE or --retriever SPEC" if pane.subject == "tools" else "--memory FILE"
            return [f"There are gold queries and nothing to rank them. Start sotu with {needed}."]
        screen = "Discover" if pane.subject == "tools" else "Memory"
        opening = pane.key_of("open", "app")
        return [
            "Failures come from gold queries.",
            f"Save some in {screen}, or open a gold file or report with {opening}.",
        ]

    def can_rerun(self) -> bool:
        return self.book is not None or not self.is_under_way

    def action_rerun(self) -> None:
        book = self.book
        self.pane.evaluate(book.workspace if book else self.pane.workspace, book.report if book else None)

    def _show(self, loaded: _Loaded) -> None:
        pane, book = self.pane, loaded.book
        self.book, self.passing = book, {}
        pane.cancel_work("passing")
        pane.fixing.start_over(loaded.proposer, loaded.obstacle)
        pane.set_badge(f"{book.report.failure_count:,}" if book else "")
        pane.list_cases()
        self.show_notice()
        if book and loaded.proposer and (book.stale_note or book.report.is_foreign):
            self._find_passing(book, loaded.proposer.whatif)
        steps, self._typed_ahead = self._typed_ahead, []
        for step in steps:
            if book and pane.display and not pane.workbench.dialogs:
                step()

    def _find_passing(self, book: Casebook, whatif: WhatIf) -> None:
        def found(passes: list[bool]) -> None:
            self.passing = {case.id: ok for case, ok in zip(book.report.failures, passes, strict=True)}
            self.pane.cases.redraw()
            self.show_notice()

        queries = [book.query_now(case) for case in book.report.failures]
        self.pane.work(
            "passing",
            lambda progress: [
                verdict.passes or query.no_match
                for query, verdict in zip(
                    queries, verdicts(whatif.current, queries, whatif.k, progress), strict=True
                )
            ],
            found,
            failed=lambda _: None,  # the replay says what is wrong
        )

    def show_notice(self) -> None:
        book, pieces = self.book, []
        if book and book.report.sample_note:
            pieces.append(line((book.report.sample_note, "warn")))
        if count := sum(self.passing.values()):
            pieces.append(line((f"✓ {count:,} now {'passes' if count == 1 else 'pass'}.", "good")))
        if book and book.stale_note:
            rerun_key = line((self.pane.key_of("rerun"), "key"), " reruns.")
            brief = "The report is older than its inputs."
            pieces += [line((brief if self.pane.narrow else book.stale_note, "warn")), rerun_key]
        self.notice.display = bool(pieces)
        self.notice.show([line(*(part for piece in pieces for part in (piece, " ")))])

    def _failed(self, error: InputError) -> None:
        if self.book:
            self.pane.complain(f"{error} The last good state stays.")
        self._stopped(str(error))

    def _stopped(self, problem: str) -> None:
        self._version, self._problem, self._typed_ahead = None, problem, []
        self.pane.list_cases()
