"""CSV and TSV as spreadsheets save them, and as spreadsheets may safely open them."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from sotu_tui.errors import InputError
from sotu_tui.files.decoding import StrPath, lines_of
from sotu_tui.files.limits import MAX_FILE_BYTES, RowLimit

_DELIMITERS = ",;\t|"
_ROWS_ABOVE_HEADER = 30
_RULE = re.compile(r":?-{3,}:?")
# A spreadsheet runs a cell that starts with one of these. Quotes before it count, so that escaping reverses.
_FORMULA = re.compile(r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r])")

csv.field_size_limit(MAX_FILE_BYTES)


class NoHeader(InputError):
    """The text is not a table with the required columns."""


@dataclass(frozen=True, slots=True)
class TableRow:
    line: int
    cells: dict[str, str]  # every column of the table, stripped; known columns by their own name

    def filled(self) -> dict[str, str]:
        return {key: restore_cell(cell) for key, cell in self.cells.items() if cell}


@dataclass(frozen=True, slots=True)
class Table:
    rows: list[TableRow]
    header: tuple[str, ...]  # as the file spells it
    columns: tuple[str, ...]  # the same columns, as the keys of `TableRow.cells`
    delimiter: str
    header_line: int


def parse_table(
    text: str,
    columns: Mapping[str, Collection[str]],
    required: Collection[str],
    *,
    path: StrPath | None = None,
    limit: RowLimit | None = None,
) -> Table:
    """Read the rows under the first header that has the required columns.

    `columns` gives each known column's synonyms, best first; case, accents and punctuation do not matter.
    """
    found = [
        (place, delimiter)
        for delimiter in _DELIMITERS
        if (place := _find_header(text, delimiter, columns, required)) is not None
    ]
    if not found:
        wanted = " and ".join(f"'{name}'" for name in required)
        mend = f"Add a first row that names them, such as: {','.join(required)}"
        raise NoHeader(f"Found no header row with the columns {wanted}", path=path, mend=mend)
    (header_line, _, header), delimiter = min(found)
    keys = _column_keys(header, columns, path, header_line)
    if limit and text.count("\n") > limit.most:
        below = csv.reader(islice(lines_of(text), header_line, None), delimiter=delimiter)
        limit.check((cells for cells in below if any(cells)), path)
    rows = []
    for line, cells in _records(text, delimiter, path, skip=header_line):
        if cells == header or _is_decoration(cells):
            continue
        if any(cells[len(keys) :]):
            problem = f"The row has {len(cells)} cells and the header has {len(keys)}"
            mend = f"Put double quotes around a cell that holds {delimiter!r}"
            raise InputError(problem, path=path, line=line, mend=mend)
        cells += [""] * (len(keys) - len(cells))
        rows.append(TableRow(line, dict(zip(keys, cells, strict=False))))
    return Table(rows, tuple(header), keys, delimiter, header_line)


def has_header(text: str, columns: Mapping[str, Collection[str]], required: Collection[str]) -> bool:
    return any(_find_header(text, delimiter, columns, required) for delimiter in _DELIMITERS)


def unread_columns(table: Table, columns: Mapping[str, Collection[str]]) -> Iterator[str]:
    """A warning for each column that lost to another name for the same field, and says something else."""
    for field, read in zip(table.columns, table.header, strict=True):
        names = {fold_name(name) for name in (field, *columns[field])} if field in columns else set()
        for key in table.columns:
            is_rival = key not in columns and fold_name(key) in names
            if is_rival and any(row.cells[key] not in ("", row.cells[field]) for row in table.rows):
                yield unread_rival(key, read)


def unread_rival(unread: str, read: str) -> str:
    return f"'{read}' is read, and '{unread}' is not. If '{unread}' is meant, rename or remove '{read}'."


def format_csv(rows: Iterable[Sequence[object]], *, delimiter: str = ",") -> str:
    """CSV whose text cells no spreadsheet will run. `restore_cell` undoes the escaping."""
    output = io.StringIO()
    csv.writer(output, delimiter=delimiter).writerows(
        [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row]
        for row in rows
    )
    return output.getvalue()


def restore_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def fold_name(name: str) -> str:
    """A column or key name without its case, accents, spaces and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


def _is_decoration(cells: list[str]) -> bool:
    """A blank row, or what a table pasted from Markdown brings along: its closing fence, its ruled line."""
    filled = [cell for cell in cells if cell]
    return filled == ["```"] or all(map(_RULE.fullmatch, filled))


def _find_header(
    text: str, delimiter: str, columns: Mapping[str, Collection[str]], required: Collection[str]
) -> tuple[int, int, list[str]] | None:
    """The header's line, a sort key that prefers more columns, and its cells."""
    wanted = [{fold_name(name) for name in (column, *columns.get(column, ()))} for column in required]
    lines = islice(lines_of(text[: 1 << 18]), _ROWS_ABOVE_HEADER)
    for number, line in enumerate(lines, start=1):
        cells = [
            cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        ]
        folded = {fold_name(cell) for cell in cells}
        if all(names & folded for names in wanted):
            return number, -len(cells), cells
    return None


def _column_keys(
    header: list[str], columns: Mapping[str, Collection[str]], path: StrPath | None, line: int
) -> tuple[str, ...]:
    folded = [fold_name(cell) for cell in header]
    keys = [cell or f"column {position}" for position, cell in enumerate(header, start=1)]
    for column, synonyms in columns.items():
        name = next((name for name in map(fold_name, (column, *synonyms)) if name in folded), None)
        if name is None:
            continue
        if folded.count(name) > 1:
            problem = f"The column '{header[folded.index(name)]}' is there twice"
            raise InputError(problem, path=path, line=line, mend="Rename or remove one")
        keys[folded.index(name)] = column
    return tuple(
        f"{key} ({position + 1})" if key in keys[:position] else key for position, key in enumerate(keys)
    )


def _records(text: str, delimiter: str, path: StrPath | None, skip: int) -> Iterator[tuple[int, list[str]]]:
    lines = list(islice(lines_of(text), skip, None))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    start = 0
    for cells in reader:
        end = reader.line_num
        if end - start > 1 or (end == len(lines) and '"' in lines[start]):
            _check_quotes(lines[start:end], delimiter, path, skip + start + 1)
        yield skip + start + 1, [cell.strip().replace("\r\n", "\n") for cell in cells]
        start = end


def _check_quotes(lines: list[str], delimiter: str, path: StrPath | None, line: int) -> None:
    """An unclosed quote swallows the rows after it, so a record of several lines must be well formed."""
    try:
        list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error as error:
        if len(lines) > 1 or "end of data" in str(error):
            problem = "A double quote opens a cell here and is not closed"
            raise InputError(problem, path=path, line=line, mend="Close it, or write it twice") from None
