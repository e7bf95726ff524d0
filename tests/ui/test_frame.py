import json
import shutil
import threading
from pathlib import Path

import pytest

from sotu_tui.errors import InputError
from sotu_tui.ui.actions import SCREENS
from sotu_tui.ui.registry import actions_of
from sotu_tui.ui.user_files import config_dir
from sotu_tui.workspace.pool import RetrieverPool
from tests.support.workbench import TOOLS, small_workspace, workbench

SAMPLES = Path(__file__).parents[1] / "formats" / "v1" / "workbench"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return small_workspace(tmp_path)


def write_config(name, text):
    path = config_dir() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


async def test_the_footer_shows_the_key_that_works_typing_or_not(folder):
    async with workbench(folder) as user:
        assert "save as gold" not in user.footer
        await user.type("wg?")
        assert (
            user.pane.box.value == "wg?" and "^t why not" in user.footer and "^g save as gold" in user.footer
        )
        await user.press("tab")
        assert "w why not" in user.footer and "/ query" in user.footer
        await user.press("ص")  # the W key on a Persian layout
        assert "Why not…" in user.screen and "why not" not in user.footer and "esc close" in user.footer
        await user.press("escape", "/")
        await user.resize(80, 24)
        assert user.pane.typing and user.footer.endswith("^p commands  F1 help  ^q quit")


async def test_a_burst_of_keys_does_what_single_keys_do(folder):
    async with workbench(folder) as user:
        for key in [*"pets", "alt+k", "1", "enter", "ctrl+t", *"dogs", "enter", *" x"]:
            user.send(key)
        await user.settle()
        assert (user.pane.box.value, user.pane.k, user.pane.followed) == ("pets x", 1, ("list_dogs",))


async def test_every_action_has_a_method_and_is_in_the_help(folder):
    async with workbench(folder) as user:
        for name in SCREENS:
            await user.command(f"go to {name}")
            await user.press("f1")
            help_text = user.app.dialogs[-1].body.plain_text()
            await user.press("escape")
            owners = [*user.pane.owners(), ("app", user.app)]
            for scope in (name, "app"):
                for action in actions_of(scope):
                    assert any(hasattr(owner, f"action_{action.name}") for of, owner in owners if of == scope)
                    assert action.title in help_text


async def test_a_keymap_changes_keys_footer_and_help_and_a_bad_one_is_named(folder):
    write_config("keys.toml", '[discover]\nwhy_not = "ctrl+n"\n[app]\nhelp = ["f12"]')
    async with workbench(folder) as user:
        await user.type("pets")
        assert "^n why not" in user.footer and "follow up" not in user.footer and "F12 help" in user.footer
        await user.press("ctrl+t", "f1")
        assert not user.app.dialogs
        write_config("keys.toml", '[discover]\nwhynot = "f12"')
        await user.notice_files()
        assert "Did you mean 'why_not'?" in user.messages[-1]
        await user.press("ctrl+n")
        assert "Why not…" in user.screen


async def test_a_theme_is_previewed_remembered_and_can_be_the_users_own(folder):
    write_config("themes/mine.toml", 'dark = false\n[colors]\nbackground = "#fedcba"')

    def background(user):
        return list(user.app.screen._compositor.render_strips()[20])[-1].style.bgcolor.name

    async with workbench(folder) as user:
        before = background(user)
        await user.command("theme")
        await user.type("mine")
        assert background(user) == "#fedcba"
        await user.press("escape")
        assert background(user) == before
        await user.command("theme")
        await user.type("mine")
        await user.press("enter")
    async with workbench(folder) as user:
        assert background(user) == "#fedcba"
        write_config("themes/mine.toml", '[colors]\nbackground = "beige-ish"')
        await user.notice_files()
        assert "colors.background" in user.messages[-1] and background(user) == "#fedcba"


async def test_the_bidi_mode_is_chosen_from_a_sample_and_files_keep_logical_order(folder):
    async with workbench(folder) as user:
        await user.type("فاکتور")
        assert "فاکتور" in user.screen and "text reversed? F12" in user.screen
        await user.press("f12", "down", "enter")
        assert "text reversed?" not in user.screen
        assert "فاکتور" not in user.screen and "ﺭﻮﺘﮐﺎﻓ" in user.screen
        await user.press("shift+tab")
        assert "پیش\u200cفاکتور" in user.pane.main_panel.plain_text()
    async with workbench(folder) as user:
        assert user.app.painter.bidi == "app"


async def test_files_reload_and_an_invalid_one_leaves_the_last_good_state(folder):
    async with workbench(folder) as user:
        await user.type("pets")
        (folder / "tools.json").write_text('{"tools": [')
        await user.notice_files()
        assert "tools.json" in user.messages[-1] and "last version that loaded" in user.screen
        await user.type(" cats")
        assert "list_cats" in user.screen
        (folder / "tools.json").write_text(json.dumps([*TOOLS, {"name": "feed_cats"}]))
        await user.notice_files()
        assert "feed_cats" in user.screen and "7 tools" in user.screen and "last version" not in user.screen
        small_workspace(folder, "[evaluation]\nfocus_k = 3")
        await user.notice_files()
        assert "K 3" in user.screen
        small_workspace(folder, "[evaluation]\nfocus = 4")
        await user.notice_files()
        assert "K 3" in user.screen and "focus_k" in user.messages[-1]


async def test_the_workspace_stays_while_its_settings_file_is_away(folder, monkeypatch):
    small_workspace(folder, "[evaluation]\nfocus_k = 3")
    monkeypatch.chdir(folder)
    async with workbench() as user:
        (folder / "sotu.toml").rename(folder / "away")
        await user.notice_files()
        assert "sotu.toml" in user.messages[-1] and "missing" in user.messages[-1]
        await user.type("pets")
        assert "list_cats" in user.screen and "K 3" in user.screen
        small_workspace(folder, "[evaluation]\nfocus_k = 4")
        await user.notice_files()
        assert "K 4" in user.screen and "missing" not in user.screen
        assert user.app.workspace.root == folder and not user.app.workspace.is_demo


async def test_keys_work_while_the_disk_does_not_answer(folder, monkeypatch):
    answers, is_asked = threading.Event(), threading.Event()

    def slow_stamp(path):
        assert threading.current_thread() is not threading.main_thread()
        is_asked.set()
        answers.wait()

    async with workbench(folder) as user:
        monkeypatch.setattr("sotu_tui.ui.watching.stamp", slow_stamp)
        await user.until(is_asked.is_set)
        await user.press("f3", "f2", "f1", wait=False)
        assert "Help" in user.screen
        answers.set()


async def test_history_outlives_the_workbench_and_two_workbenches_keep_both(folder):
    async with workbench(folder) as first:
        await first.type("first query")
        async with workbench(folder) as second:
            await second.press("ctrl+u")
            await second.type("second query")
            await second.press("ctrl+q")
        await first.press("ctrl+q")
    async with workbench(folder) as user:
        await user.press("ctrl+u", "ctrl+r")
        assert "first query" in user.screen and "second query" in user.screen
        await user.type("sec")
        await user.press("enter")
        assert user.pane.box.value == "second query"


async def test_a_restored_query_is_replaced_by_typing_and_kept_by_moving(folder):
    for keys, expected in ((["p", "e"], "pe"), (["end", "t", "s"], "pets"), (["x"], "x")):
        async with workbench(folder) as user:
            await user.press(*keys)
            assert user.pane.box.value == expected
            await user.press("ctrl+q")


@pytest.mark.parametrize(
    "damage", ["{", "[]", '{"screen": 3, "panes": {"discover": {"query": 1, "mode": "x"}}}']
)
async def test_a_damaged_place_still_opens(folder, damage):
    async with workbench(folder) as user:
        path = user.app.places.path
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(damage)
    async with workbench(folder) as user:
        await user.type(" pets")
        assert "list_cats" in user.screen


async def test_the_stored_samples_open_whole(folder):
    async with workbench(folder) as user:
        path = user.app.places.path
    path.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(SAMPLES / "place.json", path)
    shutil.copytree(SAMPLES / "config", config_dir(), dirs_exist_ok=True)
    async with workbench(folder) as user:
        stored = json.loads((SAMPLES / "place.json").read_text())["panes"]["discover"]
        del stored["followed"]  # a followed tool lasts no longer than the workbench
        assert user.pane.place() == stored
        assert user.app.places.history("tools") == ["search invoices"]
        assert (user.app.appearance.theme.name, user.app.painter.bidi) == ("paper", "app")
        assert "F12 why not" in user.footer and not user.messages


async def test_a_panel_is_maximised_copied_and_saved(folder):
    async with workbench(folder) as user:
        await user.type("pets")
        await user.press("f7")
        assert "Candidates" in user.screen and "Why list_cats" not in user.screen
        await user.press("escape", "ctrl+y")
        assert "Why list_cats" in user.screen
        assert "list_dogs" in user.app.clipboard and "Asked your terminal" in user.messages[-1]
        (folder / "candidates.txt").write_text("mine")
        await user.command("save the panel")
        await user.press("enter", "n")
        assert (folder / "candidates.txt").read_text() == "mine"
        await user.command("save the panel")
        await user.press("enter", "y")
        assert (folder / "candidates.txt").read_text() == user.app.clipboard


async def test_a_file_is_opened_from_inside_and_a_bad_one_changes_nothing(folder):
    (folder / "other.json").write_text('{"book_flight": "Book a flight"}')
    (folder / "broken.json").write_text("{")
    async with workbench(folder) as user:
        await user.press("ctrl+o")
        await user.type("nowhere")
        await user.press("enter")
        assert "No such file" in user.screen
        await user.press("ctrl+u", "b", "tab", "enter", "enter")
        assert "broken.json" in user.messages[-1] and "list_cats" in user.screen
        await user.press("ctrl+o", "o", "tab", "enter", "enter")
        assert "book_flight" in user.screen and "list_cats" not in user.screen


async def test_long_work_shows_progress_and_escape_cancels_it(folder):
    results, stopped, proceed = [], threading.Event(), threading.Event()

    def work(progress):
        try:
            progress(1, 4)
            proceed.wait()
            progress(2, 4)
            results.append("went on")
        finally:
            stopped.set()

    def refuse(_):
        raise InputError("No good", mend="Mend [/it]")

    async with workbench(folder) as user:
        user.pane.work(
            "slot", work, results.append, label="Counting", cancelled=lambda: results.append("cancelled")
        )
        await user.until(lambda: "25%" in user.footer)
        assert "Counting" in user.footer and "esc cancel" in user.footer
        await user.press("escape", wait=False)
        proceed.set()
        await user.settle()
        assert results == ["cancelled"] and stopped.is_set() and "Counting" not in user.footer
        user.pane.work("slot", refuse, results.append)
        await user.settle()
        assert "✗ No good. Mend [/it]." in user.screen


async def test_escape_never_stops_a_screen_from_loading_and_a_stopped_one_starts_again(folder, monkeypatch):
    proceed, get = threading.Event(), RetrieverPool.get
    monkeypatch.setattr(RetrieverPool, "get", lambda *arguments: proceed.wait() and get(*arguments))
    async with workbench(folder, wait=False) as user:
        user.app.notify("Welcome")
        await user.press("escape", "escape", wait=False)
        assert "Welcome" not in user.screen and "^c stop" in user.footer and "Loading" in user.footer
        await user.press("ctrl+c", wait=False)
        proceed.set()
        await user.notice_files()
        assert "F2 starts it again" in user.screen and "with R" in user.screen
        await user.press("f2")
        assert "list_cats" in user.screen


async def test_the_mouse_selects_rows_and_runs_footer_keys(folder):
    async with workbench(folder) as user:
        await user.pilot.click(user.pane.main.list, offset=(5, 3))
        await user.settle()
        assert user.pane.main.selected_name == "delete_invoice" and not user.pane.typing
        await user.pilot.click(user.app.footer, offset=(user.footer.index("F1 help"), 0))
        await user.settle()
        assert "Everywhere" in user.screen
