"""Notices changed files by polling, which also works on network file systems."""

from collections.abc import Iterable
from pathlib import Path

from sotu_tui.files.decoding import stamp
from sotu_tui.workspace.pool import ranking_files

__all__ = ["Watcher", "ranking_files"]


class Watcher:
    def __init__(self) -> None:
        self._seen: dict[Path, object] | None = None

    def changed(self, paths: Iterable[Path | None]) -> bool:
        """True the first time, and whenever a file differs from the last call. A new path is only noted."""
        before = self._seen
        self._seen = {path: stamp(path) for path in paths if path is not None}
        return before is None or any(before.get(path, state) != state for path, state in self._seen.items())

    def forget(self) -> None:
        self._seen = None
