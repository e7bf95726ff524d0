import subprocess
import sys
from datetime import timedelta

import pytest

from sotu_tui import InputError, Recorder, load_gold
from sotu_tui.basics import utc_now
from sotu_tui.feedback.queue import QueueFilter
from sotu_tui.logs.store import TurnStore
from sotu_tui.logs.turn import listed_turn
from sotu_tui.operations.review import gold
from sotu_tui.operations.review.session import Review
from sotu_tui.subjects import Subject
from sotu_tui.workspace.locate import open_workspace
from sotu_tui.workspace.workspace import Sources
from tests.support.runs import bytes_under, write_memory

APPLICATION = """
import sys
from sotu_tui import Recorder
recorder = Recorder(sys.argv[1])
for n in range(15):
    recorder.feedback(recorder.turn(f"question {n} of {sys.argv[2]}"), n % 2 == 0, reviewer=sys.argv[2])
"""


def review_of(folder):
    return Review(open_workspace(Sources(workspace=folder)))


def test_several_processes_record_into_a_new_workspace_and_lose_nothing(tmp_path):
    started = [subprocess.Popen([sys.executable, "-c", APPLICATION, tmp_path, name]) for name in "abc"]
    assert [process.wait() for process in started] == [0] * 3
    review = review_of(tmp_path)
    assert {(review.details(one.run_id, one).texts.input, one.rating) for one in review.labels()} == {
        (f"question {n} of {name}", "not_useful" if n % 2 else "useful") for n in range(15) for name in "abc"
    }


def test_a_recorded_thumbs_down_is_redacted_and_becomes_memory_gold(tmp_path):
    write_memory(tmp_path)
    recorder = Recorder(tmp_path)
    recorder.feedback("trace-9", "👎", comment="ask me@example.com")
    recorder.turn(
        "What do I drink?", id="trace-9", history=["Hi"], retrieved=["etl"], output="me@example.com"
    )
    assert b"me@example.com" not in bytes_under(tmp_path)

    review = review_of(tmp_path)
    [entry] = [one for one in review.rows(review.queue(QueueFilter()), 0, 9).values() if one.run_id]
    assert entry.query == "What do I drink?"
    label = review.find("trace-9")
    case = review.details(label.run_id, label)
    assert (case.texts.retrieved[0].text, case.texts.output) == (
        "Nightly loads into the warehouse",
        "[email]",
    )
    assert gold.subject_of(review.workspace, case) is Subject.MEMORY
    [saved] = load_gold(review.save_gold(label, forbidden=["etl"]).path)
    assert (saved.query, saved.forbidden, saved.no_match) == ("What do I drink?", ("etl",), False)
    assert [message.content for message in saved.history] == ["Hi"]


def test_recording_applies_retention(tmp_path):
    old = TurnStore(tmp_path / "data" / "logs.sqlite3", clock=lambda: utc_now() - timedelta(days=91))
    old.add([listed_turn("an old question")])
    Recorder(tmp_path).turn("a new question")
    assert [turn.query for turn in old.page()] == ["a new question"]


@pytest.mark.parametrize("rating", [4, None, "", "superb", [1]])
def test_an_unclear_rating_is_refused(tmp_path, rating):
    with pytest.raises(InputError, match="is not a rating"):
        Recorder(tmp_path).feedback("trace", rating)
