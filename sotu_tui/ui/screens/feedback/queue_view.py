"""The queue beside the selected case: loading them, and keeping the cursor where it was."""

from rich.text import Text

from sotu_tui.errors import InputError
from sotu_tui.feedback.labels import Label
from sotu_tui.feedback.queue import Entry, Queue, QueueFilter
from sotu_tui.operations.review.session import Review
from sotu_tui.ui.screens.feedback import rows
from sotu_tui.ui.screens.feedback.filtering import describe_filter
from sotu_tui.ui.text import Piece, line
from sotu_tui.ui.widgets.line_list import LineList
from sotu_tui.ui.widgets.text_panel import TextPanel


class QueueView:
    def __init__(self) -> None:
        self.lines = LineList(
            "Queue",
            self._row,
            on_select=self._show_case,
            header=rows.queue_header,
            empty="Reading…",
            id="queue",
        )
        self.case = TextPanel("Case", id="case")
        self.review: Review | None = None
        self.queue: Queue | None = None
        self.entry: Entry | None = None

    @property
    def label(self) -> Label | None:
        return self.entry.label if self.entry else None

    @property
    def ids(self) -> tuple[str | None, str | None]:
        """The selected label's id and its run's."""
        return self.label.feedback_id if self.label else None, self.entry.run_id if self.entry else None

    def show(self, review: Review, queue: Queue, wanted: QueueFilter, index: int, empty: list[Piece]) -> None:
        self.review, self.queue = review, queue
        self.lines.label(title=": ".join(filter(None, ["Queue", describe_filter(wanted)])))
        separators = {} if wanted.status else queue.section_starts
        self.lines.show(range(len(queue)), index=index, separators=separators, empty=empty)

    def read_again(self, index: int | None = None) -> None:
        """Show what the rows hold now, in the order that they have."""
        if self.queue is not None:
            top = self.case.top
            self.queue.forget_contents()
            self.lines.select(self.lines.index if index is None else index)
            self.case.top = top if index is None else 0

    def _row(self, position: int, width: int) -> Text:
        try:
            return rows.queue_row(self.queue.entry(position) if self.queue else None, width)
        except InputError as error:
            return line((error.problem, "bad"))

    def _show_case(self, position: int | None) -> None:
        self.entry = None
        self.lines.label(note="" if position is None else f"{position + 1:,} of {len(self.lines.items):,}")
        try:
            entry = self.queue.entry(position) if self.queue and position is not None else None
            case = self.review.case(entry.run_id, entry.label) if self.review and entry else None
        except InputError as error:
            return self.case.show([], empty=str(error))
        self.entry = entry
        self.case.label(
            title=rows.case_title(entry) if entry else "Case", note=rows.case_note(case) if case else ""
        )
        return self.case.show(rows.case_lines(case) if case else [], empty="")
