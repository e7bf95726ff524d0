"""The actions that change labels. Each is stored before the next key is read."""

from abc import abstractmethod
from typing import Any

from sotu_tui.feedback.history import Step
from sotu_tui.feedback.labels import Decision
from sotu_tui.subjects import Subject
from sotu_tui.ui.dialogs import Prompt
from sotu_tui.ui.navigation import OpenQuery
from sotu_tui.ui.pane import Pane
from sotu_tui.ui.screens.feedback.queue_view import QueueView
from sotu_tui.ui.text import line


class Labelling(Pane):
    def __init__(self) -> None:
        super().__init__()
        self.view = QueueView()
        self.showing = "queue"
        self.order_is_held = False  # from the first step on, rows stay put until the user sorts again

    @abstractmethod
    def count_again(self) -> None: ...

    def can_useful(self) -> bool:
        is_open = self.showing == "queue" and not self.is_working("import")  # which holds the store
        return is_open and self.view.entry is not None and self.view.entry.status != "deleted"

    def can_partial(self) -> bool:
        return self.can_useful() and self.view.ids[1] is not None

    def can_confirm(self) -> bool:
        return self.can_useful() and self.view.label is not None

    def can_promote(self) -> bool:
        return self.can_open_query() and self.view.label is not None and self.view.label.rating == "useful"

    def can_open_query(self) -> bool:
        return self.can_confirm() and not self.can_partial()

    def can_undo(self) -> bool:
        return self.showing == "queue" and self.view.review is not None and bool(self.view.review.steps)

    def can_undelete(self) -> bool:
        return self.showing == "queue" and self.view.label is not None and self.view.label.status == "deleted"

    can_not_useful = can_comment = can_useful
    can_accepted = can_edited = can_rejected = can_ignored = can_flag = can_partial
    can_useful_accepted = can_partial_edited = can_not_useful_rejected = can_partial
    can_delete = can_revert = can_confirm

    def action_useful(self) -> None:
        self._judge(rating="useful")

    def action_partial(self) -> None:
        self._judge(rating="partial")

    def action_not_useful(self) -> None:
        self._judge(rating="not_useful")

    def action_useful_accepted(self) -> None:
        self._judge(rating="useful", decision="accepted")

    def action_partial_edited(self) -> None:
        self._judge(rating="partial", decision="edited")

    def action_not_useful_rejected(self) -> None:
        self._judge(rating="not_useful", decision="rejected")

    def action_accepted(self) -> None:
        self._decide("accepted")

    def action_edited(self) -> None:
        self._decide("edited")

    def action_rejected(self) -> None:
        self._decide("rejected")

    def action_ignored(self) -> None:
        self._decide("ignored")

    def action_flag(self) -> None:
        self._judge(unsupported_claim=not (self.view.label and self.view.label.unsupported_claim))

    def action_comment(self) -> None:
        asked_of, old = self.view.ids, self.view.label.comment if self.view.label else ""

        def save(text: str) -> None:
            if text != old and self.view.ids == asked_of:
                self._judge(comment=text)

        self.order_is_held = True
        self.ask(
            Prompt("Comment", save, value=old, hint="Keys, contact details and national ids are redacted.")
        )

    def action_confirm(self) -> None:
        if self.view.review and self.view.label:
            self._took(self.view.review.confirm(self.view.label), advance=True)

    def action_delete(self) -> None:
        if self.view.review and self.view.label:
            self._took(self.view.review.delete(self.view.label), advance=True)

    def action_undo(self) -> None:
        if self.view.review:
            self._undid(self.view.review.undo())

    def action_revert(self) -> None:
        if self.view.review and self.view.label:
            self._undid(self.view.review.revert(self.view.label))

    action_undelete = action_revert

    def action_promote(self) -> None:
        if self.view.review and self.view.label:
            self.say(self.view.review.promote(self.view.label))
            self._changed("", None)

    def action_open_query(self) -> None:
        if self.view.review and self.view.label:
            rating = self.view.review.rating_of(self.view.label)
            self.go(OpenQuery(Subject.MEMORY, rating.query, expected=(rating.memory_id,)))

    def _decide(self, decision: Decision) -> None:
        is_set = self.view.label is not None and self.view.label.decision == decision
        self._judge(decision=None if is_set else decision)

    def _judge(self, **verdict: Any) -> None:
        if self.view.review and self.view.queue:
            step = self.view.review.judge(self.view.queue, self.view.lines.index, **verdict)
            self._took(step, advance="rating" in verdict)

    def _took(self, step: Step | None, *, advance: bool) -> None:
        lines = self.view.lines
        self._changed(step.describe() if step else "confirmed already", lines.index + 1 if advance else None)
        if advance and lines.index == len(lines.items) - 1 and step and step.feedback_id == self.view.ids[0]:
            self.say(f"That was the last one. {self.key_of('sort_again')} sorts the queue again.")

    def _undid(self, step: Step) -> None:
        position = self.view.queue.position_of(step.feedback_id) if self.view.queue else None
        self._changed(f"took back “{step.describe()}”", position)

    def _changed(self, what: str, index: int | None) -> None:
        self.order_is_held = True
        self.view.read_again(index)
        self.view.lines.label(caption=line(("✓ ", "good"), what) if what else "")
        self.files_changed(reload=False)
        self.count_again()
