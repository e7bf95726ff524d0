"""Following a tool's new name in the gold queries, the examples and the overlay, all or none."""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from sotu_tui.discovery.catalog import Catalog
from sotu_tui.errors import InputError
from sotu_tui.evaluation.gold_fields import field_keys
from sotu_tui.evaluation.gold_names import renamed
from sotu_tui.evaluation.gold_reader import load_gold, parse_gold
from sotu_tui.files.decoding import read_bytes
from sotu_tui.files.guard import check_write
from sotu_tui.files.roles import Role
from sotu_tui.files.wording import counted
from sotu_tui.files.writing import keep_previous, locked, write_atomic
from sotu_tui.operations.labels.gold_text import decode_gold, encode_like, open_gold_text
from sotu_tui.operations.labels.known import check_label
from sotu_tui.retrievers.names import ambiguous_names
from sotu_tui.subjects import Subject
from sotu_tui.workspace import overlay
from sotu_tui.workspace.assembly import unedited_catalog
from sotu_tui.workspace.workspace import Workspace

_LABEL_FIELDS = ("tool", "acceptable_tools", "forbidden_tools")


@dataclass(frozen=True, slots=True)
class Renamed:
    queries: dict[Path, int]  # how many changed, in each file where any did
    edits: int

    @property
    def message(self) -> str:
        places = [
            f"{counted(count, 'query', 'queries')} in {path.name}" for path, count in self.queries.items()
        ]
        places += [counted(self.edits, "accepted edit")] * bool(self.edits)
        kept = " Each file's previous copy is beside it." * bool(self.queries)
        return f"Renamed in {' and '.join(places)}.{kept}" if places else "No label or edit uses an old name."

    def to_dict(self) -> dict[str, Any]:
        return {"queries": {str(path): count for path, count in self.queries.items()}, "edits": self.edits}


def rename_tools(workspace: Workspace, new_names: Mapping[str, str]) -> Renamed:
    """`new_names` is by old name. Every file is checked before the first is written."""
    catalog = unedited_catalog(workspace)
    for name in new_names.values():
        check_label(Subject.TOOLS, name, catalog.items, "Import the catalog that has it first")
    wanted = {old: catalog.resolve(new) or new for old, new in new_names.items()}
    in_overlay = _spellings(_names_in_overlay(workspace), wanted, catalog)
    if in_overlay:
        check_write(workspace.overlay_path, Role.OVERLAY)
    with ExitStack() as held:
        contents, counts = {}, {}
        for path in _labelled_files(workspace):
            held.enter_context(locked(path))
            content, count = _rewritten(path, wanted, catalog, workspace.notify_once)
            if count:
                check_write(path, Role.GOLD)
                contents[path], counts[path] = content, count
        for path in contents:
            keep_previous(path)
        changed = overlay.rename_tools(workspace, in_overlay) if in_overlay else 0
        for path, content in contents.items():
            write_atomic(path, content, Role.GOLD)
    return Renamed(counts, changed)


def unresolved_names(workspace: Workspace) -> list[str]:
    """What labels and edits call a tool that is gone, or that could be one of several."""
    catalog = unedited_catalog(workspace)
    labels = {
        name for path in _labelled_files(workspace) for query in load_gold(path) for name in query.labels
    }
    return sorted(name for name in labels | _names_in_overlay(workspace) if not catalog.resolve(name))


def _labelled_files(workspace: Workspace) -> Iterable[Path]:
    named = (workspace.gold_path(Subject.TOOLS), workspace.examples_path)
    return {path.resolve(): path for path in named if path and path.exists()}.values()


def _names_in_overlay(workspace: Workspace) -> set[str]:
    edits = [edit for edit in overlay.read_edits(workspace.overlay_path) if edit.kind != "weight"]
    return {edit.target for edit in edits} | {str(edit.value) for edit in edits if edit.kind == "companion"}


def _spellings(names: set[str], wanted: Mapping[str, str], catalog: Catalog) -> dict[str, str]:
    """The old names, and also their qualified forms where those no longer mean any tool."""
    former = Catalog(replace(catalog[new], name=old, former_names=()) for old, new in wanted.items())
    ambiguous = ambiguous_names(names, catalog.items)
    meant = {
        name: name if name in wanted else former.resolve(name)
        for name in names
        if name in wanted or not (catalog.resolve(name) or name in ambiguous)
    }
    return {name: wanted[old] for name, old in meant.items() if old and wanted[old] != name}


def _rewritten(
    path: Path, wanted: Mapping[str, str], catalog: Catalog, warn: Callable[[str], None]
) -> tuple[bytes, int]:
    """The file's new content, which reads back as the same queries but for the names, and how many change."""
    original = read_bytes(path)
    text = decode_gold(original, path=path, warn=warn)
    before = parse_gold(text, path=path).queries
    names = _spellings({name for query in before for name in query.labels}, wanted, catalog)
    after = [renamed(query, names) for query in before]
    if not (count := sum(any(name in names for name in query.labels) for query in before)):
        return original, 0
    # A format without rows that we can rewrite has its names replaced wherever they stand.
    for rewrite in (partial(_replaced_in_rows, path=path), _replaced):
        with suppress(InputError):
            if list(parse_gold(result := rewrite(text, names), path=path)) == after:
                return encode_like(original, result, path=path), count
    problem = "Nothing was written: the names cannot be changed safely in this file"
    raise InputError(problem, path=path, mend="Edit it by hand, or convert it to JSON or CSV")


def _replaced_in_rows(text: str, names: Mapping[str, str], path: Path) -> str:
    rows, changes = open_gold_text(text, path), []
    for record in rows.records:
        keys = [key for field, key in field_keys(record.fields).items() if field in _LABEL_FIELDS]
        row = record.fields | {key: _label(record.fields[key], names) for key in keys}
        if row != record.fields:
            changes.append((record, [row]))
    return rows.replaced(changes)


def _label(value: Any, names: Mapping[str, str]) -> Any:
    if isinstance(value, list):
        return [_label(each, names) for each in value]
    if isinstance(value, dict) and "name" in value:
        return value | {"name": _label(value["name"], names)}
    return names.get(value) or _replaced(value, names) if isinstance(value, str) else value


def _replaced(text: str, names: Mapping[str, str]) -> str:
    return _whole_names(names).sub(lambda found: names[found[0]], text)


def _whole_names(names: Iterable[str]) -> re.Pattern[str]:
    longest_first = sorted(names, key=len, reverse=True)
    return re.compile(rf"(?<![\w./-])(?:{'|'.join(map(re.escape, longest_first))})(?![\w./-])")
