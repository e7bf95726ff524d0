"""What the `hybrid` ranker adds to an item's match: its nearest passage, and a reranker's verdict."""

from collections.abc import Callable, Sequence

import numpy as np

from sotu_tui.basics import Progress
from sotu_tui.memory.items import MemoryItem
from sotu_tui.memory.settings import MemoryWeights
from sotu_tui.search.arrays import Floats, top_positions
from sotu_tui.search.breakdown import Part
from sotu_tui.search.semantic.models import open_models
from sotu_tui.search.semantic.similarity import SemanticIndex, passages
from sotu_tui.search.settings import SemanticSettings

_SIMILARITY_SCALE = 6.0


class PassageSimilarity:
    """A memory often holds several facts, so each passage is embedded alone and the nearest one counts."""

    def __init__(
        self, items: Sequence[MemoryItem], settings: SemanticSettings, progress: Progress | None
    ) -> None:
        by_item = [passages(f"{item.title}: {item.content}".strip(": ")) or [item.id] for item in items]
        self._texts = [text for texts in by_item for text in texts]
        self._offsets = np.cumsum([0, *map(len, by_item)])
        self._index = SemanticIndex(open_models(settings), [[text] for text in self._texts], progress)

    def add_to(
        self, matches: Floats, query: str, worth: float, weights: MemoryWeights
    ) -> Callable[[int], list[Part]]:
        """Raises `matches` in place, and returns what gives the parts that it added to one item."""
        by_passage = self._index.similarities(query).values
        scale = _SIMILARITY_SCALE * max(worth, 1.0) ** 0.5  # word matches grow with the query; this keeps up
        nearest = np.maximum.reduceat(by_passage, self._offsets[:-1]) if len(matches) else by_passage
        similarities = nearest * (weights.semantic * scale)
        matches += similarities

        def passage(position: int) -> str:
            start, end = self._offsets[position : position + 2]
            return self._texts[int(start + by_passage[start:end].argmax())]

        models = self._index.models
        best = top_positions(matches, models.settings.rerank_top).tolist() if models.reranker else []
        verdicts = self._index.rerank(query, list(map(passage, best))) if best else []
        reranked = {at: verdict * weights.rerank * scale for at, verdict in zip(best, verdicts, strict=True)}
        for position, value in reranked.items():
            matches[position] += value

        def parts(position: int) -> list[Part]:
            values = {"similarity": similarities.item(position), "rerank": reranked.get(position, 0.0)}
            return [
                Part(name, value, "content", passage(position)) for name, value in values.items() if value
            ]

        return parts
