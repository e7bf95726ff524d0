"""The models that settings name, loaded once a process."""

import threading
from collections.abc import Hashable
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from typing import Protocol

from sotu_tui.errors import missing_extra
from sotu_tui.search.arrays import Floats
from sotu_tui.search.settings import SemanticSettings

_LIBRARIES = ("onnxruntime", "tokenizers", "huggingface_hub")
_LOADING = threading.Lock()


class Encoder(Hashable, Protocol):
    @property
    def fingerprint(self) -> str:
        """Changes whenever the vectors would."""

    def encode(self, text: str) -> Floats:
        """A vector as long as the share of the text that the model can read: 1, or down to 0."""


class Reranker(Protocol):
    def logit(self, query: str, text: str) -> float: ...


@dataclass(frozen=True)
class Models:
    settings: SemanticSettings
    encoder: Encoder
    reranker: Reranker | None = None


def require_semantic_extra() -> None:
    if not all(map(find_spec, _LIBRARIES)):
        raise missing_extra("The hybrid ranker", "semantic")


def open_models(settings: SemanticSettings) -> Models:
    require_semantic_extra()
    with _LOADING:
        reranker = _load_reranker(settings.reranker) if settings.reranker else None
        return Models(settings, _load_encoder(settings.model), reranker)


@lru_cache(maxsize=2)
def _load_encoder(name: str) -> Encoder:
    from sotu_tui.search.semantic.runtime import OnnxEncoder

    return OnnxEncoder(name)


@lru_cache(maxsize=2)
def _load_reranker(name: str) -> Reranker:
    from sotu_tui.search.semantic.runtime import OnnxReranker

    return OnnxReranker(name)
