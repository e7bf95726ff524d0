import re
import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import pytest

from sotu_tui.errors import InputError
from sotu_tui.feedback.book import LabelBook
from sotu_tui.runs.results import Source
from sotu_tui.runs.store import Purge
from tests.support.runs import NOW, RESUME, bytes_under, claim, result, store_in

KEY = "sk-proj-" + "Zq7mW2xK9pL4vB8nR3tY6cD1"
PLANTED = [
    KEY,
    "ana.souza@example.com",
    "529.982.247-25",
    "52998224725",
    "98765-4321",
    "crumbvalue",
    "opensesame",
]


@pytest.mark.parametrize("opted_in", [False, True])
def test_planted_secrets_are_in_no_file(tmp_path, opted_in):
    leak = f"{KEY} ana.souza@example.com CPF 529.982.247-25 52998224725 (11) 98765-4321 Cookie: s=crumbvalue"
    store = store_in(tmp_path, ai_trace_store_inputs=opted_in, ai_trace_store_outputs=opted_in)
    ref = f"https://ana:opensesame@example.test/cv?token={KEY}"
    run = store.record(
        result(
            "run of ana.souza@example.com",
            model_used=KEY,
            input={"resume_text": leak, "source_ref": ref, "meta": [{"deep": {"password": "opensesame"}}]},
            output={"note": leak, KEY: 1},
            error=f"401, wrong opensesame: {leak}",
            error_type=KEY,
            claims=(claim(leak, "unsupported", quote=leak + " ", reason=leak, refs=[ref, leak], field=leak),),
            sources=(Source(ref, leak),),
            metrics={KEY: 1.0},
        )
    )
    with closing(sqlite3.connect(store.database.path)) as reader:
        reader.execute("SELECT * FROM runs").fetchall()  # an open reader keeps the WAL on the disk
        book = LabelBook(store)
        book.amend(book.add(run, rating="useful", comment=leak).feedback_id, comment=f"again {leak}")
        written = bytes_under(tmp_path)
        modes = {stat.S_IMODE(path.stat().st_mode) for path in tmp_path.rglob("runs.sqlite3*")}
        assert (tmp_path / "data" / "runs.sqlite3-wal").stat().st_size > 0
    assert b"again [secret] [email]" in written
    assert [secret for secret in PLANTED if secret.encode() in written] == []
    assert modes == {0o600}
    assert (run.input is not None, run.output is not None) == (opted_in, opted_in)


def test_a_secret_at_the_cut_leaves_no_stump(tmp_path):
    claims = [claim("x" * padding + " 529.982.247-25") for padding in range(106, 118)]
    store_in(tmp_path).record(result(claims=tuple(claims)))
    assert b"529." not in bytes_under(tmp_path)


@pytest.mark.parametrize(
    "resume", ["Python SQL Docker", "Licenciatura em Pedagogia e estágio supervisionado."]
)
def test_a_short_resume_cannot_be_rebuilt_from_any_number_of_runs(tmp_path, resume):
    store = store_in(tmp_path)
    words = re.findall(r"\w+", resume)
    pieces = [resume, *words, *(" ".join(words[start:]) for start in range(len(words)))]
    for number, piece in enumerate(pieces):
        claims = (claim(piece, "unsupported", quote=resume, reason=piece, refs=[resume]),)
        store.record(result(f"run-{number}", resume=resume, claims=claims, error=resume, output={}))
    written = bytes_under(tmp_path)
    assert words[0].encode() in written
    assert words[-1].encode() not in written


def test_no_sentence_is_quoted_to_its_end_and_a_third_of_the_words_stay_out(tmp_path):
    sentences = RESUME.split(". ")
    run = store_in(tmp_path).record(result(claims=tuple(map(claim, [*sentences, *RESUME.split()[::-2]]))))
    assert run.claims[0].excerpt == "Built nightly data pipelines in Python …"
    words = set(re.findall(r"\w+", RESUME.lower()))
    shown = set(re.findall(r"\w+", " ".join(stored.excerpt for stored in run.claims).lower()))
    assert len(shown & words) <= len(words) * 2 / 3


def test_opting_in_still_keeps_no_whole_text(tmp_path):
    run = store_in(tmp_path, ai_trace_store_inputs=True).record(result())
    assert run.input["resume_text"].startswith("Built nightly data pipelines in Python for a fictitious")
    assert b"every quarter of the year" not in bytes_under(tmp_path)


def test_without_excerpts_only_verdicts_are_kept(tmp_path):
    store = store_in(tmp_path, ai_trace_store_redacted_excerpts=False)
    store.record(result(claims=(claim("Python"), claim("Led a team", "unsupported", reason="not in text"))))
    run = store.find("run-1")
    assert [stored.verdict for stored in run.claims] == ["unsupported", "supported"]
    assert (run.claim_count, run.unsupported_claims) == (2, 1)
    assert not re.search(b"Python|Led a team", bytes_under(tmp_path))


def test_runs_read_back_newest_first_and_by_the_start_of_an_id(tmp_path):
    store = store_in(tmp_path)
    old, new = store.record_all([result("abcd-old", days_old=2), result("abcd-new", task_id="ats_review")])
    assert store.newest() == [new, old]
    assert store.newest(task="ats_review") == [new]
    assert store.find("abcd-o") == old
    with pytest.raises(InputError, match="Several ids"):
        store.find("abcd")


def test_retention_removes_the_bytes_and_keeps_the_labels(tmp_path):
    store = store_in(tmp_path)
    old = [result(f"old-{n}", days_old=92, claims=(claim(f"ancientmark {n}"),)) for n in range(60)]
    runs = store.record_all([*old, result("recent", days_old=89)])
    book = LabelBook(store)
    book.add(runs[0], rating="useful", comment="worth keeping")
    with closing(sqlite3.connect(store.database.path)) as other_workbench:
        other_workbench.execute("SELECT count(*) FROM runs").fetchall()
        store.record(result("old-in-wal", days_old=92, claims=(claim("ancientmark"),)))
        assert b"ancientmark" in bytes_under(tmp_path)
        assert store.expire() == Purge(runs_removed=61, labels_kept=1)
        assert b"ancientmark" not in bytes_under(tmp_path)
    assert [run.run_id for run in store.newest()] == ["recent"]
    assert [(label.comment, label.provider) for label in book.live()] == [("worth keeping", "local")]


def test_labels_go_only_when_asked_and_then_with_their_history(tmp_path):
    store = store_in(tmp_path)
    book = LabelBook(store)
    book.add(store.record(result()), rating="useful", comment="goodbyemark")
    later = store_in(tmp_path, now=NOW + timedelta(days=100))
    assert later.purge() == Purge(runs_removed=1, labels_kept=1)
    assert later.purge(with_labels=True) == Purge(labels_removed=1)
    assert b"goodbyemark" not in bytes_under(tmp_path)


def test_a_purge_erases_the_words_of_deleted_labels(tmp_path):
    store = store_in(tmp_path)
    book = LabelBook(store)
    book.delete(book.add(store.record(result()), rating="useful", comment="goodbyemark").feedback_id)
    assert store.purge() == Purge()
    assert b"goodbyemark" not in bytes_under(tmp_path)


def test_reading_creates_nothing(tmp_path):
    store = store_in(tmp_path)
    assert (store.newest(), store.expire(), store.purge()) == ([], Purge(), Purge())
    assert list(tmp_path.iterdir()) == []


def test_stores_that_start_at_once_lose_nothing(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: store_in(tmp_path).record(result(f"run-{n}")), range(24)))
    store = store_in(tmp_path)
    assert store.count() == 24
    with store.database.reading() as connection:
        assert connection.execute("PRAGMA journal_mode").fetchone()[0] == "wal"


@pytest.mark.parametrize(
    ("statement", "message"),
    [("PRAGMA user_version = 3", "format version 3"), ("PRAGMA application_id = 0", "not a run store")],
)
def test_a_newer_or_foreign_database_is_refused_untouched(tmp_path, statement, message):
    store = store_in(tmp_path)
    store.record(result())
    with closing(sqlite3.connect(store.database.path)) as connection:
        connection.execute(statement)
    before = store.database.path.read_bytes()
    with pytest.raises(InputError, match=message):
        store.record(result("run-2"))
    assert store.database.path.read_bytes() == before


def test_a_damaged_store_gets_a_message(tmp_path):
    store = store_in(tmp_path)
    store.database.path.parent.mkdir()
    store.database.path.write_text("not a database, " * 100)
    with pytest.raises(InputError, match="damaged"):
        store.newest()


def test_a_read_only_store_can_be_browsed(tmp_path, monkeypatch):
    store = store_in(tmp_path)
    store.record(result())
    monkeypatch.setattr("os.access", lambda path, mode: False)  # permissions do not bind root
    assert store.count() == 1
    with pytest.raises(InputError, match="read-only"):
        store.record(result("run-2"))


@pytest.mark.parametrize("made_locally", [False, True])
def test_a_store_on_a_network_file_system_does_without_wal(tmp_path, monkeypatch, made_locally):
    home = tmp_path / "net home"
    if made_locally:
        store_in(home).record(result("run-before"))
    mount = str(home.resolve()).replace(" ", "\\040")
    (tmp_path / "mounts").write_text(f"/dev/sda / ext4 rw 0 0\nfiler:/home {mount} nfs4 rw 0 0\n")
    monkeypatch.setattr("sotu_tui.runs.database._MOUNTS", tmp_path / "mounts")
    for folder, mode in ((home, "delete"), (tmp_path / "local", "wal")):
        store_in(folder).record(result())
        with store_in(folder).database.reading() as connection:
            assert connection.execute("PRAGMA journal_mode").fetchone()[0] == mode
    assert store_in(home).purge(older_than_days=0).runs_removed == 1 + made_locally
