"""A query as the scorer reads it. It depends on no index but for its languages, so it is cached."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

from sotu_tui.errors import InputError
from sotu_tui.files.limits import MAX_QUERY_CHARACTERS
from sotu_tui.search.analysis import Role, read_chunk
from sotu_tui.search.languages import function_words
from sotu_tui.search.stemming import stem
from sotu_tui.search.stopwords import FRAMING_WORDS
from sotu_tui.search.vocabulary import SHORTEST_PART

_FRAMING_TERMS = frozenset(map(stem, FRAMING_WORDS))
FRAMING_WEIGHT = 0.5
_NUMBER_WEIGHT = 0.3
_CAPITALS = re.compile(r"\W*[A-Z]{2,4}s?\W*")
_LONGEST_CACHED = 1000
_LONGEST_CACHED_CHUNK = 80
_MOST_CHUNKS_KEPT = 1 << 16

_Read = TypeVar("_Read")


@dataclass(slots=True, eq=False)
class QueryTerm:
    """Make one with `query_term`, which gives the same object again: scorers look terms up by identity."""

    term: str
    word: str  # folded, not stemmed
    weight: float
    capitals: bool = False  # written so, as initials are
    unfinished: bool = False  # the query ends in it, and it is too short to match as a root otherwise


query_term = lru_cache(maxsize=1 << 17)(QueryTerm)


@dataclass(slots=True)
class Query:
    """Shared through a cache: never change one."""

    terms: list[QueryTerm]  # distinct, in order
    compounds: list[QueryTerm]  # joined forms, which count only where they match
    particles: list[QueryTerm]
    sequence: list[str]  # the terms with their repeats, for phrases
    words: list[str]  # every word, folded, stop words included
    identifiers: list[str]  # as typed: runs of several words without a space, such as `read_file`


@dataclass(slots=True)
class Words:
    """What one run of text without white space gives to each list of a `Query`."""

    terms: tuple[QueryTerm, ...] = ()
    sequence: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    particles: tuple[QueryTerm, ...] = ()
    compounds: tuple[QueryTerm, ...] = ()
    identifiers: tuple[str, ...] = ()


class ChunkCache(dict[str, _Read]):
    """Reads each run of text once. A known one costs a plain look-up, which is quicker than `lru_cache`."""

    def __init__(self, read: Callable[[str], _Read]) -> None:
        super().__init__()
        self._read = read

    def __missing__(self, chunk: str) -> _Read:
        found = self._read(chunk)
        if len(chunk) <= _LONGEST_CACHED_CHUNK:
            if len(self) >= _MOST_CHUNKS_KEPT:
                self.clear()
            self[chunk] = found
        return found


def parse_query(text: str, languages: frozenset[str] = frozenset()) -> Query:
    """`languages` are those of the collection, whose function words are then dropped."""
    check_length(text)
    return (_parse_cached if len(text) <= _LONGEST_CACHED else _parse)(text, languages)


def check_length(text: str) -> None:
    if len(text) > MAX_QUERY_CHARACTERS:
        raise InputError(
            f"The query has {len(text):,} characters, over the limit of {MAX_QUERY_CHARACTERS:,}",
            mend="Shorten it",
        )


def query_of(chunks: Iterable[Words], ends_in_letter: bool, languages: frozenset[str]) -> Query:
    """A query that ends in a letter may end in a half-typed word."""
    found: list[QueryTerm] = []
    sequence: list[str] = []
    words: list[str] = []
    particles: list[QueryTerm] = []
    compounds: list[QueryTerm] = []
    identifiers: list[str] = []
    for chunk in chunks:
        words += chunk.words
        if chunk.terms:
            found += chunk.terms
            sequence += chunk.sequence
        if chunk.particles:
            particles += chunk.particles
        if chunk.identifiers:
            identifiers += chunk.identifiers
            compounds += chunk.compounds
    if dropped := function_words(words, languages):
        found = [term for term in found if term.word not in dropped or term.capitals] or found
        sequence = [term.term for term in found]
    terms = dict(zip(sequence, found, strict=True))
    last = found[-1] if found and ends_in_letter else None
    if last and last.word == words[-1] and len(last.word) == SHORTEST_PART:
        terms[last.term] = query_term(last.term, last.word, last.weight, last.capitals, True)
    if compounds:
        compounds = list({term.term: term for term in compounds if term.term not in terms}.values())
    if len(particles) > 1:
        particles = list({term.term: term for term in particles}.values())
    return Query(list(terms.values()), compounds, particles, sequence, words, identifiers)


def read_words(chunk: str) -> Words:
    read = read_chunk(chunk)
    capitals = not chunk[1:].islower() and bool(_CAPITALS.fullmatch(chunk))
    if len(read) == 1 and read[0][2] is Role.WORD:  # most chunks
        term, word, _ = read[0]
        return Words((query_term(term, word, _weight(term), capitals),), (term,), (word,))
    by_role: tuple[list[QueryTerm], ...] = ([], [], [], [])
    for term, word, role in read:
        by_role[role].append(query_term(term, word, _weight(term), capitals))
    terms, compounds, particles, _ = by_role
    return Words(
        tuple(terms),
        tuple([term.term for term in terms]),
        tuple([word for _, word, role in read if role is not Role.JOINED]),
        tuple(particles),
        tuple(compounds),
        (chunk,) if len(read) > 1 else (),
    )


def _parse(text: str, languages: frozenset[str]) -> Query:
    return query_of(map(_CHUNKS.__getitem__, text.split()), text[-1:].isalpha(), languages)


def _weight(term: str) -> float:
    return FRAMING_WEIGHT if term in _FRAMING_TERMS else _NUMBER_WEIGHT if term.isdigit() else 1.0


_parse_cached = lru_cache(maxsize=1 << 15)(_parse)
_CHUNKS = ChunkCache(read_words)
