"""The peers, set up as well as we know how. Nothing here imports sotu_tui."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from typing import Any

RawTool = dict[str, Any]

_WORD_BOUNDARY = re.compile(r"_|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


class Bm25s:
    """With split names, stemming, its longer English stop list, and the parameters' text."""

    label = "bm25s"

    def __init__(self, tools: Sequence[RawTool]) -> None:
        import bm25s
        import Stemmer

        self._names = [tool["name"] for tool in tools]
        self._tokenizer = bm25s.tokenization.Tokenizer(
            stemmer=Stemmer.Stemmer("english"), stopwords="en_plus"
        )
        corpus = self._tokenizer.tokenize(
            list(map(_full_text, tools)), return_as="tuple", show_progress=False
        )
        self._index = bm25s.BM25()
        self._index.index(corpus, show_progress=False)

    def search(self, query: str, k: int) -> list[str]:
        return self.search_many([query], k)[0]

    def search_many(self, queries: list[str], k: int) -> list[list[str]]:
        tokens = self._tokenizer.tokenize(queries, update_vocab=False, show_progress=False)
        found, scores = self._index.retrieve(tokens, k=min(k, len(self._names)), show_progress=False)
        return [
            [self._names[position] for position in positions[values > 0].tolist()]
            for positions, values in zip(found, scores, strict=True)
        ]


class Ratel:
    """With its default BM25."""

    label = "ratel-ai"

    def __init__(self, tools: Sequence[RawTool]) -> None:
        from ratel_ai import Tool, ToolRegistry

        self._registry = ToolRegistry()
        entries = [
            Tool(tool["name"], tool["name"], _prose(tool), tool.get("parameters", {})) for tool in tools
        ]

        async def register() -> None:
            await self._registry.register(entries)

        asyncio.run(register())

    def search(self, query: str, k: int) -> list[str]:
        return [hit.tool_id for hit in self._registry.search(query, k) if hit.score > 0]


def _prose(tool: RawTool) -> str:
    return " ".join([tool.get("description", ""), *tool.get("examples", ())])


def _full_text(tool: RawTool) -> str:
    name = _WORD_BOUNDARY.sub(" ", tool["name"])
    return " ".join([name, _prose(tool), *_schema_text(tool.get("parameters"))])


def _schema_text(schema: Any) -> Iterator[str]:
    if not isinstance(schema, dict):
        return
    yield schema.get("description", "")
    yield from (option for option in schema.get("enum", ()) if isinstance(option, str))
    for name, nested in schema.get("properties", {}).items():
        yield _WORD_BOUNDARY.sub(" ", name)
        yield from _schema_text(nested)
    if "items" in schema:
        yield from _schema_text(schema["items"])
