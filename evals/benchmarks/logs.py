"""Imports made-up logs of growing size, each in a fresh process, beside the time to parse the same JSON."""

import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from evals.benchmarks.common import print_table, run
from evals.benchmarks.index_once import peak_megabytes

SIZES = (1_000, 10_000, 100_000)
_IN_A_PROCESS = "import sys; from evals.benchmarks.logs import measure; measure(sys.argv[1])"
_VERBS = ("find", "create", "update", "delete", "send", "list", "export", "approve", "merge", "close")
_NOUNS = ("invoice", "ticket", "order", "contact", "event", "file", "branch", "report", "payment", "task")
_TOOLS = [f"{verb}_{noun}" for verb in _VERBS for noun in _NOUNS]


def _requests(turns: int) -> Iterator[dict[str, Any]]:
    """Conversations of four turns with no user ids, resent with each request."""
    choose, messages = random.Random(0), []
    for number in range(turns):
        messages = messages if number % 4 else [{"role": "system", "content": "You are a helpful agent."}]
        offered = choose.sample(_TOOLS, 8)
        schema = {"type": "object", "properties": {"id": {"type": "string"}}}
        tools = [
            {
                "type": "function",
                "function": {"name": name, "description": name.replace("_", " "), "parameters": schema},
            }
            for name in offered
        ]
        wish = (
            f"please {offered[0].replace('_', ' the ')} number {number} for the {choose.choice(_NOUNS)} team"
        )
        call = {
            "id": f"call_{number}",
            "type": "function",
            "function": {"name": offered[0], "arguments": "{}"},
        }
        messages.append({"role": "user", "content": wish if number % 5 else "what can you do?"})
        reply = {"role": "assistant", "tool_calls": [call]}
        yield {
            "request": {"messages": messages, "tools": tools},
            "response": {"choices": [{"message": reply}]},
        }
        messages += [reply, {"role": "tool", "tool_call_id": call["id"], "content": "ok"}]
        messages.append({"role": "assistant", "content": f"Finished {number}."})


def _cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def measure(name: str) -> None:
    from sotu_tui.logs.store import Filter
    from sotu_tui.logs.turn import Order, Status
    from sotu_tui.operations.logs.diagnosis import diagnose
    from sotu_tui.operations.logs.importing import import_logs, log_workspace
    from sotu_tui.operations.logs.store import open_turn_store
    from sotu_tui.workspace.workspace import Sources

    log = Path(name)

    def parse() -> None:
        with log.open() as lines:
            for line in lines:
                json.loads(line)

    def open_workspace() -> Any:
        return log_workspace(Sources(log.parent, imports=(log,)), lambda notice: None)

    store, waiting = open_turn_store(open_workspace()), Filter(status=Status.UNREVIEWED)
    found = {
        "parse": _cpu_seconds(parse),
        "import": _cpu_seconds(lambda: import_logs(open_workspace(), [log])),
        "diagnose": _cpu_seconds(lambda: diagnose(open_workspace())),
        "page": min(_cpu_seconds(lambda: store.page(waiting, Order.LIKELY_WRONG)) for _ in range(20)),
        "turns": store.count(),
        "peak": peak_megabytes(),
    }
    print(json.dumps(found))


def main(_data: Path) -> None:
    rows = []
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            log = Path(folder, "log.jsonl")
            with log.open("w") as file:
                file.writelines(f"{json.dumps(record)}\n" for record in _requests(size))
            found = json.loads(subprocess.check_output([sys.executable, "-c", _IN_A_PROCESS, log]))
            if found["turns"] != size:
                raise SystemExit(f"{size:,} turns were logged, and {found['turns']:,} were stored")
            rows.append(
                (
                    f"{size:,}",
                    f"{log.stat().st_size / 1e6:,.0f} MB",
                    f"{1000 * found['import'] / size:.2f} ms",
                    f"{found['import'] / found['parse']:.0f}×",
                    f"{1000 * found['diagnose'] / size:.2f} ms",
                    f"{1000 * found['page']:.1f} ms",
                    f"{found['peak']:.0f} MB",
                )
            )
    columns = (
        "Turns",
        "Log",
        "Import, a turn",
        "To parsing alone",
        "Diagnosis, a turn",
        "A page of 50",
        "Peak memory",
    )
    print_table("Importing logs (CPU time)", columns, rows)


if __name__ == "__main__":
    run(main, __doc__)
