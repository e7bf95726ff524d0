"""Changing one case of a gold file, in the file's own format. The other rows keep their bytes."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from pathlib import Path

from sotu_tui.errors import InputError
from sotu_tui.evaluation.gold import GoldQuery, GoldSet, plain
from sotu_tui.evaluation.gold_fields import field_keys, grade_key, grade_of
from sotu_tui.evaluation.gold_formats.document import FORMAT_VERSION
from sotu_tui.evaluation.gold_reader import parse_gold
from sotu_tui.evaluation.gold_rows import RowReader
from sotu_tui.files.decoding import Warn, read_bytes
from sotu_tui.files.limits import MAX_GOLD_QUERIES
from sotu_tui.files.roles import Role
from sotu_tui.files.writing import write_atomic
from sotu_tui.operations.labels.gold_text import (
    Fields,
    GoldText,
    Record,
    TableText,
    decode_gold,
    encode_like,
    open_gold_text,
)
from sotu_tui.subjects import Subject

_EMPTY_GOLD = f'{{"format_version": {FORMAT_VERSION}, "queries": []}}\n'
_LONG_FILE_ROWS = 100  # from here on, reading the whole file back after each added case would be felt
_LABEL_FIELDS = ("id", "query", "history", "tool", "acceptable_tools", "no_match", "require_all_primary")

_last_opened: "GoldFile | None" = None


def open_gold_file(path: Path, subject: Subject, warn: Warn) -> "GoldFile":
    """Call it, and use the result, under the file's lock. Bytes that we last saw are not parsed again."""
    global _last_opened
    content, known = read_bytes(path) if path.exists() else b"", _last_opened
    if known is None or (known.path, known.subject, known.content) != (path, subject, content):
        known = _last_opened = GoldFile(path, subject, content, warn)
    return known


class GoldFile:
    """Each change is written at once. Open the file again for the next."""

    def __init__(self, path: Path, subject: Subject, content: bytes, warn: Warn) -> None:
        self.path, self.subject, self.content = path, subject, content
        text = decode_gold(content, path=path, warn=warn)
        self._text = open_gold_text(text if text.strip() else _EMPTY_GOLD, path)
        gold = self._parsed(self._text)
        if gold.queries and not gold.rows:  # another tool's format
            raise self._cannot_hold()
        self.by_id, self._rows = {query.id: query for query in gold}, dict(gold.rows)
        self._by_question = {_question(query): query for query in reversed(gold.queries)}
        self._keys = dict.fromkeys(key for record in reversed(self._text.records) for key in record.fields)
        self._grade_key = grade_key([record.fields for record in self._text.records])

    def asking(self, query: GoldQuery) -> GoldQuery | None:
        """The case that asks the same."""
        return self._by_question.get(_question(query))

    def add(self, query: GoldQuery) -> GoldQuery:
        keys = self._keys_in_use()
        own = query.to_dict(expected_key="tool") | {"tool": self._like_last_label()}
        if keys and not _key_for("id", keys):
            del own["id"]  # it is derived from the query, so a file without ids needs none
        rows = self._labelled([self._spelled(own)], query)
        if added := self._append_to_long_file(rows, query):
            return added
        text = self._text
        for row in rows:
            text = open_gold_text(text.with_room_for(rows).appended(row), self.path)
        return self._write_case(text.text, query)

    def change(self, present: GoldQuery, wanted: GoldQuery) -> GoldQuery:
        before, after = (query.to_dict(expected_key="tool") for query in (present, wanted))
        differing = {name for name in {*before, *after} if before.get(name) != after.get(name)}
        others = self._spelled({name: after.get(name, "") for name in sorted(differing - {*_LABEL_FIELDS})})
        places = [
            place
            for place, record in enumerate(self._text.records)
            if record.row in self._rows[present.id] or self._rejects(record.fields, wanted)
        ]
        rows = self._labelled([self._text.records[place].fields | others for place in places], wanted)
        text = self._text.with_room_for(rows)
        changes = [(text.records[place], [row]) for place, row in zip(places, rows, strict=False)]
        changes[-1][1].extend(rows[len(places) :])
        return self._write_case(text.replaced(changes), wanted)

    def remove(self, present: GoldQuery) -> None:
        text = self._text
        for place, record in reversed(list(enumerate(text.records))):
            if record.row in self._rows[present.id]:
                shorter = text.without(place)
                text = open_gold_text(shorter if shorter.strip() else _EMPTY_GOLD, self.path)
        if list(self._parsed(text)) != [query for query in self.by_id.values() if query is not present]:
            raise self._cannot_hold()
        self._write(text.text)

    def _append_to_long_file(self, rows: list[Fields], wanted: GoldQuery) -> GoldQuery | None:
        """Read back only the new row and the one before it. None where that would not prove enough."""
        text, (row, *further) = self._text, rows
        is_long = _LONG_FILE_ROWS <= len(text.records) < MAX_GOLD_QUERIES
        if not is_long or further or self._grade_key or text.with_room_for(rows) is not text:
            return None
        first, last, longer = text.records[0], text.records[-1], text.appended(row)
        try:
            ending = open_gold_text(longer[: first.start] + longer[last.start :], self.path)
            (_, added), (old, new) = self._parsed(ending), ending.records
        except (InputError, ValueError):
            return None
        is_right = old.fields == last.fields and _question(added) == _question(wanted)
        if not is_right or not _holds(added, wanted) or added.id in self.by_id:
            return None
        self.content = self._write(longer)
        shift = last.start - first.start
        text.text = longer
        text.records.append(
            Record(new.fields, new.start + shift, new.end + shift, last.row + new.row - old.row)
        )
        self.by_id[added.id] = self._by_question[_question(added)] = added
        self._rows[added.id] = [text.records[-1].row]
        self._keys |= dict.fromkeys(new.fields)
        return added

    def _spelled(self, fields: Fields) -> Fields:
        keys, defaults = self._keys_in_use(), {"tool": self.subject.gold_key}
        defaults["forbidden_tools"] = self.subject.forbidden_key
        return {_key_for(name, keys) or defaults.get(name, name): value for name, value in fields.items()}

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
        key = _key_for("tool", row) or _key_for("tool", self._keys_in_use()) or self.subject.gold_key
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
        is_right = bool(judged.primary) and {*judged.primary} <= {*wanted.primary}
        return is_right and _question(judged) == _question(wanted)

    def _write_case(self, text: str, wanted: GoldQuery) -> GoldQuery:
        """Write the text only if it reads back as the wanted case, with every other case as it was."""
        queries, asked = parse_gold(text, path=self.path).queries, _question(wanted)
        before, after = (
            [query for query in version if _question(query) != asked]
            for version in (self.by_id.values(), queries)
        )
        saved = [query for query in queries if _question(query) == asked and _holds(query, wanted)]
        if not saved or before != after:
            raise self._cannot_hold()
        self._write(text)
        return next((query for query in saved if query.id == wanted.id), saved[0])

    def _write(self, text: str) -> bytes:
        is_private = self.subject.is_private and not self.content  # a file of the user's keeps its mode
        content = encode_like(self.content, text, path=self.path)
        write_atomic(self.path, content, Role.GOLD, private=is_private)
        return content

    def _cannot_hold(self) -> InputError:
        problem = "Nothing was written: this file's format cannot hold these labels"
        return InputError(problem, path=self.path, mend="Edit it by hand, or convert it to JSON")

    def _parsed(self, text: GoldText) -> GoldSet:
        return parse_gold(text.text, path=self.path) if text.records else GoldSet([])

    def _read(self, row: Fields) -> GoldQuery:
        return RowReader(self.path, cells=self._text.has_cells).read(row, None, "")[0]

    def _keys_in_use(self) -> tuple[str, ...]:
        if isinstance(self._text, TableText):
            return self._text.columns
        return tuple(dict.fromkeys([*self._text.records[-1].fields, *self._keys])) if self._keys else ()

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


def _question(query: GoldQuery) -> Hashable:
    """What two cases share when they ask the same."""
    return plain(query.query), query.history, query.filters


def _holds(stored: GoldQuery, wanted: GoldQuery) -> bool:
    return stored.no_match == wanted.no_match and set(wanted.primary) <= set(stored.primary)
