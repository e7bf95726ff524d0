"""Which of the items that a query got are outside its filters."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from sotu_tui.memory.collection import RankedMemory
from sotu_tui.memory.items import MemoryItem
from sotu_tui.memory.metadata import outside_scope
from sotu_tui.memory.returned import returned_item, tells_scope
from sotu_tui.retrievers.base import Item, Ranking
from sotu_tui.retrievers.scope import Scope


class ScopeCheck(NamedTuple):
    outside: Mapping[str, str]  # by name, why
    is_complete: bool  # False when too little is known of some item to tell


def check_scope(rankings: Iterable[Ranking], scope: Scope, items: Mapping[str, Item] | None) -> ScopeCheck:
    outside, is_complete = {}, True
    for ranking in rankings:
        for name in ranking.names:
            item, is_stored = memory_named(name, ranking, items), stored_memory(name, items) is not None
            if why := outside_scope(item, scope, is_whole=is_stored):
                outside[name] = why
            elif not tells_scope(item, scope, is_stored=is_stored):
                is_complete = False
    return ScopeCheck(outside, is_complete)


def memory_named(name: str, ranking: Ranking, items: Mapping[str, Item] | None) -> MemoryItem:
    return returned_item(name, (ranking.records or {}).get(name), stored_memory(name, items))


def stored_memory(name: str, items: Mapping[str, Item] | None) -> MemoryItem | None:
    return item.memory if isinstance(item := (items or {}).get(name), RankedMemory) else None
