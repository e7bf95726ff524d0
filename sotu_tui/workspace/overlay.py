"""Accepted edits, in a small text file fit for review. An imported catalog is never rewritten."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Literal, Self

from pydantic import model_validator

from sotu_tui.errors import InputError
from sotu_tui.files.decoding import read_to_rewrite, stamp
from sotu_tui.files.documents import check_format_version
from sotu_tui.files.guard import check_write
from sotu_tui.files.models import SettingsModel, validate
from sotu_tui.files.roles import Role
from sotu_tui.files.toml_files import read_toml
from sotu_tui.files.writing import locked, write_atomic
from sotu_tui.subjects import Subject
from sotu_tui.workspace.settings import Settings, with_value
from sotu_tui.workspace.workspace import Workspace

FORMAT_VERSION = 2
# A file keeps version 1 until it needs more, so that a team's older copies of sotu go on reading it.
_FIRST_KINDS = ("alias", "example", "weight")
_VERSION_LINE = re.compile(r"(?m)^([ \t]*format_version[ \t]*=[ \t]*)1\b")
# An overlay is shared and merged without a thought, so it may move weights and nothing else.
_WEIGHT_SECTIONS = tuple(f"{subject.weights_section}." for subject in Subject)
_HEADER = """# Edits accepted in sotu, laid over the catalog and the settings in this order.
format_version = 1
"""

ToolEditKind = Literal["alias", "example", "description", "companion"]
EditKind = Literal[ToolEditKind, "weight"]


class Edit(SettingsModel):
    kind: EditKind
    target: str  # a tool's name, or a weight's dotted name such as `discovery.weights.name`
    value: float | str  # the new weight or description, the text to add, or the companion's name
    original: str | None = None  # the catalog's own description, when this one was written to replace it
    query_id: str | None = None  # the gold query that the edit came from, which has now leaked
    query: str | None = None
    batch: int = 0  # edits accepted together share a number, and are undone together

    @model_validator(mode="after")
    def _check_value(self) -> Self:
        if self.kind != "weight":
            if not isinstance(self.value, str) or not self.value.strip():
                raise ValueError(f"An edit of the kind '{self.kind}' needs some text as its value")
        elif isinstance(self.value, str):
            raise ValueError("A weight needs a number as its value")
        elif not self.target.startswith(_WEIGHT_SECTIONS):
            raise ValueError(f"A weight's name starts with {' or '.join(_WEIGHT_SECTIONS)}")
        return self


class _Overlay(SettingsModel):
    format_version: int = FORMAT_VERSION
    edit: tuple[Edit, ...] = ()


def read_edits(path: Path) -> tuple[Edit, ...]:
    return _parse_edits(path, stamp(path)) if path.exists() else ()


@lru_cache(maxsize=2)
def _parse_edits(path: Path, version: object) -> tuple[Edit, ...]:
    """Cached, because each trial of an edit builds a ranker anew."""
    data = read_toml(path)
    check_format_version(data, FORMAT_VERSION, path=path)
    return validate(_Overlay, data, path=path).edit


def accept(workspace: Workspace, edits: Sequence[Edit]) -> int:
    """Add the edits as one batch, and return its number."""
    path = workspace.overlay_path
    apply_weights(workspace.settings, edits)  # an edit that cannot apply is never stored
    check_write(path, Role.OVERLAY)  # before its folder is made
    workspace.before_write(path)
    with locked(path):
        batch = 1 + max((edit.batch for edit in read_edits(path)), default=0)
        text = read_to_rewrite(path).strip() or _HEADER
        if any(edit.kind not in _FIRST_KINDS for edit in edits):
            text = _VERSION_LINE.sub(rf"\g<1>{FORMAT_VERSION}", text, count=1)
        tables = [_as_toml(edit.model_copy(update={"batch": batch})) for edit in edits]
        write_atomic(path, "\n".join([text.rstrip() + "\n", *tables]), Role.OVERLAY)
    return batch


def undo(workspace: Workspace, batch: int | None = None) -> tuple[Edit, ...]:
    """Take back one batch, by default the last, and return its edits."""
    import tomlkit

    path = workspace.overlay_path
    if not path.exists():
        raise _nothing_to_undo(path)
    with locked(path):
        edits = read_edits(path)
        wanted = edits[-1].batch if batch is None and edits else batch
        positions = [position for position, edit in enumerate(edits) if edit.batch == wanted]
        if not positions:
            raise _nothing_to_undo(path)
        if wanted == 0:  # written by hand, one at a time
            positions = positions[-1:]
        document = tomlkit.parse(read_to_rewrite(path))
        tables = document["edit"]
        assert isinstance(tables, list)
        if len(positions) == len(edits):
            del document["edit"]
        else:
            for position in reversed(positions):
                del tables[position]
        write_atomic(path, tomlkit.dumps(document).rstrip() + "\n", Role.OVERLAY)
    return tuple(edits[position] for position in positions)


def rename_tools(workspace: Workspace, new_names: Mapping[str, str]) -> int:
    """Point edits at their tools' new names, given by old name. Returns how many edits changed."""
    import tomlkit

    path = workspace.overlay_path
    if not path.exists():
        return 0
    with locked(path):
        edits, document, changed = read_edits(path), tomlkit.parse(read_to_rewrite(path)), 0
        for edit, table in zip(edits, document.get("edit", ()), strict=True):
            keys = {"weight": (), "companion": ("target", "value")}.get(edit.kind, ("target",))
            renamed = {key: new_names[table[key]] for key in keys if table[key] in new_names}
            table.update(renamed)
            changed += bool(renamed)
        if changed:
            write_atomic(path, tomlkit.dumps(document), Role.OVERLAY)
    return changed


def apply_weights(settings: Settings, edits: Iterable[Edit], *, path: Path | None = None) -> Settings:
    for name, value in {edit.target: edit.value for edit in edits if edit.kind == "weight"}.items():
        settings = with_value(settings, name, value, path=path)
    return settings


def additions(edits: Iterable[Edit], kind: ToolEditKind) -> dict[str, list[str]]:
    """The texts that edits of one kind add, by tool."""
    texts: dict[str, list[str]] = {}
    for edit in edits:
        if edit.kind == kind:
            texts.setdefault(edit.target, []).append(str(edit.value))
    return texts


def _as_toml(edit: Edit) -> str:
    # JSON's escapes are valid in every TOML version; only DEL needs one more.
    pairs = edit.model_dump(exclude_none=True).items()
    lines = "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in pairs)
    return "[[edit]]\n" + lines.replace("\x7f", "\\u007f")


def _nothing_to_undo(path: Path) -> InputError:
    return InputError("There is no accepted edit to undo", path=path)
