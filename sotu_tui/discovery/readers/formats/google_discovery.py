"""A Google API Discovery document: one tool a method, read as the OpenAPI operation that it amounts to."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from sotu_tui.discovery.readers.formats.openapi import read_description
from sotu_tui.discovery.readers.listing import Listing
from sotu_tui.errors import InputError
from sotu_tui.files.source import Source


def recognises(source: Source) -> bool:
    value = source.value
    return isinstance(value, Mapping) and (
        str(value.get("kind")).startswith("discovery#") or "discoveryVersion" in value
    )


def read(source: Source) -> Listing:
    document = _with_local_references(source.value)
    methods = dict(_methods(document, [str(document.get("name") or "api")]))
    if not methods:
        mend = "Name one API's own document, which lists them under 'resources'"
        raise InputError("The discovery document has no methods", path=source.path, mend=mend)
    # Several methods may share a verb and a path, so each is filed under its id.
    paths = {
        name: {"additionalOperations": {str(each["httpMethod"]).strip(): _operation(name, each)}}
        for name, each in methods.items()
    }
    description = {"paths": paths, "schemas": document.get("schemas"), "info": document}
    listing = read_description(description, source)
    listing.tools = [
        replace(tool, extra={**tool.extra, "path": methods[tool.extra["path"]].get("path")})
        for tool in listing.tools
    ]
    return listing


def _methods(resource: Mapping[str, Any], parents: list[str]) -> Iterator[tuple[str, dict[str, Any]]]:
    for name, method in _objects(resource.get("methods")):
        own_id = str(method.get("id") or ".".join([*parents, name]))
        yield own_id, {"httpMethod": "POST", **method, "tags": parents[1:][-1:]}
    for name, inner in _objects(resource.get("resources")):
        yield from _methods(inner, [*parents, name])


def _operation(name: str, method: Mapping[str, Any]) -> dict[str, Any]:
    parameters = [
        {"name": key, "in": own.pop("location", "query"), **own}
        for key, own in _objects(method.get("parameters"))
    ]
    body = {"requestBody": {"schema": method["request"]}} if method.get("request") else {}
    kept = {key: method.get(key) for key in ("description", "tags", "deprecated")}
    return {"operationId": name, "parameters": parameters, **body, **kept}


def _objects(value: object) -> list[tuple[str, dict[str, Any]]]:
    members = value.items() if isinstance(value, Mapping) else ()
    return [(str(key), dict(inner)) for key, inner in members if isinstance(inner, Mapping)]


def _with_local_references(value: Any) -> Any:
    """A `$ref` there is a schema's bare name."""
    if not isinstance(value, Mapping):
        return value
    return {
        key: f"#/schemas/{inner}"
        if key == "$ref" and isinstance(inner, str)
        else _with_local_references(inner)
        for key, inner in value.items()
    }
