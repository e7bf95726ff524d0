"""Runs a user's program, and ends it and all its descendants when it exits, or when sotu does.

Run as a script, `supervisor.py PARENT_PID PROGRAM ARGS`, with the standard library alone. Watching the
parent from outside covers what no handler in sotu could: a dropped connection, a crash, `kill -9`.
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

CANNOT_START = 127

_PR_SET_CHILD_SUBREAPER = 36
_GRACE_SECONDS = 0.5
_WATCH_SECONDS = 0.1


def supervised(arguments: tuple[str, ...]) -> list[str]:
    """The command line that runs a program under a supervisor, as a child of this process."""
    return [sys.executable, "-I", "-S", __file__, str(os.getpid()), *arguments]


def _supervise(parent: int, arguments: list[str]) -> int:
    stopping = threading.Event()
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())
    if sys.platform == "linux":  # adopt the descendants that leave the process group
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        program = subprocess.Popen(arguments, process_group=0)
    except OSError as error:
        print(f"Cannot start {arguments[0]}: {error.strerror}", file=sys.stderr)
        return CANNOT_START
    os.close(0)
    os.close(1)
    waiter = threading.Thread(target=program.wait)
    waiter.start()
    while waiter.is_alive() and not stopping.is_set() and os.getppid() == parent:
        waiter.join(_WATCH_SECONDS)
    for number in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(program.pid, number)
        waiter.join(_GRACE_SECONDS)
    _end_adopted()
    status = program.wait()
    return status if status >= 0 else 128 - status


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
    sys.exit(_supervise(int(sys.argv[1]), sys.argv[2:]))
