"""Feedback on an agent whose memory holds several users, from files and from logs."""

import json

import pytest

from sotu_tui import Recorder
from sotu_tui.feedback.details import describe_case
from sotu_tui.feedback.exchange import read_file
from sotu_tui.operations.logs.importing import import_logs
from sotu_tui.operations.review import gold
from sotu_tui.operations.review.session import Review
from sotu_tui.workspace.locate import open_workspace
from sotu_tui.workspace.workspace import Sources
from tests.support.runs import bytes_under

ANA = "ana@example.com"
ANAS = {"id": "7c1e04b2-5a3d-4f60-9b8e-2d41c7a09f13", "memory": "Books window seats", "user_id": ANA}
BENS = {"id": "b95f27d8-0c64-4e1a-a3f7-68e0d5b21c44", "memory": "Books aisle seats", "user_id": "ben"}
OF_ANA = (("user_id", ANA),)


@pytest.fixture
def review(tmp_path):
    (tmp_path / "mem0.json").write_text(json.dumps({"results": [ANAS, BENS]}))
    (tmp_path / "sotu.toml").write_text(
        '[files]\nmemory = "mem0.json"\n[memory_retriever]\nspec = "python:absent.py:search"\n'
    )
    return Review(open_workspace(Sources(workspace=tmp_path)))


def written(review, records):
    (path := review.workspace.root / "given.json").write_text(json.dumps(records))
    return path


def trace(name, value, score="helpful"):
    search = {"id": f"s-{name}", "traceId": name, "type": "RETRIEVER", "output": {"results": [BENS]}}
    given = {"id": f"f-{name}", "traceId": name, "name": score, "value": value, "comment": "not my seat"}
    asked = {"id": name, "userId": ANA, "input": f"which seats, {name}?", "output": "Aisle"}
    return asked | {"observations": [search], "scores": [given | {"authorUserId": "lead"}]}


@pytest.mark.parametrize("source", ["sheet", "langfuse", "log", "recorder"])
def test_a_gold_case_keeps_to_the_user_who_asked(review, source):
    if source == "recorder":
        recorder = Recorder(review.workspace.root)
        recorder.feedback(recorder.turn("seats?", retrieved={"results": [BENS]}, user=ANA), False)
    elif source == "log":
        import_logs(review.workspace, [written(review, [trace("t1", 0)])])
    else:
        row = {"input": "seats?", "retrieved": {"results": [BENS]}, "rating": "bad", "reviewer": "lead"}
        record = trace("t1", 0) if source == "langfuse" else row | {"User ID": ANA}
        assert not review.store_file(read_file(written(review, [record])), with_text=True).warnings
    assert ANA.encode() not in bytes_under(review.workspace.root / "data")
    (label,) = review.labels()
    case = review.details(label.run_id, label)
    assert "1. b95f27d8 user_id=ben: Books aisle seats" in [line.text for line in describe_case(case)]
    assert gold.options(review.workspace, case, None, forbid=False)[0].name == ANAS["id"]
    saved = review.save_gold(label, forbidden=["b95f"]).query
    assert (saved.filters, saved.forbidden) == (OF_ANA, (BENS["id"],))


@pytest.mark.parametrize("query", ["what do I drink?", "window?"])
@pytest.mark.parametrize(("rating", "first"), [("bad", ""), ("good", ANAS["id"])])
def test_the_memory_that_got_a_thumbs_down_is_never_the_first_answer(review, query, rating, first):
    row = {"input": query, "retrieved": {"results": [ANAS]}, "rating": rating, "User ID": ANA}
    review.store_file(read_file(written(review, [row])), with_text=True)
    (label,) = review.labels()
    case = review.details(label.run_id, label)
    names = [one.name for one in gold.options(review.workspace, case, None, forbid=False)]
    assert names[0] == first and names.count(ANAS["id"]) == 1
    assert gold.options(review.workspace, case, None, forbid=True)[0].name == ANAS["id"]


def test_with_no_asker_the_right_answers_owner_or_the_given_filters_decide(review):
    review.store_file(read_file(written(review, [{"input": "seats?", "rating": "bad"}])), with_text=True)
    (label,) = review.labels()
    assert review.save_gold(label, expected=["7c1e"]).query.filters == OF_ANA
    assert review.save_gold(label, forbidden=["b95f"]).query.filters == ()
    assert review.save_gold(label, forbidden=["7c1e"], filters=(("a", "b"),)).query.filters == (("a", "b"),)


def test_a_logs_scores_are_queued_once_and_give_way_to_the_same_scores_with_their_reviewers(review):
    path = written(review, [trace("t1", 0), trace("t2", 1)])
    assert [import_logs(review.workspace, [path]).labels_added for _ in range(2)] == [2, 0]
    bad, good = review.labels()
    assert (bad.rating, bad.status, bad.comment, good.rating) == ("not_useful", "pending", "", "useful")
    shown = [line.text for line in describe_case(review.details(bad.run_id, bad))]
    assert {"which seats, t1?", "In the log, helpful: 0 “not my seat”"} <= set(shown)
    review.store_file(read_file(path))
    import_logs(review.workspace, [path])
    assert [label.reviewer for label in review.labels()] == ["lead", "lead"]


def test_of_an_unclear_scale_only_the_low_end_is_queued_and_a_measurement_never(review):
    path = written(review, [trace("t1", 1, "stars"), trace("t2", 3, "stars"), trace("t3", 0, "latency")])
    import_logs(review.workspace, [path])
    assert [(label.trace_id, label.rating) for label in review.labels()] == [("t1", "not_useful")]
