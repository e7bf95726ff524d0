"""The items that can be evidence, indexed once for any weights."""

import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from operator import attrgetter
from typing import TYPE_CHECKING

import numpy as np

from sotu_tui.basics import Progress
from sotu_tui.memory.boosts import ItemFeatures
from sotu_tui.memory.demotions import Copies
from sotu_tui.memory.exact import ExactNames
from sotu_tui.memory.filters import NO_FILTERS, Filters
from sotu_tui.memory.ids import Ids
from sotu_tui.memory.items import MemoryItem
from sotu_tui.memory.metadata import accepted_values
from sotu_tui.retrievers.base import Item
from sotu_tui.retrievers.names import Meanings, NamedItems
from sotu_tui.retrievers.scope import value_text, values_by_field
from sotu_tui.search.arrays import Flags, Ints
from sotu_tui.search.collector import collector_paused
from sotu_tui.search.index import Field, Index, separately
from sotu_tui.search.scoring import Scorer
from sotu_tui.search.settings import SemanticSettings

if TYPE_CHECKING:
    from sotu_tui.memory.similarity import PassageSimilarity

_TITLE, _CONTENT, _TAGS = Field("title", 0.5), Field("content", 0.5), Field("tags", 0.3)


@dataclass(frozen=True, slots=True, kw_only=True)
class RankedMemory(Item):
    """A memory as evaluation and triage know it: the kind stands for the capability."""

    memory: MemoryItem

    @classmethod
    def of(cls, item: MemoryItem) -> "RankedMemory":
        text = " · ".join(filter(None, (item.title, item.content, *item.topic_tags)))
        return cls(item.id, text, len(text) // 4, capability=item.kind, memory=item)


class RankedMemories(dict[str, Item], NamedItems):
    """In a label, an item also answers to the start of its id."""

    def __init__(self, items: Sequence[MemoryItem]) -> None:
        super().__init__((item.id, RankedMemory.of(item)) for item in items)

    @cached_property
    def _ids(self) -> Ids:
        return Ids(self)

    def meanings(self, names: Iterable[str], *, are_labels: bool) -> Meanings:
        unknown = (name for name in names if are_labels and name not in self)
        return {name: found for name in unknown if (found := self._ids.fitting(name))}

    def server_of(self, name: str) -> str:
        return ""


class Collection:
    """Items are in the order of their ids, so that ties never depend on the order of the file."""

    def __init__(self, items: Iterable[MemoryItem], *, is_career: bool = True) -> None:
        self.is_career = is_career
        self.items = sorted((item for item in items if not item.is_evidence_feedback), key=attrgetter("id"))
        self.positions = {item.id: position for position, item in enumerate(self.items)}
        texts = {
            _TITLE: (item.title for item in self.items),
            _CONTENT: (item.content for item in self.items),
            _TAGS: (separately(item.topic_tags) for item in self.items),
        }
        with collector_paused():
            self.index = Index(texts, len(self.items))
            self.features = ItemFeatures(self.items, is_career=is_career)
            self.copies = None if is_career else Copies(self.items)
        self.names = ExactNames(self.items)
        self.scorer = lru_cache(maxsize=2)(self._scorer)
        self._similarities: dict[SemanticSettings, PassageSimilarity] = {}
        self._embedding = threading.Lock()
        self.allowed = lru_cache(maxsize=16)(self._allowed)
        self._holders: dict[str, dict[str, Ints]] = {}

    @cached_property
    def positions_by_kind(self) -> dict[str, Ints]:
        return {
            kind: (self.features.kinds == code).nonzero()[0]
            for code, kind in enumerate(self.features.kind_names)
        }

    @cached_property
    def as_retriever_items(self) -> "RankedMemories":
        return RankedMemories(self.items)

    def similarity(self, settings: SemanticSettings, progress: Progress | None) -> "PassageSimilarity":
        from sotu_tui.memory.similarity import PassageSimilarity

        with self._embedding:
            if settings not in self._similarities:
                self._similarities[settings] = PassageSimilarity(self.items, settings, progress)
            return self._similarities[settings]

    def _scorer(self, content: float, title: float, tags: float, phrase: float) -> Scorer:
        return Scorer(self.index, {"title": title, "content": content, "tags": tags}, phrase=phrase)

    def _allowed(self, filters: Filters) -> Flags:
        """From a table for each field, so that another user's filter costs no pass over the items."""
        allowed = np.ones(len(self.items), np.bool_)
        for field, values in values_by_field(filters.where).items():
            holders, within = self._holders_of(field), np.zeros(len(self.items), np.bool_)
            for value in map(value_text, values):
                if value in holders:
                    within[holders[value]] = True
            allowed &= within
        if (others := replace(filters, where=())) != NO_FILTERS:
            allowed &= self.allowed(others) if filters.where else self._passing(others)
        return allowed

    def _passing(self, filters: Filters) -> Flags:
        return np.array([filters.objection(item) is None for item in self.items], np.bool_)

    def _holders_of(self, field: str) -> dict[str, Ints]:
        if field not in self._holders:
            found: dict[str, list[int]] = {}
            for position, item in enumerate(self.items):
                for value in accepted_values(item, field):
                    found.setdefault(value, []).append(position)
            self._holders[field] = {value: np.array(places, np.intp) for value, places in found.items()}
        return self._holders[field]
