"""The input, retrieved items and output that a label is about. They are stored only when the user asks."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any, Self

import orjson

from sotu_tui.errors import InputError
from sotu_tui.files.cells import parse_cell, split_cell
from sotu_tui.files.wording import shortened
from sotu_tui.privacy.redaction import redact_value, safe_id
from sotu_tui.runs.database import Database

LONGEST_TEXT = 20_000

_QUERY_KEYS = ("query", "question", "input", "prompt", "message", "messages", "text")
_LIST_KEYS = ("results", "documents", "memories", "tools", "output")
_ID_KEYS = ("id", "memory_id", "doc_id", "document_id", "key", "uuid", "name", "tool")
_TEXT_KEYS = ("text", "content", "page_content", "memory", "fact", "description")


@dataclass(frozen=True, slots=True)
class Retrieved:
    id: str
    text: str = ""


@dataclass(frozen=True, slots=True)
class Texts:
    input: str = ""
    output: str = ""
    query: str = ""  # the part of the input that a retriever would be given
    retrieved: tuple[Retrieved, ...] = ()
    offered: tuple[str, ...] = ()
    called: tuple[str, ...] = ()
    expected: str = ""  # the reviewer's own correction
    user: str = ""  # who asked, and so whose memories may answer

    def __bool__(self) -> bool:
        return any((self.input, self.output, self.retrieved, self.offered, self.called, self.expected))

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """Redacted and ready to read, from values in any shape: text, messages, objects or table cells."""
        asked, query = (_structured(given.get(name)) for name in ("input", "query"))
        return cls(
            input=_safe_text(asked or query),
            output=_safe_text(_structured(given.get("output"))),
            query=_safe_text(_query_in(query or asked)),
            retrieved=tuple(map(_retrieved, items_in(given.get("retrieved")))),
            offered=_names(given.get("offered")),
            called=_names(given.get("called")),
            expected=_safe_text(_structured(given.get("expected"))),
            user=safe_id(str(given.get("user") or "").strip()),
        )

    def completed_by(self, other: "Texts") -> "Texts":
        return Texts(**{name: getattr(self, name) or getattr(other, name) for name in self.__slots__})

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def save_texts(database: Database, texts: Iterable[tuple[str, str, Texts]], now: str) -> None:
    """Each comes with what it is about, and its date. Storing it again does not extend its retention."""
    with database.writing() as connection:
        for target, created_at, new in texts:
            record = orjson.dumps(new.completed_by(read_texts(database, target))).decode()
            connection.execute(
                "INSERT INTO texts (target, created_at, kept_since, record) VALUES (?, ?, ?, ?)"
                " ON CONFLICT (target) DO UPDATE SET record = excluded.record",
                [target, created_at or now, now, record],
            )


def read_texts(database: Database, target: str) -> Texts:
    with database.reading() as connection:
        row = connection.execute("SELECT record FROM texts WHERE target = ?", [target]).fetchone()
    if row is None:
        return Texts()
    stored = orjson.loads(row[0])
    stored["retrieved"] = tuple(Retrieved(**item) for item in stored["retrieved"])
    return Texts(**stored | {name: tuple(stored[name]) for name in ("offered", "called")})


def _structured(value: Any) -> Any:
    """Exports often hold JSON inside a text."""
    if isinstance(value, str) and value.startswith(("[", "{")):
        with suppress(InputError):
            return parse_cell(value)
    return value


def _safe_text(value: Any) -> str:
    if value is None:
        return ""
    text = _readable(redact_value(value)).replace("\r\n", "\n").replace("\0", "").strip()
    return shortened(text, LONGEST_TEXT)


def _readable(value: Any) -> str:
    """Lines for a person to read, in place of JSON."""
    if isinstance(value, list):
        return "\n".join(filter(None, map(_readable, value)))
    if not isinstance(value, dict):
        return "" if value is None else str(value)
    if role := _role(value):
        return f"{role}: {_readable([value['content'], value.get('tool_calls')])}"
    if value.get("type") == "text" and "text" in value:
        return _readable(value["text"])
    parts = {key: text for key, inner in value.items() if (text := _readable(inner))}
    if len(parts) == 1:
        return next(iter(parts.values()))
    return "\n".join(f"{key}: " + text.replace("\n", "\n  ") for key, text in parts.items())


def _role(value: Any) -> str:
    is_message = isinstance(value, Mapping) and "content" in value
    return str(value.get("role") or value.get("type") or "") if is_message else ""


def _query_in(value: Any) -> Any:
    if isinstance(value, list):
        asked = [message["content"] for message in value if _role(message) in ("user", "human")]
        return asked[-1] if asked else value
    if isinstance(value, Mapping):
        key = next((key for key in ("content", *_QUERY_KEYS) if value.get(key)), None)
        return _query_in(value[key]) if key else value
    return value


def items_in(value: Any) -> list[Any]:
    """Those of a list, of a table's cell, or of the object in which a search returns them."""
    value = _structured(value)
    if isinstance(value, Mapping):
        value = next((value[key] for key in _LIST_KEYS if isinstance(value.get(key), list)), value)
    if isinstance(value, str):
        names = [name.strip() for name in split_cell(value)]
        value = [value] if any(" " in name for name in names) else names  # a passage, or a list of ids
    members = value if isinstance(value, list | tuple) else [value]
    return [member for member in members if member not in (None, "")]


def _retrieved(item: Any) -> Retrieved:
    if not isinstance(item, Mapping) and hasattr(item, "__dict__"):  # a library's own document or tool
        item = vars(item)
    if not isinstance(item, Mapping):
        is_id = len(str(item).split()) == 1
        return Retrieved(safe_id(str(item).strip())) if is_id else Retrieved("", _safe_text(item))
    if isinstance(item.get("function"), Mapping):
        item = item["function"]
    name = next((str(item[key]) for key in _ID_KEYS if item.get(key) not in (None, "")), "")
    text = next((item[key] for key in _TEXT_KEYS if item.get(key)), None if name else item)
    return Retrieved(safe_id(name), _safe_text(text))


def _names(value: Any) -> tuple[str, ...]:
    # A call has an id of its own, beside the name of its tool.
    named = (one.get("name") or one if isinstance(one, Mapping) else one for one in items_in(value))
    return tuple(dict.fromkeys(item.id or shortened(item.text, 120) for item in map(_retrieved, named)))
