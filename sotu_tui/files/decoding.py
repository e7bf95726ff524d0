"""From a path to text, whichever way the file was saved."""

import codecs
import io
import os
import re
from collections.abc import Callable, Iterator
from os import PathLike
from pathlib import Path
from stat import S_ISDIR
from typing import Literal

from sotu_tui.errors import InputError, did_you_mean
from sotu_tui.files.folders import read_files
from sotu_tui.files.limits import MAX_FILE_BYTES

StrPath = str | PathLike[str]
Warn = Callable[[str], None]

GZIP_MARK = b"\x1f\x8b"
_BLOCK = 1 << 16
_SAVE_AS_UTF8 = "Save it as UTF-8"
_NAME_IT = "name its encoding with --encoding (cp1250, say), or as encoding under [files] in sotu.toml"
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
    (GZIP_MARK, "a gzip archive", "Unpack it first"),
    (b"%PDF-", "a PDF", "Convert it to plain text first"),
    (b"{\\rtf", "a rich text (RTF) file", "Save it as plain text"),
    (b"SQLite format 3\0", "an SQLite database", "Export it as JSON or CSV"),
)
_HIGH_RUN = re.compile(rb"[\x80-\xff]+")
# In Windows-1252 these are unassigned or rare signs; in Mac and DOS encodings, common accented letters.
_NOT_WINDOWS_1252 = re.compile(rb"[\x81\x8d\x8f\x90\x9d]|[A-Za-z][\x82\x83\x86-\x89\x8b\x8e\x9b\x9f]")

# Every reader and thread of a command shares these: the flag's encoding, then the setting's.
_named_encodings: dict[str, str | None] = {"flag": None, "setting": None}


def name_encoding(name: str | None, *, by: Literal["flag", "setting"]) -> None:
    """Say what the files that are not Unicode are written in, so that nothing has to be guessed."""
    try:
        if name and b"a,\n".decode(name) != "a,\n":
            raise LookupError
    except (LookupError, ValueError):
        mend = "Use a name such as cp1250, cp1256, latin-1, mac-roman or shift-jis. Unicode needs none"
        raise InputError(f"'{name}' is not a legacy encoding", field="encoding", mend=mend) from None
    _named_encodings[by] = name


def named_encoding() -> str | None:
    return next(filter(None, _named_encodings.values()), None)


def read_text(path: StrPath, *, allow_empty: bool = False, warn: Warn | None = None) -> str:
    """The file's text, unpacked and without a byte order mark. Line endings are left as they are."""
    text = decode(read_unpacked(path), path=path, warn=warn)
    return text if allow_empty else not_empty(text, path)


def read_to_rewrite(path: Path) -> str:
    """The text of a file that will be saved as UTF-8; empty if there is none. A guess is refused."""

    def refuse(_: str) -> None:
        raise InputError("Nothing was written: the file is not UTF-8", path=path, mend=_NAME_IT.capitalize())

    return decode(read_bytes(path), path=path, warn=refuse) if path.exists() else ""


def not_empty(text: str, path: StrPath | None) -> str:
    if not text or text.isspace():
        raise InputError("The file is empty", path=path, mend="Check that it was saved in full")
    return text


def read_unpacked(path: StrPath) -> bytes:
    """The file's bytes, or those that it holds if it is gzip."""
    return unpack(read_bytes(path), path)


def unpack(data: bytes, path: StrPath) -> bytes:
    if not data.startswith(GZIP_MARK):
        return data
    import gzip
    import zlib

    try:
        return _read_within_limit(gzip.GzipFile(fileobj=io.BytesIO(data)), path)
    except (OSError, EOFError, zlib.error):
        raise InputError("The gzip archive is damaged", path=path, mend="Copy or compress it again") from None


def read_bytes(path: StrPath) -> bytes:
    try:
        with Path(path).open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            if size > MAX_FILE_BYTES:
                raise _too_large(path)
            return file.read() if size else _read_within_limit(file, path)  # a pipe tells no size
    except FileNotFoundError:
        raise InputError("No such file", path=path, mend=_nearby(Path(path)) or "Check the path") from None
    except IsADirectoryError:
        raise InputError("This is a folder", path=path, mend="Name a file") from None
    except OSError as error:
        problem = f"Cannot read the file: {error.strerror}"
        raise InputError(problem, path=path, mend="Check the path and its permissions") from None


def _read_within_limit(file: io.BufferedIOBase, path: StrPath) -> bytes:
    data = io.BytesIO()
    while chunk := file.read(1 << 20):
        if data.tell() + data.write(chunk) > MAX_FILE_BYTES:
            raise _too_large(path)
    return data.getvalue()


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
    if S_ISDIR(status.st_mode):
        return status.st_ino, hash(tuple((file, stamp(file)) for file in read_files(Path(path)))), 0
    return status.st_ino, status.st_mtime_ns, status.st_size


def decode(data: bytes, *, path: StrPath | None = None, warn: Warn | None = None) -> str:
    """`warn` is told when the encoding is a guess. Text that was guessed must never be written back."""
    encoding = detect_encoding(data, path=path)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        if encoding != "utf-8":
            raise InputError(
                f"The {encoding.upper()} text is damaged", path=path, mend=_SAVE_AS_UTF8
            ) from None
        text = _decode_legacy(data, error, path)
        if warn and not named_encoding():
            guess = f"The text is not UTF-8, so Windows-1252 was assumed. If letters look wrong, {_NAME_IT}."
            warn(f"{path}: {guess}" if path else guess)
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
    """The named encoding, else Windows-1252, which Excel writes. What only looks like that is refused."""
    line = data.count(b"\n", 0, error.start) + 1
    if b"\0" in data[:4096]:
        raise InputError("This is a binary file, not text", path=path, mend="Name a text file")
    if encoding := named_encoding():
        try:
            return data.decode(encoding)
        except UnicodeDecodeError as failure:
            line = data.count(b"\n", 0, failure.start) + 1
            problem = f"The text is neither UTF-8 nor {encoding}"
            raise InputError(problem, path=path, line=line, mend="Name another --encoding") from None
    runs = _HIGH_RUN.findall(data[max(0, error.start - (1 << 20)) : error.start + (1 << 20)])
    if 2 * sum(map(_is_utf8, runs)) >= len(runs):
        problem = "The file is UTF-8, but this line holds bytes that are not"
        raise InputError(problem, path=path, line=line, mend="Retype the line's accented letters")
    # Western words hold an accent or two; other alphabets make whole words of high bytes.
    in_long_runs = sum(len(run) for run in runs if len(run.strip(b"\xa0")) > 2)
    if 3 * in_long_runs > sum(map(len, runs)) or _NOT_WINDOWS_1252.search(data):
        problem = "The text is in a legacy encoding other than Windows-1252 (Windows-1256 or Mac Roman, say)"
        raise InputError(
            problem, path=path, line=line, mend=f"{_SAVE_AS_UTF8} (in Excel: CSV UTF-8), or {_NAME_IT}"
        )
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
