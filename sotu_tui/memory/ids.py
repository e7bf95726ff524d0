"""Ids as people type and read them: the start of one is enough."""

from collections.abc import Collection

from sotu_tui.errors import InputError
from sotu_tui.files.wording import listed

SHORTEST_START = 4
_SHOWN = 8


def whole_id(typed: str, ids: Collection[str]) -> str:
    """The one id that starts with what was typed, or whose last level it is; else what was typed."""
    if typed in ids:
        return typed
    found = [name for name in ids if _starts(name, typed) or name.endswith(f"/{typed}")]
    if len(found) > 1:
        raise InputError(
            f"'{typed}' fits {len(found):,} ids: {listed(sorted(found))}", mend="Type more of it"
        )
    return found[0] if found else typed


def short_id(name: str) -> str:
    """A UUID or a long hash is cut to its start. Any other id says something, and stays whole."""
    return name[:_SHOWN] if len(name) >= 32 and _is_random(name) else name


def _starts(name: str, typed: str) -> bool:
    """`note-1` is not the start of `note-12`, but another number, which may have been deleted."""
    if len(typed) < SHORTEST_START or not name.startswith(typed):
        return False
    return not (typed[-1].isdigit() and name[len(typed)].isdigit()) or _is_random(name)


def _is_random(name: str) -> bool:
    tail = name.removeprefix("passage-").removeprefix("block-")
    return (
        len(tail) >= 12 and not tail.strip("0123456789abcdefABCDEF-") and not tail.replace("-", "").isdigit()
    )
