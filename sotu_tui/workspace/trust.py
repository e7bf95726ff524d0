"""Nothing that a file names is run, imported, called or downloaded until the user has approved it.

Approvals are digests, kept in the user's own state folder, where no workspace can supply them.
"""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from platformdirs import user_state_path

from sotu_tui.errors import InputError
from sotu_tui.files.documents import check_format_version, dump_json, read_document
from sotu_tui.files.roles import Role
from sotu_tui.files.writing import locked, write_atomic
from sotu_tui.workspace.workspace import Workspace

FORMAT_VERSION = 1


@dataclass(frozen=True, slots=True)
class Action:
    """Something that a file asks for. An approval holds until any of these but `named_by` changes."""

    summary: str  # shown, so free of secrets; it completes "The file asks to …"
    named_by: Path
    folder: Path  # where it takes place
    settings: tuple[str, ...] = ()  # all else that decides what it does
    scripts: tuple[Path, ...] = ()  # by content

    def digest(self) -> str:
        contents = [_content_digest(script) for script in self.scripts]
        described = [self.summary, str(self.folder.resolve()), self.settings, contents]
        return hashlib.sha256(json.dumps(described).encode()).hexdigest()


class ApprovalNeeded(InputError):
    def __init__(self, action: Action, mend: str, *, has_changed: bool) -> None:
        self.action = action
        self.has_changed = has_changed
        state = "has changed since you approved it" if has_changed else "you have not approved"
        super().__init__(
            f"This file asks to {action.summary}, which {state}",
            path=action.named_by,
            mend=mend,
        )


def require_trust(workspace: Workspace, what: Action | None, *, mend: str | None = None) -> None:
    """Call it just before acting. None stands for what the user typed, which needs no approval."""
    if what is None or workspace.sources.trust or is_approved(what):
        return
    has_changed = any(_is_version_of(entry, what) for entry in _read())
    raise ApprovalNeeded(what, mend or _how_to_approve(workspace), has_changed=has_changed)


def is_approved(action: Action) -> bool:
    digest = action.digest()
    return any(entry.get("digest") == digest for entry in _read())


def approve(action: Action) -> None:
    """Only on a person's say. It replaces the approval of an earlier version of the same thing."""
    entry = {"folder": _folder_key(action.folder), "action": action.summary, "digest": action.digest()}
    with locked(approvals_path(), private=True):
        _write([*(other for other in _read() if not _is_version_of(other, action)), entry])


def revoke(folders: Iterable[Path]) -> int:
    """Withdraw every approval for these folders, and count them."""
    keys = set(map(_folder_key, folders))
    with locked(approvals_path(), private=True):
        entries = _read()
        kept = [entry for entry in entries if str(entry.get("folder")) not in keys]
        _write(kept)
    return len(entries) - len(kept)


def approvals_path() -> Path:
    return user_state_path("sotu") / "trust.json"


def _is_version_of(entry: dict[str, Any], action: Action) -> bool:
    return (entry.get("folder"), entry.get("action")) == (_folder_key(action.folder), action.summary)


def _folder_key(folder: Path) -> str:
    return str(folder.resolve()).encode(errors="backslashreplace").decode()


def _read() -> list[dict[str, Any]]:
    path = approvals_path()
    if not path.exists():
        return []
    mend = "Delete the file; you will be asked for each approval again"
    try:
        data = read_document(path).value
    except InputError as error:
        raise InputError(error.problem, path=path, line=error.line, mend=mend) from None
    if isinstance(data, dict):
        check_format_version(data, FORMAT_VERSION, path=path)
        entries = data.get("approvals")
        if isinstance(entries, list) and all(isinstance(entry, dict) for entry in entries):
            return entries
    raise InputError("This is not a list of approvals", path=path, mend=mend)


def _write(entries: list[dict[str, Any]]) -> None:
    document = {"format_version": FORMAT_VERSION, "approvals": entries}
    write_atomic(approvals_path(), dump_json(document), Role.USER_STATE, private=True)


def _content_digest(script: Path) -> str | None:
    try:
        if script.is_file():
            with script.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        pass
    return None


def _how_to_approve(workspace: Workspace) -> str:
    from shlex import quote

    named = workspace.sources.report or workspace.sources.workspace
    command = f"sotu trust {quote(str(named))}" if named else "sotu trust"
    return f"To approve it, run: {command} (in CI, pass --trust)"
