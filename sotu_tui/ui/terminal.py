"""Sends the terminal only the cells that changed, which is what a slow link pays for.

Textual sends each dirty line whole, with every colour spelled out again for each segment.
"""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from rich.cells import split_graphemes
from rich.color import Color, ColorSystem
from rich.console import COLOR_SYSTEMS
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from sotu_tui.ui.glyphs import for_plain_terminal, is_one_cell_each
from sotu_tui.ui.palette256 import nearest_of_256

_ATTRIBUTES = {
    "bold": "1",
    "dim": "2",
    "italic": "3",
    "underline": "4",
    "reverse": "7",
    "conceal": "8",
    "strike": "9",
}
_SEEN_ON_SPACES = frozenset("479")
_LONG_GAP = re.compile(" {12,}")
_WORTH_A_JUMP = 6  # unchanged cells

Stretch = tuple[int, int, Strip]  # column, line, and the cells from there on


class Pen(NamedTuple):
    attributes: tuple[str, ...] = ()
    foreground: str = "39"
    background: str = "49"


class Terminal:
    """A copy of what the terminal shows."""

    def __init__(self, color_system: str | None) -> None:
        self._colors = COLOR_SYSTEMS.get(color_system or "")
        self._encoding = getattr(sys.__stderr__, "encoding", None) or "utf-8"
        self._plain = _locale_lacks_unicode() or self._encoding.lower() not in ("utf-8", "utf8")
        self._erases_in_colour = os.environ.get("TERM", "").startswith(("xterm", "tmux"))
        self._rows: dict[int, list[tuple[str, Pen] | None]] = {}
        self._pen = Pen()

    def forget(self) -> None:
        self._rows.clear()

    def changes_by_scrolling(self, whole_screen: Sequence[Stretch], lines: range, count: int) -> str:
        """Has the terminal move `lines` up by `count`, if that is shorter. It can only move whole lines."""
        moved = {y: list(row) for y, row in self._rows.items() if y not in lines}
        moved |= {y - count: list(self._rows.get(y, ())) for y in lines if y - count in lines}
        in_place = self.changes(whole_screen)
        self._rows = moved
        edge, step = (lines.stop, "\x1bD") if count > 0 else (lines.start + 1, "\x1bM")
        scroll = f"\x1b[{lines.start + 1};{lines.stop}r\x1b[{edge};1H{step * abs(count)}\x1b[r"
        return min(in_place, scroll + self.changes(whole_screen), key=lambda text: len(text.encode()))

    def changes(self, update: Iterable[Stretch]) -> str:
        self._pen = Pen()
        written = "".join(text for x, y, strip in update for text in self._write(x, y, strip))
        return f"{written}\x1b[0m" if written else ""

    def _write(self, x: int, y: int, strip: Strip) -> Iterator[str]:
        cells = self._cells(strip)
        row = self._rows.setdefault(y, [])
        row += [None] * (x + len(cells) - len(row))
        before = row[x : x + len(cells)]
        if before == cells:
            return
        row[x : x + len(cells)] = cells
        # Terminals disagree on the width of emoji and combining marks, so such a stretch is written whole.
        is_simple = all(cell and len(cell[0]) == 1 for cell in before) and is_one_cell_each(strip.text)
        column = None
        for start, end in _changed_stretches(before, cells) if is_simple else [(0, len(cells))]:
            yield f"\x1b[{y + 1};{x + start + 1}H" if column is None else f"\x1b[{start - column}C"
            column = end
            yield from self._draw(x + start, cells[start:end])

    def _draw(self, x: int, cells: list[tuple[str, Pen]]) -> Iterator[str]:
        for pen, group in groupby(cells, key=lambda cell: cell[1]):
            characters = [character for character, _ in group]
            yield self._change_pen(pen, "".join(characters))
            for column in _columns(characters):
                text = "".join(column)
                x += len(column)
                if is_one_cell_each(text):
                    yield _LONG_GAP.sub(_erased, text) if self._can_erase() else text
                else:  # however wide the terminal draws it, the next column starts where it should
                    erasure = f"\x1b[{len(column)}X" if self._can_erase() else ""
                    yield f"{erasure}{text}\x1b[{x + 1}G"

    def _can_erase(self) -> bool:
        """Erasing is shorter than writing spaces, but not every terminal erases to the pen's background."""
        keeps_background = self._erases_in_colour or self._pen.background == Pen().background
        return keeps_background and _SEEN_ON_SPACES.isdisjoint(self._pen.attributes)

    def _cells(self, strip: Iterable[Segment]) -> list[tuple[str, Pen]]:
        cells: list[tuple[str, Pen]] = []
        for text, style, _ in strip:
            pen, blank = _pens(style, self._colors)
            text = for_plain_terminal(text, self._encoding) if self._plain else text
            if is_one_cell_each(text):
                inked = text.rstrip(" ")
                cells += [(character, pen) for character in inked]
                cells += [(" ", blank)] * (len(text) - len(inked))
                continue
            for start, end, width in split_graphemes(text)[0]:
                if width:
                    cells += [(text[start:end], pen), *[("", pen)] * (width - 1)]
                elif cells:
                    cells[-1] = (cells[-1][0] + text[start:end], cells[-1][1])
        return cells

    def _change_pen(self, pen: Pen, text: str) -> str:
        current = self._pen
        looks_the_same = pen.background == current.background and _SEEN_ON_SPACES.isdisjoint(
            current.attributes + pen.attributes
        )
        if pen == current or (looks_the_same and not text.strip(" ")):
            return ""
        codes = ["22"] if {"1", "2"} & set(current.attributes) - set(pen.attributes) else []
        kept = {code for code in current.attributes if not (codes and code in "12")}
        codes += [f"2{code}" for code in sorted(kept - set(pen.attributes))]
        codes += [code for code in pen.attributes if code not in kept]
        codes += [new for new, old in zip(pen[1:], current[1:], strict=True) if new != old]
        self._pen = pen
        return f"\x1b[{';'.join(codes)}m"


def _columns(characters: list[str]) -> Iterator[list[str]]:
    """Text of uncertain width ends at the next gap, so that what follows can be put in its place."""
    start = 0
    if not is_one_cell_each("".join(characters)):
        for end in range(1, len(characters) - 1):
            if characters[end] == characters[end + 1] == " " != characters[end - 1]:
                yield characters[start:end]
                start = end
    yield characters[start:]


def _erased(gap: re.Match[str]) -> str:
    """The last space is written, since tmux leaves erased cells at the end of a line out of a capture."""
    count = len(gap[0]) - 1
    return f"\x1b[{count}X\x1b[{count}C "


def _changed_stretches(before: Iterable[object], after: Iterable[object]) -> Iterator[tuple[int, int]]:
    changed = [column for column, (old, new) in enumerate(zip(before, after, strict=True)) if old != new]
    start = last = changed[0]
    for column in changed:
        if column - last > _WORTH_A_JUMP:
            yield start, last + 1
            start = column
        last = column
    yield start, last + 1


@lru_cache(maxsize=1024)
def _pens(style: Style | None, colors: ColorSystem | None) -> tuple[Pen, Pen]:
    """The pen for text, and the one that its spaces are compared by."""
    if style is None:
        return Pen(), Pen()
    pen = Pen(tuple(code for name, code in _ATTRIBUTES.items() if getattr(style, name)))
    if colors and style.color:
        pen = pen._replace(foreground=";".join(_within(style.color, colors).get_ansi_codes()))
    if colors and style.bgcolor:
        pen = pen._replace(
            background=";".join(_within(style.bgcolor, colors).get_ansi_codes(foreground=False))
        )
    return pen, Pen(background=pen.background) if _SEEN_ON_SPACES.isdisjoint(pen.attributes) else pen


def _within(color: Color, colors: ColorSystem) -> Color:
    """By number where that is all the terminal knows, or is the same colour in fewer bytes."""
    if color.triplet and colors in (ColorSystem.EIGHT_BIT, ColorSystem.TRUECOLOR):
        numbered = Color.from_ansi(nearest_of_256(color.triplet))
        if colors == ColorSystem.EIGHT_BIT or numbered.get_truecolor() == color.triplet:
            return numbered
    return color.downgrade(colors)


def _locale_lacks_unicode() -> bool:
    """Only a locale that says so: with none set, as in most containers, the terminal is taken for UTF-8."""
    # Under the C locale, Python turns on its UTF-8 mode and sets LC_CTYPE itself.
    own_ctype = None if sys.flags.utf8_mode else os.environ.get("LC_CTYPE")
    return (os.environ.get("LC_ALL") or own_ctype or os.environ.get("LANG")) in ("C", "POSIX")
