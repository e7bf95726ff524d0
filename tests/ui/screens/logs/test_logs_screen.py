import json

import pytest

from sotu_tui.evaluation.gold_reader import load_gold
from sotu_tui.logs.turn import Message, Retrieved, Score, ToolError, Turn, listed_turn
from sotu_tui.operations.logs.store import open_turn_store
from sotu_tui.workspace.locate import open_workspace
from sotu_tui.workspace.workspace import Sources
from tests.support import model_server
from tests.support.workbench import small_workspace, workbench

NO_MODEL = '[semantic]\nmodel = "none/none"\n'
MISSED = Turn(
    id="missed",
    query="refund [/bold] that invoice",
    history=(Message("user", "find my bill"), Message("assistant", "Here it is.")),
    offered=("list_cats", "get_weather"),
    called=("get_weather",),
    errors=(ToolError("get_weather", "no such city"),),
    memories=(Retrieved("m1", "pays by card"),),
    scores=(Score("thumbs", "down", "useless", is_bad=True),),
    answer="It will rain.",
)
MISCHOSEN = Turn(
    id="mischosen", query="show my cats", offered=("list_cats", "list_dogs"), called=("list_dogs",)
)


def with_turns(tmp_path, *turns, settings=""):
    folder = small_workspace(tmp_path / "work", f'gold = "gold.json"\n{settings}{NO_MODEL}')
    store = open_turn_store(open_workspace(Sources(workspace=folder)))
    store.add(turns)
    return folder, store


async def select(user, words):
    titles = [row.title.casefold() for row in user.pane.listing.items]
    await user.press("home", *["down"] * next(place for place, title in enumerate(titles) if words in title))


@pytest.mark.parametrize("size", [(80, 24), (160, 48)])
async def test_a_finding_opens_its_turns_and_the_whole_turn_is_readable(tmp_path, size):
    folder, _ = with_turns(tmp_path, MISSED, MISCHOSEN)
    async with workbench(folder, screen="logs", size=size) as user:
        assert "F2 Discover" in user.lines[0] and "F8 Logs" in user.lines[0]
        await select(user, "failed")
        await user.press("enter")
        assert [turn.id for turn in user.pane.listing.items] == ["missed"]
        seen = user.screen
        await user.press("shift+down")
        for text in (
            "[/bold]",
            "find my bill",
            "list_cats",
            "no such city",
            "pays by card",
            "useless",
            "rain",
        ):
            assert text in seen + user.screen
        await user.press("escape")
        assert "Diagnosis" in user.screen


async def test_labels_separate_a_tool_never_offered_from_one_not_chosen(tmp_path):
    folder, _ = with_turns(tmp_path, MISSED, MISCHOSEN)
    async with workbench(folder, screen="logs", size=(80, 24)) as user:
        await user.press("l", "@", "a", "n", "a", "enter")
        for _ in range(2):
            await user.type("ref1" if "that invoice" in user.screen else "lc1")
        assert "No turn is waiting" in user.screen
        await user.press("escape")
        for words, turn in (("right tool was never offered", "missed"), ("chose another", "mischosen")):
            await select(user, words)
            await user.press("enter")
            assert [each.id for each in user.pane.listing.items] == [turn]
            await user.press("escape")
    assert {(case.primary, case.reviewer) for case in load_gold(folder / "gold.json")} == {
        (("refund_invoice",), "ana"),
        (("list_cats",), "ana"),
    }


async def test_letters_search_in_the_queue_even_where_they_are_keys_elsewhere(tmp_path):
    folder, store = with_turns(tmp_path, listed_turn("what about the pets"))
    async with workbench(folder, screen="logs") as user:
        await user.press("l")
        await user.type("jkIPl")
        assert "Find: jkIPl" in user.screen and "No tool matches" in user.screen and not user.app.dialogs
        await user.press("escape", "space", "down", "space", "enter")
        assert store.page()[0].expected == ("list_cats", "list_dogs")
        await user.press("left")
        assert store.page()[0].expected is None and "what about the pets" in user.screen


@pytest.mark.parametrize("name", ["s3_upload", "listCoreV1Node", "fetch_10k"])
async def test_a_digit_of_a_name_that_is_being_typed_saves_no_label(tmp_path, name):
    folder, store = with_turns(tmp_path, listed_turn("do it"))
    names = ["s3_upload", "send", "sort", "sum", "listCoreV1Node", "listCoreV1Pod", "fetch_10k", "fetch_1m"]
    catalog = open_workspace(Sources(workspace=folder)).catalog_paths[0]
    catalog.write_text(json.dumps([{"name": each, "description": "A tool."} for each in names]))
    async with workbench(folder, screen="logs") as user:
        await user.press("l")
        await user.type(name)
        assert f"Find: {name}" in user.screen and store.page()[0].expected is None
        await user.press("1")
        assert store.page()[0].expected == (name,)


async def test_from_the_empty_screen_to_import_export_and_purge(tmp_path, monkeypatch):
    folder, store = with_turns(tmp_path)
    monkeypatch.chdir(folder)
    (folder / "queries.txt").write_text("refund it\n")
    async with workbench(folder, screen="logs", size=(80, 24)) as user:
        assert "Press I to import" in user.screen
        await user.press("I", "q", "tab", "enter", "l", "1", "escape", "E", "enter", "enter")
        assert [case.primary for case in load_gold(folder / "log-gold.json")] == [("refund_invoice",)]
        await user.press("D", "enter")
        assert store.count() == 1
        await user.press("y")
        assert store.count() == 0 and "No turns yet" in user.screen


async def test_a_log_imported_from_the_demo_stays_out_of_the_demo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "queries.txt").write_text("my own query\n")
    async with workbench(screen="logs") as user:
        demo = open_turn_store(user.app.workspace)
        await user.press("I", "q", "tab", "enter")
        assert not user.app.workspace.is_demo and user.pane.model.total == 1
        assert "my own query" not in [turn.query for turn in demo.each()]


async def test_drafting_sends_nothing_until_the_user_agrees(tmp_path, monkeypatch):
    drafts = json.dumps({"drafts": [{"tool": "list_cats", "query": "which kittens do we have"}]})
    folder, _ = with_turns(tmp_path)
    with model_server.model_server(model_server.Turn(drafts)) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        async with workbench(folder, screen="logs") as user:
            await user.press("Q", "enter")
            assert server.received == []
            await user.press("y", "l")
            assert "which kittens" in user.screen and "model-labelled" in user.screen
            await user.press("enter")
    assert [(case.primary, case.source) for case in load_gold(folder / "gold.json")] == [
        (("list_cats",), "model-drafted")
    ]
