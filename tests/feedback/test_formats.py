import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from sotu_tui.feedback.book import LabelBook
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
