"""The retrievers in use, shared by the screens, so that a user's own is started once and always closed."""

import threading
from dataclasses import dataclass, field, replace
from typing import get_args

from sotu_tui.discovery.settings import RankerName
from sotu_tui.retrievers.base import Retriever
from sotu_tui.subjects import Subject
from sotu_tui.ui.watching import Watcher, ranking_files
from sotu_tui.workspace.assembly import open_retriever
from sotu_tui.workspace.settings import with_value
from sotu_tui.workspace.workspace import Workspace

BUILT_IN_RANKERS: tuple[str, ...] = get_args(RankerName)


@dataclass
class _Slot:
    lock: threading.Lock = field(default_factory=threading.Lock)
    watcher: Watcher = field(default_factory=Watcher)
    workspace: Workspace | None = None
    retriever: Retriever | None = None


class OpenRetrievers:
    def __init__(self) -> None:
        self._slots: dict[tuple[Subject, str], _Slot] = {}

    def get(self, workspace: Workspace, subject: Subject, ranker: str = "") -> Retriever:
        """Opened again when its files have changed; if that fails, the last good one stays open.

        `ranker` ranks tools in place of the workspace's own: a built-in name, or a spec that the user typed.
        """
        slot = self._slots.setdefault((subject, ranker), _Slot())
        with slot.lock:
            changed = slot.watcher.changed(ranking_files(workspace, subject))
            if slot.retriever is None or changed or slot.workspace is not workspace:
                slot.workspace = None
                opened = open_retriever(_ranked_by(workspace, ranker) if ranker else workspace, subject)
                if slot.retriever is not None and slot.retriever is not opened:
                    slot.retriever.close()
                slot.workspace, slot.retriever = workspace, opened
            return slot.retriever

    def close(self) -> None:
        slots, self._slots = self._slots, {}
        for slot in slots.values():
            if slot.retriever is not None:
                slot.retriever.close()


def _ranked_by(workspace: Workspace, ranker: str) -> Workspace:
    settings = with_value(workspace.settings, "retriever.headers", {})  # they were meant for another address
    if ranker in BUILT_IN_RANKERS:
        settings = with_value(with_value(settings, "retriever.spec", None), "discovery.ranker", ranker)
    else:
        settings = with_value(settings, "retriever.spec", ranker)
    tools = replace(workspace.files[Subject.TOOLS], run=None, retriever_named_by=None)
    return replace(workspace, settings=settings, files=workspace.files | {Subject.TOOLS: tools})
