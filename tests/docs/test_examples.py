"""Every page's `sh` and `python` blocks, run in order in a fresh folder."""

import gc
import inspect
import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

import sotu_tui
from sotu_tui.cli.main import main
from sotu_tui.workspace.demo import copy_demo
from tests.docs.manual import PAGES, ROOT, blocks, codes, prose, rows

_SETTING_UP = ("make", "pip")  # CI itself runs these
_REACHES_OUT = re.compile(r"://|\b(hybrid|openai|gemini)\b")
_WITH_OWN_TESTS = {"README.md", "walkthrough.md", "python-api.md", "logs.md", "own-retriever.md"}
_MAKES_A_WORKSPACE = re.compile(r"sotu (init|logs import|traces\.jsonl)")


def _wording(text):
    return re.sub(r"\d+", "0", " ".join(text.split()))


class Reader:
    """Does what a page says. Commands enter at the real `main`, but share a process to save its start-up."""

    def __init__(self, capfd, monkeypatch):
        self._capfd = capfd
        self._monkeypatch = monkeypatch
        self.variables = {}
        self.printed = {}  # by command line
        self.in_workbench = {}  # by the line that opens it, the commands that do what its keys would

    def follow(self, page):
        found = blocks(page)
        if not any(language == "sh" and _MAKES_A_WORKSPACE.search(content) for _, language, content in found):
            copy_demo(Path.cwd())
        for name, language, content in found:
            assert language != "console", "Fence commands as sh, or as text if they cannot run"
            if name:
                Path(name).parent.mkdir(parents=True, exist_ok=True)
                Path(name).write_text(content, encoding="utf-8")
            elif language == "python":
                self._run_python(content)
            elif language == "output":
                self._check_output(content)
            elif language == "sh":
                for line in content.replace("\\\n", " ").splitlines():
                    for command in line.split(" && "):
                        self._run_command(command)
                        for stand_in in self.in_workbench.get(command, ()):
                            self._run_command(stand_in)

    def _run_python(self, code):
        """The comment after a `print` is what it prints."""
        exec(code, self.variables)
        assert self._capfd.readouterr().out.splitlines() == re.findall(r"^print\(.*  # (.*)", code, re.M)

    def _check_output(self, excerpt):
        """Each line was printed above. Figures and spacing may differ, since they move with the ranking."""
        printed = _wording("\n".join(self.printed.values()))
        assert [line for line in excerpt.splitlines() if _wording(line) not in printed] == []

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


@pytest.mark.parametrize("page", sorted(PAGES.keys() - _WITH_OWN_TESTS))
def test_the_examples_run(reader, page):
    reader.follow(page)


def test_the_readme_leads_from_a_log_to_a_gated_fix(reader):
    shutil.copy(ROOT / "fixtures" / "agent-log.jsonl", "traces.jsonl")
    reader.in_workbench = {
        "sotu traces.jsonl": [
            "sotu logs import traces.jsonl",
            "sotu logs label 5c3531 --tool report_payables_aging",
        ],
        "sotu latest.json": [
            "sotu trust latest.json --yes",
            "sotu fix 5c35314726ce94 --report latest.json --apply",
        ],
    }
    reader.follow("README.md")

    before, _, unshipped, gated = (
        out for line, out in reader.printed.items() if line.startswith("sotu eval")
    )
    assert "Failures at K=5: 1" in before
    assert "FAIL  broken<=0" in unshipped
    assert "No failures at K=5" in gated
    assert re.search("Also: |E.g. ", Path("shipped.json").read_text(encoding="utf-8"))


def test_the_guide_to_logs_finds_the_tool_that_was_not_offered(reader):
    reader.follow("logs.md")

    assert re.search(r"right tool was never offered +1 of 2", reader.printed["sotu logs diagnose"])
    assert "give them their money back" in reader.printed["sotu failures"]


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
