import json
import shutil
from pathlib import Path

import pytest

from tests.support.model_server import PROVIDERS, Turn, answer, model_server

SAMPLES = Path(__file__).parents[1] / "formats" / "v1" / "tasks"
TEXTS = {"resume_text": "Skilled in welding.", "job_text": "Requirements\n- Welding\n- Rigging"}
SHORT_CASES = str(Path(__file__).parents[2] / "evals" / "tasks" / "golden")
RUN = ("tasks", "run", "match_explanation", "--input", "input.json")
PRIVATE = {"retrieved": b"Quixotic", "id": b"item-zz1", "profile": b"marquetry", "unrelated": b"Xylophone"}


@pytest.fixture(autouse=True)
def workspace(tmp_path):
    (tmp_path / "sotu.toml").write_text("[tasks]\nretries = 0\n")
    (tmp_path / "input.json").write_text(json.dumps(TEXTS))
    (tmp_path / "resume.md").write_text(TEXTS["resume_text"])
    (tmp_path / "job.md").write_text(TEXTS["job_text"])
    items = [
        {
            "id": "item-zz1",
            "kind": "experience",
            "title": "Docks",
            "content": "Rigging on the ship Quixotic.",
        },
        {"id": "item-zz2", "kind": "project", "title": "Music", "content": "Xylophone lessons."},
    ]
    folder = tmp_path / "data" / "memory"
    folder.mkdir(parents=True)
    (folder / "career-memory.jsonl").write_text(
        "".join(json.dumps(i | {"source": "t"}) + "\n" for i in items)
    )
    (folder / "career-profile.json").write_text('{"technical_skills": ["marquetry"]}')


def leaked(server):
    assert server.received
    sent = b"".join(
        request.raw + repr((request.path, request.headers)).encode() for request in server.received
    )
    assert b"Skilled in welding" in sent
    return [name for name, marker in PRIVATE.items() if marker in sent]


def test_list_has_the_sixteen_and_the_workspaces_own(sotu, tmp_path):
    shutil.copy(SAMPLES / "tasks.toml", tmp_path)
    (tmp_path / "sotu.toml").write_text('[tasks]\nfiles = ["tasks.toml"]\n')
    tasks = sotu("tasks", "list", "--json").json["tasks"]
    assert (len(tasks), tasks[-1]["task_id"], tasks[-1]["prompt_version"]) == (17, "interview_prep", "2")


def test_a_local_run_uses_memory_by_scenario_and_is_recorded(sotu):
    alone, remembered = sotu(*RUN, "--scenario", "A", "--json").json, sotu(*RUN, "--json").json
    assert (alone["output"]["gaps"], remembered["output"]["gaps"]) == (["Rigging"], [])
    assert "memory://item-zz1" in remembered["evidence_refs"]
    recorded = sotu("runs", "list", "--json").json["runs"]
    assert {run["run_id"] for run in recorded} == {alone["run_id"], remembered["run_id"]}


@pytest.mark.parametrize("provider", PROVIDERS)
def test_no_memory_reaches_a_provider_without_the_send_flag(sotu, provider):
    with model_server(Turn(answer())) as server:
        remote = ("--provider", provider, "--base-url", server.url, "--scenario", "D", "--json")
        assert sotu(*RUN, *remote).json["context_sent"] is False
        assert leaked(server) == []
        assert sotu(*RUN, *remote, "--send-context").json["context_sent"] is True
        assert leaked(server) == ["retrieved", "profile"]


def test_an_analysis_sends_memory_only_with_both_flags_on(sotu):
    analyze = (
        "memory",
        "analyze",
        "--resume",
        "resume.md",
        "--job",
        "job.md",
        "--provider",
        "openai",
        "--json",
    )
    with model_server(Turn(answer())) as server:
        assert sotu(*analyze, "--base-url", server.url).json["missing"] == []
        sotu(*analyze, "--base-url", server.url, "--no-memory", "--send-context")
        assert (len(server.received), leaked(server)) == (2, [])
        sotu(*analyze, "--base-url", server.url, "--send-context")
        assert leaked(server) == ["retrieved"]


def test_a_workspaces_address_gets_no_key_until_it_is_approved(sotu, tmp_path):
    key = {"OPENAI_API_KEY": "made-up-key-0123456789"}
    with model_server(Turn("overloaded", status=503)) as server:
        (tmp_path / "sotu.toml").write_text(f'[tasks]\nretries = 0\nbase_url = "{server.url}"\n')
        assert "sotu trust" in sotu(*RUN, "--provider", "openai", env=key, status=2).err
        assert server.received == []
        shown = sotu(*RUN, "--provider", "openai", "--trust", env=key).out
        assert len(server.received) == 1
    assert "Fallback: openai gave no usable answer in 1 attempt (server_error)" in shown
    [run] = sotu("runs", "list", "--json").json["runs"]
    assert (run["provider_used"], run["fallback_used"], run["error_type"]) == ("local", True, "server_error")


def test_bench_prints_the_scenario_table_and_carries_feedback(sotu):
    bench = ("tasks", "bench", SHORT_CASES, "--task", "ats_review")
    lines = [line.split() for line in sotu(*bench, "--record").out.splitlines()]
    assert ["Scenario", "A", "B", "C", "D"] in lines
    runs = sotu("runs", "list", "--json").json["runs"]
    assert len(runs) == 16
    sotu("feedback", "add", runs[0]["run_id"], "--rating", "useful")
    assert sotu(*bench, "--json").json["human_feedback"]["overall"]["usefulness_rate"]["count"] == 1


def test_a_judge_of_local_runs_takes_the_typed_address_and_is_named_as_served(sotu):
    with model_server(Turn('{"rating": 4}')) as server:
        arguments = ("--task", "job_extraction", "--judge", "openai", "--base-url", server.url, "--json")
        report = sotu("tasks", "bench", SHORT_CASES, *arguments).json
    assert (report["provider"], len(server.received)) == ("local", 4)
    assert (report["judge"]["model"], report["judge"]["mean_rating"]) == ("served-model", 4)


def test_bad_input_gets_one_message_and_data_stays_text(sotu, tmp_path):
    assert (
        "Did you mean 'ats_review'"
        in sotu("tasks", "run", "ats_reveiw", "--input", "input.json", status=2).err
    )
    (tmp_path / "job.md").write_text("Company: \x1b[31m[bold]Evil")
    shown = sotu("tasks", "run", "job_extraction", "--input", "job.md").out
    assert ("[bold]Evil" in shown, "\x1b" in shown) == (True, False)


def test_a_guess_at_the_inputs_encoding_is_said(sotu, tmp_path):
    (tmp_path / "job.md").write_bytes("Requirements\n- Spawanie łukowe".encode("cp1250"))
    assert "Windows-1252 was assumed" in sotu("tasks", "run", "job_extraction", "--input", "job.md").err
