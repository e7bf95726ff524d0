import csv
import io
import json
import sqlite3
from contextlib import closing, suppress
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sotu_tui.errors import InputError
from sotu_tui.feedback.book import LabelBook
from sotu_tui.feedback.exchange import export_bytes, export_rows, read_file
from tests.support.runs import NOW, bytes_under, claim, import_file, result, store_in

CSV = (
    "feedback_id,run_id,task_id,rating,decision,edited,unsupported_claim,comment,created_at\n"
    "f1,r1,ats_review,useful,accepted,false,false,Ótima revisão,2026-03-25T10:30:00Z\n"
    'f2,r2,ats_review,not_useful,edited,true,true,"long, and wrong",2026-03-04T15:00:00Z\n'
)
COMMENTS = [
    "=HYPERLINK(1)",
    "+1",
    "-x",
    "@me",
    "'=quoted",
    'a "b", c;\nd\u2028e',
    "می‌شود",
    "token: " + "é" * 2000,
]


@pytest.fixture
def book(tmp_path):
    return LabelBook(store_in(tmp_path / "ours"))


def labels_in(path):
    parsed = read_file(path).parsed
    return parsed.labels, parsed.unread_columns


def written(tmp_path, content, name="labels"):
    path = tmp_path / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


@pytest.mark.parametrize("kind", ["csv", "jsonl"])
def test_an_export_imports_back_unchanged(book, tmp_path, kind):
    run = book.store.record(result(claims=(claim("x", "unsupported"),)))
    steps = [book.add(run, rating="useful", decision="edited", comment=comment) for comment in COMMENTS]
    book.confirm(steps[0].feedback_id)
    path = written(tmp_path, export_bytes(book.live(), kind))
    elsewhere = LabelBook(store_in(tmp_path / "theirs"))
    assert import_file(elsewhere, path).added == len(COMMENTS)
    assert elsewhere.live() == book.live()
    assert import_file(book, path).unchanged == len(COMMENTS)


def test_no_exported_cell_is_a_formula(book, tmp_path):
    rows = [
        {"feedback_id": f"=1+{n}", "run_id": "@r", "rating": "useful", "comment": c}
        for n, c in enumerate(COMMENTS)
    ]
    import_file(book, written(tmp_path, json.dumps(rows)))
    table = csv.reader(io.StringIO(export_bytes(book.live(), "csv").decode(), newline=""))
    cells = [cell for row in table for cell in row]
    assert "'=HYPERLINK(1)" in cells
    assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]


def test_excels_own_csv_reads_as_the_clean_one(tmp_path):
    saved = (
        "Avaliações de março;;\r\n\r\n"
        "Feedback ID;Run ID;Task;Rating;Decision;Edited;Unsupported claim;Comment;Date\r\n"
        "f1;r1;ats_review;Útil;Accepted;FALSO;0;Ótima revisão;25/03/2026 10:30\r\n;;;;;;;;\r\n"
        "f2;r2;ats_review;Not useful;EDITED;VERDADEIRO;1;long, and wrong;04/03/2026 3:00 PM\r\n"
    )
    assert labels_in(written(tmp_path, saved.encode("cp1252"))) == labels_in(written(tmp_path, CSV, "clean"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("not_useful", "usefull", "line 3, rating: 'usefull' is not known here. Did you mean 'useful'?"),
        ("2026-03-04T15:00:00Z", "04/03/2026", "line 3, created_at: '04/03/2026' could be day/month"),
        ("f2,r2", "f1,r2", "line 3, feedback_id: An earlier row has the id 'f1'"),
        ("f2,r2", "f2,", "line 3, run_id"),
        ("f2,r2", "f2,1.23E+17", "spreadsheet has rounded"),
        ("true,true", "true,maybe", "line 3, unsupported_claim"),
        ("rating", "mood", "no header row"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_imported(book, tmp_path, old, new, message):
    with pytest.raises(InputError) as refusal:
        import_file(book, written(tmp_path, CSV.replace(old, new)))
    assert message in str(refusal.value)
    assert book.live() == []


def test_importing_again_follows_the_source_but_never_overrules_a_review(book, tmp_path):
    third = "f3,r3,ats_review,useful,,,,,\n"
    import_file(book, written(tmp_path, CSV + third))
    book.amend("f2", rating="partial")
    book.delete("f3")
    again = import_file(book, written(tmp_path, CSV.replace("Ótima", "Boa") + third))
    assert (again.added, again.updated, again.kept_local) == (0, 1, 2)
    assert [(label.rating, label.comment[:3]) for label in book.live()] == [
        ("useful", "Boa"),
        ("partial", "lon"),
    ]


def test_rows_with_no_id_and_no_date_are_not_duplicated(book, tmp_path):
    path = written(
        tmp_path, '{"run_id": "r1", "rating": "useful", "mood": 3}\n{"run_id": 7, "rating": "no"}\n'
    )
    assert import_file(book, path).unread_columns == ("mood",)
    import_file(LabelBook(store_in(tmp_path / "ours", now=NOW + timedelta(days=1))), path)
    assert [(label.run_id, label.rating) for label in book.live()] == [("r1", "useful"), ("7", "not_useful")]


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_sotuhire_db_is_read_untouched_and_redacted(book, tmp_path, journal):
    (tmp_path / "their data").mkdir()
    path = tmp_path / "their data" / "sotuhire?.db"
    with closing(sqlite3.connect(path)) as theirs:
        theirs.executescript(f"""
            PRAGMA journal_mode = {journal};
            CREATE TABLE ai_runs (run_id, task_id, provider_used, model_used, schema_valid, fallback_used,
                latency_ms, error_type, created_at, source_refs, prompt_text);
            INSERT INTO ai_runs VALUES ('{"ab12" * 8}', 'ats_review', 'gemini', 'm', 1, 0, 812,
                'key=AIzaMadeUpMadeUp1',
                '2025-01-05T09:00:00.123+03:00', '["https://x.example/?token=opensesame"]', 'privatemark');
            CREATE TABLE ai_feedback (feedback_id, run_id, task_id, rating, decision, edited,
                unsupported_claim, comment, created_at);
            INSERT INTO ai_feedback VALUES ('f1', '{"ab12" * 8}', '', 'useful', 'accepted', 0, 1,
                'ask ana@example.com', '2025-01-06 08:00:00');
        """)
    before = {file.name: file.read_bytes() for file in path.parent.iterdir()}
    first, second = import_file(book, path), import_file(book, path)
    assert (first.added, first.runs_added, second.added, second.runs_added) == (1, 1, 0, 0)
    assert {file.name: file.read_bytes() for file in path.parent.iterdir()} == before

    [label] = book.live()
    assert (label.task_id, label.provider, label.second_look) == (
        "ats_review",
        "gemini",
        "unsupported_claims",
    )
    stored = bytes_under(tmp_path / "ours")
    assert not [word for word in (b"AIzaMade", b"opensesame", b"privatemark", b"ana@") if word in stored]
    assert book.store.expire().runs_removed == 0  # though it is old, it has only just arrived
    assert book.store.get("ab12" * 8).created_at == "2025-01-05T06:00:00Z"


def test_a_newer_export_is_refused(book, tmp_path):
    with pytest.raises(InputError, match="format version 2"):
        import_file(book, written(tmp_path, '{"run_id": "r", "rating": "useful", "format_version": 2}'))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.booleans(), st.integers(0, 600), st.integers(0, 12), st.text('",;\n{}[]:0-/\0eT', max_size=4))
def test_damaged_files_are_read_or_refused(tmp_path_factory, as_json, start, length, noise):
    folder = tmp_path_factory.getbasetemp()
    labels, _ = labels_in(written(folder, CSV))
    text = export_bytes(labels, "jsonl").decode() if as_json else CSV
    with suppress(InputError):
        damaged, _ = labels_in(written(folder, text[:start] + noise + text[start + length :]))
        assert {row["rating"] for row in export_rows(damaged)} <= {"useful", "not_useful", None}


@pytest.mark.parametrize(
    ("content", "ratings", "warning"),
    [
        (
            "run_id,rating,usefulness\nr,useful,partial\n",
            ["useful"],
            "'rating' is read, and 'usefulness' is not",
        ),
        ('{"run_id": "r", "usefulness": "no", "rating": "yes"}', ["useful"], "'usefulness' is not"),
        (
            '{"run_id": "r", "rating": "yes", "Rating": "no"}',
            ["useful"],
            "'rating' is read, and 'Rating' is not",
        ),
        ('{"run_id": "r", "rating": "yes", "rating": "no"}', ["not_useful"], "there twice"),
        (
            '{"run_id": "r", "comment": "slow", "thumbs_up": 0, "my_vote": 1}',
            ["not_useful"],
            "Not read: 'my_vote'",
        ),
        ('{"run_id": "r", "rating": "yes", "more": {"said": "useless"}}', ["useful"], "Not read: 'more'"),
        ('{"run_id": "r", "comment": "slow", "mood": 2}', [None], "No rating was found"),
        ("run_id,rating\nr,useful\ns,\n", ["useful"], "line 3: No rating, decision or comment"),
        ("run_id,rating\nr,1\n", ["useful"], "Every rating is 1"),
        ("run_id,rating,Ana\nr,useful,Not useful\n", ["useful"], "Not read: 'Ana'"),
        ("run_id,rating,coment\nr,useful,slow\n", ["useful"], "Not read: 'coment'"),
        ("run_id,rating,by\nr,useful,ana\nr,useful,bo\n", ["useful"], "line 3: The same as an earlier row"),
        ("run_id,rating,memory_id\nr,useful,m1\n", ["useful"], "line 2: Read as a label on the run"),
        ("run_id,rating,status\nr,useful,Deleted\n", [], "line 2: The status is 'deleted'"),
        ("run_id,rating,comment\nr,useful,Słaby opis\n".encode("cp1250"), ["useful"], "Windows-1252"),
    ],
)
def test_what_could_change_the_result_is_named_in_one_warning(book, tmp_path, content, ratings, warning):
    [given] = import_file(book, written(tmp_path, content)).warnings
    assert warning in given
    assert [label.rating for label in book.live()] == ratings


@pytest.mark.parametrize(
    "content",
    [
        "run_id,rating,usefulness,browser,latency_ms,mobile\nr,useful,useful,firefox,812,yes\n",
        "feedback_id,run_id,rating\nf,r,useful\nf,r,useful\n",
        '{"run_id": "r", "usefulness": "useful", "tags": []}',
        '{"note": "March", "labels": [{"run_id": "r", "rating": "useful", "browser": "firefox"}]}',
    ],
)
def test_harmless_extras_are_quiet_and_cost_no_rating(book, tmp_path, content):
    assert import_file(book, written(tmp_path, content)).warnings == ()
    assert [label.rating for label in book.live()] == ["useful"]


def test_a_database_accounts_for_its_columns_too(book, tmp_path):
    with closing(sqlite3.connect(tmp_path / "their.db")) as theirs:
        theirs.executescript(
            "CREATE TABLE ai_feedback (run_id, rating, stars);"
            "INSERT INTO ai_feedback VALUES ('r', 'useful', 1)"
        )
    [warning] = import_file(book, tmp_path / "their.db").warnings
    assert "'stars' is not" in warning


def test_retrieved_context_keeps_its_ids_and_is_not_taken_for_the_job(book, tmp_path):
    memory_id = "9f3a61c07be24d58" * 4
    with closing(sqlite3.connect(tmp_path / "their.db")) as theirs:
        theirs.executescript(f"""
            CREATE TABLE ai_runs (run_id, source_refs, context_item_count);
            INSERT INTO ai_runs VALUES ('match', '["other-job", "{memory_id}"]', 2), ('job', '["job-1"]', 0);
        """)
    import_file(book, tmp_path / "their.db")
    match, job = book.store.get("match"), book.store.get("job")
    assert [source.ref for source in match.evidence] == ["other-job", memory_id]
    assert (len(match.subject_hashes), len(job.subject_hashes)) == (0, 1)
