"""Opening another workspace, report or file without leaving the workbench."""

from dataclasses import replace
from pathlib import Path

from sotu_tui.basics import Progress
from sotu_tui.errors import InputError
from sotu_tui.operations.named_files import check_named_files
from sotu_tui.ui.dialogs import Choice, Pick, Prompt
from sotu_tui.ui.frame import Frame
from sotu_tui.ui.jobs import Job
from sotu_tui.ui.paths import typed_path
from sotu_tui.workspace.locate import open_workspace
from sotu_tui.workspace.settings import SETTINGS_FILE
from sotu_tui.workspace.workspace import Sources, Workspace


def ask_to_open(app: Frame) -> None:
    def answered(typed: str) -> None:
        path = typed_path(typed)
        if not path.exists():
            raise InputError("No such file or folder", path=path, mend="Tab completes a name")
        if path.is_dir() and not (path / SETTINGS_FILE).exists():
            raise InputError(f"This folder has no {SETTINGS_FILE}", path=path, mend="Name a file in it")
        if path.is_dir() or path.name == SETTINGS_FILE:
            _open(app, Sources(workspace=path), "")
        else:
            app.ask(Pick(f"Open {path.name} as", _roles(app.workspace, path), lambda role: _open(app, *role)))

    hint = "A workspace folder, a report, a tool catalog, gold queries or a memory file."
    app.ask(Prompt("Open", answered, hint=hint, paths=True))


def _roles(workspace: Workspace, path: Path) -> list[Choice[tuple[Sources, str]]]:
    """A file joins what is open, as its flag would. Nothing of the demo is mixed in."""
    kept = Sources() if workspace.is_demo else workspace.sources
    return [
        Choice((replace(kept, catalogs=(path,)), "discover"), "Tool catalog"),
        Choice((Sources(report=path), "failures"), "Evaluation report"),
        Choice((replace(kept, gold=path), "evaluation"), "Gold queries"),
        Choice((replace(kept, memory=path), "memory"), "Memory file"),
    ]


def _open(app: Frame, sources: Sources, screen: str) -> None:
    def read(_: Progress) -> Workspace:
        check_named_files(sources, thoroughly=True)
        return open_workspace(sources, notify=app.workspace.notify)

    def failed(error: Exception) -> None:
        app.work_failed(error, None, retry=lambda: _open(app, sources, screen))

    def done(workspace: Workspace) -> None:
        app.call_next(app.perform, lambda: app.switch_workspace(workspace, screen))

    app.start("open", Job(read, done, failed, "Opening"))
