import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest

LABEL = '{"run_id": "r1", "rating": "useful", "comment": "ring \\u001b]52;c;QQ==\\u0007 \\u009b2J"}\n'


def run_into(output, line, cwd):
    command = [sys.executable, "-m", "sotu_tui", *line.split()]
    return subprocess.run(command, stdout=output, stderr=subprocess.PIPE, cwd=cwd, text=True, timeout=300)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("line", ["catalog list", "discover invoice --json", "--version", "eval --help"])
def test_a_full_disk_behind_the_output_is_one_message(tmp_path, line):
    with Path("/dev/full").open("w") as full:
        finished = run_into(full, line, tmp_path)
    said = [each for each in finished.stderr.splitlines() if "demo" not in each]
    assert (finished.returncode, said) == (2, ["sotu: The output is incomplete: No space left on device."])


def test_an_export_is_inert_wherever_it_may_reach_a_terminal_and_exact_in_a_file(tmp_path, sotu):
    (tmp_path / "sotu.toml").touch()
    (tmp_path / "labels.jsonl").write_text(LABEL)
    sotu("feedback", "import", "labels.jsonl")
    shown = [sotu("feedback", "export", "--format", kind).out for kind in ("csv", "jsonl")]
    for line in ("feedback export --format csv", "feedback export /dev/stdout --format csv"):
        ours, terminal = pty.openpty()
        run_into(terminal, line, tmp_path)
        shown.append(os.read(ours, 1 << 16).decode())
        os.close(ours)
        os.close(terminal)
    assert all("52;c;QQ==" in text and not set(text) & set("\x1b\x07\x9b") for text in shown)
    with (tmp_path / "exact.csv").open("w") as file:
        run_into(file, "feedback export --format csv", tmp_path)
    assert b"\x1b]52" in (tmp_path / "exact.csv").read_bytes()
