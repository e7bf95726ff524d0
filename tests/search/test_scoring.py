import random

import bm25s
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sotu_tui.search import scoring
from sotu_tui.search.analysis import terms
from sotu_tui.search.arrays import rank_of, top_positions
from sotu_tui.search.index import Field, Index, separately
from sotu_tui.search.query import parse_query
from sotu_tui.search.scoring import Scorer

WORDS = [
    "ledger",
    "stock",
    "wallet",
    "tax",
    "bank",
    "payroll",
    "asset",
    "budget",
    "cheque",
    "depot",
    "export",
]


def scorer_of(*texts, **options):
    return Scorer(Index({Field("text"): texts}, len(texts)), {"text": 1}, **options)


def labels(scorer, query, document=0):
    return {(part.signal, part.term) for part in scorer.match(parse_query(query)).parts(document)}


@pytest.mark.parametrize("seed", range(5))
def test_one_field_scores_as_bm25s_does(seed):
    chance = random.Random(seed)
    texts = [" ".join(chance.choices(WORDS, range(1, 12), k=chance.randint(1, 25))) for _ in range(60)]
    oracle = bm25s.BM25(k1=1.3, b=0.75, method="lucene")
    oracle.index([terms(text) for text in texts], show_progress=False)
    scorer = scorer_of(*texts, partial=0, phrase=0, saturation=1.3)
    for _ in range(10):
        query = " ".join(chance.sample(WORDS, 3))
        # Lucene's form leaves out the constant factor k1 + 1.
        assert scorer.match(parse_query(query)).scores == pytest.approx(
            oracle.get_scores(terms(query)) * 2.3, abs=2e-3
        )


def test_a_term_is_shared_among_fields_by_their_weights():
    index = Index({Field("title"): ["tax", "bank"], Field("body"): ["tax", "bank"]}, 2)
    match = Scorer(index, {"title": 3, "body": 1}).match(parse_query("tax"))
    title, body = match.parts(0)
    assert title.value == pytest.approx(3 * body.value, abs=1e-4)
    assert title.value + body.value == match.scores[0]


def test_a_field_turned_off_matches_nothing_and_makes_no_term_common():
    index = Index({Field("title"): ["tax bank", "asset"], Field("body"): ["", "tax bank depot"]}, 2)
    scorer = Scorer(index, {"title": 1, "body": 0})
    match = scorer.match(parse_query("tax bank depot"))
    assert match.scores[1] == 0
    assert match.unmatched_terms == ["depot"]
    assert scorer.idf("tax") == scorer.idf("asset")


def test_a_phrase_needs_the_order_and_stays_within_one_value():
    scorer = scorer_of("bank of the ledger", "ledger bank", separately(["bank", "ledger"]), "bank", "ledger")
    assert [("phrase", "bank ledger") in labels(scorer, "bank ledger", at) for at in range(5)] == [True] + [
        False
    ] * 4


def test_a_pair_that_sorts_after_every_phrase_of_the_index():
    assert labels(scorer_of("tax bank"), "tax bank tax") == {
        ("term", "tax"),
        ("term", "bank"),
        ("phrase", "tax bank"),
    }


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("finance", "financial"),
        ("cryptocurrency", "crypto"),
        ("chart", "flowchart"),
        ("flowchart", "chart"),
        ("weather", "getweatherdata"),
        ("pdf?", "pdfreader reader"),
        ("youtube", "YouTube"),
        ("log in", "login"),
        ("email", "e-mail"),
        ("ligue", "ligar uma luz da sala"),
        ("تایمرم", "تایمر"),
        ("猫", "查询猫咪"),
        ("req", "request"),
    ],
)
def test_parts_of_words_match(query, text):
    scores = scorer_of(text, "payroll").match(parse_query(query)).scores
    assert scores[0] > 0 == scores[1]


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("invocie", "invoice"),
        ("refnud", "refund"),
        ("custmer", "customer"),
        ("date", "update"),
        ("port", "report"),
        ("cat?", "category"),
        ("req now", "request"),
        ("2024", "20240101"),
        ("care", "the car of a de facto owner, as it is by law"),
    ],
)
def test_typos_and_chance_overlaps_do_not(query, text):
    assert not scorer_of(text).match(parse_query(query)).scores.any()


def test_a_whole_word_beats_its_relatives_and_is_counted_once():
    scorer = scorer_of("crypto cryptography", "cryptography cryptocurrency")
    scores = scorer.match(parse_query("crypto")).scores
    assert scores[0] > scores[1]
    assert labels(scorer, "crypto", 0) == {("term", "crypto")}
    assert [signal for signal, _ in labels(scorer, "crypto", 1)] == ["partial"]


def test_coverage_is_the_share_of_the_query_that_matched():
    match = scorer_of("tax bank", "depot asset").match(parse_query("tax unheard bank depot"))
    assert [match.coverage(0), match.coverage(1)] == pytest.approx([0.5, 0.25], abs=1e-3)


def test_extending_equals_indexing_afresh_and_leaves_the_original():
    field = Field("text")
    original = Index({field: ["tax bank", "ledger"]}, 2)
    extended = original.extended({"text": {0: "ledger stock"}})
    afresh = Index({field: [separately(["tax bank", "ledger stock"]), "ledger"]}, 2)
    query = parse_query("bank ledger stock")
    old, new, expected = (Scorer(index, {"text": 1}).match(query) for index in (original, extended, afresh))
    assert new.scores.tolist() == expected.scores.tolist()
    assert old.unmatched_terms == ["stock"]


def test_a_full_cache_changes_no_score(monkeypatch):
    query = parse_query(" ".join(WORDS))
    expected = scorer_of("tax bank", "ledger stock").match(query).scores.tolist()
    monkeypatch.setattr(scoring, "_FEWEST_CACHED_POSTINGS", 100)
    monkeypatch.setattr(scoring, "_CACHED_PER_POSTING", 0)
    scorer = scorer_of("tax bank", "ledger stock")
    assert [scorer.match(query).scores.tolist() for _ in range(2)] == [expected] * 2


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.integers(0, 99),
    st.sampled_from([0, 5, 300, 5000]),
    st.integers(1, 60),
    st.sampled_from([2, 9, 9999]),
    st.sampled_from([0.01, 1]),
)
def test_the_top_is_that_of_a_full_sort(seed, size, k, levels, density):
    chance = np.random.default_rng(seed)
    scores = chance.integers(0, levels, size) * (chance.random(size) < density).astype(float)
    expected = sorted(scores.nonzero()[0].tolist(), key=lambda at: (-scores[at], at))[:k]
    assert top_positions(scores, k).tolist() == expected
    assert [rank_of(scores, at) for at in expected] == list(range(1, len(expected) + 1))
