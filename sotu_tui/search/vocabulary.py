"""The terms of an index, and which of them share part of a word with a query's term.

A relative always holds, or is held by, the query's word or its root, letter for letter, or is another
form of it by a rule of grammar. Nothing here measures how alike two spellings are, so a typo inside a
root matches nothing.
"""

from collections import defaultdict
from functools import cached_property
from string import ascii_lowercase

from sotu_tui.search.families import family_keys
from sotu_tui.search.languages import collection_languages

SHORTEST_PART = 3
_SHORTEST_LATIN_ROOT = 4  # three Latin letters begin or end too many words by chance
_RUN_TOGETHER = 12  # a word this long may be several, as in `getweatherdata`
_LONGEST_WORD = 40
_MOST_RELATIVES = 6
_SAME_STEM = 0.9
_FIRST_IDEOGRAPH = "\u2e80"

Shares = list[tuple[float, str]]  # terms, each with the share of the longer word that the two have in common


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

    def relatives(self, term: str, word: str, unfinished: bool) -> list[tuple[str, float]]:
        """Other terms that share a part with this one, closest first, with how much they share, 0 to 1."""
        if len(word) > _LONGEST_WORD or (word.isascii() and not word.isalpha()):
            return []
        shortest = _shortest_root(word)
        root = term if word.startswith(term) else term[:-1]  # `quality` has the stem `qualiti`
        if len(root) < shortest or not word.startswith(root):
            root = word
        shared = self._sharing_the_start(term, word, root, shortest) + self._sharing_the_end(term, shortest)
        if len(word) == SHORTEST_PART < shortest:
            shared += self._begun_by_short(word, unfinished and term not in self.ids)
        if shortest == SHORTEST_PART:
            shared += self._halves(word)
        for other in self._run_together.get(root[: _SHORTEST_LATIN_ROOT + 1], ()):
            if root in other:
                shared.append((len(root) / len(other), self.terms[self.words[other]]))
        shared += self._of_the_family(term, word)
        if not shared:
            return []
        closest: dict[str, float] = {}
        for share, other in sorted(shared, reverse=True):
            if other != term and len(closest) < _MOST_RELATIVES:
                closest.setdefault(other, share)
        return list(closest.items())

    def _of_the_family(self, term: str, word: str) -> Shares:
        keys = family_keys(word, term, self.languages)
        others = [other for key in (term, *keys) for other in self._families.get(key, ())]
        return [(_SAME_STEM, other) for other in others + [key for key in keys if key in self.ids]]

    def _sharing_the_start(self, term: str, word: str, root: str, shortest: int) -> Shares:
        """`financial` for `finance`, `crypto` for `cryptocurrency`, and `pdf` for `pdfreader`."""
        shared: Shares = []
        for other, other_term in self._by_start.get(word[:shortest], ()):
            if other_term == term:
                continue
            if other.startswith(root):
                shared.append((len(root) / len(other), other_term))
            elif word.startswith(other):
                shared.append((len(other) / len(word), other_term))
        if (head := word[:SHORTEST_PART]) in self.ids and self._is_part(word[SHORTEST_PART:]):
            shared.append((SHORTEST_PART / len(word), head))
        return shared

    def _sharing_the_end(self, term: str, shortest: int) -> Shares:
        """`flowchart` for `chart`, and the reverse; but not `update` for `date`."""
        shared: Shares = []
        for other in self._by_end.get(term[-shortest:], ()):
            if other.endswith(term):
                part, whole = term, other
            elif term.endswith(other):
                part, whole = other, term
            else:
                continue
            head = whole[: -len(part)]
            stands_out = len(part) > shortest and len(head) >= SHORTEST_PART
            if head and (stands_out or self._is_part(head) or not part.isascii()):
                shared.append((len(part) / len(whole), other))
        return shared

    def _begun_by_short(self, word: str, half_typed: bool) -> Shares:
        """A short word must be half typed, or leave a whole word behind."""
        return [
            (len(word) / len(other), other_term)
            for letter in ascii_lowercase
            for other, other_term in self._by_start.get(word + letter, ())
            if half_typed or self._is_part(other[len(word) :])
        ]

    def _halves(self, word: str) -> Shares:
        """Persian writes a compound joined or apart at will, and its halves may be of two letters."""
        shared: Shares = []
        for cut in range(2, len(word) - 1):
            halves = (word[:cut], word[cut:])
            if all(half in self.words or half in self.stop_words for half in halves):
                known = [half for half in halves if half in self.words]
                shared += [(len(half) / len(word), self.terms[self.words[half]]) for half in known]
        return shared

    def _is_part(self, rest: str) -> bool:
        return len(rest) >= SHORTEST_PART and rest in self.words

    @cached_property
    def _by_start(self) -> dict[str, list[tuple[str, str]]]:
        """Words and stems, each with its term."""
        groups = defaultdict(list)
        for word, number in (self.ids | self.words).items():
            if len(word) >= (length := _shortest_root(word)):
                groups[word[:length]].append((word, self.terms[number]))
        return groups

    @cached_property
    def _by_end(self) -> dict[str, list[str]]:
        groups = defaultdict(list)
        for term in self.terms:
            if len(term) >= (length := _shortest_root(term)):
                groups[term[-length:]].append(term)
        return groups

    @cached_property
    def _run_together(self) -> dict[str, list[str]]:
        """Long words, by each run of letters in them that could begin a later word."""
        groups = defaultdict(list)
        for word in self.words:
            if _RUN_TOGETHER <= len(word) <= _LONGEST_WORD and word.isalpha():
                for start in range(SHORTEST_PART, len(word) - _SHORTEST_LATIN_ROOT):
                    groups[word[start : start + _SHORTEST_LATIN_ROOT + 1]].append(word)
        return groups

    @cached_property
    def languages(self) -> frozenset[str]:
        """Those of Latin script that it is in, besides English."""
        return collection_languages(self.words.keys(), self.stop_words)

    @cached_property
    def _families(self) -> dict[str, set[str]]:
        families: dict[str, set[str]] = {}
        for word, number in self.words.items():
            for key in family_keys(word, self.terms[number], self.languages):
                families.setdefault(key, set()).add(self.terms[number])
        return families


def _shortest_root(word: str) -> int:
    first = word[:1]
    return _SHORTEST_LATIN_ROOT if first.isascii() else SHORTEST_PART if first < _FIRST_IDEOGRAPH else 1
