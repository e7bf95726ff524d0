import errno
import os
import stat
import subprocess
import sys

import pytest

from sotu_tui.errors import InputError
from sotu_tui.files.roles import Role
from sotu_tui.files.writing import append_line, write_atomic

COUNT_UP = """
import sys
from pathlib import Path
from sotu_tui.files.roles import Role
from sotu_tui.files.writing import locked, write_atomic
path = Path(sys.argv[1])
for _ in range(60):
    with locked(path):
        write_atomic(path, str(int(path.read_text()) + 1), Role.GOLD)
"""


def test_writers_take_turns_and_leave_no_litter(tmp_path):
    path = tmp_path / "count"
    path.write_text("0")
    writers = [subprocess.Popen([sys.executable, "-c", COUNT_UP, path]) for _ in range(4)]
    assert [writer.wait() for writer in writers] == [0] * 4
    assert path.read_text() == "240"
    assert list(tmp_path.iterdir()) == [path]


def test_permissions_and_links_survive_and_private_files_are_the_owners(tmp_path):
    real, link, private = tmp_path / "real", tmp_path / "link", tmp_path / "new" / "private"
    real.write_text("old")
    real.chmod(0o640)
    link.symlink_to(real)
    write_atomic(link, "new", Role.GOLD)
    write_atomic(private, "mine", Role.MEMORY, private=True)
    assert link.is_symlink()
    assert real.read_text() == "new"
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (real, private, private.parent)]
    assert modes == [0o640, 0o600, 0o700]


@pytest.mark.parametrize("write", [write_atomic, append_line])
def test_a_full_disk_leaves_the_file_as_it_was(tmp_path, monkeypatch, write):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / "file"
    path.write_bytes(b"kept\n")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match=r"Nothing was written: No space.*Free some"):
        write(path, b"lost", Role.MEMORY)
    assert path.read_bytes() == b"kept\n"
    assert list(tmp_path.iterdir()) == [path]


def test_a_torn_last_line_does_not_swallow_the_next(tmp_path):
    path = tmp_path / "lines"
    path.write_bytes(b'{"torn')
    append_line(path, b"{}", Role.MEMORY)
    assert path.read_bytes() == b'{"torn\n{}\n'


@pytest.mark.parametrize("write", [write_atomic, append_line])
def test_what_a_killed_writer_left_goes_at_the_next_write(tmp_path, write):
    path, not_ours = tmp_path / "memory[1].jsonl", tmp_path / ".memory[1].jsonl.backup.tmp"
    not_ours.touch()
    killed = COUNT_UP.replace("for _", "import os; Path.replace = lambda *_: os._exit(9)\nfor _")
    path.write_text("0")
    assert subprocess.run([sys.executable, "-c", killed, path]).returncode == 9
    assert len(list(tmp_path.glob(".*.tmp"))) == 2
    write(path, b"1", Role.MEMORY)
    assert set(tmp_path.iterdir()) == {path, not_ours}
