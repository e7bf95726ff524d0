"""The short cuts of a preview, against ranking every query."""

import random

import pytest

from sotu_tui.discovery.catalog import Catalog
from sotu_tui.discovery.ranker import tool_ranker
from sotu_tui.discovery.tool import Tool
from sotu_tui.evaluation.gold import GoldQuery
from sotu_tui.evaluation.outcomes import request_for
from sotu_tui.operations.evaluating import run_evaluation
from sotu_tui.operations.fixing import reach, whatif
from sotu_tui.operations.triage.casebook import open_report
from sotu_tui.retrievers.base import Turn
from sotu_tui.subjects import Subject
from sotu_tui.workspace.assembly import open_gold
from sotu_tui.workspace.edited_catalog import with_edits
from sotu_tui.workspace.overlay import Edit, accept
from tests.support.fixing import GOLD, make_workspace, row

WORDS = "log in login chart flowchart price prices remove delete without pull request PR ledger url file then"
WORDS = [*WORDS.split(), "a.txt", "https://x.example", *(f"{a}o{b}ix" for a in "bdfgk" for b in "lmnprs")]


@pytest.mark.parametrize("seed", range(12))
def test_no_query_outside_the_reach_of_an_edit_changes_any_score(seed, monkeypatch):
    monkeypatch.setattr(reach, "_MOST_CHANGED_SHARE", 1)
    monkeypatch.setattr(reach, "_SPOT_CHECKS", 1)
    draw = random.Random(seed)

    def text(most):
        return " ".join(draw.choices(WORDS, k=draw.randint(1, most)))

    tools = [Tool(f"{draw.choice(WORDS[-30:])}_{draw.choice(WORDS[:9])}_{n}", text(5)) for n in range(12)]
    catalog = Catalog(tools).with_additions(aliases={tools[0].name: [text(2)]})
    queries = [
        GoldQuery(str(n), text(4), history=(Turn("user", text(2)),) * (n % 5 == 0)) for n in range(120)
    ]
    edits = [Edit(kind=draw.choice(["alias", "example"]), target=tools[1].name, value=text(2))]
    current, trial = tool_ranker(catalog), tool_ranker(with_edits(catalog, edits))
    reached = reach.Reach(current, queries, reach.GoldWords(queries), 12).of(edits, trial)
    rankings = [[each.rank(request_for(query, 12)) for each in (current, trial)] for query in queries]
    changed = {
        at
        for at, (one, other) in enumerate(rankings)
        if (one.names, one.scores) != (other.names, other.scores)
    }
    assert changed <= set(reached) and len(reached) < len(queries)


def test_a_preview_counts_alike_with_fewer_rankings_and_never_trusts_a_stale_report(tmp_path, monkeypatch):
    gold = GOLD + [row(f"m{n}", f"send message {n}", "send_email") for n in range(200)]
    workspace = make_workspace(tmp_path, gold=gold)
    edits = [Edit(kind="alias", target="refund_invoice", value="reimburse")]
    asked, run_queries = [], whatif.run_queries
    monkeypatch.setattr(
        whatif, "run_queries", lambda *given, **more: asked.extend(given[1]) or run_queries(*given, **more)
    )

    def effect(fewest):
        monkeypatch.setattr(whatif, "_FEWEST_FOR_SHORT_CUTS", fewest)
        asked.clear()
        report = open_report(workspace, Subject.TOOLS)
        return (
            whatif.WhatIf(workspace, Subject.TOOLS, open_gold(workspace), 1, report).effect(edits).to_dict()
        )

    assert effect(10_000) == effect(100) and len(asked) < len(gold) / 2
    accept(workspace, [Edit(kind="alias", target="get_stock", value="shelf")])
    assert effect(10_000) == effect(100) and len(asked) > len(gold)
    run_evaluation(workspace)
    assert effect(10_000) == effect(100) and len(asked) < len(gold) / 2
