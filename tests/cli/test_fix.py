import shlex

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


def loose_files(folder):
    """A catalog and gold with no workspace, as the flags that name them."""
    folder.mkdir()
    make_workspace(folder, evaluated=False)
    (folder / "sotu.toml").unlink()
    return "--catalog", str(folder / "tools.json"), "--gold", str(folder / "gold.json")


def last_command(text):
    return shlex.split(text.rpartition(": sotu ")[2])


def test_with_no_workspace_the_suggested_commands_reach_the_same_files(sotu, tmp_path):
    fixing = last_command(sotu("failures", *loose_files(tmp_path / "my data")).out)
    undoing = last_command(sotu(*("r1" if word == "ID" else word for word in fixing), "--apply").out)
    assert sotu(*undoing, "--json").json["undone"][0]["query_id"] == "r1"


def test_edits_and_marks_made_with_no_workspace_come_along_into_one(sotu, tmp_path):
    files = loose_files(tmp_path / "data")
    sotu("eval", *files, "--out", "first.json")
    sotu("fix", "r1", "--report", "first.json", "--alias", "reimburse", "--apply")
    sotu("failures", *files, "--case", "s1", "--mark", "wont-fix")
    assert "are not used" in sotu("catalog", "list", *files[:2]).err

    assert "sotu.overlay.toml" in sotu("init", *files).out
    assert sotu("catalog", "list", "--json").json["tools"][0]["aliases"] == ["reimburse"]
    sotu("eval")
    assert [case["id"] for case in sotu("failures", "--status", "wont-fix", "--json").json["failures"]] == [
        "s1"
    ]


def test_fix_says_when_it_follows_the_reports_ranker(sotu, tmp_path):
    make_workspace(tmp_path)
    sotu("eval", "--ranker", "core-first")
    assert "Ranking with core-first" in sotu("fix", "r1").err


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
