"""A query as the scorer reads it. It depends on no index, so it is cached by text."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from sotu_tui.errors import InputError
from sotu_tui.files.limits import MAX_QUERY_CHARACTERS
from sotu_tui.search.analysis import Role, read_chunk
from sotu_tui.search.stemming import stem
from sotu_tui.search.stopwords import FRAMING_WORDS
from sotu_tui.search.vocabulary import SHORTEST_PART

_FRAMING_TERMS = frozenset(map(stem, FRAMING_WORDS))
_FRAMING_WEIGHT = 0.5
_NUMBER_WEIGHT = 0.3
_LONGEST_CACHED = 1000
_LONGEST_CACHED_CHUNK = 80


class QueryTerm(NamedTuple):
    term: str
    word: str  # folded, not stemmed
    weight: float = 1.0
    unfinished: bool = False  # the query ends in it, and it is too short to match as a root otherwise


@dataclass(slots=True)
class Query:
    """Shared through a cache: never change one."""

    terms: list[QueryTerm]  # distinct, in order
    compounds: list[QueryTerm]  # joined forms, which count only where they match
    particles: list[QueryTerm]
    sequence: list[str]  # the terms with their repeats, for phrases
    words: list[str]  # every word, folded, stop words included
    identifiers: list[str]  # as typed: runs of several words without a space, such as `read_file`


def parse_query(text: str) -> Query:
    if len(text) > MAX_QUERY_CHARACTERS:
        raise InputError(
            f"The query has {len(text):,} characters, over the limit of {MAX_QUERY_CHARACTERS:,}",
            mend="Shorten it",
        )
    return _parse_cached(text) if len(text) <= _LONGEST_CACHED else _parse(text)


def _parse(text: str) -> Query:
    terms: dict[str, QueryTerm] = {}
    others: dict[QueryTerm, Role] = {}
    sequence, words, identifiers = [], [], []
    word_role, joined_role, stop_role = Role.WORD, Role.JOINED, Role.STOP
    for chunk in text.split():
        read = _read_cached(chunk) if len(chunk) <= _LONGEST_CACHED_CHUNK else _read(chunk)
        if len(read) > 1:
            identifiers.append(chunk)
        for role, term in read:
            if role is word_role:
                terms[term.term] = term
                sequence.append(term.term)
            elif role is not stop_role:
                others[term] = role
            if role is not joined_role:
                words.append(term.word)
    last = terms[sequence[-1]] if sequence and text[-1].isalpha() else None
    if last and last.word == words[-1] and len(last.word) == SHORTEST_PART:
        terms[last.term] = QueryTerm(last.term, last.word, last.weight, unfinished=True)
    compounds = [term for term, role in others.items() if role is joined_role and term.term not in terms]
    particles = [term for term, role in others.items() if role is not joined_role]
    return Query(list(terms.values()), compounds, particles, sequence, words, identifiers)


def _read(chunk: str) -> list[tuple[Role, QueryTerm]]:
    return [(role, QueryTerm(term, word, _weight(term))) for term, word, role in read_chunk(chunk)]


def _weight(term: str) -> float:
    return _FRAMING_WEIGHT if term in _FRAMING_TERMS else _NUMBER_WEIGHT if term.isdigit() else 1.0


_parse_cached = lru_cache(maxsize=1 << 15)(_parse)
_read_cached = lru_cache(maxsize=1 << 16)(_read)
