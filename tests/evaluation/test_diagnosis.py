import pytest

from sotu_tui import evaluate, load_catalog
from sotu_tui.discovery.ranker import tool_ranker
from sotu_tui.discovery.settings import DiscoverySettings
from sotu_tui.evaluation.causes import Cause
from sotu_tui.evaluation.diagnosis import diagnose
from sotu_tui.evaluation.gold import GoldQuery, GoldSet
from sotu_tui.evaluation.grouping import group_failures
from sotu_tui.evaluation.references import dangling_reference
from sotu_tui.retrievers.base import Ranking, Turn
from sotu_tui.retrievers.saved_run import load_run
from tests.support.evaluation import TOOLS, Scripted, gold_query, scripted_report

CATALOG = load_catalog(TOOLS)


@pytest.mark.parametrize(
    ("query", "cause", "evidence"),
    [
        (gold_query("email about shelves", "list_stock"), Cause.ALIAS_GAP, "'email', 'shelves'"),
        (gold_query("zebra crossing", "list_stock"), Cause.TIED_AT_ZERO, "list_stock"),
        (gold_query("refund invoice", "refund_invoice", intent="read"), Cause.WITHHELD, "Analyzer mode"),
        (gold_query("refund invoice", "search_invoices"), Cause.JUST_BELOW_CUT, "behind refund_invoice"),
        (
            gold_query("refund invoice", "refund_invoices"),
            Cause.LABEL_PROBLEM,
            "did you mean 'refund_invoice'?",
        ),
        (gold_query("undo that", "refund_invoice"), Cause.AMBIGUOUS, "'that'"),
        (
            gold_query("undo that", "refund_invoice", history=(Turn("user", "hm"),)),
            Cause.TIED_AT_ZERO,
            "zero",
        ),
        (
            gold_query(
                "refund invoice and tell Ana", "refund_invoice", "send_email", require_all_primary=True
            ),
            Cause.MULTI_TOOL,
            "it got refund_invoice, but send_email",
        ),
    ],
    ids=lambda value: value if isinstance(value, Cause) else "",
)
def test_each_cause_names_its_evidence(query, cause, evidence):
    (case,) = evaluate(CATALOG, GoldSet([query]), k=[1, 15], focus_k=1).failures
    assert case.cause is cause
    assert evidence in case.reason
    assert diagnose(tool_ranker(CATALOG), query, 1).reason == case.reason


def test_a_success_has_no_diagnosis():
    assert diagnose(tool_ranker(CATALOG), gold_query("stock", "list_stock"), 1) is None


def test_a_similar_tool_is_named_with_the_parts_that_decided():
    rivals = [{"name": f"archive_report_{letter * 3}", "description": "Archive a report"} for letter in "bcd"]
    catalog = load_catalog([*rivals, {"name": "shelve", "description": "Put a report away"}])
    found = diagnose(tool_ranker(catalog), gold_query("archiving the report", "shelve"), 1)
    assert found.cause is Cause.SIMILAR_TOOL
    assert found.reason.startswith("archive_report_bbb won on 'archiving' in name (+")
    assert found.reason.endswith("shelve ranks 4.")


def test_core_first_shows_a_cliff_that_is_diagnosed_as_crowding():
    core = [{"name": f"core_{letter * 3}", "is_core": True} for letter in "bcd"]
    ranker = tool_ranker(load_catalog(TOOLS + core), DiscoverySettings(ranker="core-first"))
    report = evaluate(ranker, GoldSet([gold_query("stock", "list_stock")]), k=[3, 4], focus_k=3)
    assert (report.metric("recall", 3), report.metric("mrr", 4)) == (0, 1)
    assert report.failures[0].cause is Cause.CORE_CROWDING
    assert "core tools hold 3 of the 3 slots" in report.failures[0].reason


def test_permission_and_an_emptied_offer_withhold():
    query = gold_query("stock of zebras giraffes and lions", "list_stock")
    emptying = DiscoverySettings(low_confidence_offer="empty", min_coverage=0.9)
    for ranker in (tool_ranker(CATALOG, permissioned_names=["send_email"]), tool_ranker(CATALOG, emptying)):
        assert diagnose(ranker, query, 5).cause is Cause.WITHHELD


def test_conflicting_duplicates_are_a_label_problem():
    gold = GoldSet([GoldQuery("a", "Stock?", ("list_stock",)), GoldQuery("b", "stock", ("send_email",))])
    (case,) = evaluate(CATALOG, gold).failures
    assert (case.id, case.cause) == ("b", Cause.LABEL_PROBLEM)
    assert "list_stock in a" in case.reason


def test_an_unknown_label_is_a_miss_and_a_warning():
    report = evaluate(CATALOG, GoldSet([gold_query("stock", "List_Stock")]))
    assert report.metric("recall") == 0
    assert "List_Stock. Did you mean 'list_stock'?" in report.warnings[0]


def test_an_outside_retriever_is_diagnosed_without_asking_it_again():
    replies = {
        "email about shelves": ["send_email"],
        "email the stock": ["send_email"],
        "down": Ranking([], error="HTTP 503"),
    }
    gold = GoldSet([gold_query(text, "list_stock") for text in replies])
    retriever = Scripted(replies, CATALOG.items)

    gap, similar, failed = evaluate(retriever, gold).failures

    assert len(retriever.requests) == 3
    assert (gap.cause, similar.cause, failed.cause) == (
        Cause.ALIAS_GAP,
        Cause.SIMILAR_TOOL,
        Cause.CALL_FAILED,
    )
    assert (
        "sotu's own word matching" in gap.reason and "sotu's own word matching, on 'email'" in similar.reason
    )
    assert failed.error == "HTTP 503"
    assert evaluate(Scripted(replies), gold).failures[0].cause is Cause.NOT_RETURNED


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("now delete it", "it"),
        ("apague isso", "isso"),
        ("این را حذف کن", "این"),
        ("pay this invoice", None),
        ("find the March invoice and email it", None),
        ("list stock", None),
    ],
)
def test_a_reference_dangles_only_where_nothing_names_its_object(text, word):
    assert dangling_reference(text) == word


def test_groups_come_largest_first():
    misses = [("a", "x"), ("b", "y"), ("b", "x"), ("b", "y")]
    pairs = [(gold_query(f"q{n}", wanted), [got]) for n, (wanted, got) in enumerate(misses)]
    cases = scripted_report([*pairs, (gold_query("fine", "a"), ["a"])]).cases

    def sizes(by):
        return [(group.name, len(group.cases)) for group in group_failures(cases, by)]

    assert sizes("tool") == [("b", 3), ("a", 1)]
    assert sizes("pair") == [("b → y", 2), ("a → x", 1), ("b → x", 1)]
    assert sizes("cause") == [("not_returned", 4)]


@pytest.mark.parametrize(
    ("reply", "evidence"),
    [
        (["id-17", "send_email"], "id-17 won, and is not a known name"),
        (["id-17", "id-4"], "None of what it returned is a known name: id-17, id-4"),
        (["send_email", "mcp__erp__listStock"], "mcp__erp__listStock, which is called list_stock here"),
    ],
)
def test_a_name_that_the_catalog_lacks_is_no_similar_tool(reply, evidence):
    report = evaluate(Scripted({"stock": reply}, CATALOG.items), [gold_query("stock", "list_stock")])
    assert report.failures[0].cause is Cause.UNKNOWN_NAME
    assert evidence in report.failures[0].reason
    assert "The rankings hold tools that are not in the catalog" in report.warnings[0]


def test_with_no_catalog_names_that_never_meet_a_label_get_a_warning():
    gold = [gold_query("stock", "list_stock"), gold_query("mail", "send_email")]
    (warning,) = evaluate(lambda query: ["id-17"], gold).warnings
    assert "(id-17)" in warning and "(list_stock, send_email)" in warning
    assert not evaluate(lambda query: ["id-17", "send_email"], gold).warnings


def test_a_query_that_a_saved_run_lacks_is_not_tied_at_zero(tmp_path):
    (tmp_path / "run").write_text("stock Q0 list_stock 1 1 tag")
    gold = [gold_query("stock", "list_stock"), gold_query("mail", "send_email")]
    (case,) = evaluate(load_run(tmp_path / "run"), gold).failures
    assert (case.id, case.cause) == ("mail", Cause.NOT_RETURNED)


@pytest.mark.parametrize("step", ["then email Ana", "then tell Ana"])
def test_a_failure_of_several_steps_names_the_part_missed(step):
    query = gold_query(f"refund invoice, {step}", "refund_invoice", "send_email", require_all_primary=True)
    assert f"The part missed is '{step}'." in diagnose(tool_ranker(CATALOG), query, 1).reason
