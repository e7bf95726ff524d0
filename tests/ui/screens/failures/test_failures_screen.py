import errno
import json
import re
import sys
import threading
from contextlib import nullcontext

import pytest

from sotu_tui.evaluation.gold_reader import load_gold
from sotu_tui.files.writing import locked
from sotu_tui.operations.fixing import whatif
from sotu_tui.operations.triage.latest import LatestReports
from sotu_tui.operations.triage.marks import Mark, Status, mark_cases, read_marks, triage_path
from sotu_tui.subjects import Subject
from sotu_tui.ui.navigation import OpenFailures
from sotu_tui.workspace.overlay import read_edits
from tests.support.fixing import (
    BY_DESCRIPTION,
    FAILURES,
    GOLD,
    TOOLS,
    files_in,
    make_crowded_workspace,
    make_memory_workspace,
    make_workspace,
    row,
    write_foreign_report,
)
from tests.support.workbench import workbench


def selected(user):
    return user.pane.cases.selected.id


async def go_to(user, case_id):
    user.app.go(OpenFailures(case_id=case_id))
    await user.settle()


@pytest.mark.parametrize("size", [(80, 24), (160, 48)])
async def test_two_keys_from_a_report_to_a_measured_fix_and_one_back(tmp_path, size):
    workspace = make_workspace(tmp_path)
    async with workbench(report=tmp_path / "latest.json", size=size) as user:
        assert "expected refund_invoice" in user.screen and "winner list_customers" in user.screen
        await user.press("enter")
        assert all(
            text in user.screen for text in ("is fixed", "tuning", "held out", "It fixes only the query")
        )
        assert not read_edits(workspace.overlay_path)
        await user.press("y")
        assert [edit.query_id for edit in read_edits(workspace.overlay_path)] == ["r1"]
        assert selected(user) != "r1" and "now pass" in user.screen and "older than its inputs" in user.screen
        await user.press("z")
        assert selected(user) == "r1"
        assert not read_edits(workspace.overlay_path) and "It passes now" not in user.screen


async def test_the_first_case_of_the_demo_has_a_fix():
    async with workbench(screen="failures", size=(80, 24)) as user:
        await user.press("enter", "y", "home")
        assert "It passes now" in user.screen


async def test_a_small_screen_lists_many_cases_beside_a_readable_one():
    async with workbench(screen="failures", size=(80, 24)) as user:
        await user.press("O", "O", "O")
        assert sum(case.query[:20] in user.screen for case in user.pane.cases.items) >= 8
        assert all(text in user.screen for text in ("✗ ", "expected", "score", "rank "))
        await user.press("tab", "tab")
        assert user.pane.fix_list.inner_height >= 5 and user.pane.detail.inner_height >= 7


async def test_marking_goes_to_the_next_open_case_and_undo_comes_back(tmp_path):
    path = triage_path(make_workspace(tmp_path), Subject.TOOLS)
    async with workbench(tmp_path, screen="failures", size=(80, 24)) as user:
        ids = [case.id for case in user.pane.cases.items]
        await user.press("home", "n", "b", "home", "i")
        assert selected(user) == ids[2] and f"{len(ids) - 2} open" in user.screen
        await user.press("z")
        assert selected(user) == ids[0] and [key[0] for key in read_marks(path)] == [ids[1]]
        await user.press("end", "f")
        assert selected(user) == ids[0]
        await user.press(*"i" * (len(ids) - 2))
        assert len(read_marks(path)) == len(ids) and "No open case is left" in user.screen


async def test_marking_under_a_status_filter_skips_no_case(tmp_path):
    make_workspace(tmp_path)
    async with workbench(tmp_path, screen="failures") as user:
        await user.press("u", *"open", "enter")
        ids = [case.id for case in user.pane.cases.items]
        await user.press("i", "i")
        assert selected(user) == ids[2] and len(user.pane.cases.items) == len(ids) - 2


async def test_marking_a_group_keeps_earlier_marks_and_is_undone_in_one_step(tmp_path):
    path = triage_path(make_workspace(tmp_path), Subject.TOOLS)
    async with workbench(tmp_path, screen="failures", size=(80, 24)) as user:
        await user.press("O")
        first, *rest = [case.id for case in user.pane.model.group[1]]
        await user.press("b", "A", *"won", "enter")
        marks = {key[0]: mark.status for key, mark in read_marks(path).items()}
        assert len(rest) > 1 and marks == {first: Status.BAD_LABEL} | dict.fromkeys(rest, Status.WONT_FIX)
        assert selected(user) not in marks
        await user.press("z")
        assert [key[0] for key in read_marks(path)] == [first] and selected(user) == rest[0]


async def test_stepping_visits_every_case_and_takes_one_to_discover(tmp_path):
    make_workspace(tmp_path)
    async with workbench(tmp_path, screen="failures") as user:
        seen = []
        for _ in FAILURES:
            seen.append(selected(user))
            assert "\x1b" not in user.screen
            assert ("[/bold]" in user.lines[2][70:]) == (selected(user) == "s1")
            await user.press("n")
        assert set(seen) == FAILURES
        await user.press("p")
        assert selected(user) == seen[-2]
        query = user.pane.cases.selected.query
        await user.press("d")
        assert user.pane.scope == "discover" and query[:10] in user.screen


async def test_an_edit_of_ones_own_shows_what_it_breaks_and_can_be_discarded(tmp_path):
    workspace = make_workspace(tmp_path)
    async with workbench(tmp_path, screen="failures", size=(80, 24)) as user:
        await user.press("a")
        await user.type("reimburse")
        await user.press("enter")
        assert "3 fixed · 1 broken" in user.screen and GOLD[3]["query"] in user.screen
        await user.press("down")
        assert GOLD[2]["query"] in user.screen
        await user.press("n", "W")
        await user.type("descr")
        await user.press("enter", "-", "1", "enter")
        assert "✗ discovery.weights.description" in user.screen
        await user.press("ctrl+u", "0", "enter")
        assert "description = 0" in user.screen
        await user.press("escape")
        assert not user.app.dialogs and not workspace.overlay_path.exists()


async def test_a_held_out_case_says_why_and_an_own_edit_leaks_it(tmp_path):
    make_workspace(tmp_path)
    async with workbench(tmp_path, screen="failures") as user:
        await go_to(user, "r3")
        assert "Held out, but gold is small: it gets proposals" in user.screen
        await user.press("a")
        await user.type("zebrafish")
        await user.press("enter")
        assert "now counts as leaked" in user.screen and "held out, without 1 leaked" in user.screen


async def test_keys_work_while_measuring_and_nothing_unmeasured_is_accepted(tmp_path, monkeypatch):
    workspace = make_workspace(tmp_path)
    release, measure = threading.Event(), whatif.WhatIf.effect
    async with workbench(tmp_path, screen="failures") as user:
        monkeypatch.setattr(whatif.WhatIf, "effect", lambda *given: release.wait(30) and measure(*given))
        await user.press("n", "a", "x", "enter", "y", wait=False)
        assert "Measuring" in user.footer and not workspace.overlay_path.exists()
        await user.press("escape", "/", *"shelf", wait=False)
        assert selected(user) == "s1"
        release.set()
        await user.settle()
        assert not user.app.dialogs


async def test_steps_and_a_preview_typed_while_the_report_loads_are_not_lost(tmp_path, monkeypatch):
    make_workspace(tmp_path)
    release, get = threading.Event(), LatestReports.get
    monkeypatch.setattr(LatestReports, "get", lambda *given: release.wait(30) and get(*given))
    async with workbench(tmp_path, screen="failures", wait=False) as user:
        await user.press("n", "n", "p", "f", "enter", wait=False)
        release.set()
        await user.settle()
        assert selected(user) == "r2" and "What if" in user.screen
        assert not user.pane.model.book.marks  # a case that nobody has seen is not marked

        release.clear()
        await user.press("y", "j", "a", *"rack", wait=False)
        assert "New alias" in user.screen and "rack" in user.screen
        release.set()


@pytest.mark.parametrize("size", [(80, 24), (110, 36), (120, 36)])
async def test_long_names_stay_whole_and_a_tools_fields_are_named(tmp_path, size):
    wanted, winner = "refund_a_paid_invoice_to_its_payer", "list_customers_with_their_balances"
    tools = [{"name": wanted, "aliases": ["repay"]}, TOOLS[1] | {"name": winner}]
    make_workspace(tmp_path, tools=tools, gold=[row("r1", "reimburse Dana", wanted)])
    async with workbench(tmp_path, screen="failures", size=size) as user:
        assert f"expected {wanted}" in user.screen and f"winner {winner}" in user.screen
        assert re.search(r"reimburse .*│.* description", user.screen)
        assert re.search(r"aliases +repay", user.pane.detail.plain_text())


async def test_filters_marks_and_place_outlive_a_rerun_and_a_restart(tmp_path):
    workspace = make_workspace(tmp_path)
    async with workbench(tmp_path, screen="failures") as user:
        await user.press("s")
        await user.type("sales")
        await user.press("enter", "n", "i", "p", "#")
        await user.type("too vague")
        await user.press("enter", "r")
        assert (selected(user), len(user.pane.cases.items)) == ("r2", 3)
        await user.press("ctrl+q")
    async with workbench(tmp_path) as user:
        assert all(text in user.screen for text in ("2 of 3", "category sales", "won't fix", "too vague"))
        mark_cases(workspace, Subject.TOOLS, [("r1", GOLD[0]["query"])], status=Status.FIXED)
        await user.notice_files()
        await user.press("u")
        await user.type("open")
        await user.press("enter")
        assert [case.id for case in user.pane.cases.items] == ["r3"]
        await user.press("E", "ctrl+u")
        await user.paste(str(tmp_path / "out.json"))
        await user.press("enter")
        assert [row["id"] for row in json.loads((tmp_path / "out.json").read_text())["failures"]] == ["r3"]
        await user.press("backspace", "O")
        assert "4  refund_invoice" in user.screen


async def test_a_corrected_label_is_written_and_replayed(tmp_path):
    make_workspace(tmp_path)
    async with workbench(tmp_path, screen="failures") as user:
        await go_to(user, "u1")
        await user.press("l", "enter", "enter")
        assert {query.id: query.primary for query in load_gold(tmp_path / "gold.json")}["u1"] == (
            "get_stock",
        )
        assert "It passes now" in user.screen
        await user.press("r")
        assert len(user.pane.cases.items) == len(FAILURES) - 1 and "older than" not in user.screen


async def test_changed_files_reload_and_broken_ones_leave_the_list(tmp_path):
    make_workspace(tmp_path)
    async with workbench(tmp_path, screen="failures") as user:
        await user.press("enter")
        (tmp_path / "tools.json").write_text(json.dumps([TOOLS[0] | {"aliases": ["reimburse"]}, *TOOLS[1:]]))
        await user.notice_files()
        assert not user.app.dialogs, "a preview of files that have changed is void"
        assert "3 now pass" in user.screen and "tools.json" in user.screen
        (tmp_path / "latest.json").write_text("{")
        await user.notice_files()
        assert len(user.pane.cases.items) == len(FAILURES) and "latest.json" in user.messages[-1]


async def test_a_foreign_report_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with workbench(report=write_foreign_report(tmp_path), size=(80, 24)) as user:
        for text in ("lists 1 of its 3", "their_tool", "no catalog"):
            assert text in user.screen, user.screen
        await user.press("a")
        assert "no catalog" in user.messages[-1]
        await user.press("b")
        assert "bad label" in user.screen


async def test_a_foreign_report_is_never_overwritten(tmp_path):
    make_workspace(tmp_path, evaluated=False)
    report = write_foreign_report(tmp_path)
    before = files_in(tmp_path)
    async with workbench(tmp_path, report=report) as user:
        await user.press("r")
        assert len(user.pane.cases.items) == len(FAILURES)
    assert files_in(tmp_path) == before


async def test_gold_without_a_report_is_evaluated_at_once(tmp_path):
    make_workspace(tmp_path, evaluated=False)
    async with workbench(tmp_path, screen="failures") as user:
        assert len(user.pane.cases.items) == len(FAILURES)
        await user.press("T")
        assert "examples" in user.screen and "held out" in user.screen
        assert not (tmp_path / "latest.json").exists()


async def test_core_crowding_names_the_ranker_that_mends_it(tmp_path):
    make_crowded_workspace(tmp_path)
    async with workbench(tmp_path, screen="failures") as user:
        assert (
            "✗ core tools took its place" in user.screen and "score-first ranker would fix 2" in user.screen
        )


async def test_memory_is_fixed_by_a_weight(tmp_path):
    workspace = make_memory_workspace(tmp_path)
    async with workbench(tmp_path, screen="failures") as user:
        await user.press("M", "enter", "y")
        assert read_edits(workspace.overlay_path)[0].target.startswith("memory.weights.")
        assert "It passes now" in user.screen


async def test_an_outside_retriever_is_replayed_and_run_anew_once_mended(tmp_path, monkeypatch):
    make_workspace(tmp_path, evaluated=False)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text("def rank(query):\n    return ['send_email']\n")
    async with workbench(tmp_path, screen="failures", retriever="python:mine.py:rank") as user:
        assert "no report yet" in user.screen
        await user.press("r")
        assert all(
            text in user.screen for text in ("winner send_email", "no breakdown", "Your own retriever")
        )
        (tmp_path / "mine.py").write_text("def rank(query):\n    return ['list_customers']\n")
        await user.press("r")
        assert "winner list_customers" in user.screen


async def test_a_fix_that_cannot_be_saved_says_so_over_its_preview(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    workspace = make_workspace(tmp_path)
    async with workbench(report=tmp_path / "latest.json", size=(80, 24)) as user:
        await user.press("enter")
        with monkeypatch.context() as patch:
            patch.setattr("os.fsync", full_disk)
            await user.press("y")
        assert "What if" in user.screen and "No space left" in " ".join(user.screen.split())
        await user.press("y")
        assert [edit.query_id for edit in read_edits(workspace.overlay_path)] == ["r1"]


async def test_the_screen_works_on_while_another_process_holds_the_lock(tmp_path):
    workspace = make_workspace(tmp_path)
    path = triage_path(workspace, Subject.TOOLS)
    async with workbench(tmp_path, screen="failures", size=(80, 24)) as user:
        with locked(path):
            await user.press("f", "i", "p", "#", *"vague", "enter", wait=False)
            await user.until(lambda: "Waiting to save 3 changes" in user.footer)
            await user.until(lambda: "vague" in user.screen)
            assert selected(user) == "r2" and not path.exists()
        await user.settle()
        assert "Waiting" not in user.footer
    assert list(read_marks(path).values()) == [Mark(Status.FIXED), Mark(Status.WONT_FIX, "vague")]


async def test_a_refused_export_asks_again_with_the_reason(tmp_path, monkeypatch):
    make_workspace(tmp_path)
    monkeypatch.chdir(tmp_path)
    before = (tmp_path / "tools.json").read_bytes()
    async with workbench(tmp_path, screen="failures") as user:
        await user.press("E", "ctrl+u", *"tools.json", "enter", "y")
        assert user.app.dialogs[-1].input.value == "tools.json"
        assert "not overwritten" in " ".join(user.app.dialogs[-1].hint.plain_text().split())
    assert (tmp_path / "tools.json").read_bytes() == before


async def test_five_keys_from_a_failure_of_the_users_retriever_to_a_shipped_fix(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "theirs.py").write_text(BY_DESCRIPTION)
    make_workspace(tmp_path, gold=GOLD[:3], evaluated=False)
    async with workbench(tmp_path, screen="failures", retriever="python:theirs.py:search") as user:
        await user.press("r")
        assert "Built-in rankers" in user.screen and "looks for fixes" in user.screen
        await user.press("enter", "y")
        assert "3 now pass" in user.screen and "0 open" in user.screen
        await user.press("X", "enter", "enter")
    shipped = json.loads((tmp_path / "tools.mcp.json").read_text())["tools"][0]
    assert shipped["description"] == "Pay an invoice back.\nAlso: reimburse."


async def test_a_description_is_edited_in_the_box_or_in_the_users_editor(tmp_path, monkeypatch):
    workspace = make_workspace(tmp_path)
    monkeypatch.setenv(
        "VISUAL", f"{sys.executable} -c \"import sys; open(sys.argv[1], 'a').write('Repay.')\""
    )
    async with workbench(report=tmp_path / "latest.json") as user:
        monkeypatch.setattr(user.app, "suspend", nullcontext)
        await user.press("e", "enter")
        await user.type(" Reimburse.")
        await user.press("enter", "y", "alt+e", "enter", "y")
    edited = "Pay an invoice back. Reimburse."
    assert [edit.value for edit in read_edits(workspace.overlay_path)] == [edited, f"{edited}\nRepay."]


async def test_the_biggest_lever_can_be_previewed_and_accepted(tmp_path):
    workspace = make_workspace(tmp_path, gold=GOLD[:3])
    async with workbench(report=tmp_path / "latest.json") as user:
        await user.press("L")
        assert "What would help" in user.screen and "hybrid" in user.screen
        await user.press("enter", "y")
    assert {edit.kind for edit in read_edits(workspace.overlay_path)} == {"example"}


async def test_a_lever_that_needs_a_model_asks_as_discover_does(tmp_path, monkeypatch):
    monkeypatch.setattr("sotu_tui.search.semantic.models.require_semantic_extra", lambda: None)
    monkeypatch.setattr("sotu_tui.search.semantic.model_files.is_downloaded", lambda name: False)
    monkeypatch.setattr("sotu_tui.ui.model_download.find_spec", lambda name: True)
    make_workspace(tmp_path, gold=GOLD[:3])
    async with workbench(report=tmp_path / "latest.json") as user:
        await user.press("L")
        await user.press(*"hybrid", "enter")
        assert "Download the model for hybrid?" in user.screen and "MB" in user.screen


async def test_undo_takes_back_a_corrected_label_and_not_the_fix_before_it(tmp_path):
    workspace = make_workspace(tmp_path)
    labels = {query.id: query.primary for query in load_gold(tmp_path / "gold.json")}
    async with workbench(tmp_path, screen="failures") as user:
        await user.press("enter")
        await user.press("y")
        await go_to(user, "u1")
        await user.press("l", "enter", "enter")
        assert {query.id: query.primary for query in load_gold(tmp_path / "gold.json")} != labels
        await user.press("z")
        assert {query.id: query.primary for query in load_gold(tmp_path / "gold.json")} == labels
        assert read_edits(workspace.overlay_path)
        await user.press("z")
        assert not read_edits(workspace.overlay_path)


@pytest.mark.parametrize("dialog", ["space", "A"])
async def test_the_key_shown_beside_a_mark_chooses_that_mark(tmp_path, dialog):
    make_workspace(tmp_path)
    async with workbench(tmp_path, screen="failures") as user:
        await user.press(dialog, "i", "enter")
        assert "[won't fix]" in user.screen and "[fixed]" not in user.screen
