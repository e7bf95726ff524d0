"""Ids as people type and read them: the start of one is enough."""

from bisect import bisect_left
from collections.abc import Collection, Iterable

from sotu_tui.errors import InputError
from sotu_tui.files.wording import listed

SHORTEST_START = 4
_SHOWN = 8


class Ids:
    def __init__(self, ids: Iterable[str]) -> None:
        self._sorted = sorted(ids)
        self._by_last_level: dict[str, list[str]] = {}
        for name in (name for name in self._sorted if "/" in name):
            self._by_last_level.setdefault(name.rpartition("/")[2], []).append(name)

    def fitting(self, typed: str) -> tuple[str, ...]:
        """The ids that start with this, or whose last level it is, as a LangGraph key or a file's name."""
        start, end = (bisect_left(self._sorted, bound) for bound in (typed, f"{typed}\U0010ffff"))
        starting = [name for name in self._sorted[start:end] if _starts(name, typed)]
        return tuple(dict.fromkeys([*starting, *self._by_last_level.get(typed, ())]))


def whole_id(typed: str, ids: Collection[str]) -> str:
    """The one id that fits what was typed; with none, what was typed."""
    if typed in ids:
        return typed
    found = Ids(ids).fitting(typed)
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
    if len(typed) < SHORTEST_START:
        return False
    return not (typed[-1].isdigit() and name[len(typed)].isdigit()) or _is_random(name)


def _is_random(name: str) -> bool:
    tail = name.removeprefix("passage-").removeprefix("block-")
    return (
        len(tail) >= 12 and not tail.strip("0123456789abcdefABCDEF-") and not tail.replace("-", "").isdigit()
    )
