import asyncio
from contextlib import suppress
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given

from sotu_tui.errors import InputError
from sotu_tui.retrievers.base import Absence, Item, Request, Turn
from sotu_tui.retrievers.function import FunctionRetriever
from sotu_tui.retrievers.replies import CallFailed, parse_reply
from sotu_tui.search.breakdown import Part
from tests.support.broken_input import damaged_values, seeded

REQUEST = Request("refund my invoices", 2, "analyzer", (Turn("user", "hello"),))


def rank(function):
    with FunctionRetriever(function) as retriever:
        return retriever.rank(REQUEST)


@pytest.mark.parametrize(
    ("reply", "scores"),
    [
        (["b", "b", "a\n", "c"], None),
        ({"candidates": [["b", 1], ["a", 2.5]]}, [1, 2.5]),
        ([{"name": "b", "score": np.float32(0.5)}, {"memory_id": "a", "score": 0}], [0.5, 0]),
        ([{"name": "b", "score": 1}, {"name": "a"}], None),
        (iter([SimpleNamespace(name="b", score=3), ("a", 1)]), [3, 1]),
        (np.array(["b", "a"]), None),
    ],
)
def test_the_replys_order_is_the_ranking_without_repeats_and_cut_at_k(reply, scores):
    ranking = rank(lambda query: reply)
    assert (ranking.names, ranking.scores, ranking.error) == (["b", "a"], scores, None)


@pytest.mark.parametrize(
    "reply", [None, "a", {"a": 1.0}, {"a"}, [1], [""], [["a", "b"]], [["a", float("nan")]]]
)
def test_rubbish_is_a_failed_call_that_says_what_was_expected(reply):
    ranking = rank(lambda query: reply)
    assert not ranking.names and "expected" in ranking.error


def test_a_function_gets_the_options_that_it_accepts():
    assert rank(lambda text, k=9, other=5: [f"{text} {k} {other}"]).names == ["refund my invoices 2 5"]
    assert rank(lambda *, mode, query: [mode, query]).names == ["analyzer", "refund my invoices"]
    assert rank(lambda text, **rest: [" ".join(rest), rest["history"][0]["content"]]).names == [
        "k mode history",
        "hello",
    ]
    with pytest.raises(InputError, match="'top_n'"):
        FunctionRetriever(lambda query, top_n: [])


async def test_an_async_function_keeps_one_loop_even_under_a_running_one():
    loops = []

    async def search(query):
        loops.append(asyncio.get_running_loop())
        return ["a"]

    with FunctionRetriever(search) as retriever:
        assert [retriever.rank(REQUEST).names for _ in range(2)] == [["a"], ["a"]]
    assert loops[0] is loops[1]


def test_an_exception_is_named_with_its_line_and_without_a_key(monkeypatch):
    monkeypatch.setenv("SEARCH_API_KEY", "made-up-key-42")

    def search(query):
        raise ValueError("bad key made-up-key-42")

    assert rank(search).error.startswith("ValueError: bad key *** (test_function.py, line ")


def test_one_that_never_answers_is_given_up_on_but_one_that_has_answered_is_not():
    retriever = FunctionRetriever(lambda query: ["a"] if query == "good" else None)
    assert all(retriever.rank(REQUEST).error for _ in range(9))
    with pytest.raises(InputError, match="failed every request"):
        retriever.rank(REQUEST)
    assert retriever.rank(Request("good", 1)).names == ["a"]
    assert all(retriever.rank(REQUEST).error for _ in range(100))


def test_a_run_of_queries_that_break_a_sound_retriever_are_only_misses():
    retriever = FunctionRetriever(lambda query: None if query == REQUEST.query else ["a"])
    assert all(retriever.rank(REQUEST).error for _ in range(100))


def test_explanations_reuse_the_reply_and_say_whose_they_are():
    asked = []

    def search(query):
        asked.append(query)
        return [{"name": "a", "score": 3, "breakdown": {"bm25": 2}}, "b", "c"]

    items = {name: Item(name, "An invoice") for name in "abcd"}
    retriever = FunctionRetriever(search, items=items)
    retriever.rank(REQUEST)
    own, bare, cut, absent, unknown = (retriever.explain(REQUEST, name) for name in "abcde")
    assert len(asked) == 1
    assert own.parts == (Part("bm25", 2), Part("unexplained", 1))
    assert (
        bare.parts is None
        and "no breakdown; by sotu's own word matching, its text shares 'invoices'" in bare.reason
    )
    assert (cut.rank, cut.absence) == (3, Absence.BELOW_CUT)
    assert (absent.absence, unknown.absence) == (Absence.NOT_RETURNED, Absence.UNKNOWN)


PARTS = [{"signal": "term", "field": "name", "term": "x", "value": 1.5}, ["boost", 0.25]]


@seeded
@given(damaged_values({"candidates": [{"name": "a", "score": 2, "breakdown": PARTS}, ["b", 1], "c"]}))
def test_a_damaged_reply_fails_or_has_breakdowns_that_add_up(reply):
    with suppress(CallFailed):
        for candidate in parse_reply(reply):
            assert candidate.name.strip()
            if candidate.parts:
                assert sum(part.value for part in candidate.parts) == pytest.approx(candidate.score)
