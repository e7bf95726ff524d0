"""A memory that is named to the workbench opens as one, with the retriever and gold named beside it."""

import json
import sys

import pytest
import typer

from sotu_tui.cli.open import open_workbench
from sotu_tui.operations import opening
from sotu_tui.subjects import Subject
from sotu_tui.ui import app
from tests.support.memory import write_memory

FACT = {"id": "m1", "memory": "Is vegetarian", "user_id": "ana", "role": "user"}


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ({"results": [FACT]}, opening.MEMORY),
        ({"ana": {"results": [FACT]}}, opening.MEMORY),
        ([{"results": [FACT]}], opening.MEMORY),
        ([{"id": "m1", "role": "user", "content": "Is it vegetarian?"}], opening.LOG),
    ],
)
def test_a_store_that_notes_each_facts_role_is_no_log(tmp_path, content, kind):
    (path := tmp_path / "file.json").write_text(json.dumps(content))
    assert opening.kinds_of(path) == [kind]


def test_a_folder_of_notes_is_a_memory_and_a_project_is_not(tmp_path):
    (tmp_path / "ana").mkdir()
    for name in ("ana/food.md", "trips.md"):
        (tmp_path / name).write_text("# A note")
    assert opening.kinds_of(tmp_path) == [opening.MEMORY]
    (tmp_path / "agent.py").write_text("")
    assert opening.kinds_of(tmp_path) == [opening.WORKSPACE]


def test_a_retriever_named_beside_a_memory_and_no_tools_ranks_the_memory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text("def search(query):\n    return []\n")
    opened = []
    monkeypatch.setattr(app, "run_workbench", lambda workspace, **_: opened.append(workspace))
    for stream in (sys.stdin, sys.stdout):
        monkeypatch.setattr(stream, "isatty", lambda: True)
    flags = dict.fromkeys(("catalog", "gold", "queries", "examples", "ranker", "workspace"))
    memory = write_memory(tmp_path / "m.jsonl", FACT)
    with pytest.raises(typer.Exit):
        open_workbench(memory=memory, retriever="python:mine.py:search", trust=False, **flags)
    assert opened[0].retriever_settings(Subject.MEMORY).spec == "python:mine.py:search"
