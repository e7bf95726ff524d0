import pytest

from sotu_tui import load_gold, open_memory
from sotu_tui.ui.screens.memory.career_model import CareerModel
from sotu_tui.ui.screens.memory.model import MemoryModel
from tests.support.memory import record, write_memory
from tests.support.screen_services import FakeScreen


@pytest.fixture
def model(tmp_path):
    (tmp_path / "sotu.toml").write_text("")
    write_memory(
        tmp_path / "data/memory/career-memory.jsonl",
        record("a", "Python loads with Airflow"),
        record("b", "Python loads with cron", "skill"),
    )
    model = MemoryModel(FakeScreen(tmp_path), lambda: None)
    model.reload()
    model.screen.settle()
    return model


def memory_of(model):
    model.screen.settle()
    return open_memory(model.screen.workspace.memory_path)


def test_the_cursor_stays_on_its_item_when_a_filter_changes_the_rows(model):
    model.index = 1
    model.toggle_filter("kinds", "skill")
    model.screen.settle()
    assert ([row.item.id for row in model.answer.rows], model.index) == (["b"], 0)
    assert model.filter_counts()[0] == ("kinds", "skill", 1, True)
    model.action_clear_filters()
    model.screen.settle()
    assert (model.selected_id, model.index) == ("b", 1)


def test_an_undo_ahead_of_the_disk_takes_back_the_change_before_it(model):
    model.set_query("airflow")
    model.screen.settle()
    model.editor.rate(*model.to_rate, useful=False)
    model.editor.rate(*model.to_rate, useful=True)
    assert model.editor.can_undo()
    model.editor.action_undo()
    assert [rating.useful for rating in memory_of(model).evidence_feedback()] == [False]


def test_a_change_to_an_item_that_has_gone_is_shown_and_leaves_nothing_to_undo(model):
    item = model.selected_item
    memory_of(model).delete(item.id)
    model.editor.edit(item, "title", "New")
    model.screen.settle()
    assert f"'{item.id}'" in model.screen.messages[0] and not model.editor.can_undo()


def test_an_analysis_covers_the_search_and_its_record_can_be_undone(model, tmp_path):
    (tmp_path / "resume.md").write_text("Skills: Python")
    (tmp_path / "job.md").write_text("Requirements: Python, Airflow")
    career = CareerModel(model)
    career.compare(tmp_path / "resume.md", tmp_path / "job.md")
    model.screen.settle()
    assert career.can_record() and not model.can_edit()
    career.action_record()
    assert memory_of(model).items[-1].kind == "job_analysis"
    model.editor.action_undo()
    assert len(memory_of(model).items) == 2


def test_a_gold_case_keeps_its_filters_or_forbids_another_users_memory(tmp_path):
    (tmp_path / "sotu.toml").write_text('[files]\nmemory = "m.jsonl"')
    lines = [{"id": user, "memory": f"Eats figs, says {user}", "user_id": user} for user in ("ana", "ben")]
    write_memory(tmp_path / "m.jsonl", *lines)
    model = MemoryModel(FakeScreen(tmp_path), lambda: None)
    for step in (
        model.reload,
        lambda: model.set_query("figs"),
        lambda: model.follow("ben"),
        lambda: model.save_gold(is_right=False),
        lambda: model.type_scope("user_id=ana"),
        lambda: setattr(model, "index", 0),
        model.save_gold,
    ):
        step()
        model.screen.settle()
    gold = load_gold(tmp_path / "data/memory/memory-gold.json")
    assert [(query.primary, query.forbidden, query.filters) for query in gold] == [
        ((), ("ben",), ()),
        (("ana",), (), (("user_id", "ana"),)),
    ]
    assert model.scope_counts() == [("user_id", "ana", 1, True), ("user_id", "ben", 1, False)]
    assert not model.can_analyse() and "kind_project" not in model.weights.saved
    model.editor.action_undo()
    model.screen.settle()
    assert len(load_gold(gold.path)) == 1
