"""A file or folder being read, and the choice of its reader from a table of formats."""

import os
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

from sotu_tui.errors import InputError
from sotu_tui.files.decoding import GZIP_MARK, StrPath, decode, not_empty, read_bytes, unpack
from sotu_tui.files.documents import Document, parse_document, repeated_keys, without_wrapping
from sotu_tui.files.limits import RowLimit
from sotu_tui.files.tables import NoHeader, Table, parse_table, unread_columns
from sotu_tui.files.wording import listed
from sotu_tui.files.workbooks import is_workbook, read_sheets


class Source:
    """Each view of the content is made once, on use, and adds to `warnings` what it guessed or dropped."""

    def __init__(self, path: StrPath | None, limit: RowLimit | None = None, text: str | None = None) -> None:
        self.path = path
        self.warnings: list[str] = []
        self.repeated_keys: Collection[str] = ()  # known once `document` is read
        self.is_packed = False  # gzip or a workbook, which we never rewrite; known once `data` is read
        self.sheets: Mapping[str, str] = {}  # a workbook's, as CSV; known once `data` is read
        self.folder = Path(path) if path and text is None and os.path.isdir(path) else None  # noqa: PTH112
        self._limit = limit
        if text is not None:
            self.data, self.text = b"", without_wrapping(text)

    @classmethod
    def of_value(cls, value: Any, origin: str | None = None) -> "Source":
        """What a program passed in place of a file."""
        source = cls(origin, text="")
        source.document = Document(value, "json")
        return source

    @cached_property
    def data(self) -> bytes:
        """The bytes, unpacked if they are gzip; a workbook's first sheet, as CSV. A folder has none."""
        stored = read_bytes(self.path or "")
        if is_workbook(stored):
            self.is_packed, self.sheets = True, read_sheets(stored, self.path)
            return next(iter(self.sheets.values())).encode()
        self.is_packed = stored.startswith(GZIP_MARK)
        return unpack(stored, self.path or "")

    @cached_property
    def text(self) -> str:
        text = not_empty(decode(self.data, path=self.path, warn=self.warnings.append), self.path)
        del self.data  # a big file is not held twice
        return without_wrapping(text)

    @cached_property
    def document(self) -> Document:
        if self.text and self.sheets:  # a cell that holds a colon would pass for YAML
            mend = "Add a first row that names them, such as name and description for tools"
            raise NoHeader("No sheet has the columns that are needed", path=self.path, mend=mend)
        document = parse_document(self.text, path=self.path, limit=self._limit)
        self.repeated_keys = repeated = repeated_keys(self.text, document)
        if repeated:
            places = [f"'{key}' (line {line})" if line else f"'{key}'" for key, line in repeated.items()]
            self.warn(f"A key is there twice, and only its last value is read: {listed(places)}. Keep one.")
        return document

    @cached_property
    def value(self) -> Any:
        """What a `recognises` looks at: the JSON or YAML value, or None if the source is neither."""
        with suppress(InputError):
            return self.document.value

    def table(self, columns: Mapping[str, Collection[str]], required: Collection[str]) -> Table:
        table = parse_table(self.text, columns, required, path=self.path, limit=self._limit)
        for problem in unread_columns(table, columns):
            self.warn(problem)
        return table

    def turn_to(self, sheet: str) -> None:
        """Read another sheet of the workbook from now on."""
        for view in ("text", "document", "value"):
            vars(self).pop(view, None)
        self.data = self.sheets[sheet].encode()

    def warn(self, problem: str, place: str = "") -> None:
        where = ", ".join(filter(None, [str(self.path or ""), place]))
        self.warnings.append(f"{where}: {problem}" if where else problem)


def read_format(package: str, formats: Iterable[str], source: Source) -> Any:
    """What the first format to recognise the source reads from it; None if none does.

    A format is a module of the package with `recognises(source)` and `read(source)`. It is imported in turn.
    Of a workbook, the first sheet that has the format's columns is read.
    """
    formats = tuple(formats)
    refusal, found, tried = None, None, 0
    while found is None and tried < max(len(source.sheets), 1):
        if tried:
            source.turn_to(list(source.sheets)[tried])
        tried += 1
        try:
            found = _read_recognised(package, formats, source)
        except NoHeader as error:
            refusal = refusal or error
    if found is None and refusal:
        raise refusal
    if found is not None and len(others := list(source.sheets)) > 1:
        sheet = others.pop(tried - 1)
        source.warn(f"The sheet '{sheet}' is read, and the others are not: {listed(others)}.")
    return found


def _read_recognised(package: str, formats: Iterable[str], source: Source) -> Any:
    modules = (import_module(f"{package}.{name}") for name in formats)
    return next((module.read(source) for module in modules if module.recognises(source)), None)
