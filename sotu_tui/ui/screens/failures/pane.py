"""The Failures screen: the list of cases, and the selected one replayed."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container, Vertical

from sotu_tui.errors import InputError
from sotu_tui.evaluation.cases import Case
from sotu_tui.evaluation.gold import GoldQuery
from sotu_tui.evaluation.report import Report
from sotu_tui.operations.triage.casebook import (
    Casebook,
    CaseFilter,
    arrange,
    group_title,
    is_promising,
    parse_slice,
)
from sotu_tui.operations.triage.marks import Mark, triage_path
from sotu_tui.subjects import Subject
from sotu_tui.ui.navigation import Destination, OpenFailures, OpenQuery
from sotu_tui.ui.screens.failures.case_panel import CasePanel
from sotu_tui.ui.screens.failures.filtering import GROUPING_LABELS, Filtering
from sotu_tui.ui.screens.failures.fixing import Fixing
from sotu_tui.ui.screens.failures.marking import Marking
from sotu_tui.ui.screens.failures.reading import Reading
from sotu_tui.ui.screens.failures.rows import SIGNS_LEGEND, case_row, usual_name_width
from sotu_tui.ui.screens.report_pane import ReportPane
from sotu_tui.ui.text import Piece, joined, line
from sotu_tui.ui.widgets.line_list import LineList
from sotu_tui.ui.widgets.panel import Panel


class FailuresPane(ReportPane):
    """Why did this gold query fail, and what would fix it? Each case is replayed on today's files.
    In the list, ✓ marks a case that passes now, and h one that is held out: it judges fixes, and gives none.
    """

    def __init__(self) -> None:
        super().__init__()
        self.cases: LineList[Case] = LineList(
            "Failures", self._row, on_select=self._selected, empty="Reading the failures…", id="cases"
        )
        self.detail = CasePanel(self)
        self.reading, self.filtering = Reading(self), Filtering(self)
        self.fixing, self.marking = Fixing(self), Marking(self)
        self._group_starts: list[int] = []
        self._name_width = 0
        self._awaited_id: str | None = None  # the case to go to once the list is there
        self._shown: tuple[Casebook | None, Case | None] = (None, None)

    @property
    def book(self) -> Casebook | None:
        return self.reading.book

    @property
    def selected_query(self) -> GoldQuery | None:
        case = self.cases.selected
        return self.book.query_now(case) if self.book and case else None

    def compose(self) -> ComposeResult:
        yield self.reading.notice
        with Container(id="columns"):
            yield Vertical(self.filtering.box, self.cases, id="browser")
            yield Vertical(self.detail, self.fixing.list, id="work")

    def owners(self) -> list[tuple[str, object]]:
        owners = super().owners()
        after = owners.index((self.scope, self)) + 1
        helpers = (self.marking, self.filtering, self.fixing, self.reading)
        return [*owners[:after], *((self.scope, helper) for helper in helpers), *owners[after:]]

    def focus_panel(self, panel: Panel) -> None:
        self.filtering.show_box(panel is self.filtering.box)
        super().focus_panel(panel)

    def layout_changed(self) -> None:
        self.reading.show_notice()

    def place(self) -> dict[str, Any]:
        case = self.cases.selected
        return self.filtering.place() | {
            "subject": self.subject,
            "case": self._awaited_id or (case and case.id),
        }

    def restore(self, place: Mapping[str, Any]) -> None:
        super().restore(place)
        if place.get("subject") == self.subject:
            self._awaited_id = place["case"] if isinstance(place.get("case"), str) else None
            self.filtering.restore(place)

    def watched(self) -> Iterable[Path | None]:
        return [*self.measured_files(), triage_path(self.workspace, self.subject)]

    def reload(self) -> None:
        self.reading.read()

    def report_changed(self) -> None:
        super().report_changed()
        self.reading.forget_version()
        self.detail.forget_refusal()

    def arrive(self, destination: Destination) -> None:
        if isinstance(destination, OpenFailures):
            self.switch_to(destination.subject)
            self.filtering.set(CaseFilter(slice=destination.slice and parse_slice(*destination.slice)))
            self._awaited_id = destination.case_id
            self.cases.focus()
            self.list_cases(from_top=True)

    def switch_to(self, subject: Subject) -> None:
        if subject != self.subject:
            self.subject = subject
            self.filtering.set(CaseFilter())
            self.reading.start_over()

    def list_cases(self, *, from_top: bool = False) -> None:
        """Filter and group again. The cursor stays on its case, or goes to the one that took its place."""
        book, wanted, by = self.book, self.filtering.wanted, self.filtering.grouping
        if book is None:
            self._group_starts = []
            self.cases.show((), empty=self.reading.empty_state())
            return
        cases: list[Case] = []
        separators: dict[int, Piece] = {}
        for group in arrange(book.select(wanted), by):
            if by != "none":
                separators[len(cases)] = line(f"{len(group.cases):,}  ", (group_title(group, by), "heading"))
            cases += group.cases
        self._group_starts, self._name_width = list(separators), usual_name_width(cases)
        index = self._index_in(cases, from_top)
        conditions = [*wanted.conditions, *([f"“{wanted.text}”"] if wanted.text else [])]
        clear = line("  ", (self.key_of("clear"), "key"), " clears")
        legend = SIGNS_LEGEND if cases else ""
        self.cases.label(
            caption=line(joined((text, "accent") for text in conditions), clear) if conditions else legend
        )
        self.cases.show(cases, index=index, separators=separators, empty=self._why_empty(book.report))

    def action_subject(self) -> None:
        self.switch_to(self.other_subject)

    def can_next(self) -> bool:
        return bool(self.cases.items) or self.reading.is_under_way

    can_previous = can_next

    def action_next(self) -> None:
        self.reading.once_read(lambda: self.cases.move(1))

    def action_previous(self) -> None:
        self.reading.once_read(lambda: self.cases.move(-1))

    def can_next_group(self) -> bool:
        return len(self._group_starts) > 1 or self.reading.is_under_way

    can_previous_group = can_next_group

    def action_next_group(self) -> None:
        self.reading.once_read(lambda: self._step_group(1))

    def action_previous_group(self) -> None:
        self.reading.once_read(lambda: self._step_group(-1))

    def can_discover(self) -> bool:
        return self.can_next()

    def action_discover(self) -> None:
        self.reading.once_read(self._open_query)

    def _open_query(self) -> None:
        if self.book and (query := self.selected_query):
            if not query.query:
                raise InputError("The report has no text for this query")
            k = self.book.report.focus_k
            self.go(OpenQuery(self.subject, query.query, query.history, query.mode, k, query.primary))

    def _step_group(self, step: int) -> None:
        starts, index = self._group_starts, self.cases.index
        if starts and self.cases.items:
            group = bisect_right(starts, index) if step > 0 else bisect_right(starts, index - 1) - 1
            self.cases.select(starts[group % len(starts)])

    def _index_in(self, cases: list[Case], from_top: bool) -> int:
        selected = None if from_top else self.cases.selected
        awaited, self._awaited_id = self._awaited_id, None
        places = [at for at, case in enumerate(cases) if case.id == (awaited or (selected and selected.id))]
        if places:
            return min(places, key=lambda at: abs(at - self.cases.index))
        if selected is not None:
            return self.cases.index
        is_first_look = (
            self._shown[0] is None and self.fixing.is_possible and self.filtering.grouping != "none"
        )
        return next((at for at, case in enumerate(cases) if is_promising(case)), 0) if is_first_look else 0

    def _why_empty(self, report: Report) -> str:
        if report.failures:
            return f"No failure passes this filter. {self.key_of('clear')} clears it."
        return report.sample_note or f"No gold query fails at K={report.focus_k}."

    def _row(self, case: Case, width: int) -> Text:
        mark = self.book.mark_of(case) if self.book else Mark()
        return case_row(case, mark, self.reading.passing.get(case.id, False), self._name_width, width)

    def _selected(self, case: Case | None) -> None:
        book, count = self.book, len(self.cases.items)
        title = "Memory failures" if self.subject == "memory" else "Failures"
        position = f"{self.cases.index + 1:,} of {count:,} · {GROUPING_LABELS[self.filtering.grouping]}"
        if book:
            ranker = book.report.settings.get("ranker")
            title += (
                f" at K={book.report.focus_k}{f', {ranker}' if ranker in ('core-first', 'hybrid') else ''}"
            )
        self.cases.label(title, position if count else "")
        if book is self._shown[0] and case is self._shown[1]:
            self.detail.draw(keep_scroll=True)
            return
        self._shown = (book, case)
        self.detail.follow(case)
        self.fixing.propose()
