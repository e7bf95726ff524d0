"""Right-to-left text for terminals that neither join nor reorder it."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import Any, Literal

BidiMode = Literal["terminal", "app"]

_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
# Two spaces part the columns of a row; each column is ordered by itself, so that none moves.
_COLUMN = re.compile(r"[^ ]+(?: [^ ]+)*")

# A blank that counts as a left-to-right letter. Without it, a terminal that reorders whole rows takes the
# border and the numbers of the next panel into the right-to-left text before them.
FENCE = "\u2800"


def has_right_to_left(text: str) -> bool:
    return not text.isascii() and _RIGHT_TO_LEFT.search(text) is not None


def fence_offsets(text: str) -> list[int]:
    """Where a fence keeps the next column of a row out of a right-to-left one."""
    columns = list(_COLUMN.finditer(text))[:-1]
    return [column.end() for column in columns if has_right_to_left(column.group())]


@lru_cache(maxsize=2048)
def to_visual(text: str) -> tuple[str, tuple[int, ...]]:
    """One line as it should be drawn from left to right, and each character's offset in `text`."""
    characters, offsets = list(text), list(range(len(text)))
    for column in _COLUMN.finditer(text):
        if has_right_to_left(column.group()):
            start, end = column.span()
            ordered = _reorder(column.group())
            characters[start:end] = [character for character, _ in ordered]
            offsets[start:end] = [start + offset for _, offset in ordered]
    return "".join(characters), tuple(offsets)


def _reorder(text: str) -> list[tuple[str, int]]:
    from bidi import algorithm

    shaped = _reshaper().reshape(text)
    if len(shaped) != len(text):
        shaped = text
    clusters = _clusters(shaped)
    bases = "".join(shaped[cluster[0]] for cluster in clusters)
    # The library's steps are called one by one, because its `get_display` loses the offsets.
    storage = algorithm.get_empty_storage()
    storage["base_level"] = algorithm.get_base_level(bases)
    storage["base_dir"] = "LR"[storage["base_level"]]
    algorithm.get_embedding_levels(bases, storage)
    for entry, cluster in zip(storage["chars"], clusters, strict=True):
        entry["cluster"] = cluster
        if entry["type"] in ("", "BN"):
            entry["type"] = entry["orig"] = "ON"
    algorithm.explicit_embed_and_overrides(storage)
    algorithm.resolve_weak_types(storage)
    algorithm.resolve_neutral_types(storage, False)
    algorithm.resolve_implicit_levels(storage, False)
    algorithm.reorder_resolved_levels(storage, False)
    algorithm.apply_mirroring(storage, False)
    return [
        (shaped[offset] if place else entry["ch"], offset)
        for entry in storage["chars"]
        for place, offset in enumerate(entry["cluster"])
    ]


def _clusters(text: str) -> list[list[int]]:
    """Offsets grouped so that marks, joiners and half-spaces stay behind their letter."""
    clusters: list[list[int]] = []
    for offset, character in enumerate(text):
        attached = unicodedata.bidirectional(character) in ("NSM", "BN") or text[offset - 1] == "\u200d"
        if clusters and attached:
            clusters[-1].append(offset)
        else:
            clusters.append([offset])
    return clusters


@cache
def _reshaper() -> Any:
    from arabic_reshaper import ArabicReshaper

    # One character out for each one in, so that widths and highlights hold.
    return ArabicReshaper({"delete_harakat": False, "support_ligatures": False, "support_zwj": False})
