"""Showing how the catalog has changed, and following renames in gold and the overlay."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from sotu_tui.discovery.drift import CatalogDiff
from sotu_tui.errors import InputError
from sotu_tui.files.wording import counted
from sotu_tui.operations.drift import changes_since, latest_changes
from sotu_tui.operations.renaming import rename_tools, unresolved_names
from sotu_tui.ui.dialogs import Choice, Confirm, Notice, Pick, Prompt
from sotu_tui.ui.frame import Frame
from sotu_tui.ui.jobs import Job
from sotu_tui.ui.paths import typed_path
from sotu_tui.ui.text import Piece, line
from sotu_tui.workspace.assembly import open_catalog

_MOST_LISTED = 500
_STYLES = {"added": "good", "removed": "bad", "renamed": "warn", "changed": "warn"}


def ask_for_changes(app: Frame) -> None:
    workspace = app.workspace

    def answered(typed: str) -> None:
        path = typed_path(typed) if typed else None
        if path and not path.exists():
            raise InputError("No such file or folder", path=path, mend="Tab completes a name")
        _read(
            app, lambda: (path, changes_since(workspace, path)) if path else latest_changes(workspace), show
        )

    def show(found: tuple[Path, CatalogDiff] | None) -> None:
        if found is None:
            return app.notify("No earlier copy of the catalog, and no recent report, differs from it.")
        path, changes = found
        title, lines = f"Since {path.name}: {changes.summary}", _lines(changes)
        if not changes:
            return app.notify(f"The catalog is the same as in {path.name}.")
        if not changes.renamed:
            return app.ask(Notice(title, lines))
        question = f"Follow {counted(len(changes.renamed), 'rename')} in the gold queries and accepted edits?"
        return app.ask(
            Confirm(title, [(question, "strong"), "", *lines], lambda: _rename(app, changes.renamed))
        )

    hint = "An earlier catalog or report. Enter alone takes the last one that differs."
    app.ask(Prompt("Compare the catalog with", answered, hint=hint, paths=True))


def ask_to_rename(app: Frame) -> None:
    workspace = app.workspace

    def pick_old(found: tuple[list[str], list[str]]) -> None:
        unresolved, tools = found

        def pick_new(old: str) -> None:
            ending = old.rpartition("__")[2]
            likeliest_first = sorted(tools, key=lambda name: not name.endswith(ending))
            choices = [Choice(name, name) for name in likeliest_first if name != old]
            app.ask(Pick(f"New name of {old}", choices, lambda new: confirm(old, new)))

        choices = [Choice(name, name, "does not name exactly one tool") for name in unresolved]
        app.ask(
            Pick("Old name", choices + [Choice(name, name) for name in tools], pick_new, on_other=pick_new)
        )

    def confirm(old: str, new: str) -> None:
        question = f"Change {old} to {new} in the gold queries, the examples and the accepted edits?"
        app.ask(Confirm("Rename", [question], lambda: _rename(app, {old: new})))

    _read(app, lambda: (unresolved_names(workspace), sorted(open_catalog(workspace).by_name)), pick_old)


def _lines(changes: CatalogDiff) -> list[Piece]:
    """Renames first, since they are what the question is about."""
    ordered = sorted(changes.changes(), key=lambda change: change.kind != "renamed")
    lines: list[Piece] = [
        line((f"{kind:9}", _STYLES[kind]), name, (f"  {detail}", "muted"))
        for kind, name, detail in ordered[:_MOST_LISTED]
    ]
    return lines + [f"and {len(ordered) - _MOST_LISTED:,} more"] * (len(ordered) > _MOST_LISTED)


def _read(app: Frame, read: Callable[[], Any], done: Callable[[Any], object]) -> None:
    def failed(error: Exception) -> None:
        app.work_failed(error, None, retry=lambda: _read(app, read, done))

    app.start("catalog changes", Job(lambda _: read(), done, failed, "Reading the catalog"))


def _rename(app: Frame, new_names: Mapping[str, str]) -> None:
    workspace = app.workspace

    def write() -> None:
        app.notify_from_thread(rename_tools(workspace, new_names).message)

    app.write("the new names", write, app.check_files)
