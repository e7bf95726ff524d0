"""A query as the scorer reads it. It depends on no index, so it is cached by text."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from sotu_tui.errors import InputError
from sotu_tui.files.limits import MAX_QUERY_CHARACTERS
from sotu_tui.search.analysis import Role, Token, analyze_chunk
from sotu_tui.search.stemming import stem
from sotu_tui.search.stopwords import FRAMING_WORDS

_FRAMING_TERMS = frozenset(map(stem, FRAMING_WORDS))
_FRAMING_WEIGHT = 0.4
_NUMBER_WEIGHT = 0.5
_LONGEST_CACHED = 1000


class QueryTerm(NamedTuple):
    term: str
    word: str  # folded, not stemmed
    weight: float = 1.0
    unfinished: bool = False  # the query ends in it, so it may be half typed


@dataclass(frozen=True, slots=True)
class Query:
    terms: tuple[QueryTerm, ...]  # distinct, in order
    compounds: tuple[QueryTerm, ...]  # joined forms, which count only where they match
    particles: tuple[QueryTerm, ...]
    sequence: tuple[str, ...]  # the terms with their repeats, for phrases
    words: tuple[str, ...]  # every word, folded, stop words included


def parse_query(text: str) -> Query:
    if len(text) > MAX_QUERY_CHARACTERS:
        raise InputError(
            f"The query has {len(text):,} characters, over the limit of {MAX_QUERY_CHARACTERS:,}",
            mend="Shorten it",
        )
    return _parse_cached(text) if len(text) <= _LONGEST_CACHED else _parse(text)


def _parse(text: str) -> Query:
    tokens = list(chain.from_iterable(map(analyze_chunk, text.split())))
    content = [token for token in tokens if token.role is Role.WORD]
    terms = {token.term: _weighted(token) for token in content}
    if content and content[-1] is tokens[-1] and text[-1].isalpha():
        terms[content[-1].term] = terms[content[-1].term]._replace(unfinished=True)
    return Query(
        terms=tuple(terms.values()),
        compounds=tuple(
            {t.term: _weighted(t) for t in tokens if t.role is Role.JOINED and t.term not in terms}.values()
        ),
        particles=tuple({t.term: _weighted(t) for t in tokens if t.role is Role.PARTICLE}.values()),
        sequence=tuple([token.term for token in content]),
        words=tuple([token.word for token in tokens if token.role is not Role.JOINED]),
    )


_parse_cached = lru_cache(maxsize=1 << 15)(_parse)


@lru_cache(maxsize=1 << 16)
def _weighted(token: Token) -> QueryTerm:
    weight = (
        _FRAMING_WEIGHT if token.term in _FRAMING_TERMS else _NUMBER_WEIGHT if token.term.isdigit() else 1.0
    )
    return QueryTerm(token.term, token.word, weight)
