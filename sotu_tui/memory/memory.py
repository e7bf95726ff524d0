"""An agent's memory: one file, searched and changed as a whole."""

import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from sotu_tui.basics import utc_now
from sotu_tui.errors import InputError, did_you_mean
from sotu_tui.memory.collection import Collection
from sotu_tui.memory.evidence import Evidence
from sotu_tui.memory.feedback import EvidenceFeedback, new_rating, query_key, with_verdict
from sotu_tui.memory.filters import Filters
from sotu_tui.memory.ids import whole_id
from sotu_tui.memory.items import (
    UNCONFIRMED,
    MemoryItem,
    career_kind,
    distinct,
    folded_kind,
    has_career_kinds,
)
from sotu_tui.memory.ranker import MemoryRanker
from sotu_tui.memory.settings import MemorySettings
from sotu_tui.memory.store import MemoryStore
from sotu_tui.retrievers.rankers import RANKERS
from sotu_tui.retrievers.scope import scope_of
from sotu_tui.search.settings import SemanticSettings
from sotu_tui.subjects import Subject

CAREER_FILE = "career-memory.jsonl"
_EDITABLE = frozenset({"kind", "title", "content", "source", "source_id", "tags", "confidence"})


class Memory:
    """Safe to share between threads, and between processes: each call sees what others have written."""

    def __init__(
        self, path: Path, settings: MemorySettings | None = None, clock: Callable[[], datetime] = utc_now
    ) -> None:
        self.path = path
        self.settings = settings or MemorySettings()
        self.clock = clock
        self.store = MemoryStore(path, self.settings.fields.pairs)
        self._judged: tuple[object, bool] = None, False
        self._indexed: tuple[tuple[MemoryItem, ...], Collection] | None = None
        self._feedback: tuple[object, list[EvidenceFeedback]] = None, []
        self._ranker: tuple[object, MemoryRanker] | None = None

    @property
    def items(self) -> list[MemoryItem]:
        """All of them, ratings included, in the order of the file."""
        with self.store.guard:
            self.store.refresh()
            return list(self.store.by_id.values())

    @property
    def is_career(self) -> bool:
        """Whether the career kinds, with their limits and weights, apply."""
        items = self.store.searchable
        if self._judged[0] is not items:
            self._judged = items, self.would_be_career(items)
        return self._judged[1]

    def would_be_career(self, items: Iterable[MemoryItem]) -> bool:
        if self.settings.career is not None:
            return self.settings.career
        return (self.store.is_ours and self.path.name == CAREER_FILE) or has_career_kinds(items)

    @property
    def warnings(self) -> list[str]:
        """One for each line that could not be read in full."""
        return self.store.warnings()

    def get(self, memory_id: str) -> MemoryItem | None:
        self.store.refresh()
        return self.store.by_id.get(memory_id)

    def search(
        self,
        query: str,
        k: int | None = None,
        *,
        kinds: Iterable[str] = (),
        tags: Iterable[str] = (),
        sources: Iterable[str] = (),
        filters: Mapping[str, Any] | None = None,
    ) -> list[Evidence]:
        """The best evidence first. An item must have one of the kinds and sources, and all of the tags.

        `filters` maps a field of the metadata to the value that it must have, or to a list of such values.
        """
        wanted = Filters(_several(kinds), _several(tags), _several(sources), where=scope_of(filters or {}))
        return self.ranker().find(query, self.settings.k if k is None else k, wanted).evidence

    def ranker(
        self, settings: MemorySettings | None = None, semantic: SemanticSettings | None = None
    ) -> MemoryRanker:
        """Over the file as it is now. Neither new weights nor new ratings cost a new index."""
        settings, now = settings or self.settings, self.clock()
        with self.store.guard:
            self.store.refresh()
            if self._indexed is None or self._indexed[0] is not self.store.searchable:
                items = self.store.searchable
                self._indexed = items, Collection(items, is_career=self.is_career)
            collection = self._indexed[1]
            key = (collection, self.store.ratings, settings, semantic, now.date())
            if self._ranker is None or self._ranker[0] != key:
                make = RANKERS[settings.ranker].factory(Subject.MEMORY)
                self._ranker = key, make(collection, settings, now, self.evidence_feedback(), semantic)
            return self._ranker[1]

    def add(
        self,
        kind: str,
        title: str,
        content: str = "",
        *,
        source: str = "manual",
        source_id: str | None = None,
        source_refs: Iterable[str] = (),
        tags: Iterable[str] = (),
        confidence: float = 1.0,
        metadata: Mapping[str, Any] | None = None,
    ) -> MemoryItem:
        """Record an item, and return it as it was stored."""
        now = self.clock()
        item = MemoryItem(
            _new_id(), kind, title, content, source, source_id, _several(source_refs), "", confidence,
            _several(tags), now, now, dict(metadata or {}),
        )  # fmt: skip
        item = _checked(item)
        with self.store.changing():
            item = _checked(replace(item, kind=self._checked_kind(kind)))
            if self.is_career and metadata:
                raise InputError("A career memory keeps no metadata", field="metadata", mend="Use tags")
            item = self._merged(item, now)
            self.store.commit([item])
            return self.store.by_id[item.id]

    def _checked_kind(self, kind: str) -> str:
        return career_kind(kind) if self.is_career else folded_kind(kind)

    def _merged(self, item: MemoryItem, now: datetime) -> MemoryItem:
        """What to store for a new item. A subclass that knows duplicates gives the old one, updated."""
        return item

    def edit(self, memory_id: str, **changes: Any) -> MemoryItem:
        """Change some of `kind`, `title`, `content`, `source`, `source_id`, `tags` and `confidence`."""
        if unknown := changes.keys() - _EDITABLE:
            raise InputError("This field cannot be edited", field=min(unknown))
        if "kind" in changes:
            changes["kind"] = self._checked_kind(changes["kind"])
        if "tags" in changes:
            changes["tags"] = _several(changes["tags"])
        with self.store.changing():
            item = self.require(memory_id)
            self.store.commit([_checked(replace(item, **changes, updated_at=self.clock()))])
            return self.store.by_id[item.id]

    def confirm(self, *memory_ids: str) -> list[MemoryItem]:
        """Let the items count as facts. Returns those that were unconfirmed."""
        with self.store.changing():
            confirmed = [
                replace(
                    item,
                    tags=tuple(tag for tag in item.tags if tag.casefold() != UNCONFIRMED),
                    updated_at=self.clock(),
                )
                for item in map(self.require, dict.fromkeys(memory_ids))
                if not item.confirmed
            ]
            self.store.commit(confirmed)
        return confirmed

    def delete(self, *memory_ids: str) -> list[MemoryItem]:
        """Remove items or ratings, and the ratings of those items. Returns all that went, for `restore`."""
        with self.store.changing():
            gone = {item.id: item for item in map(self.require, memory_ids)}
            gone |= {rating.id: rating for rating in self.store.ratings if rating.source_id in gone}
            self.store.commit(remove=gone.keys())
        return list(gone.values())

    def restore(self, items: Sequence[MemoryItem]) -> None:
        """Put items back as they were, to undo a change or a deletion."""
        self.store.commit(items)

    def evidence_feedback(self) -> list[EvidenceFeedback]:
        with self.store.guard:
            self.store.refresh()
            if self._feedback[0] is not self.store.ratings:
                self._feedback = self.store.ratings, list(map(EvidenceFeedback.from_item, self.store.ratings))
            return list(self._feedback[1])

    def feedback_on(self, memory_id: str, query: str = "") -> EvidenceFeedback | None:
        """The latest rating of an item for this query."""
        own = (rating for rating in reversed(self.evidence_feedback()) if rating.memory_id == memory_id)
        return next((rating for rating in own if rating.key == query_key(query)), None)

    def verdicts_for(self, query: str) -> dict[str, bool]:
        """Whether each item that was rated for this query is useful."""
        key = query_key(query)
        return {rating.memory_id: rating.useful for rating in self.evidence_feedback() if rating.key == key}

    def give_feedback(
        self, memory_id: str, useful: bool, query: str = "", *, source: str = "manual"
    ) -> EvidenceFeedback:
        """Rate an item as evidence for a query. A second rating for the same query replaces the first."""
        with self.store.changing():
            item = self.require(memory_id)
            memory_id = item.id
            if item.is_evidence_feedback:
                raise InputError(f"'{memory_id}' is itself a rating", mend="Give the id of the evidence")
            if earlier := self.feedback_on(memory_id, query):
                return self.change_feedback(earlier.id, useful)
            now = self.clock()
            rating = with_verdict(new_rating(_new_id(), memory_id, query.strip(), source, now), useful, now)
            self.store.commit([rating])
        return EvidenceFeedback.from_item(rating)

    def change_feedback(self, feedback_id: str, useful: bool) -> EvidenceFeedback:
        """`delete` removes a rating."""
        with self.store.changing():
            if not (rating := self.require(feedback_id)).is_evidence_feedback:
                raise InputError(f"'{feedback_id}' is not a rating of evidence", path=self.path)
            rating = with_verdict(rating, useful, self.clock())
            self.store.commit([rating])
        return EvidenceFeedback.from_item(rating)

    def require(self, memory_id: str) -> MemoryItem:
        """The start of an id is enough."""
        item = self.get(memory_id) or self.store.by_id.get(whole_id(memory_id, self.store.by_id))
        if item is None:
            hint = (
                did_you_mean(memory_id, list(self.store.by_id)[:2000]) or "'sotu memory list' shows the ids"
            )
            raise InputError(f"No item has the id '{memory_id}'", path=self.path, mend=hint)
        return item


def _new_id() -> str:
    return uuid.uuid4().hex[:12]


def _several(values: Iterable[str]) -> tuple[str, ...]:
    return distinct([values] if isinstance(values, str) else map(str, values))


def _checked(item: MemoryItem) -> MemoryItem:
    """Nothing is written that could not be read back."""
    texts = {
        "title": item.title,
        "content": item.content,
        "source": item.source,
        "source_id": item.source_id or "",
    }
    for name, value in texts.items():
        if not isinstance(value, str):
            raise InputError(f"This should be text, not {type(value).__name__}", field=name)
    if item.is_evidence_feedback and not item.source_id:
        raise InputError("A rating must name the item that it rates", field="source_id")
    if not (item.title.strip() or item.content.strip()):
        raise InputError("An item needs a title or content")
    if not (isinstance(item.confidence, int | float) and 0 <= item.confidence <= 1):
        raise InputError(
            f"{item.confidence!r} is out of range", field="confidence", mend="Give a number from 0 to 1"
        )
    return replace(item, confidence=float(item.confidence))
