"""BM25F over tools, where a word also matches what stands for it: another verb, or the words in full."""

from collections.abc import Iterator
from functools import cache, reduce
from itertools import pairwise

import numpy as np

from sotu_tui.discovery.abbreviations import Phrase
from sotu_tui.discovery.actions import PLAIN_VERB_TERMS, SYNONYMS
from sotu_tui.discovery.settings import DiscoveryWeights
from sotu_tui.discovery.tool_index import ToolIndex
from sotu_tui.search.analysis import read_chunk
from sotu_tui.search.arrays import Flags, Floats, Ints
from sotu_tui.search.match import Hits, TermHits
from sotu_tui.search.postings import idf, times
from sotu_tui.search.query import FRAMING_WEIGHT, QueryTerm
from sotu_tui.search.scoring import Scorer

_MOST_INITIALS = 4
_VOWELS = frozenset("aeiouy")


class ToolScorer(Scorer):
    def __init__(self, tools: ToolIndex, weights: DiscoveryWeights) -> None:
        super().__init__(tools.text, weights.model_dump(), partial=weights.partial, phrase=weights.phrase)
        self._tools = tools
        self._weights = weights
        self._doing = cache(self._tools_doing)
        self._short_forms = {
            phrase: short
            for short, phrase in tools.stated_forms.items()
            if short in self.index.vocabulary.ids
        }

    def add_stand_ins(self, found: TermHits, wanted: QueryTerm) -> None:
        if self._weights.synonym and wanted.word in SYNONYMS and wanted.weight >= FRAMING_WEIGHT:
            self._add_synonyms(found, wanted)
        if self._weights.abbreviation and (phrase := self._other_form(wanted)):
            self._add_other_form(found, wanted, phrase)

    def _add_synonyms(self, found: TermHits, wanted: QueryTerm) -> None:
        """Only a tool's own verb counts, and it is as rare as the action under all its names."""
        by_verb, size = self._tools.by_verb, self.index.size
        verbs = [verb for verb in SYNONYMS[wanted.word] if verb in by_verb]
        doers = sum([len(by_verb.get(verb, ())) for verb in [wanted.term, *verbs]])
        worth = self._weights.synonym * min(found.worth, wanted.weight * idf(min(doers, size), size))
        matches = []
        for verb in verbs:
            row, documents, impacts = self._doing(verb)
            matches.append(Hits("synonym", f"{wanted.term}~{verb}", row, documents, times(impacts, worth)))
        if wanted.weight == 1:
            found.hits += self._gains(found, matches)
            found.stand_ins = verbs
        else:  # "show" and "get" frame any request
            found.hints = list(self._gains(found, matches))

    def _tools_doing(self, verb: str) -> tuple[int, Ints, Floats]:
        """A verb's row, the tools whose own verb it is, and its impact in each."""
        row = self.index.vocabulary.ids[verb]
        documents, impacts = self.terms.scaled(row, 1.0)
        kept = self._among(documents, self._tools.by_verb[verb])
        return row, documents[kept], impacts[kept]

    def _among(self, documents: Ints, others: Ints) -> Flags:
        is_other = np.zeros(self.index.size, np.bool_)
        is_other[others] = True
        return is_other.take(documents)

    def _other_form(self, wanted: QueryTerm) -> Phrase | None:
        """What a short form stands for, or the short form that this catalog has for a word."""
        if stated := self._tools.stated_forms.get(wanted.term):
            return stated
        if short := self._short_forms.get((wanted.term,)):
            return (short,)
        letters = wanted.word
        if len(letters) > _MOST_INITIALS + 1 or not letters.isalpha() or not letters.isascii():
            return None
        if not wanted.capitals and not _VOWELS.isdisjoint(letters):  # an ordinary word
            return None
        phrase = self._named_by(letters) or self._named_by(letters.removesuffix("s"))
        if not phrase and wanted.capitals:
            phrase = self._named_with_of(letters.removesuffix("s"))
        # A catalog that uses the letters itself, and mostly apart from these words, means something else.
        if phrase and wanted.term in self.index.vocabulary.ids:
            users, _ = self._holding((wanted.term,), 1.0)
            if len(users) > 2 * len(self._holding((wanted.term, *phrase), 1.0)[0]) + 1:
                return None
        return phrase

    def _named_by(self, initials: str) -> Phrase | None:
        """The run of words with these initials that most names have. Two letters are too often chance."""
        if not 2 <= len(initials) <= _MOST_INITIALS:
            return None
        for phrase, count in self.index.runs_with_initials("name", initials):
            if PLAIN_VERB_TERMS.isdisjoint(phrase):
                is_sure = count > 1 or len(phrase) > 2 or self._is_described(phrase)
                return phrase if is_sure else None
        return None

    def _named_with_of(self, initials: str) -> Phrase | None:
        """`BOM` for `bill_of_materials`. The index has no stop words, so the names themselves are read."""
        at = initials.find("o", 1, -1)
        phrase = self._named_by(initials[:at] + initials[at + 1 :]) if at > 0 else None
        if not phrase:
            return None
        names = (read_chunk(self._tools.names[tool]) for tool in self._holding(phrase, 1.0)[0].tolist())
        pairs = (pair for name in names for pair in pairwise(term for term, _, _ in name))
        return phrase if ("of", phrase[at]) in pairs else None

    def _is_described(self, pair: Phrase) -> bool:
        runs = self.index.runs_with_initials("description", pair[0][0] + pair[1][0])
        return any(run == pair for run, _ in runs)

    def _add_other_form(self, found: TermHits, wanted: QueryTerm, phrase: Phrase) -> None:
        ids = self.index.vocabulary.ids
        if all(term in ids for term in phrase):
            documents, values = self._holding(phrase, self._weights.abbreviation * wanted.weight)
            label = f"{wanted.term}~{' '.join(phrase)}"
            found.hits += self._gains(
                found, [Hits("abbreviation", label, ids[phrase[-1]], documents, values)]
            )
            found.stand_ins = [*found.stand_ins, *phrase]

    def _holding(self, phrase: Phrase, weight: float) -> tuple[Ints, Floats]:
        """The tools that have every word, and what the words give them."""
        ids = self.index.vocabulary.ids
        each = [self.terms.scaled(ids[term], weight * self.idf(term)) for term in phrase]
        common = reduce(
            lambda kept, more: kept[self._among(kept, more)], [documents for documents, _ in each]
        )
        return common, np.sum([values[documents.searchsorted(common)] for documents, values in each], axis=0)

    def _gains(self, found: TermHits, matches: list[Hits]) -> Iterator[Hits]:
        """A tool matches a word once, so it gains only what a match has over its others."""
        if not matches:
            return
        so_far = np.zeros(self.index.size)
        for hits in found.hits:
            so_far[hits.documents] += hits.values
        for hits in matches:
            gains = hits.values - so_far[hits.documents]
            if len(kept := (gains > 0).nonzero()[0]):
                so_far[hits.documents[kept]] = hits.values[kept]
                yield Hits(hits.signal, hits.label, hits.row, hits.documents[kept], gains[kept])
