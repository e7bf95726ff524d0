"""What the formats that list a conversation's expected calls share."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from sotu_tui.evaluation.gold import GoldSet
from sotu_tui.evaluation.gold_merging import gold_from_rows
from sotu_tui.files.source import Source

Row = dict[str, Any]


class Exchange(NamedTuple):
    query: str
    calls: Sequence[str] | None  # None when the file does not say
    reply: str = ""
    before: Sequence[Row] = ()  # other turns, since the last exchange


def rows_of(name: str, exchanges: Sequence[Exchange]) -> Iterator[Row]:
    """A query for each labelled message of the user's. Every call is needed, and none means no tool is."""
    history: list[Row] = []
    for number, (query, calls, reply, before) in enumerate(exchanges, start=1):
        history += before
        if query.strip() and calls is not None:
            own_id = f"{name}-{number}" if name and len(exchanges) > 1 else name
            yield {
                "id": own_id,
                "query": query,
                "tool": [*calls],
                "no_match": not calls,
                "history": [*history],
            }
        turns = {"user": query, "assistant": reply}
        history += [{"role": role, "content": text} for role, text in turns.items() if text]


def gold_of(rows: Iterable[Row], source: Source) -> GoldSet:
    """It has no `rows`, since a query is not a row of the file that could be rewritten."""
    return replace(gold_from_rows(list(rows), source, key="queries"), rows={})
