"""What another system returned, as a memory item: from its own reply, from the memory file, or from both."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from sotu_tui.errors import InputError
from sotu_tui.memory.items import UNCONFIRMED, MemoryItem
from sotu_tui.memory.metadata import values_of
from sotu_tui.memory.records import is_record, item_from_record
from sotu_tui.retrievers.records import REASON_KEYS
from sotu_tui.retrievers.scope import Scope

NOT_IN_FILE = "not in file"  # the kind given to a bare id; no kind that is read has a space
_OF_THE_RANKING = frozenset(
    {*REASON_KEYS, "memory_id", "score", "relevance_score", "breakdown", "score_breakdown", "rank"}
    | {"excerpt", "confirmed", "wrong_scope"}
)


def returned_item(name: str, record: Mapping[str, Any] | None, stored: MemoryItem | None) -> MemoryItem:
    """The reply's own text and metadata win over the file's, which may be an older export."""
    bare = MemoryItem(name, NOT_IN_FILE, name, "", "", tags=(UNCONFIRMED,))  # never a confirmed fact
    if not record:
        return stored or bare
    own = {key: value for key, value in record.items() if key not in _OF_THE_RANKING}
    if own.get("name") == name:
        del own["name"]
    has_text = is_record(own)
    with suppress(InputError):
        said = item_from_record(
            own if has_text else own | {"content": record.get("excerpt") or name}, _ignore
        )
        if stored is None and (has_text or record.get("excerpt")):
            return replace(said, id=name)
        base = stored or bare
        content = said.content if has_text and said.content else base.content
        return replace(base, content=content, metadata={**base.metadata, **said.metadata})
    return stored or bare


def tells_scope(item: MemoryItem, scope: Scope, *, is_stored: bool) -> bool:
    """Whether enough is known of the item to say that it is within the scope."""
    return is_stored or all(values_of(item, field) for field, _ in scope)


def _ignore(complaint: str) -> None:
    """A reply is shown as far as it can be read."""
