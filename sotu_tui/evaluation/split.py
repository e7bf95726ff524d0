"""Which gold queries are a fair test: held out from tuning, and not leaked into the catalog."""

import hashlib
from collections.abc import Iterable

from sotu_tui.discovery.tool import Tool
from sotu_tui.evaluation.gold import GoldQuery, comparable

HELD_OUT_PERCENT = 30


def is_held_out(query: GoldQuery) -> bool:
    """Decided by the text alone, so repeats stay together and no edit to the file moves a query."""
    return stable_hash(query) % 100 < HELD_OUT_PERCENT


def stable_hash(query: GoldQuery) -> int:
    text = comparable(query.query) or query.id
    return int.from_bytes(hashlib.sha256(text.encode(errors="replace")).digest()[:8], "big")


def catalog_texts(tools: Iterable[Tool]) -> list[str]:
    return [text for tool in tools for text in (*tool.aliases, *tool.examples)]


def leaked_ids(queries: Iterable[GoldQuery], seen_texts: Iterable[str]) -> set[str]:
    """`seen_texts` are the catalog's aliases and examples, and the queries that accepted edits came from."""
    seen = {comparable(text) for text in seen_texts} - {""}
    return {query.id for query in queries if comparable(query.query) in seen} if seen else set()
