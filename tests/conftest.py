import json
import os
import subprocess
import sys
from dataclasses import dataclass

import pytest

from sotu_tui.files.decoding import name_encoding
from sotu_tui.files.guard import Guard, install


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """No test reads or writes the real user's folders, keys or terminal settings."""
    home = tmp_path_factory.mktemp("home")
    for name in ("DATA", "CONFIG", "STATE", "CACHE"):
        monkeypatch.setenv(f"XDG_{name}_HOME", str(home / name.lower()))
    monkeypatch.setenv("HOME", str(home))
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "GEMINI_", "GOOGLE_", "SOTU_", "TMUX", "NO_COLOR", "FORCE_COLOR")):
            monkeypatch.delenv(name)
    name_encoding(None, by="flag")
    name_encoding(None, by="setting")
    return home


@pytest.fixture(autouse=True)
def no_workspace_open():
    install(Guard())


@dataclass
class Finished:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.out, self.err
        return json.loads(self.out)


@pytest.fixture
def sotu(tmp_path):
    """Run the real command in `tmp_path`: `sotu("discover", "q", "--json").json`.

    It checks the exit status (`status=2` for bad input, `None` for any) and that no traceback was printed.
    """

    def run(*arguments, status=0, cwd=tmp_path, env=None, stdin=""):
        process = subprocess.run(
            [sys.executable, "-m", "sotu_tui", *map(str, arguments)],
            cwd=cwd,
            env=os.environ | (env or {}),
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )
        assert "Traceback" not in process.stderr, process.stderr
        assert status in (None, process.returncode), process.stdout + process.stderr
        return Finished(process.returncode, process.stdout, process.stderr)

    return run
