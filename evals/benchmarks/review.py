"""Is review as quick on 100,000 runs as on 1,000? Times the Feedback screen on both, in one run."""

import asyncio
import random
import sqlite3
import statistics
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from contextlib import closing
from datetime import timedelta
from pathlib import Path

from textual import events

from evals.benchmarks.common import print_table
from sotu_tui.basics import utc_now
from sotu_tui.feedback.book import LabelBook
from sotu_tui.feedback.labels import DECISIONS, RATINGS, Label
from sotu_tui.feedback.queue import Queue, QueueFilter
from sotu_tui.runs.records import RunRecord, StoredClaim, timestamp
from sotu_tui.runs.store import RunStore
from sotu_tui.ui.app import Workbench
from sotu_tui.workspace.locate import open_workspace
from sotu_tui.workspace.workspace import Sources, Workspace

SMALL, LARGE = 1_000, 100_000
LABELLED_SHARE = 0.2
KEYS = {
    "Move down a row": ["down"] * 40,
    "Jump to the end or the top": ["end", "home"] * 10,
    "Label and advance": ["1", "2", "3"] * 17,
    "Undo": ["z"] * 20,
}


def main(data: Path) -> None:
    """The stores are generated from a seed, so the folder of public data is not read."""
    with tempfile.TemporaryDirectory() as folder:
        small, large = (fill(Path(folder) / str(runs), runs) for runs in (SMALL, LARGE))
        few, many = (asyncio.run(time_screen(workspace)) for workspace in (small, large))
        ours, bare = time_queue(large)
    print_table(
        "The Feedback screen: medians",
        ("Key", f"{SMALL:,} runs", f"{LARGE:,} runs", "Ratio"),
        [(key, f"{few[key]:.1f} ms", f"{many[key]:.1f} ms", f"{many[key] / few[key]:.2f}") for key in few],
    )
    print(
        f"Sorting the queue of {LARGE:,} runs, in the background: {ours:.0f} ms, {ours / bare:.1f} times "
        f"the {bare:.0f} ms that bare SQLite takes to list their ids by date."
    )


def fill(folder: Path, count: int) -> Workspace:
    folder.mkdir()
    workspace = open_workspace(Sources(workspace=folder))
    chance, now = random.Random(7), utc_now()
    claim = StoredClaim("skills", "supported", "Built nightly data pipelines …", "", "", ("input:resume",))
    runs = [
        RunRecord(
            run_id=f"run-{chance.getrandbits(64):016x}",
            created_at=timestamp(now - timedelta(minutes=count - number)),
            task_id=f"task_{chance.randrange(16)}",
            provider_used=chance.choice(("local", "openai", "gemini")),
            claim_count=6,
            unsupported_claims=int(chance.random() < 0.05),
            claims=(claim,) * 6,
        )
        for number in range(count)
    ]
    labels = [
        Label(
            *(f"label-{run.run_id}", run.run_id, run.task_id, run.created_at),
            *(chance.choice(RATINGS), chance.choice(DECISIONS)),
            status="pending",
            provider=run.provider_used,
            run_unsupported_claims=run.unsupported_claims or 0,
        )
        for run in chance.sample(runs, int(count * LABELLED_SHARE))
    ]
    store = RunStore(workspace.runs_path)
    store.add(runs)
    LabelBook(store).insert(labels, "imported")
    return workspace


async def time_screen(workspace: Workspace) -> dict[str, float]:
    """From a key's arrival until it is handled, stored and drawn."""
    app = Workbench(workspace)
    app.places.screen = "feedback"
    async with app.run_test(size=(160, 48)) as pilot:

        async def press(key: str) -> None:
            app.post_message(events.Key(key, key if len(key) == 1 else None))
            handled = asyncio.Event()
            app.call_later(handled.set)
            await handled.wait()
            app.screen._compositor.render_strips()

        await pilot.pause()
        while not app.jobs.idle:
            await pilot.pause(0.01)
        return {
            name: statistics.median([await _timed(press, key) for key in keys]) for name, keys in KEYS.items()
        }


def time_queue(workspace: Workspace) -> tuple[float, float]:
    database = RunStore(workspace.runs_path).database

    def list_ids() -> None:
        with closing(sqlite3.connect(workspace.runs_path)) as connection:
            connection.execute("SELECT id FROM runs ORDER BY created_at DESC").fetchall()

    return _median_ms(lambda: Queue(database, QueueFilter())), _median_ms(list_ids)


async def _timed(press: Callable[[str], Awaitable[None]], key: str) -> float:
    start = time.perf_counter()
    await press(key)
    return (time.perf_counter() - start) * 1000


def _median_ms(work: Callable[[], object]) -> float:
    times = []
    for _ in range(7):
        start = time.perf_counter()
        work()
        times.append((time.perf_counter() - start) * 1000)
    return statistics.median(times)


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "."))
