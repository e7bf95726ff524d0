import json

import pytest

from tests.support.memory import read_records, record, write_memory
from tests.support.model_server import Turn, answer, model_server

MEMORY = ("--memory", "m.jsonl")
EVIDENCE_KEYS = (
    "memory_id kind title source excerpt relevance_score confirmed selection_reason score_breakdown"
)


@pytest.fixture
def path(tmp_path):
    return write_memory(
        tmp_path / "m.jsonl",
        record("a", "Python data pipelines with Airflow \x1b[31m[/bold]", title="Loads"),
        record("b", "Python scripts"),
        record("c", "Gardening"),
    )


def test_search_explains_and_feedback_moves_the_score(sotu, path):
    found = sotu("memory", "search", "python pipelines", *MEMORY, "--k", 1, "--why", "b", "--json").json
    (first,) = found["evidence"]
    assert list(first) == EVIDENCE_KEYS.split()
    assert (found["why"]["rank"], found["why"]["absence"]) == (2, "below_cut")
    sotu("memory", "feedback", "a", "--not-useful", "--query", "python pipelines", *MEMORY)
    text = sotu("memory", "search", "-", *MEMORY, "--why", "c", stdin="python pipelines").out
    assert "marked not useful" in text and "shares no term" in text and "\x1b" not in text


def test_from_a_resume_to_an_analysis(sotu, tmp_path):
    (tmp_path / "cv.md").write_text("## Skills\nAirflow")
    (tmp_path / "short.md").write_text("Python")
    (tmp_path / "job.md").write_text("Requirements: Python, Airflow")
    analyze = ("memory", "analyze", "--resume", "short.md", "--job", "job.md", "--json")
    (fact,) = sotu("memory", "ingest", "cv.md", *MEMORY, "--json").json["added"]
    assert sotu(*analyze, *MEMORY).json["score"] == 50
    sotu("memory", "confirm", fact["id"], *MEMORY)
    result = sotu(*analyze, *MEMORY, "--save", "--provider", "local").json
    assert (result["score"], result["use_memory"], result["send_context"]) == (100, True, False)
    assert result["explanation"]["provider_used"] == "local"
    assert read_records(tmp_path / "m.jsonl")[-1]["id"] == result["saved_as"]
    assert sotu(*analyze, *MEMORY, "--no-memory").json["evidence"] == []
    assert sotu(*analyze).json["evidence"] == [], "the demo's career is not this résumé's"
    assert sotu("memory", "profile", *MEMORY, "--json").json["technical_skills"] == ["Airflow"]


def test_add_merges_a_job_and_the_rest_edit_the_file(sotu, path):
    add = ("memory", "add", "--kind", "opportunity", "--company", "Acme", *MEMORY, "--json")
    job = sotu(*add, "--title", "Analista Júnior", "--url", "https://a.example/1").json
    again = sotu(*add, "--title", "Analista Jr", "--url", "https://b.example/2").json
    assert (again["id"], again["merged"]) == (job["id"], True)
    sotu("memory", "edit", job["id"], "--tag", "applied", *MEMORY)
    sotu("memory", "export", "--out", "all.json", *MEMORY)
    sotu("memory", "delete", "a", job["id"], *MEMORY)
    assert "Added 2" in sotu("memory", "import", "all.json", *MEMORY).out
    assert job["id"] in sotu("memory", "list", "--tag", "applied", *MEMORY).out


def test_eval_and_search_work_with_the_users_own_retriever(sotu, path, tmp_path):
    (tmp_path / "gold.json").write_text(json.dumps([{"query": "airflow", "expected_memory_ids": ["a"]}]))
    (tmp_path / "mine.py").write_text(
        "def search(query):\n    return [['c', 9], ['a', 4], ['elsewhere', 1]]\n"
    )
    mine = ("--retriever", "python:mine.py:search")
    evaluate = ("memory", "eval", *MEMORY, "--gold", "gold.json", "--k", "1,5", "--json")
    assert sotu(*evaluate).json["by_k"]["5"]["mrr"] == 1
    assert sotu(*evaluate, *mine, "--gate", "recall@1>=1", status=1).json["by_k"]["5"]["mrr"] == 0.5
    evidence = sotu("memory", "search", "airflow", *MEMORY, *mine, "--json").json["evidence"]
    assert [(one["title"], one["relevance_score"], one["confirmed"]) for one in evidence[1:]] == [
        ("Loads", 4, True),
        ("elsewhere", 1, False),
    ]
    assert "no breakdown" in evidence[0]["selection_reason"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("search", "x", "--memory", "typo.jsonl"), "No such file"),
        (("delete", "a", "nope", *MEMORY), "No item has the id 'nope'"),
        (("add", "--kind", "projcet", "--title", "t", *MEMORY), "Did you mean 'project'?"),
        (("export", "--out", "m.jsonl", *MEMORY), "in use for memory items"),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(sotu, path, arguments, message):
    before = path.read_bytes()
    assert message in sotu("memory", *arguments, status=2).err
    assert path.read_bytes() == before


def test_memory_reaches_a_provider_only_with_the_send_flag(sotu, path, tmp_path):
    (tmp_path / "cv.md").write_text("Python")
    (tmp_path / "job.md").write_text("Requirements: Python, Airflow")
    with model_server(Turn(answer())) as server:
        analyze = (
            "memory",
            "analyze",
            "--resume",
            "cv.md",
            "--job",
            "job.md",
            *MEMORY,
            "--provider",
            "openai",
        )
        analyze += ("--base-url", server.url, "--model", "any")
        assert "Score 100" in sotu(*analyze).out
        assert server.received and not any(b"data pipelines" in sent.raw for sent in server.received)
        sotu(*analyze, "--send-context")
    assert b"data pipelines" in server.received[-1].raw and b"Gardening" not in server.received[-1].raw


@pytest.mark.parametrize("verb", [("list",), ("search", "python")])
def test_a_filter_that_no_item_has_is_named(sotu, path, verb):
    assert (
        "No item has the kind 'projects'. Did you mean 'project'?"
        in sotu("memory", *verb, *MEMORY, "--kind", "projects").err
    )
    assert "No item has" not in sotu("memory", *verb, *MEMORY, "--kind", "Project").err


@pytest.mark.parametrize(
    "flags", [("--useful", "--comment", "why"), ("--rating", "yes", "--query", "python")]
)
def test_feedback_refuses_words_that_it_would_not_keep(sotu, path, flags):
    assert "--query goes with" in sotu("memory", "feedback", "a", *MEMORY, *flags, status=2).err
    assert len(read_records(path)) == 3


def test_analysis_says_what_it_did_not_use_or_send(sotu, tmp_path):
    write_memory(tmp_path / "m.jsonl", record("a", "Kafka", tags=["unconfirmed"]))
    (tmp_path / "sotu.toml").write_text('[memory_retriever]\nspec = "python:own.py:rank"\n')
    (tmp_path / "resume.md").write_text("Skills: SQL")
    (tmp_path / "job.md").write_text("Requirements: SQL, Kafka")
    done = sotu("memory", "analyze", *MEMORY, "--send-context")
    assert "Score 50" in done.out
    assert "nothing was sent" in done.out
    assert "Left out 1 unconfirmed item." in done.err
    assert "not with your own retriever" in done.err
