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
