"""An item a line: our own format, and that of many other systems."""

import codecs
import re
from contextlib import suppress
from itertools import islice

import orjson

from sotu_tui.errors import InputError
from sotu_tui.files.decoding import decode, detect_encoding
from sotu_tui.files.limits import MAX_MEMORY_ITEMS, check_count
from sotu_tui.memory.formats.document import wraps_items
from sotu_tui.memory.lines import MemoryFile, MemoryLine, MemorySource, parse_line
from sotu_tui.search.collector import collector_paused

_FILLED_LINE = re.compile(rb"\S[^\r\n]*")


def recognises(source: MemorySource) -> bool:
    filled = [found[0] for found in islice(_FILLED_LINE.finditer(as_utf8(source)), 200)]
    if not filled:
        return True
    if filled[0].strip() == b"{" or filled[0].startswith(b"["):
        return False
    with suppress(ValueError):
        if wraps_items(orjson.loads(filled[0]), source.fields):
            return False
    if len(filled) == 1 and filled[0].startswith(b"{"):
        return True
    whole = sum(piece.startswith(b"{") and piece.rstrip().endswith(b"}") for piece in filled)
    return 2 * whole >= len(filled) or (filled[0].startswith(b"{") and not filled[0].rstrip().endswith(b"["))


def read(source: MemorySource) -> MemoryFile:
    data = as_utf8(source)
    pieces = data.splitlines()  # bytes break at CR and LF only
    check_count(len(pieces) - pieces.count(b""), MAX_MEMORY_ITEMS, "memory items", path=source.path)
    with collector_paused():
        lines = [source.known.get(piece) or parse_line(piece, source.fields) for piece in pieces]
    if not any(line.item for line in lines):
        _refuse_other_content(lines, source)
    is_plain = data == source.data and [line.data for line in lines] == pieces
    return MemoryFile(lines, is_writable=not source.is_packed, is_plain_utf8=is_plain)


def as_utf8(source: MemorySource) -> bytes:
    data = source.data
    if detect_encoding(data, path=source.path) != "utf-8":
        data = decode(data, path=source.path).encode()
    return data.removeprefix(codecs.BOM_UTF8).rstrip(b"\x1a")


def _refuse_other_content(lines: list[MemoryLine], source: MemorySource) -> None:
    """A file with no item is another file by mistake, unless its only line was torn while being written."""
    bad = [(number, line) for number, line in enumerate(lines, start=1) if line.problem]
    if len(bad) > 1 or any(line.data.rstrip().endswith(b"}") for _, line in bad):
        number, line = bad[0]
        raise InputError(f"Found no memory item. {line.problem}", path=source.path, line=number)
