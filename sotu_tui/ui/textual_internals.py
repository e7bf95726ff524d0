"""Every use of a private name of Textual's. Where one is absent, Textual's own output serves."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from rich.console import Console, RenderableType
from textual import events
from textual.app import App
from textual.screen import Screen

from sotu_tui.ui.terminal import Stretch, Terminal

try:
    from textual._compositor import ChopsUpdate, CompositorUpdate, LayoutUpdate

    class _Sequences(CompositorUpdate):
        def __init__(self, sequences: str) -> None:
            self.sequences = sequences

        def render_segments(self, console: Console) -> str:
            return self.sequences

    _CAN_READ_UPDATES = True
except ImportError:
    _CAN_READ_UPDATES = False

# After Esc, these begin a longer sequence, or are what terminals send to move and delete by word.
_NOT_AFTER_ESCAPE = "[Obf\x7f\t"


class CellDiffApp(App[None], inherit_bindings=False):
    """An app that sends only the cells that changed, and whose crash screen shows no variables."""

    def __init__(self) -> None:
        super().__init__()
        self.terminal = Terminal(self.console.color_system)
        self._sends_cells = _CAN_READ_UPDATES
        self._cursor_sent = self.cursor_position
        self._scrolled: tuple[range, int] | None = None
        with suppress(ImportError):
            if hasattr(driver := sys.modules[self.driver_class.__module__], "XTermParser"):
                vars(driver)["XTermParser"] = key_parser()

    def note_scroll(self, lines: range, count: int) -> None:
        """What these lines of the screen showed has moved up by `count` in the frame being painted."""
        if 0 < abs(count) < len(lines) and lines.stop <= self.size.height:
            self._scrolled = lines, count

    def _display(self, screen: Screen[object], renderable: RenderableType | None) -> None:
        if self._sends_cells:
            try:
                renderable = self._as_changed_cells(screen, renderable)
            except AttributeError:
                self._sends_cells = False
        super()._display(screen, renderable)

    def _as_changed_cells(self, screen: Screen[object], update: Any) -> Any:
        is_sent = self._running and not (self._batch_count or self.is_headless)
        if not is_sent or not isinstance(update, LayoutUpdate | ChopsUpdate):
            return update
        scrolled, self._scrolled = self._scrolled, None
        if scrolled:
            whole_screen = list(_stretches(screen._compositor.render_full_update()))
            changes = self.terminal.changes_by_scrolling(whole_screen, *scrolled)
        else:
            changes = self.terminal.changes(_stretches(update))
        has_moved, self._cursor_sent = self.cursor_position != self._cursor_sent, self.cursor_position
        return _Sequences(changes) if changes or has_moved else None

    def _fatal_error(self) -> None:
        """Textual's crash screen prints local variables, and ours hold private memory."""
        from rich.traceback import Traceback

        self.panic(Traceback(show_locals=False, width=None))


def key_parser() -> type:
    """Textual's parser waits for more after Esc and a letter, and types them as text if a burst follows."""
    from textual._xterm_parser import XTermParser

    class KeyParser(XTermParser):
        def _sequence_to_key_events(self, sequence: str, alt: bool = False) -> Iterable[events.Key]:
            usual = super()._sequence_to_key_events
            if len(sequence) != 2 or sequence[0] != "\x1b" or sequence[1] in _NOT_AFTER_ESCAPE:
                return usual(sequence, alt)
            if sequence[1].isascii() and sequence[1].isalpha():
                return usual(sequence[1], alt=True)
            return [events.Key("escape", "\x1b"), *usual(sequence[1])]

    return KeyParser


def _stretches(update: "LayoutUpdate | ChopsUpdate") -> Iterator[Stretch]:
    if isinstance(update, LayoutUpdate):
        for y, strips in enumerate(update.strips, update.region.y):
            x = update.region.x
            for strip in strips:
                yield x, y, strip
                x += strip.cell_length
        return
    for y, first, last in update.spans:
        for end, (x, chop) in zip(update.chop_ends[y], update.chops[y].items(), strict=False):
            if chop is not None and x < last and end > first:
                yield x, y, chop
