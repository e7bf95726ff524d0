"""OpenAPI 3 and Swagger 2: one tool an operation."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from sotu_tui.discovery.readers.listing import Listing, claim_name, slug
from sotu_tui.discovery.readers.references import References
from sotu_tui.discovery.tool import SideEffect, Tool
from sotu_tui.errors import InputError
from sotu_tui.files.decoding import StrPath
from sotu_tui.files.limits import MAX_TOOLS, check_count
from sotu_tui.files.source import Source
from sotu_tui.files.wording import kind_of, listed

_SIDE_EFFECTS: dict[str, SideEffect] = {
    "get": "read",
    "head": "read",
    "options": "read",
    "trace": "read",
    "query": "read",
    "post": "write",
    "put": "write",
    "patch": "write",
    "delete": "destructive",
}
# Swagger 2 writes a parameter's schema in the parameter itself, beside these.
_NOT_SCHEMA = ("name", "in", "required", "description", "collectionFormat", "allowEmptyValue", "content")
_COST_OF_A_PARAMETER = 200


class _Operation(NamedTuple):
    route: str
    method: str
    body: Mapping[str, Any]
    parameters: list[Any]  # its path's, then its own

    @property
    def default_name(self) -> str:
        return slug(f"{self.method} {self.route}")

    @property
    def wanted_name(self) -> str:
        return _text(self.body.get("operationId")) or self.default_name


def recognises(source: Source) -> bool:
    return is_description(source.value)


def is_description(value: Any) -> bool:
    """False for a map of names to descriptions in which a tool is called `openapi`."""
    is_marked = isinstance(value, Mapping) and ("openapi" in value or "swagger" in value)
    return is_marked and not all(isinstance(inner, str) for inner in value.values())


def read(source: Source) -> Listing:
    return read_description(source.value, source)


def read_description(document: Mapping[str, Any], source: Source) -> Listing:
    path = source.path
    references = References(document, path)
    operations = list(_operations(document, references, path))
    check_count(len(operations), MAX_TOOLS, "operations", path=path)
    uses = Counter(operation.wanted_name for operation in operations)
    taken = {name for name, count in uses.items() if count == 1}
    listing = Listing(version=_text(references.follow(document.get("info")).get("version")))
    for operation in operations:
        name = operation.wanted_name
        if uses[name] > 1:
            prefix = "" if name == operation.default_name else f"{name}_"
            references.spend(uses[name])  # numbering a name tries those before it
            name = claim_name(prefix + operation.default_name, taken)
        parameters = _parameters(name, operation, references, len(operations))
        listing.tools.append(_tool(name, operation, parameters))
    for note in references.warnings():
        source.warn(note)
    if repeated := [name for name, count in uses.items() if count > 1]:
        source.warn(f"Operations that share a name were told apart by method and path: {listed(repeated)}.")
    return listing


def _operations(
    document: Mapping[str, Any], references: References, path: StrPath | None
) -> Iterator[_Operation]:
    routes = document.get("paths")
    if not isinstance(routes, Mapping) or not routes:
        mend = "Each operation under 'paths' becomes a tool: name the file that has them"
        raise InputError("The API description has no operations", path=path, field="paths", mend=mend)
    for route, value in routes.items():
        if str(route).startswith("x-"):
            continue
        item = references.follow(_object(value, path, f"paths.{route}"))
        references.spend(len(item) * _COST_OF_A_PARAMETER)
        usual = {key: body for key, body in item.items() if str(key).lower() in _SIDE_EFFECTS}
        others = _object(item.get("additionalOperations"), path, f"paths.{route}.additionalOperations") or {}
        for key, body in (*usual.items(), *others.items()):
            operation = references.follow(_object(body, path, f"paths.{route}.{key}"))
            declared = [*_as_list(item.get("parameters")), *_as_list(operation.get("parameters"))]
            references.spend(len(declared) * _COST_OF_A_PARAMETER)
            yield _Operation(str(route), str(key).lower(), operation, declared)


def _object(value: Any, path: StrPath | None, field: str) -> Any:
    if value is not None and not isinstance(value, Mapping):
        problem = f"This should be an object, not {kind_of(value)}"
        raise InputError(problem, path=path, field=field[:200], mend="Correct it or remove it")
    return value


def _tool(name: str, operation: _Operation, parameters: dict[str, Any]) -> Tool:
    summary, details = _text(operation.body.get("summary")), _text(operation.body.get("description"))
    if summary.rstrip(".").casefold() in details[:1000].casefold():
        summary = ""
    tags = [tag for tag in map(_text, _as_list(operation.body.get("tags"))) if tag]
    extra: dict[str, Any] = {"method": operation.method.upper(), "path": operation.route}
    if operation.body.get("deprecated") is True:
        extra["deprecated"] = True
    return Tool(
        name,
        description="\n".join(filter(None, (summary, details))),
        parameters=parameters,
        capability=tags[0] if tags else "",
        keywords=tuple(tags[1:]),
        side_effect=_SIDE_EFFECTS.get(operation.method),
        extra=extra,
    )


def _parameters(tool: str, operation: _Operation, references: References, tool_count: int) -> dict[str, Any]:
    """One JSON Schema: a property for each parameter, and `body` for the request's."""
    references.spend(references.piece(operation.body.get("description")).size)
    # An operation's own parameter replaces its path's of the same name and place.
    declared = {
        (_text(parameter.get("name")), _text(parameter.get("in"))): parameter
        for parameter in map(references.follow, operation.parameters)
        if _text(parameter.get("name"))
    }
    if request := references.follow(operation.body.get("requestBody")):
        declared["body", "request"] = request
    properties: dict[str, Any] = {}
    required, pieces = [], []
    for (name, place), parameter in declared.items():
        key = f"{place}_{name}" if name in properties else name
        pieces.append(piece := references.piece(_schema_of(parameter, references)))
        description = _text(parameter.get("description"))
        references.spend(len(description))
        properties[key] = {**piece.value, "description": description} if description else piece.value
        if parameter.get("required") is True or place == "path":
            required.append(key)
    optional = {"required": required, "$defs": references.definitions(tool, pieces, tool_count)}
    return {"type": "object", "properties": properties} | {
        key: part for key, part in optional.items() if part
    }


def _schema_of(parameter: Mapping[str, Any], references: References) -> Mapping[str, Any]:
    holders = [parameter]
    if isinstance(content := parameter.get("content"), Mapping):
        kinds = sorted(content, key=lambda kind: "json" not in str(kind))
        holders += [references.follow(content[kind]) for kind in kinds]
    for holder in holders:
        if isinstance(schema := holder.get("schema", holder.get("itemSchema")), Mapping):
            return schema
    return {key: part for key, part in parameter.items() if key not in _NOT_SCHEMA}


def _text(value: object) -> str:
    return str(value).strip() if isinstance(value, str | int | float) else ""


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]
