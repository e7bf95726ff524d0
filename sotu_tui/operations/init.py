"""Making a workspace: `sotu.toml` for the user's own files, or a copy of the demo."""

import os
from collections.abc import Sequence
from pathlib import Path

import tomlkit

from sotu_tui.errors import InputError
from sotu_tui.files.decoding import read_bytes
from sotu_tui.files.roles import Role
from sotu_tui.files.writing import append_line, locked, write_atomic
from sotu_tui.operations.named_files import check_named_files
from sotu_tui.subjects import Subject
from sotu_tui.workspace.demo import DEMO_FILES, copy_demo
from sotu_tui.workspace.locate import loose_state_dirs
from sotu_tui.workspace.settings import FORMAT_VERSION, SETTINGS_FILE, Settings
from sotu_tui.workspace.workspace import LOOSE_OVERLAY, STATE_FOLDER, Sources, find_state_file

_IGNORED = (b"data/", b".sotu/reports/")


def init_workspace(
    folder: Path,
    *,
    catalogs: Sequence[Path] = (),
    gold: Path | None = None,
    memory: Path | None = None,
    or_demo: bool = True,
) -> list[str]:
    """Write the workspace, replacing nothing, and return the files made. With none named, copy the demo."""
    is_demo = or_demo and not (catalogs or gold or memory)
    written = list(DEMO_FILES.values()) if is_demo else [SETTINGS_FILE]
    loose = () if is_demo else loose_state_dirs(folder / SETTINGS_FILE, gold, *catalogs, memory)
    files = {} if is_demo else _checked_files(folder, catalogs, gold, memory)
    with locked(folder / SETTINGS_FILE):
        for name in reversed(written):
            if os.path.lexists(folder / name):
                mend = "Edit it, or name another folder" if name == SETTINGS_FILE else "Name an empty folder"
                raise InputError("This file is there already", path=folder / name, mend=mend)
        _keep_out_of_git(folder / ".gitignore")
        if is_demo:
            copy_demo(folder)
        else:
            written += _bring_along(folder, loose)
            write_atomic(folder / SETTINGS_FILE, _settings_text(_saved_gold(folder) | files), Role.SETTINGS)
    return [*written, ".gitignore"]


def _bring_along(folder: Path, loose: tuple[Path, ...]) -> list[str]:
    """Copy the edits, marks and cases that were saved for these files while they had no workspace."""
    state = [(LOOSE_OVERLAY, Settings().files.overlay, False)] + [
        (name, f"{STATE_FOLDER}/{name}", subject.is_private)
        for subject in Subject
        for name in (subject.triage_file, subject.saved_gold_file, subject.calibration_file)
    ]
    copied = []
    for name, target, is_private in state:
        source = find_state_file(loose, name)
        if source.is_file() and not os.path.lexists(folder / target):
            write_atomic(folder / target, read_bytes(source), Role.ARCHIVE, private=is_private)
            copied.append(target)
    return copied


def _saved_gold(folder: Path) -> dict[str, str | list[str]]:
    names = {subject.gold_setting: f"{STATE_FOLDER}/{subject.saved_gold_file}" for subject in Subject}
    return {setting: name for setting, name in names.items() if (folder / name).is_file()}


def _checked_files(
    folder: Path, catalogs: Sequence[Path], gold: Path | None, memory: Path | None
) -> dict[str, str | list[str]]:
    """Each file is read now, so that a wrong one is refused before anything is written."""
    from sotu_tui.discovery.readers.loading import load_catalog
    from sotu_tui.evaluation.gold_reader import load_gold

    files: dict[str, str | list[str]] = {}
    if catalogs:
        load_catalog(list(catalogs))
        names = [_spelled(path, folder) for path in catalogs]
        files["catalog"] = names if len(names) > 1 else names[0]
    if gold:
        subject = load_gold(gold).subject
        files[(Subject.MEMORY if memory and not catalogs else subject).gold_setting] = _spelled(gold, folder)
    if memory:
        check_named_files(Sources(memory=memory), thoroughly=True)
        files["memory"] = _spelled(memory, folder)
    return files


def _spelled(path: Path, folder: Path) -> str:
    """Relative when the two share a project, so that the workspace can move with it."""
    path, folder = path.resolve(), folder.resolve()
    is_near = len(Path(os.path.commonpath([path, folder])).parts) > 1
    return (Path(os.path.relpath(path, folder)) if is_near else path).as_posix()


def _settings_text(files: dict[str, str | list[str]]) -> str:
    defaults = Settings()
    weights = "".join(f"# {name} = {value}\n" for name, value in defaults.discovery.weights)
    return f"""format_version = {FORMAT_VERSION}

# Paths are relative to this file. A setting behind a # is shown with its default.
{tomlkit.dumps({"files": files})}
[discovery]
# ranker = "{defaults.discovery.ranker}"

[discovery.weights]
{weights}
[evaluation]
# k = {list(defaults.evaluation.k)}
# gates = []  # such as ["recall@15>=0.95"]
"""


def _keep_out_of_git(path: Path) -> None:
    present = set(read_bytes(path).splitlines()) if path.exists() else set()
    for pattern in _IGNORED:
        if pattern not in present:
            append_line(path, pattern, Role.GITIGNORE)
