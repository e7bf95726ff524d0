"""The summaries that a report draws from the sweep, in the shapes that other systems' reports have."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sotu_tui.evaluation.cases import ReportCase
from sotu_tui.evaluation.cautions import UNREVIEWED_SOURCE
from sotu_tui.evaluation.gold import ITERATIONS, GoldQuery, GoldSet
from sotu_tui.evaluation.statistics import MIN_SAMPLE
from sotu_tui.evaluation.summary import Dataset, Leakage, Recommendation
from sotu_tui.evaluation.sweep import Sweep
from sotu_tui.files.wording import counted
from sotu_tui.retrievers.base import Item

TIGHT_K = 20
NEARLY_THERE = 0.9
ANALYZER_K = 48
AUTONOMOUS_K = 128

_GATE_MARGIN = 0.02


def dataset(gold: GoldSet, sweep: Sweep, items: Mapping[str, Item] | None, catalog_version: str) -> Dataset:
    queries, known = gold.queries, items or {}
    named = {name for query in queries for name in query.primary}
    covered = named if items is None else {name for name in named if name in items}
    capabilities = {query.required_capability for query in queries}
    capabilities |= {known[name].capability for name in covered if name in known}
    matches = sum(bool(query.primary) for query in queries)
    labels = named | {name for query in queries for name in query.acceptable + query.forbidden}
    return Dataset(
        dataset_version=gold.dataset_version,
        tool_catalog_version=catalog_version,
        queries=len(queries),
        match_queries=matches,
        no_match_queries=sum(query.no_match for query in queries),
        tools=None if items is None else len(items),
        tools_covered=len(covered),
        unknown_tools=[] if items is None else sorted(name for name in labels if name not in items),
        capabilities_covered=len(capabilities - {""}),
        categories=sorted({query.category for query in queries} - {""}),
        write_queries=sum(query.intent == "write" for query in queries),
        destructive_queries=sum(query.intent == "delete" for query in queries),
        report_queries=sum(_is_about(query, "report") for query in queries),
        memory_queries=sum(_is_about(query, "memory") for query in queries),
        hard_queries=sum(query.difficulty in ("hard", "ambiguous") for query in queries),
        legacy_queries=sum(query.source == "legacy" for query in queries),
        multi_tool_queries=sum(query.require_all_primary and not query.no_match for query in queries),
        slices=sweep.slice_sizes(),
    )


def _is_about(query: GoldQuery, word: str) -> bool:
    return word in f"{query.category} {query.required_capability}".casefold()


def baseline(sweep: Sweep) -> dict[str, Any]:
    names = ("recall", "mrr", "precision", "ndcg", "retrieval_success_rate")
    return {"k": ANALYZER_K} | {name: sweep.mean(name, ANALYZER_K) for name in names}


def legacy(sweep: Sweep) -> dict[str, Any]:
    among = np.array([query.source == "legacy" for query in sweep.queries]) & sweep.is_match
    return {"k": ANALYZER_K, "recall": sweep.mean("recall", ANALYZER_K, among), "queries": int(among.sum())}


def part(sweep: Sweep, among: Sequence[bool], k: int) -> dict[str, Any]:
    """How some of the queries did at one K."""
    mask = np.array(among, dtype=bool) & sweep.is_match
    names = ("recall", "retrieval_success_rate", "mrr", "ndcg")
    return {"queries": int(mask.sum())} | {name: sweep.mean(name, k, mask) for name in names}


def leakage(sweep: Sweep, cases: Sequence[ReportCase], ks: Sequence[int], focus_k: int) -> Leakage:
    """Edits come from failures, so dropping the leaked ones flatters recall. Held-out recall is fair."""
    unseen, fair = np.array([not case.leaked for case in cases]), _fair(cases)
    return Leakage(
        leaked_queries=sum(case.leaked for case in cases),
        recall_without_leaked=sweep.mean("recall", focus_k, unseen),
        recall_without_leaked_by_k={str(k): sweep.mean("recall", k, unseen) for k in ks},
        held_out_recall=sweep.mean("recall", focus_k, fair),
        held_out_recall_by_k={str(k): sweep.mean("recall", k, fair) for k in ks},
    )


def _fair(cases: Sequence[ReportCase]) -> NDArray[np.bool_]:
    return np.array([case.held_out and not case.leaked for case in cases])


def recommended(
    sweep: Sweep, cases: Sequence[ReportCase], ks: Sequence[int], target: float
) -> Recommendation:
    """An unreviewed label is what the logged retriever offered, so it is no evidence for or against a K."""
    reviewed = sweep.is_match & np.array([query.source != UNREVIEWED_SOURCE for query in sweep.queries], bool)
    decision, k, note = _decide(sweep, cases, ks, target, reviewed)
    if unreviewed := int(sweep.is_match.sum() - reviewed.sum()):
        note += f" That leaves out {counted(unreviewed, 'unreviewed label')}; see 'sotu logs label'."
    at_10, at_15, at_20, at_48 = (sweep.mean("recall", k) for k in (10, 15, TIGHT_K, ANALYZER_K))
    return Recommendation(decision, k, at_10, at_15, at_20, at_48, note, AUTONOMOUS_K, target)


def _decide(
    sweep: Sweep, cases: Sequence[ReportCase], ks: Sequence[int], target: float, among: NDArray[np.bool_]
) -> tuple[str | None, int, str]:
    matches = int(among.sum())
    if matches < MIN_SAMPLE:
        return (
            None,
            ANALYZER_K,
            f"Recommending a K needs {MIN_SAMPLE} queries with an answer, and there are {matches}.",
        )
    recalls = {
        k: recall
        for k in sorted({*ks, TIGHT_K})
        if k <= TIGHT_K and (recall := sweep.mean("recall", k, among)) is not None
    }
    if not recalls:
        return None, ANALYZER_K, f"To get a recommended K, add a K of {TIGHT_K} or less to --k."
    for k, recall in recalls.items():
        if recall >= target:
            doubt = _leak_doubt(sweep, cases, k, target, among)
            return "A", k, f"Ship K={k}: its recall of {recall:.3f} reaches the target of {target:g}.{doubt}"
    k = max(recalls)
    found = f"Recall@{k} is {recalls[k]:.3f}"
    unsure = "" if k == TIGHT_K else f" Evaluate at K={TIGHT_K} too, to be sure."
    if recalls[k] >= NEARLY_THERE:
        unsure += _leak_doubt(sweep, cases, k, NEARLY_THERE, among)
        return "B", ANALYZER_K, f"Improve the tools' text first: {found}, just short of {target:g}.{unsure}"
    return "C", ANALYZER_K, f"Keep today's K: {found}, well short of {target:g}.{unsure}"


def _leak_doubt(
    sweep: Sweep, cases: Sequence[ReportCase], k: int, needed: float, among: NDArray[np.bool_]
) -> str:
    """For a recall that reaches what is needed only with the leaked queries, and not on held-out ones."""
    found = sweep.values(k)["recall"] * [not case.leaked for case in cases]
    fair = sweep.mean("recall", k, _fair(cases) & among)
    if found[among].mean() >= needed or (fair is not None and fair >= needed):
        return ""
    rest = "no held-out query is left to check it" if fair is None else f"held out, it is {fair:.3f}"
    return f" But that depends on leaked queries: {rest}."


def iteration(sweep: Sweep, k: int) -> dict[str, Any]:
    counts = [query.iterations for query in sweep.queries if query.primary]
    return {
        "schema_resent_every_iteration": True,
        "complexity_iterations": dict(ITERATIONS),
        f"avg_iterations_at_k{k}": sum(counts) / len(counts) if counts else None,
        f"avg_schema_tokens_per_iteration_k{k}": sweep.mean("avg_schema_tokens", k),
        f"avg_total_schema_tokens_per_request_k{k}": sweep.mean("avg_total_schema_tokens", k),
        f"avg_total_schema_tokens_per_request_k{ANALYZER_K}": sweep.mean(
            "avg_total_schema_tokens", ANALYZER_K
        ),
    }


def ci_gates(sweep: Sweep, focus_k: int) -> dict[str, float | None]:
    """Floors a little under today's figures, as a start for writing gates. Nothing checks them."""
    figures = {
        **{f"recall_at_{k}_min": sweep.mean("recall", k) for k in (10, TIGHT_K, ANALYZER_K)},
        f"legacy_recall_at_{ANALYZER_K}_min": legacy(sweep)["recall"],
        f"retrieval_success_at_{focus_k}_min": sweep.mean("retrieval_success_rate", focus_k),
    }
    return {
        name: None if value is None else max(0, math.floor((value - _GATE_MARGIN) * 100 + 1e-9)) / 100
        for name, value in figures.items()
    }
