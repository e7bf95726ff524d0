"""One action has one key on every screen, and that key means nothing else."""

from collections import defaultdict

import pytest

from sotu_tui.ui.actions import SCREENS
from sotu_tui.ui.registry import Registry
from sotu_tui.ui.textual_internals import key_parser
from tests.support.terminal import terminal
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
    "memory.ingest memory.documents feedback.import_labels logs.import_logs",
    "failures.export feedback.export_labels logs.export_logs",
    "discover.mode memory.use_memory",
    "failures.mark logs.mark",
    "failures.group feedback.sort_again",
    "failures.alias memory.add memory.record",
    "failures.description memory.edit",
    "memory.save_weights memory.remember",
    "memory.provider logs.draft",
    "feedback.undelete feedback.revert",
]
# These act on whatever is in front: a numbered choice, a value, the selection.
POSITIONAL = {*"0123456789+-", "enter", "escape", "backspace", "left", "right"}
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


def test_every_letter_sign_and_chord_has_one_meaning():
    for key in set().union(*KEYS.values()) - POSITIONAL:
        if len(users := users_of(key)) > 1:
            assert any(users <= set(group.split()) for group in SAME_ACTION), (key, users)


def test_actions_of_one_name_share_a_key():
    by_name = defaultdict(list)
    for name, keys in KEYS.items():
        by_name[name.partition(".")[2]].append(keys)
    differing = {name for name, keys in by_name.items() if len(keys) > 1 and not set.intersection(*keys)}
    assert differing == {"edit"}  # a released name for two unrelated actions


@pytest.mark.parametrize("scope", ["app", "list", "input"])
def test_no_screen_hides_a_key_of_the_frame(scope):
    taken = {key for _, keys in Registry().entries(scope) for key in keys} - POSITIONAL
    hiding = set().union(*map(users_of, taken))
    assert hiding <= {"logs.read_on", "logs.read_back"}  # the page keys, which page there too


def test_a_users_list_key_is_not_hidden_by_a_screens_default():
    registry = Registry({("list", "down"): ("v",), ("list", "choose"): ("enter", "o")})
    assert registry.label("discover", "compare") == "^v"
    assert registry.label("failures", "preview") == "enter"


@pytest.mark.parametrize("screen", SCREENS)
def test_a_users_key_wins_over_whichever_action_has_it_by_default(screen):
    actions = [action.name for action, _ in Registry().entries(screen)]
    for key in set().union(*KEYS.values()):
        for scope, name in (screen, actions[-1]), ("app", "theme"):
            registry = Registry({(scope, name): (key,)})
            owners = [(one, AnswersEverything()) for one in (screen, "list", "app")]
            command = registry.context(owners, typing=False).find(key)
            assert (command.scope, command.action.name) == (scope, name), key


class AnswersEverything:
    def __getattr__(self, name):
        return lambda: True


def keys_in(burst):
    parser = key_parser()()
    return [event.key for event in parser.feed(burst)]


@pytest.mark.parametrize(
    ("burst", "keys"),
    [
        ("\x1bm\x1bk", ["alt+m", "alt+k"]),
        ("\x1bm\x1b[B\x1bOQ", ["alt+m", "down", "f2"]),
        ("\x1bk" + "7" * 40, ["alt+k", *"7" * 40]),
        ("\x1bK\x1b1\x1b\r", ["alt+shift+k", "escape", "1", "escape", "enter"]),
        ("\x1b\x1bm^", ["escape", "alt+m", "circumflex_accent"]),
        ("\x1bb\x1bf\x1b\x7f", ["ctrl+left", "ctrl+right", "ctrl+w"]),
    ],
)
def test_keys_that_arrive_in_one_burst_are_the_keys_that_were_pressed(burst, keys):
    assert keys_in(burst) == keys


def test_alt_keys_in_one_burst_type_nothing_at_a_real_terminal(tmp_path):
    with terminal(cwd=small_workspace(tmp_path)) as shown:
        shown.wait_for("Catalog")
        shown.send("pets\x1bm\x1bk2\r\x1bK3\r/ dogs")
        shown.wait_for("pets dogs")
        shown.wait_for("analyzer · K 3")


async def test_escape_leaves_the_query_so_that_mode_k_and_ranker_need_no_alt(tmp_path):
    async with workbench(small_workspace(tmp_path)) as user:
        await user.press(*"pets", "escape", "m", "K", "2", "enter", "R", *"core", "enter")
        assert user.pane.box.value == "pets" and "analyzer · K 2 · core-first" in user.screen
