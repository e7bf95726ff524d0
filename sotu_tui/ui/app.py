"""The workbench, and what its global actions do."""

import asyncio
import gc
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress

from textual import events

from sotu_tui.files.guard import install
from sotu_tui.operations.opening import REPORT, Recognised, leading
from sotu_tui.ui import appearance_dialogs, guide, opening, panel_export
from sotu_tui.ui.file_watch import FileWatch
from sotu_tui.ui.frame import Frame
from sotu_tui.ui.navigation import ImportFiles
from sotu_tui.ui.text import line
from sotu_tui.workspace.guarding import WorkspaceGuard
from sotu_tui.workspace.workspace import Workspace

# Python's usual 5 ms turns would add up to a visible lag while a thread indexes or evaluates.
_THREAD_TURN_SECONDS = 0.0005
_POLL_SECONDS = 1.0
_WIND_DOWN_SECONDS = 2.0


class Workbench(Frame, inherit_bindings=False):
    TITLE = "sotu"

    def __init__(
        self, workspace: Workspace, notices: Sequence[str] = (), files: Sequence[Recognised] = ()
    ) -> None:
        super().__init__(workspace)
        install(WorkspaceGuard(lambda: self.workspace, asks_first=True))
        self._has_size = False
        self._files = FileWatch(self)
        self.notices += notices
        self._named_files = files
        if (kind := leading(files)) and kind is not REPORT:  # a report resumes where its triage stopped
            self.places.screen = kind.screen

    def check_files(self) -> None:
        super().check_files()
        self._files.check()

    def import_files(self, wanted: ImportFiles) -> None:
        opening.import_files(self, wanted)

    def reopen(self, workspace: Workspace) -> None:
        """The same workspace, now that it has more files."""
        self.call_next(self.perform, lambda: self.switch_workspace(workspace, self.places.screen))

    def on_ready(self) -> None:
        opening.greet(self, self._named_files)
        self.notices = []
        self.set_interval(_POLL_SECONDS, self._files.poll)
        gc.enable()  # the command pauses collection while it imports
        if not self.is_headless and sys.platform != "win32":  # so that `kill` gives the terminal back
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self.call_later, self.action_quit)

    def on_resize(self, event: events.Resize) -> None:
        """A terminal may have reflowed its cells, even when it ends at the size it had."""
        if self._has_size:
            self.action_redraw()
        self._has_size = True

    async def action_discover(self) -> None:
        await self.show_pane("discover")

    async def action_failures(self) -> None:
        await self.show_pane("failures")

    async def action_evaluation(self) -> None:
        await self.show_pane("evaluation")

    async def action_memory(self) -> None:
        await self.show_pane("memory")

    async def action_feedback(self) -> None:
        await self.show_pane("feedback")

    async def action_logs(self) -> None:
        await self.show_pane("logs")

    def can_cancel(self) -> bool:
        return any(not job.loads for job in self.jobs.labelled)

    def action_cancel(self) -> None:
        job = self.jobs.cancel_newest(job for job in self.jobs.labelled if not job.loads)
        self.notify(f"Cancelled: {job.label}.", severity="warning")

    def can_stop_loading(self) -> bool:
        return any(job.loads for job in self.jobs.labelled)

    def action_stop_loading(self) -> None:
        job = self.jobs.cancel_newest(job for job in self.jobs.labelled if job.loads)
        self.panes[job.loads].was_stopped = True
        key = self.registry.label("app", job.loads)
        self.notify(f"Stopped: {job.label}. {key} starts it again.", severity="warning")

    def can_dismiss(self) -> bool:
        return self.message_bar.display

    def action_dismiss(self) -> None:
        self.message_bar.clear()

    def can_leave_box(self) -> bool:
        return self.pane is not None and self.pane.main_panel is not self.pane.current

    def action_leave_box(self) -> None:
        if self.pane and (driven := self.pane.main_panel):
            driven.focus()

    def can_next_panel(self) -> bool:
        return self.pane is not None and len(self.pane.reachable_panels()) > 1

    can_previous_panel = can_next_panel

    def action_next_panel(self) -> None:
        if self.pane:
            self.pane.focus_step(1)

    def action_previous_panel(self) -> None:
        if self.pane:
            self.pane.focus_step(-1)

    def action_maximise(self) -> None:
        if self.pane:
            self.pane.maximise(not self.pane.maximised)

    def can_restore(self) -> bool:
        return self.pane is not None and self.pane.maximised

    action_restore = action_maximise

    def action_copy(self) -> None:
        panel_export.copy_panel(self)

    def action_save(self) -> None:
        panel_export.ask_to_save(self)

    def action_open(self) -> None:
        opening.ask_to_open(self)

    def can_catalog_diff(self) -> bool:
        return bool(self.workspace.catalog_paths)

    can_rename_tool = can_catalog_diff

    def action_catalog_diff(self) -> None:
        from sotu_tui.ui.catalog_changes import ask_for_changes

        ask_for_changes(self)

    def action_rename_tool(self) -> None:
        from sotu_tui.ui.catalog_changes import ask_to_rename

        ask_to_rename(self)

    def action_theme(self) -> None:
        appearance_dialogs.ask_for_theme(self)

    def action_bidi(self) -> None:
        appearance_dialogs.ask_for_bidi(self)

    def action_messages(self) -> None:
        guide.show_messages(self)

    def action_redraw(self) -> None:
        self.terminal.forget()
        self.screen.refresh(layout=True)

    def action_palette(self) -> None:
        guide.show_palette(self)

    def action_help(self) -> None:
        guide.show_help(self)

    async def action_quit(self) -> None:
        self.leave_pane()
        if self.workspace.sources.report:
            self.places.screen = ""  # a report opens on its failures, unless work on it was cut short
        self.places.save()
        self.pane = None
        self.exit()


def run_workbench(workspace: Workspace, notices: Sequence[str] = (), files: Sequence[Recognised] = ()) -> int:
    """Returns the exit status. `notices` are shown as the first message, and `files` were named to open."""
    sys.setswitchinterval(_THREAD_TURN_SECONDS)
    app = Workbench(workspace, notices, files)
    app.run()
    is_saved = app.jobs.writes.finish(lambda message: print(line(message).plain, file=sys.stderr))
    with suppress(KeyboardInterrupt):
        app.jobs.wind_down(_WIND_DOWN_SECONDS)
    return app.return_code or (0 if is_saved else 2)
