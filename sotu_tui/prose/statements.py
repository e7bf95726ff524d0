"""A text as lines and sentences, without its list marks and Markdown."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

_BULLET = re.compile(r"\s*(?:[-*+–—>]\s+|[•·▪●◦■✓✔✅➤→]\s*|\d{1,2}[.)]\s+)(?:\[[ xX]\]\s+)?")
_HEADING = re.compile(r"\s*(#{1,6})(?:\s+|(?<=##))")
_RULE = re.compile(r"[-=_*|:\s]*")
_LINK = re.compile(r"\[([^\[\]]{0,200})\]\(([^()\s]{1,500})\)")
_TWO_CELLS = re.compile(r"^ *\| *([^|]{0,200}?[^|:\s]):? *\|([^|]+)\| *$")  # a label and its value
_EMPHASIS = re.compile(r"\*{1,3}|`|(?<!\w)_{1,2}|_{1,2}(?!\w)")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
_ABBREVIATION = re.compile(
    r"(?:\b(?:jr|sr|sra|pl|dr|dra|prof|st|eng|ex|e\.g|i\.e|vs|inc|ltda|ltd|univ|approx|min|[bm]\.?sc|ph\.d|"
    r"jan|fev|feb|mar|abr|apr|jun|jul|aug|set|sept?|oct|nov|dez|dec)|\.[a-z])\.$"
)
_ENGLISH = re.compile(r"\b(?:the|and|with|of|in|to|for|i|have|at)\b")
_PORTUGUESE = re.compile(r"\b(?:de|e|com|em|para|d[ao]s?|nas?|ao|os|por|como|nao|uma?|que|\w{3,}ei)\b")
_LONGEST_SENTENCE = 600
_WRAPPED_FROM = 60


@dataclass(frozen=True, slots=True)
class TextLine:
    text: str
    number: int
    depth: int = 0  # of a Markdown heading
    is_bullet: bool = False
    after_blank: bool = False


class _Plain(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = "'" if chr(code) == "’" else chr(code)
        self[code] = unicodedata.normalize("NFD", character.lower())[0]
        return self[code]


_PLAIN = _Plain()


def plain(text: str) -> str:
    """Lower case without accents, letter for letter, so that a place found in it holds in `text`."""
    return text.translate(_PLAIN)


def text_lines(text: str) -> list[TextLine]:
    """The lines that say something. A line wrapped in mid-sentence is joined to its start."""
    lines: list[TextLine] = []
    after_blank = True
    for number, raw in enumerate(re.split(r"\r\n|\n|\r", unicodedata.normalize("NFC", text)), start=1):
        if _RULE.fullmatch(raw):
            after_blank = True
            continue
        heading, bullet = _HEADING.match(raw), _BULLET.match(raw)
        mark = heading or bullet
        body = _LINK.sub(r"\1 (\2)", raw[mark.end() if mark else 0 :])
        body = " ".join(_EMPHASIS.sub("", _TWO_CELLS.sub(r"\1: \2", body)).strip("| \t").split())
        mark = mark or _TWO_CELLS.match(raw)
        if body and lines and not (mark or after_blank) and _continues(lines[-1], body):
            last = lines.pop()
            lines.append(TextLine(f"{last.text} {body}", last.number, 0, last.is_bullet, last.after_blank))
        elif body:
            lines.append(TextLine(body, number, len(heading[1]) if heading else 0, bool(bullet), after_blank))
        after_blank = False
    return lines


def sentences(line: str) -> Iterator[str]:
    start = 0
    for gap in _SENTENCE_END.finditer(line):
        if not _ABBREVIATION.search(plain(line[max(start, gap.start() - 8) : gap.start()])):
            yield from _bounded(line[start : gap.start()])
            start = gap.end()
    if line[start:]:
        yield from _bounded(line[start:])


def _bounded(sentence: str) -> Iterator[str]:
    """The rules compare a sentence's words with each other, so a run with no full stop is cut, at a comma."""
    start = 0
    while len(sentence) - start > _LONGEST_SENTENCE:
        limit = start + _LONGEST_SENTENCE
        cuts = (sentence.rfind(mark, start + _LONGEST_SENTENCE // 2, limit) for mark in ";, ")
        end = next((cut + 1 for cut in cuts if cut > 0), limit)
        yield sentence[start:end].strip()
        start = end
    yield sentence[start:].strip()


def statements(text: str) -> list[str]:
    """Every sentence and list item of a text, in order."""
    return [sentence for line in text_lines(text) for sentence in sentences(line.text)]


def split_outside_brackets(text: str, separator: re.Pattern[str]) -> list[str]:
    """`separator` is matched against the plain form of the text."""
    # "é" (is) is masked too, since without its accent it is "e" (and).
    masked = plain(re.sub(r"\([^()]*\)|\b[éÉ]\b", lambda match: "_" * len(match[0]), text))
    pieces, start = [], 0
    for match in separator.finditer(masked):
        pieces.append(text[start : match.start()])
        start = match.end()
    trimmed = (piece.lstrip(" ;:,").rstrip(" .;:,") for piece in (*pieces, text[start:]))
    return list(filter(None, trimmed))


def is_english(text: str) -> bool:
    """By its small words; a text with none of either language counts as English."""
    folded = plain(text)
    is_accented = any(letter in text.lower() for letter in "ãõçêáíóúâô")
    return len(_ENGLISH.findall(folded)) >= len(_PORTUGUESE.findall(folded)) + is_accented


def _continues(previous: TextLine, body: str) -> bool:
    if previous.depth or previous.text.endswith((".", ":", ";", "!", "?")) or "://" in body[:12]:
        return False
    dangles = re.search(r"(?:,|\b(?:and|or|with|of|in|the|e|ou|com|de|em|para))$", previous.text[-8:])
    return bool(dangles) or (len(previous.text) >= _WRAPPED_FROM and body[0].islower())
