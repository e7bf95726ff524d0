"""Finds an ONNX model and its tokenizer, in a folder or on the Hugging Face hub."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from sotu_tui.errors import InputError

# The quantised model first: it is a quarter of the size, faster, and ranks about as well.
_GRAPHS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
_POOLING = "1_Pooling/config.json"
_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_MEND = "Under [semantic], name a folder or a hub id that has tokenizer.json and onnx/model.onnx"


@dataclass(frozen=True, slots=True)
class ModelFiles:
    graph: Path
    tokenizer: Path
    pooling: Path | None


def find_model(name: str) -> ModelFiles:
    """The hub is asked only for a model that is neither a folder nor downloaded already."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        files = _gather(lambda file: folder / file if (folder / file).is_file() else None)
    elif _HUB_ID.fullmatch(name):
        files = _gather(lambda file: _downloaded(name, file)) or _download(name)
    else:
        raise InputError(f"The model '{name}' is neither a folder nor a hub id", mend=_MEND)
    if files is None:
        raise InputError(f"'{name}' has no ONNX model with a tokenizer", mend=_MEND)
    return files


def _gather(locate: Callable[[str], Path | None]) -> ModelFiles | None:
    graph = next(filter(None, map(locate, _GRAPHS)), None)
    tokenizer = graph and locate(_TOKENIZER)
    return ModelFiles(graph, tokenizer, locate(_POOLING)) if graph and tokenizer else None


def _downloaded(repository: str, file: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(repository, file)
    return Path(found) if isinstance(found, str) else None


def _download(repository: str) -> ModelFiles | None:
    from huggingface_hub import hf_hub_download, list_repo_files

    try:
        listed: Sequence[str] = list_repo_files(repository)
        return _gather(lambda file: Path(hf_hub_download(repository, file)) if file in listed else None)
    except Exception as error:  # the client raises its own errors, its HTTP library's and the system's
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"The model '{repository}' could not be downloaded ({cause})",
            mend="Check its name and the network, or name a folder that holds it under [semantic]",
        ) from None
