"""The write guard of an open workspace: its files' roles, and what lies outside it."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_data_path, user_state_path

from sotu_tui.errors import InputError
from sotu_tui.files.folders import read_files
from sotu_tui.files.guard import Guard, real_path
from sotu_tui.files.roles import Role
from sotu_tui.files.writing import previous_path
from sotu_tui.subjects import Subject
from sotu_tui.workspace.locate import resolve_path
from sotu_tui.workspace.recognising import role_by_reading
from sotu_tui.workspace.workspace import Workspace

if TYPE_CHECKING:
    from sotu_tui.workspace.trust import Action


class WorkspaceGuard(Guard):
    """With `asks_first`, a write that a file or a link leads outside the workspace needs approval."""

    def __init__(self, current: Callable[[], Workspace], *, asks_first: bool = False) -> None:
        self._current = current
        self._asks_first = asks_first

    def files(self) -> Iterator[tuple[Path, Role]]:
        workspace = self._current()
        for role, paths in (*_in_use(workspace), *_in_settings(workspace)):
            for path in filter(None, paths):
                inside = read_files(path) if os.path.isdir(path) else ()  # noqa: PTH112 - never raise
                yield from ((file, role) for file in (path, *inside))

    def recognise(self, path: Path) -> Role | None:
        return role_by_reading(path)

    def permit(self, path: Path, role: Role) -> None:
        if self._asks_first and (action := _outside_write(workspace := self._current(), path, role)):
            from sotu_tui.workspace.trust import require_trust

            require_trust(workspace, action, mend="To approve it, do it again and type yes")

    def announce(self, path: Path, role: Role) -> None:
        if not is_inside(workspace := self._current(), path):
            workspace.notify_once(f"Wrote {role.noun} outside the workspace: {real_path(path)}")

    def announce_backup(self, path: Path, backup: Path) -> None:
        self._current().notify(f"{path.name} held something else, which is kept in {backup}.")


def outside_writes(workspace: Workspace) -> list["Action"]:
    """What the workbench would ask about before it saves to this workspace's files."""
    written = [(Role.OVERLAY, workspace.overlay_path), (Role.MEMORY, workspace.memory_path)]
    written.append((Role.RUN_STORE, workspace.runs_path))
    for subject, files in workspace.files.items():
        written += [(Role.REPORT, files.report), (Role.GOLD, files.gold)]
        written.append((Role.TRIAGE, workspace.state_file(subject.triage_file)))
        written.append((Role.CALIBRATION, workspace.state_file(subject.calibration_file)))
    actions = (_outside_write(workspace, path, role) for role, path in written if path)
    return list(dict.fromkeys(filter(None, actions)))


def _outside_write(workspace: Workspace, path: Path, role: Role) -> "Action | None":
    """None for a path in the workspace, and for one that the user typed."""
    is_typed = role.value.use == "output" and role is not Role.REPORT  # its path is always typed
    if is_inside(workspace, path) or ((is_typed or path in _typed(workspace)) and not path.is_symlink()):
        return None
    from sotu_tui.workspace.trust import Action

    # Earlier copies get new names, so one approval covers their folder.
    target = real_path(path).parent if role is Role.ARCHIVE and not path.is_symlink() else real_path(path)
    named_by = path if path.is_symlink() else workspace.sources.report or workspace.settings_path or path
    summary = f"write {role.noun} to {target}, outside the workspace"
    return Action(summary, named_by, workspace.root or named_by.parent)


def is_inside(workspace: Workspace, path: Path) -> bool:
    """With no workspace of the user's choosing, the folders of the files that they named stand for it."""
    root, sources = workspace.root, workspace.sources
    folders = [path.parent for path in _typed(workspace)]
    if sources.imports and not root:
        folders.append(Path.cwd())  # importing makes it the workspace
    # A report can name any folder as its workspace.
    is_chosen = root and (
        not sources.report
        or sources.workspace
        or any(real_path(place).is_relative_to(real_path(root)) for place in (*folders, Path.cwd()))
    )
    own = [user_data_path("sotu"), user_state_path("sotu")]
    return any(
        real_path(path).is_relative_to(real_path(folder))
        for folder in ([root] if root and is_chosen else folders + own)
    )


def _typed(workspace: Workspace) -> list[Path]:
    named = workspace.sources
    paths = (*named.catalogs, named.gold, named.examples, named.memory, named.report, named.out, named.run)
    return [path for path in paths if path]


def _in_use(workspace: Workspace) -> Iterator[tuple[Role, tuple[Path | None, ...]]]:
    from sotu_tui.workspace.trust_actions import retriever_scripts

    yield Role.SETTINGS, (workspace.settings_path,)
    yield Role.CATALOG, workspace.catalog_paths
    yield Role.GOLD, (workspace.examples_path,)
    yield Role.OVERLAY, (workspace.overlay_path,)
    yield Role.RUN_STORE, tuple(Path(f"{workspace.runs_path}{part}") for part in ("", "-wal", "-shm"))
    yield Role.GITIGNORE, (workspace.root and workspace.root / ".gitignore",)
    yield Role.DOCUMENT, tuple(workspace.root and workspace.root / name for name in ("resume.md", "job.md"))
    if memory := workspace.memory_path:
        from sotu_tui.career.profile import PROFILE_FILE
        from sotu_tui.memory.side_file import side_path

        yield Role.MEMORY, (memory,)
        yield Role.MEMORY_EDITS, (side_path(memory),)
        yield Role.PROFILE, (profile := memory.parent / PROFILE_FILE,)
        yield Role.ARCHIVE, (previous_path(profile),)
    for subject, files in workspace.files.items():
        yield Role.GOLD, (files.gold, files.queries, workspace.state_file(subject.saved_gold_file))
        yield Role.REPORT, (files.report,)
        yield Role.RUN, (files.run,)
        yield Role.TRIAGE, (workspace.state_file(subject.triage_file),)
        yield Role.CALIBRATION, (workspace.state_file(subject.calibration_file),)
        with suppress(InputError):  # a spec that cannot be read is refused where it is used
            yield Role.CODE, tuple(retriever_scripts(workspace, subject))


def _in_settings(workspace: Workspace) -> Iterator[tuple[Role, tuple[Path | None, ...]]]:
    """What `sotu.toml` names keeps its role while a flag or a report stands in for it."""
    root, named = workspace.root, workspace.settings.files
    reports = (getattr(named, subject.report_setting) for subject in Subject)
    for role, names in (
        (Role.CATALOG, named.catalog),
        (Role.GOLD, (named.examples, *(getattr(named, subject.gold_setting) for subject in Subject))),
        (Role.MEMORY, (named.memory,)),
        (Role.REPORT, (workspace.settings.evaluation.baseline, *reports)),
    ):
        yield role, tuple(resolve_path(root, name) for name in names if root and name)
