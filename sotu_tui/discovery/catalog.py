"""A set of tools, indexed once, on first use."""

import threading
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar, cast

from sotu_tui.discovery.qualified_names import QualifiedItems
from sotu_tui.discovery.tool import Additions, Tool
from sotu_tui.errors import InputError
from sotu_tui.files.limits import MAX_TOOLS, check_count
from sotu_tui.retrievers.base import Item
from sotu_tui.retrievers.names import own_names
from sotu_tui.search.collector import collector_paused

if TYPE_CHECKING:
    from sotu_tui.discovery.tool_index import ToolIndex

FORMAT_VERSION = 1
_MOST_DERIVED = 6

Derived = TypeVar("Derived")


class Catalog:
    """Immutable, and safe to share between threads. Iterating gives the tools in their given order."""

    def __init__(
        self, tools: Iterable[Tool], version: str | None = None, warnings: Iterable[str] = ()
    ) -> None:
        self.tools = tuple(tools)
        self.version = version
        self.warnings = tuple(warnings)
        check_count(len(self.tools), MAX_TOOLS, "tools")
        self.by_name: Mapping[str, Tool] = {tool.name: tool for tool in self.tools}
        if len(self.by_name) < len(self.tools):
            repeated = Counter(tool.name for tool in self.tools).most_common(1)[0][0]
            raise InputError(f"Two tools are named '{repeated}'", mend="Rename one of them")
        self.items: Mapping[str, Item] = QualifiedItems(self.by_name)
        self._lock = threading.RLock()
        self._index: ToolIndex | None = None
        self._derived: dict[Hashable, Any] = {}

    def __len__(self) -> int:
        return len(self.tools)

    def __iter__(self) -> Iterator[Tool]:
        return iter(self.tools)

    def __contains__(self, name: object) -> bool:
        return name in self.by_name

    def __getitem__(self, name: str) -> Tool:
        return self.by_name[name]

    def get(self, name: str) -> Tool | None:
        return self.by_name.get(name)

    def resolve(self, name: str) -> str | None:
        """The own name of the one tool that a label or an edit means by this name."""
        return name if name in self.by_name else own_names([name], self.items).get(name)

    @property
    def index(self) -> "ToolIndex":
        if self._index is None:
            from sotu_tui.discovery.tool_index import ToolIndex  # loading a catalog needs no numpy

            with self._lock, collector_paused():
                self._index = self._index or ToolIndex(self.tools)
        return self._index

    def derived(self, key: Hashable, build: Callable[[], Derived]) -> Derived:
        """Keeps the last few things built from it, so that rankers with equal settings share them."""
        if (found := self._derived.get(key)) is None:
            with self._lock:
                if (found := self._derived.get(key)) is None:
                    found = self._derived[key] = build()
                    if len(self._derived) > _MOST_DERIVED:
                        del self._derived[next(iter(self._derived))]
        return cast(Derived, found)

    def vocabulary(self) -> frozenset[str]:
        """Every searchable word, folded but not stemmed."""
        return frozenset(self.index.text.vocabulary.words)

    def with_additions(
        self, aliases: Additions | None = None, examples: Additions | None = None
    ) -> "Catalog":
        """A catalog with more aliases and examples, by tool name. Unknown tools and repeats are skipped."""
        new_aliases = self._unseen(aliases or {}, lambda tool: tool.aliases)
        new_examples = self._unseen(examples or {}, lambda tool: tool.examples)
        if not new_aliases and not new_examples:
            return self
        tools = dict(self.by_name)
        for name in new_aliases.keys() | new_examples.keys():
            tools[name] = replace(
                tools[name],
                aliases=(*tools[name].aliases, *new_aliases.get(name, ())),
                examples=(*tools[name].examples, *new_examples.get(name, ())),
            )
        catalog = Catalog(tools.values(), self.version, self.warnings)
        if self._index is not None:
            catalog._index = self._index.extended(tools, new_aliases, new_examples)
        return catalog

    def to_dict(self) -> dict[str, Any]:
        """The catalog in our own format."""
        tools = [tool.to_dict() for tool in self.tools]
        return {"format_version": FORMAT_VERSION, "tool_catalog_version": self.version, "tools": tools}

    def _unseen(self, additions: Additions, known: Callable[[Tool], Sequence[str]]) -> Additions:
        own = own_names(additions, self.items)
        by_tool: dict[str, list[str]] = {}
        for name, texts in additions.items():
            by_tool.setdefault(own.get(name, name), []).extend(texts)
        unseen = {}
        for name in by_tool.keys() & self.by_name.keys():
            seen = set(known(self.by_name[name]))
            if texts := [text for text in dict.fromkeys(by_tool[name]) if text.strip() and text not in seen]:
                unseen[name] = texts
        return dict(sorted(unseen.items()))
