"""Everything about a catalog that ranking needs and that no weight changes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from typing import Self

import numpy as np

from sotu_tui.discovery.intent import INTENTS, tool_intent
from sotu_tui.discovery.naming import NameTable
from sotu_tui.discovery.schema_text import schema_texts
from sotu_tui.discovery.tool import Additions, Tool
from sotu_tui.search.analysis import terms
from sotu_tui.search.arrays import Flags, Ints
from sotu_tui.search.index import Field, Index, separately

NAME = Field("name", 0.5, keeps_particles=True)
ALIASES = Field("aliases", 0.3, keeps_particles=True)
KEYWORDS = Field("keywords", 0.3)
EXAMPLES = Field("examples", 0.9)
DESCRIPTION = Field("description", 0.5)
CAPABILITY = Field("capability", 0.3)
PARAMETERS = Field("parameters", 0.75)


class ToolIndex:
    """Tools stand in the order that breaks ties: core first, then by name."""

    def __init__(self, tools: Iterable[Tool]) -> None:
        self.tools = ordered = sorted(tools, key=lambda tool: (not tool.is_core, tool.name))
        self.names = [tool.name for tool in ordered]
        self.positions = {name: position for position, name in enumerate(self.names)}
        self.side_effects = [tool.side_effect for tool in ordered]
        self.core_count = sum(tool.is_core for tool in ordered)
        self.changes_data: Flags = np.array([tool.changes_data for tool in ordered], np.bool_)
        intents = np.array([tool_intent(tool) or "" for tool in ordered], np.str_)
        self.intents: dict[str, Flags] = {intent: intents == intent for intent in INTENTS}
        self.has_companions = any(tool.companion_tools for tool in ordered)
        self.name_table = NameTable(ordered)
        self.domains = _domains_by_term(ordered)
        self.text = Index(
            {
                NAME: self.names,
                ALIASES: (separately(tool.aliases) for tool in ordered),
                KEYWORDS: (separately(tool.keywords) for tool in ordered),
                EXAMPLES: (separately(tool.examples) for tool in ordered),
                DESCRIPTION: (tool.description for tool in ordered),
                CAPABILITY: (tool.capability for tool in ordered),
                PARAMETERS: (separately(schema_texts(tool.parameters)) for tool in ordered),
            },
            len(ordered),
        )

    def extended(self, tools: Mapping[str, Tool], aliases: Additions, examples: Additions) -> Self:
        """For the same tools, given by name, once they have these further aliases and examples."""
        index = copy(self)
        index.tools = [tools[name] for name in self.names]
        if aliases:
            index.name_table = NameTable(index.tools)
        index.text = self.text.extended(
            {
                field.name: {self.positions[name]: separately(texts) for name, texts in added.items()}
                for field, added in ((ALIASES, aliases), (EXAMPLES, examples))
            }
        )
        return index

    def positions_of(self, names: Iterable[str]) -> list[int]:
        """Ascending, without the names that are not in the catalog."""
        return sorted({self.positions[name] for name in names if name in self.positions})

    def flags_of(self, names: Iterable[str]) -> Flags:
        flags = np.zeros(len(self.names), np.bool_)
        flags[self.positions_of(names)] = True
        return flags


def _domains_by_term(tools: Sequence[Tool]) -> dict[str, Ints]:
    holders: dict[str, set[int]] = defaultdict(set)
    for position, tool in enumerate(tools):
        for domain in tool.domains:
            for term in terms(domain):
                holders[term].add(position)
    return {term: np.array(sorted(positions)) for term, positions in holders.items()}
