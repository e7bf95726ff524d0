"""The labelling queue's state. A key shows the next turn at once; reading and saving go on behind it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from sotu_tui.basics import Progress
from sotu_tui.discovery.ranker import tool_ranker
from sotu_tui.errors import InputError
from sotu_tui.files.wording import shortened
from sotu_tui.logs.store import EVERY_TURN, Filter
from sotu_tui.logs.turn import Order, Status, Turn
from sotu_tui.operations.labels.candidates import ranker_at_hand
from sotu_tui.operations.labels.queue import Card, Queue
from sotu_tui.operations.labels.turns import Labelled, label_turns, unlabel
from sotu_tui.retrievers.base import Retriever
from sotu_tui.subjects import Subject
from sotu_tui.ui.screens.logs.actions import SHOWN_CANDIDATES
from sotu_tui.ui.view_model import Services
from sotu_tui.workspace.assembly import capabilities

_CARDS_AHEAD = 8
_MOST_FOUND = 200
_SLOTS = ("queue", "own retriever", "models", "card")


@dataclass(eq=False)
class Step:
    card: Card
    tools: tuple[str, ...] | None  # None for a skip
    outcome: Labelled | None = None  # once it is saved

    @property
    def turns(self) -> int:
        """By how many it shortened the queue."""
        return self.card.size if self.card.turn.status is Status.UNREVIEWED else 0


@dataclass
class Answer:
    """What the user has put together for the card in front of them."""

    typed: str = ""
    found: list[str] = field(default_factory=list)
    cursor: int = 0
    marked: list[str] | None = None  # None until they ask for several
    needs_all: bool = False


class Labelling:
    def __init__(self, screen: Services, changed: Callable[[], object], ranker: Callable[[str], Retriever]):
        """`ranker` opens one of ours by name."""
        self.screen, self._changed, self._open_ranker = screen, changed, ranker
        self.is_open = False
        self.order, self.reviewer = Order.RANDOM, ""
        self.where: Filter = EVERY_TURN
        self.only: Turn | None = None  # the one turn to label, when it was picked from a list
        self.queue: Queue | None = None
        self.cards: list[Card] = []
        self.steps: list[Step] = []
        self.answer = Answer()
        self.waiting = 0
        self.is_exhausted = False
        self.problem = ""
        self.rankers: dict[str, Retriever] = {}
        self._saving: list[str] = []  # groups
        for number in range(1, SHOWN_CANDIDATES + 1):
            setattr(self, f"action_pick_{number}", partial(self._pick, number - 1))
            setattr(self, f"can_pick_{number}", partial(self._has_candidate, number - 1))

    @property
    def card(self) -> Card | None:
        return self.cards[0] if self.is_open and self.cards else None

    @property
    def candidates(self) -> list[str]:
        """Marked tools that were found by typing stay in view."""
        if self.card is None or self.answer.typed:
            return self.answer.found
        pooled = list(self.card.pool.names[:SHOWN_CANDIDATES])
        found = [name for name in self.answer.marked or () if name not in pooled]
        return pooled + found

    @property
    def sampling(self) -> Order | None:
        """The turns of one finding are no random sample of the log, in whatever order they come."""
        if self.only:
            return None
        return self.order if self.where == EVERY_TURN else Order.LIKELY_WRONG

    def start(self, where: Filter = EVERY_TURN, only: Turn | None = None) -> None:
        self.close()
        self.is_open, self.where, self.only = True, where, only
        workspace = self.screen.workspace

        def read(_: Progress) -> tuple[Queue, int, dict[str, Retriever]]:
            queue, name = Queue.open(workspace), ranker_at_hand(workspace, with_models=False)
            ranker = self._open_ranker(name) if name and workspace.catalog_paths else tool_ranker(queue.tools)
            return queue, 1 if only else queue.waiting(where), {"lexical": ranker}

        def opened(found: tuple[Queue, int, dict[str, Retriever]]) -> None:
            self.queue, self.waiting, self.rankers = found
            self._add_own_retriever()
            self._changed()

        self.screen.work("queue", read, opened, label="Opening the queue", failed=self._failed)
        self._changed()

    def close(self) -> None:
        for slot in _SLOTS:
            self.screen.cancel_work(slot)
        self.is_open = self.is_exhausted = False
        self.queue, self.cards, self.answer, self.problem = None, [], Answer(), ""

    # Choosing.

    def type(self, text: str) -> None:
        if self.card:
            self._search((self.answer.typed + text).lstrip())

    def continues_a_name(self, digit: str) -> bool:
        """Then the digit is typed. As a key, the 3 of `s3_upload` would save the third candidate."""
        typed = self.answer.typed
        return bool(typed.strip() and self.queue and self.queue.finder.spells_a_name(typed + digit))

    def select(self, index: int) -> None:
        self.answer.cursor = index

    def clear(self) -> bool:
        """Drop what was typed, or else what was marked. False when there was neither."""
        if self.answer.typed:
            self._search("")
        elif self.answer.marked is not None:
            self.answer = Answer()
            self._changed()
        else:
            return False
        return True

    def can_erase(self) -> bool:
        return bool(self.answer.typed)

    def action_erase(self) -> None:
        self._search(self.answer.typed[:-1])

    def can_accept(self) -> bool:
        return self.card is not None and bool(self.candidates)

    def action_accept(self) -> None:
        if self.answer.marked and not self.answer.typed:
            self._decide(tuple(self.answer.marked), needs_all=self.answer.needs_all)
        else:
            self._pick(self.answer.cursor)

    def can_no_match(self) -> bool:
        return self.card is not None

    can_skip = can_no_match

    def action_no_match(self) -> None:
        self._decide(())

    def action_skip(self) -> None:
        self._decide(None)

    def can_accept_called(self) -> bool:
        return self.card is not None and len(self.card.turn.used) > 1

    def action_accept_called(self) -> None:
        if self.card:
            self._decide(self.card.turn.used, needs_all=True)

    def can_several(self) -> bool:
        return self.card is not None and self.answer.marked is None

    def action_several(self) -> None:
        self.answer.marked = []
        self._changed()

    can_mark = can_accept

    def action_mark(self) -> None:
        self.answer.marked = self.answer.marked or []
        self._pick(self.answer.cursor)

    def can_needs_all(self) -> bool:
        return self.card is not None and self.answer.marked is not None

    def action_needs_all(self) -> None:
        self.answer.needs_all = not self.answer.needs_all
        self._changed()

    def can_order(self) -> bool:
        return self.is_open and self.only is None and self.where == EVERY_TURN

    def action_order(self) -> None:
        self.order = Order.LIKELY_WRONG if self.order is Order.RANDOM else Order.RANDOM
        self.answer = Answer()
        self._read_again(keep=0)

    def can_undo(self) -> bool:
        return bool(self.steps)

    def action_undo(self) -> None:
        step, workspace = self.steps.pop(), self.screen.workspace

        def take_back() -> None:
            if step.outcome:
                unlabel(workspace, step.outcome)

        if self.is_open:
            self.cards = [step.card, *(card for card in self.cards if card.group != step.card.group)]
            self.answer, self.waiting = Answer(), self.waiting + step.turns
        else:
            self.screen.say(f"Undid the label of “{shortened(step.card.turn.query, 40)}”.")
        self.screen.write("the undo", take_back, lambda _: self.screen.files_changed())
        self._changed()

    def can_step_back(self) -> bool:
        return self.is_open and self.can_undo()

    action_step_back = action_undo

    def _has_candidate(self, index: int) -> bool:
        return index < len(self.candidates)

    def _pick(self, index: int) -> None:
        name, marked = self.candidates[min(index, len(self.candidates) - 1)], self.answer.marked
        if marked is None:
            self._decide((name,))
            return
        self.answer.marked = [other for other in marked if other != name] + [name] * (name not in marked)
        if self.answer.typed:
            self._search("")
        self._changed()

    def _search(self, typed: str) -> None:
        answer, card = self.answer, self.card
        answer.typed, answer.cursor, answer.found = typed, 0, []
        if typed and card and self.queue:
            answer.found = self.queue.finder.find(typed, card.pool.names)[:_MOST_FOUND]
            if self.queue.takes_new_names and typed.strip() not in answer.found:
                answer.found.append(typed.strip())
        self._changed()

    # Saving.

    def _decide(self, tools: tuple[str, ...] | None, *, needs_all: bool = False) -> None:
        if (queue := self.queue) is None or (card := self.card) is None:
            return
        step = Step(card, tools)
        label = partial(label_turns, skip=tools is None, reviewer=self.reviewer, order=self.sampling)
        workspace = self.screen.workspace

        def save() -> None:
            step.outcome = label(workspace, queue.members(card), tools or (), needs_all=needs_all)

        def saved(_: None) -> None:
            self._saving.remove(card.group)
            if not self.is_open and not self._saving:
                self.screen.files_changed()

        def failed(_: InputError) -> None:
            """It comes back after the card in view, so that the next key does not land on it unseen."""
            self._saving.remove(card.group)
            if step in self.steps:
                self.steps.remove(step)
                if self.queue is queue:
                    self.cards.insert(1, card)
                    self.waiting += step.turns
            self._changed()

        self.cards.pop(0)
        self.steps.append(step)
        self._saving.append(card.group)
        self.answer, self.waiting = Answer(), max(0, self.waiting - step.turns)
        self.screen.write(f"the label of “{shortened(card.turn.query, 40)}”", save, saved, failed=failed)
        if self.only:
            self.close()
        self._read_ahead()
        self._changed()

    # Reading.

    def _add_own_retriever(self) -> None:
        """The first card waits for it, but the queue goes on without it if it cannot start."""
        workspace = self.screen.workspace

        def go_on(retriever: Retriever | None = None) -> None:
            self.rankers = ({"yours": retriever} if retriever else {}) | self.rankers
            self._read_ahead()
            self._add_models()

        def failed(error: InputError) -> None:
            self.screen.warn(f"The candidates leave out your retriever. {error}")
            go_on()

        can = capabilities(workspace, Subject.TOOLS)
        if can.explain or not can.rank_new_queries:  # our own rankers are among the candidates already
            go_on()
        else:
            start = lambda _: self.screen.retriever(Subject.TOOLS)  # noqa: E731
            self.screen.work(
                "own retriever", start, go_on, label="Starting your retriever", failed=failed, cancelled=go_on
            )

    def _add_models(self) -> None:
        """Embedding takes a while, so labelling starts without it. The card in view keeps its numbers."""
        workspace = self.screen.workspace

        def load(progress: Progress) -> dict[str, Retriever]:
            if not workspace.catalog_paths or not (name := ranker_at_hand(workspace, with_models=True)):
                return {}
            ranker = self._open_ranker(name)
            ranker.prepare(progress)
            return {name: ranker}

        def loaded(rankers: dict[str, Retriever]) -> None:
            if rankers:
                self.rankers = self.rankers | rankers
                self._read_again(keep=1)

        self.screen.work("models", load, loaded, failed=lambda error: self.screen.warn(str(error)))

    def _read_again(self, keep: int) -> None:
        self.screen.cancel_work("card")
        self.cards, self.is_exhausted = self.cards[:keep], False
        self._read_ahead()
        self._changed()

    def _read_ahead(self) -> None:
        queue, where, order, only, rankers = self.queue, self.where, self.order, self.only, self.rankers
        is_enough = self.is_exhausted or len(self.cards) >= (1 if only else _CARDS_AHEAD)
        if queue is None or is_enough or self.screen.is_working("card"):
            return
        seen = [*self._saving, *(card.group for card in self.cards)]

        def read(_: Progress) -> Card | None:
            turn = only or queue.next_turn(where, order, seen)
            return queue.card_of(turn, rankers) if turn else None

        def add(card: Card | None) -> None:
            self.is_exhausted = card is None
            if card and all(other.group != card.group for other in self.cards):
                self.cards.append(card)
            self._read_ahead()
            if len(self.cards) <= 1:
                self._changed()

        self.screen.work("card", read, add, failed=self._failed)

    def _failed(self, error: InputError) -> None:
        self.problem = str(error)
        self._changed()
