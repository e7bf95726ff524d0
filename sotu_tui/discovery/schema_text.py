"""The searchable text of a JSON Schema: names, descriptions and enum values."""

from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import unquote

_SAME_PARAMETER = frozenset(
    {"items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf", "then", "else"}
    | {"any_of", "additional_properties"}  # as Gemini's SDK spells them, like `ref`
)

Located = tuple[str, str]  # a parameter's path, such as `address.postcode`, and one of its texts


def schema_texts(schema: Mapping[str, Any]) -> list[str]:
    return [text for level in schema_levels(schema) for _, text in level]


def own_and_nested_texts(schema: Mapping[str, Any]) -> tuple[list[str], list[str]]:
    """The texts of the tool's own parameters, and of those inside them. A lone wrapper is seen through."""
    own: list[str] = []
    nested: list[str] = []
    has_several = False
    for level in schema_levels(schema):
        (nested if has_several else own).extend([text for _, text in level])
        has_several = has_several or any(path != level[0][0] for path, _ in level)
    return own, nested


def schema_levels(schema: Mapping[str, Any]) -> Iterator[list[Located]]:
    """The texts at each depth, through local `$ref` too. Each object is read once, so recursion ends."""
    seen = {id(schema)}
    nodes: list[tuple[str, Any]] = [("", dict(schema))]
    texts: list[Located] = []
    while nodes:
        deeper: list[tuple[str, Any]] = []
        names: list[Located] = []
        for path, node in nodes:  # grows as it is read
            if id(node) in seen:
                continue
            seen.add(id(node))
            if isinstance(node, list):
                nodes += [(path, item) for item in node]
            elif isinstance(node, dict):
                for key, value in node.items():
                    if key == "properties" and isinstance(value, dict):
                        for name, inner in value.items():
                            inner_path = f"{path}.{name}" if path else str(name)
                            names.append((inner_path, str(name)))
                            deeper.append((inner_path, inner))
                    elif key != "type":
                        _read_keyword(key, value, path, schema, texts, nodes)
        yield texts
        nodes, texts = deeper, names


def _read_keyword(
    key: str,
    value: Any,
    path: str,
    root: Mapping[str, Any],
    texts: list[Located],
    nodes: list[tuple[str, Any]],
) -> None:
    if key == "description" or key == "const":
        if isinstance(value, str):
            texts.append((path, value))
    elif key == "enum" and isinstance(value, list):
        texts += [(path, option) for option in value if isinstance(option, str)]
    elif key in _SAME_PARAMETER:
        nodes.append((path, value))
    elif key == "patternProperties" and isinstance(value, dict):
        nodes += [(path, inner) for inner in value.values()]
    elif key in ("$ref", "ref") and isinstance(value, str) and value.startswith("#"):
        nodes.append((path, resolve_reference(root, value)))


def resolve_reference(root: Mapping[str, Any], reference: str) -> Any:
    node: Any = root
    for step in unquote(reference).split("/")[1:]:
        key = step.replace("~1", "/").replace("~0", "~")
        if isinstance(node, list):
            node = {str(position): value for position, value in enumerate(node)}
        node = node.get(key) if isinstance(node, Mapping) else None
    return node
