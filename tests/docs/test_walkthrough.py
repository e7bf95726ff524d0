import re

from sotu_tui.workspace.demo import copy_demo
from tests.docs.manual import prose, rows
from tests.support.workbench import workbench


async def test_each_step_shows_what_the_page_puts_in_bold(tmp_path):
    copy_demo(tmp_path)
    async with workbench(tmp_path, size=(120, 36)) as user:
        for step, actions, seen in rows(prose("walkthrough.md"), "Step"):
            for key, text in re.findall(r"`(.+?)`|\*(.+?)\*", actions):
                await (user.press(key) if key else user.type(text))
            for text in re.findall(r"\*\*(.+?)\*\*", seen):
                assert text in user.screen, f"{step}\n{user.screen}"

    assert 'value = "run out"' in (tmp_path / "sotu.overlay.toml").read_text(encoding="utf-8")
