import json
import shutil
from pathlib import Path

from sotu_tui.evaluation.gold_reader import load_gold
from sotu_tui.logs.store import Filter, TurnStore
from sotu_tui.logs.turn import Finding
from tests.support.logs import conversation, write_log

OFFER = ["close_browser", "close_issue", "send_email"]
RECORDS = [
    conversation(
        "close issue 482", calls=["close_browser"], tools=["close_browser", "send_email"], trace_id="t1"
    ),
    conversation("close the login issue", calls=["close_browser"], tools=OFFER, trace_id="t2"),
    conversation("send an email to ana@example.com", calls=["send_email"], tools=OFFER, trace_id="t3"),
    conversation("tell a joke", tools=OFFER, trace_id="t4"),
]


def counts(diagnosis):
    return {row["finding"]: row["count"] for row in diagnosis["findings"]}


def test_from_a_log_in_an_empty_folder_to_a_score(sotu, tmp_path, private_home):
    write_log(tmp_path / "log.jsonl", RECORDS)
    imported = sotu("logs", "import", "log.jsonl", "--json").json
    found = counts(imported["diagnosis"])
    assert (imported["added"], found["never-called"], found["first-choice-not-offered"]) == (4, 1, 1)
    assert found["bad-feedback"] is None
    assert not (private_home / "data" / "sotu" / "demo").exists()
    assert "data/" in (tmp_path / ".gitignore").read_text()

    assert "committed" in sotu("logs", "label", "t1", "--tool", "close_issue", "--reviewer", "kim").err
    assert sotu("logs", "label", "t2", "--tool", "close_issue", "--json").json["expected"] == ["close_issue"]
    found = counts(sotu("logs", "diagnose", "--json").json)
    assert (found["right-tool-not-offered"], found["chose-another"]) == (1, 1)
    listed = sotu("logs", "list", "--finding", "chose-another", "--json").json
    assert [turn["query"] for turn in listed["turns"]] == ["close the login issue"]

    sotu("logs", "export", "--gold", "g.json", "--run", "r.jsonl", "--unreviewed")
    gold = (tmp_path / "g.json").read_text()
    assert [row["source"] for row in json.loads(gold)["queries"]] == ["log", "log", "log-unreviewed"]
    assert "ana@" not in gold
    scored = sotu("eval", "--run", "r.jsonl", "--k", "3", "--json")
    assert scored.json["by_k"]["3"]["recall"] == 0.5
    assert "own log" in scored.err
    assert "unreviewed" in sotu("eval", "--gold", "g.json").err
    assert "own log" not in sotu("eval").err

    assert "holds an agent's log" in sotu("logs", "export", "--run", "log.jsonl", status=2).err
    assert sotu("logs", "purge", "--json").json == {"removed": 4}


def test_a_whole_catalog_shows_the_tools_that_were_never_offered(sotu, tmp_path):
    write_log(tmp_path / "log.jsonl", RECORDS)
    tools = [{"name": name, "description": name.replace("_", " ")} for name in (*OFFER, "tell_joke")]
    (tmp_path / "tools.json").write_text(json.dumps(tools))
    assert "tell_joke" in sotu("logs", "import", "log.jsonl", "--catalog", "tools.json").out
    assert not (tmp_path / "log-catalog.json").exists()
    assert "tell a joke" in sotu("logs", "list", "--finding", "never-offered").out


def test_a_reviewers_address_is_stored_as_feedback_stores_it(sotu, tmp_path):
    write_log(tmp_path / "log.jsonl", RECORDS)
    sotu("logs", "import", "log.jsonl")
    sotu("logs", "label", "t1", "--tool", "close_issue", "--reviewer", "kim@example.com")
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"kim@" not in stored and "ki…".encode() in stored


def test_unreviewed_labels_leave_out_the_search_tool(sotu, tmp_path):
    records = [conversation("pay", calls=["lookup", "pay"]), conversation("hm", calls=["lookup"])]
    write_log(tmp_path / "log.jsonl", records)
    sotu("logs", "import", "log.jsonl", "--search-tool", "lookup")
    sotu("logs", "export", "--gold", "g.json", "--unreviewed")
    assert [(each.query, each.primary) for each in load_gold(tmp_path / "g.json")] == [("pay", ("pay",))]


def test_a_file_that_is_no_log_leaves_nothing_behind(sotu, tmp_path):
    (tmp_path / "other.json").write_text('{"a": 1}')
    assert "other.json" in sotu("logs", "import", "other.json", status=2).err
    assert [path.name for path in tmp_path.iterdir()] == ["other.json"]


def test_the_demo_shows_every_finding(sotu):
    assert all(counts(sotu("logs", "diagnose", "--json").json).values())


def test_a_stored_sample_keeps_opening(tmp_path):
    sample = Path(__file__).parents[1] / "formats" / "v1" / "logs.sqlite3"
    store = TurnStore(Path(shutil.copy(sample, tmp_path)))
    (turn,) = store.page(Filter(finding=Finding.CHOSE_ANOTHER))
    assert (turn.query, turn.expected, turn.label.reviewer) == (
        "will it rain in Porto?",
        ("send_mail",),
        "kim",
    )
    assert store.find("reply_3").history[0].content == turn.query
