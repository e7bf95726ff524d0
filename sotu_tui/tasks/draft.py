"""The answer that a fallback builds, a cited value at a time."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence

from sotu_tui.prose.statements import plain
from sotu_tui.runs.results import Source
from sotu_tui.search.folding import squash
from sotu_tui.tasks.answer import MAX_CLAIM_CHARACTERS, Answer, Claim
from sotu_tui.tasks.material import Material, Sentence
from sotu_tui.tasks.words import keys_in, words_in

MOST_VALUES = 60
_LONGEST_VALUE = 400
_SHORT_TEXT_WORDS = 25
_LONG_TEXT_WORDS = 150
_UNMEASURED = 0.3  # the confidence on a long text of a fallback that was never measured


class Draft:
    def __init__(self, material: Material, single: Collection[str], expected: Sequence[str]) -> None:
        """The `single` fields take one value. What is `expected` and not found is reported as missing."""
        self._single, self._expected = single, expected
        self.material = material
        self._claims: dict[tuple[str, str], Claim] = {}
        self._counts: Counter[str] = Counter()
        self._present: set[str] = set()
        self._warnings: list[str] = []

    @property
    def inputs(self) -> list[Source]:
        return [source for source in self.material.sources if source.origin == "input"]

    @property
    def sentences(self) -> list[Sentence]:
        """Those of the input, in order."""
        return self.material.sentences(*self.inputs)

    def input(self, name: str) -> list[Source]:
        """That input, or nothing when it was left out."""
        return [source for source in self.inputs if source.ref.endswith(f"#{name}")]

    def add(self, field: str, text: str, sentence: Sentence) -> None:
        """The first value wins in a field that takes one."""
        if len(text) > _LONGEST_VALUE:
            text = text[:_LONGEST_VALUE].rsplit(" ", 1)[0]
        text = text.strip(" ,;:-–—|").rstrip(".")
        key = (field, " ".join(word.key for word in words_in(text)) or squash(text))
        if not key[1] or key in self._claims or (self.has(field) and field in self._single):
            return
        if self._counts[field] == MOST_VALUES:
            self.warn("list_cut")
            return
        quote = sentence.text[:MAX_CLAIM_CHARACTERS]
        self._claims[key] = Claim(field=field, text=text, evidence_refs=[sentence.source.ref], quote=quote)
        self._counts[field] += 1

    def add_from(self, field: str, text: str, source: Source) -> None:
        """For words that an extractor took from somewhere in the source."""
        if self._counts[field] == MOST_VALUES:
            self.warn("list_cut")
        elif sentence := self.locate(text, source):
            self.add(field, text, sentence)

    def add_matches(self, field: str, pattern: re.Pattern[str], sentences: Iterable[Sentence]) -> None:
        for text, sentence in matches(pattern, sentences):
            self.add(field, text, sentence)

    def locate(self, text: str, source: Source) -> Sentence | None:
        """That very sentence, or the first that states the words, or the first that holds them."""
        keys = keys_in(text)
        if whole := next((one for one in self.material.sentences(source) if keys and one.text == text), None):
            return whole
        holding = [one for one in self.material.sentences(source) if keys and keys <= one.keys]
        return next((one for one in holding if keys <= keys_in(one.stated)), holding[0] if holding else None)

    def has(self, field: str) -> bool:
        return bool(self._counts[field])

    def found(self, code: str) -> None:
        """Information that is there though no field of that name holds it."""
        self._present.add(code)

    def warn(self, code: str) -> None:
        if code not in self._warnings:
            self._warnings.append(code)

    def answer(self, accuracy: float | None = None) -> Answer:
        """On a long text, the confidence is at most the fallback's measured `accuracy`."""
        missing = [code for code in self._expected if not self.has(code) and code not in self._present]
        words = sum(len(source.text.split()) for source in self.inputs)
        if words < _SHORT_TEXT_WORDS:
            self.warn("short_text")
        confidence = self._confidence(missing)
        if words >= _LONG_TEXT_WORDS:
            confidence = min(confidence, _UNMEASURED if accuracy is None else accuracy)
            if not self._claims or (len(self._expected) > 1 and len(missing) == len(self._expected)):
                self.warn("nothing_extracted")
                confidence = min(confidence, 0.05)
        return Answer.model_construct(
            claims=list(self._claims.values()),
            missing_information=missing,
            warnings=self._warnings,
            confidence=confidence,
        )

    def _confidence(self, missing: Sequence[str]) -> float:
        """A rule of thumb, not a fitted probability: the benchmark measures how far off it is."""
        if not self._claims:
            return 0.2
        complete = 1 - len(missing) / len(self._expected) if self._expected else 1.0
        doubts = {"short_text", "prompt_injection", "inconsistent_dates", "ambiguous_domain", "list_cut"}
        return round(
            0.5 + 0.35 * complete - 0.08 * len(doubts & {*self._warnings, *self.material.warnings}), 2
        )


def matches(pattern: re.Pattern[str], sentences: Iterable[Sentence]) -> Iterator[tuple[str, Sentence]]:
    """What the pattern, or its first group, finds in the plain form of what each sentence states."""
    for sentence in sentences:
        for match in pattern.finditer(plain(sentence.stated)):
            start, end = match.span(match.lastindex or 0)
            # A blanked denial shows as a run of spaces, and ends the value.
            yield sentence.stated[start:end].split("  ")[0], sentence
