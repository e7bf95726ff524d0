"""The items that can be evidence, indexed once for any weights."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from operator import attrgetter
from typing import TYPE_CHECKING

import numpy as np

from sotu_tui.basics import Progress
from sotu_tui.errors import did_you_mean
from sotu_tui.memory.boosts import ItemFeatures
from sotu_tui.memory.items import MemoryItem
from sotu_tui.retrievers.base import Item
from sotu_tui.search.arrays import Flags, Ints
from sotu_tui.search.collector import collector_paused
from sotu_tui.search.index import Field, Index, separately
from sotu_tui.search.scoring import Scorer
from sotu_tui.search.settings import SemanticSettings

if TYPE_CHECKING:
    from sotu_tui.memory.similarity import PassageSimilarity

_TITLE, _CONTENT, _TAGS = Field("title", 0.5), Field("content", 0.5), Field("tags", 0.3)


@dataclass(frozen=True, slots=True)
class Filters:
    """An item must have one of the kinds, one of the sources and all of the tags. Case does not matter."""

    kinds: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    confirmed_only: bool = False

    def objection(self, item: MemoryItem) -> str | None:
        """Why the item is kept out, if it is."""
        if self.kinds and item.kind not in map(str.casefold, self.kinds):
            return f"its kind is {item.kind}"
        if self.sources and item.source.casefold() not in map(str.casefold, self.sources):
            return f"its source is {item.source or 'not given'}"
        if absent := [tag for tag in self.tags if tag.casefold() not in item.folded_tags]:
            return f"it has no tag {absent[0]}"
        return "it is unconfirmed" if self.confirmed_only and not item.confirmed else None

    def unknown_values(self, items: Sequence[MemoryItem]) -> Iterator[str]:
        """A warning for each value that no item has, which is most likely a slip."""
        for name, wanted, held in (
            ("kind", self.kinds, (item.kind for item in items)),
            ("tag", self.tags, (tag for item in items for tag in item.tags)),
            ("source", self.sources, (item.source for item in items)),
        ):
            known = set(map(str.casefold, held)) if wanted else set()
            for value in wanted:
                if value.casefold() not in known:
                    hint = did_you_mean(value.casefold(), sorted(known)[:2000]) or ""
                    yield f"No item has the {name} '{value}'. {hint}".strip()


NO_FILTERS = Filters()


class Collection:
    """Items are in the order of their ids, so that ties never depend on the order of the file."""

    def __init__(self, items: Iterable[MemoryItem]) -> None:
        self.items = sorted((item for item in items if not item.is_evidence_feedback), key=attrgetter("id"))
        self.positions = {item.id: position for position, item in enumerate(self.items)}
        texts = {
            _TITLE: (item.title for item in self.items),
            _CONTENT: (item.content for item in self.items),
            _TAGS: (separately(item.topic_tags) for item in self.items),
        }
        with collector_paused():
            self.index = Index(texts, len(self.items))
            self.features = ItemFeatures(self.items)
        self.scorer = lru_cache(maxsize=2)(self._scorer)
        self._similarities: dict[SemanticSettings, PassageSimilarity] = {}
        self._embedding = threading.Lock()
        self.allowed = lru_cache(maxsize=4)(self._allowed)

    @cached_property
    def positions_by_kind(self) -> dict[str, Ints]:
        return {
            kind: (self.features.kinds == code).nonzero()[0]
            for code, kind in enumerate(self.features.kind_names)
        }

    @cached_property
    def as_retriever_items(self) -> dict[str, Item]:
        return as_retriever_items(self.items)

    def similarity(self, settings: SemanticSettings, progress: Progress | None) -> "PassageSimilarity":
        from sotu_tui.memory.similarity import PassageSimilarity

        with self._embedding:
            if settings not in self._similarities:
                self._similarities[settings] = PassageSimilarity(self.items, settings, progress)
            return self._similarities[settings]

    def _scorer(self, content: float, title: float, tags: float, phrase: float) -> Scorer:
        return Scorer(self.index, {"title": title, "content": content, "tags": tags}, phrase=phrase)

    def _allowed(self, filters: Filters) -> Flags:
        return np.array([filters.objection(item) is None for item in self.items], np.bool_)


def as_retriever_items(items: Iterable[MemoryItem]) -> dict[str, Item]:
    """As evaluation and triage know them: the kind stands for the capability."""
    texts = ((item, " · ".join(filter(None, (item.title, item.content, *item.topic_tags)))) for item in items)
    return {item.id: Item(item.id, text, len(text) // 4, capability=item.kind) for item, text in texts}
