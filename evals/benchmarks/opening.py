"""Opening a report with 51,000 failures in the workbench, beside a program that only parses its JSON."""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from evals.benchmarks.common import print_table, run
from evals.benchmarks.workbench import running

FAILURES = 51_000
PEER = "import json, sys; json.load(open(sys.argv[1], 'rb'))"
# In a process of its own, so that this one stays small: a child's peak memory starts at its parent's.
WRITER = """
import sys
from sotu_tui import evaluate, load_gold

queries = load_gold(sys.argv[1])
gold = [
    {"query": f"{queries[n % len(queries)].query} ({n})", "tool": list(queries[n % len(queries)].primary)}
    for n in range(int(sys.argv[3]))
]
evaluate(lambda query: [f"another_tool_{n}" for n in range(15)], gold, k=15).save(sys.argv[2])
"""


def used_by_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def peer(report: Path) -> tuple[float, float]:
    """Seconds of CPU time, and peak megabytes."""
    _, _, usage = os.wait4(subprocess.Popen([sys.executable, "-c", PEER, report]).pid, 0)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def workbench(report: Path) -> tuple[float, float]:
    before = used_by_children()
    with running("-m", "sotu_tui", str(report)) as session:
        session.wait_for(b"another_tool_0")
        session.listen(1)
        peak = Path(f"/proc/{session.pid}/status").read_text().partition("VmHWM:")[2].split()[0]
    return used_by_children() - before, int(peak) / 1024


def main(data: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "report.json"
        subprocess.run(
            [sys.executable, "-c", WRITER, data / "toole/queries.csv", report, str(FAILURES)], check=True
        )
        figures = zip(("CPU time, s", "Peak memory, MB"), workbench(report), peer(report), strict=True)
        rows = [
            [name, f"{ours:,.1f}", f"{theirs:,.1f}", f"{ours / theirs:.2f}"] for name, ours, theirs in figures
        ]
    print_table(f"Opening a report with {FAILURES:,} failures", ["", "Workbench", "json.load", "Ratio"], rows)


if __name__ == "__main__":
    run(main, __doc__)
