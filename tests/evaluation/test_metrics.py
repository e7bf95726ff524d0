import random

import ir_measures
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ir_measures import RR, P, R, Success, nDCG

from sotu_tui import InputError, evaluate, load_catalog
from sotu_tui.evaluation.gold import GoldSet
from sotu_tui.retrievers.base import Item, Ranking
from tests.support.evaluation import QUERIES, TOOLS, Scripted, gold_query, report_with_hits, scripted_report

NAMES = [f"t{number}" for number in range(14)]
CASES = st.lists(
    st.tuples(
        st.permutations(NAMES),
        st.integers(1, 7),
        st.integers(0, 5),
        st.permutations(NAMES),
        st.integers(0, 14),
    ),
    min_size=1,
    max_size=6,
)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(CASES, st.integers(1, 16))
def test_metrics_agree_with_ir_measures(cases, k):
    pairs, qrels, run = [], {}, {}
    for number, (labels, primaries, acceptable, order, length) in enumerate(cases):
        query = gold_query(
            f"q{number}", *labels[:primaries], acceptable=tuple(labels[primaries:][:acceptable])
        )
        pairs.append((query, order[:length]))
        qrels[query.id] = dict.fromkeys(query.primary, 3) | dict.fromkeys(query.acceptable, 1)
        run[query.id] = {name: 100.0 - place for place, name in enumerate(order[:length])}
    measures = {
        "recall": Success(rel=3) @ k,
        "coverage": R(rel=3) @ k,
        "mrr": RR(rel=3) @ k,
        "ndcg": nDCG @ k,
    }

    ours = scripted_report(pairs, k=[k, 20]).by_k[k]

    theirs = ir_measures.calc_aggregate(measures.values(), qrels, run)
    for name, measure in measures.items():
        assert ours[name] == pytest.approx(theirs[measure], abs=1e-9), name
    # trec_eval divides by K, and we by the number offered.
    precisions = [
        row.value * k / max(1, min(k, len(run[row.query_id])))
        for row in ir_measures.iter_calc([P @ k], qrels, run)
    ]
    assert ours["precision"] == pytest.approx(sum(precisions) / len(cases), abs=1e-9)


def test_ties_are_not_settled_by_file_order():
    tools = [{"name": f"tool_{letter * 3}", "description": "export data"} for letter in "bcdfghjk"]
    gold = [{"query": "export", "tool": "tool_fff"}]
    reports = [
        evaluate(load_catalog(random.Random(seed).sample(tools, 8)), gold, k=[3, 5], focus_k=3)
        for seed in range(4)
    ]

    assert all(report.by_k == reports[0].by_k for report in reports)
    assert reports[0].cases[0].score_gap == 0
    assert reports[0].cases[0].reason == "tool_fff ranks 4, just below the cut at 3, tied with tool_ddd."


def test_repeats_count_once():
    row = scripted_report([(gold_query("q", "A", "B"), ["A", "A"])], k=2).by_k[2]
    assert (row["coverage"], round(row["ndcg"], 3), row["precision"]) == (0.5, 0.613, 1)


def test_repeats_are_dropped_before_the_cut():
    assert (
        scripted_report([(gold_query("q", "B"), Ranking(["A", "A", "B"], [3, 2, 1]))], k=2).metric("mrr")
        == 0.5
    )


@pytest.mark.parametrize("reply", [[], Ranking([], error="timed out")])
def test_an_empty_result_or_a_failed_call_stays_in_the_mean(reply):
    report = scripted_report([(gold_query("hit", "A"), ["A"]), (gold_query("miss", "A"), reply)])
    assert [report.metric(name) for name in ("recall", "precision", "no_match_false_negative")] == [0.5] * 3
    assert [row["id"] for row in report["failures_at_15"]] == ["miss"]


def test_the_ideal_ranking_comes_from_the_labels():
    assert round(scripted_report([(gold_query("q", "A", "B"), ["A"])], k=10).metric("ndcg"), 3) == 0.613


def test_success_needs_every_primary_only_where_all_are_required():
    both, either = gold_query("both", "A", "B", require_all_primary=True), gold_query("either", "A", "B")
    by_k = scripted_report([(both, ["A", "x", "B"]), (either, ["A"])], k=[2, 3]).by_k
    names = ("recall", "retrieval_success_rate", "multi_tool_recall")
    assert [by_k[2][name] for name in names] == [1, 0.5, 0]
    assert [by_k[3][name] for name in names] == [1, 1, 1]


def test_no_match_queries_have_metrics_of_their_own():
    pairs = [
        (gold_query("flagged", no_match=True), Ranking(["A"], low_confidence=True)),
        (gold_query("sure", no_match=True), ["A"]),
        (gold_query("empty", no_match=True), Ranking([], low_confidence=True)),
        (gold_query("quiet", no_match=True), Ranking([], low_confidence=True)),
    ]
    report = scripted_report(pairs)
    assert (report.metric("no_match_success"), report.metric("no_match_false_positive")) == (0.75, 0.5)
    assert report.by_k[15]["recall"] is None
    assert report.failures == []


def test_tokens_are_counted_over_agent_iterations():
    items = {"A": Item("A", "", tokens=100), "B": Item("B", "", tokens=40)}
    gold = GoldSet(
        [gold_query("one", "A", complexity="simple"), gold_query("two", "A", complexity="complex")]
    )
    report = evaluate(Scripted({"one": ["A", "B"], "two": ["B"]}, items), gold, k=[1, 15])

    assert report.by_k[1]["avg_schema_tokens"] == 70
    assert report.by_k[15]["context_share"] == pytest.approx(90 / 28_000)
    assert report["iteration"]["avg_total_schema_tokens_per_request_k15"] == (140 * 3 + 40 * 12) / 2


def test_slices_leave_out_queries_that_have_none():
    report = evaluate(load_catalog(TOOLS), [*QUERIES, {"query": "email", "tool": "send_email"}])
    assert report.by_k[15]["per_category_recall"] == {"goods": 0.5, "sales": 1}
    assert report["dataset"]["slices"]["category"] == {"goods": 2, "sales": 1}


@pytest.mark.parametrize(
    ("hits", "total", "decision"), [(38, 40, "A"), (36, 40, "B"), (35, 40, "C"), (29, 29, None)]
)
def test_the_decision(hits, total, decision):
    recommended = report_with_hits([number < hits for number in range(total)])["recommended"]
    assert recommended["decision"] == decision
    assert recommended["recommended_analyzer_k"] == (3 if decision == "A" else 48)


@pytest.mark.parametrize(
    ("hits", "misses", "decision", "said"),
    [
        (0, 0, None, "there are 0"),
        (29, 0, None, "there are 29"),
        (20, 10, "C", "0.667"),
        (30, 0, "A", "Ship"),
    ],
)
def test_unreviewed_labels_decide_nothing(hits, misses, decision, said):
    pairs = [(gold_query(f"u{n}", "right", source="log-unreviewed"), ["right"]) for n in range(200)]
    pairs += [
        (gold_query(f"q{n}", "right"), ["right" if n < hits else "wrong"]) for n in range(hits + misses)
    ]
    recommended = scripted_report(pairs)["recommended"]
    assert recommended["decision"] == decision
    assert said in recommended["note"] and "leaves out 200 unreviewed labels" in recommended["note"]


def test_recall_has_wilsons_interval():
    assert report_with_hits([True] * 8 + [False] * 2)["intervals"]["15"]["recall"] == [0.4902, 0.9433]


@pytest.mark.parametrize(("k", "focus"), [([5, 10], 10), ([10, 1000], 10), ([30, 48], 30), ([5, 15, 20], 15)])
def test_the_focus_is_the_nearest_k_to_15(k, focus):
    report = report_with_hits([False], k=k)
    assert (report.ks, report[f"failure_count_at_{focus}"]) == (k, 1)


@pytest.mark.parametrize("k", [0, [], [5, -1], "ten"])
def test_a_bad_sweep_is_refused(k):
    with pytest.raises(InputError, match="k"):
        report_with_hits([True], k=k)


def test_a_plain_function_is_called_with_the_options_that_it_takes():
    calls = []

    def search(query, mode):
        calls.append((query, mode))
        return [("A", 2.0), ("B", 0.5)]

    report = evaluate(search, [{"query": "look", "tool": "B", "intent": "read"}])
    assert calls == [("look", "analyzer")]
    assert (report.metric("mrr"), report.cases[0].score_gap) == (0.5, 1.5)


def test_leaked_queries_are_counted_and_left_out_of_a_second_recall():
    catalog = load_catalog(TOOLS).with_additions(examples={"refund_invoice": ["Refund  the INVOICE!"]})
    report = evaluate(catalog, QUERIES)
    assert [case.id for case in report.cases if case.leaked] == ["refund"]
    assert report.metric("recall") == pytest.approx(2 / 3)
    assert (report["leakage"]["leaked_queries"], report["leakage"]["recall_without_leaked"]) == (1, 0.5)
