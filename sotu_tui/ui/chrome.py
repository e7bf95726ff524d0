"""The header, the footer and the message bar."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from rich.text import Text
from textual import events

from sotu_tui.ui.registry import Command, key_label
from sotu_tui.ui.text import bar, fit, joined, line, prose, spread
from sotu_tui.ui.widgets.panel import Panel
from sotu_tui.ui.widgets.text_panel import TextPanel

_SIGNS = {"information": ("✓", "good"), "warning": ("!", "warn"), "error": ("✗", "bad")}
_SECONDS_TO_READ = {"information": 1.5, "warning": 2.5, "error": 4.0}
_KEPT_MESSAGES = 200
_SHORTEST_STATUS = 10
_PASSING = ("cancel", "stop_loading", "restore", "leave_box")  # actions that are on offer for a while only


State = TypeVar("State")
Click = Callable[[], object]


class _Band(Panel, Generic[State]):
    """One line of clickable pieces, drawn from a state that the frame gives it."""

    def __init__(self, perform: Callable[[Click], object]) -> None:
        super().__init__(boxed=False, focusable=False)
        self._perform = perform
        self._targets: list[tuple[int, Click]] = []
        self._state: State | None = None

    def drawn(self, state: State, width: int) -> Text:
        raise NotImplementedError

    def show(self, state: State) -> None:
        if state != self._state:
            self._state = state
            self.redraw()

    def rows(self, width: int, height: int) -> Iterable[tuple[Text, str]]:
        return [(self.drawn(self._state, width) if self._state else Text(), "band")]

    def _laid_out(self, pieces: Iterable[tuple[Text, Click]], gap: str) -> Text:
        result, self._targets = Text(), []
        for text, run in pieces:
            result = line(result, text, gap)
            self._targets.append((result.cell_len, run))
        return result

    def on_click(self, event: events.Click) -> None:
        if run := next((run for end, run in self._targets if event.x <= end), None):
            self._perform(run)


class Tab(NamedTuple):
    name: str
    keys: tuple[str, ...]
    badge: str
    is_open: bool
    open: Click

    def drawn(self, spacing: int) -> Text:
        return line(
            " " * (spacing > 1 or self.is_open),
            (f"{key_label(self.keys[0])} " if self.keys else "", "" if self.is_open else "muted"),
            self.name.title(),
            (f" {self.badge}" if self.badge else "", "" if self.is_open else "warn"),
            " " * max(1, spacing - 1),
            style="tab" if self.is_open else "",
        )


class HeaderState(NamedTuple):
    tabs: list[Tab]
    workspace: str
    summary: str


class Header(_Band[HeaderState]):
    def drawn(self, state: HeaderState, width: int) -> Text:
        bare = [tab._replace(badge="") for tab in state.tabs]
        for shown, spacing, spare in (
            (state.tabs, 3, 30),
            (state.tabs, 2, 10),
            (state.tabs, 1, 0),
            (bare, 1, 0),
        ):
            tabs = self._laid_out(((tab.drawn(spacing), tab.open) for tab in shown), "")
            if tabs.cell_len + spare <= width:
                break
        room = width - tabs.cell_len
        status = joined([(state.workspace, "strong"), *([state.summary] if state.summary else [])])
        if status.cell_len >= room:
            status = line((state.workspace, "strong"))
        fits = status.cell_len <= room or room >= _SHORTEST_STATUS
        return line(tabs, fit(status, room, "right") if fits else "")


class FooterState(NamedTuple):
    commands: list[tuple[str, Command]]
    work: tuple[str, tuple[int, int] | None] | None  # the newest labelled job, and its steps
    has_waiting_panel: bool  # Tab is then the only way to it, so Tab stays in view


class Footer(_Band[FooterState]):
    """Shows only keys that work now. When room runs out, the screen's last ones go first."""

    def drawn(self, state: FooterState, width: int) -> Text:
        progress = _progress(*state.work, width) if state.work else Text()
        room = width - progress.cell_len + 2 * (not progress)
        entries = [
            (line(("↑↓" if key == "down" else key_label(key), "key"), " ", command.action.footer), command)
            for key, command in state.commands
        ]
        entries.sort(key=lambda entry: entry[1].action.name not in _PASSING)
        vital = [*_PASSING, "help", *(["next_panel"] if state.has_waiting_panel else [])]
        vital += [] if progress else ["palette", "quit"]  # else the screen's own keys would all go
        last_first = entries[::-1]
        for entry in sorted(last_first, key=lambda e: e[1].scope == "app" and e[1].action.name in vital):
            if sum(text.cell_len + 2 for text, _ in entries) > room:
                entries.remove(entry)
        keys = self._laid_out(((text, command.run) for text, command in entries), "  ")
        return spread(keys, progress, width) if progress else keys


def _progress(label: str, steps: tuple[int, int] | None, width: int) -> Text:
    shown = fit((label, "accent"), min(len(label), width // (4 if steps else 3)))
    if not steps or steps[1] <= 0:
        return line(shown, ("…", "accent"))
    share = min(1.0, steps[0] / steps[1])
    return line(shown, " ", bar(share, width // 16), f" {share:4.0%}")


@dataclass(frozen=True)
class Message:
    text: str
    severity: str

    def drawn(self) -> Text:
        sign, role = _SIGNS[self.severity]
        return line((f"{sign} ", f"strong {role}"), prose(self.text[:2000], "" if role == "good" else role))


class MessageBar(TextPanel):
    """The latest message, above the footer. It waits for a key, so that looking away misses nothing."""

    def __init__(self) -> None:
        super().__init__(boxed=False, focusable=False)
        self.messages: list[Message] = []
        self.showing: Message | None = None
        self.display = False
        self._answer: Message | None = None
        self._read_by = 0.0

    def announce(self, message: Message, *, keeps_last: bool = False) -> None:
        """`keeps_last` is for one that nobody asked for, which must not hide the answer to what they did."""
        if self.messages[-1:] != [message]:
            self.messages = [*self.messages[-_KEPT_MESSAGES:], message]
        if not keeps_last:
            self._answer = message
        self.showing = message
        self.show([one.drawn() for one in dict.fromkeys([self._answer, message]) if one])
        self.display = True
        self._read_by = time.monotonic() + _SECONDS_TO_READ[message.severity]

    def clear_if_read(self) -> None:
        if self.showing and time.monotonic() > self._read_by:
            self.clear()

    def clear(self) -> None:
        self.showing = self._answer = None
        self.display = False

    def rows(self, width: int, height: int) -> Iterable[tuple[Text, str]]:
        return [(text, "band") for text, _ in super().rows(width, height)]
