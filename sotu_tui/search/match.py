"""One query against every document: the scores, and on demand the parts that they were summed from."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from sotu_tui.search.arrays import Floats, Ints
from sotu_tui.search.breakdown import Part

_WORTH_ITS_OWN_CALL = 400  # documents; copying a longer list costs more than a call into numpy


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


@dataclass(slots=True)
class TermHits:
    """One term of a query, with its own hits and those of its relatives."""

    term: str
    worth: float  # its weight times its rarity: the value of one plain match
    hits: list[Hits]
    stand_ins: list[str]  # other terms that it is read as
    hints: list[Hits]  # they count only for documents that match otherwise


def _summed(evidence: Sequence[Hits], size: int) -> Floats:
    scores = np.zeros(size)
    documents, values = [], []
    for hits in evidence:
        if len(hits.documents) < _WORTH_ITS_OWN_CALL:
            documents.append(hits.documents)
            values.append(hits.values)
        else:
            np.add.at(scores, hits.documents, hits.values)
    if documents:
        np.add.at(scores, np.concatenate(documents), np.concatenate(values))
    return scores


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
        self._evidence = [hits for found in terms for hits in found.hits] + extras
        self._particles = particles
        self._parts_of = parts_of
        self.scores = scores = _summed(self._evidence, size)
        if particles:
            documents = np.concatenate([found.documents for found in particles])
            values = np.concatenate([found.values for found in particles])
            values *= scores.take(documents) > 0
            np.add.at(scores, documents, values)

    @property
    def terms(self) -> list[str]:
        return [found.term for found in self.term_hits]

    @property
    def unmatched_terms(self) -> list[str]:
        """The terms that no document holds, whole or in part."""
        return [found.term for found in self.term_hits if not found.hits]

    def parts(self, document: int) -> list[Part]:
        """They add up to the document's score, exactly. Signals: `term`, `partial` and `phrase`."""
        parts = self._parts(self._evidence, document)
        return parts + self._parts(self._particles, document) if parts else []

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
