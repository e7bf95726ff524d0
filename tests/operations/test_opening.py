import json
import subprocess
import sys
from pathlib import Path

import pytest

from sotu_tui.errors import InputError
from sotu_tui.files.bundled import bundled_path
from sotu_tui.operations import opening
from sotu_tui.subjects import Subject
from sotu_tui.workspace.workspace import Sources
from tests.support.workbench import TOOLS, small_workspace, workbench

CHAT = {"messages": [{"role": "user", "content": "show pets"}, {"role": "assistant", "content": "None."}]}
FILES = {
    "chat": (opening.LOG, json.dumps(CHAT) + "\n"),
    "chat.txt": (opening.LOG, json.dumps(CHAT) + "\n"),
    "list.txt": (opening.QUERIES, "pay the bill\nshow pets, all of them\n"),
    "list.csv": (opening.QUERIES, "Query\npay the bill\n"),
    "list.json": (opening.QUERIES, '[{"query": "pay the bill"}]'),
    "strings.json": (opening.QUERIES, '["pay the bill", "show pets"]'),
    "tools": (opening.CATALOG, json.dumps({"tools": TOOLS})),
    "tools.csv": (opening.CATALOG, "name,description\npay,Pay a bill\n"),
    "gold.txt": (opening.GOLD, "query\ttool\npay\tpay\n"),
    "gold.json": (opening.GOLD, json.dumps([{"query": "and?", "tool": "pay", "history": CHAT["messages"]}])),
    "qrels.txt": (opening.GOLD, "q1 0 pay 1\n"),
    "run.txt": (opening.RUN, "q1 Q0 pay 1 2.5 mine\n"),
    "notes": (opening.MEMORY, '{"id": "m1", "content": "pays by card"}\n'),
    "facts": (opening.MEMORY, '{"results": [{"id": "a", "memory": "Rents", "hash": "9", "role": "user"}]}'),
    "labels": (opening.FEEDBACK, "run_id,rating\nr1,useful\n"),
    "scores": (opening.FEEDBACK, (Path(__file__).parents[1] / "feedback/samples/langfuse.jsonl").read_text()),
    "report": (opening.REPORT, bundled_path("evals/tool-discovery/latest.json").read_text()),
}


def written(tmp_path, name):
    (path := tmp_path / name).write_text(FILES[name][1])
    return path


@pytest.mark.parametrize("name", FILES)
def test_a_file_is_known_by_its_content(tmp_path, name):
    assert opening.recognise(written(tmp_path, name))[1].noun == FILES[name][0].noun


@pytest.mark.parametrize(
    "content, message",
    [
        ("# Notes\n\nSome prose.\n", "not a log, a catalog"),
        ('{"by_k": ', "line 1"),
        ("", "empty"),
        ('{"cases": {"a": {"status": "fixed", "note": ""}}, "status": 1, "note": 1}', "holds triage marks"),
        ('[{"query": "a", "tool": "x"}, {"tool": "y"}]', "query is missing"),
    ],
)
def test_a_file_that_cannot_be_told_is_not_guessed_at(tmp_path, content, message):
    (path := tmp_path / "file").write_text(content)
    with pytest.raises(InputError, match=message):
        opening.recognise(path)


def test_several_files_each_take_their_place(tmp_path):
    paths = [written(tmp_path, name) for name in ("tools", "gold.txt", "tools.csv", "chat")]
    files = list(map(opening.recognise, paths))
    sources = opening.with_files(Sources(), files)
    assert (sources.catalogs, sources.gold, sources.imports) == ((paths[0], paths[2]), paths[1], (paths[3],))
    assert opening.leading(files) is opening.LOG and sources.subject is Subject.TOOLS
    with pytest.raises(InputError, match="both gold queries"):
        opening.with_files(sources, [opening.recognise(written(tmp_path, "gold.json"))])


def test_without_a_terminal_it_names_the_command_and_stores_nothing(tmp_path):
    names = [written(tmp_path, name).name for name in ("chat", "tools")]
    done = subprocess.run(
        [sys.executable, "-m", "sotu_tui", *names], cwd=tmp_path, capture_output=True, text=True
    )
    said = " ".join(done.stderr.split())
    assert done.returncode == 2 and "sotu logs import chat" in said and "tools is a tool catalog" in said
    assert sorted(path.name for path in tmp_path.iterdir()) == names


@pytest.mark.parametrize(
    "name, screen, shown",
    [
        ("chat", "logs", "1 turn"),
        ("gold.txt", "evaluation", "F3 lists the queries that fail"),
        ("notes", "memory", "Opened notes as a memory"),
        ("labels", "feedback", "useful"),
    ],
)
async def test_the_workbench_opens_a_file_on_its_screen(tmp_path, name, screen, shown):
    async with workbench(small_workspace(tmp_path / "work")) as user:
        await user.press("ctrl+o")
        await user.paste(str(written(tmp_path, name)))
        await user.press("enter")
        assert user.pane.scope == screen and shown in "\n".join([*user.lines[:-1], *user.messages])


@pytest.mark.parametrize("name, is_complete", [("gold.txt", True), ("notes", False)])
async def test_adding_files_is_suggested_only_while_one_is_missing(tmp_path, name, is_complete):
    async with workbench(small_workspace(tmp_path / "work")) as user:
        await user.press("ctrl+o")
        await user.paste(str(written(tmp_path, name)))
        await user.press("enter")
        greeting = next(message for message in user.messages if message.startswith("Opened"))
        assert ("^o adds" not in greeting) == is_complete
