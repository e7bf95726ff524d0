"""Wrapped, scrollable text."""

from collections.abc import Callable, Iterable

from rich.text import Text
from textual.geometry import Size

from sotu_tui.ui.text import Piece, line, wrap
from sotu_tui.ui.widgets.panel import Panel, empty_state

Paragraphs = list[Piece] | list[Text] | Callable[[int], Iterable[Piece]]


class TextPanel(Panel):
    def __init__(
        self,
        title: Piece = "",
        *,
        empty: Piece | list[Piece] = "",
        boxed: bool = True,
        focusable: bool = True,
        id: str | None = None,
        classes: str | None = None,
    ) -> None:
        super().__init__(title, boxed=boxed, focusable=focusable, id=id, classes=classes)
        self.empty = empty
        self._paragraphs: Paragraphs = []
        self._wrapped: dict[int, list[Text]] = {}

    @property
    def line_count(self) -> int:
        return len(self._lines(self.inner_width))

    def show(
        self, paragraphs: Paragraphs, *, keep_scroll: bool = False, empty: Piece | list[Piece] | None = None
    ) -> None:
        """A list of paragraphs, or a function from the width to them, called when they are drawn."""
        self._paragraphs = paragraphs
        self._wrapped = {}
        self.top = self.top if keep_scroll else 0
        self.empty = self.empty if empty is None else empty
        if self.styles.is_auto_height and self.line_count != self.inner_height:
            self.refresh(layout=True)
        self.redraw()

    def can_down(self) -> bool:
        return self.line_count > self.inner_height

    def action_up(self) -> None:
        self.scroll_rows(-max(1, self.inner_height // 4))

    def action_down(self) -> None:
        self.scroll_rows(max(1, self.inner_height // 4))

    def action_previous_page(self) -> None:
        self.scroll_rows(-max(1, self.inner_height - 1))

    def action_next_page(self) -> None:
        self.scroll_rows(max(1, self.inner_height - 1))

    def action_first(self) -> None:
        self.scroll_rows(-self.line_count)

    def action_last(self) -> None:
        self.scroll_rows(self.line_count)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return max(1, len(self._lines(max(1, width - 2 - 2 * self.boxed)))) + 2 * self.boxed

    def rows(self, width: int, height: int) -> Iterable[tuple[Text, str]]:
        lines = self._lines(width)
        self.top = max(0, min(self.top, len(lines) - height))
        if not lines:
            return empty_state(self.empty, width, height)
        return [(text, "") for text in lines[self.top : self.top + height]]

    def plain_text(self) -> str:
        return "\n".join(line(piece).plain.rstrip() for piece in self._pieces(max(self.inner_width, 78)))

    def _pieces(self, width: int) -> Iterable[Piece]:
        return self._paragraphs(width) if callable(self._paragraphs) else self._paragraphs

    def _lines(self, width: int) -> list[Text]:
        if width not in self._wrapped:
            self._wrapped = {width: [part for piece in self._pieces(width) for part in wrap(piece, width)]}
        return self._wrapped[width]
