"""Spreadsheets (xlsx, xls, xlsb and ods), each sheet as the CSV that a table reader expects."""

import csv
import io
from datetime import date, time

from sotu_tui.errors import InputError
from sotu_tui.files.decoding import StrPath
from sotu_tui.files.limits import MAX_FILE_BYTES

_ZIP_MARK, _OLD_OFFICE_MARK = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_MOST_CELLS = 50_000_000


def is_workbook(data: bytes) -> bool:
    if data.startswith(_ZIP_MARK):
        return b"xl/workbook." in data or b"opendocument.spreadsheet" in data[:200]
    return data.startswith(_OLD_OFFICE_MARK) and "Workbook".encode("utf-16-le") in data


def read_sheets(data: bytes, path: StrPath | None) -> dict[str, str]:
    """The visible sheets that hold something, by name. A formula gives the value that was saved with it."""
    import zipfile

    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    too_large = InputError("The workbook is too large to read", path=path, mend="Save the sheet as CSV")
    sheets = {}
    try:
        if data.startswith(_ZIP_MARK):
            members = zipfile.ZipFile(io.BytesIO(data)).infolist()
            if sum(member.file_size for member in members) > MAX_FILE_BYTES:
                raise too_large
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for about in workbook.sheets_metadata:
            if about.visible != SheetVisibleEnum.Visible:
                continue
            sheet = workbook.get_sheet_by_name(about.name)
            if sheet.end is None:
                continue
            if (sheet.end[0] + 1) * (sheet.end[1] + 1) > _MOST_CELLS:
                raise too_large
            text = io.StringIO()
            csv.writer(text).writerows(map(_cell, row) for row in sheet.to_python(skip_empty_area=False))
            sheets[about.name] = text.getvalue()
    except (CalamineError, zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
        problem = "The workbook is damaged, or has a password"
        raise InputError(problem, path=path, mend="Save it again, or save the sheet as CSV") from None
    if not sheets:
        raise InputError(
            "The workbook has no filled sheet", path=path, mend="Check that it was saved in full"
        )
    return sheets


def _cell(value: object) -> str:
    """As the spreadsheet shows it: the id 7 is stored as 7.0."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, bool):
        return str(value).lower()
    return value.isoformat() if isinstance(value, date | time) else str(value)
