"""Seeded keys over every screen, on data full of markup and escapes. WALK_KEYS and WALK_SEEDS lengthen it."""

import json
import os
import random
from datetime import UTC, datetime

import pytest

from sotu_tui.files.visible import visible
from sotu_tui.operations.evaluating import run_evaluation
from sotu_tui.operations.review.store import open_run_store
from sotu_tui.subjects import Subject
from sotu_tui.ui.actions import SCREENS
from sotu_tui.workspace.locate import open_workspace
from sotu_tui.workspace.workspace import Sources
from tests.support.runs import claim, result
from tests.support.workbench import workbench

KEYS = int(os.environ.get("WALK_KEYS", "200"))
SEEDS = [int(seed) for seed in os.environ.get("WALK_SEEDS", "1").split(",")]
NASTY = [
    "[/bold]",
    "[@click=app.quit]x[/]",
    "\x1b[2J\x1b]52;c;aGk=\x07",
    "\x9b31m",
    "\u202egnp",
    "list[str] {0} %s \\",
    "می\u200cشود (۱۲)",
    "天气 👩\u200d💻",
    "a\r\nb\tc\u2028d",
]
WORDS = ["invoice", "refund", "python", "فاکتور", "delete", "3", "0.5", "-1", "yes"]
SIZES = [(80, 24), (160, 48), (110, 30), (40, 10)]
# These leave the workbench or its folder, or would load a model.
AVOIDED = {"quit", "open"}


def hostile_workspace(folder, chance):
    def text():
        return " ".join(chance.sample(NASTY, 2) + chance.sample(WORDS[:5], 2))

    names = [f"{chance.choice(WORDS[:5])}_{number}{NASTY[number % 6]}" for number in range(30)]
    tools = [
        {
            "name": name,
            "description": text(),
            "aliases": [text()],
            "capability": text(),
            "is_core": number % 7 == 0,
            "side_effect": chance.choice(["read", "write", "destructive"]),
            "parameters": {
                "properties": {text(): {"type": text(), "description": text(), "enum": [text(), 1]}}
            },
        }
        for number, name in enumerate(names)
    ]
    kinds = ["project", "skill", "experience", NASTY[2]]
    items = [
        {"id": f"m{number}{NASTY[number % 6]}", "kind": chance.choice(kinds), "tags": [text()]}
        | {"title": text(), "content": text(), "source": text()}
        for number in range(20)
    ]

    def gold(key, answers):
        return [
            {
                "id": f"q{number}{NASTY[number % 6]}",
                "query": f"{text()} {number}",
                key: [chance.choice(answers)],
            }
            | {
                "category": chance.choice(NASTY),
                "history": [{"role": "user", "content": text()}][: number % 2],
            }
            for number in range(40)
        ]

    files = {
        "tools.json": json.dumps({"tools": tools}),
        "gold.json": json.dumps(gold("primary_expected_tools", [*names, "unknown\x1b[31m"])),
        "memory.jsonl": "".join(f"{json.dumps(item)}\n" for item in items),
        "memory-gold.json": json.dumps(gold("expected_memory_ids", [item["id"] for item in items])),
        "sotu.toml": (
            '[files]\ncatalog = ["tools.json"]\ngold = "gold.json"\nmemory = "memory.jsonl"\n'
            'memory_gold = "memory-gold.json"\n[evaluation]\nk = [1, 3, 5]\nfocus_k = 3\n'
        ),
    }
    for name, content in files.items():
        (folder / name).write_text(content)
    workspace = open_workspace(Sources(workspace=folder))
    for subject in Subject:
        run_evaluation(workspace, subject)
    store = open_run_store(workspace)
    for number in range(6):
        claims = (claim(text(), chance.choice(["supported", "unsupported"]), quote=text(), reason=text()),)
        store.record(
            result(f"run-{number}", now=datetime.now(UTC), resume=text(), claims=claims, error=text())
        )


async def step(user, chance):
    """Mostly actions that are within reach, so that the walk goes deep; else any key, text or size."""
    reach, roll = user.app.reach(), chance.random()
    assert all(reach.find(key) is command for key, command in reach.footer())
    commands = [command for command in reach.commands if command.action.name not in AVOIDED]
    own = [command for command in commands if command.available and command.scope in (*SCREENS, "dialog")]
    if roll < 0.02:
        await user.resize(*chance.choice(SIZES))
    elif roll < 0.2 and reach.typing:
        await user.paste(chance.choice([*WORDS, *WORDS, *NASTY]))
    else:
        command = chance.choice(own if own and roll < 0.7 else commands)
        if is_avoided(user, command):
            return
        if key := reach.working_key(command):
            user.send(key)
        elif command.available:
            user.app.call_later(user.app.perform, command.run)
        await (user.settle() if roll < 0.6 else user.drain())


def is_avoided(user, command):
    options = getattr(command.owner, "options", None) if command.action.name == "accept" else None
    label = str(options.selected.label) if options and options.selected else ""
    return label.startswith(("Quit", "Open a file", "hybrid"))


@pytest.mark.parametrize("seed", SEEDS)
async def test_a_random_walk_neither_crashes_nor_lets_an_escape_through(tmp_path, monkeypatch, seed):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    chance = random.Random(seed)
    hostile_workspace(tmp_path, chance)
    seen = set()
    async with workbench(tmp_path, size=SIZES[0]) as user:
        for number in range(KEYS):
            if number % 40 == 0:
                await user.press(
                    *["escape"] * len(user.app.dialogs),
                    user.app.registry.label("app", SCREENS[number // 40 % len(SCREENS)]).lower(),
                )
            await step(user, chance)
            assert user.app.is_running and not user.app._exit
            screen = user.screen
            assert visible(screen, multiline=True) == screen
            seen |= {user.pane.scope} if "␛" in screen else set()
        await user.settle()
    assert seen >= {"discover", "failures", "memory"}  # the hostile data did reach the screen
