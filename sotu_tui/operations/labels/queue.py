"""The labelling queue: the next group of unreviewed turns, found by index however many there are."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from sotu_tui.discovery.catalog import Catalog
from sotu_tui.discovery.tool import Tool
from sotu_tui.evaluation.gold import GoldQuery, derive_id
from sotu_tui.logs.grouping import group_key
from sotu_tui.logs.store import Filter, TurnStore
from sotu_tui.logs.turn import Order, Status, Turn, once_each
from sotu_tui.operations.labels.candidates import Pool, known_tools, pool_candidates
from sotu_tui.operations.labels.finding import ToolFinder
from sotu_tui.operations.labels.known import gold_cases, knows_every_tool
from sotu_tui.operations.logs.store import open_turn_store
from sotu_tui.retrievers.base import Retriever
from sotu_tui.workspace.workspace import Workspace

_MEMBERS_READ = 20


@dataclass(frozen=True, slots=True, eq=False)
class Card:
    """One decision: a turn, which stands for the unreviewed turns that ask nearly the same."""

    turn: Turn
    group: str
    size: int
    variants: tuple[str, ...]  # other wordings in the group
    pool: Pool
    in_gold: GoldQuery | None  # the case that asks the same already


@dataclass(frozen=True, slots=True)
class Queue:
    store: TurnStore
    tools: Catalog
    finder: ToolFinder
    gold: Mapping[str, GoldQuery]  # by `derive_id`, as it was when the queue opened
    takes_new_names: bool

    @classmethod
    def open(cls, workspace: Workspace) -> "Queue":
        store = open_turn_store(workspace)
        tools = known_tools(workspace, store)
        finder = ToolFinder({tool.name: tool.description for tool in tools})
        gold = {derive_id(case.query, case.history): case for case in gold_cases(workspace)}
        return cls(store, tools, finder, gold, not knows_every_tool(workspace))

    def tool(self, name: str) -> Tool | None:
        return self.tools.get(self.tools.resolve(name) or name)

    def waiting(self, where: Filter) -> int:
        return self.store.count(replace(where, status=Status.UNREVIEWED))

    def next_turn(self, where: Filter, order: Order, seen: Collection[str]) -> Turn | None:
        """`seen` are the groups that are on hand already, or whose label is still being saved."""
        waiting = replace(where, status=Status.UNREVIEWED, outside_groups=tuple(seen))
        return next(iter(self.store.page(waiting, order, limit=1)), None)

    def card_of(self, turn: Turn, rankers: Mapping[str, Retriever]) -> Card:
        group, is_waiting = group_key(turn), turn.status is Status.UNREVIEWED
        alike = Filter(status=Status.UNREVIEWED, group=group)
        others = self.store.page(alike, limit=_MEMBERS_READ) if is_waiting else []
        wordings = once_each([turn.query], (other.query for other in others))
        case = self.gold.get(derive_id(turn.query, turn.history))
        pool = pool_candidates(turn, self.tools, rankers, case.primary if case else ())
        return Card(turn, group, self.store.count(alike) if is_waiting else 1, wordings[1:], pool, case)

    def members(self, card: Card) -> tuple[str, ...]:
        """The ids that the card's label goes to, its own turn first."""
        alike = self.store.each(Filter(status=Status.UNREVIEWED, group=card.group)) if card.size > 1 else ()
        return once_each([card.turn.id], (turn.id for turn in alike))
