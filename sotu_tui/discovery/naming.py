"""Finds the tools that a query names outright."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sotu_tui.discovery.tool import Tool
from sotu_tui.search.folding import squash

_NAMESPACE = re.compile(r"__|[./:]")
# A word that prose would not hold: it has an underscore, a dot or the like, or a capital, inside it.
_INSIDE_IDENTIFIER = re.compile(r"\w[_./:&-]\w|[a-z0-9][A-Z]|[A-Z][A-Z][a-z]")
_LIST_SEPARATOR = re.compile(r"[,;(،]")
_PUNCTUATION = "\"'`()[]{}<>,;:.!?*@«»“”‘’،؛؟"
_LONGEST_NAME = 300

# Multiples of the best score. Each is over 1, so that a named tool outranks all that are not named.
_AS_WRITTEN = 3.0
_LOOSELY = 2.0
_BY_ALIAS = 1.0


class Naming(NamedTuple):
    strength: float
    field: str
    text: str


class NameTable:
    def __init__(self, tools: Sequence[Tool]) -> None:
        self._tools = tools
        self._by_name: dict[str, list[int]] = defaultdict(list)
        self._by_alias: dict[str, list[int]] = defaultdict(list)
        for position, tool in enumerate(tools):
            name = tool.name
            self._by_name[squash(name)].append(position)
            for namespace in _NAMESPACE.finditer(name, 0, _LONGEST_NAME):
                self._by_name[squash(name[namespace.end() :])].append(position)
            for alias in tool.aliases:
                self._by_alias[squash(alias)].append(position)
        self._by_name.pop("", None)
        self._by_alias.pop("", None)

    def named_in(self, query: str, identifiers: Sequence[str]) -> dict[int, Naming]:
        """By position: tools whose name or alias is the whole query, or whose name is an identifier in it."""
        named: dict[int, Naming] = {}
        mentions = [
            piece.strip(_PUNCTUATION)
            for identifier in identifiers
            for piece in _LIST_SEPARATOR.split(identifier)
            if _INSIDE_IDENTIFIER.search(piece)
        ]
        whole = squash(query) if len(query) <= _LONGEST_NAME else ""
        if whole in self._by_alias:
            named = dict.fromkeys(self._by_alias[whole], Naming(_BY_ALIAS, "aliases", query.strip()))
        if whole in self._by_name:
            mentions.append(query.strip())
        for mention in mentions:
            for position in self._by_name.get(squash(mention), ()):
                strength = _AS_WRITTEN if self._tools[position].name == mention else _LOOSELY
                if position not in named or named[position].strength < strength:
                    named[position] = Naming(strength, "name", mention)
        return named
