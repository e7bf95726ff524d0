import json

import pytest

from sotu_tui.errors import InputError
from sotu_tui.logs.turn import Status, listed_turn
from sotu_tui.operations.labels.drafting import draft_queries
from sotu_tui.operations.labels.known import gold_cases
from sotu_tui.operations.labels.turns import label_turns
from sotu_tui.operations.logs.store import open_turn_store
from sotu_tui.operations.tasks import ProviderChoice
from sotu_tui.workspace.locate import open_workspace
from sotu_tui.workspace.trust import ApprovalNeeded
from sotu_tui.workspace.workspace import Sources
from tests.support.model_server import PROVIDERS, Turn, model_server
from tests.support.workbench import TOOLS, small_workspace


def three_each(tools):
    drafts = [{"tool": tool["name"], "query": f"{word} {tool['name']}"} for tool in tools for word in "xyz"]
    return json.dumps({"drafts": [*drafts, {"tool": "refund_invoice", "query": "not asked for"}]})


def opened(tmp_path, settings=""):
    (tmp_path / "gold.csv").write_text("query,tool\nmy secret refund,refund_invoice\n")
    return open_workspace(Sources(workspace=small_workspace(tmp_path, f'gold = "gold.csv"\n{settings}')))


@pytest.mark.parametrize("provider", PROVIDERS)
def test_drafts_for_uncovered_tools_wait_for_a_person(tmp_path, provider):
    workspace = opened(tmp_path)
    store = open_turn_store(workspace)
    store.add([listed_turn("my secret query")])
    with model_server(Turn(three_each)) as server:
        choice = ProviderChoice(provider, base_url=server.url)
        assert draft_queries(workspace, choice).added == 2 * (len(TOOLS) - 1)
        assert draft_queries(workspace, choice).uncovered == 0
    (request,) = server.received
    assert b"secret" not in request.raw and b"refund_invoice" not in request.raw
    _, *drafts = store.each()
    assert {(turn.status, turn.suggested_by) for turn in drafts} == {(Status.UNREVIEWED, "served-model")}
    assert len(gold_cases(workspace)) == 1
    label_turns(workspace, [drafts[0].id], drafts[0].suggested)
    assert gold_cases(workspace)[-1].source == "model-drafted"


def test_nothing_is_sent_to_an_address_that_only_a_file_names(tmp_path):
    with model_server(Turn(three_each)) as server:
        workspace = opened(tmp_path, f'[tasks]\nprovider = "openai"\nbase_url = "{server.url}"\n')
        with pytest.raises(ApprovalNeeded):
            draft_queries(workspace, ProviderChoice())
    assert server.received == []


def test_no_provider_and_a_useless_one_are_both_named(tmp_path):
    workspace = opened(tmp_path, "[tasks]\nretries = 0\n")
    with pytest.raises(InputError, match="needs a model"):
        draft_queries(workspace, ProviderChoice())
    with model_server(Turn("Sure!")) as server, pytest.raises(InputError, match="not valid JSON"):
        draft_queries(workspace, ProviderChoice("openai", base_url=server.url))
    assert open_turn_store(workspace).count() == 0
