from dataclasses import replace

import pytest

from sotu_tui.errors import InputError
from sotu_tui.feedback.book import LabelBook
from sotu_tui.feedback.details import LabelDetails, describe_case
from sotu_tui.feedback.queue import Queue, QueueFilter, count_by_status
from sotu_tui.runs.texts import Texts
from sotu_tui.runs.tracing import trace
from tests.support.runs import claim, result, store_in


@pytest.fixture
def book(tmp_path):
    store = store_in(tmp_path)
    struck = (claim("Led a team", "unsupported"),)
    store.record_all(
        [
            result("clean", days_old=3),
            result("struck", days_old=2, claims=struck),
            result("other", days_old=1, task_id="ats_review", provider_used="openai"),
            result("newest"),
        ]
    )
    return LabelBook(store)


def add(book, run_id, **verdict):
    return book.add(book.store.get(run_id), **verdict).feedback_id


def run_ids(book, **wanted):
    return [entry.run_id for entry in Queue(book.database, QueueFilter(**wanted)).entries()]


@pytest.mark.parametrize(
    ("run_id", "verdict", "reason"),
    [
        ("struck", {"rating": "useful"}, "unsupported_claims"),
        ("clean", {"rating": "useful", "unsupported_claim": True}, "unsupported_claims"),
        ("clean", {"rating": "useful", "decision": "rejected"}, "contradiction"),
        ("struck", {"rating": "partial"}, None),
        ("clean", {"rating": "useful", "decision": "accepted"}, None),
    ],
)
def test_which_labels_are_worth_a_second_look(book, run_id, verdict, reason):
    assert book.get(add(book, run_id, **verdict)).second_look == reason


def test_a_conflict_lasts_until_a_label_settles_it_or_is_deleted(book):
    first, second = add(book, "clean", rating="useful"), add(book, "clean", rating="not_useful")

    def flagged():
        return [label.feedback_id for label in book.live() if label.second_look == "conflict"]

    assert flagged() == [first, second]
    for settle, left in [
        (lambda: book.amend(second, rating="useful"), []),
        (lambda: book.delete(second), []),
        (lambda: book.confirm(first), []),
    ]:
        step = settle()
        assert flagged() == left
        book.undo(step)
        assert flagged() == [first, second]


def test_history_tells_each_step(book):
    label = add(book, "clean", rating="useful")
    book.amend(label, decision="edited", comment="shortened")
    book.undo(book.amend(label, rating="partial"))
    book.amend(label, rating="useful")
    assert [step.describe() for step in book.history(label)] == [
        "labelled: useful",
        "noted: edited, “shortened”",
        "corrected: useful → partial (undone)",
        "undo: partial → useful",
        "confirmed",
    ]
    assert book.get(label).edited


def test_undo_never_takes_back_what_another_workbench_did_since(book, tmp_path):
    label = add(book, "clean", rating="useful")
    mine = book.amend(label, rating="partial")
    LabelBook(store_in(tmp_path)).amend(label, comment="seen by someone else")
    with pytest.raises(InputError, match="changed elsewhere"):
        book.undo(mine)
    assert (book.get(label).rating, book.get(label).comment) == ("partial", "seen by someone else")


def test_the_queue_puts_second_looks_first_and_finished_labels_last(book):
    add(book, "newest", rating="partial")
    add(book, "struck", rating="useful")
    assert run_ids(book) == ["struck", "other", "clean", "newest"]
    counts = count_by_status(book.database)
    assert {name: n for name, n in counts.items() if n} == {"second_look": 1, "unlabelled": 2, "labelled": 1}


def test_filters(book):
    add(book, "other", rating="partial")
    add(book, "struck", rating="useful")
    book.delete(add(book, "clean", rating="useful"))
    assert run_ids(book, task="ats_review") == run_ids(book, provider="openai") == ["other"]
    assert run_ids(book, rating="useful") == run_ids(book, status="second_look") == ["struck"]
    assert run_ids(book, status="unlabelled") == ["newest", "clean"]
    assert run_ids(book, status="deleted") == ["clean"]
    assert run_ids(book, task="x' OR 1=1 --") == []


def test_pages_join_up_and_a_purged_row_reads_as_gone(tmp_path):
    store = store_in(tmp_path)
    store.record_all(result(f"run-{n}", days_old=n, claims=()) for n in range(230))
    queue = Queue(store.database, QueueFilter())
    store.purge(older_than_days=228)
    assert [entry.run_id for entry in queue.entries()] == [f"run-{n}" for n in range(229)]
    assert list(queue.read(229, 230).values()) == [None]


def test_a_run_with_an_unverified_claim_says_so_and_comes_before_other_runs(book):
    run = trace(result("doubtful", days_old=9, claims=(claim("Led a team"),)), book.store.settings)
    run = replace(run, unverified_claims=1, claims=(replace(run.claims[0], verdict="unverified"),))
    book.store.add([run])
    first = Queue(book.database, QueueFilter()).entries()[0]
    assert (first.run_id, first.status_in_words) == ("doubtful", "unverified")
    shown = "\n".join(line.text for line in describe_case(LabelDetails(None, run, [], [], {}, Texts())))
    assert "0 supported, 0 removed as unsupported, 1 unverified" in shown
    assert "? skills: Led a team" in shown
