import json
import sqlite3
import threading
from collections import Counter

import pytest

from sotu_tui import load_gold
from sotu_tui.basics import utc_now
from sotu_tui.feedback.book import LabelBook
from tests.support.runs import claim, result, store_in, write_memory
from tests.support.screen_services import store_locked_elsewhere
from tests.support.workbench import workbench


@pytest.fixture
def book(tmp_path):
    """Sixty unlabelled runs; `run-0` is the newest, and has a struck claim."""
    (tmp_path / "sotu.toml").write_text("")
    now = utc_now()
    store = store_in(tmp_path, now=now)
    struck = (claim("Led a team of forty", "unsupported", reason="no source says so"), claim("Python"))
    store.record(result("run-0", now=now, claims=struck, task_id="ats_review"))
    store.record_all(result(f"run-{n}", now=now, days_old=n) for n in range(1, 60))
    return LabelBook(store)


def ratings(book):
    return {label.run_id: label.rating for label in book.live()}


async def test_fifty_keys_are_fifty_labels_and_a_restart_finds_them(tmp_path, book):
    keys = ("321" * 17)[:50]
    async with workbench(tmp_path, size=(80, 24), screen="feedback") as user:
        await user.type(keys)
        assert "51 of 60" in user.screen
        await user.press("down", "ctrl+q")
    names = {"1": "useful", "2": "partial", "3": "not_useful"}
    assert ratings(book) == {f"run-{n}": names[key] for n, key in enumerate(keys)}
    async with workbench(tmp_path, size=(80, 24), screen="feedback") as user:
        assert "10 waiting · ✓ 50 done" in user.screen
        assert user.pane.model.ids == (None, "run-51")


async def test_one_key_can_rate_and_decide_and_the_summary_counts_the_undecided(tmp_path, book):
    async with workbench(tmp_path, screen="feedback") as user:
        await user.press("6", "5", "4", "1", "=")
        assert "leave out the labels with no decision (1)" in user.screen
    assert {label.run_id: (label.rating, label.decision) for label in book.live()} == {
        "run-0": ("not_useful", "rejected"),
        "run-1": ("partial", "edited"),
        "run-2": ("useful", "accepted"),
        "run-3": ("useful", None),
    }


async def test_a_small_screen_shows_what_is_being_rated(tmp_path, book):
    async with workbench(tmp_path, size=(80, 24), screen="feedback") as user:
        for shown in (
            "✗ skills: Led a team",
            "unsupported: no source says so",
            "✓ skills: Python",
            "input:resume",
        ):
            assert shown in user.screen
        await user.press("1", "up")
        assert "Second look: rated useful, though the run has unsupported claims" in user.screen
        await user.press("c")
    assert [(label.status, label.second_look) for label in book.live()] == [("confirmed", None)]


async def test_undo_goes_back_step_by_step(tmp_path, book):
    async with workbench(tmp_path, screen="feedback") as user:
        await user.press("3", "2", "up", "1", "up", "D")
        assert ratings(book) == {"run-0": "not_useful"}
        for expected in ("useful", "partial", None):
            await user.press("z")
            assert (ratings(book).get("run-1"), user.pane.model.ids[1]) == (expected, "run-1")
        await user.press("z")
        assert (ratings(book), "undo" in user.footer) == ({}, False)


async def test_a_comment_and_a_decision_come_before_the_rating(tmp_path, book):
    async with workbench(tmp_path, screen="feedback") as user:
        await user.press("8", "#")
        await user.paste("[/bold] ask ana@example.com \x1b[31m")
        await user.press("enter")
        assert "[/bold] ask [email]" in user.screen
        assert "\x1b" not in user.screen
        await user.press("2")
    [label] = book.live()
    assert (label.rating, label.decision, label.edited) == ("partial", "edited", True)


async def test_a_second_workbench_adds_an_opinion_and_moves_no_row(tmp_path, book):
    async with workbench(tmp_path, screen="feedback") as user:
        await user.press("2")
        book.add(book.store.get("run-1"), rating="not_useful")
        await user.notice_files()
        assert "Label: not useful" in user.screen
        await user.press("1", "O")
        assert "! 2 second look" in user.screen
        assert user.screen.count("! conflict") == 2
    assert sorted(label.rating for label in book.on_target("run-1")) == ["not_useful", "useful"]


async def test_a_filter_is_remembered_and_a_deleted_label_can_be_restored_later(tmp_path, book):
    book.delete(book.add(book.store.get("run-7"), rating="partial").feedback_id)
    async with workbench(tmp_path, screen="feedback") as user:
        await user.type("/deleted")
        await user.press("enter", "ctrl+q")
    async with workbench(tmp_path, screen="feedback") as user:
        assert "Queue: deleted" in user.screen
        await user.press("Z")
    assert ratings(book) == {"run-7": "partial"}


async def test_the_summary_fits_a_small_screen_and_takes_no_ratings(tmp_path, book):
    async with workbench(tmp_path, size=(80, 24), screen="feedback") as user:
        await user.press("7", "3", "7", "1", "=", "1")
        assert "50% (9–91) n=2" in user.screen
        assert "Rejected" in user.screen
    assert len(book.live()) == 2


async def test_evidence_is_shown_and_promoted(tmp_path):
    write_memory(tmp_path)
    async with workbench(tmp_path, screen="feedback") as user:
        assert "data pipelines" in user.screen
        assert "Nightly loads into the warehouse" in user.screen
        await user.press("g")
        assert "saved as a gold case" in user.screen
        await user.press("d")
        assert user.pane.box.value == "data pipelines"
    [case] = json.loads((tmp_path / "data/memory/memory-gold.json").read_text())["queries"]
    assert (case["query"], case["expected_memory_ids"]) == ("data pipelines", ["etl"])


async def test_an_empty_queue_leads_to_an_import_and_an_export(tmp_path):
    (tmp_path / "in.csv").write_text("run_id,rating\nr1,useful\n")
    async with workbench(tmp_path, screen="feedback") as user:
        assert "No runs or labels yet" in user.screen
        await user.press("1", "I")
        await user.paste(str(tmp_path / "in.csv"))
        await user.press("enter")
        assert "No text is stored for r1" in user.screen
        await user.press("E", "ctrl+u")
        await user.paste(str(tmp_path / "out.jsonl"))
        await user.press("enter")
    assert json.loads((tmp_path / "out.jsonl").read_text())["run_id"] == "r1"


async def test_a_store_that_turns_invalid_leaves_the_queue_on_screen(tmp_path, book):
    async with workbench(tmp_path, screen="feedback") as user:
        book.database.path.write_text("not a database " * 100)
        await user.notice_files()
        assert "damaged" in user.messages[-1]
        assert "ats_review" in user.screen


async def test_the_benchmark_runs_on_request_and_records_nothing(tmp_path, book):
    async with workbench(tmp_path, size=(80, 24), screen="feedback") as user:
        await user.press("B")
        assert "Evidence precision" not in user.screen
        await user.press("r")
        [row] = [line for line in user.lines if "Unconfirmed facts, in output" in line]
        assert row.count("0.0%") == 4
    assert (book.store.count(), book.live()) == (60, [])


async def test_a_claim_whose_words_are_all_left_out_says_why(tmp_path, book):
    claims = (claim("alpha beta"), claim("gamma delta"), claim("epsilon zeta"))
    book.store.record(
        result("run-x", now=utc_now(), claims=claims, input={"text": "alpha beta gamma delta epsilon zeta"})
    )
    async with workbench(tmp_path, screen="feedback") as user:
        assert "stands for words left out" in user.screen


async def test_rating_goes_on_while_another_process_holds_the_store(tmp_path, book):
    async with workbench(tmp_path, screen="feedback") as user:
        with store_locked_elsewhere(book.database.path):
            await user.type("32z1", wait=False)
            await user.until(lambda: "Run run-2" in user.screen and "Waiting to save" in user.footer)
            assert ratings(book) == {}
        await user.settle()
        assert "✓ 2 done" in user.screen
    assert ratings(book) == {"run-0": "not_useful", "run-1": "useful"}


async def test_the_store_is_never_opened_on_the_event_loop(tmp_path, book, monkeypatch):
    threads, connect = set(), sqlite3.connect
    monkeypatch.setattr(
        sqlite3, "connect", lambda *a, **k: threads.add(threading.get_ident()) or connect(*a, **k)
    )
    async with workbench(tmp_path, screen="feedback") as user:
        await user.press("1", "end", "z", "/", "escape", "=")
    assert threads and threading.get_ident() not in threads


@pytest.fixture
def stars(tmp_path):
    """Two reviewers give stars to 25 turns: they split on every fifth, and both dislike the one after."""
    tools = [
        {"name": name, "description": name.replace("_", " ")} for name in ("refund_invoice", "void_invoice")
    ]
    (tmp_path / "tools.json").write_text(json.dumps(tools))
    (tmp_path / "sotu.toml").write_text('[files]\ncatalog = ["tools.json"]\n')
    rows = [
        f"t{n},Refund invoice {n},void_invoice,{'It is void. ' * 60}The end.,{score},{who}\n"
        for n in range(25)
        for who, score in zip(("first", "second"), {0: (5, 1), 1: (2, 1)}.get(n % 5, (4, 5)), strict=True)
    ]
    (tmp_path / "in.csv").write_text("trace_id,question,tool,answer,stars,annotator\n" + "".join(rows))
    return tmp_path / "in.csv"


async def test_fifty_labels_are_imported_settled_and_saved_as_gold(tmp_path, stars):
    async with workbench(tmp_path, size=(80, 24), screen="feedback") as user:
        await user.press("I")
        await user.paste(str(stars))
        await user.press("enter")
        assert "1 to 5 and higher is better" in user.screen
        await user.press("enter")
        assert "Store the text too?" in user.screen
        await user.press("y")
        assert "! 10 second look" in user.screen
        await user.type("33333/not useful")
        await user.press("enter")
        assert len(user.pane.model.queue) == 15
        await user.press(*["g", "enter"] * 9)
        await user.type("G", wait=False)
        await user.press("enter")
        await user.press("=")
        assert "They disagreed on 5; 5 settled" in user.pane.summary.plain_text()
        cases = load_gold(tmp_path / "gold.json")
        assert {case.query for case in cases} == {f"Refund invoice {n}" for n in range(25) if n % 5 < 2}
        assert Counter((case.primary, case.forbidden) for case in cases) == {
            (("refund_invoice",), ()): 9,
            ((), ("void_invoice",)): 1,
        }
        await user.press("q", "z")
        assert len(load_gold(tmp_path / "gold.json")) == 9


async def test_text_is_folded_on_a_small_screen_and_missing_text_is_explained(tmp_path, stars):
    async with workbench(tmp_path, size=(80, 24), screen="feedback") as user:
        for answer, shown in (("n", "No text is stored for t0"), ("y", "more lines (U)")):
            await user.press("I")
            await user.paste(f"{stars} --rating 1..2=bad --rating 4..=good")
            await user.press("enter", answer)
            assert shown in user.pane.case.plain_text()
        assert "The end." not in user.pane.case.plain_text()
        await user.press("U")
        assert "The end." in user.pane.case.plain_text()
