"""The reference tables name all that exists, and nothing else."""

import json
import re
import tomllib

import typer
from pydantic import BaseModel

from sotu_tui.cli.main import build_app
from sotu_tui.feedback.rows import COLUMNS
from sotu_tui.files.bundled import bundled_path
from sotu_tui.ui.actions import SCREENS
from sotu_tui.ui.registry import Registry, load_registry
from sotu_tui.ui.themes import ROLES, load_theme, theme_paths
from sotu_tui.ui.user_files import config_dir
from sotu_tui.workspace.settings import Settings
from tests.docs.manual import PAGES, blocks, codes, prose, rows, sections

_ON_EVERY_COMMAND = {"--encoding", "--workspace", "--json", "--help"}


def flags_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z][\w-]*", text)) - _ON_EVERY_COMMAND


def real_flags(command=None, name="sotu"):
    """By command. A group such as `sotu memory` is no command itself."""
    command = command or typer.main.get_command(build_app())
    children = getattr(command, "commands", {})
    spellings = " ".join(flag for option in command.params for flag in (*option.opts, *option.secondary_opts))
    found = {} if children and name != "sotu" else {name: flags_in(spellings)}
    for word, child in children.items():
        found |= real_flags(child, f"{name} {word}")
    return found


def command_in(text):
    return re.match(r"sotu( [a-z]+\b)*", text)[0]


def test_commands_and_their_flags():
    in_tables = [(row[0], " ".join(row)) for row in rows(prose("commands.md"), "Command")]
    entries = [entry for entry in in_tables + sections("commands.md") if entry[0].startswith("`sotu")]

    assert {command_in(title.strip("`")): flags_in(text) for title, text in entries} == real_flags()


def test_no_page_mentions_a_flag_that_is_gone():
    real = real_flags()
    known = set().union(*real.values())
    for page in PAGES.keys() - {"benchmarks.md"}:  # the benchmarks have flags of their own
        for code in codes(prose(page)):
            if code.startswith(("sotu ", "--")):
                allowed = real.get(command_in(code), known) if code.startswith("sotu ") else known
                assert flags_in(code) <= allowed, f"{page}: {code}"


def test_actions_and_their_keys():
    documented = {
        (codes(heading)[0].strip("[]"), name.strip("`")): (codes(keys), title)
        for heading, text in sections("keys.md")
        for keys, title, name in rows(text, "Keys")
    }

    assert documented == {
        (scope, action.name): ([key.replace(" ", "space") for key in keys], action.title.rstrip("…"))
        for scope in ("app", "list", "input", "dialog", *SCREENS)
        for action, keys in Registry().entries(scope)
    }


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


def real_settings(model, prefix=""):
    found = {}
    for name, value in model:
        is_table = isinstance(value, BaseModel)
        found |= real_settings(value, f"{prefix}{name}.") if is_table else {prefix + name: value}
    return found


def test_settings_and_their_defaults():
    defaults, explained_elsewhere = {}, set()
    for heading, text in sections("settings.md"):
        prefix = "".join(f"{table.strip('[]')}." for table in codes(heading))
        for keys, default, *_ in rows(text, "Key"):
            value = None if default == "none" else tomllib.loads(f"value = {default.strip('`')}")["value"]
            defaults |= {prefix + key: value for key in codes(keys)}
        for tables, keys, link in rows(text, "Table"):
            explained_elsewhere |= {
                f"{table.strip('[]')}.{key}" for table in codes(tables) for key in codes(keys)
            }
            assert set(codes(keys)) <= set(codes(prose(re.search(r"\((.+)#", link)[1]))), link

    real = real_settings(Settings())
    assert defaults.keys() | explained_elsewhere == real.keys()
    assert defaults == {
        name: (list(real[name]) or None) if isinstance(real[name], tuple) else real[name] for name in defaults
    }


def test_the_keys_of_a_report_and_the_columns_of_a_label():
    def listed(heading):
        return {name for row in rows(dict(sections("formats.md"))[heading]) for name in codes(row[0])}

    assert (
        listed("Reports") == json.loads(bundled_path("evals/tool-discovery/latest.json").read_bytes()).keys()
    )
    assert listed("Feedback labels") == COLUMNS.keys()
