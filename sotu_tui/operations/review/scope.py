"""Whose memories a label's query is about, as the filters of its gold case."""

from collections.abc import Iterable, Mapping, Sequence

from sotu_tui.feedback.details import LabelDetails
from sotu_tui.memory.collection import RankedMemory
from sotu_tui.memory.items import MemoryItem
from sotu_tui.memory.metadata import OWNER_FIELDS, accepted_values, outside_scope, values_of
from sotu_tui.privacy.redaction import safe_id
from sotu_tui.retrievers.base import Item
from sotu_tui.retrievers.scope import Scope


def asker_scope(case: LabelDetails, items: Mapping[str, Item]) -> Scope:
    """The user who asked, under the field by which the memory knows them. Stored ids may be stand-ins."""
    if not (user := case.texts.user):
        return ()
    memories = _memories(items.values())
    for field in OWNER_FIELDS:
        values = {value for one in memories if field in one.metadata for value in accepted_values(one, field)}
        if value := user if user in values else next((one for one in values if safe_id(one) == user), None):
            return ((field, value),)
    return ()


def scope_for(case: LabelDetails, items: Mapping[str, Item], expected: Sequence[str]) -> Scope:
    """The asker's; else that of the right answers' one owner, in a memory that has several."""
    answers = _memories(items[name] for name in expected if name in items)
    if scope := asker_scope(case, items):
        return () if any(outside_scope(one, scope) for one in answers) else scope  # a shared memory answers
    for field in OWNER_FIELDS:
        owners = {tuple(values_of(one, field)) for one in answers}
        if len(owners) == 1 and len(owner := owners.pop()) == 1:
            scope = ((field, owner[0]),)
            has_others = any(outside_scope(one, scope, is_whole=False) for one in _memories(items.values()))
            return scope if has_others else ()
    return ()


def _memories(items: Iterable[Item]) -> list[MemoryItem]:
    return [item.memory for item in items if isinstance(item, RankedMemory)]
