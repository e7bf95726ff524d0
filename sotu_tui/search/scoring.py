"""BM25F over an index, with part-of-word and phrase matches."""

from collections.abc import Iterable, Mapping
from itertools import pairwise
from math import log

import numpy as np

from sotu_tui.search.arrays import NO_DOCUMENTS, NO_VALUES, Floats, Ints, all_on_grid, on_grid, run_starts
from sotu_tui.search.breakdown import Part
from sotu_tui.search.index import Index
from sotu_tui.search.match import Hits, Match
from sotu_tui.search.postings import Postings
from sotu_tui.search.query import Query, QueryTerm

_MOST_CACHED_POSTINGS = 4_000_000
_CACHE_ENTRY_COST = 40


class _Impacts:
    """What each posting is worth under one set of field weights, before rarity."""

    def __init__(self, postings: Postings, field_weights: list[float], saturation: float, size: int) -> None:
        self.postings = postings
        frequencies = postings.frequencies(field_weights)
        self._values = frequencies * np.float32(saturation + 1) / (frequencies + np.float32(saturation))
        self._has_gaps = not frequencies.all()  # some postings are only in fields that are turned off
        counts = np.diff(postings.offsets)
        if self._has_gaps:
            counts = np.add.reduceat(frequencies > 0, postings.offsets[:-1], dtype=np.intp)
        self.counts: Ints = counts
        self._size = size

    def idf(self, row: int) -> float:
        return _idf(self.counts.item(row), self._size)

    def row(self, row: int) -> tuple[Ints, Floats]:
        span = slice(self.postings.offsets.item(row), self.postings.offsets.item(row + 1))
        documents, values = self.postings.documents[span], self._values[span]
        return (documents[values > 0], values[values > 0]) if self._has_gaps else (documents, values)


def _idf(count: int, size: int) -> float:
    return log(1 + (size - count + 0.5) / (count + 0.5))


class Scorer:
    """An index under one set of weights. Cheap to make, and safe to share between threads."""

    def __init__(
        self,
        index: Index,
        field_weights: Mapping[str, float],
        *,
        partial: float = 0.6,
        phrase: float = 0.2,
        saturation: float = 1.5,
    ) -> None:
        """`partial` and `phrase` weigh those kinds of match; `saturation` is BM25's k1."""
        self.index = index
        self._field_weights = [field_weights[field.name] for field in index.fields]
        self._partial = partial
        self._phrase = phrase
        self._terms = _Impacts(index.terms, self._field_weights, saturation, index.size)
        self._pairs = _Impacts(index.pairs, self._field_weights, saturation, index.size)
        self._hits: dict[QueryTerm | int, Hits] = {}
        self._cached_postings = 0

    def idf(self, term: str) -> float:
        """A term that no document holds is as rare as one that a single document holds."""
        row = self.index.vocabulary.ids.get(term)
        return _idf(max(0 if row is None else self._terms.counts.item(row), 1), max(self.index.size, 1))

    def match(self, query: Query) -> Match:
        own = self.hits(query.terms)
        extra = self.hits(query.compounds) + self._phrase_hits(query.sequence)
        particles = [self._exact_hits(particle) for particle in query.particles]
        return Match(self.index.size, own, extra, particles, self.parts)

    def hits(self, terms: Iterable[QueryTerm]) -> list[Hits]:
        cached = self._hits.get
        return [cached(term) or self._remember(term, self._term_hits(term)) for term in terms]

    def parts(self, hits: Hits, document: int) -> list[Part]:
        """What `hits` gives to one document, shared among the fields by their weighted frequencies."""
        at = hits.place_of(document)
        if at is None:
            return []
        value = hits.values.item(at)
        row = hits.row if hits.rows is None else hits.rows.item(at)
        if hits.is_phrase:
            signal, label, postings = "phrase", hits.term, self.index.pairs
        elif row == hits.row:
            signal, label, postings = "term", hits.term, self.index.terms
        else:
            signal, label, postings = (
                "partial",
                f"{hits.term}~{self.index.vocabulary.terms[row]}",
                self.index.terms,
            )
        frequencies = zip(postings.field_frequencies(row, document), self._field_weights, strict=True)
        shares = {
            field.name: frequency * weight
            for field, (frequency, weight) in zip(self.index.fields, frequencies, strict=True)
            if frequency * weight
        }
        total = sum(shares.values())
        values = {name: on_grid(value * share / total) for name, share in shares.items()}
        values[max(shares, key=shares.__getitem__)] += value - sum(values.values())
        return [Part(signal, share, name, label) for name, share in values.items() if share]

    def _remember(self, key: QueryTerm | int, hits: Hits) -> Hits:
        if self._cached_postings > _MOST_CACHED_POSTINGS:
            self._hits, self._cached_postings = {}, 0
        self._cached_postings += len(hits.documents) + _CACHE_ENTRY_COST
        self._hits[key] = hits
        return hits

    def _exact_hits(self, wanted: QueryTerm) -> Hits:
        row = self.index.vocabulary.ids.get(wanted.term)
        worth = wanted.weight * self.idf(wanted.term)
        if row is None:
            return Hits(wanted.term, worth, NO_DOCUMENTS, NO_VALUES)
        documents, values = self._terms.row(row)
        return Hits(wanted.term, worth, documents.astype(np.intp), all_on_grid(values * worth), row)

    def _term_hits(self, wanted: QueryTerm) -> Hits:
        """Each document gets its best match for the term: the term itself, or one of its relatives."""
        exact = self._exact_hits(wanted)
        relatives = (
            self.index.vocabulary.relatives(wanted.term, wanted.word, wanted.unfinished)
            if self._partial
            else {}
        )
        if not relatives:
            return exact
        documents, values = [exact.documents], [exact.values]
        for row, closeness in relatives.items():
            holders, impacts = self._terms.row(row)
            worth = min(exact.worth, wanted.weight * self._terms.idf(row))
            documents.append(holders)
            values.append(impacts * (self._partial * closeness * worth))
        rows = np.repeat([exact.row, *relatives], list(map(len, documents)))
        all_documents, all_values = np.concatenate(documents), all_on_grid(np.concatenate(values))
        order = np.lexsort((-all_values, all_documents))
        best = order[run_starts(all_documents[order])]
        return Hits(wanted.term, exact.worth, all_documents[best], all_values[best], exact.row, rows[best])

    def _phrase_hits(self, sequence: tuple[str, ...]) -> list[Hits]:
        known = self.index.pairs.keys
        if not self._phrase or len(sequence) < 2 or not len(known):
            return []
        ids = list(map(self.index.vocabulary.ids.get, sequence))
        keys = {
            self.index.pair_key(first, second): place
            for place, (first, second) in enumerate(pairwise(ids))
            if first is not None and second is not None
        }
        wanted = np.array(list(keys), np.int64)
        rows = known.searchsorted(wanted)
        found = []
        for (key, place), row, nearest in zip(
            keys.items(), rows.tolist(), known.take(rows, mode="clip").tolist(), strict=True
        ):
            if key == nearest:
                found.append(
                    self._hits.get(row)
                    or self._remember(row, self._pair_hits(row, *sequence[place : place + 2]))
                )
        return found

    def _pair_hits(self, row: int, first: str, second: str) -> Hits:
        documents, values = self._pairs.row(row)
        worth = self._phrase * (self.idf(first) + self.idf(second)) / 2
        return Hits(
            f"{first} {second}",
            worth,
            documents.astype(np.intp),
            all_on_grid(values * worth),
            row,
            is_phrase=True,
        )
