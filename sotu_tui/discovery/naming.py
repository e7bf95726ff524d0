"""How a query names a tool: outright, or by spelling out some of the words of its name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from sotu_tui.discovery.scores import Boost
from sotu_tui.discovery.tool import Tool
from sotu_tui.search.arrays import all_on_grid
from sotu_tui.search.folding import squash
from sotu_tui.search.scoring import Scorer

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
_WHOLE_NAME = 1 << 10  # shares of a name are counted in whole parts of this


class NameMatch(NamedTuple):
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

    def named_in(self, query: str, identifiers: Sequence[str]) -> dict[int, NameMatch]:
        """By position: tools whose name or alias is the whole query, or whose name is an identifier in it."""
        named: dict[int, NameMatch] = {}
        mentions = [
            piece.strip(_PUNCTUATION)
            for identifier in identifiers
            for piece in _LIST_SEPARATOR.split(identifier)
            if _INSIDE_IDENTIFIER.search(piece)
        ]
        whole = squash(query) if len(query) <= _LONGEST_NAME else ""
        if whole in self._by_alias:
            named = dict.fromkeys(self._by_alias[whole], NameMatch(_BY_ALIAS, "aliases", query.strip()))
        if whole in self._by_name:
            mentions.append(query.strip())
        for mention in mentions:
            for position in self._by_name.get(squash(mention), ()):
                strength = _AS_WRITTEN if self._tools[position].name == mention else _LOOSELY
                if position not in named or named[position].strength < strength:
                    named[position] = NameMatch(strength, "name", mention)
        return named


class NameCoverage:
    """Each word of a name has a share of it, by rarity, and a tool gains the square of the shares matched.

    It sets `get_invoice` above `get_invoice_line_tax`.
    """

    def __init__(self, scorer: Scorer, weight: float) -> None:
        index = scorer.index
        rows, tools = index.holders("name")
        counts = np.maximum(np.asarray(scorer.terms.holders)[rows], 1)
        rarities = np.log1p((index.size - counts + 0.5) / (counts + 0.5))
        shares = rarities / np.bincount(tools, rarities, index.size)[tools]
        self._shares = np.rint(shares * _WHOLE_NAME).astype(np.uint16)
        self._gains = all_on_grid(np.linspace(0, 1, _WHOLE_NAME + 1) ** 2 * (weight * scorer.rare_word))
        self._size = index.size
        self._tools = tools
        self._ids = index.vocabulary.ids
        self._offsets = rows.searchsorted(np.arange(len(self._ids) + 1)).data

    def boost(self, terms: Iterable[str]) -> Boost | None:
        ids, offsets = self._ids, self._offsets
        tools, shares = [], []
        for term in terms:
            row = ids.get(term)
            if row is not None and (start := offsets[row]) < (end := offsets[row + 1]):
                tools.append(self._tools[start:end])
                shares.append(self._shares[start:end])
        if not tools:
            return None
        covered = np.zeros(self._size, np.uint16)
        np.add.at(covered, np.concatenate(tools), np.concatenate(shares))
        most = self._gains.item(min(covered.item(covered.argmax()), _WHOLE_NAME))
        return Boost(covered, self._gains, most, "name_cover", "name")
