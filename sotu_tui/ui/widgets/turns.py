"""Panels that stand side by side on a wide screen, and take turns on a narrow one."""

from textual.containers import Horizontal
from textual.widget import Widget


class Turns(Horizontal):
    """On a narrow screen only one child shows: the one that last held the focus."""

    DEFAULT_CSS = "Turns { height: 1fr; }"
    BLANK = True
    _turn: Widget | None = None

    def arrange_turns(self, narrow: bool, focused: Widget | None) -> None:
        holders = [child for child in self.children if focused and child in focused.ancestors_with_self]
        self._turn = next(iter(holders), self._turn) or next(iter(self.children), None)
        for child in self.children:
            child.set_class(narrow and child is not self._turn, "-waiting")
