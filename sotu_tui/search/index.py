"""An inverted index over documents with several fields. It holds no weights: see `Scorer`."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import chain, islice, pairwise, repeat
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from sotu_tui.search.analysis import Role, read_chunk
from sotu_tui.search.arrays import Floats, Ints, run_starts
from sotu_tui.search.postings import FIELD_BITS, Postings, pack
from sotu_tui.search.vocabulary import Vocabulary

_BREAK = "\x00"
_BREAK_ROLE = Role.STOP  # stop words are not indexed, so their code is free
_TEXTS_PER_BATCH = 200


def separately(values: Iterable[str]) -> str:
    """Several values as the text of one field, such that no phrase runs from one into the next."""
    return f" {_BREAK} ".join(values)


@dataclass(frozen=True, slots=True)
class Field:
    name: str
    length_penalty: float = 0.75  # BM25's b
    keeps_particles: bool = False  # for names and the like, where `on` and `off` tell documents apart
    # Under 1 for the lesser text of a field of this name. It counts that much, and makes no term common.
    share: float = 1.0


class _Occurrences(NamedTuple):
    """The tokens of one field in reading order."""

    documents: Ints
    terms: Ints
    roles: Ints


class Index:
    """Documents are known by position. Immutable, so threads may share it."""

    def __init__(self, texts: Mapping[Field, Iterable[str]], size: int) -> None:
        """`texts` gives, for each field, one text for each of the `size` documents."""
        self.fields = tuple(texts)
        self.size = size
        self.vocabulary = Vocabulary()
        self._occurrences = [_read(field, texts[field], np.arange(size), self.vocabulary) for field in texts]
        self._invert()

    def extended(self, additions: Mapping[str, Mapping[int, str]]) -> Self:
        """A copy with more text, by field name and document. Only the new text is analysed."""
        index = copy(self)
        index.vocabulary = self.vocabulary.copy()
        index._occurrences = list(self._occurrences)
        for number, field in enumerate(self.fields):
            if added := additions.get(field.name):
                texts = (separately(["", text]) for text in added.values())
                new = _read(field, texts, np.array(list(added)), index.vocabulary)
                pairs = zip(self._occurrences[number], new, strict=True)
                index._occurrences[number] = _Occurrences(*map(np.concatenate, pairs))
        index._invert()
        return index

    def pair_rows(self, sequence: Sequence[str]) -> dict[int, int]:
        """The rows in `pairs` of the neighbours in a sequence of terms, each with the place of its first."""
        bits, known = self._term_bits, self.pairs.keys
        if len(sequence) < 2 or not len(known):
            return {}
        ids = list(map(self.vocabulary.ids.get, sequence, repeat(-1)))
        keys = [-1 if second >> bits else first << bits | second for first, second in pairwise(ids)]
        rows = known.searchsorted(keys)
        found = zip(rows.tolist(), known.take(rows, mode="clip").tolist(), keys, strict=True)
        return {row: place for place, (row, there, key) in enumerate(found) if there == key}

    def holders(self, field_name: str) -> tuple[Ints, Ints]:
        """Each term of one field, joined forms aside, with each document that has it there, by term."""
        documents, terms, roles = self._in_field(field_name)
        kept = (roles == Role.WORD.value) | (roles == Role.PARTICLE.value)
        packed = np.sort(terms[kept].astype(np.int64) << 32 | documents[kept])
        packed = packed[run_starts(packed)]
        return packed >> 32, packed & 0xFFFFFFFF

    def runs_with_initials(self, field_name: str, initials: str) -> list[tuple[tuple[str, ...], int]]:
        """The runs of terms in one field that these letters begin, each with its count, commonest first."""
        if field_name not in self._initials:
            documents, terms, roles = self._in_field(field_name)
            documents, terms = documents[roles != Role.JOINED.value], terms[roles != Role.JOINED.value]
            firsts = "".join([term[0] for term in self.vocabulary.terms]).encode("ascii", "replace")
            letters = np.frombuffer(firsts, np.uint8)[terms]
            letters[roles[roles != Role.JOINED.value] != Role.WORD.value] = 0
            self._initials[field_name] = letters, documents, terms
        letters, documents, terms = self._initials[field_name]
        last = len(initials) - 1
        starts = (letters[: max(len(letters) - last, 0)] == ord(initials[0])).nonzero()[0]
        for offset, letter in enumerate(initials[1:], 1):
            starts = starts[letters[starts + offset] == ord(letter)]
        starts = starts[documents[starts] == documents[starts + last]]
        runs = Counter(zip(*[terms[starts + offset].tolist() for offset in range(last + 1)], strict=True))
        spelled = self.vocabulary.terms
        return [(tuple(spelled[term] for term in run), count) for run, count in runs.most_common()]

    def _in_field(self, name: str) -> _Occurrences:
        return self._occurrences[[field.name for field in self.fields].index(name)]

    def _invert(self) -> None:
        self._initials: dict[str, tuple[NDArray[np.uint8], Ints, Ints]] = {}
        document_bits = self.size.bit_length()
        self._term_bits = (63 - FIELD_BITS - document_bits) // 2
        factors = [self._length_factors(*pair) for pair in zip(self.fields, self._occurrences, strict=True)]
        self.terms = Postings(self._packed_terms(document_bits), document_bits, factors)
        self.pairs = Postings(self._packed_pairs(document_bits), document_bits, factors)

    def _length_factors(self, field: Field, found: _Occurrences) -> Floats:
        lengths = np.bincount(found.documents[found.roles == Role.WORD.value], minlength=self.size)
        usual = lengths.sum() / np.count_nonzero(lengths) if lengths.any() else 1.0
        penalty = field.length_penalty
        factors: Floats = (1 / (1 - penalty + penalty * np.maximum(lengths, 1) / usual)).astype(np.float32)
        return factors

    def _packed_terms(self, document_bits: int) -> Ints:
        packed = []
        for number, (documents, terms, roles) in enumerate(self._occurrences):
            kept = roles != _BREAK_ROLE.value
            packed.append(pack(terms[kept], documents[kept], number, document_bits))
        return np.concatenate(packed)

    def _packed_pairs(self, document_bits: int) -> Ints:
        packed = []
        for number, found in enumerate(self._occurrences):
            in_sequence = (found.roles == Role.WORD.value) | (found.roles == _BREAK_ROLE.value)
            documents, terms, roles = (column[in_sequence] for column in found)
            usable = (roles == Role.WORD.value) & (terms < 1 << min(self._term_bits, 30))
            firsts = (usable[:-1] & usable[1:] & (documents[:-1] == documents[1:])).nonzero()[0]
            keys = terms[firsts].astype(np.int64) << self._term_bits | terms[firsts + 1]
            packed.append(pack(keys, documents[firsts], number, document_bits))
        return np.concatenate(packed)


def _read(field: Field, texts: Iterable[str], documents: Ints, vocabulary: Vocabulary) -> _Occurrences:
    """Analyses each distinct chunk of text once; the rest of the work is done on arrays."""
    chunks = _ChunkTable(vocabulary, field.keeps_particles)
    numbers: list[Ints] = [np.empty(0, np.int32)]
    chunk_counts: list[int] = []
    remaining = iter(texts)
    while batch := list(map(str.split, islice(remaining, _TEXTS_PER_BATCH))):
        chunk_counts += map(len, batch)
        numbers.append(np.fromiter(map(chunks.__getitem__, chain.from_iterable(batch)), np.int32))
    return chunks.expand(np.concatenate(numbers), documents.astype(np.int32), chunk_counts)


class _ChunkTable(dict[str, int]):
    """Numbers the chunks as they are first met, and keeps their tokens end to end."""

    def __init__(self, vocabulary: Vocabulary, keeps_particles: bool) -> None:
        super().__init__({_BREAK: 0})
        self._vocabulary = vocabulary
        self._last_role = Role.PARTICLE if keeps_particles else Role.JOINED
        self._terms = [0]
        self._roles = [_BREAK_ROLE]
        self._offsets = [0, 1]

    def __missing__(self, chunk: str) -> int:
        for term, word, role in read_chunk(chunk):
            if role <= self._last_role:
                self._terms.append(self._vocabulary.add(term, word))
                self._roles.append(role)
            else:
                self._vocabulary.stop_words.add(word)
        self._offsets.append(len(self._terms))
        number = self[chunk] = len(self)
        return number

    def expand(self, numbers: Ints, documents: Ints, chunk_counts: Sequence[int]) -> _Occurrences:
        offsets = np.array(self._offsets, np.int32)
        sizes = np.diff(offsets)[numbers]
        ends = np.cumsum(sizes, dtype=np.int32)
        places = np.repeat(offsets[numbers] - (ends - sizes), sizes)
        places += np.arange(len(places), dtype=np.int32)
        return _Occurrences(
            np.repeat(np.repeat(documents, np.array(chunk_counts, np.intp)), sizes),
            np.array(self._terms, np.int32)[places],
            np.array(self._roles, np.int8)[places],
        )
