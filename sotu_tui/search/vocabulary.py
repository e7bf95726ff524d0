"""The terms of an index, and which of them share part of a word with a query's term."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from itertools import takewhile

_SHORTEST_PART = 4
_SHORTEST_TYPED = 3
_MOST_RELATIVES = 12


class Vocabulary:
    """Filled while an index is built, and only read afterwards."""

    def __init__(self) -> None:
        self.ids: dict[str, int] = {}
        self.terms: list[str] = []
        self.words: dict[str, int] = {}  # each spelling as written, folded, with its term's id
        self._relatives: dict[tuple[str, bool], dict[int, float]] = {}

    def add(self, term: str, word: str) -> int:
        number = self.ids.get(term)
        if number is None:
            number = self.ids[term] = len(self.terms)
            self.terms.append(term)
        self.words.setdefault(word, number)
        return number

    def copy(self) -> "Vocabulary":
        twin = Vocabulary()
        twin.ids, twin.terms, twin.words = dict(self.ids), list(self.terms), dict(self.words)
        return twin

    def relatives(self, term: str, word: str, unfinished: bool) -> dict[int, float]:
        """Other terms that share a part with this one, by id, each with how much they share, 0 to 1."""
        found: dict[int, float] = {}
        if len(word) >= _SHORTEST_PART or (unfinished and len(word) >= _SHORTEST_TYPED):
            for other in self._starting_with(word):
                found[self.words[other]] = len(word) / len(other)
        for end in range(_SHORTEST_PART, min(len(word), 30)):
            if word[:end] in self.words:
                found[self.words[word[:end]]] = end / len(word)
        found.pop(self.ids.get(term, -1), None)
        return found

    def _starting_with(self, prefix: str) -> Iterator[str]:
        start = bisect_left(self._sorted_words, prefix)
        return takewhile(lambda word: word.startswith(prefix), self._sorted_words[start : start + 50])

    @cached_property
    def _sorted_words(self) -> list[str]:
        return sorted(self.words)
