"""Help begins with what is under the cursor."""

from typing import get_args

import pytest

from sotu_tui.discovery.settings import DiscoveryWeights
from sotu_tui.evaluation.causes import Cause
from sotu_tui.evaluation.metric_names import METRICS
from sotu_tui.feedback.labels import STATUSES
from sotu_tui.logs.turn import Finding
from sotu_tui.logs.turn import Status as TurnStatus
from sotu_tui.operations.triage.marks import Status
from sotu_tui.retrievers.base import Mode
from sotu_tui.ui.actions import SCREENS
from sotu_tui.ui.meanings import meanings
from tests.support.workbench import workbench

FIELD_WEIGHTS = {
    "name",
    "title",
    "server",
    "aliases",
    "keywords",
    "examples",
    "description",
    "capability",
    "parameters",
}


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        ("cause", Cause),
        ("metric", METRICS),
        ("mark", Status),
        ("turn", TurnStatus),
        ("finding", Finding),
        ("review", STATUSES),
        ("word", get_args(Mode)),
        ("part", set(DiscoveryWeights.model_fields) - FIELD_WEIGHTS),
    ],
)
def test_every_term_has_a_meaning(kind, names):
    assert set(names) <= set(meanings()[kind])


def on_help(user):
    return " ".join(user.app.dialogs[-1].body.plain_text().partition("This screen")[0].split())


async def test_help_explains_the_focused_panel_and_the_selected_row():
    texts = meanings()
    async with workbench(screen="failures", size=(80, 24)) as user:
        for keys in ([], ["]"]):
            await user.press(*keys, "f1")
            cause = user.pane.model.case.cause
            assert [name for name, text in texts["cause"].items() if text in on_help(user)] == [cause]
            assert texts["panel"]["failures.cases"] in on_help(user) and texts["mark"]["open"] in user.screen
            await user.press("escape")
        await user.press("f2", *"refund an invoice", "f1")
        assert texts["part"]["name_cover"] in on_help(user) and "name cover" not in user.screen
        await user.press("escape", "f4", "f1")
        assert texts["metric"]["mrr"] in on_help(user)
        await user.press("escape", "f5", *"python", "f1")
        assert texts["part"]["kind_boost"] in on_help(user)


@pytest.mark.parametrize("screen", SCREENS)
async def test_every_panel_that_tab_reaches_is_explained(screen):
    async with workbench(screen=screen) as user:
        for _ in user.pane.reachable_panels():
            about = meanings()["panel"][f"{screen}.{user.pane.main_panel.id}"]
            await user.press("f1")
            assert about in on_help(user)
            await user.press("escape", "tab")
