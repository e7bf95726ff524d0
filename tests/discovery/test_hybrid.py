import pytest

from sotu_tui.discovery.tool import Tool
from sotu_tui.errors import InputError
from sotu_tui.search.semantic import models
from tests.support.discovery import LEDGER, names_for, offer_for
from tests.support.embedding import tiny_model, tiny_reranker


@pytest.fixture
def hybrid(tmp_path):
    return {"settings": {"ranker": "hybrid"}, "semantic": {"model": tiny_model(tmp_path / "model")}}


def test_similarity_finds_what_shares_no_term_and_shows_the_text(hybrid):
    assert names_for("umbrella") == []
    offer = offer_for("umbrella", **hybrid)
    (candidate,) = offer.candidates
    (part,) = candidate.breakdown
    assert (part.signal, part.term, part.value) == (
        "similarity",
        "weather: The forecast for a city",
        candidate.score,
    )
    assert not offer.low_confidence


def test_similarity_is_added_to_the_lexical_parts(hybrid):
    lexical, mixed = (
        offer_for("city forecast").candidates[0],
        offer_for("city forecast", **hybrid).candidates[0],
    )
    assert [part for part in mixed.breakdown if part.signal != "similarity"] == list(lexical.breakdown)
    assert sum(part.value for part in mixed.breakdown) == mixed.score > lexical.score


def test_the_nearest_example_is_the_one_shown(hybrid):
    tool = Tool("t1", "About python", examples=("any rain?", "pay the bill"))
    (part,) = offer_for("receipt", tool, **hybrid).candidates[0].breakdown
    assert (part.field, part.term) == ("examples", "pay the bill")


@pytest.mark.parametrize("query", ["", "the", "zebra"])
def test_a_query_near_nothing_gets_nothing(hybrid, query):
    assert names_for(query, **hybrid) == []


def test_mode_and_permission_hold(hybrid):
    offer = offer_for(
        "receipt", mode="analyzer", permissioned_names=["list_invoices", "delete_invoice"], **hybrid
    )
    assert (offer.names, offer.withheld) == (["list_invoices"], ["delete_invoice"])


def test_a_follow_up_is_embedded_with_the_turn_before(hybrid):
    assert names_for("again", history=["umbrella"], **hybrid) == ["weather"]


def test_the_reranker_reorders_only_the_top(hybrid, tmp_path):
    first, second, third = names_for("receipt", *LEDGER[:1], *LEDGER[2:3], Tool("zz_bill"), **hybrid)
    hybrid["semantic"] |= {
        "reranker": tiny_reranker(tmp_path / "reranker", {"list": 9, "zz": 12}),
        "rerank_top": 2,
    }
    offer = offer_for("receipt", *LEDGER[:1], *LEDGER[2:3], Tool("zz_bill"), **hybrid)
    assert offer.names == [second, first, third]
    assert ["rerank" in {part.signal for part in found.breakdown} for found in offer.candidates] == [
        True,
        True,
        False,
    ]
    assert all(sum(part.value for part in found.breakdown) == found.score for found in offer.candidates)


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setattr(models, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"pip install '\.\[semantic\]'"):
        offer_for("bank", settings={"ranker": "hybrid"})
