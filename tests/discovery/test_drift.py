import json
import shlex

import pytest

from sotu_tui import InputError, evaluate, load_catalog, load_gold
from sotu_tui.discovery.drift import diff, fingerprints_of
from sotu_tui.discovery.lint import lint
from sotu_tui.evaluation.compare import compare_reports
from sotu_tui.evaluation.report import load_report
from sotu_tui.operations.renaming import rename_tools
from sotu_tui.workspace.locate import open_workspace
from sotu_tui.workspace.overlay import Edit, accept, read_edits
from sotu_tui.workspace.workspace import Sources

BEFORE = {
    "search": "Search the tide tables of a harbour",
    "book": "Book a ferry crossing for one car and its passengers",
    "weather": "Forecast wind and rain",
    "fuel": "Order diesel",
    "moor": "Reserve a berth",
}
AFTER = {
    "find_tide": BEFORE["search"],
    "book_ferry": "Book a ferry crossing for one van and its passengers",
    "weather": "Outlook",
    "moor": "Reserve  a berth\n",
    "wash": "Clean the hull",
}


def changes(before, after):
    return diff(fingerprints_of(load_catalog(before)), fingerprints_of(load_catalog(after)))


def test_each_kind_of_change_is_found():
    found = changes(BEFORE, AFTER)
    assert (found.added, found.removed, found.changed) == (["wash"], ["fuel"], ["weather"])
    assert found.renamed == {"book": "book_ferry", "search": "find_tide"}
    assert not changes(BEFORE, BEFORE)


@pytest.mark.parametrize("description", ["", "Search the tide tables"])
def test_a_rename_that_could_be_either_of_two_tools_is_not_claimed(description):
    found = changes({"old": description}, {"first": description, "second": description})
    assert (found.renamed, found.removed) == ({}, ["old"])


def test_a_broken_query_is_linked_to_the_change_through_saved_reports(tmp_path):
    gold = [
        {"id": name, "query": query, "tool": name}
        for name, query in {"search": "tide", "weather": "wind", "fuel": "diesel", "moor": "berth"}.items()
    ]
    for name, tools in (("a", BEFORE), ("b", AFTER | {"berth": "A berth"})):
        evaluate(load_catalog(tools), gold, k=1).save(tmp_path / name)
    found = compare_reports(load_report(tmp_path / "a"), load_report(tmp_path / "b")).to_dict()
    assert {name: own[0][:3] for name, own in map_links(found).items()} == {
        "search": ("search", "renamed", "expected"),
        "weather": ("weather", "changed", "expected"),
        "fuel": ("fuel", "removed", "expected"),
        "moor": ("berth", "added", "ahead"),
    }


def map_links(comparison):
    return {name: [tuple(link.values()) for link in own] for name, own in comparison["broken_by"].items()}


def test_a_server_with_a_clashing_name_breaks_no_label_and_check_sees_it(tmp_path, sotu):
    servers = {"sea": {"tools": [{"name": "search", "description": "Tide tables"}]}}
    source, importing = (
        tmp_path / "servers.json",
        ("catalog", "import", "servers.json", "--out", "tools.json"),
    )
    source.write_text(json.dumps(servers))
    sotu(*importing)
    sotu(*importing, "--check")
    saved = (tmp_path / "tools.json").read_bytes()
    source.write_text(
        json.dumps(servers | {"mail": {"tools": [{"name": "search", "description": "Letters"}]}})
    )
    found = sotu(*importing, "--check", "--json", status=1).json
    assert (found["added"], found["renamed"]) == (["mail__search"], [{"from": "search", "to": "sea__search"}])
    assert (tmp_path / "tools.json").read_bytes() == saved
    for _ in range(2):
        sotu(*importing)
        report = evaluate(load_catalog(tmp_path / "tools.json"), [{"query": "tide", "tool": "search"}], k=1)
        assert report.metric("recall") == 1


GOLD = {
    "gold.csv": 'query,tool,note\r\nsearch it,"search, moor",search\r\nwind,weather,\r\nebb,sea.search,\r\n',
    "gold.jsonl": '{"query": "search it", "tool": ["search", "moor"], "note": "search"}\n'
    '{"query":"wind","tool":"weather"}\n{"query": "ebb", "expected_tools": [{"name": "sea.search"}]}\n',
    "gold.yaml": "- {query: it, tool: [search, moor]}\n- {query: wind, tool: weather}\n"
    "- {query: ebb, tool: sea.search}\n",
}


def workspace_with(folder, gold, text):
    (folder / "tools.json").write_text(json.dumps(AFTER))
    (folder / gold).write_bytes(text.encode())
    (folder / "examples.csv").write_text("query,tool\nlow water,search\n")
    (folder / "sotu.toml").write_text(
        f'[files]\ncatalog = "tools.json"\ngold = "{gold}"\nexamples = "examples.csv"'
    )
    workspace = open_workspace(Sources(workspace=folder))
    accept(workspace, [Edit(kind="alias", target="search", value="neap")])
    return workspace


@pytest.mark.parametrize("name", GOLD)
def test_a_rename_changes_labels_and_edits_and_nothing_else(name, tmp_path):
    workspace = workspace_with(tmp_path, name, GOLD[name])
    rename_tools(workspace, {"search": "find_tide"})
    expected = GOLD[name].replace("sea.search", "find_tide").replace("search,", "find_tide,")
    assert (tmp_path / name).read_bytes().decode() == expected.replace('["search"', '["find_tide"')
    assert load_gold(tmp_path / "examples.csv")[0].primary == ("find_tide",)
    assert read_edits(workspace.overlay_path)[0].target == "find_tide"


def test_nothing_is_renamed_when_one_file_cannot_take_it(tmp_path):
    workspace = workspace_with(tmp_path, "gold.yaml", "- {query: search it, tool: search}\n")
    before = {path: path.read_bytes() for path in tmp_path.glob("*.*") if path.is_file()}
    for new, message in (("find_tide", "Nothing was written"), ("find_tid", "Did you mean")):
        with pytest.raises(InputError, match=message):
            rename_tools(workspace, {"search": new})
    assert {path: path.read_bytes() for path in before} == before


def test_diff_writes_only_when_asked(tmp_path, sotu):
    workspace_with(tmp_path, "gold.csv", GOLD["gold.csv"])
    (tmp_path / "tools.previous.json").write_text(json.dumps(BEFORE))
    assert "was search" in sotu("catalog", "diff").out
    assert load_gold(tmp_path / "gold.csv")[0].primary == ("search", "moor")
    assert sotu("catalog", "diff", "--apply-renames", "--json").json["applied"]["edits"] == 1
    assert load_gold(tmp_path / "gold.csv")[0].primary == ("find_tide", "moor")


def test_lint_groups_near_duplicates_by_server():
    alike = [{"name": f"watch_{kind}", "description": "Watch for changes"} for kind in ("pod", "node", "job")]
    groups = lint(load_catalog({"cluster": {"tools": alike}, "sea": {"tools": BEFORE}})).near_duplicate_groups
    assert [(group.server, len(group.tools)) for group in groups] == [("cluster", 3)]


@pytest.mark.parametrize("through", ["compare", "diff"])
def test_the_advice_on_renames_works_without_a_workspace(through, tmp_path, sotu):
    (tmp_path / "gold.csv").write_text("query,tool\ntide tables,search\n")
    for name, tools in (("old", BEFORE), ("new", AFTER)):
        (tmp_path / f"{name}.json").write_text(json.dumps(tools))
        sotu("eval", "--catalog", f"{name}.json", "--gold", "gold.csv", "--out", f"{name} report.json")
    if through == "compare":
        printed = sotu("compare", "old report.json", "new report.json").out
        command = shlex.split(printed.split("\nsotu ")[1].splitlines()[0])
    else:
        command = ["catalog", "diff", "old.json", "new.json"]
        assert "add --apply-renames --gold FILE" in sotu(*command).out
        command += ["--apply-renames", "--gold", "gold.csv"]
    sotu(*command)
    assert load_gold(tmp_path / "gold.csv")[0].primary == ("find_tide",)
