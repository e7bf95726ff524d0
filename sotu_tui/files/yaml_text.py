"""YAML read as the JSON that it stands for, with nesting and alias expansion bounded."""

import re
from typing import Any

import yaml

from sotu_tui.errors import InputError
from sotu_tui.files.decoding import StrPath
from sotu_tui.files.limits import MAX_ALIASED_VALUES, MAX_NESTING, too_deep

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
# YAML 1.2's plain values. PyYAML follows 1.1, where `no`, `on`, `12:30` and dates are not text.
_CONSTANTS = {"": None, "~": None, "null": None, "true": True, "false": False}
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]{0,17})")
_DECIMAL = re.compile(r"[-+]?[0-9]{1,17}\.[0-9]+([eE][-+]?[0-9]{1,2})?")


def parse_yaml(text: str, *, path: StrPath | None = None) -> Any:
    """One document's value, or the list of values where a file holds several."""
    try:
        _check_size(text, path)
        documents = [_to_value(node) for node in yaml.compose_all(text, Loader=_Loader)]
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        detail = str(getattr(error, "problem", None) or getattr(error, "reason", "it cannot be parsed"))
        if "nesting depth" in detail:
            raise too_deep(path, mark.line + 1 if mark else None) from None
        raise InputError(
            f"Neither JSON nor valid YAML: {detail}",
            path=path,
            line=mark.line + 1 if mark else None,
            mend="Check the indentation and quotes there",
        ) from None
    documents = [document for document in documents if document is not None]
    if not documents:
        raise InputError("The file holds no data", path=path, mend="Check that it was saved in full")
    return documents[0] if len(documents) == 1 else documents


def _check_size(text: str, path: StrPath | None) -> None:
    """Measure the expanded document from its events, before anything is built."""
    anchors: dict[str | None, tuple[int, int]] = {}  # size and height of each finished node
    open_nodes: list[list[Any]] = [[None, 0, 0]]  # anchor, size, height
    aliased = 0
    for event in yaml.parse(text, Loader=_Loader):
        line = event.start_mark.line + 1 if event.start_mark else None
        size, height = 1, 0
        if isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append([event.anchor, 1, 0])
            size = 0
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, size, height = open_nodes.pop()
            anchors[anchor] = size, height = size, height + 1
        elif isinstance(event, yaml.ScalarEvent):
            anchors[event.anchor] = size, height = 1 + len(event.value) // 64, 0
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                problem = f"The alias *{event.anchor} names no finished anchor"
                raise InputError(problem, path=path, line=line, mend="Define it earlier, outside itself")
            size, height = anchors[event.anchor]
            aliased += size
        if aliased > MAX_ALIASED_VALUES:
            problem = f"YAML aliases expand past the limit of {MAX_ALIASED_VALUES:,} values"
            raise InputError(problem, path=path, line=line, mend="Use fewer nested aliases")
        if len(open_nodes) - 1 + height > MAX_NESTING:
            raise too_deep(path, line)
        open_nodes[-1][1] += size
        open_nodes[-1][2] = max(open_nodes[-1][2], height)


def _to_value(node: yaml.Node) -> Any:
    if isinstance(node, yaml.SequenceNode):
        return [_to_value(child) for child in node.value]
    if isinstance(node, yaml.MappingNode):
        return _to_mapping(node)
    text: str = node.value
    if getattr(node, "style", None):
        return text
    if text.lower() in _CONSTANTS:
        return _CONSTANTS[text.lower()]
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _DECIMAL.fullmatch(text) else text


def _to_mapping(node: yaml.MappingNode) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    own: dict[str, Any] = {}
    for key, child in node.value:
        if not isinstance(key, yaml.ScalarNode) or key.value in own:
            problem = (
                f"the key '{key.value}' is repeated" if isinstance(key.value, str) else "a key is not text"
            )
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
        value = _to_value(child)
        if key.tag == "tag:yaml.org,2002:merge":
            for source in value if isinstance(value, list) else [value]:
                merged = {**source, **merged} if isinstance(source, dict) else merged
        else:
            own[key.value] = value
    return merged | own
