"""Notices changed files by polling, which also works on network file systems."""

from collections.abc import Iterable
from pathlib import Path

from sotu_tui.files.decoding import stamp

Stamps = dict[Path, object]


def stamps(paths: Iterable[Path | None]) -> Stamps:
    return {path: stamp(path) for path in paths if path is not None}


class Watcher:
    def __init__(self, seen: Stamps | None = None) -> None:
        self.seen = seen

    def differs(self, now: Stamps) -> bool:
        """True the first time, and whenever a file differs from the last call. A new path is only noted."""
        before, self.seen = self.seen, now
        return before is None or any(before.get(path, state) != state for path, state in now.items())

    def forget(self) -> None:
        self.seen = None
