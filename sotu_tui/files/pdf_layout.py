"""A PDF's pages in reading order. The file itself only says where each piece of text is drawn."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import Any, NamedTuple

_NARROW_LETTER = 0.4  # of the font's size, so that a width is never overestimated
_MARGIN = 0.1  # of the page's height
_FEWEST_COLUMN_LINES = 8
_MOST_STAMP_WORDS = 20
_PAGE_NUMBER = re.compile(r"(?:p[aá]g(?:e|ina|\.)? ?|- )?\d\d?(?: ?(?:of|de|/) ?\d\d?| -)?", re.IGNORECASE)
_SMALL_NUMBER = re.compile(r"\b\d\d?\b")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")


class Fragment(NamedTuple):
    text: str
    x: float
    y: float
    size: float

    @property
    def end(self) -> float:
        return self.x + len(self.text) * self.size * _NARROW_LETTER


class Page(NamedTuple):
    lines: list[str]
    margins: list[Fragment]  # what is drawn at the very top and bottom


Row = list[Fragment]


def page_texts(pages: Sequence[Any]) -> list[str]:
    """Without page numbers or repeated headers and footers. A scanned page gives no text."""
    seen: set[tuple[str, int]] = set()
    texts = []
    for lines, margins in map(_read_page, pages):
        for fragment in margins:
            text = fragment.text.strip()
            place = _SMALL_NUMBER.sub("#", text), round(fragment.y)
            if (place in seen or _PAGE_NUMBER.fullmatch(text)) and text in lines:
                lines.remove(text)
            seen.add(place)
        texts.append("\n".join(lines))
    return texts


def _read_page(page: Any) -> Page:
    fragments: list[Fragment] = []

    def visit(text: str, cm: Sequence[float], tm: Sequence[float], _font: object, size: float) -> None:
        if text.strip():
            x, y = (tm[4] * cm[axis] + tm[5] * cm[axis + 2] + cm[axis + 4] for axis in (0, 1))
            fragments.append(Fragment(text.strip("\n"), x, y, abs(size * tm[0] * cm[0])))

    text = page.extract_text(visitor_text=visit)
    if len(text.split()) <= _MOST_STAMP_WORDS and len(page.images):  # all that a scanner adds is its stamp
        return Page([], [])
    lines = _in_columns(fragments) or text.splitlines()
    height = float(page.mediabox.height)
    margins = [one for one in fragments if not _MARGIN * height < one.y < (1 - _MARGIN) * height]
    return Page([line.strip() for line in lines], margins)


def _in_columns(fragments: Sequence[Fragment]) -> list[str]:
    """Two columns that were drawn line by line across the page, one after the other. Otherwise nothing."""
    rows = [list(row) for _, row in groupby(fragments, key=lambda one: round(one.y))]
    starts = Counter(round(one.x) for row in rows for one in row[1:])
    for start, _ in starts.most_common(3):
        gutter = start - 1
        crossing = [at for at, row in enumerate(rows) if any(one.x < gutter < one.end for one in row)]
        above, below = max(pairwise([-1, *crossing, len(rows)]), key=lambda pair: pair[1] - pair[0])
        band = rows[above + 1 : below]
        left = [[one for one in row if one.x < gutter] for row in band]
        right = [[one for one in row if one.x >= gutter] for row in band]
        if 2 * len(band) > len(rows) and _are_columns(left, right):
            ordered = [*rows[: above + 1], *filter(None, left), [], *filter(None, right), *rows[below:]]
            return ["".join(one.text for one in row) for row in ordered]
    return []


def _are_columns(left: Sequence[Row], right: Sequence[Row]) -> bool:
    """Each side runs on by itself, unlike a table's cells, or the dates and labels beside a text."""
    is_shared = [bool(one and other) for one, other in zip(left, right, strict=True)]
    if sum(is_shared) < _FEWEST_COLUMN_LINES:
        return False
    inside = slice(is_shared.index(True), len(is_shared) - is_shared[::-1].index(True))
    for side in (left, right):
        texts = ["".join(one.text for one in row) for row in side if row]
        runs_on = sum(bool(row and following) for row, following in pairwise(side))
        is_dates = 2 * sum(bool(_YEAR.search(text)) for text in texts) >= len(texts)
        if all(side[inside]) or is_dates or 2 * runs_on < len(texts):
            return False
    tops = [(one or other)[0].y for one, other in zip(left[inside], right[inside], strict=True)]
    return tops == sorted(tops, reverse=True)
