import json

import pytest

from tests.support.workbench import workbench

GOLD = "query,tool\nhigh water,tide\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "tools.previous.json").write_text(json.dumps({"tide": "Tide times", "fuel": "Order diesel"}))
    (tmp_path / "tools.json").write_text(json.dumps({"get_tide": "Tide times", "wash": "Clean the hull"}))
    (tmp_path / "gold.csv").write_text(GOLD)
    (tmp_path / "sotu.toml").write_text('[files]\ncatalog = "tools.json"\ngold = "gold.csv"\n')
    return tmp_path


@pytest.mark.parametrize(("answer", "label"), [("n", "tide"), ("y", "get_tide")])
async def test_the_changes_are_shown_and_renames_are_followed_only_on_a_yes(folder, answer, label):
    async with workbench(folder, size=(80, 24)) as user:
        await user.command("catalog has changed")
        await user.press("enter")
        assert "get_tide  was tide" in user.screen and "removed  fuel" in user.screen
        await user.press(answer)
    assert (folder / "gold.csv").read_text() == GOLD.replace("tide", label)


async def test_a_name_that_means_no_tool_comes_first_for_renaming(folder):
    async with workbench(folder) as user:
        await user.command("renamed tool")
        await user.press("enter")
        await user.type("wash")
        await user.press("enter", "y")
    assert (folder / "gold.csv").read_text() == GOLD.replace("tide", "wash")
