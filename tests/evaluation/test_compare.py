from math import comb

import numpy as np
import pytest

from sotu_tui import InputError, evaluate, load_catalog
from sotu_tui.evaluation.compare import compare_reports
from sotu_tui.evaluation.gates import check_baseline, parse_gate
from sotu_tui.evaluation.gold import GoldQuery
from sotu_tui.evaluation.settings import EvaluationSettings
from sotu_tui.evaluation.statistics import paired_test
from tests.support.evaluation import gold_query, report_with_hits, scripted_report

SETTINGS = EvaluationSettings()


def at_rank(rank, count=40):
    reply = [*(f"other{number}" for number in range(1, rank)), "right"]
    return scripted_report([(gold_query(f"q{number}", "right"), reply) for number in range(count)])


def test_a_clear_gain_names_its_winner_and_its_queries():
    a, b = report_with_hits([True] + [False] * 14 + [True] * 25), report_with_hits([False] + [True] * 39)
    result = compare_reports(a, b).to_dict()
    recall = result["metrics"]["recall"]

    assert (result["winner"], result["broken"], len(result["fixed"])) == ("b", ["q0"], 14)
    assert (recall["change"], recall["wins"], recall["ties"], recall["losses"]) == (0.325, 14, 25, 1)
    assert 0 < recall["interval"][0] < 0.325 < recall["interval"][1]
    assert compare_reports(b, a).winner == "a"
    assert compare_reports(a, b).to_dict() == result


@pytest.mark.parametrize(
    ("before", "after", "reason"),
    [
        ([False] * 20, [True] * 20, "too few"),
        ([False] * 2 + [True] * 48, [True] * 50, "chance"),
        ([True] * 50, [True] * 50, "the same"),
    ],
)
def test_no_winner(before, after, reason):
    comparison = compare_reports(report_with_hits(before), report_with_hits(after))
    assert {comparison.winner, *(change.winner for change in comparison.metrics.values())} == {None}
    assert reason in comparison.verdict


@pytest.mark.parametrize(("wins", "losses"), [(9, 3), (6, 0), (20, 18)])
def test_the_paired_test_agrees_with_the_exact_sign_test(wins, losses):
    exact = 2 * sum(comb(wins + losses, count) for count in range(losses + 1)) / 2 ** (wins + losses)
    differences = np.array([1.0] * wins + [-1.0] * losses + [0.0] * 100)
    assert paired_test(differences, seed=0).p_value == pytest.approx(exact, abs=0.012)


def test_the_interval_agrees_with_the_normal_one():
    differences = np.random.default_rng(1).normal(0.1, 0.3, 400).round(2)
    test, margin = paired_test(differences, seed=0), 1.96 * differences.std() / 20
    assert (test.low, test.high) == pytest.approx(
        (differences.mean() - margin, differences.mean() + margin), abs=0.002
    )


def test_any_shared_k_can_be_compared():
    assert len(compare_reports(at_rank(1), at_rank(4), k=3).broken) == 40
    assert compare_reports(at_rank(1), at_rank(4)).broken == []
    with pytest.raises(InputError, match="K=7 is not in every report"):
        compare_reports(at_rank(1), at_rank(4), k=7)


def test_only_shared_queries_are_paired():
    comparison = compare_reports(report_with_hits([True]), report_with_hits([True, False]))
    assert (comparison.metrics["recall"].change, comparison.broken) == (0, [])
    assert "1 that only B has" in comparison.notes[0]
    with pytest.raises(InputError, match="no query in common"):
        compare_reports(
            report_with_hits([True]), scripted_report([(GoldQuery("q0", "another", ("a",)), ["a"])])
        )


@pytest.mark.parametrize(
    ("gate", "passes"),
    [
        ("recall@15>=0.95", True),
        ("recall@15>0.95", False),
        ("Success ≥ 95%", True),
        ("no_match_false_negative@3<=0", True),
        ("failed_calls<1", True),
        ("brier<=0.001", False),
        ("recall_without_leaked@5>=.9", True),
        ("multi_tool_recall@15>=0", False),
        ("legacy_recall@48<=1", False),
    ],
)
def test_a_gate_holds_to_its_bound_and_a_null_never_passes(gate, passes):
    assert parse_gate(gate, SETTINGS).check(report_with_hits([False] + [True] * 19)).passed is passes


@pytest.mark.parametrize(
    ("gate", "message"),
    [
        ("recal@15>=1", "Did you mean 'recall'"),
        ("recall@7>=1", "K=7"),
        ("recall@15", "in quotes"),
        ("ece@5<1", "Remove @5"),
        ("recall>=nan", "not a gate"),
    ],
)
def test_a_bad_gate_is_refused(gate, message):
    with pytest.raises(InputError, match=message):
        parse_gate(gate, SETTINGS)


def test_what_counts_as_a_regression():
    def failed(report, baseline, settings=SETTINGS):
        return [
            check.gate.split("@")[0]
            for check in check_baseline(report, baseline, settings)
            if not check.passed
        ]

    perfect, one_lost = report_with_hits([True] * 40), report_with_hits([False] + [True] * 39)
    assert failed(perfect, perfect) == failed(perfect, one_lost) == []
    assert failed(one_lost, perfect) == ["retrieval_success_rate", "recall"]
    assert failed(one_lost, perfect, EvaluationSettings(tolerance=0.025)) == []
    assert failed(at_rank(4), at_rank(1)) == ["mrr", "ndcg"]


def test_a_fall_in_order_that_is_too_small_a_sample_to_test_still_fails():
    before, after = (scripted_report([(gold_query("q", "a"), reply)]) for reply in (["a", "b"], ["b", "a"]))
    failed = [
        check.gate.partition("@")[0] for check in check_baseline(after, before, SETTINGS) if not check.passed
    ]
    assert failed == ["mrr", "ndcg"]


def test_a_bound_that_looks_like_a_percentage_says_how_to_write_one():
    report = report_with_hits([True])
    assert parse_gate("recall>=95", SETTINGS).check(report).detail.endswith("write 95%")
    assert parse_gate("failed_calls<=5", SETTINGS).check(report).detail == "it is 0"


def says_labels_differ(a, b):
    return any("Labels differ" in note for note in compare_reports(a, b).notes)


@pytest.mark.parametrize(
    ("before", "after", "differ"),
    [
        ("search", "docs__search", False),
        ("docs/search", "mcp__docs__search", False),
        ("search docs.read", "docs.search read", False),
        ("mail__search", "docs__search", True),
        ("search", "docs__read", True),
        ("search", "docs__search mail__search", True),
    ],
)
def test_a_name_with_its_server_in_front_is_the_same_label(before, after, differ):
    a, b = (scripted_report([(gold_query("q", *names.split()), [])]) for names in (before, after))
    assert says_labels_differ(a, b) is says_labels_differ(b, a) is differ


@pytest.mark.parametrize(("names", "differ"), [(["docs__search"], False), (["search", "docs__search"], True)])
def test_a_qualified_name_is_another_label_only_where_the_catalog_has_both(names, differ):
    catalog = load_catalog([{"name": name, "description": "Find a page"} for name in names])
    a = evaluate(lambda query, k: ["search"], [{"id": "q", "query": "find", "tool": "search"}])
    b = evaluate(catalog, [{"id": "q", "query": "find", "tool": "docs__search"}])
    assert says_labels_differ(a, b) is differ
