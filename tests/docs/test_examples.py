"""Every page's `sh` and `python` blocks, run in order in a fresh folder."""

import gc
import inspect
import os
import re
import shlex
import sys
from pathlib import Path

import pytest

import sotu_tui
from sotu_tui.cli.main import main
from sotu_tui.workspace.demo import copy_demo
from tests.docs.manual import PAGES, blocks, codes, prose, rows

_SETTING_UP = ("make", "pip")  # CI itself runs these
_REACHES_OUT = re.compile(r"://|\b(hybrid|openai|gemini)\b")
_TESTED_ELSEWHERE = ("own-retriever.md",)


class Reader:
    """Does what a page says. Commands enter at the real `main`, but share a process to save its start-up."""

    def __init__(self, capfd, monkeypatch):
        self._capfd = capfd
        self._monkeypatch = monkeypatch
        self.variables = {}
        self.printed = {}  # by command line

    def follow(self, page):
        found = blocks(page)
        if not any(language == "sh" and "sotu init" in content for _, language, content in found):
            copy_demo(Path.cwd())
        for name, language, content in found:
            assert language != "console", "Fence commands as sh, or as text if they cannot run"
            if name:
                Path(name).parent.mkdir(parents=True, exist_ok=True)
                Path(name).write_text(content, encoding="utf-8")
            elif language == "python":
                self._run_python(content)
            elif language == "sh":
                for line in content.replace("\\\n", " ").splitlines():
                    for command in line.split(" && "):
                        self._run_command(command)

    def _run_python(self, code):
        """The comment after a `print` is what it prints."""
        exec(code, self.variables)
        assert self._capfd.readouterr().out.splitlines() == re.findall(r"^print\(.*  # (.*)", code, re.M)

    def _run_command(self, line):
        words = shlex.split(line, comments=True)
        if not words or words[0] in _SETTING_UP:
            return
        if words[0] == "cd":
            os.chdir(words[1])
            return
        assert words[0] == "sotu", f"Cannot run: {line}"
        assert not _REACHES_OUT.search(line), f"Tests stay offline, so fence this as text: {line}"
        words, target = (words[:-2], words[-1]) if ">" in words else (words, None)
        status = self._exit_status(words)
        out, err = self._capfd.readouterr()
        # The workbench reads its files before it asks for a terminal.
        if "The workbench needs a terminal" not in err:
            assert status == ("# exits 1" in line), f"{line}\n{out}{err}"
        if target:
            Path(target).write_text(out, encoding="utf-8")
        self.printed[line] = out

    def _exit_status(self, words):
        self._monkeypatch.setattr(sys, "argv", words)
        try:
            main()
        except SystemExit as stop:
            return stop.code or 0
        finally:
            gc.enable()  # opening the workbench pauses it
        return 0


@pytest.fixture
def reader(tmp_path, capfd, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Reader(capfd, monkeypatch)


@pytest.mark.parametrize(
    "page", sorted(PAGES.keys() - {"walkthrough.md", "python-api.md", *_TESTED_ELSEWHERE})
)
def test_the_examples_run(reader, page):
    reader.follow(page)


def test_the_walkthroughs_commands_end_in_a_catalog_that_has_the_fix(reader):
    reader.follow("walkthrough.md")

    before, after = (out for line, out in reader.printed.items() if line.startswith("sotu discover"))
    assert "shares no term" in before
    assert re.search(r"^1 +list_low_stock", after, re.M)
    assert "run out" in Path("shipped.json").read_text(encoding="utf-8")


def test_the_python_page_runs_and_describes_the_api_that_exists(reader):
    reader.follow("python-api.md")
    text = prose("python-api.md")

    assert sorted(re.findall(r"^## `(\w+)`", text, re.M)) == sorted(sotu_tui.__all__)
    signatures = dict(re.findall(r"^`(\w+)\((.*?)\)`", text, re.M))
    for name in set(sotu_tui.__all__) - {"InputError"}:
        assert signatures[name].split(", ") == list(inspect.signature(getattr(sotu_tui, name)).parameters)
    listed = rows(text, "Object")
    assert listed
    for expression, attributes, _ in listed:
        value = eval(expression.strip("`"), reader.variables)
        assert [name for name in codes(attributes) if not hasattr(value, name)] == [], expression
