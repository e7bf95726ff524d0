import json

import pytest

from sotu_tui import discover_tools
from sotu_tui.discovery.catalog import Catalog
from sotu_tui.discovery.offer import make_offer
from sotu_tui.discovery.tool import Tool
from sotu_tui.errors import InputError
from sotu_tui.retrievers.base import Request
from sotu_tui.retrievers.function import FunctionRetriever
from tests.support.discovery import LEDGER, names_for, offer_for


def test_the_attributes_are_the_keys_of_the_json():
    offer = offer_for("delete the petty invoices", k=2)
    document = json.loads(json.dumps(offer.to_dict()))
    first = document.pop("candidates")[0]
    assert document == {key: getattr(offer, key) for key in document}
    assert (document["terms"], document["unmatched_terms"]) == (["delet", "petti", "invoic"], ["petti"])
    assert (first["name"], first["side_effect"]) == ("delete_invoice", "destructive")
    assert first["breakdown"][0] == offer.candidates[0].breakdown[0].to_dict()
    assert first["breakdown"][0]["value"] == offer.candidates[0].breakdown[0].value


def test_tokens_are_a_quarter_of_the_characters_of_name_text_and_schema():
    tool = Tool("bank", "12345678", {"a": 1}, aliases=("abc",))
    assert offer_for("bank", tool).schema_tokens == len('bank12345678 abc{"a": 1}') // 4


def test_a_list_of_dicts_or_a_path_serves_as_the_catalog(tmp_path):
    tools = [tool.to_dict() for tool in LEDGER]
    path = tmp_path / "tools.json"
    path.write_text(json.dumps(tools))
    expected = offer_for("sales invoice").to_dict()
    assert (
        discover_tools("sales invoice", tools).to_dict()
        == discover_tools("sales invoice", path).to_dict()
        == expected
    )


@pytest.mark.parametrize("query", ["", "  \n", "the of and", "؟!…", "\x00", "\ud800", "zebra " * 16_000])
def test_a_query_with_nothing_to_match_gives_an_empty_offer(query):
    offer = offer_for(query)
    assert (offer.candidates, offer.top_score, offer.score_gap, offer.low_confidence) == ([], 0, 0, True)


def test_an_empty_catalog_offers_nothing():
    assert discover_tools("bank", Catalog([])).names == []


def test_the_right_tool_stays_first_while_its_last_word_is_typed():
    assert {names_for("delete the customer"[:end])[0] for end in range(14, 20)} == {"delete_customer"}
    assert {names_for("delete the invoices"[:end])[0] for end in range(14, 20)} == {"delete_invoice"}


@pytest.mark.parametrize(
    ("query", "options", "message"),
    [
        ("x" * 100_001, {}, "limit of 100,000"),
        (None, {}, "should be text"),
        ("bank", {"k": 0}, "1 or more"),
        ("bank", {"k": 2.5}, "whole number"),
        ("bank", {"mode": "analyser"}, "Did you mean 'analyzer'"),
        ("bank", {"history": [3]}, "role and a content"),
        ("bank", {"settings": {"weights": {"nmae": 1}}}, "Did you mean 'name'"),
    ],
    ids=range(7),
)
def test_bad_arguments_get_a_clear_message(query, options, message):
    with pytest.raises(InputError, match=message):
        offer_for(query, **options)


def test_another_retriever_gets_an_offer_without_invented_figures():
    with FunctionRetriever(lambda query: ["b", "a"]) as retriever:
        document = make_offer(retriever, Request("bank", 5)).to_dict()
    assert document["candidates"][0] == {"name": "b"} | dict.fromkeys(
        ("score", "side_effect", "breakdown", "schema_tokens")
    )
    assert (document["top_score"], document["schema_tokens"]) == (None, None)


@pytest.mark.parametrize("indexed_first", [True, False])
def test_additions_give_a_new_catalog_and_leave_the_old(indexed_first):
    catalog = Catalog(LEDGER)
    if indexed_first:
        assert "brolly" not in catalog.vocabulary()
    added = catalog.with_additions(
        aliases={"weather": ["brolly", "brolly"], "ghost": ["x"]}, examples={"weather": ["rain?"]}
    )
    assert (added["weather"].aliases, added["weather"].examples) == (("brolly",), ("rain?",))
    for query in ("brolly", "rain in the city"):
        assert discover_tools(query, added).to_dict() == discover_tools(query, Catalog(added.tools)).to_dict()
    assert discover_tools("brolly", added).names == ["weather"]
    assert discover_tools("brolly", catalog).names == []


def test_two_tools_may_not_share_a_name():
    with pytest.raises(InputError, match="Two tools are named 'a'"):
        Catalog([Tool("a"), Tool("a")])
