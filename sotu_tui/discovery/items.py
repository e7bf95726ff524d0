"""Tools as evaluation sees them: their search text, and what offering them costs."""

import json
from collections.abc import Iterator, Mapping

from sotu_tui.discovery.tool import Tool
from sotu_tui.retrievers.base import Item

_CHARACTERS_PER_TOKEN = 4


def search_text(tool: Tool) -> str:
    """Its description, aliases, keywords, examples and capability."""
    return " ".join(
        filter(None, [tool.description, *tool.aliases, *tool.keywords, *tool.examples, tool.capability])
    )


def schema_tokens(tool: Tool) -> int:
    schema = json.dumps(dict(tool.parameters), ensure_ascii=False, default=str) if tool.parameters else ""
    return (len(tool.name) + len(search_text(tool)) + len(schema)) // _CHARACTERS_PER_TOKEN


class ToolItems(Mapping[str, Item]):
    """Builds each item when it is first read."""

    def __init__(self, tools: Mapping[str, Tool]) -> None:
        self._tools = tools
        self._built: dict[str, Item] = {}

    def __getitem__(self, name: str) -> Item:
        if (item := self._built.get(name)) is None:
            tool = self._tools[name]
            item = self._built[name] = Item(
                name, search_text(tool), schema_tokens(tool), tool.is_core, tool.capability, tool.side_effect
            )
        return item

    def __contains__(self, name: object) -> bool:
        return name in self._tools

    def __iter__(self) -> Iterator[str]:
        return iter(self._tools)

    def __len__(self) -> int:
        return len(self._tools)
