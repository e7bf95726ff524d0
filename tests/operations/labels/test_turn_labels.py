import json

import pytest

from sotu_tui.errors import InputError
from sotu_tui.logs.turn import Finding, Turn
from sotu_tui.operations.labels.known import gold_cases
from sotu_tui.operations.labels.queue import Queue
from sotu_tui.operations.labels.turns import label_turns
from sotu_tui.operations.logs.importing import import_logs
from sotu_tui.operations.logs.store import open_turn_store
from sotu_tui.workspace.assembly import open_retriever
from sotu_tui.workspace.locate import open_workspace
from sotu_tui.workspace.workspace import Sources


def opened(tmp_path, settings=""):
    (tmp_path / "sotu.toml").write_text(settings)
    return open_workspace(Sources(workspace=tmp_path))


def test_a_tool_that_the_logs_own_catalog_lacks_can_be_right_but_a_typo_cannot(tmp_path):
    tools = [{"type": "function", "function": {"name": "browser_close", "description": "Close the page."}}]
    messages = [{"role": "user", "content": "close issue 4"}, {"role": "assistant", "content": "I cannot."}]
    (tmp_path / "log.json").write_text(json.dumps({"messages": messages, "tools": tools}))
    workspace = import_logs(opened(tmp_path), [tmp_path / "log.json"]).workspace
    store = open_turn_store(workspace)
    (turn,) = store.page()
    with pytest.raises(InputError, match="browser_close"):
        label_turns(workspace, [turn.id], ["browser_clsoe"])
    label_turns(workspace, [turn.id], ["close_issue"])
    assert store.get(turn.id).verdict is Finding.RIGHT_TOOL_NOT_OFFERED


def test_a_tool_that_the_log_calls_by_a_longer_name_is_one_candidate_and_counts_as_called(tmp_path):
    tool = {"name": "pay", "server": "bank", "description": "Pay a bill."}
    (tmp_path / "tools.json").write_text(json.dumps({"tools": [tool]}))
    workspace = opened(tmp_path, '[files]\ncatalog = ["tools.json"]\n')
    store, names = open_turn_store(workspace), ("mcp__bank__pay",)
    store.add([Turn(id="t", query="pay the bill", offered=names, called=names)])
    card = Queue.open(workspace).card_of(store.get("t"), {"ours": open_retriever(workspace)})
    assert card.pool.origins == {names[0]: ["called", "offered", "ours #1"]}
    with pytest.raises(InputError, match="send_mail"):
        label_turns(workspace, ["t"], ["send_mail"])
    label_turns(workspace, ["t"], ["pay"])
    assert store.get("t").verdict is Finding.CALLED_RIGHT_TOOL


def test_skipping_a_turn_leaves_a_case_that_gold_had_before(tmp_path):
    (tmp_path / "gold.csv").write_text("query,tool\npay the bill,pay\n")
    workspace = opened(tmp_path, '[files]\ngold = "gold.csv"\n')
    open_turn_store(workspace).add([Turn(id="t", query="pay the bill")])
    assert label_turns(workspace, ["t"], ["pay"]).saved.change == "unchanged"
    label_turns(workspace, ["t"], [], skip=True)
    assert [case.primary for case in gold_cases(workspace)] == [("pay",)]
