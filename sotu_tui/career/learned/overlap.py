"""How much of what is asked a text has: in the same words, in like ones, or through the thesaurus."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from enum import IntEnum
from functools import cache, lru_cache

import msgspec

from sotu_tui.career.learned.models import WEIGHTS, root_of
from sotu_tui.career.learned.thesaurus import NO_SENSES, Senses, fields_of, senses_by_word
from sotu_tui.career.text.concepts import Concept, concepts_of, keys_of
from sotu_tui.prose.statements import plain

RARITY = WEIGHTS / "rarity.json"


class Link(IntEnum):
    """What a text has for one word that is asked for."""

    NONE = 0
    SIBLING = 1  # another thing of its kind
    BROADER = 2
    ALIKE = 3  # in spelling
    SIGN = 4
    SYNONYM = 5
    SAME = 6


_CREDIT = dict(zip(Link, (0, 0.15, 0.25, 0.7, 0.7, 0.85, 1), strict=True))
_SHORTEST_ALIKE = 4  # letters
_LONG_PREFIX = 6


class Wording:
    """A text, ready to be searched for the words of another."""

    def __init__(self, text: str, *, english: bool, keys: frozenset[str] | None = None) -> None:
        self.keys = keys_of(text) if keys is None else keys
        self.by_word = senses_by_word(text, english=english)
        self.senses = Senses(
            frozenset(entry for senses in self.by_word.values() for entry in senses.named),
            frozenset(entry for senses in self.by_word.values() for entry in senses.shown),
        )
        self._by_trigram: dict[str, list[str]] = {}
        for word in self.by_word:
            for trigram in _trigrams(word) if len(word) >= _SHORTEST_ALIKE else ():
                self._by_trigram.setdefault(trigram, []).append(word)

    def links(self, concepts: Sequence[Concept], asking: "Wording") -> list[Link]:
        """`asking` is the text that the concepts stand in."""
        return [self._link(one, asking.by_word.get(plain(one.word), NO_SENSES)) for one in concepts]

    def coverage(self, concepts: Sequence[Concept], asking: "Wording") -> float:
        return coverage(concepts, self.links(concepts, asking))

    def words_for(self, concept: Concept, asking: "Wording") -> set[str]:
        """Those of its words that stand for the concept."""
        word = plain(concept.word)
        named = asking.by_word.get(word, NO_SENSES).named
        return {
            own
            for own, senses in self.by_word.items()
            if own == word or _are_alike(word, own) or any(not named.isdisjoint(side) for side in senses)
        }

    def _link(self, concept: Concept, senses: Senses) -> Link:
        if not concept.keys.isdisjoint(self.keys):
            return Link.SAME
        if not senses.named.isdisjoint(self.senses.named):
            return Link.SYNONYM
        if not senses.named.isdisjoint(self.senses.shown):
            return Link.SIGN
        word = plain(concept.word)
        if any(_are_alike(word, own) for one in _trigrams(word) for own in self._by_trigram.get(one, ())):
            return Link.ALIKE
        if not senses.shown.isdisjoint(self.senses.named):
            return Link.BROADER
        return Link.NONE if senses.shown.isdisjoint(self.senses.shown) else Link.SIBLING


def coverage(concepts: Sequence[Concept], links: Sequence[Link]) -> float:
    """From 0 to 1. Rare words count for more."""
    return _weighted(concepts, [_CREDIT[link] for link in links])


def share_linked(concepts: Sequence[Concept], links: Sequence[Link], kinds: Collection[Link]) -> float:
    return _weighted(concepts, [link in kinds for link in links])


def covered(text: str, by: Wording, *, english: bool) -> float:
    """How much of a text another has, whatever its capitals."""
    return by.coverage(concepts_of(text.lower()), Wording(text, english=english, keys=frozenset()))


def field_likeness(first: Wording, second: Wording) -> float:
    """The cosine of how much each speaks of each field of work."""
    one, other = fields_of(first.by_word), fields_of(second.by_word)
    return sum(one[field] * other[field] for field in one) / (_length(one) * _length(other) or 1)


def rarity_of(word: str) -> float:
    return _rarities().get(root_of(word), 1.0)


def _length(vector: Counter[str]) -> float:
    return math.hypot(*vector.values())


def _weighted(concepts: Sequence[Concept], credits: Sequence[float]) -> float:
    weights = [rarity_of(one.word) for one in concepts]
    return sum(weight * credit for weight, credit in zip(weights, credits, strict=True)) / (sum(weights) or 1)


@cache
def _rarities() -> Mapping[str, float]:
    return msgspec.json.decode(RARITY.read_bytes(), type=dict[str, float])


@lru_cache(maxsize=65536)
def _are_alike(one: str, other: str) -> bool:
    """As "anesthesia" and "anesthetics" are, or "fiscal" in two languages."""
    shorter = min(len(one), len(other))
    if shorter < _SHORTEST_ALIKE:
        return False
    prefix = min(_LONG_PREFIX, max(_SHORTEST_ALIKE, math.ceil(0.7 * shorter)))
    if one[:prefix] == other[:prefix]:
        return True
    first, second = _trigrams(one), _trigrams(other)
    is_within = shorter > _SHORTEST_ALIKE and (one in other or other in one)
    return is_within or 2 * len(first & second) >= 0.55 * (len(first) + len(second))


@lru_cache(maxsize=16384)
def _trigrams(word: str) -> frozenset[str]:
    return frozenset(f" {word} "[start : start + 3] for start in range(len(word)))
