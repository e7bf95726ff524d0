"""Keeps the screen's report in step with the files, says when it is stale, and evaluates again."""

from pathlib import Path
from typing import TYPE_CHECKING

from sotu_tui.errors import InputError
from sotu_tui.evaluation.report import Report
from sotu_tui.files.decoding import stamp
from sotu_tui.ui.jobs import Progress
from sotu_tui.ui.screens.failures.loading import Loaded, can_evaluate, load, measured_files, version_of
from sotu_tui.ui.text import Piece, line
from sotu_tui.ui.widgets.text_panel import TextPanel
from sotu_tui.workspace.assembly import is_built_in
from sotu_tui.workspace.fixing.whatif import WhatIf, verdicts
from sotu_tui.workspace.triage.casebook import Casebook
from sotu_tui.workspace.triage.latest import rerun
from sotu_tui.workspace.triage.marks import read_marks, triage_path
from sotu_tui.workspace.workspace import Subject

if TYPE_CHECKING:
    from sotu_tui.ui.screens.failures.pane import FailuresPane


class Reading:
    def __init__(self, pane: "FailuresPane") -> None:
        self.pane = pane
        self.book: Casebook | None = None
        self.passing: dict[str, bool] = {}  # by id, as far as it is known
        self.notice = TextPanel(boxed=False, focusable=False, id="notice")
        self.notice.display = False
        self._version: object = None
        self._unsaved: tuple[object, Report] | None = None  # it stands until the report's file changes
        self._problem = ""

    @property
    def files(self) -> list[Path | None]:
        return measured_files(self.pane.workspace, self.pane.subject)

    def start_over(self) -> None:
        self.pane.cancel_work("rerun")
        self._version = self._unsaved = None
        self._show(Loaded(None))
        self.read()
        self.pane.list_cases()

    def read(self) -> None:
        """A change of marks alone keeps every measurement."""
        pane = self.pane
        workspace, subject = pane.workspace, pane.subject
        if (version := version_of(workspace, subject)) == self._version:
            if self.book:
                self.book.marks = read_marks(triage_path(workspace, subject))
                pane.list_cases()
            return
        self._version, self._problem = version, ""
        unsaved = self._unsaved[1] if self._unsaved and self._unsaved[0] == self._report_version() else None
        pane.work(
            "read",
            lambda progress: load(workspace, subject, unsaved, progress),
            self._show,
            label="Reading failures",
            failed=self._failed,
            cancelled=lambda: self._stopped("Reading was cancelled."),
        )

    def empty_state(self) -> list[Piece]:
        pane = self.pane
        if pane.is_working("read") or pane.is_working("rerun"):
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

    def action_rerun(self) -> None:
        pane, last = self.pane, self.book.report if self.book else None
        workspace, subject = self.book.workspace if self.book else pane.workspace, pane.subject
        retrievers = pane.workbench.retrievers

        def evaluate(progress: Progress) -> Report:
            report = rerun(workspace, subject, last, progress)
            if not is_built_in(workspace, subject):
                retrievers.close()  # its code may have been mended, so replays start it anew too
            return report

        pane.work("rerun", evaluate, lambda report: self._evaluated(last, report), label="Evaluating")

    def can_subject(self) -> bool:
        return self.pane.workspace.gold_path(self._other_subject) is not None

    def action_subject(self) -> None:
        self.pane.switch_to(self._other_subject)

    @property
    def _other_subject(self) -> Subject:
        return "memory" if self.pane.subject == "tools" else "tools"

    def _evaluated(self, last: Report | None, report: Report) -> None:
        self._unsaved = (self._report_version(), report)
        before = f" ({last.failure_count:,} before)" if last else ""
        kept = (
            f"Saved as {report.path.name}."
            if report.path
            else "It is not saved: 'sotu eval --out' does that."
        )
        self.pane.say(f"Failures at K={report.focus_k}: {report.failure_count:,}{before}. {kept}")
        self._version = None
        self.pane.detail.forget_refusal()
        self.read()

    def _report_version(self) -> object:
        path = self.pane.workspace.report_path(self.pane.subject)
        return path and stamp(path)

    def _show(self, loaded: Loaded) -> None:
        pane, book = self.pane, loaded.book
        self.book, self.passing = book, {}
        pane.cancel_work("passing")
        pane.fixing.start_over(loaded.proposer, loaded.obstacle)
        pane.set_badge(f"{book.report.failure_count:,}" if book else "")
        if book and book.report.path is None:
            self._unsaved = (self._report_version(), book.report)
        pane.list_cases()
        self.show_notice()
        if book and loaded.proposer and (book.stale_note or book.report.is_foreign):
            self._find_passing(book, loaded.proposer.whatif)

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
        self._version, self._problem = None, problem
        self.pane.list_cases()
