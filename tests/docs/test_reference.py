"""The reference tables name all that exists, and nothing else."""

import json
import re
import tomllib

import pytest

from docs.reference import TABLES, all_commands, regenerated
from sotu_tui.evaluation.causes import Cause
from sotu_tui.feedback.rows import COLUMNS
from sotu_tui.files.bundled import bundled_path
from sotu_tui.ui.registry import load_registry
from sotu_tui.ui.themes import ROLES, load_theme, theme_paths
from sotu_tui.ui.user_files import config_dir
from tests.docs.manual import PAGES, ROOT, blocks, codes, prose, rows, sections

_ON_EVERY_COMMAND = {"--encoding", "--workspace", "--json", "--help"}


def flags_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z][\w-]*", text)) - _ON_EVERY_COMMAND


def real_flags():
    """By command. A group such as `sotu memory` is no command itself."""
    return {
        name: flags_in(
            " ".join(flag for option in command.params for flag in (*option.opts, *option.secondary_opts))
        )
        for name, command in all_commands()
        if name == "sotu" or not hasattr(command, "commands")
    }


def command_in(text):
    return re.match(r"sotu( [a-z]+\b)*", text)[0]


@pytest.mark.parametrize("table", TABLES)
def test_the_generated_tables_are_up_to_date(table):
    (page,) = (name for name in PAGES if f"<!-- generated: {table} -->" in prose(name))
    text = PAGES[page].read_text(encoding="utf-8")

    assert text == regenerated(text), (
        f"docs/{page} is out of date. Run `make docs` (python -m docs.reference)"
    )


def test_every_flag_and_argument_has_help():
    assert [
        f"{name} {parameter.opts[0]}"
        for name, command in all_commands()
        for parameter in command.params
        if not (parameter.help or parameter.hidden)
    ] == []


def test_no_summary_is_cut_short_in_the_lists_of_commands():
    groups = [(name, group.commands) for name, group in all_commands() if hasattr(group, "commands")]
    assert [
        f"{name} {word}"
        for name, commands in groups
        for word, command in commands.items()
        if command.get_short_help_str(72 - max(map(len, commands))).endswith("...")
    ] == []


def test_no_page_mentions_a_flag_that_is_gone():
    real = real_flags()
    known = set().union(*real.values())
    for page in PAGES.keys() - {"benchmarks.md"}:  # the benchmarks have flags of their own
        for code in codes(prose(page)):
            if code.startswith(("sotu ", "--")):
                allowed = real.get(command_in(code), known) if code.startswith("sotu ") else known
                assert flags_in(code) <= allowed, f"{page}: {code}"


def test_the_sample_keymap_and_theme_load_and_every_theme_name_is_listed():
    text = dict(sections("keys.md"))["Themes"]
    assert set(theme_paths()) <= set(codes(text))
    for name, _, content in blocks("keys.md"):
        (config_dir() / name).parent.mkdir(parents=True, exist_ok=True)
        (config_dir() / name).write_text(content, encoding="utf-8")

    assert load_registry(config_dir() / "keys.toml").label("app", "theme") == "F10"
    theme = load_theme("paper")
    assert {table: set(codes(keys)) for table, keys, _ in rows(text)} == {
        "`[colors]`": set(theme.colors),
        "`[styles]`": set(ROLES),
    }


def test_the_keymap_for_upgrading_restores_every_released_key(tmp_path):
    ((name, _, keymap),) = blocks("upgrading.md")
    (tmp_path / name).write_text(keymap, encoding="utf-8")
    registry = load_registry(tmp_path / name)
    released = tomllib.loads((ROOT / "tests/docs/released_keys.toml").read_text(encoding="utf-8"))

    for scope, actions in released.items():
        bound = {action.name: keys for action, keys in registry.entries(scope)}
        lost = {name: keys for name, keys in actions.items() if not set(keys) <= set(bound[name])}
        assert lost == {}, f"Add these under [{scope}] in docs/upgrading.md"


def test_every_cause_is_listed_with_the_label_that_it_is_shown_by():
    listed = rows(prose("metrics.md"), "`cause`") + rows(prose("memory.md"), "`cause`")

    assert {(name.strip("`"), label) for name, label, _ in listed} == {
        (cause, cause.label) for cause in Cause
    }


def test_the_keys_of_a_report_and_the_columns_of_a_label():
    def listed(heading):
        return {name for row in rows(dict(sections("formats.md"))[heading]) for name in codes(row[0])}

    assert (
        listed("Reports") == json.loads(bundled_path("evals/tool-discovery/latest.json").read_bytes()).keys()
    )
    assert listed("Feedback labels") == COLUMNS.keys()
