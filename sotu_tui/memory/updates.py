"""How two memories can relate: one repeats the other, or replaces it. Ranking and diagnosis both ask."""

import re
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from sotu_tui.memory.items import MemoryItem
from sotu_tui.memory.metadata import owner_of
from sotu_tui.memory.records import read_time
from sotu_tui.search.analysis import terms

LONGEST_FACT = 400  # characters. A longer text holds several facts, and no other replaces it whole
_END_FIELDS = ("invalid_at", "expired_at", "valid_until", "expiration_date")
_WORD = re.compile(r"\w+[+#]*")
_FILLERS = frozenset({"the", "an", "really", "very", "also", "just", "user", "s"})
_CHANGE = re.compile(
    r"\b(now|no longer|any ?more|instead|currently|as of|these days|changed|moved|switched|updated?|replaced"
    r"|renamed|rescheduled|postponed|upgraded|correction|agora|atualmente|mudou|não mais)\b",
    re.IGNORECASE,
)
_ASKS_PRESENT = re.compile(
    r"\b(current(ly)?|now|nowadays|latest|newest|most recent|still|these days|atual(mente)?|agora)\b", re.I
)
_ASKS_PAST = re.compile(
    r"\b(previous(ly)?|before|used to|former(ly)?|original(ly)?|earlier|old|initial(ly)?|at first|history"
    r"|(19|20)\d\d|antes|antig[oa]|anterior)\b",
    re.IGNORECASE,
)


class Wording(NamedTuple):
    words: tuple[str, ...]  # in order and with negations, which terms lose
    terms: frozenset[str]
    tells_change: bool


@lru_cache(maxsize=1 << 14)
def wording(title: str, content: str) -> Wording:
    text = f"{title} {content}"
    words = tuple(word for word in _WORD.findall(text.casefold()) if word not in _FILLERS)
    return Wording(words, frozenset(terms(content or title)) - _FILLERS, bool(_CHANGE.search(text)))


def repeats(one: MemoryItem, other: MemoryItem) -> bool:
    """The same owner's same words, whatever their case, punctuation and fillers."""
    is_same = wording(one.title, one.content).words == wording(other.title, other.content).words
    return is_same and owner_of(one) == owner_of(other)


def overlap(one: MemoryItem, other: MemoryItem) -> float:
    """The share of the first item's terms that the other has."""
    own = wording(one.title, one.content).terms
    return len(own & wording(other.title, other.content).terms) / len(own) if own else 0.0


def is_later(new: MemoryItem, old: MemoryItem) -> bool:
    """By their dates. Where those do not tell, the one that speaks of a change is the later."""
    if new.changed_at and old.changed_at and new.changed_at != old.changed_at:
        return new.changed_at > old.changed_at
    return tells_change(new) and not tells_change(old)


def replaces(new: MemoryItem, old: MemoryItem, *, asks_present: bool) -> bool:
    """A later fact in much the same words, when it speaks of a change or the query asks for the present."""
    if not (asks_present or tells_change(new)) or not is_later(new, old):
        return False
    return overlap(old, new) >= 0.5 and not repeats(new, old) and owner_of(new) == owner_of(old)


def tells_change(item: MemoryItem) -> bool:
    return wording(item.title, item.content).tells_change


def asks_present(query: str) -> bool:
    return bool(_ASKS_PRESENT.search(query))


def asks_past(query: str) -> bool:
    return bool(_ASKS_PAST.search(query.lower().replace("how old", ""))) and not asks_present(query)


def ended_at(item: MemoryItem) -> datetime | None:
    """When its own store says that it stopped being true, as Graphiti does."""
    if not item.metadata:
        return None
    name = next(filter(item.metadata.get, _END_FIELDS), None)
    return read_time(item.metadata, name, lambda _: None) if name else None
