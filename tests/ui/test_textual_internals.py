"""What holds whichever Textual is installed: its private names may go, and its own widgets work."""

import re
from pathlib import Path

import pytest
from textual.widgets import Input, OptionList

import sotu_tui
from tests.support.terminal import QUIT, terminal
from tests.support.workbench import small_workspace, workbench

START = """
from sotu_tui.ui.app import Workbench, run_workbench
from sotu_tui.workspace.locate import open_workspace
from sotu_tui.workspace.workspace import Sources
raise SystemExit(run_workbench(open_workspace(Sources())))
"""
WITHOUT_THE_CLASSES = """
import textual.app, textual._compositor as compositor
kept = compositor.ChopsUpdate
del compositor.ChopsUpdate
import sotu_tui.ui.textual_internals as internals
compositor.ChopsUpdate = kept
assert not internals._CAN_READ_UPDATES
"""
WITHOUT_A_MEMBER = """
import sotu_tui.ui.textual_internals as internals
internals._stretches = lambda update: update.a_member_that_was_renamed
"""


@pytest.mark.parametrize("change", [WITHOUT_THE_CLASSES, WITHOUT_A_MEMBER], ids=["class", "member"])
def test_the_workbench_draws_with_stock_output_when_a_private_name_is_gone(tmp_path, change):
    with terminal(cwd=small_workspace(tmp_path), program=("-c", change + START)) as shown:
        shown.wait_for("Catalog")
        shown.send("refund")
        shown.wait_for("Why refund_invoice")
        shown.send(QUIT)
        assert shown.exit_status() == 0


def test_no_other_module_reaches_into_textual():
    private = re.compile(r"textual\._|\._compositor|def _(display|fatal_error)\b|\b(app|screen)\._[a-z]")
    users = [
        path.name for path in Path(sotu_tui.__file__).parent.rglob("*.py") if private.search(path.read_text())
    ]
    assert users == ["textual_internals.py"]


async def tab_to(user, widget):
    await user.pane.mount(widget, before=0)
    for _ in range(8):
        await user.press("tab")
        if widget.has_focus:
            return
    raise AssertionError("Tab never reaches it")


async def test_a_stock_text_box_takes_letters_editing_keys_and_pastes(tmp_path):
    async with workbench(small_workspace(tmp_path)) as user:
        await tab_to(user, box := Input())
        await user.type("what? x")
        await user.press("backspace", "home")
        await user.paste("so ")
        await user.until(lambda: box.value == "so what? ")
        assert not user.app.dialogs

        await user.press("f1")
        assert "Help" in user.screen
        await user.press("escape", "tab")
        await user.type("pets")
        assert box.value == "so what? " and "list_cats" in user.screen


async def test_a_stock_list_takes_its_own_keys_and_leaves_ours(tmp_path):
    async with workbench(small_workspace(tmp_path)) as user:
        await tab_to(user, options := OptionList("one", "two", "three"))
        await user.press("end", "up")
        await user.until(lambda: options.highlighted == 1)
        await user.press("f3")
        assert user.pane.scope == "failures"
