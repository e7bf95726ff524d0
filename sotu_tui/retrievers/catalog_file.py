"""The catalog as a file, for a user's program to index when it starts."""

import tempfile
import threading
from collections.abc import Callable
from pathlib import Path

from sotu_tui.errors import InputError
from sotu_tui.files.documents import dump_json

PLACEHOLDER = "{catalog}"


class CatalogFile:
    """Written on first use, in a private folder that lasts until `remove` or the end of the process."""

    def __init__(self, content: Callable[[], object], *, is_trial: bool) -> None:
        self.is_trial = is_trial  # it holds edits to measure, so a program that ignores it must not answer
        self._content = content
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._lock = threading.Lock()

    def path(self) -> Path:
        with self._lock:
            if self._folder is None:
                try:
                    folder = tempfile.TemporaryDirectory(prefix="sotu-catalog-", ignore_cleanup_errors=True)
                    Path(folder.name, "catalog.json").write_bytes(dump_json(self._content()))
                except OSError as error:
                    problem = f"The catalog cannot be written for the retriever: {error.strerror}"
                    raise InputError(problem, mend="Set TMPDIR to a folder that has room") from None
                self._folder = folder
            return Path(self._folder.name, "catalog.json")

    def remove(self) -> None:
        with self._lock:
            if self._folder is not None:
                self._folder.cleanup()
                self._folder = None
