"""Adding a gold case, or correcting one, in the user's own file and its own format."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from sotu_tui.errors import InputError, did_you_mean
from sotu_tui.evaluation.gold import GoldQuery, GoldSet, derive_id, plain
from sotu_tui.evaluation.gold_fields import field_keys, grade_key, grade_of
from sotu_tui.evaluation.gold_formats.document import FORMAT_VERSION
from sotu_tui.evaluation.gold_reader import parse_gold
from sotu_tui.evaluation.gold_rows import RowReader
from sotu_tui.files.decoding import Warn, decode, read_bytes
from sotu_tui.files.roles import Role
from sotu_tui.files.writing import locked, write_atomic
from sotu_tui.operations.labels.gold_text import Fields, GoldText, TableText, encode_like, open_gold_text
from sotu_tui.retrievers.base import Turn
from sotu_tui.subjects import Subject
from sotu_tui.workspace.workspace import Workspace

_EMPTY_GOLD = f'{{"format_version": {FORMAT_VERSION}, "queries": []}}\n'


@dataclass(frozen=True, slots=True)
class Saved:
    query: GoldQuery  # as the file now has it
    path: Path
    change: Literal["added", "corrected", "unchanged"]

    @property
    def message(self) -> str:
        labels = ", ".join(self.query.primary) or "no match"
        if self.change == "added":
            return f"Saved to {self.path.name} as {self.query.id}, expecting {labels}."
        tense = "now" if self.change == "corrected" else "already"
        return f"In {self.path.name}, {self.query.id} {tense} expects {labels}."


def add_case(
    workspace: Workspace,
    subject: Subject,
    query: str,
    expected: Sequence[str],
    *,
    history: Sequence[Turn] = (),
    **fields: Any,
) -> Saved:
    """Save a query with its right answers; none makes it a no-match query.

    `fields` are those of `GoldQuery`. A query that is there already gains these as further right answers.
    The file is made if there is none.
    """
    text = query.strip()
    if not text:
        raise InputError("There is no query to save", mend="Type one first")
    names = _distinct(expected)
    turns = tuple(Turn(turn.role.strip().casefold(), turn.content.strip()) for turn in history)
    new = GoldQuery(derive_id(text, turns), text, names, no_match=not names, history=turns)
    new = replace(new, **fields)
    known_path = workspace.gold_path(subject)
    path = known_path or _new_gold_path(workspace, subject)
    workspace.before_write(path)
    with locked(path, private=subject.is_private):
        file = _GoldFile(path, subject, workspace.notify_once)
        present = next((old for old in file.queries if _asks_the_same(old, new)), None)
        if present is None:
            saved = file.add(new)
        elif set(names) <= set(present.primary) and present.no_match == new.no_match:
            saved = Saved(present, path, "unchanged")
        elif present.no_match or new.no_match or present.require_all_primary:
            labels = " and ".join(present.primary) or "no match"
            problem = f"This query is the gold case {present.id} already, which expects {labels}"
            raise InputError(problem, path=path, mend="Correct that case's label instead")
        else:
            saved = file.relabel(present, _distinct([*present.primary, *names]))
    if known_path is None:
        _adopt(workspace, subject, path)
    return saved


def correct_labels(workspace: Workspace, subject: Subject, query_id: str, expected: Sequence[str]) -> Saved:
    """Replace one case's primary labels; none makes it a no-match query. Its other fields stay."""
    path = workspace.gold_path(subject)
    if path is None or not path.exists():
        raise InputError("There is no gold file to correct", path=path, mend="Name one with --gold")
    with locked(path, private=subject.is_private):
        file = _GoldFile(path, subject, workspace.notify_once)
        present = next((query for query in file.queries if query.id == query_id), None)
        if present is None:
            hint = did_you_mean(query_id, [query.id for query in file.queries[:2000]])
            raise InputError(f"No gold query has the id '{query_id}'", path=path, mend=hint)
        return file.relabel(present, _distinct(expected))


class _GoldFile:
    """One read and at most one write of a gold file. Use it under the file's lock."""

    def __init__(self, path: Path, subject: Subject, warn: Warn) -> None:
        self._path, self._subject = path, subject
        self._original = read_bytes(path) if path.exists() else b""
        content = decode(self._original, path=path, warn=warn)
        self._text = open_gold_text(content if content.strip() else _EMPTY_GOLD, path)
        gold = parse_gold(self._text.text, path=path) if self._text.records else GoldSet([])
        self.queries, self._rows = list(gold), gold.rows
        self._grade_key = grade_key([record.fields for record in self._text.records])

    def add(self, query: GoldQuery) -> Saved:
        keys = self._keys_in_use()
        own = query.to_dict(expected_key="tool") | {"tool": self._like_last_label()}
        if keys and not _key_for("id", keys):
            del own["id"]  # it is derived from the query, so a file without ids needs none
        if keys and self._text.has_cells and not _key_for("source", keys):
            own.pop("source", None)
        defaults = {"tool": self._subject.gold_key}
        row = {_key_for(field, keys) or defaults.get(field, field): value for field, value in own.items()}
        rows = self._labelled([row], query)
        text: GoldText = self._text
        for row in rows:
            text = open_gold_text(text.with_room_for(rows).appended(row), self._path)
        return Saved(self._write(text.text, query), self._path, "added")

    def relabel(self, present: GoldQuery, names: tuple[str, ...]) -> Saved:
        if set(names) == set(present.primary):
            return Saved(present, self._path, "unchanged")
        wanted = replace(
            present,
            primary=names,
            acceptable=tuple(name for name in present.acceptable if names and name not in names),
            no_match=not names,
            require_all_primary=present.require_all_primary and len(names) > 1,
        )
        places = [
            place
            for place, record in enumerate(self._text.records)
            if record.row in self._rows[present.id] or self._rejects(record.fields, wanted)
        ]
        rows = self._labelled([self._text.records[place].fields for place in places], wanted)
        text = self._text.with_room_for(rows)
        changes = [(text.records[place], [row]) for place, row in zip(places, rows, strict=False)]
        changes[-1][1].extend(rows[len(places) :])
        return Saved(self._write(text.replaced(changes), wanted), self._path, "corrected")

    def _labelled(self, rows: list[Fields], wanted: GoldQuery) -> list[Fields]:
        """The rows with new labels. A table with one name to a row gets further rows for further names."""
        if len(wanted.primary) < 2 or wanted.require_all_primary or not self._has_one_name_a_row():
            return [self._with_labels(row, wanted) for row in rows]
        names = list(wanted.primary)
        rows, names = (
            rows + rows[-1:] * (len(names) - len(rows)),
            names + names[-1:] * (len(rows) - len(names)),
        )
        return [
            self._with_labels(row, replace(wanted, primary=(name,)))
            for row, name in zip(rows, names, strict=True)
        ]

    def _with_labels(self, original: Fields, wanted: GoldQuery) -> Fields:
        row = dict(original)
        key = _key_for("tool", row) or _key_for("tool", self._keys_in_use()) or self._subject.gold_key
        is_single = isinstance(row.get(key), str) and len(wanted.primary) == 1
        row[key] = wanted.primary[0] if is_single else list(wanted.primary)
        if wanted.no_match or _key_for("no_match", row):
            row[_key_for("no_match", row) or "no_match"] = wanted.no_match
        if (acceptable := _key_for("acceptable_tools", row)) and row[acceptable]:
            row[acceptable] = list(wanted.acceptable)
        if len(wanted.primary) > 1 and self._read(row).require_all_primary != wanted.require_all_primary:
            row[_key_for("require_all_primary", row) or "require_all_primary"] = wanted.require_all_primary
        if self._grade_key and wanted.primary and self._grade(row) <= 0:
            right = [record.fields for record in self._text.records if self._grade(record.fields) > 0]
            row[self._grade_key] = min(right, key=self._grade)[self._grade_key] if right else 1
        return row

    def _grade(self, row: Fields) -> float:
        return grade_of(row.get(self._grade_key or "")) or 0

    def _rejects(self, row: Fields, wanted: GoldQuery) -> bool:
        """Whether the row judges wrong an answer that is now right. Other rejections still hold."""
        if self._grade_key is None or self._grade(row) > 0:
            return False
        judged = self._read(row)
        return (
            _asks_the_same(judged, wanted) and bool(judged.primary) and {*judged.primary} <= {*wanted.primary}
        )

    def _write(self, text: str, wanted: GoldQuery) -> GoldQuery:
        """Write the text only if it reads back as the wanted case, with every other case as it was."""
        queries = parse_gold(text, path=self._path).queries
        before, after = (
            [query for query in version if not _asks_the_same(query, wanted)]
            for version in (self.queries, queries)
        )
        saved = [
            query
            for query in queries
            if _asks_the_same(query, wanted)
            and query.no_match == wanted.no_match
            and set(wanted.primary) <= set(query.primary)
        ]
        if not saved or before != after:
            problem = "Nothing was written: this file's format cannot hold these labels"
            raise InputError(problem, path=self._path, mend="Edit it by hand, or convert it to JSON")
        is_private = self._subject.is_private and not self._original  # a file of the user's keeps its mode
        write_atomic(
            self._path, encode_like(self._original, text, path=self._path), Role.GOLD, private=is_private
        )
        return next((query for query in saved if query.id == wanted.id), saved[0])

    def _read(self, row: Fields) -> GoldQuery:
        return RowReader(self._path, cells=self._text.has_cells).read(row, None, "")[0]

    def _keys_in_use(self) -> tuple[str, ...]:
        if isinstance(self._text, TableText):
            return self._text.columns
        return tuple(dict.fromkeys(key for record in reversed(self._text.records) for key in record.fields))

    def _like_last_label(self) -> str | list[str]:
        """An empty label of the type that the file uses: one name, or a list."""
        last = self._text.records[-1].fields if self._text.records else {}
        return "" if isinstance(last.get(_key_for("tool", last)), str) else []

    def _has_one_name_a_row(self) -> bool:
        cells = (record.fields["tool"] for record in self._text.records)
        return self._text.has_cells and not any(sign in cell for cell in cells for sign in ",;|")


def _key_for(field: str, keys: Iterable[str]) -> str:
    """The key that holds a field, as the file spells it; empty if none does."""
    return field_keys(keys).get(field, "")


def _asks_the_same(first: GoldQuery, second: GoldQuery) -> bool:
    return plain(first.query) == plain(second.query) and first.history == second.history


def _distinct(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(str.strip, names))))


def _new_gold_path(workspace: Workspace, subject: Subject) -> Path:
    root = workspace.root
    return root / subject.new_gold_file if root else workspace.state_file(subject.saved_gold_file)


def _adopt(workspace: Workspace, subject: Subject, path: Path) -> None:
    """Make a new gold file the workspace's own, now and at the next start."""
    import tomlkit

    workspace.files[subject] = replace(workspace.files[subject], gold=path)
    if (settings_path := workspace.settings_path) is None:
        return
    with locked(settings_path):
        original = read_bytes(settings_path) if settings_path.exists() else b""
        document = tomlkit.parse(decode(original, path=settings_path))
        document.setdefault("files", tomlkit.table())[subject.gold_setting] = subject.new_gold_file
        content = encode_like(original, tomlkit.dumps(document), path=settings_path)
        write_atomic(settings_path, content, Role.SETTINGS)
