"""One row of a gold file, however its fields are spelled."""

from collections.abc import Mapping
from typing import Any

from sotu_tui.errors import InputError, did_you_mean
from sotu_tui.evaluation.gold import INTENTS, ITERATIONS, SLICES, GoldQuery, comparable, derive_id, plain
from sotu_tui.evaluation.gold_fields import UnreadKey, field_keys, grade_of, key_against, unread_keys
from sotu_tui.files.cells import flag_of, parse_cell, split_cell
from sotu_tui.files.decoding import StrPath
from sotu_tui.files.limits import MAX_QUERY_CHARACTERS
from sotu_tui.files.tables import fold_name
from sotu_tui.files.wording import kind_of
from sotu_tui.retrievers.base import Turn
from sotu_tui.retrievers.scope import Scope, parse_scope, scope_of
from sotu_tui.subjects import Subject

_LISTS_OF_REQUIRED_TOOLS = "tool"  # `{"query", "tool": [...]}` needs every tool that it lists
_ROLES = {"user": "user", "human": "user", "assistant": "assistant", "ai": "assistant", "system": "system"}
_YES_OR_NO = {"0", "1", "true", "false", "yes", "no"}
_BLANKS = {"-", "–", "—", "n/a", "#n/a", "null", "none", "nan", "\\n"}


class RowReader:
    """Reads rows in turn, and gathers what is worth a warning. `cells` says that every value is text."""

    def __init__(
        self,
        path: StrPath | None,
        *,
        cells: bool,
        header: Mapping[str, str] | None = None,
        grade_key: str | None = None,
    ) -> None:
        self.notes: dict[str, list[str]] = {}  # each with the rows that it is about
        self._header = header or {}  # how a table spells each key
        self._grade_key = grade_key
        self._path = path
        self._cells = cells
        self._line: int | None = None
        self._place = ""
        self._keys: dict[str, str] = {}
        self._layouts: dict[tuple[str, ...], tuple[dict[str, str], list[UnreadKey]]] = {}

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
        filters = self._filters(values["filters"]) if "filters" in values else ()
        forbidden = self._names(values, "forbidden_tools")
        primary, acceptable, no_match = self._labels(values, row, may_be_open=bool(forbidden or filters))
        if both := [name for name in forbidden if name in primary + acceptable]:
            raise self.error(f"'{both[0]}' is both right and forbidden", "forbidden_tools", "Remove one")
        lists_required = not self._cells and fold_name(self._keys.get("tool", "")) == _LISTS_OF_REQUIRED_TOOLS
        query = GoldQuery(
            id=given_id or derive_id(text, history, filters),
            query=text,
            primary=primary,
            acceptable=acceptable,
            require_all_primary=self._flag(
                values, "require_all_primary", lists_required and len(primary) > 1
            ),
            no_match=no_match,
            grades=self._grades(row, primary) if self._grade_key else (),
            max_rank=self._max_rank(values, primary) if "max_rank" in values else None,
            forbidden=forbidden,
            filters=filters,
            history=history,
            reviewer=self._text(values, "reviewer"),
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
        layouts = self._layouts.values()
        labels = (keys.get(field, "") for keys, _ in layouts for field in ("tool", "forbidden_tools"))
        return Subject.of_gold_keys(self._header.get(key, key) for key in labels)

    def note(self, text: str) -> None:
        self.notes.setdefault(text, []).append(self._place or f"line {self._line}")

    def _keys_of(self, row: Mapping[str, Any]) -> dict[str, str]:
        if (layout := tuple(row)) not in self._layouts:
            keys = field_keys(others := [key for key in layout if key != self._grade_key])
            self._layouts[layout] = keys, list(unread_keys(others, keys, self._header))
        keys, unread = self._layouts[layout]
        for key, warning, rival, harmless in unread:
            is_same = (
                row[key] == row[rival] if rival else harmless is not None and grade_of(row[key]) == harmless
            )
            if row[key] not in (None, "", []) and not is_same:
                self.note(warning)
        return keys

    def _grades(self, row: Mapping[str, Any], names: tuple[str, ...]) -> tuple[tuple[str, float], ...]:
        if (grade := grade_of(row.get(self._grade_key or ""))) is not None:
            return tuple((name, grade) for name in names)
        if names:
            self.note(
                f"'{self._grade_key}' is neither true, false nor a grade, so the answer counts as right."
            )
        return ()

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
        self, values: Mapping[str, Any], row: Mapping[str, Any], *, may_be_open: bool
    ) -> tuple[tuple[str, ...], tuple[str, ...], bool]:
        primary = self._names(values, "tool")
        acceptable = tuple(name for name in self._names(values, "acceptable_tools") if name not in primary)
        no_match = self._flag(values, "no_match", False)
        if primary and primary[0].casefold() in _YES_OR_NO:
            key = self._header.get("tool") or self._keys["tool"]
            if fold_name(key) in ("label", "target", "gold", "expected"):
                self.note(
                    f"'{key}' is read as the answer. If it judges one, name the answer's column 'tool'."
                )
        if no_match and primary:
            raise self.error("A no-match query cannot expect a tool", "no_match", "Remove one or the other")
        if not (primary or no_match or may_be_open):
            if "tool" not in self._keys or acceptable or "no_match" in values:
                mend = "Name one in primary_expected_tools, or set no_match to true"
                hint = None if "tool" in self._keys else _rename_hint(row, "primary_expected_tools")
                raise self.error("The query has no expected tool", mend=hint or mend)
            self.note("No tool is expected, so the query counts as no-match. Set no_match to true to say so.")
            no_match = True
        return primary, acceptable, no_match

    def _max_rank(self, values: Mapping[str, Any], primary: tuple[str, ...]) -> int | None:
        text = self._text(values, "max_rank").removesuffix(".0")
        if text.casefold() in _BLANKS:
            return None
        if not (text.isdecimal() and len(text) < 7 and int(text) > 0):
            raise self.error(f"'{text[:40]}' is not a rank", "max_rank", "Write a whole number from 1")
        if not primary:
            self.note("'max_rank' is not used, because the query has no right answer to rank.")
        return int(text) if primary else None

    def _filters(self, value: Any) -> Scope:
        """An object; or, as a cell has it, JSON or `user_id=alice; topic=food`."""
        try:
            if isinstance(value, str) and value.strip().casefold() in _BLANKS | {""}:
                return ()
            if isinstance(value, str) and value.lstrip().startswith("{"):
                return scope_of(parse_cell(value.strip()))
            conditions = split_cell(value) if isinstance(value, str) else value
            if isinstance(conditions, list) and all(isinstance(one, str) for one in conditions):
                return parse_scope(filter(str.strip, conditions))
            return scope_of(value)
        except InputError as error:
            raise self.error(error.problem, "filters", error.mend) from None

    def _text(self, values: Mapping[str, Any], field: str) -> str:
        return self._as_text(values[field], field) if field in values else ""

    def _as_text(self, value: Any, field: str) -> str:
        if isinstance(value, str):
            return value.strip()
        if isinstance(value, bool) and field == "hard_case":
            return "hard" if value else ""
        if isinstance(value, int | float) and not isinstance(value, bool):
            return str(value).removesuffix(".0")
        raise self.error(f"This should be text, not {kind_of(value)}", field, "Write it in double quotes")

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
            if field == "forbidden_tools" or not self._is_judged_wrong(entry)
        )
        return tuple(dict.fromkeys(filter(None, names)))

    def _is_judged_wrong(self, entry: Any) -> bool:
        key = key_against(entry) if isinstance(entry, Mapping) else None
        if key:
            self.note(f"'{key}' judges an answer wrong, so it does not count as right.")
        return key is not None

    def _flag(self, values: Mapping[str, Any], field: str, default: bool) -> bool:
        if field not in values:
            return default
        if (flag := flag_of(values[field])) is None:
            raise self.error(
                f"'{values[field]!s:.40}' is neither true nor false", field, "Write true or false"
            )
        return flag

    def _choice(
        self, values: Mapping[str, Any], field: str, options: tuple[str, ...], default: str, effect: str
    ) -> str:
        word = comparable(self._text(values, field)) if field in values else ""
        if word and word not in options:
            hint = did_you_mean(word, options) or f"Use one of: {', '.join(options)}."
            self.note(f"The {field} '{word[:40]}' is not known, so {effect}. {hint}")
        return word if word in options else default

    def _history(self, value: Any) -> tuple[Turn, ...]:
        mend = 'Write [{"role": "user", "content": "…"}]'
        if self._cells and value.casefold() in _BLANKS:
            return ()
        if isinstance(value, str) and value.lstrip().startswith(("[", "{'", '{"')):
            try:
                value = parse_cell(value.strip())
            except InputError:
                raise self.error(
                    "The history is not valid JSON, nor a Python list", "history", mend
                ) from None
        turns = []
        for turn in value if isinstance(value, list | tuple) else [value]:
            fields = {"content": turn} if isinstance(turn, str) else turn
            if isinstance(turn, list | tuple) and len(turn) == 2 and str(turn[0]) in _ROLES:
                fields = {"role": _ROLES[turn[0]], "content": turn[1]}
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


def _split_names(text: str, *, cell: bool) -> list[Any]:
    """One name, or several as a cell holds them: `a, b`, `a|b` or `["a", "b"]`."""
    text = text.strip()
    if cell and text.casefold() in _BLANKS:
        return []
    names = split_cell(text) if cell or text.startswith("[") else [text]
    if text.startswith("[") and text.endswith("]"):  # `[a, b]` has no quotes, so it was split as plain text
        return [name.strip("[]'\" ") if isinstance(name, str) else name for name in names]
    return names


def _is_a_tool(row: Mapping[str, Any]) -> bool:
    return {"name", "description"} <= row.keys() or isinstance(row.get("function"), Mapping)


def _rename_hint(row: Mapping[str, Any], field: str) -> str | None:
    close = next((key for key in row if did_you_mean(str(key), [field])), None)
    return None if close is None else f"Did you mean '{field}' where it says '{close}'?"
