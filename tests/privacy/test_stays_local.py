"""No command, nor any library under it, opens a connection or leaves a file that the manual does not name."""

import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
from functools import cache

import pytest

from sotu_tui.cli.main import COMMANDS
from tests.support.embedding import tiny_model
from tests.support.terminal import QUIT, terminal

# Python tells an audit hook of every use of a socket, in the command and in the processes that it starts.
HOOK = """
import os, sys

def note(event, arguments):
    is_network = event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple)
    if is_network or event in ("socket.getaddrinfo", "socket.gethostbyname"):
        with open(os.environ["SOCKET_LOG"], "a") as log:
            print("AF_INET", event, arguments, file=log)

sys.addaudithook(note)
"""
DEFAULT_COMMANDS = """
discover 'refund the last invoice'
eval --out before.json
eval
compare before.json evals/tool-discovery/latest.json
failures
fix inventory-003
tune
levers
catalog export
calibrate
catalog list
catalog lint
catalog diff before.json
catalog rename old_name search_invoices
trust
memory search pipelines
memory eval
memory analyze
memory profile
tasks bench
runs list
logs diagnose
feedback summary
"""
HYBRID_COMMANDS = ("discover invoice --ranker hybrid", "memory search python --ranker hybrid")
_EXPECTED_AT_HOME = re.compile(r"data/sotu/demo[^/]*/.*|state/sotu/places/\w+\.json|cache/sotu/vectors-v1/.*")


@cache
def can_trace():
    """Native libraries go round Python's hook; strace sees them too, where the system allows it."""
    return (
        bool(shutil.which("strace")) and not subprocess.run(["strace", "-o", os.devnull, "true"]).returncode
    )


@pytest.fixture
def watched(tmp_path, private_home, monkeypatch):
    """Runs a command, and gives its connections so far. Switches that a user has not set are removed."""
    hooks, log, folder = tmp_path / "hooks", tmp_path / "sockets.log", tmp_path / "workspace"
    for made in (hooks, folder, private_home / "tmp"):
        made.mkdir()
    log.touch()
    (hooks / "sitecustomize.py").write_text(HOOK)
    monkeypatch.setenv("PYTHONPATH", str(hooks), prepend=os.pathsep)
    monkeypatch.setenv("SOCKET_LOG", str(log))
    monkeypatch.setenv("TMPDIR", str(private_home / "tmp"))
    for name in list(os.environ):
        if name.startswith(("ORT_", "HF_", "DO_NOT_TRACK")) or name == "CI":
            monkeypatch.delenv(name)

    def run(line, status=0):
        tracer = ["strace", "-f", "--seccomp-bpf", "-qq", "-e", "trace=connect,sendto", "-A", "-o", log]
        command = [*(tracer if can_trace() else []), sys.executable, "-m", "sotu_tui", *shlex.split(line)]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, stdin=subprocess.DEVNULL)
        assert status in (None, done.returncode), f"{line}: {done.stderr}"

    run.folder = folder
    run.connections = lambda: [line for line in log.read_text().splitlines() if "AF_INET" in line]
    run.strays = lambda: [
        name
        for path in private_home.rglob("*")
        if path.is_file() and not _EXPECTED_AT_HOME.fullmatch(name := str(path.relative_to(private_home)))
    ]
    return run


def test_the_default_commands_stay_local(watched):
    lines = ["init .", *DEFAULT_COMMANDS.strip().splitlines()]
    assert {line.split()[0] for line in lines} == set(COMMANDS) - {"open"}, "Add the new command here"
    for line in lines:
        watched(line)
    assert (watched.connections(), watched.strays()) == ([], [])


def test_hybrid_with_a_local_model_stays_local(watched, tmp_path):
    watched("init .")
    with (watched.folder / "sotu.toml").open("a") as settings:
        settings.write(f'\n[semantic]\nmodel = "{tiny_model(tmp_path / "model")}"\n')
    for line in HYBRID_COMMANDS:
        watched(line)
    assert (watched.connections(), watched.strays()) == ([], [])


def test_the_workbench_stays_local(watched):
    with terminal(cwd=watched.folder) as shown:
        shown.wait_for("fictitious demo")
        shown.send("refund the last invoice")
        shown.wait_for("Why refund_invoice")
        shown.send(QUIT)
        assert shown.exit_status() == 0
    assert (watched.connections(), watched.strays()) == ([], [])


def test_the_watch_sees_a_connection_and_a_stray_file(watched, private_home):
    with socket.socket() as ours:  # bound and not listening, so the call is refused at once
        ours.bind(("127.0.0.1", 0))
        watched(f"discover invoice --retriever http://127.0.0.1:{ours.getsockname()[1]}", status=None)
    (private_home / "device-id").touch()
    assert watched.connections() and watched.strays() == ["device-id"]
