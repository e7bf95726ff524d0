"""One supervised program, written to and read from a line at a time, never past a deadline."""

import fcntl
import os
import select
import signal
import subprocess
import termios
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from sotu_tui.errors import InputError
from sotu_tui.files.limits import MAX_REPLY_BYTES
from sotu_tui.files.wording import shortened
from sotu_tui.retrievers.replies import CallFailed
from sotu_tui.retrievers.supervisor import supervised

_CHUNK = 1 << 16
_KEPT_OF_STDERR = 1 << 14
_LONGEST_QUOTE = 300
_SECONDS_TO_EXIT = 0.3


class Exited(Exception):
    """The program closed its output."""


class Program:
    """For one thread at a time, but `interrupt` may come from any."""

    def __init__(self, arguments: tuple[str, ...], folder: Path, environment: Mapping[str, str]) -> None:
        # Our copy of the reading end shows whether the program has taken what we wrote.
        self._their_input, self._input = os.pipe()
        try:
            self._process = subprocess.Popen(
                supervised(arguments),
                cwd=folder,
                env=os.environ | environment,
                stdin=self._their_input,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
            )
        except OSError as error:
            os.close(self._input)
            os.close(self._their_input)
            raise InputError(f"Cannot start the program in {folder}: {error.strerror}") from None
        assert self._process.stdout is not None
        self._output = self._process.stdout
        os.set_blocking(self._input, False)
        self._unsent = b""
        self._unread = bytearray()
        self._stderr = b""
        self._stderr_reader = threading.Thread(target=self._keep_end_of_stderr, daemon=True)
        self._stderr_reader.start()

    @property
    def has_taken_input(self) -> bool:
        return not self._unsent and not any(fcntl.ioctl(self._their_input, termios.FIONREAD, bytes(4)))

    def write(self, line: bytes) -> None:
        """The line is sent while `read_line` waits, so that a full pipe cannot block us."""
        self._unsent += line

    def read_line(self, deadline: float) -> bytes | None:
        """The next line, or None when `deadline`, on the monotonic clock, comes first."""
        searched = 0
        while (end := self._unread.find(b"\n", searched)) < 0:
            searched = len(self._unread)
            if searched > MAX_REPLY_BYTES:
                raise CallFailed(f"The reply is over the limit of {MAX_REPLY_BYTES >> 20} MB")
            if not self._exchange(deadline):
                return None
        line = bytes(self._unread[:end])
        del self._unread[: end + 1]
        return line

    def interrupt(self) -> None:
        self._process.terminate()

    def stop(self, *, gently: bool = False) -> None:
        """End it and its descendants. `gently` first lets it see the end of its input, and finish."""
        if self._output.closed:
            return
        os.close(self._input)
        os.close(self._their_input)
        self._output.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_SECONDS_TO_EXIT if gently else 0)
        self._process.terminate()
        self._process.wait()
        self._stderr_reader.join(1)

    @property
    def status(self) -> int | None:
        return self._process.returncode

    def how_it_ended(self) -> str:
        status = self._process.returncode
        if status - 128 in signal.valid_signals():
            return f"was ended by a signal ({signal.strsignal(status - 128)})"
        return f"exited with status {status}"

    def last_words(self) -> str:
        return last_complaint(self._stderr)

    def _exchange(self, deadline: float) -> bool:
        poller = select.poll()
        poller.register(self._output, select.POLLIN)
        if self._unsent:
            poller.register(self._input, select.POLLOUT)
        ready = dict(poller.poll(max(0, deadline - time.monotonic()) * 1000))
        if self._input in ready:
            with suppress(BlockingIOError):
                self._unsent = self._unsent[os.write(self._input, self._unsent) :]
        if self._output.fileno() in ready:
            data = os.read(self._output.fileno(), _CHUNK)
            if not data and not self._unread:
                raise Exited
            self._unread += data or b"\n"
        return bool(ready)

    def _keep_end_of_stderr(self) -> None:
        assert self._process.stderr is not None
        with self._process.stderr as stream:
            while data := os.read(stream.fileno(), _CHUNK):
                self._stderr = (self._stderr + data)[-_KEPT_OF_STDERR:]


def last_complaint(stderr: bytes) -> str:
    """The last line that names an error, else the last line: runtimes print a stack before or after it."""
    lines = [line.strip() for line in stderr.decode(errors="replace").splitlines() if line.strip()]
    named = [line for line in lines[-20:] if "Error" in line or line.startswith(("panic", "error"))]
    line = (named or lines or [""])[-1]
    return shortened(line, _LONGEST_QUOTE)
