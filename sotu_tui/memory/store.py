"""The memory file on disk. Every change is made under its lock, on its latest content."""

import json
import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from sotu_tui.errors import InputError
from sotu_tui.files.limits import MAX_MEMORY_ITEMS, check_count
from sotu_tui.files.roles import Role
from sotu_tui.files.writing import append_line, locked, write_atomic
from sotu_tui.memory.formats import read_memory
from sotu_tui.memory.items import MemoryItem
from sotu_tui.memory.lines import MemoryFile, MemoryLine, MemorySource, parse_line
from sotu_tui.memory.records import FIELDS, encode_record, with_usual_names


class MemoryStore:
    """Lines that it does not change, readable or not, it writes back byte for byte."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.guard = threading.RLock()
        self.by_id: dict[str, MemoryItem] = {}
        # Kept apart, so that a rating never costs a new index. Each tuple is replaced only when it changes.
        self.searchable: tuple[MemoryItem, ...] = ()
        self.ratings: tuple[MemoryItem, ...] = ()
        self._file = MemoryFile([])
        self._warnings: list[str] | None = None
        self._removed: dict[str, MemoryLine] = {}
        self._seen: tuple[int, ...] | None = None
        self.refresh()

    def has_changed(self) -> bool:
        """True when someone else wrote the file since it was read. It costs one `stat`."""
        return self._signature() != self._seen

    def refresh(self) -> bool:
        """Read the file again if it changed. If it cannot be read, the last good content stays."""
        with self.guard:
            signature = self._signature()
            if signature == self._seen:
                return False
            source = MemorySource(self.path, self._file.lines)
            self._adopt(read_memory(source) if signature else MemoryFile([]))
            self._seen = signature
            return True

    def warnings(self) -> list[str]:
        with self.guard:
            if self._warnings is None:
                self._warnings = self._file.warnings(self.path)
            return self._warnings

    def lines(self) -> Sequence[MemoryLine]:
        return self._file.lines

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Hold the file, freshly read. Decide what to write inside this, and write it with `commit`."""
        with locked(self.path, private=True), self.guard:  # so searches go on while it waits
            self.refresh()
            if not self._file.is_writable:
                mend = "Copy it into a memory with 'sotu memory import', and change that"
                raise InputError("This is an export, which can only be read", path=self.path, mend=mend)
            yield

    def commit(self, put: Sequence[MemoryItem] = (), remove: Collection[str] = ()) -> None:
        """Add or replace items and remove others: all of it, or nothing."""
        with self.changing():
            new = [self._line_for(item) for item in put if item.id not in self.by_id]
            check_count(len(self.by_id) + len(new), MAX_MEMORY_ITEMS, "memory items", path=self.path)
            if len(new) == len(put) == 1 and not remove and self._file.is_plain_utf8:
                self._append(new[0])
            elif put or remove:
                lines = [*self._rewritten({item.id: item for item in put}, set(remove)), *new]
                write_atomic(
                    self.path, b"".join(line.data + b"\n" for line in lines), Role.MEMORY, private=True
                )
                self._adopt(MemoryFile(lines))
                self._seen = self._signature()

    def _line_for(self, item: MemoryItem) -> MemoryLine:
        """An item that is put back gets its old line, with any fields that we do not know."""
        removed = self._removed.get(item.id)
        return removed if removed and removed.item == item else parse_line(encode_record(item.to_record()))

    def _append(self, line: MemoryLine) -> None:
        append_line(self.path, line.data, Role.MEMORY, private=True)
        self._seen = self._signature()
        self._file.lines.append(line)
        if (item := line.item) is not None:
            self.by_id[item.id] = item
            if item.is_evidence_feedback:
                self.ratings += (item,)
            else:
                self.searchable += (item,)

    def _rewritten(self, put: dict[str, MemoryItem], remove: set[str]) -> Iterator[MemoryLine]:
        for line in self._file.lines:
            item = line.item
            if item is None or not (item.id in put or item.id in remove):
                yield line
            elif item.id in remove:
                self._removed[item.id] = line
            else:
                yield (
                    _edited(line.data, item, put[item.id], self.path) if item is self.by_id[item.id] else line
                )

    def _adopt(self, file: MemoryFile) -> None:
        self._file, self._warnings = file, None
        self.by_id = {line.item.id: line.item for line in file.lines if line.item}
        ratings = tuple(item for item in self.by_id.values() if item.is_evidence_feedback)
        searchable = tuple(item for item in self.by_id.values() if not item.is_evidence_feedback)
        if ratings != self.ratings:
            self.ratings = ratings
        if searchable != self.searchable:
            self.searchable = searchable

    def _signature(self) -> tuple[int, ...]:
        try:
            status = self.path.stat()
        except (FileNotFoundError, NotADirectoryError):
            return ()
        except OSError as error:
            problem = f"Cannot read the file: {error.strerror}"
            raise InputError(problem, path=self.path, mend="Check the path and its permissions") from None
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _edited(data: bytes, before: MemoryItem, after: MemoryItem, path: Path) -> MemoryLine:
    """Only the fields that differ are touched, so that unknown ones and their order survive."""
    try:
        record = with_usual_names(json.loads(data.decode()))
    except UnicodeDecodeError:
        problem = f"The item '{before.id}' is not UTF-8, and saving it would make a guess permanent"
        raise InputError(problem, path=path, mend="Name its encoding, as in --encoding cp1252") from None
    old, new = before.to_record(), after.to_record()
    for name in sorted(FIELDS):
        if name not in new and name in old:
            del record[name]
        elif name == "id" or new.get(name) != old.get(name):
            record[name] = new[name]
    return parse_line(encode_record(record))
