import subprocess
import sys

import pytest

from sotu_tui.basics import utc_now
from sotu_tui.feedback.queue import QueueFilter
from sotu_tui.ui.screens.feedback.labelling import Labeller
from sotu_tui.ui.screens.feedback.model import FeedbackModel
from sotu_tui.ui.view_model import delegate_actions
from tests.support.runs import result, store_in
from tests.support.screen_services import FakeScreen


@pytest.fixture
def model(tmp_path):
    (tmp_path / "sotu.toml").write_text("")
    now = utc_now()
    store_in(tmp_path, now=now).record_all(result(f"run-{n}", now=now, claims=()) for n in range(299, -1, -1))
    model = FeedbackModel(FakeScreen(tmp_path), lambda: None, pytest.fail)
    delegate_actions(model, Labeller(model))
    model.reload()
    model.screen.settle()
    return model


def press(model, *actions):
    for name in actions:
        assert getattr(model, f"can_{name}")(), name
        getattr(model, f"action_{name}")()


def stored(model):
    model.screen.settle()
    return {label.run_id: (label.rating, label.decision, label.status) for label in model.review.labels()}


def test_the_models_import_no_textual():
    modules = "sotu_tui.ui.screens.feedback.gold_cases, sotu_tui.ui.screens.memory.career_model"
    subprocess.run(
        [sys.executable, "-c", f"import sys, {modules}; assert 'textual' not in sys.modules"], check=True
    )


def test_keys_ahead_of_the_disk_do_what_they_would_one_by_one(model):
    press(
        model,
        "edited",
        "edited",
        "accepted",
        "useful",
        "previous",
        "confirm",
        "partial",
        "undo",
        "not_useful",
    )
    assert stored(model) == {
        "run-0": ("useful", "accepted", "confirmed"),
        "run-1": ("not_useful", None, "labelled"),
    }
    assert (model.index, model.screen.messages) == (2, [])


def test_a_row_can_be_rated_before_it_is_read(model):
    model.select(250)
    assert model.entry is None
    press(model, "partial")
    assert stored(model) == {"run-250": ("partial", None, "labelled")}


def test_a_new_filter_waits_for_the_writes_and_takes_no_rating_meanwhile(model):
    press(model, "useful")
    model.set_filter(QueueFilter(rating="useful"))
    model.screen.read()
    assert not model.can_useful()
    model.screen.settle()
    assert (len(model.queue), model.ids[1], model.can_useful()) == (1, "run-0", True)


def test_a_failed_write_is_shown_and_leaves_nothing_to_undo(model):
    press(model, "useful")
    model.review.store.purge(older_than_days=0)
    assert stored(model) == {}
    assert "purged" in model.screen.messages[0] and not model.can_undo()
