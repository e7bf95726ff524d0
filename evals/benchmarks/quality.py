"""Ranking quality on public data, beside bm25s and ratel-ai. ir-measures scores every system."""

from collections.abc import Callable, Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path

import ir_measures
from ir_measures import R, Success, nDCG

from evals.benchmarks.common import print_table, run
from evals.benchmarks.peers import Bm25s, Ratel
from sotu_tui import discover_tools, load_catalog, load_gold
from sotu_tui.discovery.catalog import Catalog
from sotu_tui.evaluation.gold import GoldQuery, GoldSet

K = 15
REAL_CATALOGS = (
    "real-mcp/servers.json",
    "github-mcp/tools.json",
    "openapi/k8s_core_v1.json",
    "openapi/petstore3.json",
)

Search = Callable[[str, int], Sequence[str]]
Task = tuple[str, Catalog, Sequence[GoldQuery]]


def main(data: Path) -> None:
    print_table(
        "Tool ranking: Recall@15 / nDCG@5",
        ("Data", "Queries", Bm25s.label, Ratel.label, "sotu", "sotu, hybrid"),
        [
            [label, f"{len(queries):,}", *(scores(search, queries) for search in systems(catalog))]
            for label, catalog, queries in tasks(data)
        ],
    )
    real_requests(data)


def real_requests(data: Path) -> None:
    rows = []
    for label, files, gold, k in (
        ("Real servers, terse queries", REAL_CATALOGS, "real-mcp/gold.tsv", K),
        ("BFCL, several steps", ["bfcl-steps/tools.json"], "bfcl-steps/gold.json", 5),
    ):
        if not (data / gold).exists():
            print(f"Skipped '{label}': there is no {gold}.\n")
            continue
        catalog = load_catalog([data / file for file in files])
        queries = [query for query in load_gold(data / gold) if query.primary]
        rows.append([label, len(queries), k, *(scores(search, queries, k) for search in systems(catalog))])
    print_table(
        "Real requests: every needed tool in the top K / nDCG@5",
        ("Data", "Queries", "K", Bm25s.label, Ratel.label, "sotu", "sotu, hybrid"),
        rows,
    )


def tasks(data: Path) -> Iterator[Task]:
    toole = load_catalog(data / "toole/plugin_des.json")
    taught = toole.with_additions(examples=load_gold(data / "toole/examples.csv").as_examples())
    queries = load_gold(data / "toole/queries.csv").queries
    pairs = load_gold(data / "toole/multi_tool.json").queries
    yield "ToolE", toole, queries
    yield "ToolE, with examples", taught, queries
    yield "ToolE multi-tool (every tool needed)", toole, pairs
    yield "ToolE multi-tool, with examples", taught, pairs
    bfcl = data / "bfcl-live"
    yield "BFCL live", load_catalog(bfcl / "tools.json"), load_gold(bfcl / "gold.json").queries
    home = load_catalog(data / "home-assistant/tools.json")
    yield "Home Assistant, English", home, load_gold(data / "home-assistant/gold.en.json").queries
    for language, code in (("Persian", "fa"), ("Portuguese", "pt-BR")):
        sentences = load_gold(data / f"home-assistant/gold.{code}.json").queries
        examples = GoldSet(sentences[::2]).as_examples()
        yield (
            f"Home Assistant, {language}, half as examples",
            home.with_additions(examples=examples),
            sentences[1::2],
        )


def systems(catalog: Catalog) -> list[Search | None]:
    """None stands for `hybrid` when its extra is not installed."""
    tools = [tool.to_dict() for tool in catalog]

    def ours(ranker: str) -> Search:
        return lambda query, k: discover_tools(query, catalog, k, settings={"ranker": ranker}).names

    hybrid = ours("hybrid") if find_spec("onnxruntime") else None
    return [Bm25s(tools).search, Ratel(tools).search, ours("score-first"), hybrid]


def scores(search: Search | None, queries: Sequence[GoldQuery], k: int = K) -> str:
    if search is None:
        return "not installed"
    qrels = {gold.id: dict.fromkeys(gold.primary, 1) for gold in queries}
    ranked = {
        gold.id: {name: -float(rank) for rank, name in enumerate(search(gold.query, K))} for gold in queries
    }
    needs_all = {gold.id for gold in queries if gold.require_all_primary}
    found = ndcg = 0.0
    for result in ir_measures.iter_calc([Success @ k, R @ k, nDCG @ 5], qrels, ranked):
        if result.measure == nDCG @ 5:
            ndcg += result.value
        elif result.measure == (R @ k if result.query_id in needs_all else Success @ k):
            found += result.value == 1
    return f"{found / len(queries):.3f} / {ndcg / len(queries):.3f}"


if __name__ == "__main__":
    run(main, __doc__)
