"""Opening a report with 51,000 failures in the workbench, beside a program that only parses its JSON."""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from evals.benchmarks.common import print_table, run
from evals.benchmarks.workbench import running

FAILURES = 51_000
PEER = "import json, sys; json.load(open(sys.argv[1], 'rb')); print(open('/proc/self/status').read())"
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


def peak_megabytes(status: str) -> float:
    """From /proc, since the peak that `wait` gives for a child starts at its parent's."""
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def peer(report: Path) -> tuple[float, float]:
    """Seconds of CPU time, and peak megabytes."""
    before = used_by_children()
    status = subprocess.run([sys.executable, "-c", PEER, report], capture_output=True, text=True, check=True)
    return used_by_children() - before, peak_megabytes(status.stdout)


def workbench(report: Path) -> tuple[float, float]:
    before = used_by_children()
    with running("-m", "sotu_tui", str(report)) as session:
        session.wait_for(b"another_tool_0")
        session.listen(1)
        peak = peak_megabytes(Path(f"/proc/{session.pid}/status").read_text())
    return used_by_children() - before, peak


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
