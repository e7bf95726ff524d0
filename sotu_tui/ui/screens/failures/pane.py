"""The Failures screen: it passes input to its model, and draws it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container, Vertical

from sotu_tui.errors import InputError
from sotu_tui.evaluation.cases import ReportCase
from sotu_tui.files.decoding import stamp
from sotu_tui.operations.triage.casebook import CaseFilter, parse_slice
from sotu_tui.operations.triage.latest import can_evaluate
from sotu_tui.operations.triage.marks import Mark, Status, triage_path
from sotu_tui.retrievers.rankers import ranker_names
from sotu_tui.subjects import Subject
from sotu_tui.ui.meanings import Meaning, meaning, of_parts, of_words
from sotu_tui.ui.navigation import Destination, OpenFailures, OpenQuery
from sotu_tui.ui.screens.failures.model import FailuresModel
from sotu_tui.ui.screens.failures.panels import CasePanel, FixList, PreviewDialog
from sotu_tui.ui.screens.failures.questions import Questions
from sotu_tui.ui.screens.failures.rows import SIGNS_LEGEND, Names, case_row, names_of
from sotu_tui.ui.screens.report_pane import ReportPane
from sotu_tui.ui.text import Piece, joined, line
from sotu_tui.ui.view_model import delegate_actions
from sotu_tui.ui.widgets.line_list import LineList
from sotu_tui.ui.widgets.panel import Panel
from sotu_tui.ui.widgets.text_input import TextInput
from sotu_tui.ui.widgets.text_panel import TextPanel

_GROUPINGS = {"cause": "by cause", "tool": "by expected", "pair": "by confused pair", "none": "in order"}
_MARKS = (Status.FIXED, Status.WONT_FIX, Status.BAD_LABEL)
_PROGRESS_SECONDS = 0.4


class FailuresPane(ReportPane):
    """Why did this gold query fail, and what would fix it? Each case is replayed on today's files.
    In the list, ✓ marks a case that passes now, and h one that is held out.
    """

    def __init__(self) -> None:
        super().__init__()
        model = self.model = FailuresModel(self, lambda *whose: self.workbench.retrievers.get(*whose))
        self.notice = TextPanel(boxed=False, focusable=False, id="notice")
        self.cases: LineList[ReportCase] = LineList("Failures", self._row, on_select=self._moved, id="cases")
        self.box = TextInput(
            "Filter",
            placeholder="words of the query, id, tool or note",
            on_change=lambda text: model.set_filter(replace(model.filter, text=text)),
            on_submit=lambda _: self.action_leave_search(),
            drives=self.cases,
            id="search",
        )
        self.notice.display = self.box.display = False
        self.detail, self.fix_list = CasePanel(model), FixList(model.fixes, self._list_key)
        delegate_actions(self, model, Questions(model, self))
        self._preview: PreviewDialog | None = None
        self._names = Names()

    def compose(self) -> ComposeResult:
        yield self.notice
        with Container(id="columns"):
            yield Vertical(self.box, self.cases, id="browser")
            yield Vertical(self.detail, self.fix_list, id="work")

    def on_mount(self) -> None:
        self.set_interval(_PROGRESS_SECONDS, self.model.fixes.show_progress)

    def focus_panel(self, panel: Panel) -> None:
        """The box takes rows only while the user types; the list's frame names the filter in force."""
        self.box.display = panel is self.box
        self.set_class(panel is self.box, "-searching")
        self.set_class(panel in (self.detail, self.fix_list), "-reading")
        super().focus_panel(panel)

    def place(self) -> dict[str, Any]:
        return self.model.place()

    def restore(self, place: Mapping[str, Any]) -> None:
        super().restore(place)
        self.model.restore(self.subject, place)

    def watched(self) -> Iterable[Path | None]:
        return [*self.measured_files(), triage_path(self.workspace, self.subject)]

    def reload(self) -> None:
        version = self.workspace.settings, [path and stamp(path) for path in self.measured_files()]
        self.model.read(self.reports, self.subject, version)

    def report_changed(self) -> None:
        super().report_changed()
        self.model.version, self.model.refusal = None, ""

    def files_written(self) -> None:
        """At once, so that a key typed ahead waits for the new measurements."""
        self.model.version = None
        self.reload()
        self.files_changed(reload=False)

    def arrive(self, destination: Destination) -> None:
        if isinstance(destination, OpenFailures):
            self._switch_to(destination.subject)
            wanted = CaseFilter(slice=destination.slice and parse_slice(*destination.slice))
            self.model.set_filter(wanted, destination.case_id)
            self.cases.focus()

    def under_cursor(self) -> Iterator[Meaning]:
        book, case, replayed = self.model.book, self.model.case, self.model.replayed
        if book is None or case is None:
            yield from of_words("gold")
        elif self.current is self.fix_list:
            kinds = [edit.kind for proposal in self.fix_list.items for edit in proposal.edits]
            yield from of_words(*kinds, "tuning", "held out")
        else:
            replay = None if isinstance(replayed, str) else replayed
            if cause := replay.diagnosis.cause if replay and replay.diagnosis else case.cause:
                why = meaning("cause", cause, cause.label)
                yield why._replace(text=f"{why.text} {cause.advice_for(self.subject)}.")
            status = book.mark_of(case).status
            yield meaning("mark", status, status.label)
            yield from of_words("held out" if case.held_out else "tuning", *["leaked"] * case.leaked, "K")
            yield from of_parts(
                part for row in (replay.rows if replay else ()) for part in row.expected + row.winner
            )

    def _switch_to(self, subject: Subject) -> None:
        if subject != self.subject:
            self.subject = subject
            self.cancel_work("evaluate")
            self.reload()

    # Keys.

    def action_subject(self) -> None:
        self._switch_to(self.subject.other)

    def can_discover(self) -> bool:
        return self.model.can_next()

    def action_discover(self) -> None:
        self.model.once_read(self._open_query)

    def _open_query(self) -> None:
        if self.model.book and (query := self.model.query):
            if not query.query:
                raise InputError("The report has no text for this query")
            k = self.model.book.report.focus_k
            self.go(
                OpenQuery(
                    self.subject, query.query, query.history, query.mode, k, query.primary, query.filters
                )
            )

    can_read_on = can_read_back = can_discover

    def action_read_on(self) -> None:
        self.detail.action_next_page()

    def action_read_back(self) -> None:
        self.detail.action_previous_page()

    def can_search(self) -> bool:
        return self.model.can_group()

    def action_search(self) -> None:
        self.focus_panel(self.box)

    def can_leave_search(self) -> bool:
        return self.current is self.box

    def action_leave_search(self) -> None:
        self.cases.focus()

    def can_clear(self) -> bool:
        return self.model.filter != CaseFilter() and not self.typing

    def action_clear(self) -> None:
        self.model.clear_filter()

    def can_preview(self) -> bool:
        fixes = self.model.fixes
        return not self.typing and bool(
            self.fix_list.items or fixes.is_coming or fixes.is_on_request or self.model.is_reading
        )

    def action_preview(self) -> None:
        self.model.once_read(lambda: self.model.fixes.preview_proposal(self.fix_list.index))

    def can_tune(self) -> bool:
        return self.model.book is not None

    def action_tune(self) -> None:
        self.model.fixes.tune()

    can_levers = can_tune

    def action_levers(self) -> None:
        from sotu_tui.ui.screens.lever_list import show_levers

        assert self.model.book
        show_levers(self, self.model.book.report, self.model.fixes.preview_tuned)

    def on_unmount(self) -> None:
        if proposer := self.model.fixes.proposer:
            proposer.whatif.close()

    def can_rerun(self) -> bool:
        return self.model.book is not None or not self.model.is_reading

    def action_rerun(self) -> None:
        book = self.model.book
        self.evaluate(book.workspace if book else self.workspace, book.report if book else None)

    def _moved(self, _: ReportCase | None) -> None:
        if self.cases.index != self.model.index:
            self.model.select(self.cases.index)

    # Drawing.

    def draw(self) -> None:
        model, book, preview = self.model, self.model.book, self.model.fixes.preview
        self.set_badge(f"{book.report.failure_count:,}" if book else "")
        self.set_class(bool(model.fixes.obstacle), "-unfixable")
        if self.box.value != model.filter.text:
            self.box.set_value(model.filter.text, notify=False)
        self._draw_notice()
        self._draw_cases()
        self.detail.draw()
        self.fix_list.draw(model.fixes.proposer.whatif.kinds if model.fixes.proposer else ())
        if preview and self._preview is None:
            self._preview = PreviewDialog(model.fixes, model.accept_fix, (book and book.measuring_note) or "")
            self.ask(self._preview)
        if preview and self._preview:
            self._preview.draw(preview)
        elif self._preview:
            self.workbench.close_dialog(self._preview)
            self._preview = None

    def layout_changed(self) -> None:
        self._draw_notice()

    def _draw_notice(self) -> None:
        book, pieces = self.model.book, []
        if book and book.report.sample_note:
            pieces.append(line((book.report.sample_note, "warn")))
        if count := sum(self.model.passing.values()):
            passes, replayed = "passes" if count == 1 else "pass", self.model.replayed
            stand_in = None if isinstance(replayed, str) else replayed.stand_in
            said = f"{passes} with {stand_in}" if stand_in else f"now {passes}"
            pieces.append(line((f"✓ {count:,} {said}.", "good")))
        if book and book.stale_note:
            stale = "The report is older than its inputs." if self.narrow else book.stale_note
            pieces.append(line((stale, "warn"), " ", (self.key_of("rerun"), "key"), " reruns."))
        self.notice.display = bool(pieces)
        if pieces:
            self.notice.show([joined(pieces, " ")])

    def _draw_cases(self) -> None:
        model, cases = self.model, self.cases
        if cases.items is not model.cases:
            self._names = names_of(model.cases)
            groups = {at: line(f"{size:,}  ", (name, "heading")) for at, (name, size) in model.groups.items()}
            cases.show(model.cases, index=model.index, separators=groups)
        elif cases.index != model.index:
            cases.select(model.index)
        cases.empty = "" if model.cases else self._why_empty()
        title = self.subject.failures_title
        if model.book:
            ranker = model.book.report.settings.get("ranker")
            title += f" at K={model.book.report.focus_k}"
            title += f", {ranker}" if ranker in ranker_names(self.subject)[1:] else ""  # not the default
        left = sum(map(model.is_open, model.cases))
        position = f"{model.index + 1:,} of {len(model.cases):,} · {left:,} open"
        if model.grouping != next(iter(_GROUPINGS)):  # the usual one, which the group headings show
            position += f" · {_GROUPINGS[model.grouping]}"
        marks = (line((self.key_of(f"mark_{s.name.lower()}"), "key"), f" {s.label}") for s in _MARKS)
        caption: Piece = joined([SIGNS_LEGEND, joined(marks, "  ")]) if model.cases else ""
        if conditions := [
            *model.filter.conditions,
            *([f"“{model.filter.text}”"] if model.filter.text else []),
        ]:
            clear = line("  ", (self._list_key("clear"), "key"), " clears")
            caption = line(joined((text, "accent") for text in conditions), clear)
        cases.label(title, position if model.cases else "", caption=caption)
        cases.redraw()

    def _list_key(self, action: str) -> str:
        """For a label that is drawn while the filter is typed, and stays after."""
        return self.workbench.registry.label(self.scope, action)

    def _why_empty(self) -> str | list[Piece]:
        book, problem, subject = self.model.book, self.model.problem, self.subject
        if book and book.report.failures:
            return f"No failure passes this filter. {self.key_of('clear')} clears it."
        if book:
            report = book.report
            whose = (
                f"That is under the built-in {report.retriever} ranker. For yours, start with --retriever."
            )
            passed: list[Piece] = [f"No gold query fails at K={report.focus_k}."]
            return report.sample_note or passed + ([whose] if report.settings.get("ranker") else [])
        if self.model.is_reading or self.is_working("evaluate"):
            return "Reading the failures…"
        if can_evaluate(self.workspace, subject):
            return [
                problem or "There is no report yet.",
                f"{self.key_of('rerun')} evaluates the gold queries.",
            ]
        if problem:
            return problem
        if self.workspace.gold_path(subject):
            needed = f"--{subject.source_role} FILE or --retriever SPEC"
            return f"There are gold queries and nothing to rank them. Start sotu with {needed}."
        opening = f"open a gold file or report with {self.key_of('open', 'app')}"
        return ["Failures come from gold queries.", f"Save some in {subject.screen.title()}, or {opening}."]

    def _row(self, case: ReportCase, width: int) -> Text:
        mark = self.model.book.mark_of(case) if self.model.book else Mark()
        return case_row(case, mark, self.model.passing.get(case.id, False), self._names, width)
