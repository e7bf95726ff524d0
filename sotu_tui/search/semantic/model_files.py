"""Finds an ONNX model and its tokenizer, in a folder or on the Hugging Face hub."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path, PurePosixPath

from sotu_tui.errors import InputError
from sotu_tui.search.settings import DEFAULT_MODEL

# The quantised model first: it is a quarter of the size, faster, and ranks about as well.
_GRAPHS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
_POOLING = "1_Pooling/config.json"
_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")
# Pinned, so that a change on the hub cannot change anyone's rankings.
_REVISIONS = {DEFAULT_MODEL: "751bff37182d3f1213fa05d7196b954e230abad9"}
# In Protocol Buffers: the key "location", and the length of its value.
_WEIGHTS_LOCATION = re.compile(rb"\n\x08location\x12([\x01-\x7f])")
_PLAIN_FILE_NAME = re.compile(rb"\w[\w.-]*")
_MEND = (
    "Under [semantic], name a folder or a hub id that has tokenizer.json and onnx/model.onnx, "
    "with its model.onnx_data if it has one"
)


@dataclass(frozen=True, slots=True)
class ModelFiles:
    graph: Path
    weights: tuple[Path, ...]  # empty when the graph holds them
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


def is_downloaded(name: str) -> bool:
    """Whether `find_model` would find it without asking the hub."""
    if Path(name).expanduser().is_dir():
        return True
    is_hub_id = _HUB_ID.fullmatch(name) and find_spec("huggingface_hub")
    return bool(is_hub_id and _gather(lambda file: _downloaded(name, file)))


def _gather(locate: Callable[[str], Path | None]) -> ModelFiles | None:
    """The graph is looked for last, so that a download that was cut short never passes for a whole one."""
    pooling, tokenizer = locate(_POOLING), locate(_TOKENIZER)
    for name in _GRAPHS:
        if tokenizer and (graph := locate(name)):
            weights = [locate(str(PurePosixPath(name).parent / file)) for file in _weight_files(graph)]
            if all(weights):
                return ModelFiles(graph, tuple(filter(None, weights)), tokenizer, pooling)
    return None


def _weight_files(graph: Path) -> list[str]:
    """A large model keeps its weights in files that its graph names, such as `model.onnx_data`."""
    data = graph.read_bytes()
    names = {data[found.end() : found.end() + found[1][0]] for found in _WEIGHTS_LOCATION.finditer(data)}
    return sorted(name.decode() for name in names if _PLAIN_FILE_NAME.fullmatch(name))


def _downloaded(repository: str, file: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(repository, file, revision=_REVISIONS.get(repository))
    return Path(found) if isinstance(found, str) else None


def _download(repository: str) -> ModelFiles | None:
    from huggingface_hub import hf_hub_download, list_repo_files

    revision = _REVISIONS.get(repository)
    try:
        with _downloading_only():
            listed = list_repo_files(repository, revision=revision)
            fetch = partial(hf_hub_download, repository, revision=revision)
            return _gather(lambda file: Path(fetch(file)) if file in listed else None)
    except Exception as error:  # the client raises its own errors, its HTTP library's and the system's
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"The model '{repository}' could not be downloaded ({cause})",
            mend="Check its name and the network, or name a folder that holds it under [semantic]",
        ) from None


@contextmanager
def _downloading_only() -> Iterator[None]:
    """The hub's client would describe this machine in its requests, and its Xet transfer keeps logs.

    Its environment variables come too late for a program that has imported it, and reach every subprocess.
    """
    from huggingface_hub import constants

    before = constants.HF_HUB_DISABLE_TELEMETRY, constants.HF_HUB_DISABLE_XET
    constants.HF_HUB_DISABLE_TELEMETRY = constants.HF_HUB_DISABLE_XET = True
    try:
        yield
    finally:
        constants.HF_HUB_DISABLE_TELEMETRY, constants.HF_HUB_DISABLE_XET = before
