"""The state of the Failures screen: its report, which cases are listed, the selected one, and marks."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, get_args

from sotu_tui.basics import Progress
from sotu_tui.errors import InputError
from sotu_tui.evaluation.cases import ReportCase
from sotu_tui.evaluation.gold import GoldQuery
from sotu_tui.evaluation.report import Report
from sotu_tui.files.wording import counted, listed
from sotu_tui.operations.fixing.edits import current_weights, require_editable
from sotu_tui.operations.fixing.proposals import Proposer
from sotu_tui.operations.fixing.whatif import WhatIf
from sotu_tui.operations.labels.saving import Saved, take_back
from sotu_tui.operations.triage.casebook import (
    Casebook,
    CaseFilter,
    Grouping,
    arrange,
    group_title,
    is_promising,
    open_casebook,
)
from sotu_tui.operations.triage.latest import LatestReports
from sotu_tui.operations.triage.marks import Marks, Status, mark_cases, read_marks, triage_path
from sotu_tui.operations.triage.replay import Replay, replay, with_opinions
from sotu_tui.retrievers.base import Retriever
from sotu_tui.subjects import Subject
from sotu_tui.ui.screens.failures.fixes import FailuresView, FixesModel
from sotu_tui.workspace.assembly import can_rank
from sotu_tui.workspace.trust import ApprovalNeeded
from sotu_tui.workspace.workspace import Workspace

REPLAYING = "Replaying…"
_GROUPINGS: tuple[Grouping, ...] = get_args(Grouping)


@dataclass(frozen=True)
class _Loaded:
    book: Casebook | None = None
    proposer: Proposer | None = None
    obstacle: str = ""  # why there is no proposer
    weights: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class _Step:
    """What undo takes back. With no statuses and no label it is an accepted fix."""

    case_id: str | None  # where the cursor was
    statuses: Sequence[tuple[ReportCase, Status]] = ()  # as they were
    label: list[Saved] | None = None  # filled by its write, which ends before that of its undo starts


def _load(workspace: Workspace, report: Report | None) -> _Loaded:
    if report is None:
        return _Loaded()
    book = open_casebook(workspace, report)
    try:
        require_editable(book.workspace, book.subject)
        weights = current_weights(book.workspace, book.subject)
    except InputError as error:
        return _Loaded(book, obstacle=str(error))
    whatif = WhatIf(book.workspace, book.subject, book.queries, report.focus_k, report)
    return _Loaded(book, Proposer(whatif), weights=weights)


class FailuresModel:
    """It answers the keys that need no dialog, and calls `view.draw` after each change."""

    def __init__(self, view: FailuresView, retriever: Callable[[Workspace, Subject], Retriever]) -> None:
        self._view, self._retriever = view, retriever
        self.fixes = FixesModel(view)
        self.subject = Subject.TOOLS
        self.book: Casebook | None = None
        self.problem = ""  # why the last reading stopped
        self.weights: Mapping[str, float] = {}
        self.passing: dict[str, bool] = {}  # by id, as far as it is known
        self.filter = CaseFilter()
        self.grouping: Grouping = "cause"
        self.cases: list[ReportCase] = []
        self.groups: dict[int, tuple[str, int]] = {}  # the title and size of each, by where it starts
        self.index = 0
        self.replayed: Replay | str = ""  # or why there is no replay
        self.version: object = None  # of the files that were read
        self._typed_ahead: list[Callable[[], object]] = []
        self._awaited_id: str | None = None  # the case to go to once the list is there
        self._followed: tuple[Casebook | None, ReportCase | None] = (None, None)
        self.refusal = ""  # the user would not have the retriever run, and is not asked at every step
        self._stored: Marks = {}
        self._unsaved: list[Marks] = []  # shown on top of the stored ones until their writes end
        self.unsaved_notes: dict[tuple[str, str], str] = {}  # those whose write failed, to offer again
        self._steps: list[_Step] = []

    @property
    def case(self) -> ReportCase | None:
        return self.cases[self.index] if self.cases else None

    @property
    def query(self) -> GoldQuery | None:
        return self.book.query_now(self.case) if self.book and self.case else None

    def place(self) -> dict[str, Any]:
        case_id = self._awaited_id or (self.case and self.case.id)
        return self.filter.to_dict() | {"group": self.grouping, "subject": self.subject, "case": case_id}

    def restore(self, subject: Subject, place: Mapping[str, Any]) -> None:
        self.subject = subject
        if place.get("subject") == subject:
            texts = {key: value for key, value in place.items() if isinstance(value, str)}
            self._awaited_id = texts.get("case")
            self.grouping = next((name for name in _GROUPINGS if name == texts.get("group")), "cause")
            self.filter = CaseFilter.parse(*map(texts.get, ("cause", "slice", "status", "text")))

    # Reading the report.

    @property
    def is_reading(self) -> bool:
        return self._view.is_working("read")

    def read(self, reports: LatestReports, subject: Subject, version: object) -> None:
        """While the `version` of the files stays the same, only marks are read, and measurements stand."""
        if subject != self.subject:
            self.subject, self.filter = subject, CaseFilter()
            self.version, self._typed_ahead, self._unsaved, self._steps = None, [], [], []
            self._show(_Loaded())
        if version == self.version:
            self._read_marks()
            return
        self.version, self.problem, workspace = version, "", self._view.workspace
        self._view.work(
            "read",
            lambda progress: _load(workspace, reports.get(workspace, subject, progress)),
            self._show,
            label="Reading failures",
            failed=self._failed,
            cancelled=lambda: self._stopped("Reading was cancelled."),
        )
        self._view.draw()

    def once_read(self, step: Callable[[], object]) -> None:
        """For keys that only move or look: typed while the report loads, they wait for it."""
        if self.is_reading and self.book is None:
            self._typed_ahead.append(step)
        else:
            step()

    def _show(self, loaded: _Loaded) -> None:
        book = self.book = loaded.book
        self.passing, self.weights = {}, loaded.weights
        self._view.cancel_work("passing")
        self.fixes.start_over(loaded.proposer, loaded.obstacle)
        self._show_marks(book.marks if book else {}, is_new_report=True)
        self._read_marks()  # one may have been saved while the report was read
        # The user's own retriever may be slow or cost money, so it is asked only once fixes go through it.
        may_ask = loaded.proposer and (not loaded.proposer.whatif.restarts or self.fixes.has_accepted)
        if book and loaded.proposer and may_ask and (book.stale_note or book.report.is_foreign):
            self._find_passing(book, loaded.proposer.whatif)
        steps, self._typed_ahead = self._typed_ahead, []
        for step in steps:
            if book and self._view.is_in_front:
                step()

    def _find_passing(self, book: Casebook, whatif: WhatIf) -> None:
        def find(progress: Progress) -> dict[str, bool]:
            queries = [book.query_now(case) for case in book.report.failures]
            found = whatif.results(whatif.current, queries, progress)
            return {query.id: now.passes or query.no_match for query, now in zip(queries, found, strict=True)}

        def show(passing: dict[str, bool]) -> None:
            self.passing = passing
            self._view.draw()

        self._view.work("passing", find, show, failed=lambda _: None)  # the replay says what is wrong

    def _failed(self, error: InputError) -> None:
        if self.book:
            self._view.complain(f"{error} The last version that loaded is still in use.")
        self._stopped(str(error))

    def _stopped(self, problem: str) -> None:
        self.version, self.problem, self._typed_ahead = None, problem, []
        self._view.draw()

    # The list.

    def set_filter(self, wanted: CaseFilter, case_id: str | None = None) -> None:
        self.filter, self._awaited_id = wanted, case_id
        self._list(from_top=True)

    def clear_filter(self) -> None:
        self.filter = CaseFilter()
        self._list()

    def can_group(self) -> bool:
        return self.book is not None or self.is_reading

    def action_group(self) -> None:
        self.grouping = _GROUPINGS[(_GROUPINGS.index(self.grouping) + 1) % len(_GROUPINGS)]
        self._list(from_top=True)

    def can_next(self) -> bool:
        return bool(self.cases) or self.is_reading

    def can_next_group(self) -> bool:
        return len(self.groups) > 1 or self.is_reading

    can_previous, can_previous_group = can_next, can_next_group

    def action_next(self) -> None:
        self.once_read(lambda: self.select(self.index + 1))

    def action_previous(self) -> None:
        self.once_read(lambda: self.select(self.index - 1))

    def action_next_group(self) -> None:
        self.once_read(lambda: self._select_group(bisect_right(list(self.groups), self.index)))

    def action_previous_group(self) -> None:
        self.once_read(lambda: self._select_group(bisect_right(list(self.groups), self.index - 1) - 1))

    def select(self, index: int) -> None:
        self.index = max(0, min(index, len(self.cases) - 1))
        if self.book is not self._followed[0] or self.case is not self._followed[1]:
            self._followed = (self.book, self.case)
            self._replay()
            self.fixes.propose(self.query)
        self._view.draw()

    def _select_group(self, number: int) -> None:
        if self.groups:
            self.select(list(self.groups)[number % len(self.groups)])

    def _list(self, *, from_top: bool = False) -> None:
        """Filter and group again. The cursor stays on its case, or goes to the one that took its place."""
        selected, by = None if from_top else self.case, self.grouping
        self.cases, self.groups = [], {}
        for group in arrange(self.book.select(self.filter), by) if self.book else ():
            if by != "none":
                self.groups[len(self.cases)] = group_title(group, by), len(group.cases)
            self.cases += group.cases
        self.select(self._index_after(selected) if self.book else 0)

    def _index_after(self, selected: ReportCase | None) -> int:
        wanted, self._awaited_id = self._awaited_id or (selected and selected.id), None
        if places := [at for at, case in enumerate(self.cases) if case.id == wanted]:
            return min(places, key=lambda at: abs(at - self.index))
        if selected is not None:
            return self.index
        is_first_look = self._followed[0] is None and self.fixes.proposer and self.groups
        return next((at for at, case in enumerate(self.cases) if is_first_look and is_promising(case)), 0)

    def _replay(self) -> None:
        book, case = self._followed
        self._view.cancel_work("opinions")
        if book is None or case is None or self.refusal or not can_rank(book.workspace, book.subject):
            self._view.cancel_work("replay")
            flag = f"--{self.subject.source_role} FILE"
            self.replayed = self.refusal or f"As the report recorded it. To replay it, add {flag}."
            return

        def show(replayed: Replay) -> None:
            self.replayed, self.passing[case.id] = replayed, replayed.passes
            self._view.draw()

        def show_then_ask_models(replayed: Replay) -> None:
            show(replayed)
            if replayed.opinions:
                self._view.work("opinions", lambda _: with_opinions(book, replayed), show)

        def failed(error: InputError) -> None:
            self.replayed = f"Not replayed. {error}"
            self.refusal = self.replayed if isinstance(error, ApprovalNeeded) else ""
            self._view.draw()

        def ask_again(_: Progress) -> Replay:
            replayed = replay(book, case, self._retriever(book.workspace, book.subject))
            return with_opinions(book, replayed, with_models=False)

        self.replayed = REPLAYING
        self._view.work("replay", ask_again, show_then_ask_models, failed=failed)

    # Marks, accepted fixes and labels.

    @property
    def group(self) -> tuple[str, list[ReportCase]]:
        """The title and cases of the selected case's group; with no groups, all that are listed."""
        start = max((at for at in self.groups if at <= self.index), default=0)
        title, size = self.groups.get(start, ("this list", len(self.cases)))
        return title, self.cases[start : start + size]

    def is_open(self, case: ReportCase) -> bool:
        """Whether it still needs a look: it has no mark, and is not known to pass."""
        return bool(self.book and self.book.mark_of(case).status is Status.OPEN) and not self.passing.get(
            case.id
        )

    def set_status(self, cases: Sequence[ReportCase], status: Status) -> None:
        """Marks them, and goes on to the next open case."""
        assert self.book and self.case
        self._steps.append(_Step(self.case.id, [(case, self.book.mark_of(case).status) for case in cases]))
        if len(cases) > 1:
            self._view.say(
                f"Marked {counted(len(cases), 'case')} {status.label}. {self._view.key_of('undo')} undoes it."
            )
        if status is not Status.OPEN:
            following = self._next_open({case.id for case in cases})
            if following is not None:
                self.index = following
            elif len(cases) == 1:
                self._view.say("No open case is left in this list.")
        self.mark(cases, status)

    def accept_fix(self) -> None:
        """Goes on to the next open case, unless this one still fails."""
        preview, case = self.fixes.preview, self.case
        assert preview and preview.effect
        fixed = {move.query.id for move in preview.effect.fixed}
        self._steps.append(_Step(case.id if case else None))
        self.fixes.accept()
        if case and case.id in fixed and (following := self._next_open(fixed)) is not None:
            self.select(following)

    def undo(self, confirm: Callable[[str, Callable[[], None]], object]) -> None:
        """Takes back the last mark, label or accepted fix, and returns to its case."""
        step = self._steps.pop() if self._steps and self.book else _Step(None)
        for status in {status for _, status in step.statuses}:
            self.mark([case for case, was in step.statuses if was is status], status)
        if step.statuses:
            self._view.say(f"Undid the mark on {counted(len(step.statuses), 'case')}.")
        elif step.label is not None:
            self._undo_label(step.label)
        else:
            self.fixes.undo(confirm)
        if step.case_id:
            self._awaited_id = step.case_id
            self._list()

    def _next_open(self, done: Collection[str]) -> int | None:
        places = (*range(self.index + 1, len(self.cases)), *range(self.index))
        return next(
            (at for at in places if self.cases[at].id not in done and self.is_open(self.cases[at])), None
        )

    def mark(
        self, cases: Sequence[ReportCase], status: Status | None = None, note: str | None = None
    ) -> None:
        """The list shows the marks at once, and takes them back if they cannot be saved."""
        book = self.book
        assert book
        shown = {(case.id, case.query): book.mark_of(case).changed(status, note) for case in cases}

        def ended(stored: Marks) -> None:
            if self.subject == book.subject:
                self._view.cancel_work("marks")
                self._unsaved = [marks for marks in self._unsaved if marks is not shown]
                self._show_marks(stored)

        def failed(_: InputError) -> None:
            self.unsaved_notes |= dict.fromkeys(shown, note) if note else {}
            ended(self._stored)

        self._unsaved.append(shown)
        self._show_marks(self._stored)
        self._view.write(
            f"the {'mark' if note is None else 'note'} on {listed([case.id for case in cases], 2)}",
            lambda: mark_cases(book.workspace, book.subject, shown, status=status, note=note),
            ended,
            failed=failed,
        )

    def relabel(self, book: Casebook, case: ReportCase, names: Sequence[str]) -> None:
        label: list[Saved] = []
        step = _Step(case.id, label=label)

        def saved(_: None) -> None:
            self._view.say(f"{label[0].message} {self._view.key_of('undo')} undoes it.")
            self._view.files_written()

        def failed(_: InputError) -> None:
            self._steps = [other for other in self._steps if other is not step]

        self._steps.append(step)
        self._view.write(
            f"the label of {case.id}", lambda: label.append(book.relabel(case, names)), saved, failed=failed
        )

    def _undo_label(self, label: Sequence[Saved]) -> None:
        book = self.book
        assert book

        def write() -> None:
            for saved in label:
                take_back(book.workspace, book.subject, saved)

        def undone(_: None) -> None:
            for saved in label:
                self._view.say(f"Undid the new label of {saved.query.id}.")
            self._view.files_written()

        self._view.write("the undo", write, undone)

    def _read_marks(self) -> None:
        def show(stored: Marks) -> None:
            if self.book is book and stored != self._stored:
                self._show_marks(stored)

        if book := self.book:
            self._view.work("marks", lambda _: read_marks(triage_path(book.workspace, book.subject)), show)

    def _show_marks(self, stored: Marks, *, is_new_report: bool = False) -> None:
        self._stored = stored
        if self.book:
            self.book.marks = {key: mark for marks in (stored, *self._unsaved) for key, mark in marks.items()}
        if is_new_report or self.filter.reads_marks:
            self._list()
        else:  # the order stands, and sorting a large report again would hold up the next key
            self.cases = self.cases.copy()
            self.select(self.index)
