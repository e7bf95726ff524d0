"""Memory retrieval beside bm25s: quality on BFCL's memory questions, then speed and filters."""

import json
import random
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from time import process_time
from typing import Any, TypeVar

import ir_measures

from evals.benchmarks.common import print_table, run
from evals.benchmarks.peers import Bm25s
from sotu_tui import load_gold, open_memory
from sotu_tui.career.memory import CareerMemory
from sotu_tui.errors import InputError
from sotu_tui.memory.items import KINDS
from sotu_tui.memory.updates import wording

T = TypeVar("T")
SIZES = (1_000, 10_000, 100_000)
K = 8
_USERS = 1_000
_MEASURES = (ir_measures.Success @ 15, ir_measures.nDCG @ 5)
_SYLLABLES = [consonant + vowel for consonant in "bcdfgklmnprstvz" for vowel in "aeiou"]


class Peer:
    """bm25s over each item's title, content and tags."""

    def __init__(self, path: Path) -> None:
        records = [json.loads(line) for line in path.read_bytes().splitlines()]
        texts = (" ".join([one["title"], one["content"], *one.get("tags", ())]) for one in records)
        # Its documents are tools, whose names it indexes: a name of bare marks adds no word.
        names = [f"{number:b}".translate({48: "-", 49: "+"}) for number in range(len(records))]
        self._by_name = {name: record["id"] for name, record in zip(names, records, strict=True)}
        self._index = Bm25s(
            [{"name": name, "description": text} for name, text in zip(names, texts, strict=True)]
        )

    def search(self, query: str, k: int) -> list[str]:
        return [self._by_name[name] for name in self._index.search(query, k)]


def main(data: Path) -> None:
    path = data / "bfcl-memory/memory.jsonl"
    gold = load_gold(data / "bfcl-memory/gold.json")
    qrels = {query.id: dict.fromkeys(query.primary, 1) for query in gold}

    def quality(search: Callable[[str, int], list[str]]) -> list[str]:
        ranked = {query.id: search(query.query, 15) for query in gold}
        scores = {
            key: {name: -float(place) for place, name in enumerate(names)} for key, names in ranked.items()
        }
        found = ir_measures.calc_aggregate(_MEASURES, qrels, scores)
        return [f"{found[measure]:.3f}" for measure in _MEASURES]

    rows = [["bm25s", *quality(Peer(path).search)]]
    for ranker in ("lexical", "hybrid"):
        try:
            rows.append([f"sotu, {ranker}", *quality(partial(_ids, open_memory(path, {"ranker": ranker})))])
        except InputError as error:
            rows.append([f"sotu, {ranker}", f"not run: {error}", ""])
    print_table("Memory: bfcl-memory", ["System", "Recall@15", "nDCG@5"], rows)

    words = [word for item in open_memory(path).items for word in item.content.split()]
    with tempfile.TemporaryDirectory() as folder:
        queries = [query.query for query in gold]
        speeds = [_speed(_write_memory(Path(folder), words, size), size, queries) for size in SIZES]
        scoped = _filtered(_write_memory(Path(folder), words, SIZES[-1], of_users=True), queries)
    columns = ["Items", "Load and index, s", "µs an item", "bm25s, s", "Query, ms", "bm25s, ms", "Ratio"]
    columns += ["With every excerpt and breakdown, ms", "Rate, then query, ms"]
    print_table(f"Memory: speed (processor time; medians; K={K})", columns, speeds)
    columns = ["Filter", "Unfiltered, ms", "Filtered, ms", "Ratio", "Unfiltered against bm25s"]
    print_table(f"Memory: filters at {SIZES[-1]:,} items (processor time; medians; K={K})", columns, scoped)


def _filtered(path: Path, queries: Sequence[str]) -> list[list[str]]:
    """Each query names another user, and the two searches take turns to go first."""
    memory, peer, rows = _opened(path), Peer(path), []
    scopes: dict[str, Callable[[int], dict[str, Any]]] = {
        f"One of {_USERS:,} users": lambda number: {"user_id": f"user-{number}"},
        "Half of the items": lambda number: {"shelf": number % 2},
        "A user and a shelf": lambda number: {"user_id": f"user-{number}", "shelf": number % 2},
    }
    for query in queries:
        memory.search(query, K)  # or whichever goes first would pay for looking its words up
    for name, scope in scopes.items():
        plain, filtered, theirs = (list[float]() for _ in range(3))
        for number, query in enumerate(queries):
            turns = [(plain, None), (filtered, scope(number))]
            for times, filters in turns[:: 1 if number % 2 else -1]:
                wording.cache_clear()  # the warm-up has read only the unfiltered search's items
                times.append(_timed(partial(memory.search, query, K, filters=filters))[1])
            theirs.append(_timed(partial(peer.search, query, K))[1])
        plain_ms, filtered_ms, peer_ms = (1000 * median(one) for one in (plain, filtered, theirs))
        figures = plain_ms, filtered_ms, filtered_ms / plain_ms, plain_ms / peer_ms
        rows.append([name, *(f"{value:.2f}" for value in figures)])
    return rows


def _speed(path: Path, size: int, queries: Sequence[str]) -> list[str]:
    """Each query is asked once of each system, in turn, so that no cache has seen it whole."""
    memory, loading = _timed(partial(_opened, path))
    peer, peer_loading = _timed(partial(Peer, path))
    ours, theirs, explained = [], [], []
    for query in queries:
        evidence, seconds = _timed(partial(memory.search, query, K))
        ours.append(seconds)
        explained.append(seconds + sum(_timed(found.to_dict)[1] for found in evidence))
        theirs.append(_timed(partial(peer.search, query, K))[1])
    ratings = [_timed(partial(_rate_and_search, memory, query))[1] for query in queries[:9]]
    query_ms, peer_ms, explained_ms, rating_ms = (
        1000 * median(one) for one in (ours, theirs, explained, ratings)
    )
    return [
        f"{size:,}",
        f"{loading:.2f}",
        f"{1e6 * loading / size:.0f}",
        f"{peer_loading:.2f}",
        *(f"{value:.2f}" for value in (query_ms, peer_ms, query_ms / peer_ms, explained_ms)),
        f"{rating_ms:.1f}",
    ]


def _opened(path: Path) -> CareerMemory:
    memory = open_memory(path)
    memory.ranker()
    return memory


def _ids(memory: CareerMemory, query: str, k: int) -> list[str]:
    return [evidence.memory_id for evidence in memory.search(query, k)]


def _rate_and_search(memory: CareerMemory, query: str) -> None:
    memory.give_feedback("item-0", True, query)
    memory.search(query, K)


def _timed(work: Callable[[], T]) -> tuple[T, float]:
    started = process_time()
    result = work()
    return result, process_time() - started


def _write_memory(folder: Path, words: Sequence[str], size: int, *, of_users: bool = False) -> Path:
    """Runs of real words, with invented names that keep the vocabulary growing, across all the career kinds.

    A memory `of_users` is an agent's: it has metadata, and no career kind.
    """
    chance = random.Random(0)
    names = ["".join(chance.choices(_SYLLABLES, k=4)) for _ in range(size // 2)]

    def text(runs: int) -> str:
        starts = [chance.randrange(len(words)) for _ in range(runs)]
        return " ".join(
            [chance.choice(names), *(word for start in starts for word in words[start : start + 5])]
        )

    def record(number: int) -> dict[str, Any]:
        return {
            "id": f"item-{number}",
            "kind": chance.choice(KINDS),
            "title": text(1),
            "content": text(chance.randint(2, 14)),
            "source": "synthetic",
            "tags": chance.choices(names[:200], k=chance.randint(0, 3)),
            "updated_at": f"{chance.randint(2020, 2026)}-{chance.randint(1, 12):02}-01T12:00:00Z",
        } | (
            {"kind": "fact", "user_id": f"user-{number % _USERS}", "shelf": number // 7 % 2}
            if of_users
            else {}
        )

    path = folder / f"memory-{size}.jsonl"
    path.write_text("".join(json.dumps(record(number)) + "\n" for number in range(size)))
    return path


if __name__ == "__main__":
    run(main, __doc__)
