"""Runs every benchmark, and prints the tables that the docs quote."""

import os
import platform
from importlib import import_module
from importlib.metadata import version

from evals.benchmarks.common import data_parser

BENCHMARKS = (
    "quality",
    "confidence",
    "speed",
    "memory",
    "workbench",
    "opening",
    "review",
    "labelling",
    "logs",
)


def main() -> None:
    parser = data_parser(__doc__)
    parser.add_argument("--only", nargs="+", choices=BENCHMARKS, default=BENCHMARKS, help="Run just these.")
    arguments = parser.parse_args()
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "bm25s", "ratel-ai", "ir-measures"))
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    print(f"{machine}; Python {platform.python_version()}, {libraries}.\n", flush=True)
    for name in arguments.only:
        import_module(f"evals.benchmarks.{name}").main(arguments.data)


if __name__ == "__main__":
    main()
