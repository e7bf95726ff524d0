"""Background work. Of the reads in a slot only the newest is answered; every write is done, in order."""

import contextvars
import threading
import time
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any

from sotu_tui.basics import Progress
from sotu_tui.files.wording import counted, listed
from sotu_tui.files.writing import lock_timeout

_PROGRESS_SECONDS = 0.1
_SLOW_WRITE_SECONDS = 0.4
_READING_SECONDS = 1.0  # a message that the workbench showed for less was not read

Post = Callable[[Callable[[], object]], None]  # runs a function on the interface's thread


class Cancelled(BaseException):
    """Raised from the progress callback, to stop work that nobody waits for."""


@dataclass(eq=False)
class Job:
    work: Callable[[Progress], Any]
    done: Callable[[Any], object]
    failed: Callable[[Exception], object]
    label: str = ""  # work with a label shows its progress, and a user can cancel it
    cancelled: Callable[[], object] | None = None
    loads: str = ""  # the screen that is empty without it; no stray Esc may cancel that
    steps: tuple[int, int] | None = None
    started: float = 0.0


def _ignore(_: object) -> None:
    """The end of work that nobody waits for."""


@dataclass(eq=False)
class Write:
    what: str  # follows "save", as in "the note on case 7"
    work: Callable[[], Any]
    done: Callable[[Any], object]
    failed: Callable[[Exception], object]
    is_slow: bool = False
    error: Exception | None = None
    ended: threading.Event = field(default_factory=threading.Event)


class Writes:
    """Writes run one at a time, in the order asked. None is cancelled, and none gives up on a lock."""

    def __init__(self, post: Post) -> None:
        self.pending: list[Write] = []
        self._post = post
        self._failures: list[tuple[float, Write]] = []

    @property
    def waiting(self) -> str:
        """What to tell the user while a lock or a slow disk holds the writes up."""
        is_slow = any(write.is_slow for write in self.pending)
        return f"Waiting to save {counted(len(self.pending), 'change')}" if is_slow else ""

    def add(self, write: Write) -> None:
        previous = self.pending[-1] if self.pending else None
        self.pending.append(write)
        threading.Thread(
            target=contextvars.copy_context().run, args=(self._run, write, previous), daemon=True
        ).start()

    def finish(self, say: Callable[[str], object]) -> bool:
        """Once the workbench has closed: wait for what is left, and name what was not saved."""
        try:
            if self.pending and not self.pending[-1].ended.wait(_SLOW_WRITE_SECONDS):
                left = listed([write.what for write in self.pending if not write.ended.is_set()])
                say(f"Waiting to save {left}. Ctrl+C quits without saving.")
                self.pending[-1].ended.wait()
        except KeyboardInterrupt:
            pass
        unread = [write for shown, write in self._failures if time.monotonic() - shown < _READING_SECONDS]
        lost = [write for write in (*unread, *self.pending) if write.error or not write.ended.is_set()]
        for write in lost:
            say(f"Did not save {write.what}. {write.error or ''}".rstrip())
        return not lost

    def _run(self, write: Write, previous: Write | None) -> None:
        timer = threading.Timer(_SLOW_WRITE_SECONDS, self._post, [lambda: setattr(write, "is_slow", True)])
        timer.start()
        if previous:
            previous.ended.wait()
        lock_timeout.set(-1)
        outcome = None
        try:
            outcome = write.work()
        except Exception as error:
            write.error = error
        timer.cancel()
        self._post(lambda: self._deliver(write, outcome))
        write.ended.set()

    def _deliver(self, write: Write, outcome: object) -> None:
        self.pending.remove(write)
        if write.error is None:
            write.done(outcome)
        else:
            self._failures.append((time.monotonic(), write))
            write.failed(write.error)


class Jobs:
    """A slot runs one job at a time; of the jobs that arrive meanwhile, only the last is kept.

    Threads are daemons, so a retriever that hangs cannot keep the workbench from closing.
    """

    def __init__(self, post: Post, changed: Callable[[], None]) -> None:
        self.writes = Writes(post)
        self._post = post
        self._changed = changed
        self._wanted: dict[Hashable, Job] = {}
        self._running: dict[Hashable, threading.Thread] = {}
        self._allowed = threading.Event()

    def allow(self) -> None:
        """Work waits for this, so that it does not hold up the first frame."""
        self._allowed.set()

    @property
    def idle(self) -> bool:
        return not self._running and not self.writes.pending

    @property
    def labelled(self) -> list[Job]:
        return [job for job in self._wanted.values() if job.label]

    def is_busy(self, slot: Hashable) -> bool:
        return slot in self._wanted

    def start(self, slot: Hashable, job: Job) -> None:
        job.started = time.monotonic()
        self._wanted[slot] = job
        if slot not in self._running:
            self._launch(slot, job)

    def cancel(self, slot: Hashable) -> None:
        self._wanted.pop(slot, None)

    def cancel_newest(self, among: Iterable[Job]) -> Job:
        newest = max(among, key=lambda job: job.started)
        self._wanted = {slot: job for slot, job in self._wanted.items() if job is not newest}
        if newest.cancelled:
            newest.cancelled()
        return newest

    def cancel_all(self) -> None:
        self._wanted.clear()

    def wind_down(self, seconds: float) -> None:
        """Before Python exits: it aborts if it has to end a thread that is inside compiled code."""
        self.cancel_all()
        deadline = time.monotonic() + seconds
        for thread in self._running.values() if self._allowed.is_set() else ():
            thread.join(max(0, deadline - time.monotonic()))

    def _launch(self, slot: Hashable, job: Job) -> None:
        self._running[slot] = thread = threading.Thread(
            target=contextvars.copy_context().run, args=(self._run, slot, job), daemon=True
        )
        thread.start()

    def _run(self, slot: Hashable, job: Job) -> None:
        reported = 0.0

        def progress(done: int, total: int) -> None:
            nonlocal reported
            if self._wanted.get(slot) is not job:
                raise Cancelled
            job.steps = (done, total)
            if job.label and time.monotonic() - reported > _PROGRESS_SECONDS:
                reported = time.monotonic()
                self._post(self._changed)

        deliver: Callable[[Any], object]
        outcome: Any
        self._allowed.wait()
        try:
            deliver, outcome = job.done, job.work(progress)
        except Cancelled:
            deliver, outcome = _ignore, None
        except Exception as error:
            deliver, outcome = job.failed, error
        self._post(lambda: self._finish(slot, job, lambda: deliver(outcome)))

    def _finish(self, slot: Hashable, job: Job, deliver: Callable[[], object]) -> None:
        del self._running[slot]
        wanted = self._wanted.get(slot)
        if wanted is job:
            del self._wanted[slot]
            deliver()
        elif wanted is not None:
            self._launch(slot, wanted)
