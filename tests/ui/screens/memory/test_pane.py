import re

import pytest

from sotu_tui import open_memory
from sotu_tui.subjects import Subject
from sotu_tui.ui.navigation import OpenQuery
from sotu_tui.workspace.overlay import read_edits
from tests.support.memory import ids, record, write_memory
from tests.support.screen_services import file_locked_elsewhere
from tests.support.workbench import workbench


@pytest.fixture
def memory(tmp_path):
    (tmp_path / "sotu.toml").write_text("[memory.limits]\nproject = 1\n")
    (tmp_path / "resume.md").write_text("Skills: Python")
    (tmp_path / "job.md").write_text("Requirements: Python, Airflow")
    path = write_memory(
        tmp_path / "data/memory/career-memory.jsonl",
        record("a", "Python loads with Airflow", title="Alpha [/bold]\x1b[2J"),
        record("b", "Python loads with cron", "skill", "Bravo skill entry"),
        record("c", "Python among many other long words here", title="Charlie"),
        record("d", "Gardening", "skill", "Delta", tags=["unconfirmed"]),
    )
    return open_memory(path)


def listed(user):
    return [row.item.id for row in user.pane.evidence.items]


@pytest.mark.parametrize("size", [(80, 24), (160, 48)])
async def test_typing_shows_what_the_library_returns_and_what_the_limits_cut(tmp_path, memory, size):
    async with workbench(tmp_path, screen="memory", size=size) as user:
        assert listed(user) == list("abcd")
        await user.type("python loads")
        assert listed(user) == ids(memory.search("python loads"))
        assert "left out by the limits" in user.screen and "Matches" in user.screen
        assert "[/bold]␛[2J" in user.screen
        await user.press("down", "down")
        assert "Over the limit of 1 for project" in user.screen
        await user.press("ctrl+t")
        await user.type("delta")
        await user.press("enter")
        assert "shares no term" in user.screen


async def test_one_key_rates_and_one_undoes(tmp_path, memory):
    async with workbench(tmp_path, screen="memory") as user:
        await user.type("airflow")
        await user.press("ctrl+x")
        assert [(one.memory_id, one.useful, one.query) for one in memory.evidence_feedback()] == [
            ("a", False, "airflow")
        ]
        assert "✗" in user.screen and "feedback" in user.screen
        await user.press("ctrl+s", "ctrl+z")
        assert [one.useful for one in memory.evidence_feedback()] == [False]
        await user.press("ctrl+z")
        assert memory.evidence_feedback() == []


async def test_a_weight_reorders_at_once_and_is_saved_only_on_request(tmp_path, memory):
    overlay = tmp_path / "sotu.overlay.toml"
    async with workbench(tmp_path, screen="memory") as user:
        await user.type("loads")
        assert listed(user) == ["a", "b"]
        await user.press("alt+w")
        weights = user.pane.weights
        weights.select(weights.items.index("kind_skill"))
        await user.press("right", "right", "right")
        assert listed(user) == ["b", "a"]
        assert "▲1" in user.screen and "1 not saved" in user.screen and not overlay.exists()
        await user.press("S", "y")
        assert [(edit.target, edit.value) for edit in read_edits(overlay)] == [
            ("memory.weights.kind_skill", 0.25)
        ]
        assert "not saved" not in user.screen
        await user.press("z")
        assert listed(user) == ["a", "b"]


async def test_filtering_confirming_adding_and_deleting(tmp_path, memory):
    async with workbench(tmp_path, screen="memory") as user:
        await user.press("ctrl+f")
        await user.type("unconfirmed")
        await user.press("enter", "enter")
        assert listed(user) == ["d"]
        await user.press("c", "F", "D", "y")
        assert len(memory.items) == 3
        await user.press("z")
        assert len(memory.items) == 4 and memory.get("d").confirmed
        await user.press("a")
        for answer in ("skill", "Rust", "Two years"):
            await user.type(answer)
            await user.press("enter")
        assert (memory.items[-1].title, memory.items[-1].content) == ("Rust", "Two years")
        assert user.pane.model.selected_item.title == "Rust"


async def test_an_analysis_shows_its_evidence_and_both_flags(tmp_path, memory):
    async with workbench(tmp_path, screen="memory", size=(80, 24)) as user:
        await user.press("f9")
        assert "100 of 100" in user.screen and "evidence used" in user.screen
        assert "Use memory: on · Send context to the provider: off" in user.screen
        await user.press("~")
        assert "provider: ON" in user.screen
        await user.press("Q", "enter")
        assert "No memory left this machine" in user.screen
        await user.press("m")
        assert (
            "50 of 100" in user.screen
            and "Use memory: off · Send context to the provider: off" in user.screen
        )
        await user.press("escape")
        assert user.pane.typing


async def test_other_writers_and_other_screens_reach_it(tmp_path, memory):
    async with workbench(tmp_path, screen="memory") as user:
        user.pane.go(OpenQuery(Subject.MEMORY, "rust", expected=("d",)))
        await user.settle()
        assert listed(user) == ["d"]
        added = memory.add("skill", "Rust")
        await user.notice_files()
        assert listed(user) == [added.id, "d"]
        memory.path.write_text("not a memory")
        await user.notice_files()
        assert listed(user) == [added.id, "d"] and "no memory item" in user.messages[-1]


async def test_the_users_own_retriever_ranks_live(tmp_path, memory):
    (tmp_path / "mine.py").write_text("def search(query):\n    return ['d', 'a']\n")
    spec = f"python:{tmp_path / 'mine.py'}:search"
    async with workbench(tmp_path, screen="memory", retriever=spec, subject=Subject.MEMORY) as user:
        await user.type("x")
        assert listed(user) == ["d", "a"]
        assert "gives no breakdown" in user.screen


async def test_an_empty_memory_names_the_next_step(tmp_path):
    async with workbench(tmp_path, screen="memory") as user:
        assert "import a résumé" in user.screen


async def test_on_a_middling_screen_the_weights_wait_so_that_matched_words_stay_whole(tmp_path, memory):
    async with workbench(tmp_path, screen="memory", size=(110, 28)) as user:
        await user.type("airflow")
        assert re.search(r"content +Airflow", user.screen) and "Weights" not in user.screen
        await user.press("alt+w")
        assert "Weights" in user.screen and "Alpha" in user.screen


async def test_searching_goes_on_while_another_process_holds_the_memory_file(tmp_path, memory):
    async with workbench(tmp_path, screen="memory") as user:
        await user.type("airflow")
        with file_locked_elsewhere(memory.path):
            await user.press("ctrl+x", "ctrl+s", "ctrl+u", wait=False)
            await user.type("gardening", wait=False)
            await user.until(lambda: listed(user) == ["d"] and "Waiting to save" in user.footer)
            assert memory.evidence_feedback() == []
        await user.settle()
    assert [(one.memory_id, one.useful) for one in memory.evidence_feedback()] == [("a", True)]


async def test_an_edit_that_cannot_be_saved_says_why_and_keeps_what_was_typed(tmp_path, memory):
    async with workbench(tmp_path, screen="memory") as user:
        await user.press("enter", "e", "enter")
        await user.type(" again")
        memory.delete("a")
        await user.press("enter")
        assert "Could not save" in user.messages[-1]
        assert user.app.dialogs[-1].input.value.endswith(" again")


async def test_an_answer_moves_on_to_the_next_check_and_a_cap_is_always_in_view(tmp_path, memory):
    asked = (
        "Python",
        "Airflow",
        "Valid forklift licence",
        "Teamwork",
        "Attention to detail",
        "Good communication",
    )
    (tmp_path / "job.md").write_text(
        "Data Engineer\n\nRequirements:\n" + "".join(f"- {one}\n" for one in asked)
    )
    async with workbench(tmp_path, screen="memory", size=(80, 24)) as user:
        await user.press("f9")
        assert "Capped because a mandatory licence" in user.screen and "could be" in user.screen
        await user.press("down", "y")
        assert "Marked as met. Press S" in user.screen
        await user.press("N", "S")
        saved = [item.title for item in memory.items if item.source == "analysis-check"]
        assert len(saved) == 2 and "detail" in saved[0] and "communication" in saved[1]
