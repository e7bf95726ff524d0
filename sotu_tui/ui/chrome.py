"""The header, the footer and the message bar."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from rich.text import Text
from textual import events

from sotu_tui.ui.actions import SCREENS
from sotu_tui.ui.registry import Command, key_label
from sotu_tui.ui.text import bar, fit, joined, line, prose, spread
from sotu_tui.ui.widgets.panel import Panel
from sotu_tui.ui.widgets.text_panel import TextPanel

_SIGNS = {"information": ("✓", "good"), "warning": ("!", "warn"), "error": ("✗", "bad")}
_SECONDS_TO_READ = {"information": 1.5, "warning": 2.5, "error": 4.0}
_KEPT_MESSAGES = 200
_PASSING = ("cancel", "stop_loading", "restore")  # actions that are on offer for a while only


class _Band(Panel):
    """One line of clickable pieces."""

    def __init__(self) -> None:
        super().__init__(boxed=False, focusable=False)
        self._targets: list[tuple[int, Callable[[], object]]] = []
        self._state: object = None

    def drawn(self, width: int) -> Text:
        raise NotImplementedError

    def state(self) -> object:
        """All that `drawn` depends on, and much quicker to work out."""
        raise NotImplementedError

    def update(self) -> None:
        if self.is_mounted and (state := self.state()) != self._state:
            self._state = state
            self.redraw()

    def rows(self, width: int, height: int) -> Iterable[tuple[Text, str]]:
        return [(self.drawn(width), "band")]

    def _laid_out(self, pieces: Iterable[tuple[Text, Callable[[], object]]], gap: str) -> Text:
        result, self._targets = Text(), []
        for text, run in pieces:
            result = line(result, text, gap)
            self._targets.append((result.cell_len, run))
        return result

    async def on_click(self, event: events.Click) -> None:
        if run := next((run for end, run in self._targets if event.x <= end), None):
            self.workbench.call_next(self.workbench.perform, run)


class Header(_Band):
    def state(self) -> object:
        app = self.workbench
        return app.pane, dict(app.badges), app.summary, id(app.workspace)

    def drawn(self, width: int) -> Text:
        app = self.workbench
        tabs = self._laid_out(
            ((self._tab(name, width >= 100), getattr(app, f"action_{name}")) for name in SCREENS),
            "",
        )
        room = width - tabs.cell_len
        status = joined([(app.workspace.label, "strong"), *([app.summary] if app.summary else [])])
        if status.cell_len >= room:
            status = line((app.workspace.label, "strong"))
        return line(tabs, fit(status, room, "right") if room > 3 else "")

    def _tab(self, name: str, roomy: bool) -> Text:
        app = self.workbench
        is_open = app.pane is not None and app.pane.scope == name
        keys = next(keys for action, keys in app.registry.entries("app") if action.name == name)
        badge = app.badges.get(name, "")
        return line(
            " ",
            (f"{key_label(keys[0])} " if keys else "", "" if is_open else "muted"),
            name.title(),
            (f" {badge}" if badge else "", "" if is_open else "warn"),
            " " * (1 + roomy),
            style="tab" if is_open else "",
        )


class Footer(_Band):
    """Shows only keys that work now. When room runs out, the screen's last ones go first."""

    def state(self) -> object:
        app = self.workbench
        return list(app.reach().footer()), [(job.label, job.steps) for job in app.jobs.labelled]

    def drawn(self, width: int) -> Text:
        progress = self._progress(width)
        room = width - progress.cell_len + 2 * (not progress)
        entries = [(self._entry(key, command), command) for key, command in self.workbench.reach().footer()]
        entries.sort(key=lambda entry: entry[1].action.name not in _PASSING)
        for text, command in reversed(sorted(entries, key=lambda entry: not self._is_vital(entry[1]))):  # noqa: C413 - ties must reverse too
            if sum(text.cell_len + 2 for text, _ in entries) > room:
                entries.remove((text, command))
        keys = self._laid_out(((text, command.run) for text, command in entries), "  ")
        return spread(keys, progress, width) if progress else keys

    def _entry(self, key: str, command: Command) -> Text:
        return line(("↑↓" if key == "down" else key_label(key), "key"), " ", command.action.footer)

    def _progress(self, width: int) -> Text:
        jobs = self.workbench.jobs.labelled
        if not jobs:
            return Text()
        job = max(jobs, key=lambda job: job.started)
        label = fit((job.label, "accent"), min(len(job.label), width // 3))
        if not job.steps or job.steps[1] <= 0:
            return line(label, ("…", "accent"))
        share = min(1.0, job.steps[0] / job.steps[1])
        return line(label, " ", bar(share, width // 10), f" {share:4.0%}")

    def _is_vital(self, command: Command) -> bool:
        """Tab is vital while it is the way to a panel that waits for its turn."""
        name, pane = command.action.name, self.workbench.pane
        if name == "next_panel" and pane:
            return any(widget.has_class("-waiting") for widget in pane.walk_children())
        return command.scope == "app" and name in (*_PASSING, "palette", "help", "quit")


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
        self._read_by = 0.0

    def announce(self, message: Message) -> None:
        if self.messages[-1:] != [message]:
            self.messages = [*self.messages[-_KEPT_MESSAGES:], message]
        self.showing = message
        self.show([message.drawn()])
        self.display = True
        self._read_by = time.monotonic() + _SECONDS_TO_READ[message.severity]

    def clear_if_read(self) -> None:
        if self.showing and time.monotonic() > self._read_by:
            self.clear()

    def clear(self) -> None:
        self.showing = None
        self.display = False

    def rows(self, width: int, height: int) -> Iterable[tuple[Text, str]]:
        return [(text, "band") for text, _ in super().rows(width, height)]
