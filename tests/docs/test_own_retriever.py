import json
import re
import runpy
import shlex
import sys
from pathlib import Path

import pytest

from sotu_tui import InputError, evaluate
from tests.docs.manual import PAGES

PAGE = PAGES["own-retriever.md"].read_text(encoding="utf-8")


@pytest.fixture(autouse=True)
def files_of_the_page(tmp_path):
    for name, content in re.findall(r"^`([\w.]+)`:\n\n```\w+\n(.*?)```", PAGE, re.M | re.S):
        (tmp_path / name).write_text(content)


def test_an_async_wrapper_can_be_served_from_another_interpreter(sotu, tmp_path):
    (tmp_path / "later.py").write_text(
        "import wrapper\nasync def search(*arguments): return wrapper.search(*arguments)"
    )
    spec = f"cmd:{shlex.quote(sys.executable)} serve.py later.py {{catalog}}"
    found = sotu("discover", "every customer", "--catalog", "tools.json", "--retriever", spec, "--json")
    assert [each["name"] for each in found.json["candidates"]] == ["list_customers"]


@pytest.mark.parametrize(
    ("query", "reply", "cause", "reason"),
    [
        ("show all clients", [], "alias_gap", "returned nothing"),
        ("every customer", [], "not_returned", "returned nothing"),
        ("show all clients", ["refund_invoice", "send_invoice", "list_customers"], "similar_tool", "ranks 3"),
    ],
)
def test_our_word_overlap_explains_only_what_a_retriever_left_out(query, reply, cause, reason, tmp_path):
    gold = [{"query": query, "tool": "list_customers"}]
    report = evaluate(lambda query: reply, gold, k=[1, 5], focus_k=1, catalog=tmp_path / "tools.json")
    (failure,) = report.failures
    assert failure.cause == cause and reason in failure.reason


def test_the_same_wrapper_is_given_its_catalog_from_python(tmp_path):
    search, given = runpy.run_path(tmp_path / "wrapper.py")["search"], set()

    def watched(query, k, catalog):
        given.add(catalog)
        return search(query, k, catalog)

    tools = json.loads((tmp_path / "tools.json").read_text())["tools"]
    assert evaluate(watched, tmp_path / "gold.csv", k=1, catalog=tools).metric("recall") == 0.5
    tools[2]["aliases"] = ["clients"]
    assert evaluate(watched, tmp_path / "gold.csv", k=1, catalog=tools).metric("recall") == 1
    assert not any(Path(path).exists() for path in given)
    with pytest.raises(InputError, match="catalog="):
        evaluate(search, tmp_path / "gold.csv")


def test_the_page_leads_from_a_wrapper_to_a_shipped_fix(sotu, tmp_path):
    lines = "".join(re.findall(r"```sh\n(.*?)```", PAGE, re.S)).splitlines()
    _, _, case, proposals, accepted, _, patch, as_command = (
        sotu(*shlex.split(line)[1:]).out for line in lines
    )
    assert "list every customer" in case and "Built-in rankers" in case
    assert re.search(r"alias for list_customers: clients +none → 1", proposals)
    assert "q3: This query is fixed" in accepted and "q4" in accepted
    assert "-list every customer\n+list all customers, also called clients" in patch
    assert "list_customers" in as_command
    assert json.loads((tmp_path / "before.json").read_text())["by_k"]["1"]["recall"] == 0.5
    search = runpy.run_path(tmp_path / "wrapper.py")["search"]
    assert search("who are our clients", 1, tmp_path / "tools.json") == []
    assert search("who are our clients", 1, tmp_path / "shipped.json")[0][0] == "list_customers"
