"""Everything about a catalog that ranking needs and that no weight changes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from functools import lru_cache
from itertools import chain
from typing import Self

import numpy as np

from sotu_tui.discovery.abbreviations import stated_forms
from sotu_tui.discovery.actions import VERB_TERMS
from sotu_tui.discovery.denials import split_denials
from sotu_tui.discovery.intent import INTENT_LEVELS, tool_intent
from sotu_tui.discovery.naming import NameTable
from sotu_tui.discovery.schema_text import own_and_nested_texts, schema_levels
from sotu_tui.discovery.tool import Additions, Tool
from sotu_tui.search.analysis import terms, tokenize
from sotu_tui.search.arrays import Flags, Ints
from sotu_tui.search.index import Field, Index, separately

NAME = Field("name", 0.5, keeps_particles=True)
ALIASES = Field("aliases", 0.3, keeps_particles=True)
KEYWORDS = Field("keywords", 0.3)
EXAMPLES = Field("examples", 0.9)
DESCRIPTION = Field("description", 0.5)
CAPABILITY = Field("capability", 0.3)
PARAMETERS = Field("parameters", 0.75)
TITLE = Field("title", 0.5, keeps_particles=True)
SERVER = Field("server", 0.0)
NESTED = Field("parameters", 0.75, share=0.1)
DENIED = Field("description", 0.5, share=0.02)
_VERB_CHARACTERS = 30
_MOST_SCHEMAS_KEPT = 500


class ToolIndex:
    """Tools stand in the order that breaks ties: core first, then by name."""

    def __init__(self, tools: Iterable[Tool]) -> None:
        self.tools = ordered = sorted(tools, key=lambda tool: (not tool.is_core, tool.name))
        self.names = [tool.name for tool in ordered]
        self.positions = {name: position for position, name in enumerate(self.names)}
        self.side_effects = [tool.side_effect for tool in ordered]
        self.core_count = sum(tool.is_core for tool in ordered)
        self.changes_data: Flags = np.array([tool.changes_data for tool in ordered], np.bool_)
        levels = {intent: level for level, intent in enumerate(INTENT_LEVELS)}
        self.intents = np.array([levels[tool_intent(tool) or ""] for tool in ordered], np.uint8)
        self.has_companions = any(tool.companion_tools for tool in ordered)
        self.name_table = NameTable(ordered)
        self.domains = _domains_by_term(ordered)
        self._parameter_paths: dict[int, dict[str, str]] = {}
        self.stated_forms = stated_forms(tool.description for tool in ordered)
        descriptions = [split_denials(tool.description) for tool in ordered]
        schemas = [own_and_nested_texts(tool.parameters) for tool in ordered]
        self.text = Index(
            {
                NAME: self.names,
                ALIASES: (separately(tool.aliases) for tool in ordered),
                KEYWORDS: (separately(tool.keywords) for tool in ordered),
                EXAMPLES: (separately(tool.examples) for tool in ordered),
                DESCRIPTION: (claimed for claimed, _ in descriptions),
                DENIED: (denied for _, denied in descriptions),
                CAPABILITY: (tool.capability for tool in ordered),
                PARAMETERS: (separately(own) for own, _ in schemas),
                NESTED: (separately(nested) for _, nested in schemas),
                TITLE: (tool.title for tool in ordered),
                SERVER: (tool.server for tool in ordered),
            },
            len(ordered),
        )
        self.by_verb = _tools_by_verb(self.text, (claimed for claimed, _ in descriptions))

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

    def parameter_path(self, position: int, term: str) -> str | None:
        """The shallowest parameter of a tool that has the term."""
        if (paths := self._parameter_paths.get(position)) is None:
            paths = {}
            for path, text in chain.from_iterable(schema_levels(self.tools[position].parameters)):
                for found in _terms_of(text):
                    paths.setdefault(found, path)
            if len(self._parameter_paths) >= _MOST_SCHEMAS_KEPT:
                self._parameter_paths.clear()
            self._parameter_paths[position] = paths
        return paths.get(term) or None

    def positions_of(self, names: Iterable[str]) -> list[int]:
        """Ascending, without the names that are not in the catalog."""
        return sorted({self.positions[name] for name in names if name in self.positions})

    def flags_of(self, names: Iterable[str]) -> Flags:
        flags = np.zeros(len(self.names), np.bool_)
        flags[self.positions_of(names)] = True
        return flags


@lru_cache(maxsize=1 << 12)
def _terms_of(text: str) -> set[str]:
    """Large schemas share most of their texts."""
    return {token.term for token in tokenize(text)}


def _tools_by_verb(text: Index, descriptions: Iterable[str]) -> dict[str, Ints]:
    """A tool's own verbs are those of its name, and the word that begins its description."""
    described: dict[str, list[int]] = defaultdict(list)
    for position, description in enumerate(descriptions):
        described[description[:_VERB_CHARACTERS].strip().partition(" ")[0]].append(position)
    by_term: dict[str, list[int]] = defaultdict(list)
    for word, positions in described.items():
        for term in terms(word)[:1]:
            by_term[term] += positions
    (rows, named), ids = text.holders("name"), text.vocabulary.ids
    by_verb = {
        verb: np.union1d(named[rows == ids[verb]], np.array(by_term[verb], np.intp))
        for verb in VERB_TERMS & ids.keys()
    }
    return {verb: tools for verb, tools in by_verb.items() if len(tools)}


def _domains_by_term(tools: Sequence[Tool]) -> dict[str, Ints]:
    holders: dict[str, set[int]] = defaultdict(set)
    for position, tool in enumerate(tools):
        for domain in tool.domains:
            for term in terms(domain):
                holders[term].add(position)
    return {term: np.array(sorted(positions)) for term, positions in holders.items()}
