"""BM25F over an index, with part-of-word and phrase matches."""

from collections.abc import Iterable, Mapping
from itertools import pairwise

import numpy as np

from sotu_tui.search.arrays import on_grid
from sotu_tui.search.breakdown import Part
from sotu_tui.search.impacts import Impacts, idf
from sotu_tui.search.index import Index
from sotu_tui.search.match import Hits, Match, TermHits
from sotu_tui.search.query import Query, QueryTerm
from sotu_tui.search.stopwords import STOP_WORDS

_MOST_CACHED_POSTINGS = 4_000_000
_CACHE_ENTRY_COST = 60  # in postings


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
        self._field_weights = [field_weights[field.name] for field in index.fields]
        self._partial = partial
        self._phrase = phrase
        self.terms = Impacts(index.terms, self._field_weights, saturation)
        self._pairs = Impacts(index.pairs, self._field_weights, saturation)
        # What a term that one document holds is worth: a unit for boosts that keeps their say at any size.
        self.rare_word = idf(1, index.size or 1)
        self._cache: dict[QueryTerm, TermHits] = {}
        self._cached_postings = 0

    def idf(self, term: str) -> float:
        """A term that no document holds is as rare as one that a single document holds."""
        row = self.index.vocabulary.ids.get(term)
        count = 0 if row is None else self.terms.count(row)
        return idf(count, self.index.size) if count else self.rare_word

    def match(self, query: Query) -> Match:
        terms = self.hits(query.terms)
        extras = self._phrase_hits(query.sequence)
        extras += [
            hits
            for found in self.hits(self._compounds(query))
            for hits in found.hits
            if hits.signal == "term"
        ]
        particles: list[Hits] = []
        for found in self.hits(query.particles):
            # At the end of a request it is no preposition: "lights on".
            is_evidence = terms and found.term == query.words[-1]
            (extras if is_evidence else particles).extend(
                [hits for hits in found.hits if hits.signal == "term"]
            )
        return Match(self.index.size, terms, extras, particles, self.parts)

    def hits(self, terms: Iterable[QueryTerm]) -> list[TermHits]:
        cached = self._cache.get
        return [cached(term) or self._look_up(term) for term in terms]

    def parts(self, hits: Hits, document: int) -> list[Part]:
        """What `hits` gives to one document, shared among the fields by their weighted frequencies."""
        value = hits.value_at(document)
        if not value:
            return []
        postings = self.index.pairs if hits.signal == "phrase" else self.index.terms
        frequencies = postings.field_frequencies(hits.row, document)
        shares = {
            field.name: frequency * weight
            for field, frequency, weight in zip(
                self.index.fields, frequencies, self._field_weights, strict=True
            )
            if frequency * weight
        }
        total = sum(shares.values())
        values = {name: on_grid(value * share / total) for name, share in shares.items()}
        values[max(shares, key=shares.__getitem__)] += value - sum(values.values())
        return [Part(hits.signal, share, name, hits.label) for name, share in values.items() if share]

    def _compounds(self, query: Query) -> list[QueryTerm]:
        """With the neighbours that the index knows as one word: "log in" for `login`."""
        vocabulary = self.index.vocabulary
        known = vocabulary.words
        compounds = {compound.term: compound for compound in query.compounds}
        for first, second in pairwise(query.words):
            if first + second in known and first not in STOP_WORDS:
                term = vocabulary.terms[known[first + second]]
                if term not in query.sequence:
                    compounds.setdefault(term, QueryTerm(term, first + second))
        return list(compounds.values())

    def _look_up(self, wanted: QueryTerm) -> TermHits:
        term, word, weight, unfinished = wanted
        vocabulary, rarity = self.index.vocabulary, self.idf(term)
        hits = []
        row = vocabulary.ids.get(term)
        if row is not None and self.terms.count(row):
            hits.append(Hits("term", term, row, *self.terms.scaled(row, weight * rarity)))
        if self._partial and (relatives := vocabulary.relatives(term, word, unfinished)):
            self._add_partial_hits(hits, wanted, rarity, relatives)
        if self._cached_postings > _MOST_CACHED_POSTINGS:
            self._cache, self._cached_postings = {}, 0
        self._cached_postings += sum(
            [len(found.documents) + _CACHE_ENTRY_COST for found in hits], _CACHE_ENTRY_COST
        )
        found = self._cache[wanted] = TermHits(term, weight * rarity, hits)
        return found

    def _add_partial_hits(
        self, hits: list[Hits], wanted: QueryTerm, rarity: float, relatives: list[tuple[int, float]]
    ) -> None:
        """A document matches a term once: whole if it can, else by the closest relative that it holds."""
        unserved = np.ones(self.index.size, np.bool_)
        for row, share in relatives:
            rarity_of_match = min(rarity, idf(self.terms.count(row), self.index.size))
            documents, values = self.terms.scaled(
                row, self._partial * share * wanted.weight * rarity_of_match
            )
            if hits:
                unserved[hits[-1].documents] = False
                kept = unserved[documents]
                documents, values = documents[kept], values[kept]
            if len(documents):
                label = f"{wanted.term}~{self.index.vocabulary.terms[row]}"
                hits.append(Hits("partial", label, row, documents, values))

    def _phrase_hits(self, sequence: list[str]) -> list[Hits]:
        """A phrase is two terms that follow each other, stop words aside, in both query and document."""
        known = self.index.pairs.keys
        if not self._phrase or not len(known):
            return []
        pairs = {
            self.index.pair_key(first, second): place
            for place, (first, second) in enumerate(pairwise(map(self.index.vocabulary.ids.get, sequence)))
            if first is not None and second is not None
        }
        rows = known.searchsorted(np.array(list(pairs), np.int64))
        found = []
        for (key, place), row, nearest in zip(
            pairs.items(), rows.tolist(), known.take(rows, mode="clip").tolist(), strict=True
        ):
            if key == nearest and self._pairs.count(row):
                first, second = sequence[place : place + 2]
                worth = self._phrase * (self.idf(first) + self.idf(second)) / 2
                found.append(Hits("phrase", f"{first} {second}", row, *self._pairs.scaled(row, worth)))
        return found
