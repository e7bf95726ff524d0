"""What in a catalog makes its tools hard to find, to tell apart, to test or to afford."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from sotu_tui.discovery.catalog import Catalog
from sotu_tui.discovery.tool import Tool, schema_tokens
from sotu_tui.files.tables import fold_name
from sotu_tui.search.analysis import terms

NEAR_DUPLICATE_SIMILARITY = 0.8
_COSTLIEST = 10
_MOST_COMPARED = 24  # tools compared for each rare term, so that a repetitive catalog takes linear time


@dataclass(frozen=True, slots=True)
class NearDuplicate:
    tools: tuple[str, str]
    similarity: float  # the share of their terms that both have
    reason: str


@dataclass(frozen=True, slots=True)
class DuplicateGroup:
    """Tools that a chain of near-duplicate pairs joins."""

    tools: list[str]
    server: str  # or its file; several are joined by "+"
    reason: str  # the commonest among its pairs


@dataclass(frozen=True, slots=True)
class Cost:
    name: str
    tokens: int
    share: float  # of the whole catalog's tokens


@dataclass(frozen=True, slots=True)
class Findings:
    tools: int
    schema_tokens: int
    no_description: list[str]
    near_duplicates: list[NearDuplicate]
    uncovered: list[str] | None  # None without gold queries
    unknown_companions: dict[str, list[str]]
    costliest: list[Cost]
    near_duplicate_groups: list[DuplicateGroup]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def lint(catalog: Catalog, covered: Collection[str] | None = None) -> Findings:
    """`covered` names the tools that some gold query expects or accepts."""
    tools = sorted(catalog, key=lambda tool: tool.name)
    tokens = {tool.name: schema_tokens(tool) for tool in tools}
    total = sum(tokens.values())
    unknown = {tool.name: [name for name in tool.companion_tools if name not in catalog] for tool in tools}
    pairs = _near_duplicates(tools)
    return Findings(
        tools=len(tools),
        schema_tokens=total,
        no_description=[tool.name for tool in tools if not tool.description.strip()],
        near_duplicates=pairs,
        near_duplicate_groups=_groups(pairs, catalog),
        uncovered=None if covered is None else [tool.name for tool in tools if tool.name not in covered],
        unknown_companions={name: names for name, names in unknown.items() if names},
        costliest=[
            Cost(name, tokens[name], round(tokens[name] / max(total, 1), 4))
            for name in heapq.nlargest(_COSTLIEST, tokens, key=tokens.__getitem__)
        ],
    )


def _near_duplicates(tools: Sequence[Tool]) -> list[NearDuplicate]:
    """Each tool beside the one before it that it most resembles, the closest pairs first."""
    described = [frozenset(terms(tool.description)) for tool in tools]
    words = [own.union(terms(tool.name)) for tool, own in zip(tools, described, strict=True)]
    reasons = dict.fromkeys(_similar_pairs(words), "nearly the same words")
    for reason, keys in (
        ("the same description", described),
        ("the same name but for case or punctuation", [fold_name(tool.name) for tool in tools]),
    ):
        first: dict[object, int] = {}
        for position, key in enumerate(keys):
            if key and first.setdefault(key, position) != position:
                reasons[first[key], position] = reason
    found = [
        NearDuplicate((tools[a].name, tools[b].name), round(_jaccard(words[a], words[b]), 3), reason)
        for (a, b), reason in reasons.items()
    ]
    return sorted(found, key=lambda pair: (-pair.similarity, pair.tools))


def _groups(pairs: Sequence[NearDuplicate], catalog: Catalog) -> list[DuplicateGroup]:
    """The largest first."""
    leaders: dict[str, str] = {}

    def leader(name: str) -> str:
        while leaders.setdefault(name, name) != name:
            leaders[name] = leaders[leaders[name]]
            name = leaders[name]
        return name

    for pair in pairs:
        leaders[leader(pair.tools[1])] = leader(pair.tools[0])
    joined: dict[str, list[NearDuplicate]] = defaultdict(list)
    for pair in pairs:
        joined[leader(pair.tools[0])].append(pair)
    groups = []
    for own in joined.values():
        names = sorted({name for pair in own for name in pair.tools})
        servers = {catalog[name].server or catalog[name].origin for name in names} - {""}
        reason = Counter(pair.reason for pair in own).most_common(1)[0][0]
        groups.append(DuplicateGroup(names, "+".join(sorted(servers)), reason))
    return sorted(groups, key=lambda group: (-len(group.tools), group.tools))


def _similar_pairs(words: Sequence[frozenset[str]]) -> list[tuple[int, int]]:
    """Two sets this alike must share one of the few rarest terms of each, so only those are looked up."""
    frequency = Counter(term for own in words for term in own)
    holders: dict[str, list[int]] = defaultdict(list)
    pairs = []
    for position, own in enumerate(words):
        may_differ = len(own) - math.ceil(len(own) * NEAR_DUPLICATE_SIMILARITY - 1e-9)
        rarest = sorted(sorted(own), key=frequency.__getitem__)[: may_differ + 1]
        earlier = {other for term in rarest for other in holders[term][-_MOST_COMPARED:]}
        similarity, closest = max(((_jaccard(own, words[other]), other) for other in earlier), default=(0, 0))
        if similarity >= NEAR_DUPLICATE_SIMILARITY:
            pairs.append((closest, position))
        for term in rarest:
            holders[term].append(position)
    return pairs


def _jaccard(first: frozenset[str], second: frozenset[str]) -> float:
    shared = len(first & second)
    return shared / (len(first) + len(second) - shared) if shared else 0.0
