"""The words of work that name the same thing, or that show it, in English and Portuguese.

Each file of `terms/` is one field of work, and each line is `names of one thing > signs of it`.
"""

import re
from collections import Counter
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import Stemmer

from sotu_tui.prose.durations import PERIOD
from sotu_tui.prose.statements import plain

TERMS = Path(__file__).with_name("terms")
_WORD = re.compile(r"[^\W_]+[+#]*")
_SMALL_WORD = re.compile(
    r"a[ns]?|and|at|by|for|from|in|o[fnrs]?|the|to|with|s|aos?|com|[dn][aeo]s?|em?|ou|para|por|uma?"
)
_INFLECTION = re.compile(r"(?<=\w{3})(?:ings?|ed|es|e|(?<![su])s)$")
_LONGEST_TERM = 4  # words
_SHORTEST_STEM = 4  # letters, since shorter Portuguese stems join unrelated words


class Entry(NamedTuple):
    field: str
    line: int


class Senses(NamedTuple):
    named: frozenset[Entry] = frozenset()
    shown: frozenset[Entry] = frozenset()

    def joined(self, other: "Senses") -> "Senses":
        return Senses(self.named | other.named, self.shown | other.shown)


NO_SENSES = Senses()


def words_of(text: str) -> list[str]:
    return [word for word in _WORD.findall(text.lower()) if not _SMALL_WORD.fullmatch(word)]


@lru_cache(maxsize=4096)
def senses_by_word(text: str, *, english: bool) -> dict[str, Senses]:
    """By each word's plain form. A word also has the senses of the phrases that it stands in."""
    undated = PERIOD.sub(
        lambda period: " " * len(period[0]), plain(text)
    )  # "2022 - present" presents nothing
    text = "".join(" " if kept == " " else letter for letter, kept in zip(text, undated, strict=True))
    words, index = words_of(text), _index(english)
    stems = [_stem(word, english) for word in words]
    found = dict.fromkeys(map(plain, words), NO_SENSES)
    for start in range(len(words)):
        for end in range(start + 1, min(start + _LONGEST_TERM, len(words)) + 1):
            if senses := index.get(tuple(stems[start:end])):
                for word in map(plain, words[start:end]):
                    found[word] = found[word].joined(senses)
    return found


def fields_of(by_word: dict[str, Senses]) -> Counter[str]:
    """How much a text speaks of each field. A word of many fields says little about any."""
    fields: Counter[str] = Counter()
    for senses in by_word.values():
        own = {entry.field for entry in senses.named | senses.shown}
        fields.update({field: len(own) ** -2 for field in sorted(own) if not field.startswith("general")})
    return fields


@cache
def _index(english: bool) -> dict[tuple[str, ...], Senses]:
    """Every term is stemmed as the text will be, since a text borrows the other language's terms."""
    index: dict[tuple[str, ...], Senses] = {}
    for path in sorted(TERMS.glob("*.txt")):
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), start=1):
            names, _, signs = line.partition(">")
            entry = frozenset({Entry(path.stem, number)})
            for terms, senses in ((names, Senses(named=entry)), (signs, Senses(shown=entry))):
                for term in terms.split(","):
                    if stems := tuple(_stem(word, english) for word in words_of(term)):
                        index[stems] = index[stems].joined(senses) if stems in index else senses
    return index


@lru_cache(maxsize=65536)
def _stem(word: str, english: bool) -> str:
    if english:  # a full stemmer would join "journal" and "journalism"
        stem = _INFLECTION.sub("", re.sub(r"(?<=\w\w)ie[sd]$", "y", plain(word)))
        return re.sub(r"(?<=\w\w)(\w)\1$", r"\1", stem)
    # A stemmer may not be shared between threads.
    stem = plain(Stemmer.Stemmer("portuguese", 0).stemWord(word))
    return stem if len(stem) >= _SHORTEST_STEM else plain(word).removesuffix("s")
