"""What a view model needs from its screen, with no Textual, and another process that holds a lock."""

import subprocess
import sys
from contextlib import contextmanager

from sotu_tui.errors import InputError
from sotu_tui.workspace.locate import open_workspace
from sotu_tui.workspace.workspace import Sources


class FakeScreen:
    """Nothing runs until `read` or `settle`, so a test decides how far the keys get ahead of the disk."""

    def __init__(self, folder):
        self.workspace = open_workspace(Sources(workspace=folder))
        self.reads, self.writes, self.messages = {}, [], []
        self.say = self.warn = self.complain = lambda message: self.messages.append(str(message))

    def work(self, slot, work, done, *, failed=None, **_):
        self.reads[slot] = (lambda: work(lambda *_: None), done, failed or self.complain)

    def write(self, what, write, done, *, failed=None):
        self.writes.append((write, done, lambda error: (self.complain(error), failed and failed(error))))

    def is_working(self, slot):
        return slot in self.reads

    def cancel_work(self, slot):
        self.reads.pop(slot, None)

    def key_of(self, action, scope=""):
        return action

    def files_changed(self, *, reload=True):
        pass

    def read(self):
        while self.reads:
            _run(*self.reads.pop(next(iter(self.reads))))

    def settle(self):
        self.read()
        while self.writes:
            _run(*self.writes.pop(0))
            self.read()


def _run(work, done, failed):
    try:
        outcome = work()
    except InputError as error:
        failed(error)
    else:
        done(outcome)


@contextmanager
def _held_elsewhere(take, path):
    code = (
        f"import sys, pathlib\npath = pathlib.Path(sys.argv[1])\n{take}\nprint(flush=True)\nsys.stdin.read()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", code, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as other:
        assert other.stdout.readline()
        yield


def file_locked_elsewhere(path):
    return _held_elsewhere(
        "from sotu_tui.files.writing import locked\nheld = locked(path)\nheld.__enter__()", path
    )


def store_locked_elsewhere(path):
    return _held_elsewhere(
        "import sqlite3\nheld = sqlite3.connect(path)\nheld.execute('BEGIN IMMEDIATE')", path
    )
