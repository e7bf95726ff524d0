"""The base class of the screens."""

import inspect
from collections.abc import Callable, Hashable, Iterable, Mapping
from pathlib import Path
from typing import Any, Protocol, TypeVar, cast

from textual.widget import Widget

from sotu_tui.basics import Progress
from sotu_tui.errors import InputError
from sotu_tui.retrievers.base import Retriever
from sotu_tui.subjects import Subject
from sotu_tui.ui.dialogs import Dialog, DialogStack
from sotu_tui.ui.host import Host
from sotu_tui.ui.jobs import Job, Jobs, Write
from sotu_tui.ui.meanings import Meaning
from sotu_tui.ui.navigation import Destination, ImportFiles
from sotu_tui.ui.watching import Stamps, Watcher
from sotu_tui.ui.widgets.panel import Panel, Surface
from sotu_tui.ui.widgets.side_by_side import SideBySide
from sotu_tui.ui.widgets.text_input import TextInput
from sotu_tui.workspace.pool import RetrieverPool
from sotu_tui.workspace.workspace import Workspace

T = TypeVar("T")
NARROW_BELOW = 110
SHORT_BELOW = 32


class Shell(Surface, DialogStack, Protocol):
    """What a screen asks of the frame."""

    workspace: Workspace
    jobs: Jobs
    retrievers: RetrieverPool
    panes: dict[str, "Pane"]
    dialogs: list[Dialog]
    badges: dict[str, str]

    def start(self, slot: Hashable, job: Job) -> None: ...
    def work_failed(
        self, error: Exception, failed: Callable[[InputError], object] | None, retry: Callable[[], object]
    ) -> None: ...
    def go(self, destination: Destination) -> None: ...
    def import_files(self, wanted: ImportFiles) -> None: ...
    def reopen(self, workspace: Workspace) -> None: ...
    def check_files(self) -> None: ...
    def update_chrome(self) -> None: ...


class Pane(Host):
    """A screen. Its name comes from its folder, and so do its `styles.tcss` and `actions.py`."""

    def __init_subclass__(cls) -> None:
        folder = Path(inspect.getfile(cls)).parent
        if (styles := folder / "styles.tcss").exists():
            cls.DEFAULT_CSS = styles.read_text(encoding="utf-8")
        cls.scope = folder.name
        super().__init_subclass__()

    def __init__(self) -> None:
        super().__init__(id=self.scope)
        self.watcher = Watcher()
        self.maximised = False
        self.narrow = False
        self.columns = 0
        self.has_waiting_panel = False
        self.was_stopped = False  # the user stopped `reload`, so the next visit calls it again
        self._is_reloading = False

    # What a screen overrides.

    def restore(self, place: Mapping[str, Any]) -> None:
        """Take up what `place` gave last time. Called once, before the first `reload`."""

    def place(self) -> dict[str, Any]:
        """Where the user is, as JSON values."""
        return {}

    def watched(self) -> Iterable[Path | None]:
        """The files whose change calls `reload`."""
        return ()

    def reload(self) -> None:
        """Read the files: on the first visit, and when one of them or the settings changed."""

    def arrive(self, destination: Destination) -> None:
        """Another screen sent the user here. `reload` may still be at work."""

    def layout_changed(self) -> None:
        """`narrow` changed."""

    def under_cursor(self) -> Iterable[Meaning]:
        """What help explains first, after the focused panel: the terms of the selected row."""
        return ()

    # What a screen calls.

    @property
    def workbench(self) -> Shell:
        return cast(Shell, self.app)

    @property
    def workspace(self) -> Workspace:
        return self.workbench.workspace

    def retriever(self, subject: Subject) -> Retriever:
        """The workspace's retriever, shared by the screens. Call it inside `work`, and never close it."""
        return self.workbench.retrievers.get(self.workspace, subject)

    def work(
        self,
        slot: str,
        work: Callable[[Progress], T],
        done: Callable[[T], object],
        *,
        label: str = "",
        failed: Callable[[InputError], object] | None = None,
        cancelled: Callable[[], object] | None = None,
    ) -> None:
        """Run `work` in a thread, then `done` here, unless newer work has taken the slot.

        An InputError goes to `failed`, or else is shown as a message.
        """

        def on_error(error: Exception) -> None:
            self.workbench.work_failed(error, failed, retry=lambda: self.workbench.start((self, slot), job))

        job = Job(work, done, on_error, label, cancelled, self.scope if self._is_reloading else "")
        self.workbench.start((self, slot), job)

    def write(
        self,
        what: str,
        write: Callable[[], T],
        done: Callable[[T], object] | None = None,
        *,
        failed: Callable[[InputError], object] | None = None,
    ) -> None:
        """Run `write` in a thread after every earlier write, then `done` here. `what` follows "save".

        An InputError is always shown. `failed` then takes back what the screen showed ahead of the write.
        """
        app = self.workbench

        def on_done(outcome: T) -> None:
            if done and self in app.panes.values():  # another workspace may be open by now
                done(outcome)

        def give_up(error: InputError) -> None:
            app.notify(f"Could not save {what}. {error}", severity="error")
            if failed and self in app.panes.values():
                failed(error)

        def start() -> None:
            app.jobs.writes.add(
                Write(what, write, on_done, lambda error: app.work_failed(error, give_up, retry=start))
            )

        start()

    def is_working(self, slot: str) -> bool:
        return self.workbench.jobs.is_busy((self, slot))

    def cancel_work(self, slot: str) -> None:
        self.workbench.jobs.cancel((self, slot))

    def say(self, message: str) -> None:
        self.workbench.notify(message)

    def warn(self, message: str) -> None:
        self.workbench.notify(message, severity="warning")

    def complain(self, error: InputError | str) -> None:
        self.workbench.notify(str(error), severity="error")

    def ask(self, dialog: Dialog) -> None:
        self.workbench.ask(dialog)

    def go(self, destination: Destination) -> None:
        self.workbench.go(destination)

    def key_of(self, action: str, scope: str = "") -> str:
        """The key to name in a hint, under the user's keymap."""
        return self.workbench.registry.label(scope or self.scope, action, typing=self.typing)

    def set_badge(self, badge: str) -> None:
        """The count beside this screen's name in the header."""
        self.workbench.badges[self.scope] = badge

    def files_changed(self, *, reload: bool = True) -> None:
        """Call after a write. With `reload=False` this screen has already shown the change itself."""
        if not reload:
            self.watcher = Watcher({})
        self.workbench.check_files()

    # What the frame calls.

    def reload_if_changed(self, now: Stamps) -> bool:
        if not self.watcher.differs(now):
            return False
        self.was_stopped, self._is_reloading = False, True
        try:
            self.reload()
        finally:
            self._is_reloading = False
        return True

    def focus_panel(self, panel: Panel) -> None:
        if panel is not self.current:
            super().focus_panel(panel)
            self._arrange_panels()
            self.workbench.update_chrome()

    def focus_step(self, step: int) -> None:
        if panels := self.reachable_panels():
            current = self.stock_widget or self.current
            start = panels.index(current) if current in panels else -max(step, 0)
            if isinstance(following := panels[(start + step) % len(panels)], Panel):
                self.focus_panel(following)
            else:
                self._set_current(None)
                self.screen.set_focus(following)

    def keep_focus(self) -> None:
        current = self.stock_widget or self.current
        if current is None or not current.is_attached or not self._is_reachable(current):
            self.focus_step(1)

    def fit_to(self, width: int, height: int) -> None:
        self.columns, narrow = width, width < NARROW_BELOW
        self.set_class(narrow, "-narrow").set_class(height < SHORT_BELOW, "-short")
        if narrow != self.narrow:
            self.narrow = narrow
            self.layout_changed()
        self._arrange_panels()

    def maximise(self, maximised: bool) -> None:
        self.maximised = maximised
        self._arrange_panels()

    @property
    def main_panel(self) -> Panel | None:
        """What copying and maximising act on: a text box stands for the list that it drives."""
        if isinstance(self.current, TextInput) and self.current.drives is not None:
            return self.current.drives
        return self.current

    def _arrange_panels(self) -> None:
        main = self.main_panel
        for row in self.walk_children(SideBySide):
            row.show_in_turn(self.narrow, self.columns, main)
        shown = {node for panel in (self.current, main) if panel for node in panel.ancestors_with_self}
        grown = set(main.ancestors_with_self) if main and not isinstance(main, TextInput) else set()
        for widget in self.walk_children(Widget):
            widget.set_class(self.maximised and widget not in shown, "-behind")
            widget.set_class(self.maximised and widget in grown, "-maximised")
        self.has_waiting_panel = any(widget.has_class("-waiting") for widget in self.walk_children())
