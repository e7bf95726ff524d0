import pytest

from sotu_tui.errors import InputError
from sotu_tui.ui.dialogs import Dialog
from sotu_tui.ui.registry import load_registry
from sotu_tui.ui.text import line
from sotu_tui.ui.widgets.line_list import LineList
from tests.support.workbench import small_workspace, workbench


async def test_a_list_draws_only_rows_in_view_and_keeps_its_cursor_in_view(tmp_path):
    drawn = set()

    def row(number, width):
        drawn.add(number)
        return [line(f"item {number}."), line(f"more of {number}.")]

    rows = LineList("Rows", row, row_height=2, header=lambda width: line("the header"))
    rows.styles.height = 12
    async with workbench(small_workspace(tmp_path), size=(80, 24)) as user:
        user.app.ask(Dialog(rows))
        rows.show(range(1_000_000), separators={0: "start", 3: "third", 999_999: "the end"})
        await user.settle()
        assert "start" in user.screen and "third" in user.screen
        for key in ["down"] * 6 + ["pagedown", "up", "end", "pageup", "home"]:
            await user.press(key)
            assert f"▌item {rows.selected}." in user.screen and f"▌more of {rows.selected}." in user.screen
            assert "the header" in user.screen and ("the end" in user.screen) >= (key == "end")
        assert len(drawn) < 40


async def test_a_text_box_edits_by_word_and_keeps_a_pasted_posting_whole(tmp_path):
    async with workbench(small_workspace(tmp_path), size=(80, 24)) as user:
        await user.type("one two three")
        await user.press("ctrl+left", "ctrl+w", "home", "delete", "ctrl+right", "ctrl+k")
        assert user.pane.box.value == "ne"
        await user.paste("\x1b[31m first line\r\n" + "天气 " * 60 + "last")
        assert user.pane.box.value.startswith("ne\x1b[31m first line\n天气") and "天气 last" in user.lines[2]
        await user.press("home")
        assert "ne␛[31m first line↵天气" in user.lines[2]


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ('[app]\nhelp = "ctlr+h"', "app.help"),
        ('[app]\nhelp = ""', "app.help"),
        ("[app]\nhelp = [1]", "app.help"),
        ("app = 3", "should be a table"),
        ("[discovery]", "Did you mean 'discover'?"),
        ("[app", "Not valid TOML"),
        ("format_version = 2", "Upgrade"),
    ],
)
def test_a_bad_keymap_is_refused_by_name(tmp_path, content, named):
    (path := tmp_path / "keys.toml").write_text(content)
    with pytest.raises(InputError) as refusal:
        load_registry(path)
    assert named in str(refusal.value) and "keys.toml" in str(refusal.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_keymap_saved_on_windows_reads_as_the_clean_one(tmp_path, encoding):
    (path := tmp_path / "keys.toml").write_bytes('[app]\r\nhelp = "Ctrl+G"\r\n'.encode(encoding))
    assert load_registry(path).label("app", "help") == "^g"
