"""One query against every document: the scores, and on demand the parts that they were summed from."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from sotu_tui.search.arrays import Floats, Ints
from sotu_tui.search.breakdown import Part

_COMMON = 2500  # postings; a term with more is summed where they lie, since copying them costs more
_NO_DOCUMENTS: Ints = np.empty(0, np.intp)
_NO_VALUES: Floats = np.empty(0)


@dataclass(slots=True)
class Hits:
    """What one term or phrase of the index adds to each document that holds it."""

    signal: str
    label: str
    row: int
    documents: Ints  # ascending, and never empty
    values: Floats

    def value_at(self, document: int) -> float:
        documents = self.documents.data
        at = bisect_left(documents, document)
        return self.values.item(at) if at < len(documents) and documents[at] == document else 0.0

    def values_at(self, documents: Ints) -> Floats:
        at = self.documents.searchsorted(documents)
        return np.where(
            self.documents.take(at, mode="clip") == documents, self.values.take(at, mode="clip"), 0
        )


@dataclass(slots=True)
class TermHits:
    """One term of a query, with its own hits and those of its relatives."""

    term: str
    worth: float  # its weight times its rarity: the value of one plain match
    hits: list[Hits]
    stand_ins: Sequence[str] = ()  # other terms that it is read as
    hints: Sequence[Hits] = ()  # they count only for documents that match otherwise
    count: int = 0  # of the postings in `hits`


def _end_to_end(found: list[Hits]) -> tuple[Ints, Floats]:
    if not found:
        return _NO_DOCUMENTS, _NO_VALUES
    return np.concatenate([hits.documents for hits in found]), np.concatenate([hits.values for hits in found])


class Match:
    """`scores` has one value a document, zero where no term is shared. The caller may change it in place."""

    def __init__(
        self,
        size: int,
        terms: list[TermHits],
        extras: list[Hits],
        particles: list[Hits],
        parts_of: Callable[[Hits, int], list[Part]],
    ) -> None:
        self.term_hits = terms
        # The score of a document of usual length that holds each term once: a scale for the scores.
        self.worth: float = sum([found.worth for found in terms])
        self._extras = extras
        self._particles = particles
        self._parts_of = parts_of
        self.scores = np.zeros(size)
        short: list[Hits] = []
        self._ends = [0]  # of each term's postings, among those of the terms that are not common
        for found in terms:
            if found.count > _COMMON:
                for hits in found.hits:
                    np.add.at(self.scores, hits.documents, hits.values)
                self._ends.append(self._ends[-1])
            else:
                short += found.hits
                self._ends.append(self._ends[-1] + found.count)
        self._documents, self._values = _end_to_end(short + extras)
        np.add.at(self.scores, self._documents, self._values)
        if particles:
            documents, values = _end_to_end(particles)
            values *= self.scores.take(documents) > 0
            np.add.at(self.scores, documents, values)

    @property
    def terms(self) -> list[str]:
        return [found.term for found in self.term_hits]

    @property
    def unmatched_terms(self) -> list[str]:
        """The terms that no document holds, whole or in part."""
        return [found.term for found in self.term_hits if not found.hits]

    def parts(self, document: int) -> list[Part]:
        """They add up to the document's score, exactly. Signals: `term`, `partial` and `phrase`."""
        parts = self._parts(
            [hits for found in self.term_hits for hits in found.hits] + self._extras, document
        )
        return parts + self._parts(self._particles, document) if parts else []

    def by_group(self, groups: Sequence[Sequence[int]], chosen: Ints) -> Floats:
        """A row for each group of places in `term_hits`: what those terms give to some distinct documents.

        Common terms say little and are most of the work, so they count only where a group has no others.
        """
        size, width = len(self.scores), len(chosen)
        is_chosen = np.zeros(size, np.bool_)
        is_chosen[chosen] = True
        columns = np.empty(size, np.int32)
        columns[chosen] = np.arange(width, dtype=np.int32)
        kept = is_chosen.take(self._documents).nonzero()[0]
        ends = kept.searchsorted(self._ends).tolist()
        pieces, counts = [_NO_DOCUMENTS], []
        for group in groups:
            own = [kept[ends[at] : ends[at + 1]] for at in group if ends[at] < ends[at + 1]]
            pieces += own
            counts.append(sum(map(len, own)))
        kept = np.concatenate(pieces)
        cells = np.arange(0, len(groups) * width, width).repeat(counts)
        cells += columns.take(self._documents.take(kept))
        sums = np.bincount(cells, self._values.take(kept), len(groups) * width)
        table = sums.astype(np.float64, copy=False).reshape(len(groups), width)
        for row in [row for row, count in enumerate(counts) if not count]:
            for found in [self.term_hits[at] for at in groups[row]]:
                for hits in found.hits if found.count > _COMMON else ():
                    table[row] += hits.values_at(chosen)
        return table

    def coverage(self, document: int) -> float:
        """The share of the query that a document matches, by rarity, 0 to 1."""
        covered = 0.0
        for found in self.term_hits:
            if found.hits:
                covered += min(sum([hits.value_at(document) for hits in found.hits]), found.worth)
        return covered / self.worth if covered else 0.0

    def _parts(self, hits: list[Hits], document: int) -> list[Part]:
        return [part for found in hits for part in self._parts_of(found, document)]


def matched_terms(parts: Iterable[Part]) -> set[str]:
    """The terms of a document that its parts matched, for `matching_spans`."""
    lexical = ("term", "partial", "synonym", "abbreviation", "history")
    labels = [part.term for part in parts if part.term and part.signal in lexical]
    return {term for label in labels for term in label.rpartition("~")[2].split()}
