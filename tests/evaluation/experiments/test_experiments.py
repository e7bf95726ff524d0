import subprocess
import sys

import pytest

from sotu_tui import InputError, evaluate, load_catalog
from sotu_tui.evaluation.causes import Cause
from sotu_tui.evaluation.experiments.typo import Speller, misspell
from sotu_tui.retrievers.base import Ranking
from tests.support.evaluation import TOOLS, gold_query, scripted_report

GOLD = [
    {"id": "typo", "query": "sotck", "tool": "list_stock", "hard_case": "typos"},
    {"id": "clean", "query": "send email", "tool": "send_email"},
]


def test_corrections_are_reported_beside_an_unchanged_baseline():
    plain, tried = (evaluate(load_catalog(TOOLS), GOLD, experiments=names) for names in ([], ["typo"]))
    typo = tried["experiments"]["typo"]

    assert tried.by_k == plain.by_k
    assert typo["overall"] == {
        "queries": 2,
        "baseline_recall": 0.5,
        "corrected_recall": 1,
        "gained": 1,
        "lost": 0,
    }
    assert (typo["typo_cases"]["queries"], typo["typo_cases"]["baseline_recall"]) == (1, 0)
    assert [(row["id"], row["corrections"]) for row in typo["corrections"]] == [("typo", {"sotck": "stock"})]
    assert (plain.failures[0].cause, tried.failures[0].cause) == (Cause.TIED_AT_ZERO, Cause.LIKELY_TYPO)


def test_a_correction_that_does_harm_is_counted():
    catalog = load_catalog(
        [{"name": "stock"}, {"name": "kitchen", "description": "Recipes of all the many kinds"}]
    )
    report = evaluate(catalog, [{"query": "stick kinds", "tool": "kitchen"}], k=1, experiments=["typo"])
    assert report["experiments"]["typo"]["overall"]["lost"] == 1


def test_known_short_and_distant_words_are_left_alone():
    speller = Speller(["invoice tax فاکتور"])
    assert speller.correct("Invoices tux zebra") == ("Invoices tux zebra", {})
    assert speller.correct("an invocie, فاکترو!")[0] == "an invoice, فاکتور!"


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("want", "want"),
        ("flour", "flour"),
        ("tall", "tall"),
        ("wnet", "went"),
        ("calll", "call"),
        ("emal", "email"),
        ("emsil", "email"),
    ],
)
def test_a_short_word_is_corrected_only_for_a_telling_slip(typed, read):
    assert Speller(["went four call email"]).correct(typed)[0] == read


def test_names_and_words_that_many_queries_use_are_taken_for_real():
    speller = Speller(["given parks programs invoice recommend"], [f"give invocie {n}" for n in range(3)])
    assert speller.correct("give progress in Paris") == ("give progress in Paris", {})
    assert speller.correct("my Invocie, recomand paris")[0] == "my invoice, recommend parks"


def test_words_of_the_parameters_are_known():
    tool = {"name": "stock", "parameters": {"properties": {"stack": {"type": "string"}}}}
    report = evaluate(load_catalog([tool]), [{"query": "stack", "tool": "stock"}], experiments=["typo"])
    assert report["experiments"]["typo"]["corrections"] == []


def test_injected_typos_follow_the_seed_and_the_share():
    queries = [gold_query(f"refund the invoice {number}", "a") for number in range(200)]

    def texts(seed):
        return [misspell(query, 0.3, seed) for query in queries]

    assert texts(1) == texts(1) != texts(2)
    assert 40 < sum(map(bool, texts(1))) < 80
    assert all(text != query.query for text, query in zip(texts(1), queries, strict=True))


def test_adaptive_k_is_set_against_a_fixed_k():
    names = [f"t{number}" for number in range(10)]
    steep, flat = Ranking(names, [9] + [1] * 9), Ranking(names, [9] * 10)
    pairs = [
        (gold_query("easy", "t0"), steep),
        (gold_query("hard", "t7"), flat),
        (gold_query("fooled", "t7"), steep),
    ]
    result = scripted_report(pairs, k=[2, 11], experiments=["adaptive-k"])["experiments"]["adaptive-k"]

    assert (result["avg_k"], result["k_histogram"]) == (5, {"2": 2, "11": 1})
    assert result["retrieval_success"] == pytest.approx(2 / 3)
    assert result["fixed_success_at_same_k"] == pytest.approx(5 / 9, abs=1e-5)
    assert result["fixed"]["retrieval_success"] == 1


@pytest.mark.parametrize(("name", "message"), [("typos", "Did you mean 'typo'"), ("typo", "a catalog")])
def test_an_experiment_that_cannot_run_is_refused(name, message):
    with pytest.raises(InputError, match=message):
        evaluate(lambda query: [], GOLD, experiments=[name])


def test_only_the_typo_experiment_imports_rapidfuzz():
    script = f"""
import sys, sotu_tui
catalog = sotu_tui.load_catalog({TOOLS})
assert not sotu_tui.discover_tools("sotck", catalog).candidates
assert not any(name.startswith(("rapidfuzz", "sotu_tui.evaluation")) for name in sys.modules)
sotu_tui.evaluate(catalog, {GOLD}, experiments=["adaptive-k"])
assert "rapidfuzz" not in sys.modules
sotu_tui.evaluate(catalog, {GOLD}, experiments=["typo"])
assert "rapidfuzz" in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr == ""
