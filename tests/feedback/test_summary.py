import pytest

from sotu_tui.feedback.book import LabelBook
from sotu_tui.feedback.outcomes import associate
from sotu_tui.feedback.summary import summarise
from sotu_tui.memory.items import MemoryItem
from tests.support.runs import result, store_in


def test_each_rate_counts_only_the_labels_that_speak_to_it(tmp_path):
    book = LabelBook(store_in(tmp_path))
    local, remote = book.store.record_all([result("one"), result("two", provider_used="openai")])
    for decision in ["accepted"] * 5 + ["edited"] * 3 + ["rejected", "ignored"]:
        book.add(local, rating="useful", decision=decision)
    for _ in range(10):
        book.add(remote, rating="not_useful")
    book.delete(book.add(remote, rating="useful", decision="accepted").feedback_id)

    summary = summarise(book.database)
    overall = summary.overall
    rates = [overall.usefulness_rate, overall.acceptance_rate, overall.edit_rate, overall.rejection_rate]
    assert [(rate.count, rate.n) for rate in rates] == [(10, 20), (5, 10), (3, 10), (1, 10)]
    # Wilson's interval for 5 of 10, as tables give it.
    assert overall.acceptance_rate.interval == pytest.approx((0.2366, 0.7634), abs=1e-4)
    assert overall.small_sample
    assert summary.by_provider["openai"].acceptance_rate.rate is None
    assert summarise(book.database, provider="openai").overall.labels == 10


def test_outcomes_count_each_job_once_under_any_of_its_names(tmp_path):
    book = LabelBook(store_in(tmp_path))
    rated = [
        ("https://jobs.example/1", "useful"),
        ("job-1", "useful"),
        ("job-2", "useful"),
        ("job-3", "partial"),
    ]
    for number, (job, rating) in enumerate(rated):
        book.add(book.store.record(result(f"run-{number}", input={"source_ref": job})), rating=rating)
    items = [
        MemoryItem("o", "opportunity", "", "", "portal", "job-1", ("https://jobs.example/1",)),
        MemoryItem("a", "tracker_event", "", "", "tracker", "job-1", tags=("applied",)),
        MemoryItem("b", "tracker_event", "", "", "tracker", "o", tags=("Interview",)),
        MemoryItem("c", "tracker_event", "", "", "tracker", "job-2", tags=("rejected",)),
    ]
    [row] = associate(book.database, items)
    assert (row.rating, row.jobs, row.interview_or_offer.count) == ("useful", 2, 1)
    assert row.outcomes == {"applied": 1, "interview": 1, "rejected": 1}
