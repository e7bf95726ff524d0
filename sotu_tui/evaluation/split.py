"""The stable split of gold into a part to tune on and a part to be judged by."""

import hashlib

from sotu_tui.evaluation.gold import GoldQuery, comparable

HELD_OUT_PERCENT = 30


def is_held_out(query: GoldQuery) -> bool:
    """Decided by the text alone, so repeats stay together and no edit to the file moves a query."""
    return stable_hash(query) % 100 < HELD_OUT_PERCENT


def stable_hash(query: GoldQuery) -> int:
    text = comparable(query.query) or query.id
    return int.from_bytes(hashlib.sha256(text.encode(errors="replace")).digest()[:8], "big")
