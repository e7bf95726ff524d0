import json

import pytest

from sotu_tui import evaluate, load_catalog


def tools(*names):
    return {"tools": [{"name": name, "description": f"It does {name}."} for name in names]}


SERVERS = {"docs": tools("search", "open_page"), "mail-mcp-server": tools("search", "send")}


@pytest.mark.parametrize("form", ["{}__{}", "mcp__{}__{}", "{}.{}", "{}/{}"])
def test_a_qualified_name_means_the_same_tool_before_and_after_a_server_is_added(form):
    alone, both = load_catalog({"docs": SERVERS["docs"]}), load_catalog(SERVERS)
    for catalog in (alone, both):
        for name in ("search", "open_page"):
            tool = catalog[catalog.resolve(form.format("docs", name))]
            assert (tool.server, tool.description) == ("docs", f"It does {name}.")
    assert both.resolve(form.format("Mail", "search")) == "mail-mcp-server__search"
    assert alone.resolve(form.format("mail", "search")) is None
    assert both.resolve(form.format("docs", "send")) is None


def test_a_name_that_could_mean_two_tools_is_reported_and_not_guessed():
    report = evaluate(load_catalog(SERVERS), [{"query": "search", "tool": "search"}], k=5)
    assert report.metric("recall") == 0
    assert "search (docs__search or mail-mcp-server__search)" in report.warnings[0]


def test_a_server_column_says_which_is_meant_and_servers_are_slices():
    gold = [
        {"query": "search", "tool": "search", "server": "docs"},
        {"query": "nothing alike", "tool": "mail.send"},
    ]
    report = evaluate(load_catalog(SERVERS), gold, k=1)
    assert report.to_dict()["by_k"]["1"]["per_server_recall"] == {"docs": 1, "mail-mcp-server": 0}
    assert [case.expected for case in report.cases] == [("docs__search",), ("send",)]


def test_two_servers_names_for_one_tool_without_a_server_are_not_both_taken_for_it():
    gold = [{"query": "search", "tool": "docs__search"}, {"query": "search mail", "tool": "mail__search"}]
    catalog = load_catalog(tools("search"))
    assert evaluate(catalog, gold[:1], k=1).metric("recall") == 1
    assert evaluate(catalog, gold, k=1).dataset.unknown_tools == ["docs__search", "mail__search"]


def test_one_list_may_hold_the_same_name_from_two_servers():
    catalog = load_catalog([{"name": "find", "server": server, "title": "Finder"} for server in "ab"])
    assert [(tool.name, tool.title) for tool in catalog] == [("a__find", "Finder"), ("b__find", "Finder")]


@pytest.mark.parametrize(("extra", "status"), [([], 0), (["mcp__billing__invented"], 1)])
def test_a_runs_names_resolve_and_an_unknown_one_leaves_no_token_figure(tmp_path, sotu, extra, status):
    (tmp_path / "tools.json").write_text(json.dumps(tools("refund", "charge")))
    (tmp_path / "gold.csv").write_text("id,query,tool\n1,money back,refund\n2,bill them,charge\n")
    rows = [
        {"id": "1", "candidates": ["mcp__billing__refund", *extra]},
        {"id": "2", "candidates": ["charge"]},
    ]
    (tmp_path / "run.jsonl").write_text("\n".join(map(json.dumps, rows)))
    files = [f"--{flag}={tmp_path / name}" for flag, name in FILES.items()]
    result = sotu("eval", *files, "--k=5", "--gate=avg_schema_tokens@5<100", "--json", status=None)
    row = result.json["by_k"]["5"]
    assert (result.status, row["recall"], row["avg_schema_tokens"] is None) == (status, 1, bool(extra))


FILES = {"catalog": "tools.json", "gold": "gold.csv", "run": "run.jsonl"}


def merged_files(folder, **catalogs):
    for stem, catalog in catalogs.items():
        (folder / f"{stem}.json").write_text(json.dumps(catalog))
    return load_catalog([folder / f"{stem}.json" for stem in catalogs])


def test_a_plain_label_keeps_its_tool_when_a_later_file_brings_the_same_name(tmp_path):
    catalog = merged_files(tmp_path, wiki=tools("search"), mail=tools("search"), chat=tools("search"))
    gold = [{"query": "a", "tool": "search"}, {"query": "b", "tool": "search", "server": "mail"}]
    expected = [case.expected for case in evaluate(catalog, gold, k=5).cases]
    assert expected == [("wiki__search",), ("mail__search",)]
    assert "search is wiki__search" in catalog.warnings[0]


def test_a_later_file_does_not_take_over_a_former_name(tmp_path):
    imported = [{"name": "docs__search", "description": "Find pages.", "former_names": ["search"]}]
    catalog = merged_files(tmp_path, saved=imported, mail=tools("search"))
    assert [tool.name for tool in catalog] == ["docs__search", "mail__search"]
    assert evaluate(catalog, [{"query": "a", "tool": "search"}], k=5).cases[0].expected == ("docs__search",)
