"""Turns styled text into the strips that Textual draws, under the current theme and bidi mode."""

from collections.abc import Mapping
from functools import cached_property
from itertools import groupby, pairwise

from rich.segment import Segment
from rich.style import Style
from rich.text import Span, Text
from textual.strip import Strip

from sotu_tui.files.visible import visible
from sotu_tui.ui.bidi import FENCE, BidiMode, fence_offsets, has_right_to_left, to_visual


class Painter:
    def __init__(self, roles: Mapping[str, Style], bidi: BidiMode) -> None:
        self.roles = roles
        self.bidi = bidi
        self._styles: dict[str, Style] = {}

    @cached_property
    def faded(self) -> "Painter":
        """For what stands behind a dialog."""
        return Painter(dict.fromkeys(self.roles, self.roles["text"] + self.roles["backdrop"]), self.bidi)

    def style(self, names: str) -> Style:
        """Later names win. A word that is no role is read as a Rich attribute."""
        if (style := self._styles.get(names)) is None:
            parts = [self.roles[word] if word in self.roles else Style.parse(word) for word in names.split()]
            style = self._styles[names] = Style.chain(self.roles["text"], *parts)
        return style

    def segments(self, text: Text, width: int, under: str = "", over: str = "") -> list[Segment]:
        """Exactly `width` cells, with the text's own styles between those `under` and `over` it."""
        if text.cell_len > width:
            text = text.copy()
            text.rstrip()
            text.truncate(max(width, 1), overflow="ellipsis")
        if not has_right_to_left(text.plain):
            runs = _runs(text)
        else:
            runs = _reordered(text.plain, _runs(text)) if self.bidi == "app" else _runs(_fenced(text))
        # Sanitising again costs little, and covers a text that was not built by `line`.
        segments = [Segment(visible(part), self.style(f"{under} {names} {over}")) for part, names in runs]
        return Segment.adjust_line_length(segments, max(width, 0), self.style(f"{under} {over}"))

    def strip(self, text: Text, width: int, under: str = "") -> Strip:
        return Strip(self.segments(text, width, under), width)


def _runs(text: Text) -> list[tuple[str, str]]:
    plain, spans = text.plain, text.spans
    edges = sorted({0, len(plain), *(min(edge, len(plain)) for span in spans for edge in span[:2])})
    base = [str(text.style)]
    return [
        (plain[start:end], " ".join(base + [str(span.style) for span in spans if span[0] <= start < span[1]]))
        for start, end in pairwise(edges)
    ]


def _fenced(text: Text) -> Text:
    characters, spans = list(text.plain), list(text.spans)
    for offset in fence_offsets(text.plain):
        characters[offset] = FENCE
        spans.append(Span(offset, offset + 1, "conceal"))
    return Text("".join(characters), text.style, spans=spans)


def _reordered(plain: str, runs: list[tuple[str, str]]) -> list[tuple[str, str]]:
    styles = [names for part, names in runs for _ in part]
    characters, offsets = to_visual(plain)
    grouped = groupby(zip(characters, offsets, strict=True), key=lambda pair: styles[pair[1]])
    return [("".join(character for character, _ in group), names) for names, group in grouped]
