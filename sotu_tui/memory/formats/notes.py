"""A folder of Markdown notes: an item a file, with its front matter as metadata."""

import re
from pathlib import Path
from typing import Any

from sotu_tui.errors import InputError
from sotu_tui.files.decoding import read_text
from sotu_tui.files.folders import note_files
from sotu_tui.memory.lines import MemoryFile, MemorySource, read_only

_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_HEADING = re.compile(r"\A#{1,6}[ \t]+(.+)")
_DAY = re.compile(r"(?<!\d)(?:19|20)\d\d-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])(?!\d)")
_DATES = {
    "created_at": ("created_at", "created", "date"),
    "updated_at": ("updated_at", "updated", "modified"),
}


def recognises(source: MemorySource) -> bool:
    return source.folder is not None


def read(source: MemorySource) -> MemoryFile:
    folder, records = source.folder or Path(), []
    for path in note_files(folder):
        name = path.relative_to(folder).as_posix()
        try:
            text = read_text(path, allow_empty=True, warn=source.warnings.append)
        except InputError as error:
            source.warn(f"skipped. {error.problem}.", name)
            continue
        if text.strip():
            records.append(_record(name, text.replace("\r\n", "\n"), source))
    if not records:
        mend = "Name a memory file, or a folder of .md files"
        raise InputError("This folder holds no Markdown note", path=source.path, mend=mend)
    return read_only(records, source)


def _record(name: str, text: str, source: MemorySource) -> dict[str, Any]:
    own: dict[str, Any] = {}
    if found := _FRONT_MATTER.match(text):
        from sotu_tui.files.yaml_text import parse_yaml

        try:
            if isinstance(value := parse_yaml(found[1]), dict):
                own, text = value, text[found.end() :]
        except InputError:
            source.warn("its front matter is not valid YAML, and is read as text.", name)
    text, path = text.strip(), Path(name)
    title = _take(own, "title")
    if not title and (heading := _HEADING.match(text)):
        title, text = heading[1].strip(" #"), text[heading.end() :].strip()
    dates = {field: _take(own, *keys) for field, keys in _DATES.items()}
    if not dates["created_at"] and (day := _DAY.search(name)):
        dates["created_at"] = day[0]
    return {
        "id": _take(own, "id") or name,
        "kind": _take(own, "kind", "type"),
        "title": title or _take(own, "name") or path.stem,
        "content": text,
        "source": name,
        "tags": own.pop("tags") if isinstance(own.get("tags"), str | list) else None,
        **dates,
        "metadata": ({"folder": path.parent.as_posix()} if path.parent.name else {}) | own,
    }


def _take(own: dict[str, Any], *keys: str) -> Any:
    return next((own.pop(key) for key in keys if isinstance(own.get(key), str | int | float)), None)
