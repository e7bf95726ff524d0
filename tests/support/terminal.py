"""The real `sotu` at a real pty, read through a terminal emulator."""

import codecs
import fcntl
import os
import pty
import select
import signal
import struct
import subprocess
import sys
import termios
import time
from contextlib import contextmanager

import pyte

F2, F3, DOWN, QUIT = "\x1bOQ", "\x1bOR", "\x1b[B", "\x11"
_PATIENCE_SECONDS = 60


class Terminal:
    def __init__(self, process, descriptor, size):
        self.process = process
        self.received = b""
        self.emulator = pyte.Screen(*size)
        self._stream = pyte.Stream(self.emulator)
        self._decoder = codecs.getincrementaldecoder("utf-8")()
        self._descriptor = descriptor

    @property
    def screen(self):
        rows = (self.emulator.buffer[y] for y in range(self.emulator.lines))
        return "\n".join("".join(row[x].data for x in range(self.emulator.columns)) for row in rows)

    def send(self, keys):
        os.write(self._descriptor, keys.encode())

    def wait_for(self, text):
        self.until(lambda: text in self.screen)

    def until(self, condition):
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not condition():
            assert time.monotonic() < deadline, self.screen
            self.read(0.05)

    def bytes_until_quiet(self, seconds=0.3):
        return sum(map(len, iter(lambda: self.read(seconds), b"")))

    def exit_status(self):
        self.until(lambda: self.process.poll() is not None)
        self.bytes_until_quiet(0)
        return self.process.returncode

    def resize(self, columns, rows):
        self.emulator.resize(rows, columns)
        _set_size(self._descriptor, columns, rows)
        self.process.send_signal(signal.SIGWINCH)

    def read(self, seconds):
        if not select.select([self._descriptor], [], [], seconds)[0]:
            return b""
        chunk = os.read(self._descriptor, 1 << 16)
        self.received += chunk
        # pyte drops whatever follows a half-space in the same read.
        self._stream.feed(self._decoder.decode(chunk).replace("\u200c", ""))
        return chunk


def _set_size(descriptor, columns, rows):
    fcntl.ioctl(descriptor, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))


@contextmanager
def terminal(*arguments, cwd, size=(120, 36), env=None, program=("-m", "sotu_tui")):
    ours, theirs = pty.openpty()
    _set_size(theirs, *size)
    unset = ("COLORTERM", "COLUMNS", "LINES", "LC_ALL", "LC_CTYPE")
    environment = {name: value for name, value in os.environ.items() if name not in unset}
    process = subprocess.Popen(
        [sys.executable, *program, *map(str, arguments)],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        cwd=cwd,
        env=environment | {"TERM": "xterm-256color", "LANG": "C.UTF-8"} | (env or {}),
    )
    try:
        yield Terminal(process, ours, size)
    finally:
        process.kill()
        process.wait()
        os.close(theirs)
        os.close(ours)
