"""Where the user was in a workspace, and what they typed there. Losing this loses no work."""

import hashlib
import threading
from contextlib import suppress
from typing import Any

from sotu_tui.errors import InputError
from sotu_tui.files.documents import check_format_version, dump_json, read_document
from sotu_tui.files.roles import Role
from sotu_tui.files.writing import locked, write_atomic
from sotu_tui.ui.user_files import FORMAT_VERSION, state_dir
from sotu_tui.workspace.workspace import Workspace

_HISTORY_LENGTH = 200
_PATIENCE_SECONDS = 2


class Places:
    def __init__(self, workspace: Workspace) -> None:
        sources = workspace.sources
        named = (workspace.root, sources.report, *sources.catalogs, sources.gold, sources.memory)
        identity = ascii([str(path.resolve()) for path in named if path])
        self.path = state_dir() / "places" / f"{hashlib.sha256(identity.encode()).hexdigest()[:16]}.json"
        self._saved: dict[str, Any] = {}
        with suppress(InputError):
            self._saved = self._read()
        self.screen = str(self._saved.get("screen", ""))
        self.panes: dict[str, Any] = dict(_table(self._saved, "panes"))
        self._typed: dict[str, list[str]] = {}
        self._writers: list[threading.Thread] = []
        self._latest = (self.screen, dict(self.panes), dict(self._typed))

    def place(self, screen: str) -> dict[str, Any]:
        return _table(self.panes, screen)

    def history(self, name: str) -> list[str]:
        """Newest first."""
        return _merged(self._typed.get(name, []), _table(self._saved, "history").get(name))

    def remember(self, name: str, query: str) -> None:
        if self.history(name)[:1] != [query]:
            self._typed.setdefault(name, []).append(query)

    def save(self) -> None:
        """A thread writes, since a slow disk must not hold up typing."""
        state = (self.screen, dict(self.panes), {name: list(typed) for name, typed in self._typed.items()})
        if state != self._latest:
            self._latest = state
            self._writers = [writer for writer in self._writers if writer.is_alive()]
            self._writers.append(threading.Thread(target=self._write, daemon=True))
            self._writers[-1].start()

    def finish_writing(self) -> None:
        for writer in self._writers:
            writer.join(_PATIENCE_SECONDS)

    def _write(self) -> None:
        """Queries typed in another workbench meanwhile are kept. A file of a newer release is left alone."""
        with suppress(InputError, TypeError), locked(self.path, private=True):
            screen, panes, typed = self._latest
            history = _table(self._read(), "history")
            history |= {name: _merged(queries, history.get(name)) for name, queries in typed.items()}
            saved = {"format_version": FORMAT_VERSION, "screen": screen, "panes": panes, "history": history}
            write_atomic(self.path, dump_json(saved), Role.USER_STATE, private=True)

    def _read(self) -> dict[str, Any]:
        try:
            value = read_document(self.path).value
        except InputError:
            return {}
        if not isinstance(value, dict):
            return {}
        check_format_version(value, FORMAT_VERSION, path=self.path)
        return value


def _table(data: dict[str, Any], name: str) -> dict[str, Any]:
    value = data.get(name)
    return value if isinstance(value, dict) else {}


def _merged(typed: list[str], saved: object) -> list[str]:
    earlier = [query for query in saved if isinstance(query, str)] if isinstance(saved, list) else []
    return list(dict.fromkeys([*reversed(typed), *earlier]))[:_HISTORY_LENGTH]
