import json

import pytest

from sotu_tui.basics import utc_now
from tests.support.runs import bytes_under, claim, result, store_in, write_memory


@pytest.fixture
def runs(tmp_path):
    write_memory(tmp_path)
    struck = (claim("Led a team \x1b[31m", "unsupported", reason="no source says so"),)
    now = utc_now()
    store_in(tmp_path).record_all(
        [result("older", now=now, days_old=30), result("newer", now=now, claims=struck)]
    )


def test_a_label_from_adding_to_deleting(sotu, runs):
    assert [run["run_id"] for run in sotu("runs", "list", "--json").json["runs"]] == ["newer", "older"]
    added = sotu("feedback", "add", "newe", "--rating", "useful", "--decision", "edited", "--json").json
    assert (added["run_id"], added["edited"], added["second_look"]) == ("newer", True, "unsupported_claims")

    shown = sotu("runs", "show", "newer").out
    assert "Label: useful, edited" in shown
    assert "unsupported: no source says so" in shown
    assert "\x1b" not in shown
    queue = sotu("feedback", "list", "--status", "all", "--json").json["feedback"]
    assert [entry["feedback_id"] for entry in queue] == [added["feedback_id"], "rating-0", None]
    assert "100% (21–100) n=1" in sotu("feedback", "summary").out

    sotu("feedback", "delete", added["feedback_id"])
    history = sotu("feedback", "show", added["feedback_id"], "--json").json["history"]
    assert [step["action"] for step in history] == ["labelled", "deleted"]
    assert "no label 'nope'" in sotu("feedback", "delete", "nope", status=2).err


def test_no_file_that_is_written_holds_a_secret_from_a_comment(sotu, runs, tmp_path):
    planted = ["hunter2hunter2", "ana@example.com", "529.982.247-25"]
    comment = " and ".join(planted)
    sotu(
        "feedback", "add", "older", "--rating", "partial", "--comment", comment, env={"CRM_TOKEN": planted[0]}
    )
    sotu("feedback", "export", "labels.csv")
    written = bytes_under(tmp_path)
    assert written.count(b"[secret] and [email] and [national id]") >= 2
    assert not [secret for secret in planted if secret.encode() in written]
    assert sotu("feedback", "import", "labels.csv", "--json").json["unchanged"] == 2
    assert "not overwritten" in sotu("feedback", "export", "data/runs.sqlite3", status=2).err


def test_purge_says_what_becomes_of_the_labels(sotu, runs):
    sotu("feedback", "add", "older", "--rating", "not_useful")
    assert sotu("runs", "purge", "--older-than", "7").out == "Removed 1 run; kept 1 label on them.\n"
    labels = [json.loads(line) for line in sotu("feedback", "export").out.splitlines()]
    assert [(label["run_id"], label["provider"]) for label in labels] == [("older", "local"), (None, "")]


def test_votes_from_import_to_a_failing_gate(sotu, tmp_path):
    tools = [
        {"name": name, "description": name.replace("_", " ")} for name in ("refund_invoice", "void_invoice")
    ]
    (tmp_path / "tools.json").write_text(json.dumps(tools))
    (tmp_path / "sotu.toml").write_text('[files]\ncatalog = ["tools.json"]\n')
    (tmp_path / "in.csv").write_text(
        "run_id,Frage,stars,reviewer\nturn-1,Refund the invoice\x1b[31m,5,first\nturn-1,,1,second\n"
    )
    assert "--rating 1=not_useful --rating 5=useful" in sotu("feedback", "import", "in.csv", status=2).err
    flags = ("--rating", "1=not_useful", "--rating", "5=useful", "--map", "input=Frage")
    assert "add --with-text" in sotu("feedback", "import", "in.csv", *flags).out
    assert sotu("feedback", "show", "turn-1", "--json").json["input"] is None
    assert "needs the query" in sotu("feedback", "gold", "turn-1", "--no-match", status=2).err
    sotu("feedback", "import", "in.csv", *flags, "--with-text")
    shown = sotu("feedback", "show", "turn-1").out
    assert "Refund the invoice" in shown and "\x1b" not in shown

    sotu("feedback", "add", "turn-1", "--rating", "not_useful", "--reviewer", "third")
    assert "kept 3 votes" in sotu("feedback", "settle", "turn-1", "--rating", "not_useful").out
    summary = sotu("feedback", "summary", "--json").json
    assert (summary["overall"]["labels"], summary["agreement"]["votes"]) == (1, 3)
    assert "No tool is named" in sotu("feedback", "gold", "turn-1", "--expect", "refnd", status=2).err
    sotu("feedback", "gold", "turn-1", "--expect", "refund_invoice", "--forbid", "void_invoice")
    sotu("eval", "--gate", "violations@15<=0", status=1)
