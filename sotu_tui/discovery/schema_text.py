"""The searchable text of a JSON Schema: names, descriptions and enum values."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

_NESTED = frozenset(
    {"items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf", "then", "else"}
)


def schema_texts(schema: Mapping[str, Any]) -> list[str]:
    """Follows nesting and local `$ref`. Each object is read once, so recursion ends."""
    texts: list[str] = []
    seen: set[int] = set()
    nodes: list[Any] = [dict(schema)]
    seen.add(id(schema))
    for node in nodes:  # grows as it is read
        if id(node) in seen:
            continue
        seen.add(id(node))
        if isinstance(node, dict):
            _read_object(node, schema, texts, nodes)
        elif isinstance(node, list):
            nodes += node
    return texts


def _read_object(node: dict[str, Any], root: Mapping[str, Any], texts: list[str], nodes: list[Any]) -> None:
    for key, value in node.items():
        if key == "type":
            continue
        if key == "description" or key == "const":
            if isinstance(value, str):
                texts.append(value)
        elif key == "properties" and isinstance(value, dict):
            texts += map(str, value)
            nodes += value.values()
        elif key == "enum" and isinstance(value, list):
            texts += [option for option in value if isinstance(option, str)]
        elif key in _NESTED:
            nodes.append(value)
        elif key == "patternProperties" and isinstance(value, dict):
            nodes += value.values()
        elif key == "$ref" and isinstance(value, str) and value.startswith("#"):
            nodes.append(resolve_reference(root, value))


def resolve_reference(root: Mapping[str, Any], reference: str) -> Any:
    node: Any = root
    for step in unquote(reference).split("/")[1:]:
        key = step.replace("~1", "/").replace("~0", "~")
        if isinstance(node, list):
            node = {str(position): value for position, value in enumerate(node)}
        node = node.get(key) if isinstance(node, Mapping) else None
    return node
