import pytest

from sotu_tui.errors import InputError
from sotu_tui.operations.evaluating import run_evaluation
from sotu_tui.operations.fixing.edits import text_edit, weight_edit
from sotu_tui.operations.fixing.proposals import Proposer
from sotu_tui.operations.fixing.whatif import WhatIf
from sotu_tui.subjects import Subject
from sotu_tui.workspace.assembly import open_gold
from sotu_tui.workspace.overlay import accept
from tests.support.fixing import GOLD, files_in, make_memory_workspace, make_workspace, row


def whatif_of(workspace, subject=Subject.TOOLS):
    whatif = WhatIf(workspace, subject, open_gold(workspace, subject), 1)
    return whatif, {query.id: query for query in whatif.queries}


def ids(moves):
    return {move.query.id for move in moves}


def proposals_for(workspace, case_id, subject=Subject.TOOLS):
    whatif, queries = whatif_of(workspace, subject)
    proposer = Proposer(whatif)
    return proposer.measure(proposer.draft(queries[case_id]))


def test_an_effect_is_counted_for_both_parts_and_without_the_leaked_query(tmp_path):
    workspace = make_workspace(tmp_path)
    before = files_in(tmp_path)
    whatif, queries = whatif_of(workspace)
    effect = whatif.effect(
        [text_edit(workspace, Subject.TOOLS, "alias", "refund_invoice", "reimburse", queries["r1"])]
    )
    assert (ids(effect.fixed), ids(effect.broken)) == ({"r1", "r2", "r3"}, {"c1"})
    counts = {name: (tally.queries, tally.fixed, tally.broken) for name, tally in effect.parts}
    assert counts == {"tuning": (7, 2, 1), "held out": (2, 1, 0), "all, without leaked": (8, 2, 1)}
    unseen = effect.without_leaked
    assert (unseen.queries, unseen.fixed, unseen.broken) == (8, 2, 1)
    assert (effect.held_out.recall_before, effect.held_out.recall_after) == (0.5, 1.0)
    assert effect.broken[0].ranks_text == "1 → 2"
    assert files_in(tmp_path) == before


@pytest.mark.parametrize("kind", ["alias", "example", "weight"])
def test_a_preview_says_what_a_new_evaluation_then_finds(tmp_path, kind):
    workspace = make_workspace(tmp_path)
    whatif, queries = whatif_of(workspace)
    if kind == "weight":
        edit = weight_edit(workspace, Subject.TOOLS, "description", "0", queries["r1"])
    else:
        edit = text_edit(workspace, Subject.TOOLS, kind, "refund_invoice", "reimburse Dana", queries["r1"])
    before = {case.id for case in run_evaluation(workspace).failures}
    effect = whatif.effect([edit])
    accept(workspace, [edit])
    report = run_evaluation(workspace)
    after = {case.id for case in report.failures}
    assert before != after
    assert (ids(effect.fixed), ids(effect.broken)) == (before - after, after - before)
    assert effect.leaked == sum(case.leaked for case in report.cases) == 1


def test_an_edit_from_a_held_out_case_leaks_it_and_earns_nothing_there(tmp_path):
    workspace = make_workspace(tmp_path)
    whatif, queries = whatif_of(workspace)
    edits = [text_edit(workspace, Subject.TOOLS, "alias", "refund_invoice", "zebrafish", queries["r3"])]
    effect = whatif.effect(edits)
    assert (effect.held_out.fixed, effect.held_out_without_leaked.fixed) == (1, 0)
    assert "only the query that it was made from" in effect.conclusion
    assert "now counts as leaked" in whatif.move(queries["r3"], edits).sentence


def test_cancelled_work_leaves_no_half_result(tmp_path):
    workspace = make_workspace(tmp_path)
    whatif, _ = whatif_of(workspace)
    edits = [text_edit(workspace, Subject.TOOLS, "alias", "refund_invoice", "reimburse", None)]

    def cancel(done, total):
        if done > 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        whatif.effect(edits, cancel)
    steps = []
    assert ids(whatif.effect(edits, lambda done, total: steps.append(done / total)).fixed) == {
        "r1",
        "r2",
        "r3",
    }
    assert steps == sorted(steps) and steps[-1] == 1


def test_proposals_fix_the_case_and_are_ranked_by_the_tuning_part(tmp_path):
    ranked = proposals_for(make_workspace(tmp_path), "r1").ranked
    assert {proposal.edits[0].kind for proposal in ranked} == {"alias", "example"}
    assert all(proposal.move.passes_after and proposal.edits[0].query_id == "r1" for proposal in ranked)
    gains = [proposal.effect.tuning.net for proposal in ranked]
    assert gains == sorted(gains, reverse=True)


def test_held_out_queries_have_no_say_in_proposals(tmp_path_factory):
    spoilers = [row(f"h{n}", f"Dana hotel {'x' * n}", "send_email", held_out=True) for n in range(1, 9)]
    reworded = [
        row("r3", "reimburse Dana hotel", "refund_invoice", held_out=True) if r["id"] == "r3" else r
        for r in GOLD
    ]
    plain, changed = (
        [p.edits for p in proposals_for(make_workspace(tmp_path_factory.mktemp("w"), gold=gold), "r1").ranked]
        for gold in (GOLD, reworded + spoilers)
    )
    assert plain and plain == changed


def test_a_held_out_case_gets_no_proposal_and_is_pointed_to_tuning_cases(tmp_path):
    enough = [row(f"h{n}", f"email {n}", "send_email", held_out=True) for n in range(30)]
    proposals = proposals_for(make_workspace(tmp_path, gold=GOLD + enough), "r3")
    assert not proposals.ranked
    assert proposals.note.startswith("Held out") and "r1, r2" in proposals.note


def test_in_a_small_gold_set_a_held_out_case_gets_proposals_that_the_other_queries_judge(tmp_path):
    first = proposals_for(make_workspace(tmp_path), "r3").ranked[0]
    assert first.edits[0].value == "reimburse" and first.move.leaked
    judged = first.effect.judged
    assert (judged.queries, judged.fixed, judged.broken) == (8, 2, 1)


@pytest.mark.parametrize(("case_id", "note"), [("w1", "intent"), ("u1", "gold file"), ("e1", "passes")])
def test_a_case_that_no_edit_mends_gets_advice_instead(tmp_path, case_id, note):
    proposals = proposals_for(make_workspace(tmp_path), case_id)
    assert not proposals.ranked and note in proposals.note


def test_every_missing_tool_of_a_multi_tool_need_is_lifted(tmp_path):
    both = row("b", "reimburse and recount", "get_stock", require_all_primary=True)
    both["primary_expected_tools"].append("refund_invoice")
    workspace = make_workspace(tmp_path, gold=[both])
    whatif = WhatIf(workspace, Subject.TOOLS, open_gold(workspace), 2)
    (proposal,) = Proposer(whatif).draft(whatif.queries[0]).ranked
    assert {edit.target for edit in proposal.edits} == {"get_stock", "refund_invoice"}
    assert proposal.move.passes_after


def test_a_memory_query_counts_as_leaked_and_stays_out_of_the_overlay(tmp_path):
    workspace = make_memory_workspace(tmp_path)
    best = proposals_for(workspace, "m1", Subject.MEMORY).ranked[0]
    accept(workspace, best.edits)
    assert "kafka" not in workspace.overlay_path.read_text()
    assert best.effect.leaked == 1
    assert [case.leaked for case in run_evaluation(workspace, Subject.MEMORY).cases] == [True]


def test_memory_gets_weights_and_refuses_aliases(tmp_path):
    workspace = make_memory_workspace(tmp_path)
    ranked = proposals_for(workspace, "m1", Subject.MEMORY).ranked
    assert "memory.weights.title" in {proposal.edits[0].target for proposal in ranked}
    assert all(ids(proposal.effect.fixed) == {"m1"} for proposal in ranked)
    with pytest.raises(InputError, match="no aliases"):
        text_edit(workspace, Subject.MEMORY, "alias", "body", "kafka", None)


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("nmae", "1", "Did you mean 'name'"),
        ("name", "two", "not a number"),
        ("name", "-1", "greater than"),
        ("name", "nan", "not a number"),
    ],
)
def test_a_bad_weight_is_refused_by_name(tmp_path, name, value, message):
    with pytest.raises(InputError, match=message):
        weight_edit(make_workspace(tmp_path, evaluated=False), Subject.TOOLS, name, value, None)
