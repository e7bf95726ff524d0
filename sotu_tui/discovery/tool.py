"""One tool of a catalog, and that tool as evaluation sees it: its search text, and what offering it costs."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal

from sotu_tui.retrievers.base import Item

SideEffect = Literal["read", "write", "destructive"]
Additions = Mapping[str, Sequence[str]]  # further aliases or examples, by tool name
_CHARACTERS_PER_TOKEN = 4
_NOT_SAVED = ("extra", "origin")


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    description: str = ""
    # JSON Schema. A local `$ref` is resolved against this object, so definitions belong inside it.
    parameters: Mapping[str, Any] = field(default_factory=dict, hash=False)
    aliases: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()
    examples: tuple[str, ...] = ()
    capability: str = ""
    domains: tuple[str, ...] = ()
    is_core: bool = False
    companion_tools: tuple[str, ...] = ()
    side_effect: SideEffect | None = None  # None means unknown
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)  # fields that we keep but do not read
    title: str = ""  # its name for people, as MCP gives it
    server: str = ""  # the MCP server or namespace that offers it; empty when that is not known
    former_names: tuple[str, ...] = ()  # what labels may still call it
    origin: str = field(default="", compare=False)  # its file's label, where several files were merged

    @property
    def changes_data(self) -> bool:
        """Whether it is known to write or destroy."""
        return self.side_effect in ("write", "destructive")

    def to_dict(self) -> dict[str, Any]:
        """The tool in our own catalog format, without its empty fields."""
        own = {each.name: getattr(self, each.name) for each in fields(self) if each.name not in _NOT_SAVED}
        own["parameters"] = dict(self.parameters)
        filled = {key: list(value) if type(value) is tuple else value for key, value in own.items() if value}
        return filled | {key: value for key, value in self.extra.items() if key not in filled}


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
