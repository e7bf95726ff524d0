"""A person's rating of one piece of evidence, kept as a `feedback` item."""

import re
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any, Self

from sotu_tui.memory.items import NOT_USEFUL, USEFUL, MemoryItem, format_time
from sotu_tui.search.analysis import terms

_QUERY = re.compile(r"\b(?:query|consulta|busca)\s*:\s*(.*)", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class EvidenceFeedback:
    id: str
    memory_id: str
    useful: bool
    query: str
    source: str
    created_at: datetime | None
    updated_at: datetime | None

    @classmethod
    def from_item(cls, item: MemoryItem) -> Self:
        labelled = _QUERY.search(item.content)
        query = (labelled[1] if labelled else item.content).strip()
        useful = NOT_USEFUL not in item.folded_tags
        return cls(
            item.id, item.source_id or "", useful, query, item.source, item.created_at, item.updated_at
        )

    @cached_property
    def key(self) -> frozenset[str]:
        return query_key(self.query)

    def to_dict(self) -> dict[str, Any]:
        changed_at = self.updated_at or self.created_at
        return {
            "feedback_id": self.id,
            "memory_id": self.memory_id,
            "useful": self.useful,
            "query": self.query,
            "source": self.source,
            "updated_at": changed_at and format_time(changed_at),
        }


def query_key(query: str) -> frozenset[str]:
    """Two queries with the same terms are one query."""
    return frozenset(terms(query))


def new_rating(identifier: str, memory_id: str, query: str, source: str, now: datetime) -> MemoryItem:
    return MemoryItem(identifier, "feedback", "", f"Query: {query}", source, memory_id, created_at=now)


def with_verdict(rating: MemoryItem, useful: bool, now: datetime) -> MemoryItem:
    others = [tag for tag in rating.tags if tag.casefold() not in (USEFUL, NOT_USEFUL)]
    title = "Evidence marked useful" if useful else "Evidence marked not useful"
    return replace(rating, title=title, tags=(USEFUL if useful else NOT_USEFUL, *others), updated_at=now)
