"""The terms of an index, and which of them share part of a word with a query's term.

A relative always holds, or is held by, the query's word or its root, letter for letter. Nothing here
measures how alike two spellings are, so a typo inside a root matches nothing.
"""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property

from sotu_tui.search.stemming import portuguese_stem
from sotu_tui.search.stopwords import PORTUGUESE_MARKERS, STOP_WORDS

_SHORTEST_ROOT = 4  # in Latin script; others say as much in one letter less
_SHORTEST_TYPED = 3
_SHORTEST_PORTUGUESE_STEM = 3
_RUN_TOGETHER = 12  # a word this long may be several, as in `getweatherdata`
_LONGEST_WORD = 40
_MOST_RELATIVES = 6
_MOST_SCANNED = 30
_SAME_STEM = 0.9
_FIRST_IDEOGRAPH = "\u2e80"


class Vocabulary:
    """Filled while an index is built, and only read afterwards."""

    def __init__(self) -> None:
        self.ids: dict[str, int] = {}
        self.terms: list[str] = []
        self.words: dict[str, int] = {}  # each spelling as written, folded, with its term's id
        self.stop_words: set[str] = set()  # those met; they tell the language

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
        twin.stop_words = set(self.stop_words)
        return twin

    def relatives(self, term: str, word: str, unfinished: bool) -> list[tuple[int, float]]:
        """The ids of other terms that share a part with this one, closest first, with their share, 0 to 1."""
        if len(word) > _LONGEST_WORD or (not word.isalpha() and word.isascii()):
            return []
        shortest = _SHORTEST_ROOT if word.isascii() else 1 if word >= _FIRST_IDEOGRAPH else _SHORTEST_ROOT - 1
        root = term if word.startswith(term) else term[:-1] if word.startswith(term[:-1]) else word
        root = root if len(root) >= shortest else word
        shared = self._parts_of(word, shortest)
        if len(root) >= shortest:
            shared += self._holders_of(root, term)
        elif len(root) == shortest - 1:
            typed = unfinished and len(root) >= _SHORTEST_TYPED and term not in self.ids
            shared += self._short_holders_of(root, typed)
        if self._portuguese_families:
            shared += [
                (number, _SAME_STEM) for number in self._portuguese_families.get(portuguese_stem(word), ())
            ]
        own = self.ids.get(term)
        others = sorted([(share, self.terms[number], number) for number, share in shared if number != own])
        return list({number: share for share, _, number in others[-_MOST_RELATIVES:]}.items())[::-1]

    def _parts_of(self, word: str, shortest: int) -> list[tuple[int, float]]:
        """Known words that begin or end this one: `crypto` and `currency` in `cryptocurrency`."""
        words, ids, size = self.words, self.ids, len(word)
        found = []
        for cut in range(shortest - 1, size):
            head = words.get(word[:cut], ids.get(word[:cut]))
            tail = words.get(word[cut:]) if size - cut >= shortest - 1 else None
            is_compound = head is not None and tail is not None
            if head is not None and (cut >= shortest or is_compound or self._is_affix(word[cut:])):
                found.append((head, cut / size))
            if tail is not None and (size - cut > shortest or is_compound or self._is_affix(word[:cut])):
                found.append((tail, 1 - cut / size))
        return found

    def _holders_of(self, root: str, term: str) -> list[tuple[int, float]]:
        """Known words that hold the root: `financial` for `finance`, `flowchart` for `chart`."""
        found = [(self.words[other], len(root) / len(other)) for other in _starting(self._sorted_words, root)]
        for backwards in _starting(self._reversed_terms, term[::-1]):
            head = backwards[len(term) :][::-1]
            if not term.isascii() or (len(head) >= 3 and (len(term) > _SHORTEST_ROOT or head in self.words)):
                found.append((self.ids[head + term], len(term) / len(backwards)))
        if len(root) > _SHORTEST_ROOT:
            found += [(self.words[other], len(root) / len(other)) for other in self._run_together_with(root)]
        return found

    def _short_holders_of(self, root: str, typed: bool) -> list[tuple[int, float]]:
        """A short word begins many by chance, so it must be half typed, or leave a whole word behind."""
        return [
            (self.words[other], len(root) / len(other))
            for other in _starting(self._sorted_words, root)
            if typed or (len(other) >= 2 * len(root) and other[len(root) :] in self.words)
        ]

    def _run_together_with(self, root: str) -> Iterator[str]:
        text, end = self._long_words, 0
        for _ in range(_MOST_SCANNED):
            if (at := text.find(root, end)) < 0:
                return
            start, end = text.rfind(" ", 0, at) + 1, text.find(" ", at)
            if at - start >= 3:
                yield text[start:end]

    @staticmethod
    def _is_affix(piece: str) -> bool:
        """Persian joins its particles to a word, or not, as the writer likes."""
        return not piece.isascii() and piece in STOP_WORDS

    @cached_property
    def _sorted_words(self) -> list[str]:
        return sorted(self.words)

    @cached_property
    def _reversed_terms(self) -> list[str]:
        return sorted([term[::-1] for term in self.terms])

    @cached_property
    def _long_words(self) -> str:
        return "".join(
            [f"{word} " for word in self._sorted_words if len(word) >= _RUN_TOGETHER and " " not in word]
        )

    @cached_property
    def _portuguese_families(self) -> dict[str, set[int]]:
        """Terms by Portuguese stem, where there is Portuguese: it joins `ligar` and `ligue`."""
        families: dict[str, set[int]] = {}
        if len(self.stop_words & PORTUGUESE_MARKERS) >= 2:
            for word, number in self.words.items():
                if word.isascii() and len(stem := portuguese_stem(word)) >= _SHORTEST_PORTUGUESE_STEM:
                    families.setdefault(stem, set()).add(number)
        return families


def _starting(ordered: list[str], prefix: str) -> list[str]:
    start = bisect_left(ordered, prefix)
    end = start
    while end < min(len(ordered), start + _MOST_SCANNED) and ordered[end].startswith(prefix):
        end += 1
    return ordered[start:end]
