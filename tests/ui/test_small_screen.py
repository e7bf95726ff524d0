"""What a long session at 80x24 relies on."""

import json

import pytest

from sotu_tui.basics import utc_now
from sotu_tui.ui.dialogs import Choice, Pick
from sotu_tui.ui.following import is_another_query
from tests.support.runs import result, store_in
from tests.support.workbench import small_workspace, workbench

SMALL = (80, 24)


async def test_the_feedback_queue_shows_six_rows_and_its_tally(tmp_path):
    (tmp_path / "sotu.toml").write_text("")
    now = utc_now()
    store_in(tmp_path, now=now).record_all(result(f"run-{n}", now=now, claims=()) for n in range(20))
    async with workbench(tmp_path, size=SMALL, screen="feedback") as user:
        assert "Queue 1 of 20" in user.lines[1] and "20 waiting" in user.lines[1]
        assert all("unlabelled" in row for row in user.lines[2:8])
        await user.resize(160, 48)
        assert "reviewer" in user.screen and "20 unlabelled" in user.lines[1]


async def test_help_fills_the_screen_and_keeps_long_titles_in_their_column(tmp_path):
    async with workbench(small_workspace(tmp_path), size=SMALL, screen="feedback") as user:
        await user.press("f1")
        assert "Help" in user.lines[1] and "more keys" in user.lines[-2]
        await user.press("down", "down")
        assert any(row.startswith("│" + " " * 20 + "for the list") for row in user.lines), user.screen


async def test_a_warning_from_the_background_leaves_the_last_answer_in_view(tmp_path):
    async with workbench(small_workspace(tmp_path), size=SMALL) as user:
        user.app.notify("Opened it.")
        user.app.notify_from_thread("Line 3 is odd.")
        await user.settle()
        assert "Opened it." in user.screen and "Line 3 is odd." in user.screen
        await user.press("escape")
        user.app.notify_from_thread("Line 4 is odd.")
        await user.settle()
        assert "Opened it." not in user.screen and "Line 4 is odd." in user.screen


@pytest.mark.parametrize(
    ("before", "after", "is_another"),
    [
        ("refund it", "", True),
        ("refund it", "w", True),
        ("refund the invoice", "what is the weather in Lisbon", True),
        ("refund", "refund the invoice", False),
        ("refnd", "refund", False),
        ("refundit", "refund it", False),
        ("refund the last invoice", "refund the invoice", False),
    ],
)
def test_rewording_is_told_from_another_query(before, after, is_another):
    assert is_another_query(before, after) == is_another


@pytest.mark.parametrize(("screen", "name"), [("discover", "list_cats"), ("memory", "cats")])
async def test_what_is_followed_outlives_neither_its_query_nor_the_session(tmp_path, screen, name):
    folder = small_workspace(tmp_path, 'memory = "memory.jsonl"\n')
    items = [{"id": "cats", "content": "Has two cats"}, {"id": "bill", "content": "Wants a refund"}]
    (folder / "memory.jsonl").write_text("\n".join(map(json.dumps, items)))
    async with workbench(folder, size=SMALL, screen=screen) as user:
        await user.press(*"refund", "ctrl+t", *name, "enter", *" it")
        assert "followed" in user.screen
        user.pane.box.set_value("the weather today")  # as a recall does
        await user.settle()
        assert "followed" not in user.screen
        await user.press("ctrl+t", *name, "enter", "ctrl+q")
    async with workbench(folder, size=SMALL, screen=screen) as user:
        assert "the weather today" in user.screen and "followed" not in user.screen


@pytest.mark.parametrize(("given", "said"), [("gold", "need something to rank"), ("catalog", "needs gold")])
async def test_evaluation_names_the_file_that_it_lacks(tmp_path, given, said):
    folder = small_workspace(tmp_path)
    (folder / "gold.csv").write_text("query,tool\npets,list_cats\n")
    if given == "gold":
        (folder / "sotu.toml").write_text('[files]\ngold = "gold.csv"\n')
    async with workbench(folder, size=SMALL, screen="evaluation") as user:
        assert said in user.screen


async def test_a_list_of_choices_starts_on_the_first_even_if_another_stands_for_none(tmp_path):
    async with workbench(small_workspace(tmp_path), size=SMALL) as user:
        picked = []
        user.app.ask(Pick("Report", [Choice("latest", "latest"), Choice(None, "another")], picked.append))
        await user.press("enter")
        assert picked == ["latest"]
