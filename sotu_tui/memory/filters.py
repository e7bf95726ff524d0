"""Which items a search may return."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sotu_tui.errors import InputError, did_you_mean
from sotu_tui.files.wording import listed
from sotu_tui.memory.items import MemoryItem
from sotu_tui.memory.metadata import accepted_values, metadata_rows, outside_scope
from sotu_tui.retrievers.scope import Scope, scope_from, value_text, values_by_field


@dataclass(frozen=True, slots=True)
class Filters:
    """An item must have one of the kinds, one of the sources and all of the tags, in any letter case.

    It must also be within `where`, whose values are compared exactly: `Ann` and `ann` may be two users.
    """

    kinds: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    confirmed_only: bool = False
    where: Scope = ()

    def objection(self, item: MemoryItem) -> str | None:
        """Why the item is kept out, if it is."""
        if self.where and (outside := outside_scope(item, self.where)):
            return outside
        if self.kinds and item.kind not in map(str.casefold, self.kinds):
            return f"its kind is {item.kind}"
        if self.sources and item.source.casefold() not in map(str.casefold, self.sources):
            return f"its source is {item.source or 'not given'}"
        if absent := [tag for tag in self.tags if tag.casefold() not in item.folded_tags]:
            return f"it has no tag {absent[0]}"
        return "it is unconfirmed" if self.confirmed_only and not item.confirmed else None

    def as_scope(self) -> Scope:
        """All of these as the `filters` of a gold query."""
        if len(self.tags) > 1:
            raise InputError("A gold query cannot require several tags at once", mend="Keep one tag on")
        own = {"kind": self.kinds, "source": self.sources, "tag": self.tags}
        return scope_from([*self.where, *((name, value) for name in own for value in own[name])])

    def unknown_values(self, items: Sequence[MemoryItem]) -> Iterator[str]:
        """A warning for each value that no item has, which is most likely a slip."""
        for name, wanted, held in (
            ("kind", self.kinds, (item.kind for item in items)),
            ("tag", self.tags, (tag for item in items for tag in item.tags)),
            ("source", self.sources, (item.source for item in items)),
        ):
            known = set(map(str.casefold, held)) if wanted else set()
            for value in wanted:
                if value.casefold() not in known:
                    hint = did_you_mean(value.casefold(), sorted(known)[:2000]) or ""
                    yield f"No item has the {name} '{value}'. {hint}".strip()
        for field, values in values_by_field(self.where).items():
            known = {value for item in items for value in accepted_values(item, field)}
            if not known:
                fields = sorted({name for item in items[:2000] for name, _ in metadata_rows(item)})
                hint = did_you_mean(field, fields) or (f"There are: {listed(fields, 8)}." if fields else "")
                yield f"No item has the field '{field}'. {hint}".strip()
                continue
            for value in (text for text in map(value_text, values) if text not in known):
                hint = did_you_mean(value, sorted(known)[:2000]) or f"There are: {listed(sorted(known), 5)}."
                yield f"No item has the {field} '{value}'. {hint}"


NO_FILTERS = Filters()
