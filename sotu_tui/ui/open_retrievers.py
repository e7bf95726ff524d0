"""One retriever a subject for all screens, so that a user's own is started once and always closed."""

import threading

from sotu_tui.retrievers.base import Retriever
from sotu_tui.ui.watching import Watcher, ranking_files
from sotu_tui.workspace.assembly import open_retriever
from sotu_tui.workspace.workspace import Subject, Workspace


class OpenRetrievers:
    def __init__(self) -> None:
        self._open: dict[Subject, tuple[Workspace, Watcher, Retriever]] = {}
        self._locks = {"tools": threading.Lock(), "memory": threading.Lock()}

    def get(self, workspace: Workspace, subject: Subject) -> Retriever:
        """Opened again when its files have changed. If that fails, the last good one stays open."""
        with self._locks[subject]:
            files = ranking_files(workspace, subject)
            last = self._open.get(subject)
            if last and last[0] is workspace and not last[1].changed(files):
                return last[2]
            if last:
                last[1].forget()
            watcher = Watcher()
            watcher.changed(files)
            retriever = open_retriever(workspace, subject)
            self._open[subject] = (workspace, watcher, retriever)
            if last and last[2] is not retriever:
                last[2].close()
            return retriever

    def close(self) -> None:
        opened, self._open = self._open, {}
        for _, _, retriever in opened.values():
            retriever.close()
