import threading
from dataclasses import replace

import pytest

from sotu_tui.errors import InputError
from sotu_tui.retrievers.base import Request
from sotu_tui.subjects import Subject
from sotu_tui.workspace.locate import open_workspace, with_ranker
from sotu_tui.workspace.pool import RetrieverPool
from sotu_tui.workspace.settings import with_value
from sotu_tui.workspace.workspace import Sources
from tests.support.processes import eventually, is_running
from tests.support.workbench import small_workspace

ANSWERS_WITH_ITS_PID = """
import os, pathlib, time

def rank(query):
    asked = pathlib.Path(__file__).with_name("asked")
    if query == "slow at first" and not asked.exists():
        asked.touch()
        time.sleep(600)
    return [str(os.getpid())]
"""


@pytest.fixture
def pool():
    pool = RetrieverPool()
    yield pool
    pool.close()


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "own.py").write_text(ANSWERS_WITH_ITS_PID)
    return open_workspace(
        Sources(workspace=small_workspace(tmp_path), retriever=f"python:{tmp_path}/own.py:rank")
    )


def pid_of(handle, query="pets"):
    (pid,) = handle.rank(Request(query, 1)).names
    return pid


def has_ended(pid):
    return eventually(lambda: not is_running(pid), 5)


def test_users_share_one_program_and_cannot_close_it(pool, workspace):
    with pool.get(workspace, Subject.TOOLS) as handle:
        pid = pid_of(handle)
    assert pid_of(pool.get(replace(workspace), Subject.TOOLS)) == pid_of(handle) == pid
    pool.close()
    assert has_ended(pid)


@pytest.mark.parametrize("changed", ["own.py", "tools.json", "settings"])
def test_a_replaced_retriever_ends_and_its_handle_reaches_the_new_one(pool, workspace, changed):
    handle = pool.get(workspace, Subject.TOOLS)
    first = pid_of(handle)
    if changed == "settings":
        workspace = replace(workspace, settings=with_value(workspace.settings, "retriever.timeout", 60))
    else:
        (workspace.root / changed).write_text((workspace.root / changed).read_text() + "\n")
    assert pool.get(workspace, Subject.TOOLS) is handle
    assert has_ended(first) and pid_of(handle) != first


def test_a_call_that_a_restart_cuts_short_is_made_again(pool, workspace):
    handle, answers = pool.get(workspace, Subject.TOOLS), []
    first = pid_of(handle)
    asking = threading.Thread(target=lambda: answers.append(pid_of(handle, "slow at first")))
    asking.start()
    assert eventually((workspace.root / "asked").exists)
    pool.restart(Subject.TOOLS)
    asking.join()
    assert has_ended(first) and answers == [pid_of(handle)] != [first]


def test_the_last_good_retriever_stays_when_a_file_is_broken(pool, workspace):
    handle = pool.get(workspace, Subject.TOOLS)
    pid = pid_of(handle)
    (workspace.root / "tools.json").write_text("{")
    with pytest.raises(InputError):
        pool.get(workspace, Subject.TOOLS)
    assert pid_of(handle) == pid


def test_a_released_handle_starts_nothing_again(pool, workspace):
    handle = pool.get(workspace, Subject.TOOLS)
    pid = pid_of(handle)
    pool.release(handle)
    assert has_ended(pid) and "closed" in handle.rank(Request("pets", 1)).error
    assert pid_of(pool.get(workspace, Subject.TOOLS)) != pid


def test_a_replay_under_another_ranker_leaves_the_workspaces_own(pool, tmp_path):
    workspace = open_workspace(Sources(workspace=small_workspace(tmp_path)))
    own = pool.get(workspace, Subject.TOOLS)
    replaying = pool.get(with_ranker(workspace, Subject.TOOLS, "core-first"), Subject.TOOLS)
    assert (own.ranker, replaying.ranker) == ("score-first", "core-first")


def test_a_change_to_a_module_that_the_retriever_imports_restarts_it(pool, tmp_path, monkeypatch):
    (tmp_path / "shop").mkdir()
    (tmp_path / "own.py").write_text("import json\nfrom shop import rank\n")
    (tmp_path / "shop/__init__.py").write_text(
        "def rank(query):\n    from .names import BEST\n    return BEST\n"
    )
    monkeypatch.chdir(tmp_path)
    workspace = open_workspace(Sources(retriever="python:own.py:rank"))
    for name in ("old_tool", "newer_tool"):
        (tmp_path / "shop/names.py").write_text(f"BEST = [{name!r}]")
        assert pool.get(workspace, Subject.TOOLS).rank(Request("q", 1)).names == [name]
