"""Finds the rows of a feedback file, in JSON or in a table, and puts their fields under our names."""

import csv
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from types import ModuleType
from typing import Any

from sotu_tui.errors import InputError, did_you_mean
from sotu_tui.feedback.formats import FORMATS
from sotu_tui.feedback.rows import COLUMNS, FIELD_OF, TEXTS, RawRow, first, is_filled
from sotu_tui.files.documents import check_format_version, looks_like_json
from sotu_tui.files.source import Source
from sotu_tui.files.tables import fold_name, has_header, parse_table, restore_cell, unread_rival
from sotu_tui.files.wording import listed
from sotu_tui.runs.tracing import safe_name

FORMAT_VERSION = 1
FieldMap = Sequence[tuple[str, str]]  # our field, and the file's column


class NoRatings(InputError):
    """No column is known to hold the ratings. `columns` are those that the user may choose from."""

    def __init__(self, problem: str, source: Source, columns: Iterable[str]) -> None:
        self.columns = [safe_name(column) for column in columns if column][:40]
        choices = f" The columns are: {listed(self.columns, 12)}" if self.columns else ""
        mend = f"Name the column that holds the ratings with --map rating=COLUMN.{choices}"
        super().__init__(problem, path=source.path, mend=mend)


def parse_field_map(pairs: Iterable[str]) -> FieldMap:
    found = []
    for pair in pairs:
        name, _, column = (part.strip() for part in pair.partition("="))
        if not column:
            problem, mend = f"'{pair}' names no column", "Write FIELD=COLUMN, such as rating=Stars"
            raise InputError(problem, field="--map", mend=mend)
        if fold_name(name) not in FIELD_OF:
            mend = did_you_mean(name, COLUMNS) or f"Use one of: {', '.join(COLUMNS)}"
            raise InputError(f"A label has no field '{name}'", field="--map", mend=mend)
        found.append((FIELD_OF[fold_name(name)], column))
    return found


def is_from_elsewhere(source: Source) -> bool:
    """Whether it plainly holds feedback, and is not an export of ours, which could be made again."""
    keys = tuple(dict.fromkeys(key for record in _records(source) for key in record.values))
    fields = _chosen_keys(keys)
    has_votes = "rating" in fields and not fields.keys().isdisjoint(("run_id", "trace_id", "reviewer"))
    return not {"feedback_id", "rating"} <= set(keys) and (has_votes or _format_of(keys) is not None)


def read_rows(source: Source, fields: FieldMap = ()) -> list[RawRow]:
    records = _records(source, fields)
    keys = list(dict.fromkeys(key for record in records for key in record.values))
    for _, column in fields:
        if records and not any(first(record.values, column) is not None for record in records):
            mend = did_you_mean(column, keys) or f"The columns are: {listed(list(map(safe_name, keys)), 12)}"
            raise InputError(
                f"No row has a value under '{column}'", path=source.path, field="--map", mend=mend
            )
    has_own_ratings = "rating" in map(fold_name, keys) or [field for field, _ in fields].count("rating") > 1
    maker = None if has_own_ratings else _format_of(keys)
    if maker is None:
        return keyed_rows(records, source, fields)
    doubts = defaultdict[str, list[str]](list)
    rows = []
    for record in records:
        problems: list[str] = []
        mapped = {field: first(record.values, column) for field, column in fields}
        for label in maker.read(record.values, problems.append):
            added = {name: record.values.get(name) for name in ("reviewer", *TEXTS) if not label.get(name)}
            rows.append(replace(record, values=label | added | mapped))
        for problem in dict.fromkeys(problems):
            doubts[problem].append(record.where)
    for problem, places in doubts.items():
        source.warn(f"{problem}.", listed(places))
    return rows


def keyed_rows(rows: Sequence[RawRow], source: Source, fields: FieldMap = ()) -> list[RawRow]:
    """The rows with each known key under our name for it. Of two keys for one field, the better is read.

    Several columns mapped to `rating` are one reviewer's each.
    """
    mapped, taken = dict(fields), {fold_name(column) for _, column in fields}
    raters = [column for field, column in fields if field == "rating"]
    rivals: dict[str, None] = {}
    keyed = []
    for row in rows:
        given = {key: value for key, value in row.values.items() if not taken or fold_name(key) not in taken}
        chosen = _chosen_keys(tuple(given))
        values = {column: given[key] for column, key in chosen.items()}
        for key in given.keys() - chosen.values():
            column = FIELD_OF.get(fold_name(key))
            if column is None:
                values[key] = given[key]
            elif column not in mapped and is_filled(given[key]) and given[key] != values[column]:
                rivals[unread_rival(key, chosen[column])] = None
        values |= {field: first(row.values, column) for field, column in fields}
        if len(raters) < 2:
            keyed.append(replace(row, values=values))
        else:
            values["run_id"] = values.get("run_id") or values.get("trace_id") or values.get("feedback_id")
            votes = (
                {"reviewer": name, "rating": first(row.values, name), "feedback_id": ""} for name in raters
            )
            keyed += [replace(row, values=values | vote) for vote in votes if vote["rating"] is not None]
    for rival in sorted(rivals):
        source.warn(rival)
    return keyed


def _format_of(keys: Collection[str]) -> ModuleType | None:
    folded = set(map(fold_name, keys))
    return next(
        (maker for maker in FORMATS for signs in maker.SIGNS if folded.issuperset(map(fold_name, signs))),
        None,
    )


def _records(source: Source, fields: FieldMap = ()) -> list[RawRow]:
    return _json_records(source) if looks_like_json(source.text) else _sheet_records(source, fields)


def _sheet_records(source: Source, fields: FieldMap) -> list[RawRow]:
    """Every sheet of a workbook that has ratings is read, and its name is the column `sheet`."""
    sheets = source.sheets if len(source.sheets) > 1 else {"": source.text}
    found = {name: _table_records(text, source, fields) for name, text in sheets.items()}
    if all(rows is None for rows in found.values()):
        problem = f"Found no header row with the column '{dict(fields).get('rating', 'rating')}'"
        raise NoRatings(problem, source, _likely_header(source.text))
    if unread := [name for name, rows in found.items() if rows is None]:
        source.warn(f"These sheets have no column of ratings, and were not read: {listed(unread)}.")
    return [
        RawRow({"sheet": name, **row.values}, place=f"sheet {name}, row {row.line}") if name else row
        for name, rows in found.items()
        for row in rows or ()
    ]


def _table_records(text: str, source: Source, fields: FieldMap) -> list[RawRow] | None:
    # A title above the header may be the word "Feedback", so a header needs a second column that we know.
    others = [name for column, names in COLUMNS.items() if column != "rating" for name in (column, *names)]
    headers: list[dict[str, Sequence[str]]] = [
        dict.fromkeys(signs, ()) for maker in FORMATS for signs in maker.SIGNS
    ]
    headers += [
        {"rating": COLUMNS["rating"], "run_id": [*others, *(column for _, column in fields)]},
        {"rating": ()},
    ]
    if column := dict(fields).get("rating"):
        headers = [{column: (column.partition(".")[0],)}]
    wanted = next((columns for columns in headers if has_header(text, columns, columns)), None)
    if wanted is None:
        return None
    table = parse_table(text, wanted, wanted, path=source.path)
    names = [name if key in wanted else key for key, name in zip(table.columns, table.header, strict=True)]
    for position, name in enumerate(table.header):
        if fold_name(name) in FIELD_OF and fold_name(name) in map(fold_name, table.header[:position]):
            problem = f"The column '{name}' is there twice"
            raise InputError(problem, path=source.path, line=table.header_line, mend="Rename or remove one")
    return [
        RawRow(dict(zip(names, map(restore_cell, row.cells.values()), strict=True)), row.line)
        for row in table.rows
    ]


def _likely_header(text: str) -> list[str]:
    """The widest of the first rows, for a message that offers its columns."""
    lines = text[:10_000].splitlines()[:5]
    rows = (row for delimiter in ",;\t" for row in csv.reader(lines, delimiter=delimiter))
    return [cell.strip() for cell in max(rows, key=lambda row: sum(map(bool, row)), default=[])]


def _json_records(source: Source) -> list[RawRow]:
    document = source.document
    value = document.value
    if isinstance(value, dict):
        check_format_version(value, FORMAT_VERSION, path=source.path)
        value = _records_in(value)
    rows: list[RawRow] = []
    for position, item in enumerate(value):
        line = document.lines[position] if document.lines and value is document.value else None
        is_page = isinstance(item, dict) and "data" in item  # an API's replies, one after another
        for record in _records_in(item) if is_page else [item]:
            rows.append(RawRow(record, line, "" if line else f"item {len(rows) + 1}"))
            if not isinstance(record, dict):
                mend = "Write an object with run_id and rating"
                raise rows[-1].refusal(source, "", "This is not a label", mend)
    return rows


def _records_in(value: Mapping[str, Any]) -> list[Any]:
    """The one list that an object wraps, unless the object is a record itself."""
    lists = [inner for inner in value.values() if isinstance(inner, list)]
    fields = {field: value[key] for field, key in _chosen_keys(tuple(value)).items()}
    has_verdict = any(not isinstance(fields.get(name, []), list) for name in ("rating", "decision"))
    is_record = has_verdict or ("run_id" in fields and not any(lists)) or _format_of(value)
    return lists[0] if len(lists) == 1 and not is_record else [value]


@cache
def _chosen_keys(keys: tuple[str, ...]) -> dict[str, str]:
    """For each field, the key that is read: the exact name, or else the first in the order of `COLUMNS`."""
    by_folded = {fold_name(key): key for key in reversed(keys)}
    chosen = {column: by_folded[name] for name, column in reversed(FIELD_OF.items()) if name in by_folded}
    return chosen | {key: key for key in keys if key in COLUMNS}
