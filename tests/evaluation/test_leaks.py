"""Copying gold queries into the catalog must not pass for a gain."""

import pytest

from sotu_tui import evaluate, load_catalog
from sotu_tui.evaluation.compare import compare_reports
from sotu_tui.evaluation.gates import parse_gate
from sotu_tui.evaluation.settings import EvaluationSettings
from tests.support.evaluation import TOOLS

CATALOG = load_catalog(TOOLS)
STRANGE = [f"zq{first}{second}x" for first in "bcdfghjk" for second in "bcdfg"]


def report(texts, examples=()):
    gold = [{"id": text, "query": text, "primary_expected_tools": ["list_stock"]} for text in texts]
    return evaluate(CATALOG.with_additions(examples={"list_stock": list(examples)}), gold)


def test_a_gain_on_leaked_queries_alone_names_no_winner():
    before, after = report(STRANGE), report(STRANGE, STRANGE[:30])

    for comparison in (compare_reports(before, after), compare_reports(after, before)):
        assert comparison.winner is None and "depends on leaked queries" in comparison.verdict
    assert len(compare_reports(before, after).fixed) == 30


def test_an_example_that_also_fixes_other_queries_wins():
    texts = [f"gizmo {word}" for word in STRANGE]
    assert compare_reports(report(texts), report(texts, texts[:1])).winner == "b"


def test_held_out_recall_is_not_raised_by_dropping_the_leaked_failures():
    texts = [*STRANGE, *(f"stock {number}" for number in range(40))]
    before = report(texts)
    after = report(texts, [case.id for case in before.failures if not case.held_out])

    held_out = [case.id for case in before.cases if case.held_out]
    expected = sum(text.startswith("stock") for text in held_out) / len(held_out)
    assert after["leakage"]["held_out_recall"] == pytest.approx(expected, abs=1e-4)
    assert after["leakage"]["recall_without_leaked"] > expected + 0.1
    gate = parse_gate("held_out_recall>=0.1", EvaluationSettings())
    assert gate.check(after).value == after["leakage"]["held_out_recall"]


def test_a_recommendation_says_when_it_rests_on_leaks():
    honest = [f"stock {number}" for number in range(40)]
    assert "leaked" not in report(honest)["recommended"]["note"]
    assert "depends on leaked queries" in report(STRANGE, STRANGE)["recommended"]["note"]
