"""Turns a vector for each token into one for the text, as a sentence-transformers pooling file says."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from sotu_tui.errors import InputError
from sotu_tui.files.documents import read_document
from sotu_tui.search.arrays import Floats

_POOLERS: dict[str, Callable[[Floats], Floats]] = {
    "cls": lambda tokens: tokens[0],
    "lasttoken": lambda tokens: tokens[-1],
    "max": lambda tokens: tokens.max(axis=0),
    "mean": lambda tokens: tokens.mean(axis=0),
    "mean_sqrt_len_tokens": lambda tokens: tokens.sum(axis=0) / len(tokens) ** 0.5,
    "weightedmean": lambda tokens: np.average(tokens, axis=0, weights=np.arange(1, len(tokens) + 1)),
}
# Older files have a key for each mode, `pooling_mode_NAME`, and spell some of the names otherwise.
_OLDER_NAMES = {
    "cls_token": "cls",
    "max_tokens": "max",
    "mean_tokens": "mean",
    "weightedmean_tokens": "weightedmean",
}


def read_pooling(path: Path | None) -> tuple[str, ...]:
    """The modes that the file names. A model without one is taken to use the mean."""
    if path is None:
        return ("mean",)
    config = read_document(path).value
    config = config if isinstance(config, dict) else {}
    named = config.get("pooling_mode") or [
        key.removeprefix("pooling_mode_")
        for key, is_on in config.items()
        if is_on and key.startswith("pooling_mode_")
    ]
    modes = tuple(
        _OLDER_NAMES.get(str(mode), str(mode)) for mode in (named if isinstance(named, list) else [named])
    )
    unknown = [mode for mode in modes if mode not in _POOLERS]
    if unknown or not modes:
        problem = f"The pooling mode '{unknown[0]}' is not supported" if unknown else "No pooling mode is set"
        raise InputError(problem, path=path, mend=f"Use a model that pools by one of: {', '.join(_POOLERS)}")
    return modes


def pool(tokens: Floats, modes: Sequence[str]) -> Floats:
    """Several modes give their vectors end to end."""
    if not len(tokens):
        tokens = np.zeros((1, tokens.shape[1]))
    return np.concatenate([_POOLERS[mode](tokens) for mode in modes])
