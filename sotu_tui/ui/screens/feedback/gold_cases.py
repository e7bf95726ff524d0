"""From the selected label to its query: saving it as a gold case, or trying it on another screen."""

from collections.abc import Callable
from functools import partial, partialmethod
from typing import TYPE_CHECKING, TypeVar

from sotu_tui.feedback.details import LabelDetails
from sotu_tui.feedback.queue import Queue
from sotu_tui.operations.review import gold
from sotu_tui.operations.review.session import Review
from sotu_tui.subjects import Subject
from sotu_tui.ui.navigation import OpenQuery
from sotu_tui.ui.screens.feedback.labelling import Labeller
from sotu_tui.ui.screens.feedback.questions import Answer, Choose

if TYPE_CHECKING:
    from sotu_tui.operations.labels.saving import Saved

T = TypeVar("T")


class GoldCases:
    def __init__(self, labeller: Labeller) -> None:
        self.labeller, self.model = labeller, labeller.model
        self.screen, self.ask = labeller.screen, labeller.ask
        self._takes_first_choice = False

    def can_promote(self) -> bool:
        """A label that lacks its text keeps the key, which then says how to get it."""
        if not self.labeller.can_confirm() or (
            self.model.label and self.model.label.kind == "recommendation"
        ):
            return False
        run = self.model.case[2].run if self.model.case and self.model.case[0] == self.model.index else None
        return run is None or run.imported

    def can_choose_first(self) -> bool:
        return self.screen.is_working("gold")

    can_forbid = can_open_query = can_promote

    def _choose_gold(self, *, forbid: bool) -> None:
        at, workspace = self.model.index, self.screen.workspace

        def find(case: LabelDetails) -> tuple[LabelDetails, list[gold.Option]]:
            return case, gold.options(workspace, case, self.screen.retriever, forbid=forbid)

        def save(subject: Subject, name: str) -> None:
            self.model.select(at)
            self._save_gold(subject, [name] if name else [], forbid=forbid)

        def ask(found: tuple[LabelDetails, list[gold.Option]]) -> None:
            case, options = found
            if options and (self._takes_first_choice or (not forbid and gold.is_its_own_answer(case))):
                return save(options[0].subject, options[0].name)
            answers = [
                Answer(one.label or "(nothing)", one.detail, partial(save, one.subject, one.name))
                for one in options
            ]
            title = "What must not be retrieved?" if forbid else "What is the right answer?"
            typed = partial(save, options[0].subject if options else workspace.subject)
            self.ask(Choose(title, " ".join(case.texts.query.split())[:200], answers, typed))
            return None

        self.model.order_is_held, self._takes_first_choice = True, False
        self._with_case("gold", find, ask)

    action_promote = partialmethod(_choose_gold, forbid=False)
    action_forbid = partialmethod(_choose_gold, forbid=True)

    def action_choose_first(self) -> None:
        self._takes_first_choice = True

    def _save_gold(self, subject: Subject, names: list[str], *, forbid: bool) -> None:
        at = self.model.index
        expected, forbidden = ([], names) if forbid else (names, [])

        def save(review: Review, queue: Queue, at: int) -> "Saved":
            return review.save_gold(queue.label(at), subject, expected, forbidden)

        def done(saved: "Saved") -> None:
            self.model.last_step = "saved as a gold case"
            self.screen.say(saved.message)
            if saved.change == "unchanged":
                self.model.forget_step(at)

        self.model.undo_positions.append(at)
        self.model.write("the gold case", save, done, lambda: self.model.forget_step(at))
        if self.model.queue and (following := self.model.queue.next_item(at)) < len(self.model.queue):
            self.model.select(following)

    def action_open_query(self) -> None:
        workspace = self.screen.workspace

        def find(case: LabelDetails) -> OpenQuery:
            expected = (case.rated_id,) if case.rated_id else ()
            subject = gold.subject_of(workspace, case)
            query, filters = gold.query_of(case), gold.filters_of(workspace, case)
            return OpenQuery(subject, query, case.conversation, expected=expected, filters=filters)

        self._with_case("query", find, self.screen.go)

    def _with_case(self, slot: str, work: Callable[[LabelDetails], T], done: Callable[[T], object]) -> None:
        review, queue, at = self.model.review, self.model.queue, self.model.index
        if review and queue:
            self.screen.work(
                slot, lambda _: work(review.details((label := queue.label(at)).run_id, label)), done
            )
