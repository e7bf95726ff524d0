import os
import shlex
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from sotu_tui.errors import InputError
from sotu_tui.retrievers.base import Request, Turn
from sotu_tui.retrievers.settings import RetrieverSettings
from sotu_tui.retrievers.specs import open_outside
from tests.support.processes import eventually, is_running

PROGRAM = """
import json, os, signal, subprocess, sys, time
from pathlib import Path

def search(query, **options):
    if query == "hang":
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        children = [subprocess.Popen(["sleep", "600"], start_new_session=leaves) for leaves in (False, True)]
        Path("pids.tmp").write_text(" ".join(str(pid) for pid in [os.getpid(), *(c.pid for c in children)]))
        Path("pids.tmp").rename("pids")
        time.sleep(600)
    if query == "crash" or (query == "crash once" and not Path("crashed").exists()):
        Path("crashed").touch()
        print("RuntimeError: the index is gone", file=sys.stderr)
        os._exit(3)
    if query == "noise":
        print("[INFO] searching")
        print('{"level": "info", "terms": []}')
        os.write(1, b"\\xff\\x1b[2J\\n")
        sys.stderr.write("x" * 500_000)
    special = {"rubbish": [1, 2], "echo": [json.dumps(options)], "pid": [str(os.getpid())]}
    return ["x" * 17_000_000] if query == "huge" else special.get(query, [query[:20]])

if __name__ == "__main__":
    for line in sys.stdin:
        request = json.loads(line)
        reply = json.dumps(search(**request)) + "\\n"
        sys.stdout.write(reply * (2 if request["query"] == "twice" else 1))
"""
COMMAND = f"cmd:{shlex.quote(sys.executable)} -S own.py"
both_kinds = pytest.mark.parametrize("spec", [COMMAND, "python:own.py:search"], ids=["cmd", "python"])


@pytest.fixture
def start(tmp_path):
    (tmp_path / "own.py").write_text(PROGRAM)
    opened = []

    def open_it(spec, notify=print, **settings):
        opened.append(
            open_outside(RetrieverSettings(spec=spec, **settings), base_dir=tmp_path, notify=notify)
        )
        return opened[-1]

    yield open_it
    for retriever in opened:
        retriever.close()


def ask(retriever, query):
    return retriever.rank(Request(query, 5))


@both_kinds
def test_one_process_answers_every_request_through_noise_and_rubbish(spec, start):
    notices = []
    retriever = start(spec, notices.append)
    (pid,) = ask(retriever, "pid").names
    echoed = retriever.rank(Request("echo", 3, "analyzer", (Turn("user", "hi"),)))
    assert echoed.names == ['{"k": 3, "mode": "analyzer", "history": [{"role": "user", "content": "hi"}]}']
    for query in ("noise", "سلام\u2028\n$(x)", "é" * 100_000, "noise"):
        assert ask(retriever, query).names == [query[:20]]
    assert "Candidate 1 of the reply is 1" in ask(retriever, "rubbish").error
    assert ask(retriever, "pid").names == [pid]
    assert len(notices) == (spec == COMMAND)
    retriever.close()
    assert not is_running(pid)


@both_kinds
def test_a_crash_is_retried_then_reported_and_the_next_query_is_answered(spec, start):
    retriever = start(spec)
    assert ask(retriever, "crash once").names == ["crash once"]
    assert (
        ask(retriever, "crash").error == "The program exited with status 3: RuntimeError: the index is gone"
    )
    assert ask(retriever, "next").names == ["next"]


def test_one_that_has_gone_for_good_stops_the_run(start, tmp_path):
    retriever = start(COMMAND, retries=0)
    assert ask(retriever, "first").names == ["first"]
    (tmp_path / "own.py").unlink()
    assert all(ask(retriever, "crash").error for _ in range(9))
    with pytest.raises(InputError, match="has stopped answering"):
        ask(retriever, "next")


def test_a_hang_times_out_and_leaves_no_descendant(start, tmp_path):
    retriever = start(COMMAND, timeout=1.5)
    assert ask(retriever, "hang").error == "No reply within the timeout of 1.5 s"
    assert not any(map(is_running, (tmp_path / "pids").read_text().split()))
    assert ask(retriever, "next").names == ["next"]


def test_closing_ends_a_call_in_flight_while_another_copy_answers(start, tmp_path):
    retriever = start(COMMAND, timeout=600, concurrency=2)
    with ThreadPoolExecutor() as pool:
        hanging = pool.submit(ask, retriever, "hang")
        assert eventually((tmp_path / "pids").exists)
        assert ask(retriever, "other").names == ["other"]
        retriever.close()
        assert hanging.result(20).error
    assert not any(map(is_running, (tmp_path / "pids").read_text().split()))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP, signal.SIGTERM, signal.SIGKILL])
def test_however_sotu_ends_nothing_is_left(number, start, tmp_path):
    command = [sys.executable, "-m", "sotu_tui", "discover", "hang", "--retriever", COMMAND]
    process = subprocess.Popen(
        command,
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: [signal.signal(each, signal.SIG_DFL) for each in (signal.SIGINT, signal.SIGHUP)],
    )
    assert eventually((tmp_path / "pids").exists, 60)
    os.killpg(process.pid, number)
    assert b"Traceback" not in process.communicate(timeout=60)[1]
    assert eventually(lambda: not any(map(is_running, (tmp_path / "pids").read_text().split())))


def test_a_reply_past_the_limit_is_refused(start):
    retriever = start(COMMAND)
    assert ask(retriever, "huge").error == "The reply is over the limit of 16 MB"
    assert ask(retriever, "next").names == ["next"]


def test_a_second_reply_is_never_taken_for_the_next_querys(start):
    retriever = start(COMMAND)
    ask(retriever, "twice")
    with pytest.raises(InputError, match="more than one reply"):
        ask(retriever, "next")


def test_endless_noise_cannot_outlast_the_timeout(start):
    error = ask(start("cmd:sh -c 'read request; yes working'", timeout=0.2), "q").error
    assert "timeout of 0.2 s; it last printed 'working'" in error


def test_loading_does_not_count_against_the_timeout(start):
    slow = """cmd:sh -c 'sleep 1; while read request; do echo [\\"a\\"]; done'"""
    assert ask(start(slow, timeout=0.5), "q").names == ["a"]
    with pytest.raises(InputError, match="start_timeout"):
        ask(start(slow, start_timeout=0.1), "q")


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("cmd:no-such-program", "Cannot start no-such-program"),
        ("cmd:sh -c 'echo no index >&2; exit 4'", "status 4: no index"),
        ("cmd:sh 'own", "unclosed quote"),
        ("cmd:", "empty"),
        ("cmd:true --api-key ***", "recorded without its credential"),
        ("python:own:serch", "Did you mean 'search'?"),
        ("python:gone.py:search", "no Python file gone.py"),
        ("python:gone:search", "No module named 'gone'"),
        ("python:own.py", "names no function"),
        ("own.py", "not a known kind"),
    ],
)
def test_one_that_cannot_start_is_bad_input(spec, message, start):
    with pytest.raises(InputError) as refusal:
        ask(start(spec), "q")
    assert message in str(refusal.value)


def test_a_print_never_reaches_the_json(sotu, start):
    finished = sotu("discover", "noise", "--retriever", "python:own.py:search", "--json")
    assert [candidate["name"] for candidate in finished.json["candidates"]] == ["noise"]
    assert "\x1b" not in finished.err
