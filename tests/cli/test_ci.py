"""Gates and the files for CI, through the real command."""

import json
import stat
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from sotu_tui import InputError, evaluate, load_catalog, open_workspace

BEFORE = {"book_room": "Reserve a room for a stay.", "order_meal": "Order a meal.", "call_taxi": "Get a cab."}
AFTER = BEFORE | {"book_room": "Reserve a room.", "order_meal": "Order a meal or dinner."}
GOLD = [
    {"id": "stay", "query": "two night stay", "tool": "book_room", "category": "Front desk"},
    {"id": "dinner", "query": "dinner for two", "tool": "order_meal", "category": "kitchen"},
    {"id": "cab", "query": "a cab please", "tool": "call_taxi", "category": "Front desk"},
]


def tools(descriptions):
    return [{"name": name, "description": text} for name, text in descriptions.items()]


@pytest.fixture
def run(sotu, tmp_path):
    def evaluate_with(descriptions, *flags, gold=GOLD, **expected):
        (tmp_path / "tools.json").write_text(json.dumps(tools(descriptions)))
        (tmp_path / "gold.json").write_text(json.dumps(gold))
        return sotu("eval", "--catalog", "tools.json", "--gold", "gold.json", "--k", "2", *flags, **expected)

    return evaluate_with


def test_a_swap_fails_the_broken_gate_and_every_file_names_the_query(run, tmp_path):
    run(BEFORE, "--save-baseline", "base.json")
    files = ["--junit", "junit.xml", "--markdown", "pr.md", "--save-baseline", "next.json"]
    done = run(
        AFTER, "--baseline", "base.json", "--gate", "broken<=0", "--gate", "fixed>=1", *files, status=1
    )

    assert 'FAIL  broken<=0: it is 1\n  stay  "two night stay"' in done.out and "PASS  fixed>=1" in done.out
    root = ElementTree.parse(tmp_path / "junit.xml").getroot()
    failed = [test.get("name") for test in root.iter("testcase") if test.find("failure") is not None]
    assert failed == ["broken<=0", "stay: two night stay"] and root.get("failures") == "2"
    summary = (tmp_path / "pr.md").read_text()
    assert summary.index("Broken since") < summary.index("two night stay") < summary.index("Fixed since")
    old, new = ((tmp_path / name).read_text().splitlines() for name in ("base.json", "next.json"))
    assert [json.loads(line.rstrip(","))["id"] for line in new if line not in old] == ["dinner", "stay"]


def test_a_change_gate_needs_a_baseline(run):
    assert "--save-baseline" in run(BEFORE, "--gate", "broken<=0", status=2).err


def test_junit_skips_a_failure_that_the_gates_allow(run, tmp_path):
    for flags, counts in ((["--gate", "recall>=0.5"], ("0", "1")), ([], ("1", "0"))):
        run(BEFORE, "--junit", "junit.xml", *flags)
        root = ElementTree.parse(tmp_path / "junit.xml").getroot()
        assert (root.get("failures"), root.get("skipped")) == counts


def test_a_query_stays_text_in_both_files(run, tmp_path):
    query = "a | b \\| `x` <img src=x> [l](http://e.test) @team \x1b[2J \uffff"
    run(BEFORE, "--junit", "j.xml", "--markdown", "pr.md", gold=[{"query": query, "tool": "order_meal"}])

    assert "<img src=x>" in next(ElementTree.parse(tmp_path / "j.xml").iter("testcase")).get("name")
    html = MarkdownIt().enable("table").render((tmp_path / "pr.md").read_text())
    assert "<img" not in html and "<a " not in html and "\x1b" not in html
    assert "<code>a | b | `x` &lt;img src=x&gt; [l](http://e.test) @team" in html


def test_a_step_summary_is_added_to(run, tmp_path):
    (summary := tmp_path / "step").write_text("Built.\n")
    run(BEFORE, "--markdown", summary, env={"GITHUB_STEP_SUMMARY": str(summary)})
    assert summary.read_text().startswith("Built.\n## Retrieval")


def test_files_about_memory_are_private(sotu, tmp_path):
    (tmp_path / "m.jsonl").write_text(
        '{"id": "m1", "kind": "project", "title": "Bakery", "content": "Bread"}'
    )
    (tmp_path / "g.json").write_text('[{"query": "bread", "expected_memory_ids": ["m1"]}]')
    files = ["--junit", "j.xml", "--markdown", "s.md", "--save-baseline", "b.json"]
    sotu("memory", "eval", "--memory", "m.jsonl", "--gold", "g.json", *files)
    assert {stat.S_IMODE((tmp_path / name).stat().st_mode) for name in files[1::2]} == {0o600}


def test_several_reports_are_each_set_against_the_first(run, sotu):
    for name, descriptions in (("a", BEFORE), ("b", AFTER), ("c", BEFORE | {"call_taxi": "Go."})):
        run(descriptions, "--out", f"{name}.json")
    each = sotu("compare", "a.json", "b.json", "c.json", "--json").json["comparisons"]
    assert [(found["fixed"], found["broken"]) for found in each] == [(["dinner"], ["stay"]), ([], ["cab"])]
    text = sotu("compare", "a.json", "b.json", "c.json").out
    assert "Broken in C" in text and max(map(len, text.splitlines())) <= 80


@pytest.mark.parametrize(("listed", "fixed"), [(1, ["one"]), (5, [])], ids=["complete", "a sample"])
def test_two_foreign_reports_differ_by_their_failures_only_if_they_list_all(sotu, tmp_path, listed, fixed):
    for name, query, count in (("a", "one", 1), ("b", "two", listed)):
        failures = [{"id": query, "query": query, "expected": ["t"]}]
        report = {"by_k": {"15": {"recall": 0.5}}, "failure_count_at_15": count, "failures_at_15": failures}
        (tmp_path / f"{name}.json").write_text(json.dumps(report))
    found = sotu("compare", "a.json", "b.json", "--json").json
    assert (found["fixed"], found["broken"]) == (fixed, ["two"])


@pytest.mark.parametrize(
    ("gate", "value", "ids"),
    [
        ("recall[category=front desk]>=1", 1, None),
        ("recall@2[category=kitchen]>=0.5", 0, ["dinner"]),
        ("recall[category]@2>=0.5", 0, ["dinner"]),
        ("recall[category=kitchn]>=0", None, []),
    ],
)
def test_a_gate_on_a_slice(gate, value, ids):
    (check,) = evaluate(load_catalog(tools(BEFORE)), GOLD, k=2, gates=gate).gates.checks
    assert (check.value, check.passed, check.ids) == (value, ids is None, ids or [])


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ({"tool": "b", "max_rank": 2, "forbidden_tools": ["c"]}, None),
        ({"tool": "b", "max_rank": 1}, "below_max_rank"),
        ({"tool": "b", "max_rank": 1, "forbidden_tools": ["a"]}, "forbidden"),
        ({"forbidden_tools": ["a"]}, "forbidden"),
        ({"forbidden_tools": ["c"]}, None),
        ({"no_match": True, "forbidden_tools": ["b"]}, "forbidden"),
    ],
)
def test_a_violation_is_a_failure_and_changes_no_other_metric(rules, cause):
    gold = [{"query": "ruled", **rules}, {"query": "plain", "tool": "a"}]
    report = evaluate(lambda query: ["a", "b", "c"], gold, k=[2, 3], focus_k=2, gates="violations<=0")
    assert [case.cause for case in report.failures] == ([cause] if cause else [])
    assert (report.metric("violations"), report.passed) == (int(bool(cause)), not cause)
    assert report.metric("recall") == 1
    assert (report.metric("no_match_success") is None) == ("no_match" not in rules)


def test_python_takes_settings_a_baseline_and_a_catalog_beside_a_function():
    before = evaluate(load_catalog(tools(BEFORE)), GOLD, k=2)
    deaf = {"weights": {"description": 0}, "context_budget": 10}
    report = evaluate(load_catalog(tools(BEFORE)), GOLD, k=2, settings=deaf, baseline=before)
    assert not report.passed and '"a cab please"' in report.gate_text
    assert report["settings"]["evaluation"]["context_budget"] == 10

    own = evaluate(lambda query: ["call_taxi"], GOLD, k=2, catalog=tools(BEFORE))
    assert own.metric("avg_schema_tokens") > 0
    with pytest.raises(InputError, match="weights"):
        evaluate(lambda query: [], GOLD, settings=deaf)


def test_python_ranks_with_the_accepted_edits(run, sotu, tmp_path):
    run(BEFORE)
    sotu("init", "--catalog", "tools.json", "--gold", "gold.json")
    assert not open_workspace(tmp_path).discover_tools("dinner").names
    sotu("fix", "dinner", "--alias", "dinner", "--apply")
    with open_workspace(tmp_path) as workspace:
        assert list(workspace.discover_tools("dinner").names) == ["order_meal"]
        assert workspace.evaluate(gates="recall>=1").passed


@pytest.mark.parametrize(
    ("query", "is_ambiguous"),
    [
        ("will it rain tomorrow?", False),
        ("how late is it in Lima", False),
        ("cancel it", True),
        ("is it?", True),
    ],
)
def test_an_it_that_may_stand_for_nothing_is_an_ordinary_miss(query, is_ambiguous):
    (failure,) = evaluate(lambda query: ["other"], [{"query": query, "tool": "right"}], k=1).failures
    assert (failure.cause == "ambiguous") == is_ambiguous


WRAPPER = """
import json

def search(query, k, catalog):
    tools = json.load(open(catalog))["tools"]
    return [t["name"] for t in tools if set(query.split()) & set(t["description"].strip(".").split()) - {"a"}]
"""


@pytest.mark.parametrize("ranking", [[], ["--retriever", "python:wrapper.py:search"]])
def test_without_the_overlay_a_gate_fails_until_the_fix_is_shipped(run, sotu, tmp_path, ranking):
    (tmp_path / "wrapper.py").write_text(WRAPPER)
    run(BEFORE, *ranking)
    sotu("init", "--catalog", "tools.json", "--gold", "gold.json")
    sotu("eval", "--k", "2", *ranking)
    sotu("fix", "dinner", "--alias", "dinner", "--apply", "--trust")
    sotu("eval", "--k", "2", *ranking, "--save-baseline", "base.json")
    gate = ["eval", "--k", "2", *ranking, "--baseline", "base.json", "--gate", "broken<=0"]

    assert ("--no-overlay" in sotu(*gate).err) == bool(ranking), "only another system lacks the overlay"
    assert "dinner for two" in sotu(*gate, "--no-overlay", status=1).out
    shown = sotu("failures", "--trust")
    assert "older than its inputs" in shown.out + shown.err, "its cases are replayed with the overlay"

    sotu("catalog", "export", "--format", "openai", "--out", "shipped.json")
    (tmp_path / "shipped.json").replace(tmp_path / "tools.json")
    sotu(*gate, "--no-overlay")
    assert "--no-overlay" not in sotu(*gate).err
