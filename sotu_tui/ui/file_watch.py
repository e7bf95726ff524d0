"""Keeps what is shown in step with the files: the user's own, the settings, the screen's, and the counts."""

from contextlib import suppress
from typing import TYPE_CHECKING

from sotu_tui.errors import InputError
from sotu_tui.files.wording import counted
from sotu_tui.ui.jobs import Job
from sotu_tui.ui.watching import Watcher
from sotu_tui.workspace.assembly import open_catalog
from sotu_tui.workspace.locate import open_workspace
from sotu_tui.workspace.workspace import Workspace

if TYPE_CHECKING:
    from sotu_tui.ui.frame import Frame


class Freshness:
    def __init__(self, app: "Frame") -> None:
        self._app = app
        self._settings, self._counts = Watcher(), Watcher()
        self._settings.changed([app.workspace.settings_path])

    def check(self) -> None:
        """An error on show is withdrawn when a file changes: if it still holds, reading says so again."""
        bar = self._app.message_bar
        shown = bar.showing
        for reload in (self._reload_looks, self._reload_settings, self._reload_pane):
            try:
                if reload() and shown and shown.severity == "error" and bar.showing is shown:
                    bar.clear()
            except InputError as error:
                self._app.notify(f"{error} The last good state stays.", severity="error")
        self.reload_counts()

    def _reload_pane(self) -> bool:
        return self._app.pane is not None and self._app.pane.reload_if_changed()

    def reload_counts(self) -> None:
        """The header's counts show before their screens are visited."""
        app, workspace = self._app, self._app.workspace

        def read(_: object) -> tuple[str, str]:
            return _tool_count(workspace), "" if "failures" in app.panes else _failure_count(workspace)

        def show(counts: tuple[str, str]) -> None:
            app.summary = counts[0] or app.summary
            if counts[1] and "failures" not in app.panes:
                app.badges["failures"] = counts[1]

        if self._counts.changed([*workspace.catalog_paths, workspace.report_path(workspace.subject)]):
            app.start(
                "counts", Job(read, show, lambda error: app.work_failed(error, None, self._counts.forget))
            )

    def _reload_looks(self) -> bool:
        try:
            changed = self._app.appearance.refresh()
        except InputError:
            self._app.repaint()  # the valid files still apply
            raise
        if changed:
            self._app.repaint()
        return changed

    def _reload_settings(self) -> bool:
        app = self._app
        if not self._settings.changed([app.workspace.settings_path]):
            return False
        app.workspace = open_workspace(app.workspace.sources)
        app.workspace.notify = app.notify_from_thread
        for watcher in (self._counts, *(pane.watcher for pane in app.panes.values())):
            watcher.forget()
        return True


def _tool_count(workspace: Workspace) -> str:
    with suppress(InputError):  # the screen that needs the file says what is wrong
        return counted(len(open_catalog(workspace)), "tool")
    return ""


def _failure_count(workspace: Workspace) -> str:
    with suppress(InputError):
        if (path := workspace.report_path(workspace.subject)) and path.exists():
            from sotu_tui.evaluation.report import load_report

            return f"{load_report(path).failure_count:,}"
    return ""
