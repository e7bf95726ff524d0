"""Numbered background work: only the newest request of a slot is ever answered."""

import contextvars
import threading
import time
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Any

from sotu_tui.basics import Progress

_PROGRESS_SECONDS = 0.1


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


class Jobs:
    """A slot runs one job at a time; of the jobs that arrive meanwhile, only the last is kept.

    Threads are daemons, so a retriever that hangs cannot keep the workbench from closing.
    """

    def __init__(self, post: Callable[[Callable[[], object]], None], changed: Callable[[], None]) -> None:
        self._post = post  # runs a function on the interface's thread
        self._changed = changed
        self._wanted: dict[Hashable, Job] = {}
        self._running: set[Hashable] = set()
        self._allowed = threading.Event()

    def allow(self) -> None:
        """Work waits for this, so that it does not hold up the first frame."""
        self._allowed.set()

    @property
    def idle(self) -> bool:
        return not self._running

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

    def _launch(self, slot: Hashable, job: Job) -> None:
        self._running.add(slot)
        threading.Thread(
            target=contextvars.copy_context().run, args=(self._run, slot, job), daemon=True
        ).start()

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
        self._running.discard(slot)
        wanted = self._wanted.get(slot)
        if wanted is job:
            del self._wanted[slot]
            deliver()
        elif wanted is not None:
            self._launch(slot, wanted)
