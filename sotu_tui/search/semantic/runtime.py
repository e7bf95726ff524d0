"""Runs embedding models and cross-encoders on ONNX Runtime."""

import hashlib
from functools import cached_property
from typing import Any

import numpy as np
import onnxruntime
from tokenizers import Tokenizer, Truncation

from sotu_tui.errors import InputError
from sotu_tui.search.arrays import Floats
from sotu_tui.search.semantic.model_files import find_model
from sotu_tui.search.semantic.pooling import pool, read_pooling
from sotu_tui.search.semantic.writing_systems import WritingSystems

_MOST_TOKENS = 256
_MOST_CHARACTERS = 16 * _MOST_TOKENS
_FATAL_ERRORS_ONLY = 4
_LEAST_LEGIBLE = 0.5
_POOLED_OUTPUT = "sentence_embedding"  # of an export that includes the pooling, and any layer after it


class _OnnxModel:
    """Texts run one at a time: in a batch, a quantised model's output would depend on the other texts."""

    _outputs: list[str] | None = None  # None for all, of which the first is used

    def __init__(self, name: str) -> None:
        self.name = name
        self._files = find_model(name)
        options = onnxruntime.SessionOptions()
        options.log_severity_level = _FATAL_ERRORS_ONLY
        options.intra_op_num_threads = 1  # texts are spread over the cores instead
        onnxruntime.disable_telemetry_events()
        try:
            self._tokenizer = Tokenizer.from_file(str(self._files.tokenizer)).compile()
            self._session = onnxruntime.InferenceSession(self._files.graph, options, ["CPUExecutionProvider"])
        except Exception as error:  # both libraries raise plain exceptions
            raise self._unusable(error) from None
        self._inputs = [wanted.name for wanted in self._session.get_inputs()]
        self._writing_systems = WritingSystems(
            self._tokenizer.get_vocab_size(), lambda number: self._tokenizer.decode([number])
        )

    def _run(self, *texts: str) -> Any:
        clean = [text[:_MOST_CHARACTERS].encode(errors="replace").decode() for text in texts]
        tokens = self._tokenizer.encode(
            clean[0] if len(clean) == 1 else (clean[0], clean[1]),
            padding=None,
            truncation=Truncation(_MOST_TOKENS),
        )
        known = {
            "input_ids": tokens.ids,
            "attention_mask": tokens.attention_mask,
            "token_type_ids": tokens.type_ids,
            "position_ids": range(len(tokens.ids)),
        }
        feed = {name: np.array([values], np.int64) for name, values in known.items() if name in self._inputs}
        try:
            return self._session.run(self._outputs, feed)[0][0]
        except Exception as error:
            raise self._unusable(error) from None

    def _unusable(self, cause: object) -> InputError:
        first_line = str(cause).partition("\n")[0]
        return InputError(
            f"The model '{self.name}' cannot be used ({first_line})",
            mend="Download or export it again, or name another under [semantic]",
        )


class OnnxEncoder(_OnnxModel):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._pooling = read_pooling(self._files.pooling)
        if any(output.name == _POOLED_OUTPUT for output in self._session.get_outputs()):
            self._outputs = [_POOLED_OUTPUT]

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256(f"legible {_MOST_TOKENS} {self._pooling} {self._outputs}".encode())
        for path in (self._files.graph, *self._files.weights, self._files.tokenizer):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()

    def encode(self, text: str) -> Floats:
        text, legible_share = self._writing_systems.legible(text)
        output = self._run(text)
        if output.ndim == 2:  # a vector for each token
            output = pool(output, self._pooling)
        if output.ndim != 1 or len(output) < 2:
            raise self._unusable("it gives no embedding")
        vector: Floats = (output / (np.linalg.norm(output) or 1) * legible_share).astype(np.float32)
        return vector


class OnnxReranker(_OnnxModel):
    def logit(self, query: str, text: str) -> float:
        if self._writing_systems.legible(query)[1] < _LEAST_LEGIBLE:
            return 0.0  # the same verdict on every text, which reorders nothing
        output = self._run(query, text)
        if output.size != 1:
            raise self._unusable("it is not a cross-encoder with one score")
        return float(output.item())
