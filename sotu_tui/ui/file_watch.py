"""Keeps what is shown in step with the files. Every look at the disk is made in a thread."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, TypeVar

from sotu_tui.errors import InputError
from sotu_tui.files.wording import counted
from sotu_tui.ui.appearance import appearance_files
from sotu_tui.ui.frame import Frame
from sotu_tui.ui.jobs import Job
from sotu_tui.ui.pane import Pane
from sotu_tui.ui.watching import Stamps, Watcher, stamps
from sotu_tui.workspace.assembly import open_catalog
from sotu_tui.workspace.locate import open_workspace
from sotu_tui.workspace.workspace import Workspace

T = TypeVar("T")


class _Look(NamedTuple):
    appearance: Stamps
    settings: Stamps
    counts: Stamps
    screen: Stamps


class FileWatch:
    def __init__(self, app: Frame) -> None:
        self._app, self._workspace = app, app.workspace
        self._appearance = Watcher(stamps(appearance_files()))
        self._settings = Watcher(stamps([app.workspace.settings_path]))
        self._counts = Watcher()

    def poll(self) -> None:
        if not self._app.jobs.is_busy((self, "look")):  # a slow disk still gets to answer
            self.check()

    def check(self) -> None:
        workspace, pane = self._app.workspace, self._app.pane
        if workspace is not self._workspace:  # the user opened another
            self._workspace, self._settings, self._counts = workspace, Watcher({}), Watcher()

        def look() -> _Look:
            return _Look(
                stamps(appearance_files()),
                stamps([workspace.settings_path]),
                stamps([*workspace.catalog_paths, workspace.report_path(workspace.subject)]),
                stamps(pane.watched() if pane else ()),
            )

        self._start("look", look, lambda seen: self._follow(seen, pane))

    def _follow(self, seen: _Look, pane: Pane | None) -> None:
        """An error on show is withdrawn when a file changes: if it still holds, reading says so again."""
        app, workspace = self._app, self._workspace
        shown, has_changed = app.message_bar.showing, False
        if self._appearance.differs(seen.appearance):
            has_changed = True
            self._start("appearance", app.appearance.read, self._repaint)
        if self._settings.differs(seen.settings):
            has_changed = True
            self._start("settings", lambda: _read_again(workspace), self._adopt)
        if self._counts.differs(seen.counts):
            has_failures = "failures" in app.panes
            self._start("counts", lambda: _counts(workspace, has_failures), self._show_counts)
        if pane and pane is app.pane:
            has_changed |= pane.reload_if_changed(seen.screen)
        if has_changed and shown and shown.severity == "error" and app.message_bar.showing is shown:
            app.message_bar.clear()

    def _start(self, slot: str, read: Callable[[], T], done: Callable[[T], object]) -> None:
        def failed(error: Exception) -> None:
            self._app.work_failed(error, self._complain, retry=lambda: self._start(slot, read, done))

        self._app.start((self, slot), Job(lambda _: read(), done, failed))

    def _complain(self, error: InputError) -> None:
        self._app.notify(f"{error} The last version that loaded is still in use.", severity="error")

    def _repaint(self, problem: InputError | None) -> None:
        self._app.repaint()
        if problem:
            self._complain(problem)

    def _adopt(self, workspace: Workspace) -> None:
        self._app.workspace = self._workspace = workspace
        for watcher in (self._counts, *(pane.watcher for pane in self._app.panes.values())):
            watcher.forget()
        self._app.check_files()

    def _show_counts(self, counts: tuple[str, str]) -> None:
        app, (tools, failures) = self._app, counts
        app.summary = tools or app.summary
        if failures and "failures" not in app.panes:
            app.badges["failures"] = failures


def _read_again(workspace: Workspace) -> Workspace:
    """The same folder, whatever has become of its sotu.toml: only the user changes the workspace."""
    again = open_workspace(replace(workspace.sources, workspace=workspace.root))
    if (path := workspace.settings_path) and not path.exists():
        raise InputError("This file is missing", path=path, mend="Put it back, and it is read again")
    return replace(again, sources=workspace.sources, is_demo=workspace.is_demo, notify=workspace.notify)


def _counts(workspace: Workspace, has_failures: bool) -> tuple[str, str]:
    """For the header, before their screens are visited. Those screens say what is wrong with a file."""
    tools = failures = ""
    with suppress(InputError):
        tools = counted(len(open_catalog(workspace)), "tool")
    with suppress(InputError):
        if not has_failures and (path := workspace.report_path(workspace.subject)) and path.exists():
            from sotu_tui.evaluation.report import load_report

            failures = f"{load_report(path).failure_count:,}"
    return tools, failures
