"""JSON, JSON Lines and YAML, told apart by their content."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import orjson

from sotu_tui.errors import InputError
from sotu_tui.files.decoding import StrPath, lines_of, read_text
from sotu_tui.files.limits import MAX_NESTING, RowLimit, too_deep

_STARTS_AS_JSON = re.compile(r"\s*[\[{]")
_OPENING_FENCE = re.compile(r"\s*+```[^\r\n]*+")
_HEADING_COMMENTS = re.compile(r"(?:\s*+(?:```|//|#)[^\n]*+\n)++(?=\s*[\[{])")
_LINE_END = re.compile(r"\r\n|\n|\r")
_NOT_A_NUMBER = re.compile(r"-?(NaN|Infinity)")
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"'))
_BRACES_AS_BRACKETS = bytes.maketrans(b"{}", b"[]")
_STRING = re.compile(rb'"[^"]*"')


@dataclass(frozen=True, slots=True)
class Document:
    value: Any  # for JSON Lines, the list of its values; a file of one line reads as plain JSON
    syntax: Literal["json", "jsonl", "yaml"]
    lines: tuple[int, ...] | None = None  # JSON Lines: the line of each value


def read_document(path: StrPath) -> Document:
    return parse_document(read_text(path), path=path)


def looks_like_json(text: str) -> bool:
    return _STARTS_AS_JSON.match(text) is not None


def parse_document(text: str, *, path: StrPath | None = None, limit: RowLimit | None = None) -> Document:
    """`limit` is on the lines of JSON Lines; the caller counts what any other document holds."""
    text = without_wrapping(text)
    if not looks_like_json(text):
        from sotu_tui.files.yaml_text import parse_yaml

        return Document(parse_yaml(text, path=path), "yaml")
    if limit and text.count("\n") >= limit.most and _is_json_lines(text):
        limit.check(numbered_lines(text), path)
    try:
        return Document(parse_json(text, path=path), "json")
    except InputError:
        if not _is_json_lines(text):
            raise
    numbered = list(numbered_lines(text))
    values = [parse_json(content, path=path, line=number) for number, content in numbered]
    return Document(values, "jsonl", tuple(number for number, _ in numbered))


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank. Unlike `splitlines`, U+2028 and the like stay inside their line."""
    for number, line in enumerate(lines_of(text), start=1):
        if not line.isspace():
            yield number, line.rstrip("\r\n").lstrip("\ufeff")  # files joined end to end keep their marks


def parse_json(text: str, *, path: StrPath | None = None, line: int = 1) -> Any:
    """One JSON value, whose text starts at `line` of its file."""
    try:
        value = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        if "memory" in error.msg:
            problem = "There is not enough memory to read the file"
            raise InputError(problem, path=path, mend="Use a smaller part") from None
        if "depth" in error.msg or "recursion" in error.msg:
            raise too_deep(path, line + error.lineno - 1) from None
        if not _NOT_A_NUMBER.match(text, error.pos):
            raise _invalid_json(text, error, path, line) from None
        value = _parse_with_nan(text, path, line)
    if len(text) > 2 * MAX_NESTING and _is_too_deep(text):
        raise too_deep(path, line)
    return value


def lost_members(data: bytes, value: Any) -> bool:
    """A quick test for repeated keys in JSON: a member that parsing dropped took its colon with it."""
    colons = data.count(b":")
    if b"\\u003" in data:
        colons += data.count(b"\\u003a") + data.count(b"\\u003A")
    try:
        return colons != orjson.dumps(value).count(b":")
    except orjson.JSONEncodeError:  # an integer beyond 64 bits
        return True


def repeated_keys(text: str, document: Document) -> dict[str, int | None]:
    """The keys that lost a value to a later one of the same name, each with its line in JSON Lines."""
    if document.syntax == "yaml" or not lost_members(text.encode(errors="replace"), document.value):
        return {}  # YAML's parser refuses them
    repeated: dict[str, int | None] = {}

    def compare(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        last = dict(pairs)
        for key, value in pairs if len(last) < len(pairs) else ():
            if value != last[key]:
                repeated.setdefault(key, line)
        return last

    decoder = json.JSONDecoder(object_pairs_hook=compare)
    for line, content in numbered_lines(text) if document.lines else [(None, text)]:  # noqa: B007
        decoder.decode(content)
    return repeated


def dump_json(value: Any, *, indent: bool = True) -> bytes:
    """UTF-8 JSON and a newline; without `indent`, one line of JSON Lines."""
    options = orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS
    return orjson.dumps(value, option=options | (orjson.OPT_INDENT_2 if indent else 0))


def check_format_version(data: Mapping[str, Any], known: int, *, path: StrPath | None = None) -> int:
    """The version that one of our own files states (1 if none), unless it is newer than we know."""
    version = data.get("format_version", 1)
    if isinstance(version, str) and version.isdecimal() and len(version) < 9:
        version = int(version)
    if isinstance(version, bool) or not isinstance(version, int | float) or version < 1:
        raise InputError("This must be a whole number", path=path, field="format_version", mend="Write 1")
    if version > known:
        problem = f"The file has format version {version}, and this release reads up to {known}"
        raise InputError(problem, path=path, field="format_version", mend="Upgrade sotu-tui")
    return int(version)


def without_wrapping(text: str) -> str:
    """Blank the Markdown fence around pasted text, and comments above JSON. Every line keeps its number."""
    if (opening := _HEADING_COMMENTS.match(text) or _OPENING_FENCE.match(text)) is None:
        return text
    body = text[opening.end() :]
    return "\n" * opening[0].count("\n") + (
        body.rstrip().removesuffix("```") if "```" in opening[0] else body
    )


def _is_json_lines(text: str) -> bool:
    """True when one of the first two lines is an object or list by itself, flush with the margin."""
    lines = [line for line in _LINE_END.split(text.lstrip(), maxsplit=8)[:8] if line.strip()]
    if len(lines) < 2 or lines[0].strip() in ("[", "{"):
        return False
    for line in lines[:2]:
        try:
            if line[0] in "[{" and orjson.loads(line) is not None:
                return True
        except orjson.JSONDecodeError:
            continue
    return False


def _parse_with_nan(text: str, path: StrPath | None, line: int) -> Any:
    """Python's own writer spells missing numbers NaN and Infinity; they read as null."""
    try:
        return orjson.loads(orjson.dumps(json.loads(text, parse_constant=lambda _: None)))
    except json.JSONDecodeError as error:
        raise _invalid_json(text, error, path, line) from None
    except (RecursionError, ValueError, TypeError):
        raise InputError("This is not valid JSON", path=path, line=line, mend="Export it again") from None


def _invalid_json(text: str, error: json.JSONDecodeError, path: StrPath | None, line: int) -> InputError:
    rest = text[error.pos : error.pos + 80].lstrip()
    before = text[max(0, error.pos - 80) : error.pos].rstrip()
    if not rest or "end of data" in error.msg:
        mend = "The text stops short: check that it was saved in full"
    elif rest.startswith(("//", "/*", "#")):
        mend = "Remove the comment: JSON has none"
    elif "trailing comma" in error.msg or (before.endswith(",") and rest[0] in "]}"):
        mend = "Remove the comma before the closing bracket"
    elif rest[0] in "'“”‘’":
        mend = 'Use straight double quotes (")'
    else:
        mend = "Check the quotes, commas and brackets there"
    problem = f"Not valid JSON at column {error.colno}: {error.msg}"
    return InputError(problem, path=path, line=line + error.lineno - 1, mend=mend)


def _is_too_deep(valid_json: str) -> bool:
    """Peel the innermost brackets off, a level at a time: far quicker than walking the values."""
    data = valid_json.encode().replace(b"\\\\", b"").replace(b'\\"', b"")
    brackets = _STRING.sub(b"", data.translate(_BRACES_AS_BRACKETS, _NOT_STRUCTURE).replace(b'""', b""))
    for _ in range(MAX_NESTING):
        brackets = brackets.replace(b"[]", b"")
        if not brackets:
            return False
    return True
