import json
import random

import ir_measures
import pytest

from sotu_tui import InputError
from sotu_tui.evaluation.compare import compare_reports
from sotu_tui.evaluation.report import load_report
from sotu_tui.operations.calibrating import run_calibration, save_calibration
from sotu_tui.operations.evaluating import run_evaluation
from sotu_tui.operations.evaluation_options import EvaluationOptions
from sotu_tui.retrievers.base import Request
from sotu_tui.subjects import Subject
from sotu_tui.workspace import reports
from sotu_tui.workspace.assembly import open_retriever
from sotu_tui.workspace.locate import open_workspace
from sotu_tui.workspace.overlay import Edit, accept
from sotu_tui.workspace.workspace import Sources
from tests.support.evaluation import QUERIES, TOOLS, write_files

LOGGING_RETRIEVER = """
from pathlib import Path

def search(query, k):
    with Path(__file__).with_name("calls").open("a") as calls:
        print(query, file=calls)
    return ["list_stock"] if k == 5 else ["send_email"]
"""


def workspace_in(folder, settings="", *, tools=TOOLS, queries=QUERIES, **sources):
    write_files(folder, tools, queries)
    (folder / "sotu.toml").write_text(f'[files]\ncatalog = "tools.json"\ngold = "gold.json"\n{settings}')
    return open_workspace(Sources(workspace=folder, **sources))


def run(workspace, progress=None, **options):
    return run_evaluation(workspace, Subject.TOOLS, EvaluationOptions(**options), progress=progress)


def test_the_same_input_gives_the_same_bytes_and_keeps_no_copy(tmp_path):
    workspace = workspace_in(tmp_path)
    first = run(workspace).path.read_bytes()
    assert run(workspace).path.read_bytes() == first
    assert str(tmp_path).encode() not in first
    assert reports.earlier_reports(workspace, Subject.TOOLS) == []


def test_a_replaced_report_is_kept_with_its_inputs_in_reach(tmp_path, monkeypatch):
    monkeypatch.setattr(reports, "KEPT_REPORTS", 2)
    workspace = workspace_in(tmp_path)
    for k in (1, 2, 3, 4):
        run(workspace, k=[k])
    kept = [load_report(path) for path in reports.earlier_reports(workspace, Subject.TOOLS)]
    assert [report.ks for report in kept] == [[3], [2]]
    gold = [recorded.path for recorded in kept[0].inputs if recorded.role == "gold"]
    assert (gold, kept[0].stale_note()) == ([tmp_path / "gold.json"], None)


def test_an_accepted_edit_makes_the_report_stale_and_its_query_leaked(tmp_path):
    workspace = workspace_in(tmp_path)
    before = run(workspace)
    accept(workspace, [Edit(kind="alias", target="list_stock", value="shelf", query=QUERIES[2]["query"])])
    after = run(workspace)
    assert [stale.role for stale in before.stale_inputs()] == ["overlay"]
    assert (after.failure_count, [case.id for case in after.cases if case.leaked]) == (0, ["shelf"])


@pytest.mark.parametrize("name", ["gold.json", "sotu.toml", "notes.txt"])
def test_only_a_report_is_ever_overwritten(tmp_path, name):
    (tmp_path / "notes.txt").write_text("mine")
    workspace = workspace_in(tmp_path, out=tmp_path / name)
    before = (tmp_path / name).read_text()
    with pytest.raises(InputError, match="not a report"):
        run(workspace)
    assert (tmp_path / name).read_text() == before


def test_an_export_never_overwrites_an_input(tmp_path):
    with pytest.raises(InputError, match=r"gold.*not overwritten"):
        run(workspace_in(tmp_path), export_qrels=tmp_path / "gold.json")
    assert json.loads((tmp_path / "gold.json").read_text()) == QUERIES


def test_a_regression_does_not_replace_its_own_baseline(tmp_path):
    good = run(workspace_in(tmp_path)).path.read_bytes()
    worse = workspace_in(tmp_path, '[evaluation]\nbaseline = "latest.json"', tools=TOOLS[1:])
    assert [run(worse).passed, run(worse).passed] == [False, False]
    assert (tmp_path / "latest.json").read_bytes() == good


def test_exports_give_our_figures_to_other_tools_and_to_us(tmp_path):
    tools = [*TOOLS, {"name": "two words", "description": "Search invoices by customer"}]
    queries = [
        *QUERIES,
        {
            "id": "a b",
            "query": "invoice search",
            "tool": "two words",
            "acceptable_tools": ["search_invoices"],
        },
    ]
    qrels, ranked = tmp_path / "qrels", tmp_path / "run"
    ours = run(workspace_in(tmp_path, tools=tools, queries=queries), export_qrels=qrels, export_run=ranked)

    measure = ir_measures.nDCG @ 15
    theirs = ir_measures.calc_aggregate(
        [measure], ir_measures.read_trec_qrels(str(qrels)), ir_measures.read_trec_run(str(ranked))
    )
    again = run(open_workspace(Sources(workspace=tmp_path, gold=qrels, run=ranked)))
    assert 0 < ours.metric("ndcg") < 1
    assert theirs[measure] == pytest.approx(ours.metric("ndcg")) == again.metric("ndcg")


def test_exports_name_the_same_queries_even_when_one_got_nothing(tmp_path):
    queries = [
        *QUERIES,
        {"id": "nothing", "query": "zzz", "primary_expected_tools": ["list_stock"]},
        {"id": "offered", "query": "stock jokes", "no_match": True},
    ]
    qrels, ranked = tmp_path / "qrels", tmp_path / "run"
    ours = run(workspace_in(tmp_path, queries=queries), export_qrels=qrels, export_run=ranked)
    for path in (qrels, ranked):
        ids = {line.split()[0] for line in path.read_text().splitlines()}
        assert ids == {"refund", "stock", "shelf", "nothing"}
    again = run(open_workspace(Sources(workspace=tmp_path, gold=qrels, run=ranked)))
    assert again.metric("no_match_false_negative") == ours.metric("no_match_false_negative") == 0.25
    assert again.warnings == []


@pytest.mark.parametrize("seed", range(3))
def test_graded_qrels_get_trec_evals_ndcg_and_keep_it_when_compared(tmp_path, seed):
    chance, names = random.Random(seed), [f"d{n}" for n in range(14)]
    qrels, ranked = tmp_path / "qrels", tmp_path / "run"
    judged = [(q, d, chance.randint(-1, 4) if q else 0) for q in range(20) for d in chance.sample(names, 6)]
    qrels.write_text("".join(f"q{q} 0 {d} {grade}\n" for q, d, grade in judged))
    # Many scores tie, and the last query has no ranking.
    scored = [(q, d, chance.randint(1, 4)) for q in range(19) for d in chance.sample(names, 11)]
    ranked.write_text("".join(f"q{q} Q0 {d} 1 {score} x\n" for q, d, score in scored))

    report = load_report(run(workspace_in(tmp_path, gold=qrels, run=ranked), k=[1, 3, 10, 20]).path)
    for k in report.ks:
        (theirs,) = ir_measures.calc_aggregate(
            [ir_measures.nDCG @ k],
            ir_measures.read_trec_qrels(str(qrels)),
            ir_measures.read_trec_run(str(ranked)),
        ).values()
        assert report.metric("graded_ndcg", k) == pytest.approx(theirs) != report.metric("ndcg", k)
    change = compare_reports(report, report).metrics["graded_ndcg"]
    assert (change.queries, change.b) == (20, report.metric("graded_ndcg"))


def test_a_saved_run_must_rank_some_of_the_gold(tmp_path):
    workspace = workspace_in(tmp_path, run=tmp_path / "run")
    (tmp_path / "run").write_text(json.dumps({"id": "stock", "candidates": ["list_stock"]}))
    assert "no ranking for 3 of the queries" in run(workspace).warnings[0]
    (tmp_path / "run").write_text(json.dumps({"id": "other", "candidates": ["list_stock"]}))
    with pytest.raises(InputError, match="ranks none"):
        run(workspace)


def test_an_outside_retriever_resumes_until_its_code_changes_and_is_asked_per_k(tmp_path):
    script, calls = tmp_path / "mine.py", tmp_path / "calls"
    script.write_text(LOGGING_RETRIEVER)
    workspace = workspace_in(tmp_path, retriever=f"python:{script}:search")

    def interrupt(done, total):
        if done == 3:
            raise KeyboardInterrupt

    def count_calls():
        count = len(calls.read_text().splitlines())
        calls.unlink()
        return count

    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            run(workspace, interrupt)
        assert count_calls() == 3
        script.write_text(LOGGING_RETRIEVER + "# changed")
    assert (run(workspace).metric("recall", 5), count_calls()) == (0, 1)
    report = run(workspace, k=[5, 128], per_k=True)
    assert (report.metric("recall", 5), report.metric("recall", 128), count_calls()) == (
        pytest.approx(2 / 3),
        0,
        8,
    )


def test_a_calibration_is_used_only_once_it_is_saved(tmp_path):
    real = [{"query": f"warehouse stock {number}", "tool": "list_stock"} for number in range(30)]
    chat = [{"query": f"what a lovely message, friend {number}", "no_match": True} for number in range(15)]
    workspace = workspace_in(tmp_path, '[discovery]\nlow_confidence_offer = "empty"', queries=real + chat)

    def rank(text):
        return open_retriever(workspace).rank(Request(text, 5))

    measured = run_calibration(workspace)
    assert rank("warehouse stock 99").confidence is None
    save_calibration(workspace, measured, 0.5)
    assert rank("warehouse stock 99").confidence > 0.8
    assert not rank("what a lovely message, friend 99").names
    assert run_calibration(workspace).to_dict(0.5) == measured.to_dict(0.5)
