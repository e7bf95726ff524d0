"""One entry of a catalog to a `Tool`, whichever API's spelling it has. This is loading's hot path."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from sotu_tui.discovery.tool import SideEffect, Tool
from sotu_tui.errors import InputError, did_you_mean
from sotu_tui.files.cells import flag_of, parse_cell, split_cell
from sotu_tui.files.documents import looks_like_json
from sotu_tui.files.frozen import quick_constructor
from sotu_tui.files.tables import fold_name
from sotu_tui.files.wording import kind_of

SYNONYMS = {
    "name": ("tool_name", "function_name"),
    "description": ("desc", "tool_description"),
    "parameters": (
        "input_schema",
        "parameters_json_schema",
        "args_schema",
        "parameter_definitions",
        "params",
    ),
    "aliases": ("alias",),
    "keywords": ("keyword",),
    "examples": ("example",),
    "capability": (),
    "domains": ("domain",),
    "is_core": ("core",),
    "companion_tools": ("companions",),
    "side_effect": ("side_effects",),
    "former_names": (),
}
# Many things other than tools have these keys, so they are read only as text, and give no tool away.
_LABELS = {"title": ("title",), "server": ("server", "servername", "serverlabel", "mcpserver", "namespace")}
# These may hold something else, so they give the parameters only where no other key does, and if they can.
MAY_BE_PARAMETERS = ("args", "arguments", "inputs", "schema", "jsonschema", "argsjsonschema")
_LABEL_OF = {key: name for name, keys in _LABELS.items() for key in keys}
_FIELD_OF = {fold_name(key): name for name, others in SYNONYMS.items() for key in (name, *others)}
_SIDE_EFFECTS: dict[str, SideEffect | None] = {
    "read": "read",
    "readonly": "read",
    "write": "write",
    "destructive": "destructive",
    "delete": "destructive",
    "unknown": None,
    "": None,
}
_SCHEMA_WORDS = frozenset(("properties", "allOf", "anyOf", "oneOf", "additionalProperties", "items"))
_LIST_AS_TEXT = ('["', "['", "[]")  # how database and spreadsheet exports write a list

# For `isinstance`. A dict is told far sooner than a Mapping, and a union would be built anew at each use.
OBJECT = (dict, Mapping)

fold_key = lru_cache(maxsize=4096)(fold_name)
_new_tool = quick_constructor(Tool)


class FieldError(Exception):
    """What is wrong with one field; the caller knows where the entry stands."""

    def __init__(self, key: str, problem: str, mend: str) -> None:
        self.key, self.problem, self.mend = key, problem, mend


def read_tool(entry: Mapping[str, Any]) -> Tool:
    known: dict[str, Any] = {}
    extra: dict[str, Any] = {}
    for key, value in entry.items():
        name = field_of(key)
        if name is None:
            extra[key] = value
        elif value is None:
            continue
        elif name in known:
            raise FieldError(key, f"The tool's {name} is given twice, under two spellings", "Remove one")
        elif name == "examples" and _holds_arguments(value):
            extra["input_examples"] = value
        else:
            known[name] = _READERS[name](key, value)
    if not known.get("name"):
        raise FieldError("", "This tool has no name", 'Give it a "name"')
    if extra:
        _fill_from_extra(known, extra)
    return _new_tool(**known, extra=extra)


@lru_cache(maxsize=4096)
def field_of(key: object) -> str | None:
    """The field of `Tool` that a key stands for."""
    return _FIELD_OF.get(fold_name(str(key)))


def find(mapping: Mapping[str, Any], folded_key: str) -> Any:
    """The value under a key, in any letter case or punctuation."""
    if folded_key in mapping:
        return mapping[folded_key]
    return next((value for key, value in mapping.items() if fold_key(str(key)) == folded_key), None)


def server_named_by(wrapper: Mapping[str, Any]) -> str:
    """The server that an object around a list of tools says they are from; empty if it does not."""
    named = [find(wrapper, key) for key in (*_LABELS["server"], "serverinfo")]
    names = (find(each, "name") if isinstance(each, Mapping) else each for each in named)
    return next((name.strip() for name in names if isinstance(name, str) and "://" not in name), "")


def is_disabled(entry: Any) -> bool:
    for key, value in entry.items() if isinstance(entry, OBJECT) else ():
        if isinstance(value, bool) and fold_key(str(key)) == ("disabled" if value else "enabled"):
            return True
    return False


def wrong_type(key: str, value: object, wanted: str) -> FieldError:
    return FieldError(key, f"This should be {wanted}, not {kind_of(value)}", "Correct it or remove it")


def _fill_from_extra(known: dict[str, Any], extra: dict[str, Any]) -> None:
    hints, summary = {}, ""
    for key, value in list(extra.items()):
        folded = fold_key(str(key))
        if folded == "annotations" and isinstance(value, dict):
            hints = {fold_key(str(name)): hint for name, hint in value.items()}
        elif folded == "summary" and isinstance(value, str):
            summary = value
        elif folded in _LABEL_OF and isinstance(value, str) and not known.get(_LABEL_OF[folded]):
            known[_LABEL_OF[folded]] = extra.pop(key).strip()
        elif folded in MAY_BE_PARAMETERS and isinstance(value, dict | list) and not known.get("parameters"):
            with suppress(FieldError):
                known["parameters"] = _schema(key, value)
                del extra[key]
    if not known.get("title") and isinstance(title := hints.get("title"), str):
        known["title"] = title.strip()
    if hints and not known.get("side_effect"):
        known["side_effect"] = _hinted_side_effect(hints)
    if not known.get("description"):
        known["description"] = summary or known.get("title", "")


def _hinted_side_effect(hints: Mapping[str, Any]) -> SideEffect | None:
    """MCP has clients assume the worst of an absent `destructiveHint`; we record only what a tool states."""
    read_only, destructive = hints.get("readonlyhint"), hints.get("destructivehint")
    if read_only is not None and _flag("annotations.readOnlyHint", read_only):
        return "read"
    if destructive is not None and _flag("annotations.destructiveHint", destructive):
        return "destructive"
    return None if read_only is None and destructive is None else "write"


def _holds_arguments(examples: object) -> bool:
    """Some catalogs give sample calls as `examples`, where ours gives sample requests."""
    return isinstance(examples, list) and any(isinstance(example, dict) for example in examples)


def _name(key: str, value: object) -> str:
    if not isinstance(value, str):
        raise wrong_type(key, value, "text in quotes")
    return value.strip()


def _text(key: str, value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list) and all(isinstance(line, str) for line in value):
        return "\n".join(value)
    raise wrong_type(key, value, "text")


def _phrases(key: str, value: object) -> tuple[str, ...]:
    if type(value) is list:
        try:
            return tuple(filter(None, map(str.strip, value)))
        except TypeError:  # not all of it is text
            pass
    if isinstance(value, str):
        value = _parsed(key, value) if value.startswith(_LIST_AS_TEXT) else split_cell(value)
    if not isinstance(value, list | tuple | set | frozenset):
        raise wrong_type(key, value, "a list of texts")
    phrases = []
    for position, item in enumerate(value if isinstance(value, list | tuple) else sorted(value, key=str)):
        if isinstance(item, str):
            phrases.append(item.strip())
        elif type(item) is int:
            phrases.append(str(item))
        elif item is not None:
            raise wrong_type(f"{key}[{position}]", item, "text")
    return tuple(filter(None, phrases))


def _sentences(key: str, value: object) -> tuple[str, ...]:
    if isinstance(value, str) and not value.startswith(_LIST_AS_TEXT):
        value = value.split("\n")
    return _phrases(key, value)


def _flag(key: str, value: object) -> bool:
    if (flag := flag_of(value)) is None:
        raise wrong_type(key, value, "true or false")
    return flag


def _side_effect(key: str, value: object) -> SideEffect | None:
    if isinstance(value, str) and fold_key(value) in _SIDE_EFFECTS:
        return _SIDE_EFFECTS[fold_key(value)]
    guess = did_you_mean(value[:40], ("read", "write", "destructive")) if isinstance(value, str) else None
    problem = f"This should be read, write or destructive, not {kind_of(value)}"
    raise FieldError(key, problem, guess or "Leave it out when it is unknown")


def _schema(key: str, value: object) -> Mapping[str, Any]:
    if isinstance(value, str) and (not value.strip() or looks_like_json(value)):
        value = _parsed(key, value.strip() or "{}")
    if isinstance(value, list):
        return _schema_of_list(key, value)
    if not isinstance(value, dict):
        raise wrong_type(key, value, "a JSON Schema object")
    if "any_of" in value:  # Gemini's SDK writes every field that a schema could have
        value = _without_nulls(value)
    if "properties" in value or not value:
        return value
    if len(value) == 1 and _is_whole_schema(inner := value.get("json")):
        return _schema(key, inner)  # Amazon Bedrock
    if isinstance(value.get("name"), str) and isinstance(inner := value.get("parameters"), dict):
        return _schema(key, inner)  # a whole function, as Letta keeps it
    if _is_schema(value):
        return {"properties" if key == "Properties" else key: part for key, part in value.items()}
    properties = {name: {"description": own} if isinstance(own, str) else own for name, own in value.items()}
    return {"type": "object", "properties": properties}


def _is_whole_schema(value: object) -> bool:
    """False for the schema or description of one parameter."""
    if isinstance(value, str):
        return looks_like_json(value)
    return isinstance(value, dict) and (not value or "properties" in value or value.get("type") == "object")


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nulls(inner) for key, inner in value.items() if inner is not None}
    return [*map(_without_nulls, value)] if isinstance(value, list) else value


def _is_schema(value: dict[str, Any]) -> bool:
    """False for a bare map of parameter names to their descriptions or schemas."""
    return any(
        key in _SCHEMA_WORDS
        or str(key).startswith("$")
        or (key in ("type", "Type") and not isinstance(part, dict))
        or not isinstance(part, dict | str)
        for key, part in value.items()
    )


def _schema_of_list(key: str, parameters: list[Any]) -> Mapping[str, Any]:
    properties: dict[str, Any] = {}
    required = []
    for position, parameter in enumerate(parameters):
        own = {"name": parameter} if isinstance(parameter, str) else parameter
        if not isinstance(own, dict) or not isinstance(name := find(own, "name"), str):
            raise wrong_type(f"{key}[{position}]", parameter, "a parameter with a name")
        kept = {k: v for k, v in own.items() if fold_key(k) not in ("name", "required", "optional")}
        properties[name] = {"description" if k == "desc" else k: v for k, v in kept.items()}
        # Docker's MCP registry writes `desc`, and marks the parameters that are not required.
        if find(own, "required") is True or own.get("optional", "desc" not in own) is False:
            required.append(name)
    if not properties:
        return {}
    return {"type": "object", "properties": properties} | ({"required": required} if required else {})


def _parsed(key: str, text: str) -> Any:
    try:
        return parse_cell(text)
    except InputError as error:
        raise FieldError(key, error.problem, error.mend or "Correct it") from None


_READERS: dict[str, Callable[[str, Any], Any]] = {
    "name": _name,
    "description": _text,
    "parameters": _schema,
    "aliases": _phrases,
    "keywords": _phrases,
    "examples": _sentences,
    "capability": _name,
    "domains": _phrases,
    "is_core": _flag,
    "companion_tools": _phrases,
    "side_effect": _side_effect,
    "former_names": _phrases,
}
