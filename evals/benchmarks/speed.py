"""Tool discovery's speed beside bm25s and ratel-ai: queries, indexing, and a whole evaluation."""

import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from statistics import median, quantiles

from evals.benchmarks.common import print_table, run
from evals.benchmarks.peers import Bm25s, Ratel, RawTool
from evals.benchmarks.synthetic import synthetic_tools
from sotu_tui import discover_tools, load_catalog, load_gold

K = 48
ROOT = Path(__file__).parents[2]
SYSTEMS = ("sotu", Bm25s.label, Ratel.label)

Search = Callable[[str, int], list[str]]

_QUERIES = 300
_EARLIER_QUERIES = 3000
_TURN = 50  # systems take turns, so that a change in the machine's load falls on all alike
_REPEATS = 3


def main(data: Path) -> None:
    catalogs = {size: synthetic_tools(data, size) for size in (500, 5_000, 50_000)}
    queries = real_queries(data)
    print_table(
        f"One query at K={K}: median (95th percentile), in ms",
        ("Tools", "Earlier queries", "Read from the offer", *SYSTEMS, "sotu / faster peer"),
        [row for size in (500, 50_000) for row in query_rows(catalogs[size], queries)],
    )
    print_table(
        f"A real catalog, repeated, at K={K}: median (95th percentile), in ms",
        ("Tools", "Queries", "Their words", "sotu", Bm25s.label, "sotu / bm25s"),
        [row for copies in (1, 100) for row in real_catalog_rows(data, copies)],
    )
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            "Loading and indexing: CPU seconds, peak memory",
            ("Tools", *SYSTEMS, "sotu / bm25s"),
            [indexing_row(catalogs[size], Path(folder)) for size in (5_000, 50_000)],
        )
        print_table(
            "The full K sweep on ToolE: CPU seconds of the whole process",
            ("sotu eval", "bm25s + ir-measures", "Ratio"),
            [sweep_row(data, Path(folder))],
        )


def real_queries(data: Path) -> Iterator[str]:
    """None comes twice, so no cache has met a query before it is timed."""
    files = ("toole/queries.csv", "bfcl-live/gold.json")
    queries = sorted({gold.query for file in files for gold in load_gold(data / file)})
    random.Random(0).shuffle(queries)
    return iter(queries)


def query_rows(tools: Sequence[RawTool], queries: Iterator[str]) -> Iterator[list[str]]:
    """sotu and bm25s both remember the words that they have met, so they are timed new, and again later."""
    catalog = load_catalog(tools)
    searches: list[Search] = [
        lambda query, k: discover_tools(query, catalog, k=k).names,
        Bm25s(tools).search,
        Ratel(tools).search,
    ]
    for search in searches:
        search("warming up", K)
    yield [f"{len(tools):,}", "none", "names", *timed(searches, list(islice(queries, _QUERIES)))]
    for query in islice(queries, _EARLIER_QUERIES - _QUERIES):
        for search in searches[:2]:
            search(query, K)
    later = [f"{len(tools):,}", f"{_EARLIER_QUERIES:,}"]
    yield [*later, "names", *timed(searches, list(islice(queries, _QUERIES)))]

    def read_more(query: str, k: int) -> list[str]:
        offer = discover_tools(query, catalog, k=k)
        return [candidate.name for candidate in offer.candidates] + [str(offer.low_confidence)]

    searches[0] = read_more
    yield [*later, "candidates, confidence", *timed(searches, list(islice(queries, _QUERIES)))]


def real_catalog_rows(data: Path, copies: int) -> Iterator[list[str]]:
    """Each query is timed twice. The second time a space is added, so only its words have been met."""
    originals = [tool.to_dict() for tool in load_catalog(data / "bfcl-steps/tools.json")]
    tools = [tool | {"name": f"{tool['name']}_{copy}"} for copy in range(copies) for tool in originals]
    catalog = load_catalog(tools)
    searches: list[Search] = [lambda query, k: discover_tools(query, catalog, k=k).names, Bm25s(tools).search]
    for search in searches:
        search("warming up", K)
    for file in ("bfcl-steps/gold.json", "bfcl-live/gold.json"):
        queries = [gold.query + " " * copies for gold in load_gold(data / file)][:_QUERIES]
        length = f"{median(len(query.split()) for query in queries):.0f} words"
        yield [f"{len(tools):,}", length, "new", *timed(searches, queries)]
        yield [f"{len(tools):,}", length, "met before", *timed(searches, [f"{query} " for query in queries])]


def timed(searches: Sequence[Search], queries: Sequence[str]) -> list[str]:
    times: list[list[float]] = [[] for _ in searches]
    for start in range(0, len(queries), _TURN):
        for search, taken in zip(searches, times, strict=True):
            for query in queries[start : start + _TURN]:
                started = time.thread_time()
                search(query, K)
                taken.append((time.thread_time() - started) * 1000)
    ours, *peers = map(median, times)
    cells = [f"{median(taken):.3f} ({quantiles(taken, n=20)[-1]:.2f})" for taken in times]
    return [*cells, f"{ours / min(peers):.2f}"]


def indexing_row(tools: Sequence[RawTool], folder: Path) -> list[str]:
    path = folder / "tools.json"
    path.write_text(json.dumps(tools))
    outputs = [_python("evals.benchmarks.index_once", system, path)[0] for system in SYSTEMS]
    figures = [tuple(map(float, output.split())) for output in outputs]
    cells = [f"{seconds:.2f} s, {megabytes:.0f} MB" for seconds, megabytes in figures]
    return [f"{len(tools):,}", *cells, f"{figures[0][0] / figures[1][0]:.2f}"]


def sweep_row(data: Path, folder: Path) -> list[str]:
    catalog, gold, out = data / "toole/plugin_des.json", data / "toole/queries.csv", folder / "out.json"
    commands = [
        ("sotu_tui", "eval", "--catalog", catalog, "--gold", gold, "--out", folder / "latest.json"),
        ("evals.benchmarks.peer_sweep", catalog, gold, out),
    ]
    rounds = []
    for _ in range(_REPEATS):
        (folder / "latest.json").unlink(missing_ok=True)
        rounds.append([_python(*command)[1] for command in commands])
    ours, peer = map(median, zip(*rounds, strict=True))
    return [f"{ours:.2f}", f"{peer:.2f}", f"{ours / peer:.2f}"]


def _python(module: str, *arguments: object) -> tuple[str, float]:
    """What a module prints, and the CPU seconds that its process took."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-m", module, *map(str, arguments)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(f"{module} failed:\n{done.stderr}")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return done.stdout, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


if __name__ == "__main__":
    run(main, __doc__)
