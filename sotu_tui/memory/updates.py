"""How two memories can relate: one repeats the other, or replaces it. Ranking and diagnosis both ask."""

import re
from datetime import datetime
from functools import cached_property, lru_cache
from itertools import filterfalse, pairwise

from sotu_tui.memory.items import MemoryItem
from sotu_tui.memory.metadata import owner_of
from sotu_tui.memory.records import read_time
from sotu_tui.search.analysis import terms

LONGEST_FACT = 400  # characters. A longer text holds several facts, and no other replaces it whole
_END_FIELDS = ("invalid_at", "expired_at", "valid_until", "expiration_date")
_WORD = re.compile(r"\w+[+#]*")
_FILLERS = frozenset({"the", "an", "really", "very", "also", "just", "user", "s"})
_CHANGE_WORDS = frozenset(
    {
        *("now", "anymore", "instead", "currently", "changed", "moved", "switched", "update", "updated"),
        *("replaced", "renamed", "rescheduled", "postponed", "upgraded", "correction"),
        *("agora", "atualmente", "mudou"),
    }
)
_CHANGE_PAIRS = frozenset(
    {("no", "longer"), ("any", "more"), ("as", "of"), ("these", "days"), ("não", "mais")}
)
_ASKS_PRESENT = re.compile(
    r"\b(current(ly)?|now|nowadays|latest|newest|most recent|still|these days|atual(mente)?|agora)\b", re.I
)
_ASKS_PAST = re.compile(
    r"\b(previous(ly)?|before|used to|former(ly)?|original(ly)?|earlier|old|initial(ly)?|at first|history"
    r"|(19|20)\d\d|antes|antig[oa]|anterior)\b",
    re.IGNORECASE,
)


class Wording:
    """Terms cost far more than words, and few items need them."""

    def __init__(self, title: str, content: str) -> None:
        self._fact = content or title
        words = _WORD.findall(f"{title} {content}".casefold())
        self.words = tuple(filterfalse(_FILLERS.__contains__, words))  # in order, and with negations
        self.tells_change = not _CHANGE_WORDS.isdisjoint(words) or not _CHANGE_PAIRS.isdisjoint(
            pairwise(words)
        )

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(terms(self._fact)) - _FILLERS


wording = lru_cache(maxsize=1 << 14)(Wording)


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
