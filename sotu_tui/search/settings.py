"""The `[semantic]` section of `sotu.toml`: the models behind the `hybrid` ranker."""

from pydantic import Field

from sotu_tui.files.models import SettingsModel

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
DEFAULT_MODEL_MEGABYTES = 24  # the quantised graph and its tokenizer, at the pinned revision


class SemanticSettings(SettingsModel):
    model: str = Field(
        default=DEFAULT_MODEL, min_length=1, description="An ONNX embedding model: hub id or folder"
    )
    reranker: str | None = Field(default=None, description="An ONNX cross-encoder: hub id or folder")
    rerank_top: int = Field(default=20, ge=1, le=200, description="How many results the reranker reads")
    min_similarity: float = Field(
        default=0.1, ge=0, lt=1, description="A cosine similarity below this adds nothing"
    )
    query_prefix: str = Field(default="", description="Put before each query; E5 models want 'query: '")
    text_prefix: str = Field(default="", description="Put before each text; E5 models want 'passage: '")
