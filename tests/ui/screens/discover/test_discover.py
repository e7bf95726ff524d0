import json
import re

import pytest

from sotu_tui import discover_tools
from sotu_tui.retrievers.base import Turn
from sotu_tui.subjects import Subject
from sotu_tui.ui.navigation import OpenQuery
from tests.support.processes import eventually, is_running
from tests.support.workbench import TOOLS, small_workspace, workbench

OWN_RETRIEVER = """
import os, pathlib, time

def pid(query):
    return [str(os.getpid())]

def rank(query):
    while query.startswith("slow") and not pathlib.Path(__file__).with_name("go").exists():
        time.sleep(0.01)
    if query == "boom":
        raise ValueError("the index is gone")
    if query == "parts":
        return [{"name": "list_cats", "score": 2, "breakdown": [{"signal": "cosine", "value": 2}]}]
    return ["list_dogs", "search_invoices", "echo_" + query.replace(" ", "_")]
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "own.py").write_text(OWN_RETRIEVER)
    return small_workspace(tmp_path)


def listed(user, side="main"):
    return [row.name for row in getattr(user.pane, side).list.items if row.offered]


async def test_each_keystroke_shows_what_the_library_returns(folder):
    async with workbench(folder) as user:
        assert "Catalog" in user.screen and "6 tools" in user.lines[0]
        for character in "refund invoice zzyx":
            await user.type(character)
            assert listed(user) == discover_tools(user.pane.box.value, TOOLS, k=15).names
        offer = discover_tools("refund invoice zzyx", TOOLS, k=15)
        assert f"top_score {offer.top_score:.2f}" in user.screen
        assert "zzyx ✗" in user.screen and "refund ✗" not in user.screen
        assert all(f"{part.value:.2f}" in user.screen for part in offer.candidates[0].breakdown)
        assert "postcode" in user.screen and "required" in user.screen
        await user.press("down")
        assert f"Why {offer.names[1]}" in user.screen


async def test_the_cut_ties_and_withheld_tools_are_shown(folder):
    async with workbench(folder) as user:
        await user.type("pets")
        await user.press("alt+k", "0", "enter")
        assert "whole number" in user.screen
        await user.press("backspace", "1", "enter")
        assert "cut at K=1" in user.screen and "tie" in user.screen
        assert "=1  list_cats" in user.screen and "=2  list_dogs" in user.screen
        await user.press("ctrl+u", "alt+m")
        await user.type("invoice")
        assert listed(user) == ["search_invoices"] and "filtered out in analyzer mode" in user.screen


async def test_why_not_follows_a_tool_through_later_keystrokes(folder):
    async with workbench(folder) as user:
        await user.type("invoice")
        await user.press("ctrl+t")
        await user.type("weath")
        await user.press("enter")
        assert "Why not get_weather" in user.screen and "shares no term" in user.screen
        await user.type(" city forecast")
        assert "get_weather rank 1 ✓" in user.screen


async def test_an_earlier_turn_resolves_a_follow_up(folder):
    async with workbench(folder) as user:
        await user.type("search invoices")
        await user.press("ctrl+n")
        await user.type("now refund it")
        assert listed(user) == discover_tools("now refund it", TOOLS, k=15, history=["search invoices"]).names
        assert "earlier, user:  search invoices" in user.screen
        await user.press("ctrl+z")
        assert "earlier, user" not in user.screen and listed(user) == ["refund_invoice"]


async def test_the_half_space_is_typed_and_its_match_marked(folder):
    async with workbench(folder) as user:
        await user.type("پیش\u200cفاکتور")
        assert user.pane.box.value == "پیش\u200cفاکتور" and listed(user) == ["refund_invoice"]
        strips = user.app.screen._compositor.render_strips()
        underlined = "".join(
            part.text for strip in strips for part in strip if part.style and part.style.underline
        )
        assert "فاکتور" in underlined and "Refund" not in underlined


async def test_a_query_is_saved_as_gold_with_the_selected_tool(folder):
    async with workbench(folder) as user:
        await user.type("invoice")
        await user.press("down")
        chosen = user.pane.main.selected_name
        await user.press("ctrl+g", "enter")
        [saved] = json.loads((folder / "gold.json").read_text())["queries"]
        assert (saved["query"], saved["primary_expected_tools"]) == ("invoice", [chosen])
        assert "Saved" in user.messages[-1]


async def test_two_rankers_show_their_rank_changes(folder):
    async with workbench(folder) as user:
        await user.type("search invoices")
        await user.press("ctrl+v")
        await user.type("your own")
        await user.press("enter")
        await user.type(f"python:{folder / 'own.py'}:rank")
        await user.press("enter")
        assert listed(user, "rival")[:2] == ["list_dogs", "search_invoices"]
        assert re.search(r"1  search_invoices +▲1.*1  list_dogs +only", user.screen)
        assert re.search(r"2  search_invoices +▼1", user.screen)
        assert user.pane.place()["rankers"] == [""]
        await user.command("stop comparing")
        assert "list_dogs" not in user.screen


async def test_typing_never_waits_and_a_stale_reply_is_dropped(folder):
    async with workbench(folder, retriever=f"python:{folder / 'own.py'}:rank") as user:
        await user.paste("warm")
        await user.press("ctrl+u")
        user.app.pane.box.insert("slow")
        await user.type(" one", wait=False)
        assert "slow one" in user.screen and "waiting…" in user.screen
        (folder / "go").touch()
        await user.settle()
        assert listed(user)[-1] == "echo_slow_one"


async def test_an_outside_retriever_shows_its_breakdown_its_lack_or_its_failure(folder):
    async with workbench(folder, retriever=f"python:{folder / 'own.py'}:rank") as user:
        await user.paste("pets")
        assert "gives no breakdown" in user.screen and "in the query too" in user.screen
        await user.press("ctrl+u")
        await user.paste("parts")
        assert "cosine" in user.screen and "gives no breakdown" not in user.screen
        await user.press("ctrl+u")
        await user.paste("boom")
        assert "The retriever failed" in user.screen and "ValueError" in user.screen


async def test_a_retriever_named_by_a_file_runs_only_after_approval(folder):
    (folder / "own.py").write_text(OWN_RETRIEVER + "pathlib.Path(__file__).with_name('ran').touch()")
    small_workspace(folder, '[retriever]\nspec = "python:own.py:rank"')
    async with workbench(folder) as user:
        assert "Approve this?" in user.screen and "own.py" in user.screen
        await user.type("why")
        await user.press("enter", "escape")
        await user.type("pets")
        assert "not approved" in " ".join(" ".join(line[1:].split("│")[0] for line in user.lines).split())
        assert not (folder / "ran").exists()
    async with workbench(folder) as user:
        await user.press(*"yes", "enter")
        await user.type("x")
        assert "list_dogs" in listed(user) and (folder / "ran").exists()
    async with workbench(folder) as user:
        assert not user.app.dialogs


async def test_a_query_arrives_with_its_history_mode_and_expected_tool(folder):
    async with workbench(folder, size=(80, 24)) as user:
        user.app.go(
            OpenQuery(
                Subject.TOOLS, "refund it", (Turn("user", "invoices"),), "analyzer", 5, ("refund_invoice",)
            )
        )
        await user.settle()
        assert "analyzer · K 5" in user.screen and "Analyzer mode withholds it" in user.screen


async def test_with_no_catalog_the_next_step_is_named(tmp_path):
    (tmp_path / "sotu.toml").write_text("[files]\n")
    async with workbench(tmp_path) as user:
        await user.type("anything")
        assert "There is no tool catalog" in user.screen and "^o" in user.screen


async def test_the_breakdown_shows_words_as_they_were_typed(folder):
    async with workbench(folder) as user:
        await user.type("Invoices")
        assert re.search(r"name +Invoices", user.screen) and not re.search(r"invoic\b", user.screen)


def answering_pid(user, side="main"):
    return listed(user, side)[0]


async def compare_with(user, spec):
    await user.press("ctrl+v")
    await user.type("your own")
    await user.press("enter")
    await user.paste(spec)
    await user.press("enter")


async def test_an_outside_retriever_still_answers_after_a_rerun(folder):
    (folder / "gold.csv").write_text("query,tool\npets,list_cats\n")
    spec = f"python:{folder / 'own.py'}:pid"
    async with workbench(folder, retriever=spec, gold=folder / "gold.csv") as user:
        await user.type("pets")
        before = answering_pid(user)
        await user.press("f3", "r")
        assert "Failures at K" in user.messages[-1]
        await user.press("f2")
        await user.type("x")
        assert "closed" not in user.screen and is_running(answering_pid(user))
        assert eventually(lambda: not is_running(before))


async def test_a_rival_ends_when_it_is_replaced_or_the_comparison_stops(folder):
    async with workbench(folder) as user:
        await user.type("pets")
        await compare_with(user, f"python:{folder / 'own.py'}:pid")
        first = answering_pid(user, "rival")
        await compare_with(user, f"python:{folder}/./own.py:pid")
        second = answering_pid(user, "rival")
        assert eventually(lambda: not is_running(first)) and is_running(second)
        await user.command("stop comparing")
        assert eventually(lambda: not is_running(second))


async def test_a_rival_that_is_also_the_main_ranker_goes_on(folder):
    spec = f"python:{folder / 'own.py'}:pid"
    async with workbench(folder) as user:
        await user.type("pets")
        user.pane.main.open(spec)
        await user.settle()
        pid = answering_pid(user)
        await compare_with(user, spec)
        await user.command("stop comparing")
        assert answering_pid(user) == pid


async def test_a_paste_over_the_limit_says_that_it_was_cut(folder):
    async with workbench(folder) as user:
        await user.paste("pets " * 20_000)
        assert not user.messages
        await user.press("ctrl+u")
        await user.paste("pets " * 30_000)
        assert len(user.pane.box.value) == 100_000 and listed(user) == ["list_cats", "list_dogs"]
        assert "cut at the limit of 100,000 characters, leaving out 50,000" in user.screen
