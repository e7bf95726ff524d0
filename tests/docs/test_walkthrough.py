import re

from sotu_tui.workspace.demo import copy_demo
from tests.docs.manual import blocks, codes, prose, rows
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


async def test_the_keys_in_the_guide_to_logs_lead_from_the_log_to_a_fix(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name, _, log = blocks("logs.md")[0]
    (tmp_path / name).write_text(log, encoding="utf-8")
    label, back, failures, preview, accept = codes(
        "".join(re.findall(r"^[23]\. .*(?:\n   .*)*", prose("logs.md"), re.M))
    )
    async with workbench() as user:
        await user.press("ctrl+o")
        await user.paste(str(tmp_path / name))
        await user.press("enter", label)
        for _ in log.splitlines():
            await user.type("refund")
            await user.press("enter")
        await user.press(back)
        assert re.search("right tool was never offered +1 of 2", user.screen), user.screen
        await user.press(failures, preview, accept)

    assert 'target = "refund_invoice"' in (tmp_path / "sotu.overlay.toml").read_text(encoding="utf-8")
