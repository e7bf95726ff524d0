"""A list drawn row by row, so that its length costs nothing."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Generic, TypeVar

from rich.text import Text
from textual import events
from textual.geometry import Size

from sotu_tui.ui.text import Piece, line
from sotu_tui.ui.widgets.panel import Panel, empty_state

T = TypeVar("T")
_EXPORT_WIDTH = 160
_SCROLL_MARGIN = 3


class LineList(Panel, Generic[T]):
    """`row(item, width)` is called only for the items in view, and gives `row_height` lines.

    `on_select` gets the item under the cursor (None in an empty list) after each move and each `show`.
    """

    def __init__(
        self,
        title: Piece,
        row: Callable[[T, int], Text | list[Text]],
        *,
        on_select: Callable[[T | None], object] | None = None,
        on_choose: Callable[[T], object] | None = None,
        header: Callable[[int], Text] | None = None,
        empty: Piece | list[Piece] = "",
        row_height: int = 1,
        boxed: bool = True,
        id: str | None = None,
        classes: str | None = None,
    ) -> None:
        super().__init__(title, boxed=boxed, id=id, classes=classes)
        self.items: Sequence[T] = ()
        self.index = 0
        self.empty = empty
        self.row_height = row_height
        self.is_driven = False  # the text box that has the focus moves this cursor
        self._row, self.header = row, header
        self._selected_callback, self._chosen_callback = on_select, on_choose
        self._separators: Mapping[int, Piece] = {}
        self._separated: list[int] = []
        self._follow_cursor = True

    @property
    def selected(self) -> T | None:
        return self.items[self.index] if self.index < len(self.items) else None

    @property
    def line_count(self) -> int:
        return len(self.items) * self.row_height + len(self._separated) + (self.header is not None)

    def show(
        self,
        items: Sequence[T],
        *,
        index: int | None = None,
        separators: Mapping[int, Piece] | None = None,
        empty: Piece | list[Piece] | None = None,
    ) -> None:
        """Replace the items. Without `index` the cursor stays put; a separator stands above its index."""
        self.items = items
        self._separators = separators or {}
        self._separated = sorted(self._separators)
        self.empty = self.empty if empty is None else empty
        if self.styles.is_auto_height:
            self.refresh(layout=True)
        self.select(self.index if index is None else index)

    def select(self, index: int, *, notify: bool = True) -> None:
        self.index = max(0, min(index, len(self.items) - 1))
        self._follow_cursor = True
        self.redraw()
        if notify and self._selected_callback:
            self._selected_callback(self.selected)

    def move(self, steps: int) -> None:
        if max(0, min(self.index + steps, len(self.items) - 1)) != self.index:
            self.select(self.index + steps)

    def can_down(self) -> bool:
        return len(self.items) > 1

    def action_up(self) -> None:
        self.move(-1)

    def action_down(self) -> None:
        self.move(1)

    def action_previous_page(self) -> None:
        self.move(-max(1, self.inner_height // self.row_height - 1))

    def action_next_page(self) -> None:
        self.move(max(1, self.inner_height // self.row_height - 1))

    def action_first(self) -> None:
        self.move(-len(self.items))

    def action_last(self) -> None:
        self.move(len(self.items))

    def can_choose(self) -> bool:
        return self._chosen_callback is not None and len(self.items) > 0

    def action_choose(self) -> None:
        if self._chosen_callback and len(self.items):
            self._chosen_callback(self.items[self.index])

    def on_click(self, event: events.Click) -> None:
        y = event.y - self.boxed - (self.header is not None)
        if y >= 0 and (index := self._index_at(self.top + y)) < len(self.items):
            self.workbench.attempt(self.action_choose if event.chain > 1 else lambda: self.select(index))

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return max(1, self.line_count) + 2 * self.boxed

    def rows(self, width: int, height: int) -> Iterable[tuple[Text, str]]:
        if not len(self.items):
            yield from empty_state(self.empty, width, height)
            return
        if self.header:
            yield line(self.header(width), style="muted"), ""
            height -= 1
        self._place_view(height)
        for number, text, under in self._lines(self._index_at(self.top), width):
            if number >= self.top + height:
                break
            if number >= self.top:
                yield text, under

    def plain_text(self) -> str:
        header = [self.header(_EXPORT_WIDTH)] if self.header else []
        lines = header + [text for _, text, _ in self._lines(0, _EXPORT_WIDTH)]
        return "\n".join(text.plain.rstrip() for text in lines)

    def _lines(self, first: int, width: int) -> Iterator[tuple[int, Text, str]]:
        cursor = "cursor" if self.is_current or self.is_driven else "resting_cursor"
        number = first * self.row_height + bisect_left(self._separated, first)
        for index in range(first, len(self.items) + 1):
            if index in self._separators:
                label = line(("── ", "border"), line(self._separators[index], style="muted"), " ")
                yield number, line(label, ("─" * (width - label.cell_len), "border")), ""
                number += 1
            if index < len(self.items):
                drawn = self._row(self.items[index], width)
                lines = [drawn] if isinstance(drawn, Text) else drawn
                for offset in range(self.row_height):
                    text = lines[offset] if offset < len(lines) else Text()
                    yield number + offset, text, cursor if index == self.index else ""
                number += self.row_height

    def _line_of(self, index: int) -> int:
        return index * self.row_height + bisect_right(self._separated, index)

    def _index_at(self, number: int) -> int:
        return max(0, bisect_right(range(len(self.items) + 1), number, key=self._line_of) - 1)

    def _place_view(self, height: int) -> None:
        """A step out of the view scrolls it a little; after a leap the cursor is in the middle."""
        start, room = self._line_of(self.index), max(0, height - self.row_height)
        beyond = start - max(self.top, min(start, self.top + room))
        if self._follow_cursor and beyond:
            margin = min(_SCROLL_MARGIN, room // 2) if abs(beyond) <= self.row_height + 1 else room // 2
            self.top = start - (room - margin if beyond > 0 else margin)
        if self._follow_cursor and self.index == 0 and height > self.row_height:
            self.top = 0
        self.top = max(0, min(self.top, self.line_count - self.inner_height))

    def scroll_rows(self, count: int) -> None:
        self._follow_cursor = False
        super().scroll_rows(count)
