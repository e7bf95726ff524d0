"""A Letta agent file (.af): its tools, without their source code."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from sotu_tui.discovery.readers.formats.tool_lists import read_value
from sotu_tui.discovery.readers.listing import Listing
from sotu_tui.errors import InputError
from sotu_tui.files.documents import parse_json
from sotu_tui.files.source import Source

_SERVER_TAG = "mcp:"


def recognises(source: Source) -> bool:
    tools = _agent_file(source).get("tools")
    return (
        isinstance(tools, list)
        and bool(tools)
        and all(isinstance(tool, Mapping) and {"json_schema", "tool_type"} <= tool.keys() for tool in tools)
    )


def read(source: Source) -> Listing:
    return read_value({"tools": [_entry(tool) for tool in _agent_file(source)["tools"]]}, source)


def _agent_file(source: Source) -> Mapping[str, Any]:
    value = source.value
    if isinstance(value, str) and value.startswith("{"):  # some exports are JSON inside a JSON string
        with suppress(InputError):
            value = parse_json(value)
    return value if isinstance(value, Mapping) else {}


def _entry(tool: Mapping[str, Any]) -> dict[str, Any]:
    """The model sees `json_schema`, so its description comes before the tool's own."""
    schema = tool["json_schema"] if isinstance(tool["json_schema"], Mapping) else {}
    tags = map(str, tool["tags"]) if isinstance(tool.get("tags"), list) else ()
    return {
        "name": tool.get("name") or schema.get("name"),
        "description": schema.get("description") or tool.get("description"),
        "parameters": schema.get("parameters"),
        "server": next((tag.removeprefix(_SERVER_TAG) for tag in tags if tag.startswith(_SERVER_TAG)), ""),
    }
