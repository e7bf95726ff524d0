"""How data becomes something a panel can show: sanitised Rich text, styled by role.

A style is a role of the theme (see `themes.ROLES`), Rich attributes such as `italic`, or several of them.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate
from typing import Literal

from rich.cells import cell_len
from rich.text import Span, Text

from sotu_tui.files.visible import visible

Piece = str | Text | tuple[str, str]
_HEADING_WIDTH = 28
# Names from one API share their start and differ at their end. A mark or a tag may stand beside one.
_NAME = re.compile(r"(?:\S{1,3} )?([A-Za-z][A-Za-z0-9_./:-]{11,})(?: \S{1,6})?")
_SHORTEST_NAME = 9
_MOST_WORDS = 16
_WORD = re.compile(r".[^A-Z_./: -]*[_./: -]*", re.DOTALL)


def line(*pieces: Piece, style: str = "") -> Text:
    """Join strings, `(string, style)` pairs and texts. Markup and control characters stay mere text."""
    plain = ""
    spans: list[Span] = []
    for piece in pieces:
        start = len(plain)
        if isinstance(piece, str):
            plain += visible(piece)
        elif isinstance(piece, Text):
            plain += piece.plain
            if piece.style:
                spans.append(Span(start, len(plain), piece.style))
            spans += [span.move(start) for span in piece.spans]
        else:
            plain += visible(piece[0])
            spans.append(Span(start, len(plain), piece[1]))
    return Text(plain, style, spans=spans)


def prose(value: str, style: str = "") -> Text:
    """Text that keeps its line breaks."""
    return Text(visible(value, multiline=True), style)


def marked(value: str, spans: Iterable[tuple[int, int]], style: str = "", *, multiline: bool = False) -> Text:
    """`value` with the given stretches, as offsets into it, shown as matches."""
    result = Text(style=style)
    position = 0
    for start, end in sorted(spans):
        start = max(start, position)
        if end > start:
            result.append(visible(value[position:start], multiline=multiline))
            result.append(visible(value[start:end], multiline=multiline), "match")
            position = end
    return result.append(visible(value[position:], multiline=multiline))


def fit(piece: Piece, width: int, align: Literal["left", "right", "center"] = "left") -> Text:
    """Exactly `width` terminal cells: padded, or cut with an ellipsis. A long name loses its middle."""
    if width <= 0:
        return Text()
    result = line(piece)
    spare = width - cell_len(result.plain)
    if spare < 0:
        if (name := _NAME.fullmatch(result.plain)) and (kept := len(name[1]) + spare - 1) >= _SHORTEST_NAME:
            start, end = name.start(1) + kept * 2 // 5, name.end(1) - (kept - kept * 2 // 5)
            return result[:start] + Text("…", "muted") + result[end:]
        result.truncate(width, overflow="ellipsis", pad=True)
        return result
    before = {"left": 0, "right": spare, "center": spare // 2}[align]
    return line(" " * before, result, " " * (spare - before))


@lru_cache(maxsize=16)
def told_apart(names: tuple[str, ...], width: int) -> dict[str, str]:
    """Better cuts than `fit`'s for the names of one list: they keep the words that differ."""
    shown = _without_shared_start(tuple(dict.fromkeys(names)), width)
    alike = defaultdict(list)
    for name in dict.fromkeys(names):
        if len(name) > width and name not in shown:
            alike[fit(name, width).plain].append(name)
    taken = {*names, *shown.values(), *(cut for cut, group in alike.items() if len(group) == 1)}
    groups = [group for group in alike.values() if len(group) > 1]
    overall = _word_counts(name for group in groups for name in group)
    for group in groups:
        in_group = _word_counts(group)
        for name in group:
            cut = wanted = _without_common_words(name, width, in_group, overall)
            for number in range(2, len(taken) + 2):  # when no words fit that differ, a number does
                if cut not in taken:
                    break
                cut = f"{wanted[: max(0, width - len(str(number)) - 1)]}#{number}"
            taken.add(cut)
            shown[name] = cut
    return shown


def _without_shared_start(names: tuple[str, ...], width: int) -> dict[str, str]:
    """For the long names that fit once they lose first words that most of the list has."""
    if all(len(name) <= width for name in names):
        return {}
    starts = {name: list(accumulate(_WORD.findall(name)[:-1])) for name in names}
    counts = Counter(start for found in starts.values() for start in found)
    by_cut: dict[str, str] = {}
    for name in names:
        shared = (start for start in starts[name] if counts[start] > max(1, len(names) / 2))
        cuts = (f"…{name.removeprefix(start)}" for start in shared if len(name) > width)
        if cut := next((cut for cut in cuts if cell_len(cut) <= width), None):
            by_cut.setdefault(cut, name)
    return {name: cut for cut, name in by_cut.items()}


def _word_counts(names: Iterable[str]) -> Counter[str]:
    return Counter(word for name in names for word in set(map(_bare, _WORD.findall(name))))


def _bare(word: str) -> str:
    return word.rstrip("_./: -")


def _without_common_words(name: str, width: int, in_group: Counter[str], overall: Counter[str]) -> str:
    """Keeps the rarest words that fit. Of equally common ones, the first, usually the verb, comes first."""
    words = _WORD.findall(name)
    bare = list(map(_bare, words))
    order = sorted(range(len(words)), key=lambda at: (in_group[bare[at]], at > 0, overall[bare[at]]))

    def only(kept: set[int]) -> str:
        return re.sub("…+", "…", "".join(word if at in kept else "…" for at, word in enumerate(words)))

    kept = {order[0]}
    for at in order[1:_MOST_WORDS]:
        if cell_len(only(kept | {at})) <= width:
            kept.add(at)
    return fit(only(kept), width).plain.rstrip()


def spread(left: Piece, right: Piece, width: int) -> Text:
    """One piece at each end of a line; the left one gives way."""
    end = line(right)
    return line(fit(left, width - end.cell_len - 1), " ", end)


def bar(fraction: float, width: int, style: str = "bar") -> Text:
    """A bar in `width` cells. Any amount above zero shows."""
    if width <= 0:
        return Text()
    halves = max(1, round(min(fraction, 1) * width * 2)) if fraction > 0 else 0
    drawn = "━" * (halves // 2) + "╸" * (halves % 2)
    return line((drawn, style), " " * (width - len(drawn)))


def heading(title: Piece, width: int) -> Text:
    """A section title with a rule after it: a short one, since each cell of it is three bytes to send."""
    label = line(title, style="heading")
    return line(label, " ", ("─" * (min(width, _HEADING_WIDTH) - label.cell_len - 1), "border"))


def joined(pieces: Iterable[Piece], separator: Piece = (" · ", "muted")) -> Text:
    return line(*[part for piece in pieces for part in (separator, piece)][1:])


def wrap(piece: Piece, width: int) -> Iterator[Text]:
    """Lines of at most `width` cells. Later lines of a paragraph keep the indent of its first."""
    whole = piece if isinstance(piece, Text) else line(piece)
    for paragraph in whole.split("\n", allow_blank=True) if "\n" in whole.plain else [whole]:
        plain = paragraph.plain
        if cell_len(plain.rstrip()) <= width:
            yield paragraph
            continue
        indent = min(len(plain) - len(plain.lstrip(" ")), width // 2)
        for number, part in enumerate(paragraph.divide(_breaks(plain, width, indent))):
            part.rstrip()
            yield line(" " * indent, part) if number and indent else part


def _breaks(plain: str, width: int, indent: int) -> Iterator[int]:
    position = used = 0
    for word in plain.split(" "):
        size = cell_len(word)
        if word and used + size > width and used > indent:
            yield position
            used = indent
        if used + size > width:
            for offset, character in enumerate(word):
                name = word[offset:].partition("/")[0] if word[offset - 1] == "/" else character
                needed = cell_len(name if cell_len(name) <= width - indent else character)
                if used + needed > width and offset:  # a path breaks between its names
                    yield position + offset
                    used = indent
                used += cell_len(character)
        else:
            used += size
        position += len(word) + 1
        used += 1
