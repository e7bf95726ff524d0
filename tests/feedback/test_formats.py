import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from sotu_tui.feedback.book import LabelBook
from sotu_tui.runs.texts import Retrieved, read_texts
from tests.support.runs import import_file, store_in

SAMPLES = Path(__file__).parents[1] / "formats" / "v1" / "feedback"


@pytest.mark.parametrize("export", ["labels.csv", "labels.jsonl"])
def test_a_version_1_store_and_its_exports_open_whole(tmp_path, export):
    book = LabelBook(store_in(tmp_path))
    book.database.path.parent.mkdir()
    with closing(sqlite3.connect(book.database.path)) as connection:
        connection.executescript((SAMPLES / "runs.sql").read_text(encoding="utf-8"))
    [run], [label] = book.store.newest(), book.live()
    assert [(claim.excerpt, claim.verdict) for claim in run.claims] == [
        ("Led a team", "unsupported"),
        ("Python", "supported"),
    ]
    assert (label.comment, label.second_look) == ("=one claim is invented", "unsupported_claims")
    assert [step.action for step in book.history(label.feedback_id)] == ["labelled", "corrected"]

    elsewhere = LabelBook(store_in(tmp_path / "elsewhere"))
    import_file(elsewhere, SAMPLES / export)
    assert elsewhere.live() == [label]


def restored(tmp_path, script):
    book = LabelBook(store_in(tmp_path))
    book.database.path.parent.mkdir()
    with closing(sqlite3.connect(book.database.path)) as connection:
        connection.executescript(script)
    return book


def test_version_1_is_migrated_by_a_write_and_reopens_conflicts_that_were_confirmed_twice(tmp_path):
    both_confirmed = """
        UPDATE labels SET status = 'confirmed', second_look = NULL;
        INSERT INTO labels VALUES (2, 'other', 'run', 'run-1', 'run-1', NULL, NULL, 0, '', '', 0,
            'not_useful', NULL, 0, 0, '', 'person', 'confirmed', '2026-06-01T12:00:00Z', NULL);"""
    book = restored(tmp_path, (SAMPLES / "runs.sql").read_text(encoding="utf-8") + both_confirmed)
    original, read_from_a_copy = book.database.path.read_bytes(), book.live()
    assert book.database.path.read_bytes() == original
    book.database.upgrade()
    with closing(sqlite3.connect(book.database.path)) as connection:
        assert connection.execute("PRAGMA user_version").fetchone() == (2,)
    assert book.live() == read_from_a_copy
    assert [label.second_look for label in book.live()] == ["conflict", "conflict"]
    assert book.store.get("run-1").claim_count == 2


def test_a_version_2_store_opens_whole(tmp_path):
    book = restored(tmp_path, (SAMPLES.parents[1] / "v2/feedback/runs.sql").read_text(encoding="utf-8"))
    assert [(one.reviewer, one.rating, one.is_final, one.superseded) for one in book.live()] == [
        ("first", "useful", False, True),
        ("second", "not_useful", False, True),
        ("lead", "not_useful", True, False),
    ]
    assert read_texts(book.database, "turn-1").retrieved == (Retrieved("m1", "Likes tea"),)
