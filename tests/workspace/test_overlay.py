import threading
from pathlib import Path

import pytest

from sotu_tui.errors import InputError
from sotu_tui.files.writing import write_atomic
from sotu_tui.workspace.assembly import effective_settings
from sotu_tui.workspace.locate import open_workspace
from sotu_tui.workspace.overlay import Edit, accept, read_edits, undo
from sotu_tui.workspace.workspace import Sources

AWKWARD = 'say "hi"\n[[edit]] \\ \x1b\x7f پیش\u200cفاکتور 🙂'


@pytest.fixture
def workspace(tmp_path):
    return open_workspace(Sources(workspace=tmp_path))


def weight(name, value):
    return Edit(kind="weight", target=f"discovery.weights.{name}", value=value)


def test_the_first_format_opens_whole():
    assert read_edits(Path(__file__).parents[1] / "formats/v1/sotu.overlay.toml") == (
        Edit(
            kind="alias",
            target="refund_invoice",
            value="pay back",
            query_id="q1",
            query="pay Dana back",
            batch=1,
        ),
        Edit(
            kind="example",
            target="get_balance",
            value="ماندهٔ حساب",
            query_id="q2",
            query="ماندهٔ حساب",
            batch=2,
        ),
        Edit(kind="weight", target="discovery.weights.name", value=4.5, batch=2),
        Edit(kind="weight", target="memory.weights.title", value=0.5, query_id="m1", batch=3),
        Edit(kind="alias", target="get_stock", value="written by hand"),
    )


def test_a_batch_is_undone_whole_and_comments_stay(workspace):
    path = workspace.overlay_path
    accept(workspace, [Edit(kind="alias", target="pay", value=AWKWARD, query_id="q1")])
    path.write_text("# reviewed\n" + path.read_text())
    before = path.read_text()
    accept(workspace, [weight("name", 7), weight("phrase", 0)])
    assert effective_settings(workspace).discovery.weights.name == 7
    assert [edit.value for edit in undo(workspace)] == [7, 0]
    assert path.read_text() == before
    assert [edit.value for edit in read_edits(path)] == [AWKWARD]


def test_undo_takes_back_its_own_batch_and_not_anothers(workspace):
    mine = accept(workspace, [weight("name", 7)])
    accept(workspace, [weight("phrase", 3)])
    undo(workspace, mine)
    assert [edit.value for edit in undo(workspace)] == [3]
    with pytest.raises(InputError, match="no accepted edit"):
        undo(workspace)


def test_an_edit_that_cannot_apply_is_never_stored(workspace):
    with pytest.raises(InputError, match="Did you mean 'name'"):
        accept(workspace, [weight("nmae", 7)])
    assert not workspace.overlay_path.exists()


def test_an_overlay_can_change_no_setting_but_a_weight(workspace):
    workspace.overlay_path.write_text('[[edit]]\nkind = "weight"\ntarget = "retriever.timeout"\nvalue = 1')
    with pytest.raises(InputError, match=r"edit\[0\]: A weight's name starts with"):
        effective_settings(workspace)


@pytest.mark.parametrize("change", [undo, lambda workspace: accept(workspace, [weight("phrase", 3)])])
def test_an_edit_accepted_while_another_writer_is_at_work_is_not_lost(workspace, monkeypatch, change):
    accept(workspace, [weight("name", 7)])
    rival = threading.Thread(target=accept, args=(workspace, [weight("name", 9)]))

    def write_late(*arguments):
        if rival.ident is None:
            rival.start()
            rival.join(timeout=1)  # it ends in time only if nothing holds it back
        write_atomic(*arguments)

    monkeypatch.setattr("sotu_tui.workspace.overlay.write_atomic", write_late)
    change(workspace)
    rival.join()
    assert read_edits(workspace.overlay_path)[-1].value == 9
