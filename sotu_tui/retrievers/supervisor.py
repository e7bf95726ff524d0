"""Runs a user's program, and ends it and all its descendants when it exits, or when sotu does.

Run as a script, `supervisor.py PARENT_PID LONGEST_LINE PROGRAM ARGS`, with the standard library alone.
Watching the parent from outside covers what no handler in sotu could: a lost connection, a crash, `kill -9`.
"""

import ctypes
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

CANNOT_START = 127
LINE_TOO_LONG = "sotu stopped it: a line of its output is too long"

_PR_SET_CHILD_SUBREAPER = 36
_GRACE_SECONDS = 0.5
_WATCH_SECONDS = 0.1


def supervised(arguments: tuple[str, ...], *, longest_line: int = 0) -> list[str]:
    """The command line that runs a program under a supervisor, as a child of this process.

    `longest_line`, in bytes, protects a reader of the program's output that has no limit of its own.
    """
    return [sys.executable, "-I", "-S", __file__, str(os.getpid()), str(longest_line), *arguments]


def _supervise(parent: int, longest_line: int, arguments: list[str]) -> int:
    stopping = threading.Event()
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())
    if sys.platform == "linux":  # adopt the descendants that leave the process group
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        program = subprocess.Popen(
            arguments, process_group=0, stdout=subprocess.PIPE if longest_line else None
        )
    except OSError as error:
        print(f"Cannot start {arguments[0]}: {error.strerror}", file=sys.stderr)
        return CANNOT_START
    os.close(0)
    relay = threading.Thread(target=_relay, args=(program.stdout, longest_line, stopping), daemon=True)
    relay.start()
    waiter = threading.Thread(target=program.wait)
    waiter.start()
    while waiter.is_alive() and not stopping.is_set() and os.getppid() == parent:
        waiter.join(_WATCH_SECONDS)
    for number in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(program.pid, number)
        waiter.join(_GRACE_SECONDS)
    _end_adopted()
    relay.join(_GRACE_SECONDS)
    status = program.wait()
    return status if status >= 0 else 128 - status


def _relay(output: IO[bytes] | None, longest_line: int, stopping: threading.Event) -> None:
    """Pass the program's output on, if it is piped here, and then close ours so that its end is seen."""
    with suppress(OSError), open(1, "wb") as ours:
        while output and (line := output.readline(longest_line + 1)):
            if len(line) > longest_line:
                print(f"\n{LINE_TOO_LONG}", file=sys.stderr, flush=True)
                stopping.set()
                return
            ours.write(line)
            ours.flush()


def _end_adopted() -> None:
    """Each one that ends hands its own children to us, so go on until there is none."""
    deadline = time.monotonic() + 2
    while (children := _children()) and time.monotonic() < deadline:
        for child in children:
            with suppress(ProcessLookupError, PermissionError, ChildProcessError):
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)


def _children() -> list[int]:
    children = []
    for stat in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, IndexError):
            if int((stat / "stat").read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                children.append(int(stat.name))
    return children


if __name__ == "__main__":
    sys.exit(_supervise(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3:]))
