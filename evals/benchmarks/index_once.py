"""Loads and indexes one catalog file in a fresh process, and prints the seconds and the peak megabytes."""

import json
import resource
import sys
import time
from importlib import import_module
from pathlib import Path

from evals.benchmarks.peers import Bm25s, Ratel

_IMPORTS = {
    "sotu": ("sotu_tui.discovery.offer", "sotu_tui.discovery.readers.loading"),
    Bm25s.label: ("bm25s", "Stemmer"),
    Ratel.label: ("ratel_ai",),
}


def _first_answer(system: str, path: Path) -> None:
    """An answer proves that the index is there, however lazily it is built."""
    if system == "sotu":
        from sotu_tui import discover_tools, load_catalog

        discover_tools("weather forecast", load_catalog(path), k=48)
    else:
        peer = Bm25s if system == Bm25s.label else Ratel
        peer(json.loads(path.read_bytes())).search("weather forecast", 48)


def peak_megabytes() -> float:
    status = Path("/proc/self/status")
    if status.exists():  # on Linux, ru_maxrss starts at the parent's size
        return int(status.read_text().partition("VmHWM:")[2].split()[0]) / 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024**2


if __name__ == "__main__":
    for module in _IMPORTS[sys.argv[1]]:
        import_module(module)
    started = time.process_time()
    _first_answer(sys.argv[1], Path(sys.argv[2]))
    print(time.process_time() - started, peak_megabytes())
