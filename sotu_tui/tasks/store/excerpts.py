"""Short, redacted excerpts that cannot add up to the texts that they come from.

Three bounds hold. A quotation never shows the closing words of a sentence of its source. A short source
never shows those words at all. One run shows at most half of a source's words. The first two depend on
the source alone, so they also hold across any number of runs on it.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from sotu_tui.tasks.store.redaction import redact

CUT = "…"
LONGEST_EXCERPT = 160
LONGEST_OPTED_IN_TEXT = 2000
QUOTATION_WORDS = 3
SHORT_SOURCE_WORDS = 25
MOST_OPENING_WORDS = 12

_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+[+#]*")
_SENTENCE_END = re.compile(r"[.!?;؟](?:\s|$)|[\n。]")
_RUN_OF_CUTS = re.compile(rf"{CUT}(?:[\W_]*{CUT})+")


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + CUT


def texts_in(value: Any) -> Iterator[str]:
    """Every string in a JSON-like value."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for inner in value.values() if isinstance(value, Mapping) else value:
            yield from texts_in(inner)


def openings(value: Any) -> Any:
    """A redacted value with each text cut to its opening: what opting in to inputs or outputs keeps."""
    if isinstance(value, dict):
        return {key: openings(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [openings(inner) for inner in value]
    if isinstance(value, str) and len(_WORD.findall(value)) > QUOTATION_WORDS and " " in value:
        return shorten(value, min(LONGEST_OPTED_IN_TEXT, len(value) * 3 // 4))
    return value


class _Source:
    """One private text: which of its words may be quoted, and how many have been."""

    def __init__(self, text: str) -> None:
        words: list[str] = []
        closing: list[bool] = []
        for sentence in _SENTENCE_END.split(redact(text)):
            found = [word.casefold() for word in _WORD.findall(sentence)]
            opening = min(MOST_OPENING_WORDS, max(1, len(found) * 2 // 3))
            words += found
            closing += [place >= opening for place in range(len(found))]
        if closing:
            closing[-1] = True
        self.words = set(words)
        self.shown: set[str] = set()
        self.never_shown = (
            {word for word, closes in zip(words, closing, strict=True) if closes}
            if len(words) < SHORT_SOURCE_WORDS
            else set()
        )
        self.quotations: dict[tuple[str, ...], set[int]] = {}
        for start in range(len(words) - QUOTATION_WORDS + 1):
            hidden = self.quotations.setdefault(tuple(words[start : start + QUOTATION_WORDS]), set())
            hidden.update(offset for offset in range(QUOTATION_WORDS) if closing[start + offset])

    def closing_places(self, words: list[str]) -> set[int]:
        """Where, among these words, the close of one of this text's sentences is being quoted."""
        return {
            start + offset
            for start in range(len(words))
            for offset in self.quotations.get(tuple(words[start : start + QUOTATION_WORDS]), ())
        }

    def allows(self, word: str) -> bool:
        if word in self.never_shown:
            return False
        return word not in self.words or word in self.shown or len(self.shown) < len(self.words) // 2


class Excerpts:
    """Cuts the excerpts of one run. Ask for the most telling ones first: the allowance runs out."""

    def __init__(self, sources: Iterable[str]) -> None:
        every = (_Source(text) for text in dict.fromkeys(sources))
        self._sources = [source for source in every if len(source.words) >= QUOTATION_WORDS]

    def of(self, text: str, limit: int = LONGEST_EXCERPT) -> str:
        text = shorten(" ".join(redact(text).split()), limit)
        words = [word.casefold() for word in _WORD.findall(text)]
        quoted = set[int]().union(*(source.closing_places(words) for source in self._sources))
        places = iter(range(len(words)))

        def show(match: re.Match[str]) -> str:
            place = next(places)
            is_marker = text[match.start() - 1 : match.start()] == "[" or text.startswith(
                "id]", match.start()
            )
            if is_marker:
                return match[0]
            return CUT if place in quoted else self._word_or_stub(match[0])

        return _RUN_OF_CUTS.sub(CUT, _WORD.sub(show, text))

    def _word_or_stub(self, word: str) -> str:
        folded = word.casefold()
        if not all(source.allows(folded) for source in self._sources):
            return word[: min(4, len(word) // 2)] + CUT
        for source in self._sources:
            if folded in source.words:
                source.shown.add(folded)
        return word
