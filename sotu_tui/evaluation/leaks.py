"""Gold queries that the catalog has seen, on which recall says nothing about new queries."""

from collections.abc import Iterable

from sotu_tui.discovery.tool import Tool
from sotu_tui.evaluation.gold import GoldQuery, comparable


def catalog_texts(tools: Iterable[Tool]) -> list[str]:
    return [text for tool in tools for text in (*tool.aliases, *tool.examples)]


def leaked_ids(queries: Iterable[GoldQuery], seen_texts: Iterable[str]) -> set[str]:
    """`seen_texts` are the catalog's aliases and examples, and the queries that accepted edits came from."""
    seen = {comparable(text) for text in seen_texts} - {""}
    return {query.id for query in queries if comparable(query.query) in seen} if seen else set()
