"""The open retrievers of a long-lived program. A user's own is started once, shared, and always ended."""

import threading
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from sotu_tui.errors import InputError
from sotu_tui.files.decoding import stamp
from sotu_tui.retrievers.base import Answer, Explanation, Ranking, Request, Retriever, Wrapper
from sotu_tui.retrievers.rankers import RANKERS
from sotu_tui.subjects import Subject
from sotu_tui.workspace.assembly import calibration_path, open_retriever
from sotu_tui.workspace.settings import with_value
from sotu_tui.workspace.workspace import Workspace


class Handle(Wrapper):
    """Goes on answering when the pool restarts or replaces its retriever. Closing it does nothing."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._open: Callable[[], Retriever] | None = None
        self._version: object = None
        self._is_stopped = self._is_released = False

    def rank(self, request: Request) -> Ranking:
        return self.answer(request).ranking

    def answer(self, request: Request) -> Answer:
        """A call that was cut short by a restart is made again."""
        retriever = self._running()
        answer = retriever.answer(request)
        return answer if self._running() is retriever else self.answer(request)

    def explain(self, request: Request, name: str) -> Explanation:
        return self._running().explain(request, name)

    def _running(self) -> Retriever:
        if self._is_stopped:
            with self._lock:
                if self._is_stopped and self._open and not self._is_released:
                    self._update(self._open, self._version)
        return self.inner

    def _update(self, open_anew: Callable[[], Retriever], version: object) -> None:
        """If opening fails, the last good retriever stays."""
        with self._lock:
            if self._is_stopped or version != self._version:
                replaced = self.inner if self._open else None
                self.wrap(open_anew())
                self._open, self._version, self._is_stopped = open_anew, version, False
                if replaced is not None:
                    replaced.close()
                if self._is_released:  # while it was being opened
                    self.inner.close()

    def _stop(self) -> None:
        """Never waits for the lock, which is held while a large catalog is read."""
        if self._open:
            running = self.inner
            self._is_stopped = True
            running.close()


class RetrieverPool:
    """Nobody else closes a retriever that came from here."""

    def __init__(self) -> None:
        self._handles: dict[tuple[Subject, Hashable], Handle] = {}

    def get(self, workspace: Workspace, subject: Subject, ranker: str = "") -> Retriever:
        """The same handle each time; its retriever is replaced when its settings or files have changed.

        `ranker` takes the place of the workspace's own: a built-in name, or a spec that the user typed.
        """
        # A report is replayed under the ranker that it records, beside the screens that use the workspace's.
        use = (ranker, workspace.sources, workspace.ranker_settings(subject).ranker)
        handle = self._handles.setdefault((subject, use), Handle())
        ranked = with_retriever(workspace, subject, ranker) if ranker else workspace
        stamps = {path: stamp(path) for path in ranking_files(ranked, subject) if path}
        handle._update(partial(open_retriever, ranked, subject), (ranked.settings, stamps))
        return handle

    def restart(self, subject: Subject) -> None:
        """End the user's own systems, whose code may have changed. The next request starts them again."""
        for (about, _), handle in list(self._handles.items()):
            if about == subject and handle._open and not handle.can.answer_cheaply:
                handle._stop()

    def release(self, retriever: Retriever) -> None:
        """End one that is no longer wanted, without waiting for it to exit. `get` then gives a new handle."""
        for key, handle in list(self._handles.items()):
            if handle is retriever:
                self._handles.pop(key)._is_released = True
                threading.Thread(target=handle._stop).start()

    def close(self) -> None:
        handles, self._handles = self._handles, {}
        for handle in list(handles.values()):
            handle._is_released = True
            handle._stop()


def ranking_files(workspace: Workspace, subject: Subject) -> list[Path | None]:
    """The files that decide how a subject is ranked, `sotu.toml` aside."""
    files = [*workspace.source_paths(subject), workspace.overlay_path, workspace.files[subject].run]
    files += [calibration_path(workspace, subject)]
    if subject.keeps_edits_beside:
        from sotu_tui.memory.side_file import side_path

        files += map(side_path, workspace.source_paths(subject))
    if "example" in subject.edit_kinds:
        files.append(workspace.examples_path)
    if workspace.retriever_settings(subject).spec:
        from sotu_tui.workspace.trust_actions import retriever_scripts

        with suppress(InputError):  # opening the retriever says what is wrong with its spec
            files += retriever_scripts(workspace, subject)
    return files


def with_retriever(workspace: Workspace, subject: Subject, ranker: str) -> Workspace:
    """Under a built-in ranker, or a spec that the user typed, in place of whatever ranks there."""
    outside = subject.retriever_section
    settings = with_value(workspace.settings, f"{outside}.headers", {})  # they were meant for another address
    settings = with_value(settings, f"{outside}.spec", None if ranker in RANKERS else ranker)
    if ranker in RANKERS:
        settings = with_value(settings, f"{subject.section}.ranker", ranker)
    files = replace(workspace.files[subject], run=None, retriever_named_by=None)
    return replace(workspace, settings=settings, files=workspace.files | {subject: files})
