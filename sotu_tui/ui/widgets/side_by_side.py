"""Panels that stand side by side on a wide screen, and take turns on a narrow one."""

from textual.containers import Horizontal
from textual.widget import Widget


class SideBySide(Horizontal):
    """On a narrow screen only one child shows: the one that last held the focus."""

    DEFAULT_CSS = "SideBySide { height: 1fr; }"
    BLANK = True
    needs_columns = 0  # set it where the children need more than a screen that is not narrow
    _turn: Widget | None = None

    def show_in_turn(self, narrow: bool, columns: int, focused: Widget | None) -> None:
        narrow = narrow or columns < self.needs_columns
        self.set_class(narrow, "-in-turn")
        holders = [child for child in self.children if focused and child in focused.ancestors_with_self]
        self._turn = next(iter(holders), self._turn) or next(iter(self.children), None)
        for child in self.children:
            child.set_class(narrow and child is not self._turn, "-waiting")
