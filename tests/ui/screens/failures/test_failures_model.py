"""The screen's decisions, with no Textual: background work runs when the test says so."""

import subprocess
import sys

import pytest

from sotu_tui.errors import InputError
from sotu_tui.operations.fixing.edits import text_edit
from sotu_tui.operations.triage.casebook import CaseFilter
from sotu_tui.operations.triage.latest import LatestReports
from sotu_tui.operations.triage.marks import Mark, Status, read_marks, triage_path
from sotu_tui.subjects import Subject
from sotu_tui.ui.screens.failures import fixes
from sotu_tui.ui.screens.failures.model import FailuresModel
from sotu_tui.workspace.assembly import open_retriever
from sotu_tui.workspace.overlay import accept, read_edits
from tests.support.fixing import FAILURES, make_workspace


class View:
    is_in_front = True

    def __init__(self, workspace):
        self.workspace, self.reports = workspace, LatestReports()
        self.reads, self.writes, self.messages = {}, [], []
        self.say = self.warn = self.complain = self.messages.append
        self.model = FailuresModel(self, open_retriever)

    def work(self, slot, work, done, *, failed=None, **_):
        self.reads[slot] = lambda: work(lambda *steps: None), done, failed

    def write(self, what, write, done, *, failed=None):
        self.writes.append((write, done, failed))

    def is_working(self, slot):
        return slot in self.reads

    def cancel_work(self, slot):
        self.reads.pop(slot, None)

    def key_of(self, action):
        return action

    def draw(self):
        pass

    def files_written(self):
        self.model.read(self.reports, Subject.TOOLS, object())

    def run(self, *, writes=True):
        while self.reads or (writes and self.writes):
            job = self.writes.pop(0) if writes and self.writes else self.reads.pop(next(iter(self.reads)))
            try:
                outcome = job[0]()
            except InputError as error:
                (job[2] or self.complain)(error)
            else:
                job[1](outcome)


@pytest.fixture
def view(tmp_path, monkeypatch):
    monkeypatch.setattr(fixes, "_REST_SECONDS", 0)
    view = View(make_workspace(tmp_path))
    view.files_written()
    view.run()
    return view


def stored_marks(view):
    return {key[0]: mark for key, mark in read_marks(triage_path(view.workspace, Subject.TOOLS)).items()}


def test_the_model_imports_no_textual():
    code = "import sys, sotu_tui.ui.screens.failures.model; sys.exit('textual' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_group_steps_visit_each_group_and_wrap(view):
    model, starts = view.model, list(view.model.groups)
    assert {case.id for case in model.cases} == FAILURES and len(starts) > 1
    for start in (*starts[1:], starts[0]):
        model.action_next_group()
        assert model.index == start
    model.action_previous_group()
    assert model.index == starts[-1]


def test_a_case_marked_out_of_the_filter_gives_its_place_to_the_next(view):
    model = view.model
    model.set_filter(CaseFilter(status=Status.OPEN))
    first, second = model.cases[:2]
    model.mark([first], Status.FIXED)
    assert model.case is second and not stored_marks(view)
    view.run()
    assert model.case is second and stored_marks(view) == {first.id: Mark(Status.FIXED)}


def test_unsaved_marks_outlive_a_reload_and_the_last_one_wins(view):
    model, cases = view.model, view.model.cases[:2]
    model.mark(cases, Status.WONT_FIX)
    model.mark(cases[:1], note=" vague ")
    model.mark(cases[:1], Status.BAD_LABEL)
    wanted = {cases[0].id: Mark(Status.BAD_LABEL, "vague"), cases[1].id: Mark(Status.WONT_FIX)}
    view.files_written()
    view.run(writes=False)
    assert {case.id: model.book.mark_of(case) for case in cases} == wanted
    view.run()
    assert stored_marks(view) == wanted


def test_a_note_that_cannot_be_saved_is_taken_back_and_kept_for_another_try(view):
    model, case, path = view.model, view.model.case, triage_path(view.workspace, Subject.TOOLS)
    path.parent.mkdir(exist_ok=True)
    path.write_text("{")
    model.mark([case], note="ask sales")
    assert model.book.mark_of(case).note == "ask sales"
    view.run()
    assert model.book.mark_of(case) == Mark() and list(model.unsaved_notes.values()) == ["ask sales"]


def test_nothing_is_proposed_while_a_fix_is_saved_and_an_early_undo_takes_it_back(view):
    model = view.model
    model.fixes.preview_proposal(0)
    model.fixes.accept()
    model.fixes.undo(confirm=None)
    view.run(writes=False)
    assert model.fixes.preview is None and model.fixes.proposals is None
    view.run()
    assert [message.split()[0] for message in view.messages] == ["Accepted", "Undid"]
    assert not read_edits(view.workspace.overlay_path) and model.fixes.proposals.ranked


def test_an_edit_accepted_elsewhere_is_undone_only_once_confirmed(view):
    workspace, asked = view.workspace, []
    accept(workspace, [text_edit(workspace, Subject.TOOLS, "alias", "get_stock", "shelf", None)])
    view.model.fixes.undo(lambda *question: asked.append(question))
    view.run()
    ((named, agree),) = asked
    assert "shelf" in named and read_edits(workspace.overlay_path)
    agree()
    view.run()
    assert not read_edits(workspace.overlay_path)
