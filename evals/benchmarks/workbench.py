"""The workbench at a real pty, beside a bare Textual app: first frame, keystrokes, and bytes sent."""

import fcntl
import json
import os
import pty
import select
import struct
import subprocess
import sys
import tempfile
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median, quantiles

from evals.benchmarks.common import print_table, run
from evals.benchmarks.synthetic import synthetic_tools

SIZES = (200, 50_000)
COLUMNS, ROWS = 160, 54
STARTS = 11
QUERIES = ("search the latest news about weather", "create a pull request and get the file list")
QUIET_SECONDS = 0.15
PATIENCE_SECONDS = 40
DOWN, CLEAR = b"\x1b[B", b"\x15"


class Session:
    def __init__(self, descriptor: int, started: float, pid: int) -> None:
        self.pid = pid
        self._descriptor = descriptor
        self._started = started
        self._seen = b""

    def wait_for(self, text: bytes) -> float:
        """Seconds from the start of the process until it wrote `text`."""
        while text not in self._seen:
            if not (chunk := self._read(PATIENCE_SECONDS)):
                raise TimeoutError(f"{text!r} never appeared after {self._seen[-500:]!r}")
            self._seen += chunk
        return time.perf_counter() - self._started

    def press(self, key: bytes) -> tuple[float, int]:
        """Seconds until the last byte of all that the key caused, and how many bytes that was."""
        pressed = time.perf_counter()
        os.write(self._descriptor, key)
        size, last = len(self._read(5)), time.perf_counter()
        while chunk := self._read(QUIET_SECONDS):
            size, last = size + len(chunk), time.perf_counter()
        return last - pressed, size

    def listen(self, seconds: float) -> int:
        """Bytes written until it has been silent for this long."""
        return sum(map(len, iter(lambda: self._read(seconds), b"")))

    def _read(self, seconds: float) -> bytes:
        is_ready = select.select([self._descriptor], [], [], seconds)[0]
        return os.read(self._descriptor, 1 << 16) if is_ready else b""


@contextmanager
def running(*arguments: str) -> Iterator[Session]:
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLUMNS, 0, 0))
    with tempfile.TemporaryDirectory() as home:
        folders = {f"XDG_{name}_HOME": home for name in ("DATA", "CONFIG", "STATE", "CACHE")}
        environment = os.environ | folders | {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
        started = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, *arguments],
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            env=environment,
            cwd=home,
        )
        try:
            yield Session(ours, started, process.pid)
        finally:
            process.kill()
            process.wait()
            os.close(theirs)
            os.close(ours)


def first_frames(commands: list[list[str]]) -> list[float]:
    """Medians, after one start to warm the caches. The programs take turns, to meet the same load."""
    times: list[list[float]] = [[] for _ in commands]
    for _ in range(1 + STARTS):
        for command, seconds in zip(commands, times, strict=True):
            with running(*command) as session:
                seconds.append(session.wait_for(b"Query"))
    return [median(seconds[1:]) for seconds in times]


def measure(size: int, catalog: Path) -> tuple[list[list[str]], list[str]]:
    ours = ["-m", "sotu_tui", "--catalog", str(catalog)]
    bare = [str(Path(__file__).with_name("workbench_peer.py")), str(size)]
    frames = first_frames([ours, bare])
    with running(*ours) as workbench, running(*bare) as peer:
        workbench.wait_for(b"score-first")
        keystrokes: dict[Session, list[tuple[float, int]]] = {workbench: [], peer: []}
        moves = []
        for session in keystrokes:
            session.listen(1)
        for query in QUERIES:
            for key in query.encode():
                for session, results in keystrokes.items():
                    results.append(session.press(bytes([key])))
            moves += [workbench.press(DOWN)[1] for _ in range(15)]
            for session in keystrokes:
                session.press(CLEAR)
        idle = workbench.listen(3)
    times = [[seconds for seconds, _ in results] for results in keystrokes.values()]
    speeds = [
        _row(f"First frame, {size:,} tools", frames),
        _row(f"Keystroke to painted results, {size:,} tools, median", [median(each) for each in times]),
        _row(
            f"Keystroke to painted results, {size:,} tools, 95th percentile",
            [quantiles(each, n=20)[-1] for each in times],
        ),
    ]
    typed = [median(sent for _, sent in results) for results in keystrokes.values()]
    return speeds, [f"{value:,.0f}" for value in (size, *typed, median(moves), max(moves), idle)]


def _row(work: str, seconds: list[float]) -> list[str]:
    return [work, *(f"{each * 1000:,.1f} ms" for each in seconds), f"{seconds[0] / seconds[1]:.2f}"]


def main(data: Path) -> None:
    speeds, traffic = [], []
    with tempfile.TemporaryDirectory() as folder:
        for size in SIZES:
            catalog = Path(folder) / "tools.json"
            catalog.write_text(json.dumps({"tools": synthetic_tools(data, size)}), encoding="utf-8")
            rows, sent = measure(size, catalog)
            speeds += rows
            traffic.append(sent)
    print_table(f"The workbench at a {COLUMNS}×{ROWS} pty", ["Work", "Ours", "Bare Textual", "Ratio"], speeds)
    columns = [
        "Tools",
        "Keystroke",
        "Keystroke, bare Textual",
        "Cursor move",
        "Cursor move, most",
        "Idle for 3 s",
    ]
    print_table("Bytes sent to the terminal, in true colour", columns, traffic)


if __name__ == "__main__":
    run(main, __doc__)
