"""BM25F over an index, with part-of-word and phrase matches."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import pairwise
from operator import add

import numpy as np

from sotu_tui.search.arrays import on_grid
from sotu_tui.search.breakdown import Part
from sotu_tui.search.index import Index
from sotu_tui.search.match import Hits, Match, TermHits
from sotu_tui.search.postings import Impacts, idf
from sotu_tui.search.query import Query, QueryTerm, query_term
from sotu_tui.search.stopwords import STOP_WORDS

_FEWEST_CACHED_POSTINGS = 4_000_000
_CACHED_PER_POSTING = 3  # a posting is met again as a part of other words
_RELATIVES_KEPT = 1 << 14
_CACHE_ENTRY_COST = 80  # in postings


class Scorer:
    """An index under one set of weights. Cheap to make, and safe to share between threads."""

    def __init__(
        self,
        index: Index,
        field_weights: Mapping[str, float],
        *,
        partial: float = 0.7,
        phrase: float = 0.25,
        saturation: float = 1.3,
    ) -> None:
        """`partial` and `phrase` weigh those kinds of match; `saturation` is BM25's k1."""
        self.index = index
        self._field_weights = [field_weights[field.name] * field.share for field in index.fields]
        self._partial = partial
        self._phrase = phrase
        self.terms = Impacts(
            index.terms, self._field_weights, saturation, [field.share < 1 for field in index.fields]
        )
        self._plain_values = self.terms.times_idf(index.size)
        self._pairs = Impacts(index.pairs, self._field_weights, saturation)
        # What a term that one document holds is worth: a unit for boosts that keeps their say at any size.
        self.rare_word = idf(1, index.size or 1)
        self._relatives = lru_cache(_RELATIVES_KEPT)(index.vocabulary.relatives)
        self._term_cache: dict[QueryTerm, TermHits] = {}
        self._phrase_cache: dict[int, Hits] = {}
        self._cached_postings = 0
        self._cache_size = max(_FEWEST_CACHED_POSTINGS, _CACHED_PER_POSTING * len(self.terms.documents))

    def idf(self, term: str) -> float:
        """A term that no document holds is as rare as one that a single document holds."""
        row = self.index.vocabulary.ids.get(term)
        count = 0 if row is None else self.terms.holders[row]
        return idf(count, self.index.size) if count else self.rare_word

    def match(self, query: Query) -> Match:
        terms = self.hits(query.terms)
        extras = self._phrase_hits(query.sequence)
        if compounds := self._compounds(query):
            extras += self._whole_hits(compounds)
        particles = [hits for found in terms for hits in found.hints]
        for hits in self._whole_hits(query.particles) if query.particles and terms else ():
            # At the end of a request it is no preposition, but evidence: "lights on".
            (extras if hits.label == query.words[-1] else particles).append(hits)
        return Match(self.index.size, terms, extras, particles, self._parts)

    def hits(self, terms: Iterable[QueryTerm]) -> list[TermHits]:
        cached = self._term_cache.get
        return [cached(term) or self._look_up(term) for term in terms]

    def _parts(self, hits: Hits, document: int) -> list[Part]:
        """What `hits` gives to one document, shared among the fields by their weighted frequencies."""
        value = hits.value_at(document)
        if not value:
            return []
        postings = self.index.pairs if hits.signal == "phrase" else self.index.terms
        frequencies = postings.field_frequencies(hits.row, document)
        shares: dict[str, float] = {}
        for field, frequency, weight in zip(self.index.fields, frequencies, self._field_weights, strict=True):
            if frequency * weight:
                shares[field.name] = shares.get(field.name, 0.0) + frequency * weight
        total = sum(shares.values())
        values = {name: on_grid(value * share / total) for name, share in shares.items()}
        values[max(shares, key=shares.__getitem__)] += value - sum(values.values())
        return [Part(hits.signal, share, name, hits.label) for name, share in values.items() if share]

    def _whole_hits(self, terms: Iterable[QueryTerm]) -> list[Hits]:
        return [hits for found in self.hits(terms) for hits in found.hits if hits.signal == "term"]

    def _compounds(self, query: Query) -> list[QueryTerm]:
        """With the neighbours that the index knows as one word: "log in" for `login`, "web hooks"."""
        vocabulary, words, sequence = self.index.vocabulary, query.words, query.sequence
        joined = vocabulary.words.keys() & map(add, words, words[1:])
        stemmed = vocabulary.ids.keys() & map(add, sequence, sequence[1:])
        if not joined and not stemmed:
            return query.compounds
        compounds = {compound.term: compound for compound in query.compounds}
        for term in sorted(stemmed):  # it stands for two words of the query
            compounds.setdefault(term, query_term(term, term, 2.0))
        for first, second in pairwise(words) if joined else ():
            # "the me" is not `theme`, but a Persian prefix does stand apart.
            if first + second in joined and not (first in STOP_WORDS and first.isascii()):
                term = vocabulary.terms[vocabulary.words[first + second]]
                compounds.setdefault(term, query_term(term, first + second, 1.0, False))
        own = set(sequence)
        return [compound for term, compound in compounds.items() if term not in own]

    def _look_up(self, wanted: QueryTerm) -> TermHits:
        term, weight = wanted.term, wanted.weight
        vocabulary = self.index.vocabulary
        row = vocabulary.ids.get(term, -1)
        count = self.terms.count(row) if row >= 0 else 0
        worth = weight * self.idf(term)
        found = TermHits(term, worth, [])
        if count and weight == 1:  # most words; nothing is copied for them
            span = slice(self.terms.offsets[row], self.terms.offsets[row + 1])
            found.hits.append(Hits("term", term, row, self.terms.documents[span], self._plain_values[span]))
        elif count:
            found.hits.append(Hits("term", term, row, *self.terms.scaled(row, worth)))
        if self._partial and (relatives := self._relatives(term, wanted.word, wanted.unfinished)):
            self._add_partial_hits(found, weight, relatives)
        self.add_stand_ins(found, wanted)
        for hits in found.hits:
            found.count += len(hits.documents)
        self._make_room([*found.hits, *found.hints])
        self._term_cache[wanted] = found
        return found

    def add_stand_ins(self, found: TermHits, wanted: QueryTerm) -> None:
        """Where a subclass adds the hits of other words that stand for this one."""

    def _add_partial_hits(self, found: TermHits, weight: float, relatives: list[tuple[str, float]]) -> None:
        """A document matches a term once: whole if it can, else by the closest relative that it holds."""
        ids, size, hits = self.index.vocabulary.ids, self.index.size, found.hits
        served = np.zeros(size, np.bool_)
        for relative, share in relatives:
            row = ids[relative]
            worth = min(found.worth, weight * self.idf(relative))
            documents, values = self.terms.scaled(row, self._partial * share * worth)
            if hits:
                served[hits[-1].documents] = True
                repeats = served.take(documents)
                if 1 in repeats.tobytes():  # several times faster than any()
                    fresh = ~repeats
                    documents, values = documents[fresh], values[fresh]
            if len(documents):
                hits.append(Hits("partial", f"{found.term}~{relative}", row, documents, values))

    def _phrase_hits(self, sequence: list[str]) -> list[Hits]:
        """A phrase is two terms that follow each other, stop words aside, in both query and document."""
        if not self._phrase:
            return []
        cached = self._phrase_cache.get
        return [
            cached(row) or self._look_up_phrase(row, sequence[place], sequence[place + 1])
            for row, place in self.index.pair_rows(sequence).items()
            if self._pairs.count(row)
        ]

    def _look_up_phrase(self, row: int, first: str, second: str) -> Hits:
        worth = self._phrase * (self.idf(first) + self.idf(second)) / 2
        hits = Hits("phrase", f"{first} {second}", row, *self._pairs.scaled(row, worth))
        self._make_room([hits])
        self._phrase_cache[row] = hits
        return hits

    def _make_room(self, added: list[Hits]) -> None:
        if self._cached_postings > self._cache_size:
            self._term_cache, self._phrase_cache, self._cached_postings = {}, {}, 0
        self._cached_postings += _CACHE_ENTRY_COST
        for hits in added:
            if hits.values.base is None:
                self._cached_postings += len(hits.values)
