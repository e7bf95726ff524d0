from sotu_tui.evaluation.split import is_held_out
from sotu_tui.operations.fixing.tune import tune
from sotu_tui.operations.fixing.whatif import WhatIf
from sotu_tui.subjects import Subject
from sotu_tui.workspace.assembly import open_gold
from sotu_tui.workspace.overlay import accept
from tests.support.fixing import make_workspace, row

SYNONYMS = {
    "refund_invoice": "repay",
    "get_stock": "shelves",
    "send_email": "notify",
    "list_customers": "buyers",
}


def synonym_gold(held_out_word=""):
    return [
        row(
            f"{tool}-{n}", f"{held_out_word if n < 9 and held_out_word else word} {n}00", tool, held_out=n < 9
        )
        for tool, word in SYNONYMS.items()
        for n in range(20)
    ]


def tuned_on(folder, gold, **options):
    workspace = make_workspace(folder, gold=gold, evaluated=False, **options)
    whatif = WhatIf(workspace, Subject.TOOLS, open_gold(workspace), 1)
    return whatif, tune(whatif)


def test_examples_from_the_tuning_part_lift_the_held_out_part(tmp_path):
    whatif, tuned = tuned_on(tmp_path, synonym_gold())
    assert (tuned.effect.held_out.recall_before, tuned.effect.held_out.recall_after) == (0, 1)
    assert "a real gain" in tuned.conclusion
    tuning = {query.id for query in whatif.queries if not is_held_out(query)}
    assert {edit.query_id for edit in tuned.edits} < tuning
    assert not whatif.workspace.overlay_path.exists()


def test_the_held_out_part_has_no_say_and_can_show_that_nothing_was_gained(tmp_path_factory):
    _, helpful = tuned_on(tmp_path_factory.mktemp("a"), synonym_gold())
    _, useless = tuned_on(tmp_path_factory.mktemp("b"), synonym_gold("qqq")[::-1])
    assert useless.edits == helpful.edits
    assert useless.effect.tuning.recall_after == 1
    assert "no sign that it helps" in useless.conclusion


def test_tuning_again_proposes_nothing_more(tmp_path):
    whatif, tuned = tuned_on(tmp_path, synonym_gold())
    accept(whatif.workspace, tuned.edits)
    assert tune(WhatIf(whatif.workspace, Subject.TOOLS, whatif.queries, 1)).edits == ()


def test_a_weight_that_misleads_on_many_queries_is_moved(tmp_path):
    words = [f"zq{a}{b}{a}x{b}" for a in "bdfgklmnpr" for b in "bdfgklmnprtv"]
    tools = [
        tool
        for n, word in enumerate(words)
        for tool in ({"name": f"right{n}", "description": word}, {"name": f"decoy{n}", "keywords": [word]})
    ]
    gold = [{"query": word, "tool": f"right{n}"} for n, word in enumerate(words)]
    _, tuned = tuned_on(tmp_path, gold, tools=tools)
    assert {edit.kind for edit in tuned.edits} == {"weight"}
    assert (tuned.effect.held_out.recall_before, tuned.effect.held_out.recall_after) == (0, 1)


def test_tools_that_are_needed_together_become_companions_judged_by_one_metric(tmp_path):
    both = {"primary_expected_tools": ["refund_invoice", "send_email"], "require_all_primary": True}
    gold = [row(f"b{n}", f"refund invoice {n}", "", held_out=n < 30) | both for n in range(40)]
    workspace = make_workspace(tmp_path, gold=gold, evaluated=False)
    tuned = tune(WhatIf(workspace, Subject.TOOLS, open_gold(workspace), 2), kinds=["companion"])
    assert ("refund_invoice", "send_email") in {(edit.target, edit.value) for edit in tuned.edits}
    held_out = tuned.effect.held_out
    assert (tuned.effect.metric, held_out.success_text) == ("Success@2", "0.000 → 1.000 (+1.000)")
    assert held_out.recall_change == 0 and "a real gain" in tuned.conclusion


def test_a_small_gold_set_is_all_learned_from_and_judged_by_cross_validation(tmp_path):
    words = ("walrus", "kettle", "jungle", "parrot")
    alone = [row(word, word, "get_stock", held_out=word == "walrus") for word in words]
    _, tuned = tuned_on(tmp_path, alone)
    assert len(tuned.effect.fixed) == 4
    assert tuned.edits and "none of the 4 cross-validated" in tuned.conclusion
