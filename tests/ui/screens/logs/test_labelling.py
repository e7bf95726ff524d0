"""The queue's view model, with no Textual."""

import pytest

from sotu_tui.evaluation.gold_reader import load_gold
from sotu_tui.logs.store import Filter
from sotu_tui.logs.turn import Finding, Order, Score, Status, Turn, listed_turn
from sotu_tui.operations.labels.known import gold_cases
from sotu_tui.operations.logs.store import open_turn_store
from sotu_tui.subjects import Subject
from sotu_tui.ui.screens.logs.labelling import Labelling
from sotu_tui.workspace.pool import RetrieverPool
from tests.support.screen_services import FakeScreen
from tests.support.workbench import small_workspace

NO_MODEL = '[semantic]\nmodel = "none/none"\n'
BAD = (Score("thumbs", 0, is_bad=True),)


def queue_of(tmp_path, *turns, settings="", start=True):
    screen, pool = FakeScreen(small_workspace(tmp_path, settings + NO_MODEL)), RetrieverPool()
    screen.retriever = lambda subject: pool.get(screen.workspace, subject)
    open_turn_store(screen.workspace).add(
        listed_turn(turn) if isinstance(turn, str) else turn for turn in turns
    )
    queue = Labelling(screen, lambda: None, lambda name: pool.get(screen.workspace, Subject.TOOLS, name))
    if start:
        queue.start()
        screen.settle()
    return queue, screen


def gold(screen):
    screen.settle()
    return {case.query: case for case in gold_cases(screen.workspace)}


def test_keys_run_ahead_of_the_disk_and_every_label_lands_on_its_own_turn(tmp_path):
    queue, screen = queue_of(tmp_path, *(f"refund invoice {word}" for word in "uvwxyz"))
    queue.reviewer, expected = "ana", {}
    while card := queue.card:
        expected[card.turn.query] = (queue.candidates[len(expected) % 2],)
        (queue.action_pick_1, queue.action_pick_2)[(len(expected) - 1) % 2]()
        screen.read()
    assert len(screen.writes) == len(expected) == 6 and queue.is_exhausted
    saved = gold(screen)
    assert {query: case.primary for query, case in saved.items()} == expected
    assert {(case.reviewer, case.sampling, case.source) for case in saved.values()} == {
        ("ana", "random", "list")
    }


def test_undo_takes_the_case_out_of_gold_even_before_it_is_saved(tmp_path):
    queue, screen = queue_of(tmp_path, "refund it", "the forecast")
    first = queue.card
    queue.action_no_match()
    queue.action_undo()
    assert queue.card is first and gold(screen) == {}
    assert queue.queue.store.count(Filter(status=Status.UNREVIEWED)) == queue.waiting == 2
    queue.action_accept()
    assert gold(screen)[first.turn.query].primary == (first.pool.names[0],)


def test_near_duplicates_take_one_key_and_make_one_case(tmp_path):
    queue, screen = queue_of(tmp_path, "Refund invoice 12", "please refund invoice 907!", "refund invoice 3")
    assert (queue.card.size, len(queue.card.variants)) == (3, 2)
    queue.action_accept()
    assert len(gold(screen)) == 1 and queue.card is None
    assert queue.queue.store.count(Filter(status=Status.LABELLED)) == 3
    queue.action_undo()
    assert gold(screen) == {} and queue.queue.store.count(Filter(status=Status.UNREVIEWED)) == 3


def test_several_tools_found_by_typing_can_all_be_needed(tmp_path):
    queue, screen = queue_of(tmp_path, "refund it and show my pets")
    queue.action_several()
    for typed in ("forecast", "ld"):
        queue.type(typed)
        queue.action_pick_1()
    queue.action_needs_all()
    queue.action_accept()
    (case,) = gold(screen).values()
    assert case.primary == ("get_weather", "list_dogs") and case.require_all_primary


def test_candidates_pool_the_log_the_users_retriever_and_ours(tmp_path):
    (tmp_path / "mine.py").write_text("def rank(query, k):\n    return ['list_dogs']\n")
    turn = Turn(id="t", query="refund", offered=("list_cats", "get_weather"), called=("get_weather",))
    queue, screen = queue_of(tmp_path, turn, settings='[retriever]\nspec = "python:mine.py:rank"\n')
    assert "list_dogs" not in queue.card.pool.origins and "leave out your retriever" in screen.messages[0]
    screen.workspace.sources = type(screen.workspace.sources)(trust=True)
    queue.start()
    screen.settle()
    origins = queue.card.pool.origins
    assert queue.candidates[0] == "get_weather" and origins["get_weather"][:2] == ["called", "offered"]
    assert (origins["list_dogs"], origins["refund_invoice"]) == (["yours #1"], ["lexical #1"])


def test_gold_never_calls_a_suspicious_sample_random(tmp_path):
    turns = [Turn(id=word, query=f"refund {word}", scores=BAD * (word in "qr")) for word in "mnopqrstuv"]
    queue, screen = queue_of(tmp_path, *turns)
    queue.action_order()
    screen.settle()
    assert queue.card.turn.scores
    queue.action_accept()
    screen.settle()
    queue.order = Order.RANDOM
    queue.start(Filter(finding=Finding.BAD_FEEDBACK))
    screen.settle()
    queue.action_accept()
    assert {query: case.sampling for query, case in gold(screen).items()} == {
        "refund q": "likeliest-wrong",
        "refund r": "likeliest-wrong",
    }


def test_a_label_that_cannot_be_saved_comes_back_behind_the_turn_in_view(tmp_path):
    queue, screen = queue_of(tmp_path, "refund it", "the forecast", settings='gold = "gold.json"\n')
    first = queue.card
    (tmp_path / "gold.json").write_text("{")
    queue.action_accept()
    second = queue.card
    screen.settle()
    assert queue.cards == [second, first] and not queue.steps and "gold.json" in screen.messages[-1]
    assert queue.queue.store.get(first.turn.id).label is None


@pytest.mark.parametrize("action, expected", [("no_match", ()), ("skip", None)])
def test_labelling_a_turn_again_replaces_its_own_case(tmp_path, action, expected):
    (tmp_path / "gold.csv").write_text("query,tool\nkept,list_cats\n")
    queue, screen = queue_of(tmp_path, "refund it", settings='gold = "gold.csv"\n')
    turn = queue.card.turn
    queue.action_accept()
    screen.settle()
    queue.start(only=queue.queue.store.get(turn.id))
    screen.settle()
    getattr(queue, f"action_{action}")()
    screen.settle()
    cases = {case.query: case.primary for case in load_gold(tmp_path / "gold.csv")}
    assert (cases["kept"], cases.get("refund it")) == (("list_cats",), expected)
