from tests.support.fixing import files_in, make_memory_workspace, make_workspace


def test_from_proposals_to_an_accepted_fix_and_back(sotu, tmp_path):
    make_workspace(tmp_path)
    before = files_in(tmp_path)
    best = sotu("fix", "r1", "--json").json["proposals"][0]
    shown = sotu("fix", "r1", "--alias", "reimburse").out
    assert all(text in shown for text in ("Broken: 1", "Fixed: 3", "held out", "Nothing has changed"))
    assert files_in(tmp_path) == before

    applied = sotu("fix", "r1", "--apply", "--json").json
    assert (applied["edits"], applied["effect"], applied["applied"]) == (best["edits"], best["effect"], True)
    assert "passes" in sotu("fix", "r1").out
    assert sotu("fix", "--undo", "--json").json["undone"] == best["edits"]
    assert "no accepted edit" in sotu("fix", "--undo", status=2).err


def test_a_weight_of_memory(sotu, tmp_path):
    make_memory_workspace(tmp_path)
    tried = sotu("fix", "m1", "--subject", "memory", "--weight", "title=0.2", "--json").json
    assert tried["edits"][0]["target"] == "memory.weights.title"
    assert (tried["case"]["rank_before"], tried["case"]["rank_after"]) == (2, 1)


def test_tune_changes_nothing_without_apply(sotu, tmp_path):
    make_workspace(tmp_path)
    before = files_in(tmp_path)
    assert "held out" in sotu("tune").out
    assert files_in(tmp_path) == before
    tuned = sotu("tune", "--apply", "--json").json
    assert tuned["applied"] and {"r1", "r2"} <= set(tuned["fixed"])
    assert sotu("fix", "--undo", "--json").json["undone"] == tuned["edits"]
