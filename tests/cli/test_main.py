import json
import stat
import subprocess
import sys

import pytest

import sotu_tui
from sotu_tui.cli.main import COMMANDS


def test_help_lists_every_command(sotu):
    listed = sotu("--help").out.partition("Commands:")[2].split()
    assert set(COMMANDS) <= set(listed)


def test_a_mistyped_command_gets_a_suggestion(sotu):
    assert "Did you mean 'discover'?" in sotu("discovr", status=2).err


def test_without_a_terminal_the_workbench_points_to_the_commands(sotu):
    assert "sotu discover" in sotu(status=2).err


@pytest.mark.parametrize("flag", [[], ["--catalog"], ["--gold"]])
@pytest.mark.parametrize(
    ("content", "cause"), [(None, "No such file"), ("", "is empty"), ('{"a": [', "line 1")]
)
def test_a_bad_file_gets_one_message(sotu, tmp_path, flag, content, cause):
    if content is not None:
        (tmp_path / "input.json").write_text(content)
    finished = sotu(*flag, "input.json", status=2)
    assert finished.out == ""
    assert finished.err.count("\n") == 1
    assert "input.json" in finished.err
    assert cause in finished.err


def test_a_closed_pipe_is_quiet(sotu, tmp_path):
    sotu("init")
    command = [sys.executable, "-m", "sotu_tui", "catalog", "list", "--json"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(1)
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_completion_offers_the_commands(sotu):
    typed = {"_SOTU_COMPLETE": "complete_bash", "COMP_WORDS": "sotu ca", "COMP_CWORD": "1"}
    assert sorted(sotu(env=typed).out.split()) == ["calibrate", "catalog"]


def test_init_copies_a_demo_whose_report_is_fresh_and_whose_memory_is_private(sotu, tmp_path):
    sotu("init", "demo")
    assert "older than" not in sotu("failures", "--workspace", "demo").err
    assert "data/" in (tmp_path / "demo/.gitignore").read_text().split()
    assert stat.S_IMODE((tmp_path / "demo/data/memory/career-memory.jsonl").stat().st_mode) == 0o600
    assert "there already" in sotu("init", "demo", status=2).err


def test_init_with_files_makes_a_workspace_that_evaluates(sotu, tmp_path):
    (tmp_path / "tools.json").write_text(json.dumps({"pay": "Pay a bill"}))
    (tmp_path / "gold.csv").write_text("Query,Tool\npay it,pay\n")
    sotu("init", "--catalog", "gold.csv", status=2)
    assert not (tmp_path / "sotu.toml").exists()
    sotu("init", "--catalog", "tools.json", "--gold", "gold.csv")
    assert sotu("eval", "--json").json["by_k"]["15"]["recall"] == 1
    assert (tmp_path / "latest.json").exists()


def test_the_python_api_is_these_names_and_loads_them_on_use():
    assert sotu_tui.__all__ == [
        "InputError",
        "Recorder",
        "discover_tools",
        "evaluate",
        "load_catalog",
        "load_gold",
        "open_memory",
        "open_workspace",
    ]
    assert all(callable(getattr(sotu_tui, name)) for name in sotu_tui.__all__)
    probe = "import sys, sotu_tui; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "pydantic", "textual"} & set(loaded.split())


def test_a_deleted_current_folder_gets_a_message(sotu, tmp_path, monkeypatch):
    gone = tmp_path / "gone"
    gone.mkdir()
    monkeypatch.chdir(gone)
    gone.rmdir()
    assert "has been deleted" in sotu("init", tmp_path / "new", cwd=None, status=2).err
