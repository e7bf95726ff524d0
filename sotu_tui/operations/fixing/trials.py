"""The retrievers that edits are tried on. A user's own takes long to start, so the last few stay running."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from sotu_tui.errors import InputError
from sotu_tui.retrievers.base import Retriever
from sotu_tui.subjects import Subject
from sotu_tui.workspace.assembly import open_retriever
from sotu_tui.workspace.overlay import Edit
from sotu_tui.workspace.workspace import Workspace

_MOST_IDLE = 3


class Trials:
    def __init__(self, workspace: Workspace, subject: Subject) -> None:
        self._workspace, self._subject = workspace, subject
        self._lock = threading.Lock()
        self._opening = threading.Lock()
        self._current: Retriever | None = None
        self._idle: dict[tuple[Edit, ...], Retriever] = {}
        self._is_closed = False

    @property
    def current(self) -> Retriever:
        """Under the accepted edits alone."""
        with self._opening:
            if self._current is None:
                self._current = self._open(())
            return self._current

    @contextmanager
    def under(self, edits: Sequence[Edit]) -> Iterator[Retriever]:
        """While it is in use it is not among the idle ones, so no other thread can end it."""
        key = tuple(edits)
        if not key:
            yield self.current
            return
        with self._lock:
            retriever = self._idle.pop(key, None)
        retriever = retriever or self._open(key)
        try:
            yield retriever
        finally:
            with self._lock:
                spare = [self._idle.pop(key)] if key in self._idle else []
                self._idle[key] = retriever
                while len(self._idle) > (0 if self._is_closed else _MOST_IDLE):
                    spare.append(self._idle.pop(next(iter(self._idle))))
            for each in spare:
                each.close()

    def close(self) -> None:
        with self._opening, self._lock:
            self._is_closed, idle, self._idle = True, self._idle, {}
        for retriever in filter(None, (self._current, *idle.values())):
            retriever.close()

    def _open(self, edits: Sequence[Edit]) -> Retriever:
        if self._is_closed:
            raise InputError("The files changed while the edit was measured", mend="Try it again")
        # Confidence changes an offer only where low confidence empties it.
        empties = self._workspace.settings.discovery.low_confidence_offer == "empty"
        return open_retriever(self._workspace, self._subject, edits, calibrated=empties)
