"""The least that a Textual app can do: a text box, and a Line API list that repaints at each keystroke."""

import sys

from rich.segment import Segment
from textual.app import App, ComposeResult
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widgets import Input


class Rows(ScrollView):
    typed = ""

    def render_line(self, y: int) -> Strip:
        row = y + self.scroll_offset.y
        return Strip([Segment(f"{row:>6} tool_{hash((self.typed, row)):x} {self.typed}", self.rich_style)])


class Bare(App[None]):
    def compose(self) -> ComposeResult:
        box, rows = Input(placeholder="A Query"), Rows()
        box.cursor_blink = False
        rows.virtual_size = Size(80, int(sys.argv[1]))
        yield from (box, rows)

    def on_input_changed(self, event: Input.Changed) -> None:
        rows = self.query_one(Rows)
        rows.typed = event.value
        rows.refresh()


if __name__ == "__main__":
    Bare().run()
