"""A query as the scorer reads it. It depends on no index but for its languages, so it is cached."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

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


class QueryTerm(NamedTuple):
    term: str
    word: str  # folded, not stemmed
    weight: float = 1.0
    unfinished: bool = False  # the query ends in it, and it is too short to match as a root otherwise
    capitals: bool = False  # written so, as initials are


@dataclass(slots=True)
class Query:
    """Shared through a cache: never change one."""

    terms: list[QueryTerm]  # distinct, in order
    compounds: list[QueryTerm]  # joined forms, which count only where they match
    particles: list[QueryTerm]
    sequence: list[str]  # the terms with their repeats, for phrases
    words: list[str]  # every word, folded, stop words included
    identifiers: list[str]  # as typed: runs of several words without a space, such as `read_file`


class Words(NamedTuple):
    """What one run of text without white space gives to each list of a `Query`."""

    terms: list[QueryTerm]
    compounds: list[QueryTerm]
    particles: list[QueryTerm]
    sequence: list[str]
    words: list[str]
    identifiers: list[str]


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
    query = Query(found, [], [], [], [], [])
    sequence, words = query.sequence, query.words
    for own_terms, compounds, particles, own_sequence, own_words, identifiers in chunks:
        words += own_words
        if own_terms:
            found += own_terms
            sequence += own_sequence
        if particles:
            query.particles += [term for term in particles if term not in query.particles]
        if identifiers:
            query.identifiers += identifiers
            query.compounds += compounds
    if dropped := function_words(words, languages):
        found = [term for term in found if term.word not in dropped or term.capitals] or found
        sequence = query.sequence = [term.term for term in found]
    terms = dict(zip(sequence, found, strict=True))
    last = found[-1] if found and ends_in_letter else None
    if last and last.word == words[-1] and len(last.word) == SHORTEST_PART:
        terms[last.term] = last._replace(unfinished=True)
    query.terms = list(terms.values())
    if query.compounds:
        query.compounds = [term for term in dict.fromkeys(query.compounds) if term.term not in terms]
    return query


def read_words(chunk: str) -> Words:
    read = read_chunk(chunk)
    capitals = bool(_CAPITALS.fullmatch(chunk))
    found = Words([], [], [], [], [], [chunk] if len(read) > 1 else [])
    by_role = {Role.WORD: found.terms, Role.JOINED: found.compounds, Role.PARTICLE: found.particles}
    for term, word, role in read:
        if role is not Role.STOP:
            by_role[role].append(QueryTerm(term, word, _weight(term), capitals=capitals))
        if role is Role.WORD:
            found.sequence.append(term)
        if role is not Role.JOINED:
            found.words.append(word)
    return found


def _parse(text: str, languages: frozenset[str]) -> Query:
    chunks = [
        _read_cached(chunk) if len(chunk) <= _LONGEST_CACHED_CHUNK else read_words(chunk)
        for chunk in text.split()
    ]
    return query_of(chunks, text[-1:].isalpha(), languages)


def _weight(term: str) -> float:
    return FRAMING_WEIGHT if term in _FRAMING_TERMS else _NUMBER_WEIGHT if term.isdigit() else 1.0


_parse_cached = lru_cache(maxsize=1 << 15)(_parse)
_read_cached = lru_cache(maxsize=1 << 16)(read_words)
