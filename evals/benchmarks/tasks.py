"""The table of docs/tasks.md, and each fallback's confidence, from a report of `sotu tasks bench --json`."""

import argparse
import json
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from evals.benchmarks.common import print_table

Summary = Mapping[str, Any]


def confidence(summary: Summary) -> float:
    """Found, times right, times the share passed after adding one pass and one failure."""
    passed = (_passes(summary) + 1) / (summary["cases"] + 2)
    shares = [1.0 if summary[key] is None else summary[key] for key in ("field_accuracy", "value_precision")]
    return round(float(shares[0] * shares[1] * passed), 2)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", nargs="?", type=Path, help="By default, standard input.")
    path = parser.parse_args(arguments).report
    report = json.loads(path.read_bytes() if path else sys.stdin.read())
    splits = report["by_split"]
    unseen = splits.get("unseen", {}).get("by_task", {})  # the other cases flatter the rules
    rows = [
        [
            f"`{task}`",
            *(_figures(of["by_task"].get(task)) for of in splits.values()),
            f"{confidence(unseen.get(task, summary)):.2f}",
        ]
        for task, summary in report["by_task"].items()
    ]
    rows.append(["All", *(_figures(of["overall"]) for of in splits.values()), ""])
    columns = [f"{split.capitalize()}: found / right / passed" for split in splits]
    print_table("Task fallbacks, on model-labelled cases", ["Task", *columns, "Confidence"], rows)


def _passes(summary: Summary) -> int:
    return round(float(summary["pass_rate"] * summary["cases"]))


def _figures(summary: Summary | None) -> str:
    if summary is None:
        return "no case"
    shares = (
        "–" if summary[key] is None else f"{summary[key]:.2f}"
        for key in ("field_accuracy", "value_precision")
    )
    return " / ".join([*shares, f"{_passes(summary)} of {summary['cases']}"])


if __name__ == "__main__":
    main()
