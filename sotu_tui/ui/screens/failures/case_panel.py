"""The panel of the selected case, which replays it in the background."""

from typing import TYPE_CHECKING

from textual.timer import Timer

from sotu_tui.errors import InputError
from sotu_tui.evaluation.cases import Case
from sotu_tui.operations.triage.replay import Replay, replay
from sotu_tui.ui.screens.failures.case_view import case_lines
from sotu_tui.ui.screens.failures.rows import STATUS_STYLES
from sotu_tui.ui.text import Piece, joined
from sotu_tui.ui.widgets.text_panel import TextPanel
from sotu_tui.workspace.assembly import can_rank
from sotu_tui.workspace.trust import ApprovalNeeded

if TYPE_CHECKING:
    from sotu_tui.ui.screens.failures.pane import FailuresPane

_PATIENCE_SECONDS = 0.05  # a replay that takes longer is preceded by what was recorded
_TIGHT_BELOW = 18


class CasePanel(TextPanel):
    def __init__(self, pane: "FailuresPane") -> None:
        super().__init__("Case", id="case")
        self._pane = pane
        self._case: Case | None = None
        self._replayed: Replay | None = None
        self._why_not = ""
        self._refusal = ""  # the user would not have the retriever run, and is not asked at every step
        self._waiting: Timer | None = None

    def forget_refusal(self) -> None:
        self._refusal = ""

    def follow(self, case: Case | None) -> None:
        pane, book = self._pane, self._pane.book
        self._case, self._replayed = case, None
        if book is None or case is None or self._refusal or not can_rank(book.workspace, book.subject):
            pane.cancel_work("replay")
            needed = "--catalog FILE" if pane.subject == "tools" else "--memory FILE"
            self._why_not = self._refusal or f"As the report recorded it. To replay it, add {needed}."
            self.draw()
            return
        self._why_not = "Replaying…"
        self._waiting = self._waiting or self.set_timer(_PATIENCE_SECONDS, self.draw)
        retrievers = pane.workbench.retrievers

        def ask_again(_: object) -> Replay:
            return replay(book, case, retrievers.get(book.workspace, book.subject))

        pane.work("replay", ask_again, self._show_replay, failed=self._show_failure)

    def draw(self, *, keep_scroll: bool = False) -> None:
        if self._waiting:
            self._waiting.stop()
            self._waiting = None
        book, case, replayed, why_not = self._pane.book, self._case, self._replayed, self._why_not
        if book is None or case is None:
            self.label("Case", "")
            self.show([])
            return
        query, mark = book.query_now(case), book.mark_of(case)
        tags: list[Piece] = [(mark.status.label, STATUS_STYLES[mark.status])]
        tags += [
            "held out" if case.held_out else "tuning part",
            *([("leaked", "warn")] if case.leaked else []),
        ]
        self.label(case.id, joined(tags))
        self.show(
            lambda width: case_lines(
                case, query, mark, replayed, why_not, width, tight=self.inner_height < _TIGHT_BELOW
            ),
            keep_scroll=keep_scroll,
        )

    def on_resize(self) -> None:
        self.draw(keep_scroll=True)

    def _show_replay(self, replayed: Replay) -> None:
        self._replayed = replayed
        if self._case and self._pane.reading.passing.get(self._case.id, False) != replayed.passes:
            self._pane.reading.passing[self._case.id] = replayed.passes
            self._pane.cases.redraw()
        self.draw()

    def _show_failure(self, error: InputError) -> None:
        self._why_not = f"Not replayed. {error}"
        if isinstance(error, ApprovalNeeded):
            self._refusal = self._why_not
        self.draw()
