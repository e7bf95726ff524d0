import json
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sotu_tui import InputError, evaluate, load_catalog, open_memory
from sotu_tui.discovery.ranker import tool_ranker
from sotu_tui.discovery.settings import DiscoverySettings
from sotu_tui.evaluation.causes import Cause
from sotu_tui.evaluation.compare import compare_reports
from sotu_tui.evaluation.inputs import Input
from sotu_tui.evaluation.report import load_report
from sotu_tui.retrievers.base import Ranking
from tests.support.evaluation import QUERIES, TOOLS, gold_query, scripted_report

STORED = Path(__file__).parents[1] / "formats" / "v1"
FOREIGN = {
    "by_k": {"15": {"k": 15, "recall": 0.6667}, "3": {"k": 3, "recall": 0.3333}},
    "failure_count_at_15": 5,
    "failures_at_15": [
        {
            "id": "stock",
            "query": "warehouse stock",
            "expected": ["list_stock"],
            "returned_top": ["a"],
            "reason": "wrong_top:a;alias_gap:list_stock",
        },
        {"id": 7, "query": "both", "expected": ["a", "b"], "returned_top": ["a"], "hard_case": None},
    ],
    "their_own": True,
}
# The keys that readers of other systems' reports rely on.
SHARED_KEYS = {
    "dataset": "dataset_version tool_catalog_version queries match_queries no_match_queries tools_covered "
    "capabilities_covered categories write_queries destructive_queries report_queries memory_queries "
    "hard_queries legacy_queries",
    "baseline_k48": "k recall mrr precision ndcg retrieval_success_rate",
    "legacy_k48": "k recall queries",
    "recommended": "decision recommended_analyzer_k recall_at_10 recall_at_15 recall_at_20 recall_at_48 note "
    "keep_autonomous_k",
    "adaptive": "queries retrieval_success avg_k k_histogram",
    "iteration": "schema_resent_every_iteration complexity_iterations avg_iterations_at_k15 "
    "avg_schema_tokens_per_iteration_k15 avg_total_schema_tokens_per_request_k15 "
    "avg_total_schema_tokens_per_request_k48",
    "ci_gates": "recall_at_10_min recall_at_20_min recall_at_48_min legacy_recall_at_48_min "
    "retrieval_success_at_15_min",
}


def opened(tmp_path, data):
    (tmp_path / "report.json").write_text(json.dumps(data))
    return load_report(tmp_path / "report.json")


def test_ours_keeps_the_shared_keys():
    data = evaluate(load_catalog(TOOLS), QUERIES).to_dict()
    for section, keys in SHARED_KEYS.items():
        assert set(keys.split()) <= data[section].keys(), section
    failure_keys = (
        "id query expected returned_top wrong_top reason category difficulty hard_case top_score score_gap"
    )
    assert set(failure_keys.split()) <= data["failures_at_15"][0].keys()
    assert list(data["by_k"]) == ["3", "5", "8", "10", "12", "15", "20", "30", "48", "64", "128"]
    assert json.loads(json.dumps(data, allow_nan=False)) == data


@pytest.mark.parametrize("ranker", ["score-first", "core-first"])
def test_a_saved_report_loads_as_it_was(tmp_path, ranker):
    report = evaluate(tool_ranker(load_catalog(TOOLS), DiscoverySettings(ranker=ranker)), QUERIES)
    report.save(tmp_path / "report.json")
    loaded = load_report(tmp_path / "report.json")
    assert (loaded.cases, loaded.to_dict()) == (report.cases, report.to_dict())
    assert loaded.sample_note is None


def test_inputs_move_with_the_report_and_tell_when_they_change(tmp_path):
    (tmp_path / "old").mkdir()
    (tmp_path / "old/gold.json").write_text("[]")
    report = evaluate(load_catalog(TOOLS), QUERIES)
    report.inputs = [
        Input.of("gold", tmp_path / "old/gold.json"),
        Input.of("overlay", tmp_path / "old/edits"),
    ]
    report.save(tmp_path / "old/out/report.json")
    shutil.move(tmp_path / "old", tmp_path / "new")

    moved = load_report(tmp_path / "new/out/report.json")
    assert moved["inputs"][0]["path"] == "../gold.json"
    assert moved.stale_note() is None
    (tmp_path / "new/gold.json").unlink()
    (tmp_path / "new/edits").write_text("new")
    assert "gold.json (gold) is gone, edits (overlay) has changed" in moved.stale_note()


def test_a_foreign_report_opens_and_knows_that_it_lists_a_sample(tmp_path):
    report = opened(tmp_path, FOREIGN)
    assert report.sample_note == "The report lists 2 of its 5 failures."
    assert [(case.id, case.cause, case.missing) for case in report.failures] == [
        ("stock", Cause.ALIAS_GAP, ("list_stock",)),
        ("7", Cause.MULTI_TOOL, ("b",)),
    ]
    assert (report.ks, report.to_dict()) == ([3, 15], FOREIGN)


def test_a_foreign_report_is_compared_by_its_figures_with_no_winner(tmp_path):
    comparison = compare_reports(opened(tmp_path, FOREIGN), evaluate(load_catalog(TOOLS), QUERIES)).to_dict()
    assert (comparison["winner"], comparison["fixed"], comparison["broken"]) == (None, ["stock"], [])
    assert comparison["metrics"]["recall"]["change"] == pytest.approx(0, abs=1e-4)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (QUERIES, "not an evaluation report"),
        ({"format_version": 2, "by_k": {}}, "Upgrade"),
        ({"by_k": {"ten": {}}}, "by_k.ten"),
        ({"by_k": {"10": {"recall": "high"}}}, "by_k.10.recall"),
        (FOREIGN | {"failures_at_15": [{"query": "x"}]}, r"failures_at_15\[0\].expected"),
    ],
)
def test_a_bad_report_gets_a_message(tmp_path, data, message):
    with pytest.raises(InputError, match=message):
        opened(tmp_path, data)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_report_that_an_editor_saved_again_reads_the_same(tmp_path, encoding):
    report = evaluate(load_catalog(TOOLS), [{"query": "café stock", "tool": "send_email"}])
    text = json.dumps(report.to_dict(), indent=1, sort_keys=True, ensure_ascii=False)
    (tmp_path / "report.json").write_text(text, encoding=encoding, newline="\r\n")
    assert load_report(tmp_path / "report.json").cases == report.cases


def test_a_damaged_case_is_named(tmp_path):
    data = evaluate(load_catalog(TOOLS), QUERIES).to_dict()
    data["cases"][2]["returned"] = "many"
    with pytest.raises(InputError, match=r"cases\[2\].returned"):
        opened(tmp_path, data)


def test_a_foreign_section_is_read_if_it_has_our_shape_and_left_out_if_not(tmp_path):
    sections = {"dataset": {"queries": 44}, "adaptive": {"avg_k": 11.25}, "leakage": "none", "gates": [1]}
    report = opened(tmp_path, FOREIGN | sections)
    assert (report.dataset.queries, report.experiments.adaptive_k.rules[0].avg_k) == (44, 11.25)
    assert (report.leakage.leaked_queries, report.passed, report["leakage"]) == (0, True, "none")


def test_a_report_on_a_memory_is_private_whatever_the_gold_calls_its_labels(tmp_path):
    memory = open_memory(tmp_path / "notes.jsonl")
    item = memory.add("project", "Allergy diary", "Tracks reactions to peanuts.")
    report = evaluate(memory, [{"query": "peanuts", "expected": [item.id]}])
    report.save(tmp_path / "report.json")
    assert (report["subject"], report.metric("recall")) == ("memory", 1)
    assert (tmp_path / "report.json").stat().st_mode & 0o777 == 0o600


def test_no_retrievers_error_puts_a_password_in_the_report():
    failure = Ranking([], error="could not reach postgres://app:tr0ub4dor@db.example/tools")
    written = json.dumps(scripted_report([(gold_query("stock", "list_stock"), failure)]).to_dict())
    assert "could not reach" in written
    assert "tr0ub4dor" not in written


def test_the_stored_format_still_opens_whole():
    report = load_report(STORED / "report.json")
    assert report.to_dict().items() >= json.loads((STORED / "report.json").read_text()).items()
    assert [(case.id, case.cause) for case in report.failures] == [("shelf", Cause.ALIAS_GAP)]


@settings(
    derandomize=True,
    max_examples=120,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    st.booleans(),
    st.randoms(use_true_random=False),
    st.sampled_from([None, "", "x", -1, 1e300, [], [None], {}, True]),
)
def test_a_damaged_report_is_usable_or_refused(tmp_path, ours, chance, value):
    data = holder = json.loads((STORED / "report.json").read_text() if ours else json.dumps(FOREIGN))
    while True:
        key = chance.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        if not (isinstance(holder[key], dict | list) and holder[key] and chance.random() < 0.8):
            break
        holder = holder[key]
    holder[key] = value
    with suppress(InputError):
        report = opened(tmp_path, data)
        assert compare_reports(report, report).broken == []
        assert report.to_dict()["by_k"] == data["by_k"]
