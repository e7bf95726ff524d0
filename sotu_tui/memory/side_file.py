"""Ratings and edits of a memory that is another system's. They are kept beside it, and laid over it."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from sotu_tui.errors import InputError
from sotu_tui.files.documents import check_format_version, dump_json, read_document
from sotu_tui.files.models import validate
from sotu_tui.files.roles import Role
from sotu_tui.files.writing import write_atomic
from sotu_tui.memory.items import MemoryItem
from sotu_tui.memory.records import item_from_record

FORMAT_VERSION = 1


def side_path(memory_path: Path) -> Path:
    named = memory_path if memory_path.name not in ("", "..") else memory_path.resolve()
    return named.with_name(f"{named.name}.sotu.json")


class SideFile(BaseModel):
    """An edit holds only the fields that differ, so that the system's later changes to others show."""

    model_config = ConfigDict(defer_build=True)

    format_version: int = FORMAT_VERSION
    added: dict[str, dict[str, Any]] = {}
    edited: dict[str, dict[str, Any]] = {}
    deleted: list[str] = []

    @classmethod
    def read(cls, path: Path) -> "SideFile":
        data = read_document(path).value
        if isinstance(data, dict):
            check_format_version(data, FORMAT_VERSION, path=path)
        return validate(cls, data, path=path)

    def write(self, path: Path) -> None:
        write_atomic(path, dump_json(self.model_dump()), Role.MEMORY_EDITS, private=True)

    def laid_over(self, stored: Mapping[str, MemoryItem], path: Path) -> dict[str, MemoryItem]:
        items = dict(stored)
        edited = {name: stored[name].to_record() | own for name, own in self.edited.items() if name in stored}
        for name, record in (edited | self.added).items():
            try:
                items[name] = item_from_record(record | {"id": name}, lambda _: None)
            except InputError as error:
                raise InputError(error.problem, path=path, field=name, mend=error.mend) from None
        for name in self.deleted:
            items.pop(name, None)
        return items

    def changed(
        self, stored: Mapping[str, MemoryItem], put: Iterable[MemoryItem], remove: Iterable[str]
    ) -> "SideFile":
        added, edited, deleted = dict(self.added), dict(self.edited), dict.fromkeys(self.deleted)
        for name in remove:
            added.pop(name, None)
            edited.pop(name, None)
            deleted |= {name: None} if name in stored else {}
        for item in put:
            deleted.pop(item.id, None)
            if item.id in stored:
                added.pop(item.id, None)
                edited[item.id] = differences(stored[item.id], item)
            else:
                added[item.id] = item.to_record()
        return SideFile(added=added, edited={k: own for k, own in edited.items() if own}, deleted=[*deleted])


def differences(before: MemoryItem, after: MemoryItem) -> dict[str, Any]:
    """The dates stay the system's own, since they say which of two facts is the newer."""
    old, new = before.to_record(), after.to_record()
    names = sorted((old.keys() | new.keys()) - {"created_at", "updated_at"})
    return {name: new.get(name) for name in names if old.get(name) != new.get(name)}
