"""Which item a name means. Labels, edits and replies all ask here, so they agree."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import replace

from sotu_tui.retrievers.base import Item
from sotu_tui.retrievers.replies import Returned

Meanings = Mapping[str, tuple[str, ...]]


class NamedItems(Mapping[str, Item]):
    """Items that also answer to other names than their own, as tools do to `server__tool`."""

    @abstractmethod
    def meanings(self, names: Iterable[str], *, are_labels: bool) -> Meanings:
        """For each name that is no item's own, the items that it could mean, if any."""

    @abstractmethod
    def server_of(self, name: str) -> str:
        """What an item is grouped under; empty when that is not known."""


def own_names(
    names: Iterable[str], items: Mapping[str, Item] | None, *, are_labels: bool = True
) -> dict[str, str]:
    """The item's own name, for each of these that is another name of exactly one item.

    A label may be older than the catalog, so it may use a former name; a reply may not.
    """
    if not isinstance(items, NamedItems):
        return {}
    found = items.meanings(names, are_labels=are_labels)
    return {name: meant[0] for name, meant in found.items() if len(meant) == 1}


def under_own_names(reply: list[Returned], items: Mapping[str, Item] | None) -> list[Returned]:
    if not (own := own_names((each.name for each in reply), items, are_labels=False)):
        return reply
    first: dict[str, Returned] = {}
    for each in reply:
        name = own.get(each.name, each.name)
        first.setdefault(name, replace(each, name=name))
    return list(first.values())


def ambiguous_names(
    names: Iterable[str], items: Mapping[str, Item] | None, *, are_labels: bool = True
) -> Meanings:
    found = items.meanings(names, are_labels=are_labels) if isinstance(items, NamedItems) else {}
    return {name: meant for name, meant in found.items() if len(meant) > 1}
