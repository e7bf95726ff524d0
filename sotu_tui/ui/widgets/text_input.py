"""A one-line text box. Textual's own drops the Persian half-space, draws escapes raw and has no bidi."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from rich.cells import cell_len
from rich.text import Text
from textual.geometry import Offset

from sotu_tui.files.limits import MAX_QUERY_CHARACTERS
from sotu_tui.files.visible import visible
from sotu_tui.files.wording import counted
from sotu_tui.ui.bidi import has_right_to_left
from sotu_tui.ui.text import Piece, line
from sotu_tui.ui.widgets.line_list import LineList
from sotu_tui.ui.widgets.panel import Panel

_JOINERS = "\u200c\u200d"
_WORD_AFTER = re.compile(r"\s*\S*")


def is_typed(character: str | None) -> bool:
    return bool(character) and (str(character).isprintable() or str(character) in _JOINERS + "\u00a0\u3000")


class TextInput(Panel):
    """While it has the focus, up, down and the page keys move the list that it `drives`.

    With a `history` name, what was typed is remembered and can be recalled.
    """

    DEFAULT_CSS = "TextInput { height: 3; } TextInput.-bare { height: 1; }"
    scope = "input"

    def __init__(
        self,
        title: Piece = "",
        *,
        placeholder: str = "",
        on_change: Callable[[str], object] | None = None,
        on_submit: Callable[[str], object] | None = None,
        drives: LineList[Any] | None = None,
        history: str | None = None,
        boxed: bool = True,
        id: str | None = None,
        classes: str | None = None,
    ) -> None:
        super().__init__(title, boxed=boxed, id=id, classes=classes)
        self.set_class(not boxed, "-bare", update=False)
        self.value = ""
        self.caret = 0
        self.placeholder = placeholder
        self.drives = drives
        self._history = history
        self._changed_callback, self._submitted_callback = on_change, on_submit
        self._first_shown = 0
        self._is_selected = False

    def set_value(self, value: str, *, notify: bool = True) -> None:
        self.remember()
        self.value = value
        self._move_caret(len(value))
        if notify and self._changed_callback:
            self._changed_callback(value)

    def select_all(self) -> None:
        """Typing then replaces the text, and moving the caret keeps it."""
        self._is_selected = bool(self.value)

    def insert(self, text: str) -> None:
        """Line breaks are kept, and shown as signs: a whole job posting is a fair query."""
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        room = max(0, MAX_QUERY_CHARACTERS - (0 if self._is_selected else len(self.value)))
        self._replace(self.caret, self.caret, text[:room])
        if len(text) > room:
            limit, lost = MAX_QUERY_CHARACTERS, counted(len(text) - room, "character")
            message = f"The text was cut at the limit of {limit:,} characters, leaving out {lost}."
            self.workbench.notify(message, severity="warning")

    def remember(self) -> None:
        if self._history and self.value.strip():
            self.workbench.places.remember(self._history, self.value)

    def can_submit(self) -> bool:
        return self._submitted_callback is not None

    def action_submit(self) -> None:
        self.remember()
        if self._submitted_callback:
            self._submitted_callback(self.value)

    def can_history(self) -> bool:
        return self._history is not None

    def action_history(self) -> None:
        earlier = self.workbench.places.history(self._history or "")
        self.workbench.recall([query for query in earlier if query != self.value], self.set_value)

    def action_left(self) -> None:
        self._move_caret(self.caret - 1)

    def action_right(self) -> None:
        self._move_caret(self.caret + 1)

    def action_word_left(self) -> None:
        self._move_caret(self.caret - _word_length(self.value[: self.caret][::-1]))

    def action_word_right(self) -> None:
        self._move_caret(self.caret + _word_length(self.value[self.caret :]))

    def action_start(self) -> None:
        self._move_caret(0)

    def action_end(self) -> None:
        self._move_caret(len(self.value))

    def action_delete_left(self) -> None:
        self._replace(max(0, self.caret - 1), self.caret, "")

    def action_delete_right(self) -> None:
        self._replace(self.caret, self.caret + 1, "")

    def action_delete_word(self) -> None:
        self._replace(self.caret - _word_length(self.value[: self.caret][::-1]), self.caret, "")

    def action_delete_to_start(self) -> None:
        self.remember()
        self._replace(0, self.caret, "")

    def action_delete_to_end(self) -> None:
        self.remember()
        self._replace(self.caret, len(self.value), "")

    def rows(self, width: int, height: int) -> Iterable[tuple[Text, str]]:
        caret = "caret" if self.is_current else ""
        self._scroll_to_caret(width)
        before = visible(self.value[self._first_shown : self.caret])
        if self.is_current:  # where an input method opens its window
            self.app.cursor_position = self.region.offset + Offset(
                1 + self.boxed + cell_len(before), self.boxed
            )
        if self._is_selected and self.is_current:
            return [(line((self.value[: 2 * width], "caret")), "")]
        if not self.value:
            return [(line((" ", caret), (self.placeholder, "muted")), "")]
        # A no-break space is reordered with the text, so that the caret stands at its left end.
        after = self.value[self.caret : self.caret + 2 * width] + (
            "\u00a0" if has_right_to_left(before) else " "
        )
        covered = next(count for count in range(1, len(after) + 1) if cell_len(visible(after[:count])))
        return [(line(before, (after[:covered], caret), after[covered:]), "")]

    def plain_text(self) -> str:
        return visible(self.value, multiline=True)

    def _scroll_to_caret(self, width: int) -> None:
        first = max(
            min(self._first_shown, self.caret, max(0, len(self.value) - width + 2)), self.caret - width
        )
        while first < self.caret and cell_len(visible(self.value[first : self.caret])) > width - 2:
            first += 1
        self._first_shown = first

    def _move_caret(self, position: int) -> None:
        self._is_selected = False
        self.caret = max(0, min(position, len(self.value)))
        self.redraw()

    def _replace(self, start: int, end: int, text: str) -> None:
        if self._is_selected:
            self.remember()
            start, end = 0, len(self.value)
        before, self.value = self.value, self.value[:start] + text + self.value[end:]
        self._move_caret(start + len(text))
        if self.value != before and self._changed_callback:
            self._changed_callback(self.value)


def _word_length(text: str) -> int:
    match = _WORD_AFTER.match(text)
    return match.end() if match else 0
