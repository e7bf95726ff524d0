"""The frame around the screens: it mounts them, routes keys, runs their work and keeps their files fresh."""

import asyncio
import inspect
from collections.abc import Callable, Hashable
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from importlib import import_module

from textual import events
from textual.app import ComposeResult
from textual.notifications import SeverityLevel
from textual.screen import Screen
from textual.widget import Widget

from sotu_tui.errors import InputError
from sotu_tui.ui.actions import SCREENS
from sotu_tui.ui.appearance import Appearance
from sotu_tui.ui.chrome import Footer, FooterState, Header, HeaderState, Message, MessageBar, Tab
from sotu_tui.ui.dialogs import Choice, Dialog, Pick
from sotu_tui.ui.jobs import Job, Jobs, Write
from sotu_tui.ui.navigation import Destination
from sotu_tui.ui.painter import Painter
from sotu_tui.ui.pane import Pane
from sotu_tui.ui.places import Places
from sotu_tui.ui.registry import Context, Registry
from sotu_tui.ui.textual_internals import CellDiffApp
from sotu_tui.ui.widgets.panel import Panel
from sotu_tui.ui.widgets.text_input import TextInput, is_typed
from sotu_tui.workspace.pool import RetrieverPool
from sotu_tui.workspace.workspace import Workspace

_SAVE_PLACE_SECONDS = 0.2


class _Backdrop(Screen[None], inherit_bindings=False):
    BLANK = True


class Frame(CellDiffApp, inherit_bindings=False):
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = None
    ALLOW_SELECT = False

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.appearance = Appearance(
            no_color=self.no_color, sixteen_colours=self.console.color_system == "standard"
        )
        self.jobs = Jobs(self._post, self.update_chrome)
        self.retrievers = RetrieverPool()
        self.panes: dict[str, Pane] = {}
        self.pane: Pane | None = None
        self.dialogs: list[Dialog] = []
        self.badges: dict[str, str] = {}
        self.summary = ""  # after the workspace's name in the header
        on_click = partial(self.call_next, self.perform)
        self.header, self.footer, self.message_bar = Header(on_click), Footer(on_click), MessageBar()
        self._place_is_due = False
        self._adopt(workspace)
        problem = self.appearance.read()
        self.notices = [str(problem)] if problem else []  # shown as the first message
        self._apply_theme()

    @property
    def painter(self) -> Painter:
        return self.appearance.painter

    @property
    def registry(self) -> Registry:
        return self.appearance.registry

    def painter_for(self, panel: Widget) -> Painter:
        is_behind = self.dialogs and self.dialogs[-1].fades_screen and self.pane in panel.ancestors
        return self.painter.faded if is_behind else self.painter

    def bidi_key(self) -> str | None:
        """The key that chooses how right-to-left text is drawn, until the user has chosen."""
        is_offered = self.appearance.bidi_is_undecided and not self.dialogs
        return self.registry.label("app", "bidi") if is_offered else None

    def get_default_screen(self) -> Screen[None]:
        return _Backdrop(id="_default")

    def compose(self) -> ComposeResult:
        yield from (self.header, self.footer, self.message_bar)

    async def on_mount(self) -> None:
        self._event_loop, self._event_context = asyncio.get_running_loop(), copy_context()
        if self.notices:
            self.notify("\n".join(self.notices), severity="warning")
        await self._show_first_screen()
        self.call_after_refresh(self.jobs.allow)

    def on_unmount(self) -> None:
        self.jobs.cancel_all()
        self.retrievers.close()
        self.places.finish_writing()

    def on_resize(self, event: events.Resize) -> None:
        for pane in self.panes.values():
            pane.fit_to(*event.size)
            pane.keep_focus()

    # Keys.

    def reach(self) -> Context:
        """The commands that a key could run at this moment."""
        if self.dialogs:
            return self.registry.context(self.dialogs[-1].owners(), typing=self.dialogs[-1].typing)
        owners = self.pane.owners() if self.pane else []
        return self.registry.context([*owners, ("app", self)], typing=bool(self.pane and self.pane.typing))

    async def on_event(self, event: events.Event) -> None:
        """Each key is handled in full before the next, so a burst does what single keys would."""
        if not isinstance(event, events.Key | events.Paste):
            if not self._is_outside_dialog(event):
                await super().on_event(event)
        elif event.is_forwarded or self._is_for_stock_widget(event):
            await super().on_event(event)
        elif isinstance(event, events.Paste):
            await self.perform(lambda: self._type(event.text.strip("\r\n")))
        else:
            if event.key != "escape":
                self.message_bar.clear_if_read()
            for key in self._as_pressed(event):
                await self.perform(partial(self._press, key))

    def _as_pressed(self, event: events.Key) -> list[events.Key]:
        """A terminal sends the same for alt and a letter as for a quick Esc and that letter."""
        if not (event.key.startswith("alt+") and (letter := event.character)):
            return [event]
        if self.reach().find(event.key):
            return [events.Key(event.key, None)]
        return [events.Key("escape", None), events.Key(letter, letter)]

    def _is_for_stock_widget(self, event: events.Key | events.Paste) -> bool:
        """It gets what it types or binds, and whatever no action of ours claims."""
        host = self.dialogs[-1] if self.dialogs else self.pane
        if host is None or (widget := host.stock_widget) is None:
            return False
        if isinstance(event, events.Paste) or widget.check_consume_key(event.key, event.character):
            return True
        binding = self.active_bindings.get(event.key)
        is_bound = binding is not None and binding.node is widget
        return is_bound or self.reach().find(event.key, event.character) is None

    async def perform(self, action: Callable[[], object]) -> None:
        try:
            if inspect.isawaitable(result := action()):
                await result
        except InputError as error:
            self.work_failed(error, None, retry=lambda: self.call_next(self.perform, action))
        self._settle()

    def attempt(self, action: Callable[[], object]) -> None:
        """Run a step of the interface, with bad input shown as a message."""
        try:
            action()
        except InputError as error:
            self.work_failed(error, None, retry=lambda: self.attempt(action))
        self._settle()

    def _press(self, event: events.Key) -> object:
        if is_typed(event.character) and self._type(event.character or ""):
            return None
        command = self.reach().find(event.key, event.character)
        return command.run() if command else None

    def _type(self, text: str) -> bool:
        host = self.dialogs[-1] if self.dialogs else self.pane
        return host is not None and host.take_text(text)

    def _is_outside_dialog(self, event: events.Event) -> bool:
        if not self.dialogs or not isinstance(event, events.MouseEvent) or event.is_forwarded:
            return False
        return not any(part.region.contains(event.x, event.y) for part in (self.dialogs[-1], self.footer))

    def _settle(self) -> None:
        if self.pane:
            self.pane.keep_focus()
        self.update_chrome()
        if not self._place_is_due:
            self._place_is_due = True
            self.set_timer(_SAVE_PLACE_SECONDS, self._save_place)

    def update_chrome(self) -> None:
        keys = {action.name: keys for action, keys in self.registry.entries("app")}
        shown = self.pane.scope if self.pane else ""
        tabs = [
            Tab(name, keys[name], self.badges.get(name, ""), name == shown, getattr(self, f"action_{name}"))
            for name in SCREENS
        ]
        self.header.show(HeaderState(tabs, self._label, self.summary))
        job = max(self.jobs.labelled, key=lambda job: job.started, default=None)
        work = (job.label, job.steps) if job else None
        if waiting := self.jobs.writes.waiting:
            work = waiting, None
        is_waiting = self.pane is not None and self.pane.has_waiting_panel
        self.footer.show(FooterState(list(self.reach().footer()), work, is_waiting))

    # Screens and dialogs.

    async def show_pane(self, name: str) -> None:
        is_new = name not in self.panes
        if is_new:
            module = import_module(f"sotu_tui.ui.screens.{name}.pane")
            self.panes[name] = getattr(module, f"{name.title()}Pane")()
        self.leave_pane()
        pane = self.panes[name]
        with self.batch_update():
            for other in self.panes.values():
                other.display = other is pane
            if is_new:
                await self.screen.mount(pane)
                pane.fit_to(*self.size)
                # A place that no longer makes sense is not worth a message.
                with suppress(KeyError, TypeError, ValueError, InputError):
                    pane.restore(self.places.place(name))
                for box in pane.walk_children(TextInput):
                    box.select_all()
            self.pane, self.places.screen = pane, name
            if pane.was_stopped:
                pane.watcher.forget()
            self.check_files()

    def go(self, destination: Destination) -> None:
        async def travel() -> None:
            await self.show_pane(destination.screen)
            self.panes[destination.screen].arrive(destination)

        self.call_next(self.perform, travel)

    def ask(self, dialog: Dialog) -> None:
        if self.dialogs:
            self.dialogs[-1].display = False
        self.dialogs.append(dialog)
        self.screen.mount(dialog)
        dialog.opened()
        self.repaint()
        self.update_chrome()

    def close_dialog(self, dialog: Dialog) -> None:
        self.dialogs.remove(dialog)
        dialog.display = False
        dialog.call_later(dialog.remove)
        if self.dialogs:
            self.dialogs[-1].display = True
        self.repaint()

    def recall(self, earlier: list[str], on_pick: Callable[[str], object]) -> None:
        choices = [Choice(query, query[:300]) for query in earlier]
        self.ask(Pick("Earlier queries", choices, on_pick, empty="No earlier queries yet."))

    def notify(
        self,
        message: str,
        *,
        title: str = "",
        severity: SeverityLevel = "information",
        timeout: float | None = None,
        markup: bool = False,
    ) -> None:
        self.message_bar.announce(Message(message, severity))

    def notify_from_thread(self, message: str) -> None:
        self._post(lambda: self.message_bar.announce(Message(message, "warning"), keeps_last=True))

    # Background work.

    def start(self, slot: Hashable, job: Job) -> None:
        self.jobs.start(slot, job)
        if job.label:
            self.update_chrome()

    def write(
        self, what: str, write: Callable[[], object], done: Callable[[], object] = lambda: None
    ) -> None:
        """A write of the frame's own, in the same queue as the screens'."""

        def failed(error: Exception) -> None:
            self.work_failed(error, None, retry=lambda: self.write(what, write, done))

        self.jobs.writes.add(Write(what, write, lambda _: done(), failed))

    def work_failed(
        self, error: Exception, failed: Callable[[InputError], object] | None, retry: Callable[[], object]
    ) -> None:
        if not isinstance(error, InputError):
            raise error
        from sotu_tui.ui.approval import Approval
        from sotu_tui.workspace.trust import ApprovalNeeded

        def give_up() -> None:
            if failed:
                failed(error)
            else:
                self.notify(str(error), severity="error")

        if not isinstance(error, ApprovalNeeded):
            give_up()
            return
        asked = (d for d in self.dialogs if isinstance(d, Approval) and d.request.action == error.action)
        if (approval := next(asked, None)) is None:
            self.ask(approval := Approval(error))
        approval.waiting.append((retry, give_up))

    def _post(self, step: Callable[[], object]) -> None:
        """From any thread: run `step` between two keys."""
        with suppress(RuntimeError):  # the workbench has closed
            self._event_loop.call_soon_threadsafe(
                self.call_later, self.attempt, step, context=self._event_context
            )

    # Files.

    def check_files(self) -> None:
        """A screen that has read nothing yet starts at once, so that keys typed ahead find it at work."""
        if self.pane and self.pane.watcher.seen is None:
            self.pane.reload_if_changed({})
        self.update_chrome()

    def leave_pane(self) -> None:
        if self.pane:
            if isinstance(self.pane.current, TextInput):
                self.pane.current.remember()
            self.places.panes[self.pane.scope] = self.pane.place()

    def _save_place(self) -> None:
        self._place_is_due = False
        if self.pane:
            self.places.panes[self.pane.scope] = self.pane.place()
            self.places.save()

    async def switch_workspace(self, workspace: Workspace, screen: str) -> None:
        self.leave_pane()
        self.places.save()
        self.jobs.cancel_all()
        self.retrievers.close()
        old, self.panes, self.pane = self.panes, {}, None
        self.badges, self.summary = {}, ""
        self._adopt(workspace)
        self.places.screen = screen or self.places.screen
        await self.screen.remove_children(old.values())
        await self._show_first_screen()

    def repaint(self) -> None:
        self._apply_theme()
        for panel in self.screen.walk_children(Panel):
            panel.redraw()

    async def _show_first_screen(self) -> None:
        sources = self.workspace.sources
        fallback = "memory" if sources.memory and not (sources.catalogs or sources.gold) else "discover"
        wanted = [self.places.screen, "failures" if sources.report else fallback]
        name = next((name for name in wanted if name in SCREENS), "discover")
        await self.perform(lambda: self.show_pane(name))

    def _adopt(self, workspace: Workspace) -> None:
        workspace.notify = self.notify_from_thread
        self.workspace, self._label = workspace, workspace.label
        self.places = Places(workspace)

    def _apply_theme(self) -> None:
        theme = self.appearance.theme.for_textual()
        self.register_theme(theme)
        self.theme = theme.name
