import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sotu_tui import discover_tools
from sotu_tui.discovery.catalog import Catalog
from sotu_tui.discovery.ranker import tool_ranker
from sotu_tui.discovery.settings import DiscoverySettings, DiscoveryWeights
from sotu_tui.discovery.signals import weight_of
from sotu_tui.discovery.tool import Tool
from sotu_tui.retrievers.base import Absence, Request
from sotu_tui.retrievers.confidence import Calibration, Logistic
from tests.support.discovery import LEDGER, names_for, offer_for, signals_of

WORDS = "list delete create invoice invoices customer sales tax on off client card it fore فاکتور send_email"
QUERIES = st.lists(st.sampled_from(WORDS.split()), max_size=6).map(" ".join)
CORE_FIRST = {"ranker": "core-first"}


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    QUERIES,
    st.lists(QUERIES, max_size=2),
    st.dictionaries(
        st.sampled_from(list(DiscoveryWeights.model_fields)),
        st.floats(0, 1, allow_subnormal=False),
        max_size=4,
    ),
    st.sampled_from(["score-first", "core-first"]),
    st.sampled_from(["analyzer", "supervised"]),
    st.integers(1, 6),
)
def test_every_score_is_exactly_the_sum_of_its_parts(query, history, weights, ranker, mode, k):
    tools = [*LEDGER, Tool("turn_on", keywords=("فاکتور",), examples=("turn the sales tax on",))]
    options = {"settings": {"ranker": ranker, "weights": weights}, "prefer_names": ["weather"]}
    offer = offer_for(query, *tools, history=history, mode=mode, k=k, **options)
    scores = [candidate.score for candidate in offer.candidates]
    assert scores == sorted(scores, reverse=True)
    assert len(scores) <= k
    for candidate in offer.candidates:
        assert sum(part.value for part in candidate.breakdown) == candidate.score
        assert candidate.score > 0 or ranker == "core-first"
    for tool in tools:
        why = offer.why(tool.name)
        assert sum(part.value for part in why.parts) == why.score
        assert (why.absence is None) == (tool.name in offer.names)
        assert all(weights.get(weight_of(part)) != 0 for part in why.parts)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(QUERIES, st.randoms(use_true_random=False), st.integers(1, 5))
def test_file_order_and_k_change_nothing_but_the_cut(query, chance, k):
    offer = offer_for(query, *chance.sample(LEDGER, len(LEDGER)), k=k)
    full = offer_for(query)
    assert offer.candidates == full.candidates[:k]
    assert (offer.score_gap, offer.low_confidence) == (full.score_gap, full.low_confidence)


def test_ties_go_to_core_tools_then_by_name_and_are_shown():
    tools = [Tool(name, "Bank report", is_core=name == "zulu") for name in ("bravo", "zulu", "alpha")]
    offer = offer_for("bank", *tools, k=2)
    assert (offer.names, offer.score_gap) == (["zulu", "alpha"], 0)
    assert "ties with 2 more" in offer.why("bravo").reason


def test_threads_get_the_answers_of_a_single_thread():
    chance = random.Random(0)
    queries = [" ".join(chance.sample(WORDS.split(), 4)) + f" word{n}s" for n in range(120)]
    shared, own = Catalog(LEDGER), Catalog(LEDGER)
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda query: discover_tools(query, shared).to_dict(), queries))
    assert answers == [discover_tools(query, own).to_dict() for query in queries]


def test_a_weight_changes_the_order_without_a_new_index():
    catalog = Catalog([Tool("bank_one", "Ledger"), Tool("ledger_two", "Bank")])
    index = catalog.index
    by_description = DiscoverySettings(weights={"description": 20, "name": 0.1, "name_cover": 0})
    assert discover_tools("bank", catalog).names == ["bank_one", "ledger_two"]
    assert discover_tools("bank", catalog, settings=by_description).names == ["ledger_two", "bank_one"]
    assert catalog.index is index


def test_the_whole_name_beats_a_longer_one_that_holds_it():
    tools = [
        Tool("get_invoice_line_tax", "Invoice invoice"),
        Tool("get_invoice", "One document"),
        *LEDGER[5:],
    ]
    assert names_for("please get that invoice", *tools)[0] == "get_invoice"


def test_a_particle_tells_twins_apart():
    tools = [Tool("lamp_turn_off"), Tool("lamp_turn_on")]
    assert names_for("turn on the lamp", *tools)[0] == "lamp_turn_on"
    assert names_for("kitchen lights on", *tools) == ["lamp_turn_on"]
    assert names_for("meeting on friday", *tools) == names_for("on", *tools) == []


def test_a_name_or_alias_that_is_the_whole_query_comes_first():
    assert names_for("who am I?", Tool("who_am_i"), *LEDGER) == ["who_am_i"]
    assert "exact_name" in signals_of(offer_for("Client card"), "get_customer")
    assert "exact_name" not in signals_of(offer_for("invoices about the weather"), "weather")
    assert names_for("Search", Tool("SEARCH"), Tool("Search")) == ["Search", "SEARCH"]


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("erase the invoice", "delete_invoice"),
        ("add an invoice", "create_invoice"),
        ("which invoice", "list_invoices"),
        ("apague a invoice", "delete_invoice"),
        ("invoice را حذف کن", "delete_invoice"),
    ],
)
def test_intent_picks_among_tools_on_one_subject(query, first):
    offer = offer_for(query)
    assert offer.names[0] == first
    assert "intent" in signals_of(offer, first)


def test_a_domain_lifts_a_tool_that_matches():
    tools = [Tool("alpha", "Monthly report"), Tool("bravo", "Monthly report", domains=("payroll",))]
    assert names_for("payroll report", *tools) == ["bravo", "alpha"]


@pytest.mark.parametrize("subject", ["invoice", "customer"])
def test_a_follow_up_takes_its_subject_from_the_latest_turn(subject):
    other = "customer" if subject == "invoice" else "invoice"
    history = [
        {"role": "system", "content": f"{other} {other}"},
        {"role": "user", "content": f"show the {other}"},
        {"role": "assistant", "content": None},
        {"role": "user", "content": [{"type": "text", "text": f"list {subject} 42"}]},
    ]
    offer = offer_for("now delete it", history=history)
    assert offer.names[0] == f"delete_{subject}"
    assert "history" in signals_of(offer, offer.names[0])


@pytest.mark.parametrize("query", ["weather forecast for Lisbon", "weather", "what is the weather this week"])
def test_a_new_topic_is_not_overruled_by_the_old_one(query):
    assert names_for(query, history=["list the sales invoices of a customer"])[0] == "weather"


def test_earlier_words_give_confidence_only_to_a_query_that_points_back():
    history = ["the city forecast"]
    assert not offer_for("yes, do it", history=history).low_confidence
    assert offer_for("thanks!", history=history).low_confidence


def test_a_whole_new_request_gains_no_tool_from_history():
    assert names_for("weather forecast for Lisbon", history=["sales invoices"]) == ["weather"]


def test_a_companion_follows_its_leader_unless_barred():
    offer = offer_for("issue")
    leader, companion = offer.candidates
    assert (companion.name, companion.breakdown[0].term) == ("get_tax_rates", "create_invoice")
    assert companion.score == pytest.approx(leader.score / 2, abs=1e-5)
    assert names_for("issue", permissioned_names=["create_invoice"]) == ["create_invoice"]
    assert names_for("issue", mode="analyzer") == []


def test_preferred_tools_rise_when_they_match_and_forced_ones_are_always_offered():
    assert names_for("delete")[0] == "delete_customer"
    assert names_for("delete", prefer_names=["delete_invoice", "weather"]) == [
        "delete_invoice",
        "delete_customer",
    ]
    offer = offer_for("delete", k=2, forced_names=["weather", "no_such_tool"])
    assert offer.names == ["delete_customer", "weather"]
    assert signals_of(offer, "weather") == {"forced"}
    assert offer.why("delete_invoice").absence == Absence.CROWDED_OUT


@pytest.mark.parametrize("ranker", ["score-first", "core-first"])
def test_permission_outranks_everything(ranker):
    options = {"forced_names": ["weather"], "prefer_names": ["send_email"], "settings": {"ranker": ranker}}
    offer = offer_for(
        "send_email invoice", permissioned_names=iter(["list_invoices"]), mode="analyzer", **options
    )
    assert (offer.names, offer.withheld) == (["list_invoices"], [])
    assert offer.why("weather").absence == Absence.PERMISSION
    assert names_for("invoice", permissioned_names=[], **options) == []


def test_analyzer_mode_withholds_known_writers_only():
    offer = offer_for("delete invoice or email", mode="analyzer", forced_names=["delete_customer"])
    assert set(offer.names) == {"list_invoices", "send_email"}
    assert offer.withheld[0] == "delete_invoice"
    assert set(offer.withheld) == {"delete_invoice", "delete_customer", "create_invoice"}
    assert offer.why("delete_invoice").absence == Absence.MODE
    assert (offer.k, offer_for("invoice").k) == (48, 128)


def test_core_first_has_its_cliff():
    crowded = offer_for("forecast", k=2, settings=CORE_FIRST)
    assert crowded.names == ["dashboard", "notifications"]
    assert crowded.low_confidence
    assert (crowded.why("weather").absence, crowded.why("weather").rank) == (Absence.CROWDED_OUT, 1)
    assert names_for("forecast", k=3, settings=CORE_FIRST) == ["weather", "dashboard", "notifications"]
    assert names_for("forecast", k=1, settings=CORE_FIRST, prefer_names=["send_email"]) == ["send_email"]
    assert not tool_ranker(Catalog(LEDGER), DiscoverySettings(**CORE_FIRST)).prefix_stable


def test_why_gives_the_rank_below_the_cut_or_the_reason_for_none():
    offer = offer_for("sales invoice", k=1)
    second = offer.runners_up(1)[0]
    assert (offer.why(second.name).absence, offer.why(second.name).rank) == (Absence.BELOW_CUT, 2)
    assert offer.second_score == second.score
    assert offer.why("weather").absence == Absence.NO_SHARED_TERM
    assert "Did you mean 'weather'" in offer.why("wether").reason


def test_a_low_confidence_offer_is_kept_or_emptied():
    query = "zebras giraffes lions tigers bears wolves city"
    kept = offer_for(query)
    assert (kept.names, kept.low_confidence, kept.confidence) == (["weather"], True, None)
    emptying = {"low_confidence_offer": "empty"}
    emptied = offer_for(query, settings=emptying, forced_names=["send_email"])
    assert (emptied.names, emptied.top_score) == (["send_email"], kept.top_score)
    assert emptied.why("weather").absence == Absence.LOW_CONFIDENCE
    assert names_for("city forecast", settings=emptying) == ["weather"]


def test_calibration_decides_low_confidence_before_the_offer_is_emptied():
    even = Calibration(answerable=Logistic(20, {}), first_is_right=Logistic(0, {}), threshold=0.6)
    emptying = DiscoverySettings(low_confidence_offer="empty")
    strict, lenient = (
        tool_ranker(Catalog(LEDGER), emptying, calibration=calibration).rank(Request("invoice", 1))
        for calibration in (even, even.model_copy(update={"threshold": 0.4}))
    )
    assert (len(strict.names), strict.confidence, strict.low_confidence) == (0, 0.5, True)
    assert (len(lenient.names), lenient.low_confidence) == (1, False)
