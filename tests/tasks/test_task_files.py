"""Inputs, and the user's own task files."""

import json

import pytest

from sotu_tui.career.tasks.registry import career_tasks
from sotu_tui.errors import InputError
from sotu_tui.tasks.inputs import check_input, read_input
from tests.support.model_server import answer
from tests.support.tasks import Scripted, run

NOTE = {
    "id": "note",
    "prompt": "Read the note.",
    "inputs": {"text": {}},
    "outputs": {"promise": {"description": "A promise.", "cues": ["promise"]}},
}


def declared(tmp_path, **changes):
    (tmp_path / "tasks.json").write_text(json.dumps({"tasks": [NOTE | changes]}))
    return career_tasks([tmp_path / "tasks.json"]).get("note")


def test_an_own_task_falls_back_on_its_cues_and_strikes_what_it_forbids(tmp_path):
    task = declared(tmp_path, forbidden_claims=["certain win"])
    result = run(task, text="We promised a reply. We do not promise a raise. I promise a certain win. Hello.")
    assert result.output["promise"] == ["We promised a reply"]
    assert [claim.verdict for claim in result.claims] == ["supported", "forbidden"]


def test_a_local_only_task_goes_to_no_provider(tmp_path):
    with pytest.raises(InputError, match="Use local"):
        run(declared(tmp_path, sensitive_data="local_only"), Scripted(answer()), text="Hello.")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"id": "ats_review"}, "already a task 'ats_review'"),
        ({"sumary": "x"}, "Did you mean 'summary'"),
        ({"outputs": {"x": {"description": "X."}}}, "Add `cues`"),
        ({"outputs": {"x": {"description": "X.", "check": "gap"}}}, 'about = "job"'),
        ({"outputs": {"warnings": {"description": "X.", "cues": ["x"]}}}, "reserved"),
    ],
)
def test_a_bad_task_file_is_named_with_its_mend(tmp_path, changes, message):
    with pytest.raises(InputError, match=rf"tasks\.json.*{message}"):
        declared(tmp_path, **changes)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", b'{"job_text": "Padeiro\\r\\nS\xc3\xa3o Luis"}'),
        ("a.json", '{"Job Text": ["Padeiro", "São Luis"]}'.encode("utf-16")),
        ("a.json", '{"case_id": "c", "input": {"text": "Padeiro\\nSão Luis"}}'.encode()),
        ("a.yaml", "jobText: |\n  Padeiro\n  São Luis\n".encode()),
        ("a.txt", "Padeiro\r\nSão Luis\r\n".encode("cp1252")),
    ],
)
def test_an_input_reads_the_same_however_it_was_saved(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    [source] = read_input(career_tasks().get("job_extraction"), tmp_path / name).sources
    assert (source.ref, source.text) == ("input#job_text", "Padeiro\nSão Luis")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (["x"], "should be an object"),
        ({"job_txt": "x"}, "Rename 'job_txt'"),
        ({"job_text": " "}, "job_text: This is empty"),
        ({"job_text": "x" * 100_001}, "limit of 100,000"),
        ({"job_text": "x", "source_ref": {}}, "source_ref"),
    ],
)
def test_bad_input_gets_its_mend(data, message):
    with pytest.raises(InputError, match=message):
        check_input(career_tasks().get("job_extraction"), data)
