"""One row of a gold file, however its fields are spelled."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from sotu_tui.errors import InputError, did_you_mean
from sotu_tui.evaluation.gold import INTENTS, ITERATIONS, SLICES, GoldQuery, comparable, derive_id, plain
from sotu_tui.files.decoding import StrPath
from sotu_tui.files.documents import parse_document
from sotu_tui.files.limits import MAX_QUERY_CHARACTERS
from sotu_tui.files.tables import fold_name
from sotu_tui.files.wording import listed
from sotu_tui.retrievers.base import Turn
from sotu_tui.subjects import Subject

# Each field's other names, best first. Case, accents and punctuation do not matter.
FIELDS: dict[str, tuple[str, ...]] = {
    "id": ("query id", "qid", "case id"),
    "query": (
        *("queries", "user query", "query text", "question", "prompt", "utterance", "request", "input"),
        *("instruction", "user message", "message", "sentence", "text", "consulta", "pergunta", "پرسش"),
    ),
    "tool": (
        *("primary_expected_tools", "expected_memory_ids", "tools", "expected tools", "expected tool"),
        *("primary expected tool", "primary tools", "primary tool", "tool name", "tool names", "gold tool"),
        *("gold tools", "correct tool", "target tool", "expected tool name", "expected function", "function"),
        *("function name", "expected memory id", "memory ids", "memory id", "expected", "api", "api name"),
        *("label", "target", "gold", "ferramenta", "ferramentas", "ابزار"),
    ),
    "acceptable_tools": ("acceptable_memory_ids", "acceptable tool", "acceptable"),
    "require_all_primary": ("require all",),
    "no_match": (),
    "history": (),
    "intent": (),
    "complexity": (),
    "category": (),
    "difficulty": (),
    "hard_case": (),
    "required_capability": ("capability",),
    "source": (),
}
_KNOWN = {
    fold_name(name): (field, priority)
    for field, synonyms in FIELDS.items()
    for priority, name in enumerate((field, *synonyms))
}
_LISTS_OF_REQUIRED_TOOLS = "tool"  # `{"query", "tool": [...]}` needs every tool that it lists
_TRUE = {"true", "t", "yes", "y", "1", "1.0", "x", "sim", "verdadeiro", "wahr", "vrai", "verdadero"}
_FALSE = {"false", "f", "no", "n", "0", "0.0", "", "nao", "não", "falso", "falsch", "faux"}
_NAME_SEPARATOR = re.compile(r"[,;|\n،]")
_BLANKS = {"-", "–", "—", "n/a", "#n/a", "null", "none", "nan", "\\n"}


def field_keys(keys: Iterable[str]) -> dict[str, str]:
    """Which of a row's keys holds each of `FIELDS`."""
    known = [(*_KNOWN[name], key) for key in keys if (name := fold_name(str(key))) in _KNOWN]
    return {field: key for field, _, key in sorted(known, reverse=True)}


class RowReader:
    """Reads rows in turn, and gathers what is worth a warning. `cells` says that every value is text."""

    def __init__(self, path: StrPath | None, *, cells: bool) -> None:
        self._path = path
        self._cells = cells
        self._line: int | None = None
        self._place = ""
        self._keys: dict[str, str] = {}
        self._keys_by_layout: dict[tuple[str, ...], dict[str, str]] = {}
        self._oddities: dict[str, list[str]] = {}

    def read(self, row: Any, line: int | None, place: str) -> tuple[GoldQuery, bool]:
        """The query, and whether the row gave its id."""
        self._line, self._place, self._keys = line, place, {}
        if isinstance(row, GoldQuery):  # a part of a set that was read before
            return row, True
        if not isinstance(row, Mapping):
            raise self.error("A gold query should be an object", mend='Write {"query": "…", "tool": "…"}')
        self._keys = self._keys_of(row)
        values = {field: row[key] for field, key in self._keys.items() if row[key] not in (None, "")}
        text = self._query(values, row)
        history = self._history(values["history"]) if "history" in values else ()
        given_id = self._text(values, "id")
        primary, acceptable, no_match = self._labels(values, row)
        lists_required = not self._cells and fold_name(self._keys.get("tool", "")) == _LISTS_OF_REQUIRED_TOOLS
        query = GoldQuery(
            id=given_id or derive_id(text, history),
            query=text,
            primary=primary,
            acceptable=acceptable,
            require_all_primary=self._flag(
                values, "require_all_primary", lists_required and len(primary) > 1
            ),
            no_match=no_match,
            history=history,
            intent=self._choice(values, "intent", INTENTS, "", "it is evaluated in supervised mode"),
            complexity=self._choice(values, "complexity", tuple(ITERATIONS), "medium", "it counts as medium"),
            **{name: plain(self._text(values, name)) for name in SLICES.values() if name in values},
        )
        return query, bool(given_id)

    def error(self, problem: str, field: str = "", mend: str | None = None) -> InputError:
        place = ".".join(filter(None, [self._place, self._keys.get(field, field)]))
        return InputError(problem, path=self._path, line=self._line, field=place or None, mend=mend)

    @property
    def subject(self) -> Subject:
        labels = (keys.get("tool", "") for keys in self._keys_by_layout.values())
        return Subject.of_gold_keys(labels)

    def warnings(self) -> tuple[str, ...]:
        prefix = f"{self._path}, " if self._path else ""
        return tuple(
            f"{prefix}{listed(places, 1)}: {text}" for text, places in list(self._oddities.items())[:10]
        )

    def _note(self, text: str) -> None:
        self._oddities.setdefault(text, []).append(self._place or f"line {self._line}")

    def _keys_of(self, row: Mapping[str, Any]) -> dict[str, str]:
        layout = tuple(row)
        if layout not in self._keys_by_layout:
            keys = self._keys_by_layout[layout] = field_keys(layout)
            for key in layout:
                if fold_name(str(key)) not in _KNOWN:
                    self._note_misspelling(str(key), keys)
        return self._keys_by_layout[layout]

    def _note_misspelling(self, key: str, found: Mapping[str, str]) -> None:
        absent = [field for field in FIELDS if field not in found and abs(len(field) - len(key)) < 3]
        if len(key) > 4 and (hint := did_you_mean(key, absent)):
            self._note(f"The field '{key}' is not read. {hint}")

    def _query(self, values: Mapping[str, Any], row: Mapping[str, Any]) -> str:
        text = self._text(values, "query")
        if not text:
            if "query" not in self._keys and _is_a_tool(row):
                raise self.error("This is a tool, not a gold query", mend="Give a catalog to --catalog")
            hint = None if "query" in self._keys else _rename_hint(row, "query")
            raise self.error("The query is missing", "query", hint or "Write its text, or remove the row")
        if len(text) > MAX_QUERY_CHARACTERS:
            problem = f"{len(text):,} characters is over the limit of {MAX_QUERY_CHARACTERS:,} for a query"
            raise self.error(problem, "query", "Shorten it")
        return text

    def _labels(
        self, values: Mapping[str, Any], row: Mapping[str, Any]
    ) -> tuple[tuple[str, ...], tuple[str, ...], bool]:
        primary = self._names(values, "tool")
        acceptable = tuple(name for name in self._names(values, "acceptable_tools") if name not in primary)
        no_match = self._flag(values, "no_match", False)
        if no_match and primary:
            raise self.error("A no-match query cannot expect a tool", "no_match", "Remove one or the other")
        if not primary and not no_match:
            if "tool" not in self._keys or acceptable or "no_match" in values:
                mend = "Name one in primary_expected_tools, or set no_match to true"
                hint = None if "tool" in self._keys else _rename_hint(row, "primary_expected_tools")
                raise self.error("The query has no expected tool", mend=hint or mend)
            self._note(
                "No tool is expected, so the query counts as no-match. Set no_match to true to say so."
            )
            no_match = True
        return primary, acceptable, no_match

    def _text(self, values: Mapping[str, Any], field: str) -> str:
        return self._as_text(values[field], field) if field in values else ""

    def _as_text(self, value: Any, field: str) -> str:
        if isinstance(value, str):
            return value.strip()
        if isinstance(value, bool) and field == "hard_case":
            return "hard" if value else ""
        if isinstance(value, int | float) and not isinstance(value, bool):
            return str(value).removesuffix(".0")
        raise self.error(f"This should be text, not {_kind(value)}", field, "Write it in double quotes")

    def _names(self, values: Mapping[str, Any], field: str) -> tuple[str, ...]:
        if field not in values:
            return ()
        value = values[field]
        if isinstance(value, str):
            value = _split_names(value, cell=self._cells)
        entries = value if isinstance(value, list | tuple) else [value]
        names = (
            self._as_text(entry.get("name", entry) if isinstance(entry, Mapping) else entry, field)
            for entry in entries
        )
        return tuple(dict.fromkeys(filter(None, names)))

    def _flag(self, values: Mapping[str, Any], field: str, default: bool) -> bool:
        if field not in values:
            return default
        word = str(values[field]).strip().casefold()
        if word not in _TRUE and word not in _FALSE:
            raise self.error(f"'{word[:40]}' is neither true nor false", field, "Write true or false")
        return word in _TRUE

    def _choice(
        self, values: Mapping[str, Any], field: str, options: tuple[str, ...], default: str, effect: str
    ) -> str:
        word = comparable(self._text(values, field)) if field in values else ""
        if word and word not in options:
            hint = did_you_mean(word, options) or f"Use one of: {', '.join(options)}."
            self._note(f"The {field} '{word[:40]}' is not known, so {effect}. {hint}")
        return word if word in options else default

    def _history(self, value: Any) -> tuple[Turn, ...]:
        mend = 'Write [{"role": "user", "content": "…"}]'
        if isinstance(value, str) and value.lstrip().startswith("["):
            try:
                value = parse_document(value).value
            except InputError:
                raise self.error("The history is not valid JSON", "history", mend) from None
        turns = []
        for turn in value if isinstance(value, list | tuple) else [value]:
            fields = {"content": turn} if isinstance(turn, str) else turn
            if isinstance(fields, Mapping):
                fields = {fold_name(str(key)): entry for key, entry in fields.items()}
            if not isinstance(fields, Mapping) or (content := _turn_text(fields)) is None:
                raise self.error("Each earlier turn needs its content, as text", "history", mend)
            role = str(fields.get("role") or "user").strip().casefold()
            turns.append(Turn(role, content.strip()))
        return tuple(turns)


def _turn_text(turn: Mapping[str, Any]) -> str | None:
    """Chat APIs log a turn's content as text, as a list of blocks, or not at all beside a tool call."""
    content = turn.get("content", None if "toolcalls" in turn else False)
    if isinstance(content, list):
        blocks = (block.get("text") if isinstance(block, Mapping) else block for block in content)
        return "\n".join(text for text in blocks if isinstance(text, str))
    return content or "" if isinstance(content, str | None) else None


def _split_names(text: str, *, cell: bool) -> list[str]:
    """One name, or several as a cell holds them: `a, b`, `a|b` or `["a", "b"]`."""
    text = text.strip()
    if cell and text.casefold() in _BLANKS:
        return []
    if text.startswith("[") and text.endswith("]"):
        return [name.strip().strip("'\"") for name in text[1:-1].split(",")]
    return _NAME_SEPARATOR.split(text) if cell else [text]


def _is_a_tool(row: Mapping[str, Any]) -> bool:
    return {"name", "description"} <= row.keys() or isinstance(row.get("function"), Mapping)


def _rename_hint(row: Mapping[str, Any], field: str) -> str | None:
    close = next((key for key in row if did_you_mean(str(key), [field])), None)
    return None if close is None else f"Did you mean '{field}' where it says '{close}'?"


def _kind(value: Any) -> str:
    return "a list" if isinstance(value, list) else "an object" if isinstance(value, Mapping) else repr(value)
