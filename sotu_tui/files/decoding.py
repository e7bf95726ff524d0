"""From a path to text, whichever way the file was saved."""

import codecs
import io
import os
import re
from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from sotu_tui.errors import InputError, did_you_mean
from sotu_tui.files.limits import MAX_FILE_BYTES

StrPath = str | PathLike[str]

_BLOCK = 1 << 16
_SAVE_AS_UTF8 = "Save it as UTF-8"
# UTF-32 comes first: its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_NOT_TEXT = (
    (b"PK\x03\x04", "an Office or zip file", "Save it as CSV, JSON or plain text"),
    (b"\xd0\xcf\x11\xe0", "an Office file", "Save it as CSV or plain text"),
    (b"\x1f\x8b", "a gzip archive", "Unpack it first"),
    (b"%PDF-", "a PDF", "Convert it to plain text first"),
    (b"{\\rtf", "a rich text (RTF) file", "Save it as plain text"),
    (b"SQLite format 3\0", "an SQLite database", "Export it as JSON or CSV"),
)
_HIGH_RUN = re.compile(rb"[\x80-\xff]+")
# In Windows-1252 these are unassigned or rare signs; in Mac and DOS encodings, common accented letters.
_NOT_WINDOWS_1252 = re.compile(rb"[\x81\x8d\x8f\x90\x9d]|[A-Za-z][\x82\x83\x86-\x89\x8b\x8e\x9b\x9f]")


def read_text(path: StrPath, *, allow_empty: bool = False) -> str:
    """The file's text, without a byte order mark. Line endings are left as they are."""
    text = decode(read_bytes(path), path=path)
    if not allow_empty and (not text or text.isspace()):
        raise InputError("The file is empty", path=path, mend="Check that it was saved in full")
    return text


def read_bytes(path: StrPath) -> bytes:
    try:
        with Path(path).open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            if size > MAX_FILE_BYTES:
                raise _too_large(path)
            if size:
                return file.read()
            data = bytearray()  # a pipe tells no size
            while chunk := file.read(1 << 20):
                data += chunk
                if len(data) > MAX_FILE_BYTES:
                    raise _too_large(path)
            return bytes(data)
    except FileNotFoundError:
        raise InputError("No such file", path=path, mend=_nearby(Path(path)) or "Check the path") from None
    except IsADirectoryError:
        raise InputError("This is a folder", path=path, mend="Name a file") from None
    except OSError as error:
        problem = f"Cannot read the file: {error.strerror}"
        raise InputError(problem, path=path, mend="Check the path and its permissions") from None


def lines_of(text: str) -> Iterator[str]:
    """Lines with their endings, split a block at a time, so that a huge file costs no huge list."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _BLOCK) + 1 or len(text)
        yield from io.StringIO(text[start:end], newline="")
        start = end


def stamp(path: StrPath) -> tuple[int, int, int] | None:
    """A cheap value that changes when the file does; None while there is no file."""
    try:
        status = Path(path).stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size


def decode(data: bytes, *, path: StrPath | None = None) -> str:
    encoding = detect_encoding(data, path=path)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        if encoding != "utf-8":
            raise InputError(
                f"The {encoding.upper()} text is damaged", path=path, mend=_SAVE_AS_UTF8
            ) from None
        text = _decode_legacy(data, error, path)
    return text.lstrip("\ufeff").rstrip("\x1a")  # DOS tools end a file with Ctrl-Z


def detect_encoding(data: bytes, *, path: StrPath | None = None) -> str:
    """The Unicode encoding that the bytes announce or betray; UTF-8 when they do neither."""
    for signature, kind, mend in _NOT_TEXT:
        if data.startswith(signature):
            raise InputError(f"This is {kind}, not text", path=path, mend=mend)
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    start = data[:4096]
    even, odd = start[0::2].count(0), start[1::2].count(0)
    if odd > max(8 * even, len(start) // 32):
        return "utf-16-le"
    if even > max(8 * odd, len(start) // 32):
        return "utf-16-be"
    return "utf-8"


def _decode_legacy(data: bytes, error: UnicodeDecodeError, path: StrPath | None) -> str:
    """Read Windows-1252, which Excel writes; refuse what only looks like it, rather than garble it."""
    line = data.count(b"\n", 0, error.start) + 1
    if b"\0" in data[:4096]:
        raise InputError("This is a binary file, not text", path=path, mend="Name a text file")
    runs = _HIGH_RUN.findall(data[max(0, error.start - (1 << 20)) : error.start + (1 << 20)])
    if 2 * sum(map(_is_utf8, runs)) >= len(runs):
        problem = "The file is UTF-8, but this line holds bytes that are not"
        raise InputError(problem, path=path, line=line, mend="Retype the line's accented letters")
    # Western words hold an accent or two; other alphabets make whole words of high bytes.
    in_long_runs = sum(len(run) for run in runs if len(run.strip(b"\xa0")) > 2)
    if 3 * in_long_runs > sum(map(len, runs)) or _NOT_WINDOWS_1252.search(data):
        problem = "The text is in a legacy encoding other than Windows-1252 (Windows-1256 or Mac Roman, say)"
        raise InputError(problem, path=path, line=line, mend=f"{_SAVE_AS_UTF8} (in Excel: CSV UTF-8)")
    return data.decode("cp1252")


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


def _too_large(path: StrPath) -> InputError:
    return InputError(f"The file is over the limit of {MAX_FILE_BYTES >> 20} MB", path=path, mend="Split it")


def _nearby(path: Path) -> str | None:
    try:
        return did_you_mean(path.name, [entry.name for entry in path.parent.iterdir()][:2000])
    except OSError:
        return None
