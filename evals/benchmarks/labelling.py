"""How many keys does a label cost, and is the queue as quick on 100,000 turns as on 1,000?

Both drive the real Logs screen. The simulated user knows each query's right tool, and presses its number
as soon as it is on the screen. Until then they type its name's words, one letter at a time.
"""

import asyncio
import json
import random
import re
import statistics
import tempfile
import time
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import cast

from textual import events

from evals.benchmarks.common import data_parser, print_table
from sotu_tui.cli.options import open_sources
from sotu_tui.evaluation.gold_reader import load_gold
from sotu_tui.logs.turn import ToolError, Turn, listed_turn
from sotu_tui.operations.logs.store import open_turn_store
from sotu_tui.subjects import Subject
from sotu_tui.ui.app import Workbench
from sotu_tui.ui.screens.logs.labelling import Labelling
from sotu_tui.ui.screens.logs.pane import LogsPane
from sotu_tui.workspace.workspace import Sources, Workspace

SMALL, LARGE, LARGE_GOLD, LABELS = 1_000, 100_000, 20_000, 40
CATALOGS = (
    "real-mcp/servers.json",
    "github-mcp/tools.json",
    "openapi/k8s_core_v1.json",
    "openapi/petstore3.json",
)
_WORD = re.compile(r"[A-Z]?[a-z]+")

Words = Callable[[str], Sequence[str]]  # the words of a tool's name, in the order that the user types them
TYPISTS: dict[str, Words] = {
    "from the name's last word": lambda name: _WORD.findall(name)[::-1],
    "from its first word": _WORD.findall,
}


class Screen:
    def __init__(self, app: Workbench) -> None:
        self.app, self.keys = app, 0

    @property
    def labelling(self) -> Labelling:
        return cast(LogsPane, self.app.pane).labelling

    async def press(self, key: str) -> None:
        self.keys += 1
        self.app.post_message(events.Key("space" if key == " " else key, key if len(key) == 1 else None))
        handled = asyncio.Event()
        self.app.call_later(handled.set)
        await handled.wait()
        self.app.screen._compositor.render_strips()

    async def settle(self) -> None:
        await asyncio.sleep(0)
        while not self.app.jobs.idle:
            await asyncio.sleep(0.01)

    async def label(self, tool: str | None, words: Words) -> None:
        letters = iter(" ".join(words(tool or "")).lower())
        while tool and tool not in self.labelling.candidates[:9]:
            await self.press(next(letters))
        await self.press(str(self.labelling.candidates.index(tool) + 1) if tool else "0")


@asynccontextmanager
async def open_queue(workspace: Workspace) -> AsyncIterator[Screen]:
    app = Workbench(workspace)
    app.places.screen = "logs"
    async with app.run_test(size=(80, 24)) as pilot:
        screen = Screen(app)
        await pilot.pause()
        pane = cast(LogsPane, app.pane)
        while pane.model.counts is None:
            await asyncio.sleep(0.01)
        pane.cancel_work("diagnosis")  # the queue does not wait for it
        await screen.press("l")
        await screen.settle()
        yield screen


def main(data: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        if (data / "real-mcp").is_dir():
            count_keys(data, Path(folder))
        else:
            print("Skipped the count of keys: there is no real-mcp folder.\n")
        time_queue(Path(folder))


def count_keys(data: Path, folder: Path) -> None:
    right = {case.query: case.primary for case in load_gold(data / "real-mcp/gold.tsv")}
    catalogs = json.dumps([str((data / name).resolve()) for name in CATALOGS])
    rows = []
    for models in ("", '[semantic]\nmodel = "none/none"\n'):
        for typist, words in TYPISTS.items():
            workspace = _workspace(folder / f"keys{len(rows)}", f"[files]\ncatalog = {catalogs}\n{models}")
            open_turn_store(workspace).add(map(listed_turn, right))
            keys, typed, rankers = asyncio.run(_label_all(workspace, right, words))
            saved = load_gold(workspace.gold_path(Subject.TOOLS) or "")
            assert {case.query: case.primary for case in saved} == right
            rows.append((rankers, typist, f"{typed / len(right):.0%}", f"{keys / len(right):.2f}"))
    print_table(
        f"Labelling {len(right)} queries", ("Rankers", "Typing", "Needed typing", "Keys a case"), rows
    )


async def _label_all(
    workspace: Workspace, right: dict[str, tuple[str, ...]], words: Words
) -> tuple[int, int, str]:
    async with open_queue(workspace) as screen:
        typed = 0
        while card := screen.labelling.card:
            before = screen.keys
            await screen.label(next(iter(right[card.turn.query]), None), words)
            typed += screen.keys > before + 1
            if screen.labelling.card is None:
                await screen.settle()
        return screen.keys, typed, " and ".join(screen.labelling.rankers)


def time_queue(folder: Path) -> None:
    sizes = ((SMALL, 0), (LARGE, 0), (SMALL, LARGE_GOLD))
    timed = [
        asyncio.run(_time_labels(_filled(folder / f"{turns}-{gold}", turns, gold))) for turns, gold in sizes
    ]
    few = timed[0]
    rows = [
        (
            f"{turns:,}",
            f"{gold:,}",
            *(f"{ms:.1f} ms ({ms / base:.2f})" for ms, base in zip(times, few, strict=True)),
        )
        for (turns, gold), times in zip(sizes, timed, strict=True)
    ]
    columns = ("Turns", "Gold queries", "Key to next turn", "With saving and reading ahead")
    print_table("The labelling queue: median CPU time, and its ratio to the first row", columns, rows)


async def _time_labels(workspace: Workspace) -> tuple[float, float]:
    async with open_queue(workspace) as screen:
        shown, whole = [], []
        for _ in range(LABELS):
            start, started_here = time.process_time(), time.thread_time()
            await screen.press("1")
            shown.append(time.thread_time() - started_here)
            await screen.settle()
            whole.append(time.process_time() - start)
        assert len(screen.labelling.steps) == LABELS
        return statistics.median(shown) * 1000, statistics.median(whole) * 1000


def _filled(folder: Path, turns: int, gold: int) -> Workspace:
    chance = random.Random(7)
    words = ["".join(chance.choices("bcdfghklmnprstaeiou", k=6)) for _ in range(400)]

    def text() -> str:
        return " ".join(chance.sample(words, 7))

    def made_turns() -> Iterable[Turn]:
        for number in range(turns):
            offered = tuple(chance.sample(list(tools), 5))
            errors = (ToolError(offered[0], "failed"),) * (chance.random() < 0.1)
            yield Turn(id=f"t{number}", query=text(), offered=offered, called=offered[:1], errors=errors)

    tools = {f"{first}_{second}": text() for first, second in zip(words[::2], words[1::2], strict=True)}
    cases = [{"id": f"g{number}", "query": text(), "tool": next(iter(tools))} for number in range(gold)]
    settings = '[files]\ncatalog = ["tools.json"]\ngold = "gold.json"\n[semantic]\nmodel = "none/none"\n'
    workspace = _workspace(folder, settings)
    (folder / "tools.json").write_text(json.dumps(tools))
    (folder / "gold.json").write_text(json.dumps({"queries": cases}, indent=2))
    open_turn_store(workspace).add(made_turns())
    return workspace


def _workspace(folder: Path, settings: str) -> Workspace:
    folder.mkdir()
    (folder / "sotu.toml").write_text(settings)
    return open_sources(Sources(workspace=folder))


if __name__ == "__main__":
    main(data_parser(__doc__).parse_args().data)
