"""How a catalog has changed: tools added, removed, renamed and reworded."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import orjson

from sotu_tui.discovery.catalog import Catalog
from sotu_tui.discovery.qualified_names import server_key
from sotu_tui.discovery.tool import Tool
from sotu_tui.search.analysis import terms

_ASPECTS = ("description", "parameters", "other fields")
_OTHER_FIELDS = (
    "title",
    "aliases",
    "keywords",
    "examples",
    "capability",
    "domains",
    "is_core",
    "side_effect",
)
_EMPTY = "-"
_LEAST_SIMILARITY = 0.6
_LEAD_OVER_THE_NEXT = 0.1
_MOST_COMPARED = 250_000


class Fingerprint(NamedTuple):
    """Enough of a tool to tell that it has changed, or that it is the same under another name."""

    name: str
    checksums: tuple[str, ...]  # one for each of `_ASPECTS`
    server: str = ""
    description: str = ""  # a report does not keep it

    @classmethod
    def of(cls, tool: Tool) -> "Fingerprint":
        parameters = dict(tool.parameters) if tool.parameters.keys() - {"type"} else None
        others = {name: value for name in _OTHER_FIELDS if (value := getattr(tool, name))}
        checksums = tuple(map(_checksum, (tool.description.split(), parameters, others)))
        return cls(tool.name, checksums, tool.server, tool.description)

    @classmethod
    def parsed(cls, name: str, text: str) -> "Fingerprint":
        checksums, _, server = text.partition(" ")
        return cls(name, (*checksums.split("."), *[_EMPTY] * len(_ASPECTS))[: len(_ASPECTS)], server)

    @property
    def text(self) -> str:
        return f"{'.'.join(self.checksums)} {self.server}".rstrip()

    @property
    def bare_name(self) -> str:
        return self.name.rpartition("__")[2]


class Change(NamedTuple):
    kind: str  # added, removed, renamed or changed
    name: str
    detail: str = ""


@dataclass(frozen=True, slots=True)
class CatalogDiff:
    added: list[str]
    removed: list[str]
    renamed: dict[str, str]  # the new name, by the old
    differences: dict[str, list[str]]  # what differs in a tool, by its new name

    def __bool__(self) -> bool:
        return bool(self.added or self.removed or self.renamed or self.differences)

    @property
    def changed(self) -> list[str]:
        """Those that kept their name."""
        return sorted(self.differences.keys() - self.renamed.values())

    @property
    def summary(self) -> str:
        counts = Counter(change.kind for change in self.changes())
        return ", ".join(f"{count:,} {kind}" for kind, count in counts.items()) or "no change"

    def changes(self) -> Iterator[Change]:
        yield from (Change("added", name) for name in self.added)
        yield from (Change("removed", name) for name in self.removed)
        for old, new in self.renamed.items():
            also = f"; new {' and '.join(self.differences[new])}" if new in self.differences else ""
            yield Change("renamed", new, f"was {old}{also}")
        for name in self.changed:
            yield Change("changed", name, f"new {' and '.join(self.differences[name])}")

    def to_dict(self) -> dict[str, Any]:
        return {
            "added": self.added,
            "removed": self.removed,
            "changed": self.changed,
            "renamed": [{"from": old, "to": new} for old, new in self.renamed.items()],
            "differences": self.differences,
        }


Fingerprints = Mapping[str, Fingerprint]


def fingerprints_of(tools: Iterable[Tool]) -> Fingerprints:
    return {tool.name: Fingerprint.of(tool) for tool in tools}


def parse_fingerprints(stored: Mapping[str, str]) -> Fingerprints:
    return {name: Fingerprint.parsed(name, text) for name, text in stored.items()}


def diff(before: Fingerprints, after: Fingerprints) -> CatalogDiff:
    """A rename is claimed only where one tool that went and one that came match each other and no other."""
    kept = {name for name in before.keys() & after.keys() if _may_be_one(before[name], after[name])}
    gone = {name: before[name] for name in sorted(before.keys() - after.keys())}
    come = {name: after[name] for name in sorted(after.keys() - before.keys())}
    renamed: dict[str, str] = {}
    for matcher in (*map(_with_equal, _KEYS), _with_similar_words):
        for old, new in list(matcher(gone, come)):
            renamed[old] = new
            del gone[old], come[new]
    pairs = {name: name for name in before.keys() & after.keys()} | renamed
    differences = {
        new: found
        for old, new in sorted(pairs.items())
        if (found := _differences(before[old], after[new]) + ["server"] * (old == new and old not in kept))
    }
    return CatalogDiff([*come], [*gone], dict(sorted(renamed.items())), differences)


def with_former_names(catalog: Catalog, earlier: Catalog) -> Catalog:
    """A new server qualifies the names that it clashes with. Labels may still use the plain ones."""
    before, after = fingerprints_of(earlier), fingerprints_of(catalog)
    moved = diff(before, after).renamed.items()
    was = {new: old for old, new in moved if before[old].bare_name == after[new].bare_name}
    tools = []
    for tool in catalog:
        same = earlier.get(was.get(tool.name, tool.name))
        names = dict.fromkeys([*tool.former_names, *((*same.former_names, same.name) if same else ())])
        tools.append(replace(tool, former_names=tuple(name for name in names if name not in catalog)))
    return Catalog(tools, catalog.version, catalog.warnings)


Matcher = Callable[[Fingerprints, Fingerprints], Iterable[tuple[str, str]]]

# The surest sign that two are one tool comes first. A tool whose key is false takes no part.
_KEYS: tuple[Callable[[Fingerprint], Hashable], ...] = (
    lambda tool: tool.server and (server_key(tool.server), tool.bare_name),
    lambda tool: (tool.bare_name, *tool.checksums[:2]),
    lambda tool: tool.checksums[0] != _EMPTY and tool.checksums[:2],
    lambda tool: tool.checksums[0] != _EMPTY and (server_key(tool.server), tool.checksums[0]),
    lambda tool: (server_key(tool.server), tool.bare_name) if tool.server else tool.bare_name,
)


def _with_equal(key_of: Callable[[Fingerprint], Hashable]) -> Matcher:
    def match(gone: Fingerprints, come: Fingerprints) -> Iterator[tuple[str, str]]:
        groups: dict[Hashable, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
        for side, tools in enumerate((gone, come)):
            for tool in tools.values():
                if key := key_of(tool):
                    groups[key][side].append(tool.name)
        return ((old[0], new[0]) for old, new in groups.values() if len(old) == len(new) == 1)

    return match


def _with_similar_words(gone: Fingerprints, come: Fingerprints) -> Iterator[tuple[str, str]]:
    """Renamed and reworded at once: the same parameters, and mostly the same words."""
    if len(gone) * len(come) > _MOST_COMPARED:
        return
    words = {tool: {*terms(f"{tool.name} {tool.description}")} for tool in (*gone.values(), *come.values())}
    similarity = {
        (old.name, new.name): len(words[old] & words[new]) / len(words[old] | words[new] or {""})
        for old in gone.values()
        for new in come.values()
        if old.description and new.description and _may_be_one(old, new)
        if old.checksums[1] == new.checksums[1]
    }
    close = {
        pair: score for pair, score in similarity.items() if score > _LEAST_SIMILARITY - _LEAD_OVER_THE_NEXT
    }
    scores: dict[str, list[float]] = defaultdict(list)
    for pair, score in close.items():
        for name in pair:
            scores[name].append(score)
    for name, own in scores.items():
        scores[name] = sorted([*own, 0])[-2:]
    for pair, score in close.items():
        if score >= _LEAST_SIMILARITY and all(
            score - scores[name][0] >= _LEAD_OVER_THE_NEXT for name in pair
        ):
            yield pair


def _may_be_one(old: Fingerprint, new: Fingerprint) -> bool:
    return not old.server or not new.server or server_key(old.server) == server_key(new.server)


def _differences(old: Fingerprint, new: Fingerprint) -> list[str]:
    return [aspect for aspect, a, b in zip(_ASPECTS, old.checksums, new.checksums, strict=True) if a != b]


def _checksum(value: object) -> str:
    if not value:
        return _EMPTY
    try:
        data = orjson.dumps(value, default=str, option=orjson.OPT_SORT_KEYS | orjson.OPT_NON_STR_KEYS)
    except orjson.JSONEncodeError:  # an integer beyond 64 bits, or a schema that holds itself
        data = ascii(value).encode()
    return f"{zlib.crc32(data):08x}"
