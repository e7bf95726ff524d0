"""One action has one key on every screen, and that key means nothing else."""

from collections import defaultdict

import pytest
from textual import events

from sotu_tui.ui.actions import SCREENS
from sotu_tui.ui.registry import Registry
from tests.support.workbench import small_workspace, workbench

SAME_ACTION = [
    "discover.edit memory.edit_query failures.search feedback.choose_filter",
    "failures.search feedback.choose_filter memory.filter",
    "failures.clear memory.clear_filters feedback.clear_filter",
    "failures.next feedback.next",
    "failures.previous feedback.previous",
    "failures.read_on feedback.read_on logs.read_on",
    "failures.read_back feedback.read_back logs.read_back",
    "discover.why_not memory.why_not",
    "discover.more memory.more",
    "discover.fewer memory.fewer",
    "failures.weight memory.weights",
    "discover.ranker evaluation.ranker",
    "discover.compare evaluation.baseline",
    "failures.rerun evaluation.run memory.analyse feedback.run_benchmark logs.evaluate",
    "failures.levers evaluation.levers",
    "failures.subject evaluation.subject",
    "failures.discover evaluation.open_query feedback.open_query logs.discover",
    "discover.save_gold memory.save_gold feedback.promote",
    "memory.forbid feedback.forbid",
    "failures.relabel logs.label",
    "memory.useful feedback.useful",
    "memory.not_useful feedback.not_useful",
    "memory.confirm feedback.confirm",
    "failures.note feedback.comment",
    "feedback.name_reviewer logs.name_reviewer",
    "discover.start_over failures.undo memory.undo feedback.undo logs.undo",
    "memory.delete feedback.delete logs.purge",
    "memory.ingest feedback.import_labels logs.import_logs",
    "failures.export feedback.export_labels logs.export_logs",
]
# These act on whatever is in front: a numbered row, a value, the selection.
POSITIONAL = {*"0123456789+- ", "enter", "escape", "backspace", "left", "right"}
KEYS = {
    f"{screen}.{action.name}": set(keys) for screen in SCREENS for action, keys in Registry().entries(screen)
}


def users_of(key):
    return {name for name, keys in KEYS.items() if key in keys}


@pytest.mark.parametrize("group", SAME_ACTION)
def test_an_action_has_one_key_everywhere_and_nothing_else_has_it(group):
    names = set(group.split())
    common = set.intersection(*(KEYS[name] for name in names))
    assert common
    outside_logs = set.intersection(*(KEYS[name] for name in names if not name.startswith("logs.")))
    assert any(users_of(key) <= names for key in common)
    for key in outside_logs - POSITIONAL:
        if len([name for name in names if not name.startswith("logs.")]) > 1 or key in common:
            assert users_of(key) <= names, key


def test_a_ctrl_alt_or_function_key_has_one_meaning():
    for key in set().union(*KEYS.values()) - POSITIONAL:
        if len(key) > 1 and len(users := users_of(key)) > 1:
            assert any(users <= set(group.split()) for group in SAME_ACTION), (key, users)


def test_actions_of_one_name_share_a_key():
    by_name = defaultdict(list)
    for name, keys in KEYS.items():
        by_name[name.partition(".")[2]].append(keys)
    differing = {name for name, keys in by_name.items() if len(keys) > 1 and not set.intersection(*keys)}
    assert differing == {"edit", "mark"}  # released names, each for two unrelated actions


@pytest.mark.parametrize("scope", ["app", "list", "input"])
def test_no_screen_hides_a_key_of_the_frame(scope):
    taken = {key for _, keys in Registry().entries(scope) for key in keys} - POSITIONAL
    hiding = set().union(*map(users_of, taken))
    assert hiding <= {"logs.read_on", "logs.read_back"}  # the page keys, which page there too


def test_a_users_list_key_is_not_hidden_by_a_screens_default():
    registry = Registry({("list", "down"): ("v",), ("list", "choose"): ("enter", "o")})
    assert registry.label("discover", "compare") == "^v"
    assert registry.label("failures", "preview") == "enter"


async def test_alt_and_a_letter_runs_its_action_in_a_text_box_or_else_types(tmp_path):
    async with workbench(small_workspace(tmp_path)) as user:
        for letter in "mq":
            user.app.post_message(events.Key(f"alt+{letter}", letter))
        await user.settle()
        assert user.pane.box.value == "q" and user.pane.mode != "supervised"
