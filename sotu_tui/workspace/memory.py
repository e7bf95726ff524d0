"""A workspace's memory: one open copy for all who ask, and whatever ranks it."""

import threading
from functools import lru_cache
from pathlib import Path

from sotu_tui.career.memory import CareerMemory
from sotu_tui.errors import InputError
from sotu_tui.memory.ranker import MemoryRanker
from sotu_tui.memory.settings import MemorySettings
from sotu_tui.workspace.settings import Settings
from sotu_tui.workspace.workspace import Workspace

_opening = threading.Lock()
_open_file = lru_cache(maxsize=2)(CareerMemory)


def open_workspace_memory(workspace: Workspace, *, must_exist: bool = False) -> CareerMemory:
    """`must_exist` refuses a file that the user named and that is not there; a workspace's own may be new."""
    path = memory_path(workspace)
    if must_exist and workspace.sources.memory and not path.exists():
        raise InputError("No such file", path=path, mend="Check the path, or start it with 'sotu memory add'")
    with _opening:
        given = workspace.settings.memory
        memory = _open_file(path.absolute(), MemorySettings(career=given.career, fields=given.fields))
    memory.store.refresh()
    for warning in memory.warnings:
        workspace.notify_once(warning)
    return memory


def open_memory_ranker(workspace: Workspace, settings: Settings) -> MemoryRanker:
    return open_workspace_memory(workspace, must_exist=True).ranker(settings.memory, settings.semantic)


def memory_path(workspace: Workspace) -> Path:
    if workspace.memory_path is None:
        raise InputError("There is no memory file", mend="Name it with --memory FILE")
    return workspace.memory_path
