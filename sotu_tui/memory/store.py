"""The memory on disk. Every change is made under its lock, on its latest content."""

import json
import stat
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sotu_tui.errors import InputError
from sotu_tui.files.decoding import stamp
from sotu_tui.files.limits import MAX_MEMORY_ITEMS, check_count
from sotu_tui.files.roles import Role
from sotu_tui.files.writing import append_line, locked, write_atomic
from sotu_tui.memory.formats import read_memory
from sotu_tui.memory.items import MemoryItem
from sotu_tui.memory.lines import MemoryFile, MemoryLine, MemorySource, parse_line
from sotu_tui.memory.records import FIELDS, encode_record, field_of, with_usual_names
from sotu_tui.memory.side_file import SideFile, differences, side_path
from sotu_tui.memory.systems import FieldMap, translated
from sotu_tui.retrievers.records import is_vector

_Edit = Callable[[MemoryLine, MemoryItem, MemoryItem, Path], MemoryLine]


class MemoryStore:
    """Lines that it does not change, readable or not, it writes back byte for byte.

    Another system's file keeps its shape: what it has no place for goes to the side file.
    """

    def __init__(self, path: Path, fields: FieldMap = ()) -> None:
        self.path, self.side_path = path, side_path(path)
        self.is_ours = True
        self._fields = fields
        self._side = SideFile()
        self._stored: dict[str, MemoryItem] = {}  # without the side file's changes
        self.guard = threading.RLock()
        self.by_id: dict[str, MemoryItem] = {}
        # Kept apart, so that a rating never costs a new index. Each tuple is replaced only when it changes.
        self.searchable: tuple[MemoryItem, ...] = ()
        self.ratings: tuple[MemoryItem, ...] = ()
        self._file = MemoryFile([])
        self._warnings: list[str] | None = None
        self._removed: dict[str, MemoryLine] = {}
        self._seen: tuple[object, object] | None = None
        self.refresh()

    def has_changed(self) -> bool:
        """True when someone else wrote the file since it was read. It costs a `stat` of each file."""
        return self._signature() != self._seen

    def refresh(self) -> bool:
        """Read the file again if it changed. If it cannot be read, the last good content stays."""
        with self.guard:
            signature = self._signature()
            if signature == self._seen:
                return False
            file = self._file
            if not self._seen or signature[0] != self._seen[0]:
                source = MemorySource(self.path, file.lines, self._fields)
                file = read_memory(source) if signature[0] else MemoryFile([])
            self._side = SideFile.read(self.side_path) if signature[1] else SideFile()
            self._adopt(file)
            self._seen = signature
            return True

    def warnings(self) -> list[str]:
        with self.guard:
            if self._warnings is None:
                self._warnings = self._file.warnings(self.path)
            return self._warnings

    def lines(self) -> Sequence[MemoryLine]:
        """In our own format, whatever the file's is."""
        kept = {line.item.id: line for line in self._file.lines if line.item and line.is_ours}
        return [
            line if (line := kept.get(name)) and line.item == item else _new_line(item)
            for name, item in self.by_id.items()
        ]

    def is_beside(self, memory_id: str) -> bool:
        """Whether the side file holds the item, an edit of it, or its deletion."""
        side = self._side
        return memory_id in side.added or memory_id in side.edited or memory_id in side.deleted

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Hold the file, freshly read. Decide what to write inside this, and write it with `commit`."""
        with locked(self.path, private=True), self.guard:  # so searches go on while it waits
            self.refresh()
            yield

    def commit(self, put: Sequence[MemoryItem] = (), remove: Collection[str] = ()) -> None:
        """Add or replace items and remove others."""
        with self.changing():
            count = len(self.by_id) + sum(item.id not in self.by_id for item in put)
            check_count(count, MAX_MEMORY_ITEMS, "memory items", path=self.path)
            if self.is_ours:
                self._write(put, remove)
            elif self._file.is_writable:
                self._write_what_fits(put, remove)
            if self.is_ours and not any(map(self.is_beside, [*(item.id for item in put), *remove])):
                return
            side = self._side.changed(self._stored, put, remove)
            if side != self._side:
                side.write(self.side_path)
                self._side, self._seen = side, self._signature()
                self._adopt(self._file)

    def _write(self, put: Sequence[MemoryItem], remove: Collection[str]) -> None:
        new = [self._line_for(item) for item in put if item.id not in self._stored]
        if len(new) == len(put) == 1 and not remove and self._file.is_plain_utf8:
            self._append(new[0])
        elif put or remove:
            self._replace([*self._rewritten({item.id: item for item in put}, set(remove), _edited), *new])

    def _write_what_fits(self, put: Sequence[MemoryItem], remove: Collection[str]) -> None:
        """Another system's line can be deleted and put back, and take a new text under the key it has."""
        back = [
            self._removed[item.id] for item in put if item.id in self._removed.keys() - self._stored.keys()
        ]
        edits = {} if self._fields else {item.id: item for item in put}
        lines = [*self._rewritten(edits, set(remove), _with_new_text), *back]
        if lines != self._file.lines:
            self._replace(lines)

    def _replace(self, lines: list[MemoryLine]) -> None:
        content = b"".join(line.data + b"\n" for line in lines)
        write_atomic(self.path, content, Role.MEMORY, private=self.is_ours)
        self._adopt(MemoryFile(lines))
        self._seen = self._signature()

    def _line_for(self, item: MemoryItem) -> MemoryLine:
        """An item that is put back gets its old line, with any fields that we do not know."""
        removed = self._removed.get(item.id)
        return removed if removed and removed.item == item else _new_line(item)

    def _append(self, line: MemoryLine) -> None:
        append_line(self.path, line.data, Role.MEMORY, private=True)
        self._seen = self._signature()
        self._file.lines.append(line)
        if (item := line.item) is not None:
            self.by_id[item.id] = self._stored[item.id] = item
            if item.is_evidence_feedback:
                self.ratings += (item,)
            else:
                self.searchable += (item,)

    def _rewritten(self, put: dict[str, MemoryItem], remove: set[str], edit: _Edit) -> Iterator[MemoryLine]:
        for line in self._file.lines:
            item = line.item
            if item is None or not (item.id in put or item.id in remove):
                yield line
            elif item.id in remove:
                self._removed[item.id] = line
            else:
                yield edit(line, item, put[item.id], self.path) if item is self._stored[item.id] else line

    def _adopt(self, file: MemoryFile) -> None:
        if file is not self._file:
            self._stored = {line.item.id: line.item for line in file.lines if line.item}
            self._file, self._warnings, self.is_ours = file, None, file.is_ours
        self.by_id = self._side.laid_over(self._stored, self.side_path)
        ratings = tuple(item for item in self.by_id.values() if item.is_evidence_feedback)
        searchable = tuple(self.by_id.values())
        if ratings:
            searchable = tuple(item for item in searchable if not item.is_evidence_feedback)
        if ratings != self.ratings:
            self.ratings = ratings
        if searchable != self.searchable:
            self.searchable = searchable

    def _signature(self) -> tuple[object, object]:
        return self._own_signature(), stamp(self.side_path)

    def _own_signature(self) -> object:
        try:
            status = self.path.stat()
        except (FileNotFoundError, NotADirectoryError):
            return ()
        except OSError as error:
            problem = f"Cannot read the file: {error.strerror}"
            raise InputError(problem, path=self.path, mend="Check the path and its permissions") from None
        if stat.S_ISDIR(status.st_mode):
            return stamp(self.path)
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _new_line(item: MemoryItem) -> MemoryLine:
    return parse_line(encode_record(item.to_record()))


def _record_of(line: MemoryLine, item: MemoryItem, path: Path) -> dict[str, Any]:
    try:
        record: dict[str, Any] = json.loads(line.data.decode())
    except UnicodeDecodeError:
        problem = f"The item '{item.id}' is not UTF-8, and saving it could corrupt its text"
        raise InputError(problem, path=path, mend="Name its encoding, as in --encoding cp1252") from None
    return record


def _with_new_text(line: MemoryLine, before: MemoryItem, after: MemoryItem, path: Path) -> MemoryLine:
    """A record with a hash or an embedding of its text is left alone, as that would no longer be true."""
    record = _record_of(line, before, path)
    keys = {field_of(key): key for key in reversed(record)}
    if "id" not in keys or translated(record) or any(map(is_vector, record)):
        return line
    changed = differences(before, after)
    texts = {keys[name]: changed[name] for name in ("title", "content") if name in keys and name in changed}
    return parse_line(encode_record(record | texts)) if texts else line


def _edited(line: MemoryLine, before: MemoryItem, after: MemoryItem, path: Path) -> MemoryLine:
    """Only the fields that differ are touched, so that unknown ones and their order survive."""
    record = with_usual_names(_record_of(line, before, path))
    old, new = before.to_record(), after.to_record()
    for name in sorted(FIELDS):
        if name not in new and name in old:
            record.pop(name, None)
        elif name == "id" or new.get(name) != old.get(name):
            record[name] = new[name]
    return parse_line(encode_record(record))
