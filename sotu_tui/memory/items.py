"""A memory item, the kinds of a career memory, and what tags mean."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from typing import Any

from sotu_tui.errors import InputError, did_you_mean

KINDS = (
    "resume",
    "project",
    "experience",
    "education",
    "skill",
    "preference",
    "job_analysis",
    "opportunity",
    "feedback",
    "tracker_event",
    "github_profile",
    "github_repo",
    "portfolio",
    "commit_analysis",
    "readme_analysis",
    "project_evidence",
)
# The kinds that speak of what the user has done. A posting, a wish or an earlier verdict does not.
OWN_KINDS = frozenset(KINDS) - {"preference", "job_analysis", "opportunity", "feedback", "tracker_event"}
_OF_ANY_AGENT = frozenset({"preference", "feedback"})
_EVERYDAY = _OF_ANY_AGENT | {"project", "skill", "experience"}

UNCONFIRMED = "unconfirmed"
USEFUL = "evidence_useful"
NOT_USEFUL = "evidence_not_useful"
# How far each tracker outcome counts, for or against.
OUTCOMES = {
    "applied": 0.4,
    "interview": 0.7,
    "offer": 1.0,
    "ignored": -0.5,
    "archived": -0.5,
    "rejected": -1.0,
}
_IF_NOT_CAREER = "If this is not a career memory, set career = false under [memory] in sotu.toml"
STATUS_TAGS = frozenset({UNCONFIRMED, USEFUL, NOT_USEFUL})


@dataclass(frozen=True, slots=True)
class MemoryItem:
    id: str
    kind: str
    title: str
    content: str
    source: str
    source_id: str | None = None
    source_refs: tuple[str, ...] = ()
    deduplication_reason: str = ""
    confidence: float = 1.0
    tags: tuple[str, ...] = ()
    created_at: datetime | None = None
    updated_at: datetime | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict, hash=False)

    @property
    def text(self) -> str:
        """Its title and content on one line."""
        return " ".join(": ".join(filter(None, (self.title, self.content))).split())

    @property
    def folded_tags(self) -> frozenset[str]:
        return frozenset(map(str.casefold, self.tags))

    @property
    def confirmed(self) -> bool:
        return UNCONFIRMED not in self.folded_tags

    @property
    def is_own_fact(self) -> bool:
        """True when the item may count as something that the user has done or knows."""
        return self.kind in OWN_KINDS and self.confirmed

    @property
    def is_evidence_feedback(self) -> bool:
        return self.kind == "feedback" and not self.folded_tags.isdisjoint((USEFUL, NOT_USEFUL))

    @property
    def topic_tags(self) -> tuple[str, ...]:
        """The tags that say what the item is about."""
        return tuple(tag for tag in self.tags if tag.casefold() not in STATUS_TAGS)

    @property
    def changed_at(self) -> datetime | None:
        return self.updated_at or self.created_at

    def to_record(self) -> dict[str, Any]:
        """The item as a line of the file. Empty fields stay out: older SotuHire releases lack some."""
        record = {
            "id": self.id,
            "kind": self.kind,
            "title": self.title,
            "content": self.content,
            "source": self.source,
            "source_id": self.source_id,
            "source_refs": list(self.source_refs) or None,
            "deduplication_reason": self.deduplication_reason or None,
            "confidence": self.confidence,
            "tags": list(self.tags),
            "created_at": self.created_at and format_time(self.created_at),
            "updated_at": self.updated_at and format_time(self.updated_at),
            "metadata": dict(self.metadata) or None,
        }
        return {name: value for name, value in record.items() if value is not None}


def format_time(moment: datetime) -> str:
    return moment.isoformat().replace("+00:00", "Z")


def has_career_kinds(items: Iterable[MemoryItem]) -> bool:
    """Any agent may keep preferences, projects and skills, so among other kinds those prove nothing."""
    counts = Counter(item.kind for item in items)
    known = counts.keys() & KINDS
    if len(known) == len(counts):
        return bool(known - _OF_ANY_AGENT)
    return bool(known - _EVERYDAY) and 2 * sum(counts[kind] for kind in known) > counts.total()


@lru_cache(maxsize=256)
def folded_kind(written: str) -> str:
    """`Job Analysis` is `job_analysis`."""
    return "_".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", written).lower())) or "note"


def career_kind(kind: str) -> str:
    """One of SotuHire's kinds: it takes a file with any other for empty, and overwrites it."""
    folded = folded_kind(kind)
    if folded in KINDS:
        return folded
    recipes = {
        "link": "A link is a 'portfolio' item",
        "application": "An application is a 'tracker_event' tagged 'applied'",
    }
    mend = recipes.get(folded) or did_you_mean(folded, KINDS) or f"Use one of: {', '.join(KINDS)}"
    mend = f"{mend.rstrip('.')}{'' if mend.endswith('?') else '.'} {_IF_NOT_CAREER}"
    raise InputError(f"'{kind}' is not a kind of career memory", field="kind", mend=mend)


def distinct(texts: Iterable[str]) -> tuple[str, ...]:
    """Without blanks and without repeats in another letter case, in their first order and spelling."""
    first: dict[str, str] = {}
    for text in filter(None, map(str.strip, texts)):
        first.setdefault(text.casefold(), text)
    return tuple(first.values())
