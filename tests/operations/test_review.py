import pytest

from sotu_tui.basics import utc_now
from sotu_tui.career.memory import open_memory
from sotu_tui.errors import InputError
from sotu_tui.feedback.exchange import read_file
from sotu_tui.feedback.queue import QueueFilter
from sotu_tui.files.bundled import bundled_path
from sotu_tui.operations.review.session import Review
from sotu_tui.operations.review.store import open_run_store
from sotu_tui.runs.store import RunStore
from sotu_tui.subjects import Subject
from sotu_tui.workspace.locate import open_workspace
from sotu_tui.workspace.workspace import Sources
from tests.support.runs import RESUME, bytes_under, result, store_in, write_memory


def review_of(folder):
    return Review(open_workspace(Sources(workspace=folder)))


def verdicts(path):
    return [rating.useful for rating in open_memory(path).evidence_feedback()]


def test_correcting_and_deleting_evidence_reach_the_memory_file_and_can_be_undone(tmp_path):
    path = write_memory(tmp_path)
    review = review_of(tmp_path)
    review.judge(review.queue(QueueFilter()), 0, rating="not_useful")
    assert verdicts(path) == [False]
    review.delete(review.find("rating-0"))
    assert verdicts(path) == []
    review.undo()
    review.undo()
    assert verdicts(path) == [True]
    assert [(label.rating, label.status) for label in review_of(tmp_path).labels()] == [("useful", "pending")]


def test_a_change_that_the_memory_file_refuses_is_not_stored(tmp_path):
    write_memory(tmp_path)
    first = review_of(tmp_path)
    first.delete(first.find("rating-0"))
    restarted = review_of(tmp_path)
    with pytest.raises(InputError, match="removed from the memory file"):
        restarted.revert(restarted.find("rating-0"))
    assert restarted.find("rating-0").status == "deleted"


def test_the_store_follows_the_memory_file_and_keeps_its_review(tmp_path):
    path = write_memory(tmp_path)
    review, original = review_of(tmp_path), path.read_bytes()
    review.confirm(review.find("rating-0"))
    assert path.read_bytes() == original
    path.write_text("")
    assert review.labels() == []
    path.write_bytes(original)
    assert [label.status for label in review.labels()] == ["confirmed"]
    open_memory(path).change_feedback("rating-0", useful=False)
    assert [(label.rating, label.status) for label in review.labels()] == [("not_useful", "pending")]


def test_evidence_conflicts_only_on_the_same_query(tmp_path):
    write_memory(
        tmp_path, ("useful", "data pipelines"), ("not_useful", "the Data Pipeline"), ("not_useful", "law")
    )
    review = review_of(tmp_path)
    assert [label.second_look for label in review.labels()] == ["conflict", "conflict", None]
    review.confirm(review.find("rating-1"))
    assert verdicts(tmp_path / "memory.jsonl") == [False] * 3
    review.undo()
    assert verdicts(tmp_path / "memory.jsonl") == [True, False, False]


def test_a_posting_used_as_a_query_is_promoted_whole_but_never_stored_whole(tmp_path):
    write_memory(tmp_path, ("useful", RESUME))
    review = review_of(tmp_path)
    label = review.find("rating-0")
    assert label.query.startswith("Built nightly data")
    assert b"every quarter" not in bytes_under(tmp_path / "data")
    review.save_gold(label, expected=["etl"])
    assert RESUME in review.workspace.gold_path(Subject.MEMORY).read_text()


def test_imported_evidence_labels_move_no_score(tmp_path):
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    ours.mkdir()
    theirs.mkdir()
    write_memory(ours, ("useful", RESUME))
    review_of(ours).export(tmp_path / "labels.csv")
    path = write_memory(theirs)
    open_memory(path).delete("rating-0")
    review_of(theirs).store_file(read_file(tmp_path / "labels.csv"))
    review_of(theirs).export(tmp_path / "again.csv")
    assert (tmp_path / "again.csv").read_bytes() == (tmp_path / "labels.csv").read_bytes()
    assert verdicts(path) == []


def test_opening_the_store_applies_retention_and_says_so(tmp_path):
    (tmp_path / "sotu.toml").write_text("[traces]\nai_trace_retention_days = 7\n")
    store_in(tmp_path).record_all(result(f"run-{days}", now=utc_now(), days_old=days) for days in (6, 9))
    notices = []
    store = open_run_store(open_workspace(Sources(workspace=tmp_path), notify=notices.append))
    assert [run.run_id for run in store.newest()] == ["run-6"]
    assert notices == ["Retention is 7 days. Removed 1 run."]


def test_a_demo_that_is_already_in_use_gains_no_labels():
    workspace = open_workspace(Sources())
    RunStore(workspace.runs_path, workspace.settings.traces).database.set_mark("demo filled")
    assert Review(workspace, demo_runs=False).summary().labels.overall.labels == 0


def test_the_demo_is_filled_once_with_real_runs_and_marked_labels():
    workspace = open_workspace(Sources())
    review = Review(workspace)
    summary = review.summary()
    on_runs, queue = summary.labels.overall, summary.labels.queue
    assert on_runs.labels == on_runs.model_labelled >= 60
    files = (bundled_path(f"fixtures/demo-{name}.csv") for name in ("labels", "feedback"))
    assert on_runs.labels == sum(len(path.read_text().splitlines()) - 1 for path in files)
    shown = review.details(
        next(run.run_id for run in review.store.newest() if "job" in run.run_id), None
    ).texts.input
    assert bundled_path("fixtures/resume.md").read_text().split()[-1] in shown
    assert summary.agreement.items == 10
    assert queue["second_look"] >= 3
    assert queue["unlabelled"] >= 20
    assert len({run.task_id for run in review.store.newest()}) == 16
    assert summary.outcomes

    review.store.purge(older_than_days=0)
    assert open_run_store(workspace).count() == 0


def test_feedback_on_a_recommendation_is_reviewed_without_changing_the_memory_file(tmp_path):
    path = write_memory(tmp_path)
    open_memory(path).add("feedback", "On the analysis", "Too senior", source_id="etl", tags=["no"])
    review, original = review_of(tmp_path), path.read_bytes()
    [label] = [one for one in review.labels() if one.kind == "recommendation"]
    assert (label.rating, label.comment, label.status) == ("not_useful", "Too senior", "pending")
    review.book.amend(label.feedback_id, rating="partial")
    assert len(review.queue(QueueFilter(), with_recommendations=False)) < len(review.queue(QueueFilter()))
    rates = review.summary().labels.recommendations
    assert (rates.labels, rates.partial_rate.count, path.read_bytes()) == (1, 1, original)
