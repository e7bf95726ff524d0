"""What an item loses to another that matches the same query: as its copy, or as the fact that it replaced."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from sotu_tui.memory import updates
from sotu_tui.memory.ids import short_id
from sotu_tui.memory.items import MemoryItem
from sotu_tui.memory.metadata import owner_of
from sotu_tui.memory.settings import MemoryWeights
from sotu_tui.search.arrays import Floats, Ints, run_starts, top_positions
from sotu_tui.search.breakdown import Part
from sotu_tui.search.match import Match

_COMPARED = 16  # of the best items. It is the same at every K, so that each top K starts the next
_MOST_LOST = 0.95  # a penalty sinks an item, and never hides it


class Copies:
    """The items whose text is exactly another's of the same owner."""

    def __init__(self, items: Sequence[MemoryItem]) -> None:
        by_text: dict[tuple[str, str], list[int]] = {}
        for position, item in enumerate(items):
            by_text.setdefault((item.title, item.content), []).append(position)
        groups: dict[object, list[int]] = {}
        for number, positions in enumerate(by_text.values()):
            for position in positions if len(positions) > 1 else ():
                groups.setdefault((number, owner_of(items[position])), []).append(position)
        shared = [group for group in groups.values() if len(group) > 1]
        self._positions = np.array([position for group in shared for position in group], np.intp)
        self._groups = np.repeat(np.arange(len(shared)), [len(group) for group in shared])

    def beside_best(self, scores: Floats) -> tuple[Ints, Ints]:
        """Each copy that matches but for the best of its group, and that best one."""
        matching = scores[self._positions] > 0
        positions, groups = self._positions[matching], self._groups[matching]
        order = np.lexsort((-scores[positions], groups))
        positions, starts = positions[order], run_starts(groups[order])
        return positions[~starts], positions[starts][np.cumsum(starts) - 1][~starts]


class Demotions:
    """Lowers `scores` in place, and remembers by how much."""

    def __init__(
        self, items: Sequence[MemoryItem], copies: Copies, scores: Floats, weights: MemoryWeights
    ) -> None:
        self._items, self._scores = items, scores
        self._duplicate, self._outdated = (
            min(weights.duplicate, _MOST_LOST),
            min(weights.outdated, _MOST_LOST),
        )
        self._parts: dict[int, list[Part]] = {}
        self._copies, self._originals = copies.beside_best(scores)
        self._lost = scores[self._copies] * self._duplicate
        scores[self._copies] -= self._lost

    def compare_best(self, query: str, match: Match) -> None:
        items = self._items
        best = top_positions(self._scores, _COMPARED).tolist()
        facts = [
            at for at in best if len(items[at].content) <= updates.LONGEST_FACT and at not in self._exact
        ]
        first: dict[object, int] = {}
        for at in facts if self._duplicate else ():
            item = items[at]
            original = first.setdefault((updates.wording(item.title, item.content).words, owner_of(item)), at)
            if original != at:
                self._lower(at, "duplicate", self._scores.item(at) * self._duplicate, original)
        if not self._outdated or updates.asks_past(query):
            return
        asks_present = updates.asks_present(query)
        newer = [at for at in facts if asks_present or updates.tells_change(items[at])]
        # The newest first, so that each fact of a chain falls below where its update ends up.
        for at in sorted(facts, key=lambda at: -_time(items[at])) if newer else ():
            found = [
                new
                for new in newer
                if updates.replaces(items[new], items[at], asks_present=asks_present)
                and _matched(match, at) <= _matched(match, new)
            ]
            if found:
                update = min(found, key=self._scores.item)
                self._sink_below(at, update)

    def parts(self, position: int) -> list[Part]:
        found = self._parts.get(position, [])
        if (place := self._exact.get(position)) is None:
            return found
        original = self._items[self._originals[place]].id
        return [Part("duplicate", -self._lost.item(place), None, short_id(original)), *found]

    @cached_property
    def _exact(self) -> dict[int, int]:
        return {position: place for place, position in enumerate(self._copies.tolist())}

    def _sink_below(self, old: int, update: int) -> None:
        """Its copies go with it."""
        ceiling = min(self._scores.item(old), self._scores.item(update)) * (1 - self._outdated)
        for at in [old, *self._copies[self._originals == old].tolist()]:
            if (over := self._scores.item(at) - ceiling * (1 if at == old else 1 - self._duplicate)) > 0:
                self._lower(at, "outdated", over, update)

    def _lower(self, position: int, signal: str, amount: float, other: int) -> None:
        self._scores[position] -= amount
        self._parts.setdefault(position, []).append(
            Part(signal, -amount, None, short_id(self._items[other].id))
        )


def _matched(match: Match, position: int) -> set[str]:
    """An update must answer the query as well: "Bob's port is now 2" does not replace "Ann's port is 1"."""
    found = (term for term in match.term_hits if any(hits.value_at(position) for hits in term.hits))
    return {term.term for term in found if not updates.asks_present(term.term)}


def _time(item: MemoryItem) -> float:
    return item.changed_at.timestamp() if item.changed_at else 0.0
