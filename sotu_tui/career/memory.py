"""A career memory: it has a profile beside it, and holds each job once."""

from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from sotu_tui.career.identity import Opportunities
from sotu_tui.career.profile import PROFILE_FILE
from sotu_tui.files.decoding import StrPath
from sotu_tui.files.models import validate
from sotu_tui.memory.items import MemoryItem
from sotu_tui.memory.memory import Memory
from sotu_tui.memory.settings import MemorySettings


class CareerMemory(Memory):
    @property
    def profile_path(self) -> Path:
        return self.path.parent / PROFILE_FILE

    def _merged(self, item: MemoryItem, now: datetime) -> MemoryItem:
        return Opportunities(self.store.searchable).capture(item, now) if item.kind == "opportunity" else item


def open_memory(path: StrPath, settings: Mapping[str, Any] | None = None) -> CareerMemory:
    """Open a memory file. One that does not exist is empty, and the first change creates it.

    `settings` takes the keys of `[memory]` in `sotu.toml`: `{"weights": {"recency": 0}}`.
    """
    return CareerMemory(Path(path), validate(MemorySettings, settings or {}, field="settings"))
