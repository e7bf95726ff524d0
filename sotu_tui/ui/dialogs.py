"""Dialogs. Each calls back when the user answers; closing one calls nothing but `on_close`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, Protocol, TypeVar, cast

from rich.text import Text

from sotu_tui.errors import InputError
from sotu_tui.ui.host import Host
from sotu_tui.ui.paths import complete_path
from sotu_tui.ui.registry import Registry
from sotu_tui.ui.text import Piece, fit, line, prose, spread
from sotu_tui.ui.widgets.line_list import LineList
from sotu_tui.ui.widgets.panel import Panel
from sotu_tui.ui.widgets.text_input import TextInput
from sotu_tui.ui.widgets.text_panel import Paragraphs, TextPanel

T = TypeVar("T")


class DialogStack(Protocol):
    """What a dialog asks of the frame."""

    @property
    def registry(self) -> Registry: ...
    def ask(self, dialog: "Dialog") -> None: ...
    def close_dialog(self, dialog: "Dialog") -> None: ...
    def call_next(self, callback: Callable[[], object], /) -> None: ...
    async def action_quit(self) -> None: ...


class Dialog(Host):
    """Panels in a box above the screen. The first has the focus."""

    scope = "dialog"
    fades_screen = True

    def __init__(self, *panels: Panel, on_close: Callable[[], object] | None = None) -> None:
        super().__init__(*panels)
        self._panels = panels
        self._closed_callback = on_close

    @property
    def workbench(self) -> DialogStack:
        return cast(DialogStack, self.app)

    def opened(self) -> None:
        self.focus_panel(self._panels[0])

    def action_close(self) -> None:
        self.workbench.close_dialog(self)
        if self._closed_callback:
            self._closed_callback()

    def action_quit(self) -> None:
        self.workbench.call_next(self.workbench.action_quit)


class Notice(Dialog):
    """Text to read and scroll."""

    def __init__(self, title: Piece, paragraphs: Paragraphs) -> None:
        self.body = TextPanel(title, classes="dialog-text")
        self._paragraphs = paragraphs
        super().__init__(self.body)

    def opened(self) -> None:
        super().opened()
        self.body.show(self._paragraphs)


class Confirm(Notice):
    """Only `y` agrees, so that an Enter typed ahead agrees to nothing."""

    def __init__(
        self,
        title: Piece,
        paragraphs: list[Piece],
        on_yes: Callable[[], object],
        on_no: Callable[[], object] | None = None,
    ) -> None:
        super().__init__(title, paragraphs)
        self._yes_callback, self._closed_callback = on_yes, on_no

    def opened(self) -> None:
        super().opened()
        yes, no = (self.workbench.registry.label("dialog", name) for name in ("yes", "no"))
        self.body.label(caption=line((yes, "key"), " yes  ", (no, "key"), " no"))

    def action_yes(self) -> None:
        self.workbench.close_dialog(self)
        self._yes_callback()

    def action_no(self) -> None:
        self.action_close()


class Prompt(Dialog):
    """Asks for one line. If `on_answer` raises InputError, the dialog stays open and shows it."""

    def __init__(
        self,
        title: Piece,
        on_answer: Callable[[str], object],
        *,
        value: str = "",
        hint: Piece = "",
        placeholder: str = "",
        paths: bool = False,
    ) -> None:
        self.input = TextInput(title, placeholder=placeholder)
        self.input.value, self.input.caret = value, len(value)
        self.hint = TextPanel(boxed=False, focusable=False, classes="dialog-text dialog-hint")
        self._answered_callback, self._hint, self._paths = on_answer, hint, paths
        super().__init__(self.input, self.hint)

    def opened(self) -> None:
        super().opened()
        self.hint.show([line(self._hint, style="muted")])

    def action_accept(self) -> None:
        try:
            self._answered_callback(self.input.value.strip())
        except InputError as error:
            self.hint.show([line(("✗ ", "bad"), prose(str(error), "bad"))])
        else:
            self.workbench.close_dialog(self)

    def can_complete(self) -> bool:
        return self._paths

    def action_complete(self) -> None:
        completed, options = complete_path(self.input.value)
        self.input.set_value(completed)
        self.hint.show([line("   ".join(options[:40]) or "Nothing starts like that.", style="muted")])


@dataclass(frozen=True)
class Choice(Generic[T]):
    value: T
    label: Piece
    detail: Piece = ""  # muted, after the label; also searched
    key: str = ""  # at the right edge; typing it puts this choice first

    @cached_property
    def searched(self) -> tuple[str, str]:
        label, detail = (
            part if isinstance(part, str) else line(part).plain for part in (self.label, self.detail)
        )
        return label.casefold(), f"{label} {detail}".casefold()


class Pick(Dialog, Generic[T]):
    """Choose one of many by typing part of it. `on_preview` follows the cursor."""

    def __init__(
        self,
        title: Piece,
        choices: Sequence[Choice[T]],
        on_pick: Callable[[T], object],
        *,
        selected: T | None = None,
        hint: Piece = "",
        empty: str = "Nothing to choose from.",
        on_other: Callable[[str], object] | None = None,
        on_preview: Callable[[T], object] | None = None,
        on_close: Callable[[], object] | None = None,
    ) -> None:
        """`on_other` takes the typed text when it matches no choice."""
        self.options: LineList[Choice[T]] = LineList(hint, self._row, on_select=self._preview, empty=empty)
        self.options.styles.height = min(max(len(choices), 3), 14) + 2
        self.input = TextInput(
            title, placeholder="type to filter", on_change=self._filter, drives=self.options
        )
        self._choices, self._label_width = (
            choices,
            max((len(c.searched[0]) for c in choices[:200]), default=0),
        )
        chosen = (index for index, choice in enumerate(choices) if choice.value == selected)
        self._start = 0 if selected is None else next(chosen, 0)
        self._picked_callback, self._other_callback, self._preview_callback = on_pick, on_other, on_preview
        self.fades_screen = on_preview is None
        super().__init__(self.input, self.options, on_close=on_close)

    def opened(self) -> None:
        super().opened()
        self.options.show(self._choices, index=self._start)

    def focus_panel(self, panel: Panel) -> None:
        super().focus_panel(self.input)

    def can_accept(self) -> bool:
        return self.options.selected is not None or bool(self._other_callback and self.input.value.strip())

    def action_accept(self) -> None:
        self.workbench.close_dialog(self)
        if (choice := self.options.selected) is not None:
            self._picked_callback(choice.value)
        elif self._other_callback:
            self._other_callback(self.input.value.strip())

    def _filter(self, typed: str) -> None:
        key, typed = typed.strip() or None, typed.casefold().strip()
        words = typed.split()
        matches = [c for c in self._choices if c.key == key or all(word in c.searched[1] for word in words)]

        def closeness(choice: Choice[T]) -> tuple[bool, ...]:
            label = choice.searched[0]
            has_words = all(word in label for word in words)
            return choice.key != key, label != typed, not label.startswith(typed), not has_words

        self.input.label(note=f"{len(matches):,} of {len(self._choices):,}" if words else "")
        empty = "Nothing matches. Enter takes it as typed." if self._other_callback else "Nothing matches."
        self.options.show(sorted(matches, key=closeness), index=0, empty=empty)

    def _preview(self, choice: Choice[T] | None) -> None:
        if choice is not None and self._preview_callback:
            self._preview_callback(choice.value)

    def _row(self, choice: Choice[T], width: int) -> Text:
        text = line(choice.label)
        if choice.detail:
            column = min(max(self._label_width, text.cell_len), max(width * 3 // 5, text.cell_len))
            text = line(fit(text, column), "  ", line(choice.detail, style="muted"))
        return spread(text, (f" {choice.key}", "key"), width) if choice.key else text
