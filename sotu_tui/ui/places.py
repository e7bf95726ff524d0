"""Where the user was in a workspace, and what they typed there. Losing this loses no work."""

import hashlib
from contextlib import suppress
from typing import Any

from sotu_tui.errors import InputError
from sotu_tui.files.documents import check_format_version, dump_json, read_document
from sotu_tui.files.writing import locked, write_atomic
from sotu_tui.ui.user_files import FORMAT_VERSION, state_dir
from sotu_tui.workspace.workspace import Workspace

_HISTORY_LENGTH = 200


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

    def place(self, screen: str) -> dict[str, Any]:
        return _table(self.panes, screen)

    def history(self, name: str) -> list[str]:
        """Newest first."""
        saved = _table(self._saved, "history").get(name)
        earlier = [query for query in saved if isinstance(query, str)] if isinstance(saved, list) else []
        return list(dict.fromkeys([*reversed(self._typed.get(name, [])), *earlier]))[:_HISTORY_LENGTH]

    def remember(self, name: str, query: str) -> None:
        if self.history(name)[:1] != [query]:
            self._typed.setdefault(name, []).append(query)

    def save(self) -> None:
        """Queries typed in another workbench meanwhile are kept. A file of a newer release is left alone."""
        if not self._typed and (self.screen, self.panes) == (
            self._saved.get("screen"),
            self._saved.get("panes"),
        ):
            return
        with suppress(InputError, TypeError), locked(self.path, private=True):
            self._saved = self._read()
            history = _table(self._saved, "history") | {name: self.history(name) for name in self._typed}
            saved = {"screen": self.screen, "panes": dict(self.panes), "history": history}
            write_atomic(self.path, dump_json({"format_version": FORMAT_VERSION, **saved}), private=True)
            self._saved, self._typed = saved, {}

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
