"""Edits measured through a program that reads nothing but descriptions."""

import json
import sys
from pathlib import Path

import pytest

from sotu_tui.errors import InputError
from sotu_tui.operations.evaluating import run_evaluation
from sotu_tui.operations.evaluation_options import EvaluationOptions
from sotu_tui.operations.fixing.edits import obstacle, text_edit, weight_edit
from sotu_tui.operations.fixing.tune import tune
from sotu_tui.operations.fixing.whatif import WhatIf
from sotu_tui.operations.triage.casebook import open_casebook, open_report
from sotu_tui.operations.triage.replay import replay, with_opinions
from sotu_tui.subjects import Subject
from sotu_tui.workspace.assembly import open_gold, open_retriever
from sotu_tui.workspace.locate import open_workspace
from sotu_tui.workspace.overlay import accept
from sotu_tui.workspace.workspace import Sources
from tests.support.fixing import BY_DESCRIPTION, GOLD, make_workspace, row, write_foreign_report

SERVER = """
import json, sys
from theirs import search
for line in sys.stdin:
    print(json.dumps(search(json.loads(line)["query"], 9, sys.argv[1].removeprefix("--tools="))))
"""


def workspace_with(folder, monkeypatch, spec="python:theirs.py:search", code=BY_DESCRIPTION, gold=GOLD[:4]):
    monkeypatch.chdir(folder)
    (folder / "theirs.py").write_text(code)
    (folder / "serve.py").write_text(SERVER)
    make_workspace(folder, gold=gold, evaluated=False)
    return open_workspace(Sources(workspace=folder, retriever=spec))


@pytest.mark.parametrize(
    ("spec", "kind"),
    [
        ("python:theirs.py:search", "description"),
        (f"cmd:{sys.executable} serve.py --tools={{catalog}}", "alias"),
    ],
)
def test_a_preview_says_what_the_retriever_then_does(tmp_path, monkeypatch, spec, kind):
    workspace = workspace_with(tmp_path, monkeypatch, spec)
    before = {case.id for case in run_evaluation(workspace).failures}
    with WhatIf(workspace, Subject.TOOLS, open_gold(workspace), 1) as whatif:
        edit = text_edit(workspace, Subject.TOOLS, kind, "refund_invoice", "reimburse", whatif.queries[0])
        effect = whatif.effect([edit])
    accept(workspace, [edit])
    assert open_report(workspace, Subject.TOOLS).stale_note()
    report = run_evaluation(workspace)
    after = {case.id for case in report.failures}
    assert {move.query.id for move in effect.fixed} == before - after == {"r1", "r2", "r3"}
    assert {move.query.id for move in effect.broken} == after - before == {"c1"}
    assert [case.id for case in report.cases if case.leaked] == ["r1"]
    given = (tmp_path / "given.txt").read_text().split()
    assert given and not any(Path(path).exists() for path in given)


def test_tuning_is_cross_validated_through_the_retriever_and_moves_no_weight(tmp_path, monkeypatch):
    gold = [row(f"s{n}", f"shelves {n}", "get_stock") for n in range(8)] + [row("z", "zebra", "send_email")]
    workspace = workspace_with(tmp_path, monkeypatch, gold=gold)
    with WhatIf(workspace, Subject.TOOLS, open_gold(workspace), 1) as whatif:
        tuned = tune(whatif)
    assert {edit.kind for edit in tuned.edits} == {"example"} and len(tuned.effect.fixed) == 9
    assert (tuned.effect.judged.queries, tuned.effect.judged.fixed) == (9, 8)
    with pytest.raises(InputError, match="reads no weight"):
        weight_edit(workspace, Subject.TOOLS, "name", "2", None)


def test_a_function_without_a_catalog_parameter_is_never_said_to_measure_an_edit(tmp_path, monkeypatch):
    plain = "def search(query, **options):\n    assert 'catalog' not in options\n    return ['get_stock']\n"
    workspace = workspace_with(tmp_path, monkeypatch, code=plain)
    assert "catalog parameter" in obstacle(workspace, Subject.TOOLS)
    hidden = workspace_with(tmp_path, monkeypatch, "python:theirs.py:other", plain + "other = search\n")
    assert run_evaluation(hidden).failed_calls == 0
    edit = text_edit(hidden, Subject.TOOLS, "alias", "refund_invoice", "reimburse", None)
    with (
        WhatIf(hidden, Subject.TOOLS, open_gold(hidden), 1) as whatif,
        pytest.raises(InputError, match="fixes cannot be tried"),
    ):
        whatif.effect([edit])


def test_a_rank_below_the_cut_replays_as_recorded_beside_our_rankers_verdict(tmp_path, monkeypatch):
    names = ["get_stock", "list_customers", "refund_invoice", "send_email"]
    code = f"def search(query, k):\n    return {names}[:k]\n"
    workspace = workspace_with(tmp_path, monkeypatch, code=code, gold=[GOLD[5]])
    book = open_casebook(workspace, run_evaluation(workspace, options=EvaluationOptions(k=[1, 5], focus_k=1)))
    (case,) = book.report.failures
    with open_retriever(workspace) as retriever:
        replayed = with_opinions(book, replay(book, case, retriever), with_models=False)
    assert replayed.expected[0].explanation.rank == case.ranks["send_email"] == 4
    assert (replayed.verdict, list(replayed.offered)) == (case.reason, ["get_stock"])
    assert [opinion.text for opinion in replayed.opinions] == ["score-first gets it right (rank 1)"]


def test_another_systems_failure_that_we_pass_says_whose_ranker_passed(tmp_path):
    tools = [{"name": "refund_invoice", "description": "Reimburse a customer."}]
    (tmp_path / "tools.json").write_text(json.dumps(tools))
    workspace = open_workspace(
        Sources(report=write_foreign_report(tmp_path), catalogs=(tmp_path / "tools.json",))
    )
    book = open_casebook(workspace, open_report(workspace, Subject.TOOLS))
    verdict = replay(book, book.report.failures[0], open_retriever(workspace)).verdict
    assert verdict.startswith("It passes with sotu's score-first ranker, not the report's system")
