"""What a request asks for decides the ranking; what it mentions or rules out does not."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sotu_tui import discover_tools
from sotu_tui.discovery.catalog import Catalog
from sotu_tui.discovery.tool import Tool
from sotu_tui.discovery.wording import read_request
from sotu_tui.search.analysis import terms
from tests.support.discovery import LEDGER, names_for, offer_for, signals_of

DEPOT = (
    Tool("track_parcel", "Where a parcel is now"),
    Tool("cancel_parcel", "Cancel a parcel"),
    Tool("list_customs_fee_rules", "List the customs fee rules"),
    Tool("print_label", "Print a label"),
    Tool("download", "Download a URL"),
    *LEDGER[6:],
)


def part_of(offer, name, signal):
    return next(part for part in offer.why(name).parts if part.signal == signal)


@pytest.mark.parametrize(
    "value",
    [
        "https://depot.example/customs-fee-rules",
        "/srv/customs/fee/rules",
        r"C:\customs\fee\rules",
        "customs_fee_rules.csv",
        "customs/fee-rules",
        "customs.fee@rules.example",
        '"customs fee rules"',
        "named customs-fee-rules",
    ],
)
def test_an_argument_does_not_outrank_the_request(value):
    offer = offer_for(f"print a label {value}", *DEPOT)
    assert offer.names[0] == "print_label"
    assert set(terms("customs fee rules")) <= set(offer.arguments)


def test_a_value_says_what_kind_of_tool_takes_it():
    assert names_for("grab https://depot.example/a", *DEPOT) == ["download"]


@pytest.mark.parametrize("query", ['"track my parcel"', "parcel/track"])
def test_a_value_that_is_the_whole_query_is_what_is_asked(query):
    assert set(read_request(query).asked) == {"track", "parcel"}


@pytest.mark.parametrize(
    "query",
    [
        "don't cancel the parcel, just track it",
        "track the parcel without cancelling it",
        "instead of cancelling, track the parcel",
        "I do not want to cancel the parcel. Track it",
        "do not use cancel_parcel, track it",
        "não cancel o parcel, track",
    ],
)
def test_what_is_ruled_out_is_not_searched(query):
    offer = offer_for(query, *DEPOT)
    assert offer.names[0] == "track_parcel"
    assert "cancel" in offer.negated
    assert all(part.term != "cancel" for part in offer.why("cancel_parcel").parts)


@pytest.mark.parametrize(
    "query", ["the label does not print", "don't forget to print it", "I can't print", "why not print it"]
)
def test_a_complaint_or_a_reminder_rules_nothing_out(query):
    assert "print" in read_request(query).asked


@pytest.mark.parametrize(
    "denial",
    [
        "Not for archived contracts.",
        "It does not cover archived contracts.",
        "For archived contracts, use b instead.",
    ],
)
def test_what_a_description_denies_does_not_win(denial):
    tools = [
        Tool("a", f"Signed papers. {denial}"),
        Tool("b", "Old contracts, of any year or office"),
        *LEDGER,
    ]
    assert names_for("archived contracts", *tools)[0] == "b"


def test_servers_and_titles_are_searched():
    tools = [Tool("t1", "Post", server="chatter"), Tool("t2", "Post", title="Fax machine"), *LEDGER]
    assert (names_for("chatter", *tools), names_for("fax", *tools)) == (["t1"], ["t2"])


def test_another_verb_for_the_action_is_a_visible_part():
    tools = [Tool(f"{verb}_lease") for verb in ("delete", "create", "stop", "run")]
    offer = offer_for("terminate the lease", *tools)
    assert offer.names[0] == "stop_lease"
    assert part_of(offer, "stop_lease", "synonym").term == "termin~stop"


@pytest.mark.parametrize("short", ["MR", "mr", "MRs", "mrs"])
def test_initials_find_what_the_names_spell_out(short):
    tools = [Tool("close_merge_request"), Tool("get_merge_request"), Tool("close_board"), *LEDGER]
    offer = offer_for(f"close {short}", *tools)
    assert offer.names[0] == "close_merge_request"
    assert part_of(offer, offer.names[0], "abbreviation").term.endswith("~merg request")


def test_a_definition_in_one_tool_serves_the_others():
    tools = [Tool("t1", "Make a return authorisation (RA)"), Tool("t2", "Void a return authorisation")]
    assert set(names_for("ra", *tools, *LEDGER)) == {"t1", "t2"}


def test_an_ordinary_word_or_a_chance_pair_is_no_abbreviation():
    tools = [Tool("cold_air_temperature"), Tool("cold_air_temperature_log"), Tool("night_yield")]
    assert names_for("cat food", *tools) == names_for("NY", *tools) == []


def test_a_deep_schema_yields_to_a_description_and_shows_its_path():
    leaf = {"properties": {"volume": {"description": "volume of the volume mount"}}}
    deep = Tool(
        "deploy", parameters={"properties": {"name": {}, "spec": {"properties": {"disks": {"items": leaf}}}}}
    )
    offer = offer_for("volume", deep, Tool("t2", "Resize a volume, or any other disk of a machine"), *LEDGER)
    assert offer.names == ["t2", "deploy"]
    assert part_of(offer, "deploy", "term").to_dict()["path"] == "spec.disks.volume"


def test_a_verb_alone_gives_no_confidence():
    assert offer_for("print the boarding pass", *DEPOT).low_confidence
    assert not offer_for("print the shipping label", *DEPOT).low_confidence


VERBS = ("list", "approve", "reject", "copy", "print", "archive")
CROWD = [Tool(f"{verb}_travel_expense_claim", f"{verb} a travel expense claim") for verb in VERBS]
FILLERS = [Tool(f"filler_{letter}") for letter in "bcdfghjklmnpqrstvwxz"]


@pytest.mark.parametrize("joint", [", then ", " and ", ". Also ", "; afterwards ", "\nthen "])
def test_a_short_step_gets_its_tool_and_the_breakdown_names_it(joint):
    tools = [*CROWD, *FILLERS, Tool("t1", "Summarise any text that it is given, in a few lines")]
    query = f"list the travel expense claims{joint}summarise them"
    offer = offer_for(query, *tools, k=2)
    assert offer.names == ["list_travel_expense_claim", "t1"]
    assert part_of(offer, "t1", "step").term.endswith("summarise them")
    assert part_of(offer, offer.names[0], "step").term.startswith("list the travel")
    assert "t1" not in names_for(query, *tools, k=2, settings={"weights": {"step": 0}})


@pytest.mark.parametrize("rivals", [0, 400, 2600])
def test_a_step_gets_its_tool_from_far_down_a_large_catalog(rivals):
    crowd = [Tool(f"list_hotel_night_rates_{number}") for number in range(1200)]
    wordy = [Tool(f"other_{number}", "Send or summarise a ledger page or file") for number in range(rivals)]
    fillers = [Tool(f"filler_{number}") for number in range(2500)]
    tools = [*crowd, *wordy, *fillers, Tool("summarise", "Summarise")]
    offer = offer_for("list hotel night rates, then summarise them", *tools, k=1300)
    step = part_of(offer, "summarise", "step")
    assert step.term == "then summarise them"
    assert offer.why("summarise").score >= 0.9 * offer.top_score


@pytest.mark.parametrize("seed", range(3))
def test_the_offer_is_the_top_of_every_tools_score_in_a_large_catalog(seed):
    draw = random.Random(seed)
    words = terms("track print label parcel remove list customs fee rule depot route van scan weigh")
    tools = [
        Tool("_".join([*draw.sample(words, 2), f"x{number}"]), " ".join(draw.choices(words, k=4)))
        for number in range(2500)
    ]
    catalog = Catalog(tools)
    for _ in range(8):
        query = ", then ".join(" ".join(draw.sample(words, 2)) for _ in range(draw.randint(1, 3)))
        everything = discover_tools(query, catalog, k=len(tools)).candidates
        assert everything == sorted(everything, key=lambda found: (-found.score, found.name))
        for k in (1, 20, 400):
            offer = discover_tools(query, catalog, k=k)
            assert [(c.name, c.score) for c in offer.candidates] == [
                (c.name, c.score) for c in everything[:k]
            ]
        assert all(sum(part.value for part in found.breakdown) == found.score for found in everything[:20])


def test_sentences_that_one_tool_answers_are_one_step():
    offer = offer_for("I have a parcel. Where is the parcel now?", *DEPOT)
    assert "step" not in signals_of(offer, "track_parcel")


PIECES = (
    "track parcel print label then and not don't without , . \" ' named MR a/b x.csv https://a.b remove it"
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(PIECES.split()), max_size=12).map(" ".join))
def test_any_wording_is_read_and_its_scores_add_up(query):
    reading = read_request(query)
    sorted_terms = [*reading.asked, *reading.arguments, *reading.negated]
    assert len(sorted_terms) == len(set(sorted_terms))
    for candidate in offer_for(query, *DEPOT).candidates:
        assert sum(part.value for part in candidate.breakdown) == candidate.score


STORES = (
    Tool("s3_get_object", "Get an object"),
    Tool("redis_ping", "Test a connection"),
    Tool("execute_sql", "Execute a statement"),
    *DEPOT,
)


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("get s3://customs/fee/rules", "s3_get_object"),
        ("is redis://parcel.example/0 up", "redis_ping"),
        ("run SELECT fee, label FROM customs_rules WHERE parcel = 1 AND fee > 2", "execute_sql"),
        ("DELETE FROM parcel", "execute_sql"),
    ],
)
def test_a_scheme_or_a_statement_says_which_system_is_meant(query, first):
    assert names_for(query, *STORES)[0] == first


def test_a_statement_ends_where_the_next_step_begins_and_capitals_alone_make_none():
    assert read_request("run SELECT fee FROM rules then print a label").asked == terms("run print label")
    assert read_request("DELETE the parcel from the list").asked == terms("delete parcel list")
    assert read_request("DELETE THE PARCEL FROM THE LIST").asked == terms("delete parcel list")


@pytest.mark.parametrize("joiner", [" & ", " && ", " + ", " -> ", " → ", " => ", ", ", " ثم ", " 그리고 "])
def test_signs_and_commas_separate_steps(joiner):
    clauses = read_request(f"weigh the parcel{joiner}stamp the label").clauses
    assert [list(clause.terms) for clause in clauses] == [terms("weigh parcel"), terms("stamp label")]


def test_a_step_is_quoted_without_the_sign_before_it():
    clauses = read_request("weigh it -> stamp the label").clauses
    assert [clause.text for clause in clauses] == ["weigh it", "stamp the label"]


def test_a_list_of_values_is_not_split_into_steps():
    assert not read_request("write to ana@a.example and bo@a.example").clauses


def test_a_step_is_embedded_without_its_values_and_what_it_rules_out():
    reading = read_request("track the parcel without cancelling, then print https://depot.example/fees")
    assert [reading.gist_of(clause) for clause in reading.clauses] == ["track the parcel", "then print url"]


@pytest.mark.parametrize(
    ("query", "language", "ruled_out"),
    [
        ("no reprint, just track it", "", "reprint"),
        ("Paket nicht stornieren, sondern verfolgen", "", "stornieren"),
        ("Paket verfolgen ohne Etikett", "", "Etikett"),
        ("ne jette pas le colis, pèse-le", "french", "jette"),
        ("peser le colis sans étiquette", "french", "étiquette"),
        ("no canceles el paquete, solo pésalo", "spanish", "canceles"),
        ("pesar el paquete sin etiqueta", "spanish", "etiqueta"),
        ("لا تطبع الملصق", "", "تطبع"),
        ("برچسب را چاپ نکن", "", "چاپ"),
        ("소포를 취소 말고 추적", "", "취소"),
    ],
)
def test_other_languages_rule_words_out_too(query, language, ruled_out):
    reading = read_request(query, frozenset(language.split()))
    assert set(terms(ruled_out)) <= set(reading.negated)


@pytest.mark.parametrize(
    "query",
    [
        "plot sin curves",
        "use sans serif",
        "no label came out",
        "no label yet but I paid",
        "Es druckt nicht mehr",
    ],
)
def test_a_word_that_only_looks_like_a_negation_rules_nothing_out(query):
    assert not read_request(query).negated


def test_initials_may_count_the_of_in_a_name():
    tools = (
        Tool("get_proof_of_delivery", "Proof of delivery"),
        Tool("get_bill_total", "The bill total"),
        *DEPOT,
    )
    assert names_for("POD", *tools) == ["get_proof_of_delivery"]
    assert names_for("BOT", *tools) == []
