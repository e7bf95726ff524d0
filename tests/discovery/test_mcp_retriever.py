import json
import sys
from pathlib import Path

import pytest

from sotu_tui import InputError, load_catalog
from sotu_tui.discovery.search_tool import candidates_in
from sotu_tui.retrievers.base import Request
from sotu_tui.retrievers.replies import CallFailed
from sotu_tui.retrievers.settings import RetrieverSettings
from sotu_tui.retrievers.specs import open_outside

SERVER = Path(__file__).parents[1] / "support" / "plain_mcp_server.py"
SPEC = f"mcp:cmd:{sys.executable} {SERVER}"


def test_it_sends_the_query_and_k_and_starts_the_server_again_after_a_crash(tmp_path):
    items = load_catalog({"mail": {"tools": [{"name": "send"}]}}).items
    with open_outside(
        RetrieverSettings(spec=f"{SPEC}#find", retries=0), base_dir=tmp_path, items=items
    ) as found:
        assert found.rank(Request("mail.send b c", 9)).names == ["send", "b"]
        assert "disconnected" in found.rank(Request("crash", 1)).error
        assert found.rank(Request("a b", 1)).names == ["a"]


@pytest.mark.parametrize(("tool", "message"), [("fnd", "Did you mean 'find'"), ("wipe", "Cannot tell how")])
def test_a_tool_that_cannot_search_is_refused(tool, message, tmp_path):
    retriever = open_outside(RetrieverSettings(spec=f"{SPEC}#{tool}"), base_dir=tmp_path)
    with retriever, pytest.raises(InputError, match=message):
        retriever.rank(Request("a", 1))


def test_a_server_that_a_workspace_names_needs_approval(tmp_path, sotu):
    servers = {"gateway": {"command": sys.executable, "args": [str(SERVER)]}, "other": {"command": "x"}}
    (tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": servers}))
    (tmp_path / "sotu.toml").write_text('[retriever]\nspec = "mcp:mcp.json#gateway/find"\n')
    assert "call its MCP tool" in sotu("discover", "a b", status=2).err
    offer = sotu("discover", "a b", "--trust", "--json").json
    assert [each["name"] for each in offer["candidates"]] == ["a", "b"]


@pytest.mark.parametrize(
    ("structured", "texts"),
    [
        ({"result": [{"name": "a", "inputSchema": {}}, {"name": "b_c"}]}, ["ignored"]),
        ({"result": "### a"}, ["## Tools\n### a\n\n**Parameters**\n- `x` (string)\n\n### b_c\n"]),
        (None, ['{"name": "a", "tags": ["x"]}', '{"function": {"name": "b_c"}}']),
        (None, ["Found 2:\n1. **a**: does a\n2. `b_c` - does b"]),
        (None, ['{"found": ["a", "b_c"], "total": 2}']),
    ],
)
def test_each_way_to_list_tools_gives_the_same_names(structured, texts):
    assert [each.name for each in candidates_in(structured, texts, None)] == ["a", "b_c"]


def test_prose_is_a_failed_call_unless_it_says_that_nothing_was_found():
    assert candidates_in(None, ["No tools matched the query."], None) == []
    with pytest.raises(CallFailed, match="no tool names"):
        candidates_in(None, ["Please log in first."], None)


def test_a_server_beside_the_name_tells_two_tools_apart():
    items = load_catalog({server: {"tools": [{"name": "search"}]} for server in "ab"}).items
    assert candidates_in([{"name": "search", "server": "b"}], [], items)[0].name == "b__search"
