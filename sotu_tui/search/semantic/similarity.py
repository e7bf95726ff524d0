"""How near each document is to a query in meaning, and which of its texts is nearest."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from sotu_tui.basics import Progress
from sotu_tui.search.arrays import Floats, all_on_grid
from sotu_tui.search.semantic.models import Encoder, Models
from sotu_tui.search.semantic.vectors import embed

_SENTENCE_END = re.compile(r"(?<=[.!?؟。])\s+|\n+")
_PASSAGE_CHARACTERS = 300
_MOST_PASSAGES = 40
_RERANK_TEMPERATURE = 4.0  # cross-encoders give logits of about -12 to 12; this keeps their order visible


def passages(text: str) -> list[str]:
    """A long text in runs of whole sentences, short enough for an embedding to keep their details."""
    runs: list[str] = []
    for sentence in filter(None, map(str.strip, _SENTENCE_END.split(text))):
        if runs and len(runs[-1]) + len(sentence) < _PASSAGE_CHARACTERS:
            runs[-1] += f" {sentence}"
        else:
            runs.append(sentence)
    return runs[:_MOST_PASSAGES]


@dataclass(frozen=True, slots=True)
class Similarities:
    values: Floats  # each document's cosine less `min_similarity`, and never under zero
    _index: "SemanticIndex"
    _text_cosines: Floats

    def matched_text(self, document: int) -> str:
        start, end = self._index.offsets[document : document + 2]
        return self._index.texts[int(start + self._text_cosines[start:end].argmax())]


class SemanticIndex:
    """Documents are known by position, and each has one or more texts."""

    def __init__(
        self, models: Models, documents: Sequence[Sequence[str]], progress: Progress | None = None
    ) -> None:
        self.models = models
        documents = [texts or [""] for texts in documents]
        self.texts = [text for texts in documents for text in texts]
        self.offsets = np.cumsum([0, *map(len, documents)])
        prefix = models.settings.text_prefix
        self._vectors = embed(models.encoder, [prefix + text for text in self.texts], progress)
        if self.texts:
            sums = np.add.reduceat(self._vectors, self.offsets[:-1])
            self._sum_lengths = np.maximum(np.linalg.norm(sums, axis=1), 1e-6)

    def similarities(self, query: str) -> Similarities:
        """A document is the mean of its texts. A blank query is near nothing."""
        if not self.texts or not query.strip():
            return Similarities(np.zeros(len(self.offsets) - 1), self, np.zeros(len(self.texts)))
        settings = self.models.settings
        vector = _query_vector(self.models.encoder, settings.query_prefix + query.strip())
        # What a model can read of a query in another script is mostly names, so it counts for less still.
        text_cosines = self._vectors @ (vector * round(float(vector @ vector), 3))
        cosines = np.add.reduceat(text_cosines, self.offsets[:-1]) / self._sum_lengths
        values = all_on_grid(np.maximum(cosines - settings.min_similarity, 0))
        return Similarities(values, self, text_cosines)

    def rerank(self, query: str, texts: Sequence[str]) -> list[float]:
        """The reranker's verdict on each text, 0 to 1; all zero when no reranker is set."""
        reranker = self.models.reranker
        if reranker is None:
            return [0.0] * len(texts)
        logits = np.array([reranker.logit(query, text) for text in texts])
        verdicts: list[float] = all_on_grid(0.5 + 0.5 * np.tanh(logits / (2 * _RERANK_TEMPERATURE))).tolist()
        return verdicts


# Queries may be private, so their vectors stay in memory.
@lru_cache(maxsize=1 << 15)
def _query_vector(encoder: Encoder, text: str) -> Floats:
    return encoder.encode(text)
