"""Opening another workspace, or any file that we can read, without leaving the workbench."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from sotu_tui.errors import InputError
from sotu_tui.operations.named_files import check_named_files
from sotu_tui.operations.opening import (
    KINDS,
    REPORT,
    WORKSPACE,
    FileKind,
    Recognised,
    kinds_of,
    leading,
    with_files,
)
from sotu_tui.subjects import Subject
from sotu_tui.ui.dialogs import Choice, Pick, Prompt
from sotu_tui.ui.frame import Frame
from sotu_tui.ui.jobs import Job
from sotu_tui.ui.navigation import ImportFiles
from sotu_tui.ui.paths import typed_path
from sotu_tui.workspace.assembly import can_rank
from sotu_tui.workspace.locate import open_workspace
from sotu_tui.workspace.settings import SETTINGS_FILE
from sotu_tui.workspace.workspace import Sources, Workspace

T = TypeVar("T")
_KEY = re.compile(r"\{(\w+)\.(\w+)}")


def ask_to_open(app: Frame) -> None:
    def answered(typed: str) -> None:
        path = typed_path(typed)
        if not path.exists():
            raise InputError("No such file or folder", path=path, mend="Tab completes a name")

        def recognised(kinds: list[FileKind]) -> None:
            if kinds == [WORKSPACE] and path.is_dir() and not (path / SETTINGS_FILE).exists():
                raise InputError(f"This folder has no {SETTINGS_FILE}", path=path, mend="Name a file in it")
            if len(kinds) == 1:
                _open(app, (path, kinds[0]))
            else:
                choices = [Choice((path, kind), kind.noun) for kind in kinds or reversed(KINDS)]
                choices.sort(key=lambda choice: choice.value[1].field != "catalogs")
                app.ask(Pick(f"Open {path.name} as", choices, lambda file: _open(app, file)))

        _read(app, lambda: kinds_of(path), recognised)

    hint = "A workspace folder, or a log, catalog, gold, report, memory or feedback file."
    app.ask(Prompt("Open", answered, hint=hint, paths=True))


def greet(app: Frame, files: Sequence[Recognised]) -> None:
    """Read the logs and feedback among the files just opened, or say what to do with the others."""
    for screen in ("feedback", "logs"):
        if paths := tuple(path for path, kind in files if kind.field == "imports" and kind.screen == screen):
            app.go(ImportFiles(screen, paths))
    if (kind := leading(files)) and kind.next_step:
        workspace = app.workspace
        is_complete = any(workspace.gold_path(one) and can_rank(workspace, one) for one in Subject)
        step = kind.next_step if is_complete else f"{kind.next_step} {kind.to_add}"
        step = _KEY.sub(lambda found: app.registry.label(found[1], found[2], typing=True), step)
        name = next(path.name for path, its in files if its is kind)
        app.notify("\n".join([f"Opened {name} as {kind.noun}. {step}", *app.notices]))


def import_files(app: Frame, wanted: ImportFiles) -> None:
    """Nobody's own text goes into the demo's store: the current folder becomes their workspace."""
    from sotu_tui.operations.logs.importing import log_workspace

    async def switch(workspace: Workspace) -> None:
        await app.switch_workspace(workspace, wanted.screen)
        import_files(app, wanted)

    settings = app.workspace.settings_path
    if app.workspace.is_demo:
        _load(app, Sources(workspace=Path.cwd(), imports=wanted.paths), switch)
    elif settings and not settings.exists():
        _load(app, replace(app.workspace.sources, imports=wanted.paths), switch, log_workspace)
    else:
        app.go(wanted)


def _open(app: Frame, file: Recognised) -> None:
    """A file joins what is open, in place of the one of its kind. Nothing of the demo is mixed in."""
    path, kind = file
    if kind.field == "imports":
        return import_files(app, ImportFiles(kind.screen, (path,)))
    kept = Sources() if app.workspace.is_demo or kind in (WORKSPACE, REPORT) else app.workspace.sources
    kept = replace(kept, **{kind.field: getattr(Sources(), kind.field)})

    async def switch(workspace: Workspace) -> None:
        await app.switch_workspace(workspace, kind.screen)
        greet(app, [file])

    return _read(app, lambda: with_files(kept, [file]), lambda sources: _load(app, sources, switch))


def _load(
    app: Frame,
    sources: Sources,
    switch: Callable[[Workspace], object],
    locate: Callable[..., Workspace] = open_workspace,
) -> None:
    def read() -> Workspace:
        check_named_files(sources, thoroughly=True)
        return locate(sources, notify=app.workspace.notify)

    _read(app, read, lambda workspace: app.call_next(app.perform, lambda: switch(workspace)))


def _read(app: Frame, read: Callable[[], T], done: Callable[[T], object]) -> None:
    def failed(error: Exception) -> None:
        app.work_failed(error, None, retry=lambda: _read(app, read, done))

    app.start("open", Job(lambda _: read(), done, failed, "Opening"))
