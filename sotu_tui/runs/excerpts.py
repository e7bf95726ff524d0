"""Short, redacted excerpts that cannot add up to the texts that they come from.

Three bounds hold. A quotation, anything longer than a term, never shows the close of a sentence of its
source. A short source never shows its last word at all. One run shows at most two thirds of a source's
words. The first two depend on the source alone, so they also hold across any number of runs on it.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from sotu_tui.files.wording import shortened
from sotu_tui.privacy.redaction import redact

CUT = "…"
LONGEST_EXCERPT = 160
LONGEST_OPTED_IN_TEXT = 2000
TERM_WORDS = 4
MATCHED_WORDS = 3  # so many words in a source's order count as quoting it
SHORT_SOURCE_WORDS = 25
MOST_OPENING_WORDS = 12

_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+[+#]*")
_SENTENCE_END = re.compile(r"[.!?؟](?:\s|$)|[\n。]")
_MARKER = re.compile(r"\[(?:secret|email|phone|personal|national id)\]")
_RUN_OF_CUTS = re.compile(rf"{CUT}(?:[\W_]*{CUT})*[.,;]?")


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
    if isinstance(value, str) and len(_WORD.findall(value)) > MATCHED_WORDS and " " in value:
        return shortened(value, min(LONGEST_OPTED_IN_TEXT, len(value) * 3 // 4))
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
        self.words = set(words)
        self.shown: set[str] = set()
        self.never_shown = words[-1:] if len(words) < SHORT_SOURCE_WORDS else []
        self.quotations: dict[tuple[str, ...], set[int]] = {}
        for start in range(len(words) - MATCHED_WORDS + 1):
            hidden = self.quotations.setdefault(tuple(words[start : start + MATCHED_WORDS]), set())
            hidden.update(offset for offset in range(MATCHED_WORDS) if closing[start + offset])

    def closing_places(self, words: list[str]) -> set[int]:
        """Where, among these words, the close of one of this text's sentences is being quoted."""
        return {
            start + offset
            for start in range(len(words))
            for offset in self.quotations.get(tuple(words[start : start + MATCHED_WORDS]), ())
        }

    def can_afford(self, word: str) -> bool:
        return word not in self.words or word in self.shown or len(self.shown) < len(self.words) * 2 // 3


class Excerpts:
    """Cuts the excerpts of one run. Ask for the most telling ones first: the allowance runs out."""

    def __init__(self, sources: Iterable[str]) -> None:
        every = (_Source(text) for text in dict.fromkeys(sources))
        self._sources = [source for source in every if len(source.words) >= MATCHED_WORDS]

    def of(self, text: str, limit: int = LONGEST_EXCERPT) -> str:
        text = shortened(" ".join(redact(text).split()), limit)
        matches = list(_WORD.finditer(text))
        words = [match[0].casefold() for match in matches]
        sources = self._sources if len(words) > TERM_WORDS else []
        closing = set[int]().union(*(source.closing_places(words) for source in sources))
        markers = {place for marker in _MARKER.finditer(text) for place in range(*marker.span())}
        excerpt, end = "", 0
        for place, (match, word) in enumerate(zip(matches, words, strict=True)):
            excerpt, end = excerpt + text[end : match.start()], match.end()
            if match.start() in markers:
                excerpt += match[0]
            elif place in closing:
                excerpt += CUT
            elif any(word in source.never_shown for source in self._sources):
                excerpt += match[0][: (len(word) + 1) // 2 if len(word) > 1 else 0] + CUT
            elif self._spend(word):
                excerpt += match[0]
            else:
                return _RUN_OF_CUTS.sub(CUT, excerpt + CUT)
        return _RUN_OF_CUTS.sub(CUT, excerpt + text[end:])

    def _spend(self, word: str) -> bool:
        if not all(source.can_afford(word) for source in self._sources):
            return False
        for source in self._sources:
            if word in source.words:
                source.shown.add(word)
        return True
