"""A text as lines and sentences, without its list marks and Markdown."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

_BULLET = re.compile(
    r"\s*(?:[-*+–—>]\s+|[•·▪●◦■□▫‣⁃○◆◇►▶▸»★☑✓✔✅➤➢➔→🔹🔸\uf0a7\uf0b7\x7f]\ufe0f?\s*"
    r"|[👉📌➕✳❖◾🔘🟢➡⇒✦➔]\ufe0f?\s*|o\s{2,}|o\t|(?<=\s)o (?=[A-Z])|\d{1,2}(?:\.\d{1,2})*[.)]\s+"
    r"|\d(?:\.\d{1,2})+\s+(?=[A-Z])|\(?(?:[a-z]|[ivx]{1,4}|\d{1,2})\)\s+|[a-h]\.\s+|[IVX]{1,4}(?: [-–]|\.)\s+"
    r"|--\s+|\(\s\d{1,2}\s\)\s+|\[[+*]\]\s+|\(\d{1,2}\)\s+|[ED]\d{1,2}[.:)]?\s+(?=[A-Z]))(?:\[[ xX]\]\s+)?"
)
_SIGN = re.compile(r"\s*(?:o(?= [A-ZÀ-Ú])|\[[ xX]?\]|[^\w\s\"'(#*|$€£.]\W?)\s+")
_HEADING = re.compile(r"\s*(#{1,6})(?:\s+|(?<=##))")
_RULE = re.compile(r"[-=_*|:~─━═\s]*")
_LEADER = re.compile(r"\.+(?<=\.\.)(:)| ?\.{5,}| [┃│]")  # "Title......: Welder"
_ORNAMENT = re.compile(r"^[─━═~=≡▬]+ | [─━═~=≡▬]+$")
_LINK = re.compile(r"\[([^\[\]]{0,200})\]\(([^()\s]{1,500})\)")
_TWO_CELLS = re.compile(r"^ *\| *([^|]{0,200}?[^|:\s]):? *\|([^|]+)\| *$")  # a label and its value
_EMPHASIS = re.compile(r"\*{1,3}|`|(?<!\w)_{1,2}|_{1,2}(?!\w)")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
_ABBREVIATION = re.compile(
    r"(?:\b(?:jr|sr|sra|pl|dr|dra|prof|st|eng|ex|e\.g|i\.e|vs|inc|ltda|ltd|univ|approx|min|[bm]\.?sc"
    r"|ph\.d|[bm]\.(?:ed|eng)|exp|tec|aux|asst)|\.[a-z])\.$"
)
# Several are also whole words, and so end a sentence unless a figure follows.
_BEFORE_A_FIGURE = re.compile(
    r"\b(?:jan|fev|feb|mar|abr|apr|mai|jun|jul|ago|aug|set|sept?|out|oct|nov|dez|dec|val|sem|art)\.$"
)
_ENGLISH = re.compile(r"\b(?:the|and|with|of|in|to|for|i|have|at)\b")
_PORTUGUESE = re.compile(r"\b(?:de|e|com|em|para|d[ao]s?|nas?|ao|os|por|como|nao|uma?|que|\w{3,}ei)\b")
_LONGEST_SENTENCE = 600
_WRAPPED_FROM = 60
_PAGE_WIDTHS = range(40, 131)
_RAGGED = 4  # characters by which a full line may fall short, since letters differ in width
_PAGE_NUMBER = re.compile(r"\W*(?:page|p[aá]gina) \d+(?: (?:of|de) \d+)?\W*", re.IGNORECASE)
_NAMED_ITEM = re.compile(
    r"[\w.]+-[\w.-]+(?: \(\w+\))?(?::| [-–—|]) |\w+(?: \(\w+\))?: [a-z]"
)  # "my-repo: a tool"
_DATED = re.compile(r"(?:19|20)\d\d ?(?:[-–—]|to|a|at[eé]) .{0,22}$")


@dataclass(frozen=True, slots=True)
class TextLine:
    text: str
    number: int
    depth: int = 0  # of a Markdown heading
    mark: str = ""  # of a list's item, the same for each item of one list
    after_blank: bool = False
    cells: tuple[str, ...] = ()  # of a table's row
    columns: tuple[str, ...] = ()  # the cells of that table's first row
    is_bold: bool = False

    @property
    def is_bullet(self) -> bool:
        return bool(self.mark)

    @property
    def style(self) -> tuple[int, bool, bool, bool] | None:
        """Headings of one rank look alike. None for a line that looks like any other."""
        marks = self.depth, self.text.isupper() and len(self.text) > 5, self.is_bold, self.text[0] >= "\u2190"
        return marks if any(marks) else None

    @property
    def is_table_head(self) -> bool:
        return bool(self.cells) and self.cells is self.columns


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
    raws = re.split(r"\r\n|\n|\r", unicodedata.normalize("NFC", text))
    width = _page_width(raws)
    columns: tuple[str, ...] = ()
    for number, raw in enumerate(raws, start=1):
        if _RULE.fullmatch(raw) or _PAGE_NUMBER.fullmatch(raw):
            after_blank, columns = True, columns if "|" in raw else ()
            continue
        heading = _HEADING.match(raw)
        bullet = _BULLET.match(raw) or _repeated_sign(raw, raws[max(0, number - 2) : number + 1])
        mark = heading or bullet
        body = _LINK.sub(r"\1 (\2)", raw[mark.end() if mark else 0 :])
        body = " ".join(_EMPHASIS.sub("", _TWO_CELLS.sub(r"\1: \2", body)).strip("| \t").split())
        body = _ORNAMENT.sub("", _LEADER.sub(lambda dots: ":" if dots[1] else " |", body)).strip("| ")
        cells = () if mark else _cells(raw)
        if len(cells) != len(columns):
            columns = cells if _heads_table(cells, raws[number : number + 1]) else ()
        is_row = bool(columns) or _TWO_CELLS.match(raw)
        if (
            body
            and lines
            and not (mark or is_row or after_blank or _NAMED_ITEM.match(body))
            and (_continues(lines[-1], body) or _was_wrapped(lines[-1], raws[number - 2], raw, width))
        ):
            last = lines.pop()
            lines.append(replace(last, text=f"{last.text} {body}"))
        elif body:
            depth = len(heading[1]) if heading else 0
            kind = re.sub(r"[a-z]+", "a", re.sub(r"\d+|[IVX]+", "1", bullet[0].strip())) if bullet else ""
            is_bold = bool(re.fullmatch(r"\W*(\*\*|__)[^*_]+\1:?\s*", raw))
            row = cells if is_row else ()
            lines.append(TextLine(body, number, depth, kind, after_blank, row, columns, is_bold))
        after_blank = False
    return lines


def _repeated_sign(raw: str, around: list[str]) -> re.Match[str] | None:
    """Any sign marks a list when it opens two lines in a row."""
    sign = _SIGN.match(raw)
    return sign if sign and sum(one.startswith(sign[0]) for one in around) > 1 else None


def _cells(raw: str) -> tuple[str, ...]:
    cells = re.split(r"\||\t+", raw.strip().strip("|"))
    return tuple(_EMPHASIS.sub("", cell).strip() for cell in cells) if len(cells) > 1 else ()


def _heads_table(cells: tuple[str, ...], following: list[str]) -> bool:
    """A rule follows it; or it has three names or more, over a row as long that has figures."""
    below = "".join(following)
    if "|" in below and _RULE.fullmatch(below):
        return True
    has_figures = any(map(str.isdigit, below)) and not any(map(str.isdigit, "".join(cells)))
    return len(cells) > 2 and len(_cells(below)) == len(cells) and has_figures and "@" not in "".join(cells)


def _page_width(raws: list[str]) -> int | None:
    """The width at which the text was wrapped, as text copied from a PDF is. None if it was not."""
    broken = [len(one.rstrip()) for one, after in pairwise(raws) if after[:1].islower() and " " in one]
    broken = [length for length in broken if length in _PAGE_WIDTHS]
    return max(broken) if len(broken) > 1 else None


def _was_wrapped(previous: TextLine, above: str, raw: str, width: int | None) -> bool:
    """It hangs under a list item, or its first word would not have fitted on the line above."""
    if previous.depth or previous.cells or previous.text.endswith((".", ":", ";", "!", "?")):
        return False
    if previous.is_bullet and raw.startswith("  "):
        return True
    if width is None:
        return False
    if raw[0].islower():
        return len(above) > width * 2 / 3
    is_label = raw.isupper() or _DATED.search(above) or _DATED.search(raw) or re.match(r"[\w ]{1,25}: ", raw)
    return len(above.rstrip()) + len(raw.split()[0]) + _RAGGED >= width and not is_label


def sentences(line: str) -> Iterator[str]:
    start = 0
    for gap in _SENTENCE_END.finditer(line):
        before, after = (
            plain(line[max(start, gap.start() - 8) : gap.start()]),
            line[gap.end() : gap.end() + 1],
        )
        if not (_ABBREVIATION.search(before) or (_BEFORE_A_FIGURE.search(before) and not after.isupper())):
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
    masked = plain(re.sub(r"\([^()]*\)|\b[éÉ]\b|(?<=[a-z] )E\b", lambda match: "_" * len(match[0]), text))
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
