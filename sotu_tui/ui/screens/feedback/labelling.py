"""Rating the selected row of the queue, and undoing it.

A key moves the cursor at once and queues its write. The write reads the label itself, so keys typed ahead of
a slow disk do what they would have done one by one.
"""

from collections.abc import Callable
from functools import partial, partialmethod
from typing import Any

from sotu_tui.feedback.history import Step, spelled
from sotu_tui.feedback.labels import RATINGS
from sotu_tui.feedback.queue import Queue
from sotu_tui.operations.review.session import Review
from sotu_tui.ui.screens.feedback.model import FeedbackModel
from sotu_tui.ui.screens.feedback.questions import Answer, Choose

_Change = Callable[[Review, Queue, int], Step | None]  # to the row at a position


class Labeller:
    def __init__(self, model: FeedbackModel) -> None:
        self.model, self.screen, self.ask = model, model.screen, model.ask

    # Which keys apply. On a row that is not read yet, or is being written, the write decides.

    def can_useful(self) -> bool:
        # Keys typed ahead must not label a row of a queue that is going. An import holds the store.
        if (
            not self.model.can_next()
            or not self.model.queue
            or self.model.sort_is_due
            or self.model.importer.is_busy
        ):
            return False
        if self.screen.is_working("gold"):
            return False
        return self.model.is_unsure() or (
            self.model.entry is not None and self.model.entry.status != "deleted"
        )

    def can_partial(self) -> bool:
        return self.can_useful() and (self.model.label is None or self.model.label.kind != "evidence")

    def can_confirm(self) -> bool:
        return self.can_useful() and (self.model.label is not None or self.model.is_unsure())

    def can_undo(self) -> bool:
        return self.model.can_next() and bool(
            self.model.undo_positions or (self.model.review and self.model.review.steps)
        )

    def can_undelete(self) -> bool:
        return self.model.can_next() and self.model.label is not None and self.model.label.status == "deleted"

    can_not_useful = can_comment = can_useful
    can_accepted = can_edited = can_rejected = can_ignored = can_flag = can_partial
    can_useful_accepted = can_partial_edited = can_not_useful_rejected = can_partial
    can_delete = can_revert = can_vote = can_confirm

    def judge(self, **verdict: Any) -> None:
        self._step(lambda review, queue, at: review.judge(queue, at, **verdict), advance="rating" in verdict)

    def _toggle(self, name: str, on: object, off: object = None) -> None:
        def change(review: Review, queue: Queue, at: int) -> Step | None:
            is_on = getattr(queue.require(at).label, name, off) == on
            return review.judge(queue, at, **{name: off if is_on else on})

        self._step(change, advance=False)

    action_useful = partialmethod(judge, rating="useful")
    action_partial = partialmethod(judge, rating="partial")
    action_not_useful = partialmethod(judge, rating="not_useful")
    action_useful_accepted = partialmethod(judge, rating="useful", decision="accepted")
    action_partial_edited = partialmethod(judge, rating="partial", decision="edited")
    action_not_useful_rejected = partialmethod(judge, rating="not_useful", decision="rejected")
    action_accepted = partialmethod(_toggle, "decision", "accepted")
    action_edited = partialmethod(_toggle, "decision", "edited")
    action_rejected = partialmethod(_toggle, "decision", "rejected")
    action_ignored = partialmethod(_toggle, "decision", "ignored")
    action_flag = partialmethod(_toggle, "unsupported_claim", True, False)

    def action_confirm(self) -> None:
        self._step(lambda review, queue, at: review.confirm(queue.label(at)), advance=True)

    def action_delete(self) -> None:
        self._step(lambda review, queue, at: review.delete(queue.label(at)), advance=True, whole_item=False)

    def action_undo(self) -> None:
        self.model.select(self.model.undo_positions.pop() if self.model.undo_positions else self.model.index)
        self._take_back(lambda review, queue, at: review.undo())

    def action_revert(self) -> None:
        self.model.forget_step(self.model.index)
        self._take_back(lambda review, queue, at: review.revert(queue.label(at)))

    action_undelete = action_revert

    def action_vote(self) -> None:
        at = self.model.index

        def vote(rating: str) -> None:
            self.model.select(at)
            self._step(lambda review, queue, at: review.vote(queue.label(at), rating), advance=True)

        self.model.order_is_held = True
        answers = [Answer(spelled(rating), "", partial(vote, rating)) for rating in RATINGS]
        self.ask(Choose("Your vote", "It counts towards agreement, but is not the final rating", answers))

    def _step(self, change: _Change, *, advance: bool, whole_item: bool = True) -> None:
        at = self.model.index
        following = self.model.queue.next_item(at) if self.model.queue and whole_item else at + 1
        is_last = following >= len(self.model.queue or ())

        def done(step: Step | None) -> None:
            self.model.last_step = step.describe() if step else "confirmed already"
            if step is None:
                self.model.forget_step(at)
            elif advance and is_last:
                key = self.screen.key_of("sort_again")
                self.screen.say(f"That was the last one. {key} sorts the queue again.")

        self.model.undo_positions.append(at)
        self.model.write(f"the label on row {at + 1:,}", change, done, lambda: self.model.forget_step(at))
        self.model.select(following if advance and not is_last else at)

    def _take_back(self, undo: Callable[[Review, Queue, int], Step]) -> None:
        started_at = self.model.index

        def change(review: Review, queue: Queue, at: int) -> tuple[Step, int | None]:
            step = undo(review, queue, at)
            return step, queue.position_of(step.feedback_id)

        def done(found: tuple[Step, int | None]) -> None:
            self.model.last_step = f"undid “{found[0].describe()}”"
            if found[1] is not None and self.model.index == started_at:
                self.model.select(found[1])

        self.model.write("the undo", change, done)
