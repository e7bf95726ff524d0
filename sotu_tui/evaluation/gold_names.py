"""Gold queries with their labels under the catalog's own names, and each in its server's slice."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from sotu_tui.evaluation.gold import GoldQuery, GoldSet
from sotu_tui.retrievers.base import Item
from sotu_tui.retrievers.names import NamedItems, own_names


def with_own_names(gold: GoldSet, items: Mapping[str, Item] | None) -> GoldSet:
    """A label that means no tool, or could mean several, is left as it is, and so is reported as unknown."""
    if not isinstance(items, NamedItems):
        return gold
    labels = {name for query in gold for name in query.labels}
    own = own_names(labels, items)
    servers = {name: items.server_of(own.get(name, name)) for name in labels}
    if not own and not any(servers.values()) and not any(query.server for query in gold):
        return gold
    return replace(gold, queries=[_placed(query, own, items) for query in gold])


def _placed(query: GoldQuery, own: Mapping[str, str], items: NamedItems) -> GoldQuery:
    if query.server:  # a column that says whose `search` is meant
        qualified = {f"{query.server}__{name}": name for name in query.primary}
        meant = own_names(qualified, items) | {name: name for name in qualified if name in items}
        own = {**own, **{qualified[name]: tool for name, tool in meant.items()}}
    if any(name in own for name in query.labels):
        query = renamed(query, own)
    server = "+".join(sorted(set(map(items.server_of, query.primary)) - {""})) or query.server
    return query if server == query.server else replace(query, server=server)


def renamed(query: GoldQuery, new_names: Mapping[str, str]) -> GoldQuery:
    """Where two labels become one, the stronger stands."""

    def distinct(names: Iterable[str], *taken: str) -> tuple[str, ...]:
        return tuple(name for name in dict.fromkeys(map(new_name, names)) if name not in taken)

    def new_name(name: str) -> str:
        return new_names.get(name, name)

    primary = distinct(query.primary)
    acceptable = distinct(query.acceptable, *primary)
    grades: dict[str, float] = {}
    for name, grade in query.grades:
        grades[new_name(name)] = max(grade, grades.get(new_name(name), grade))
    forbidden = distinct(query.forbidden)
    return replace(
        query, primary=primary, acceptable=acceptable, forbidden=forbidden, grades=tuple(grades.items())
    )
