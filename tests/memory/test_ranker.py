import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sotu_tui import open_memory
from sotu_tui.files.bundled import bundled_path
from sotu_tui.memory.filters import Filters
from sotu_tui.memory.settings import MemorySettings, MemoryWeights
from sotu_tui.retrievers.base import Absence, Request
from tests.support.memory import ids, memory_of, record

DEMO = open_memory(bundled_path("fixtures/career-memory.jsonl"))
TEXT = "nightly python job for invoices"


@pytest.mark.parametrize("name", ["C++", "C#", ".NET", "Go", "R", "C"])
def test_symbols_find_their_own_item_first(tmp_path, name):
    names = ["C++", "C#", ".NET", "Go", "R", "C", "Google", "Rust", "net income in R$"]
    memory = memory_of(tmp_path, *(record(one, f"A service written in {one}") for one in names))
    assert ids(memory.search(name))[0] == name


def test_accents_do_not_matter(tmp_path):
    assert ids(memory_of(tmp_path, record("a", "formação em direito")).search("formacao")) == ["a"]


def test_boosts_alone_make_no_evidence_and_ratings_are_never_evidence(tmp_path):
    memory = memory_of(tmp_path, record("a", TEXT, tags=["offer", "unconfirmed"], created_at="2026-06-01"))
    memory.give_feedback("a", True, "zebra")
    assert memory.search("zebra") == memory.search("unconfirmed") == memory.search("the") == []
    assert memory.ranker().explain(Request("zebra", 5), "a").absence is Absence.NO_SHARED_TERM


@pytest.mark.parametrize(
    ("better", "worse", "part"),
    [
        ({"kind": "project"}, {"kind": "note"}, "kind_boost"),
        ({"updated_at": "2026-05-30"}, {"updated_at": "2025-05-30"}, "recency"),
        ({}, {"updated_at": "2019-01-01"}, "stale_penalty"),
        ({}, {"confidence": 0.4}, "confidence"),
        ({"tags": ["offer"]}, {"tags": ["applied"]}, "outcome"),
        ({}, {"tags": ["rejected"]}, "outcome"),
        ({"tags": ["Python"]}, {}, "tag_overlap"),
        ({}, {"content": "motivated proactive team player python job"}, "generic_penalty"),
        ({}, {"content": "job for nightly invoices python"}, "phrase_match"),
    ],
)
def test_each_signal_moves_the_order_and_shows_in_the_breakdown(tmp_path, better, worse, part):
    memory = memory_of(tmp_path, record("a", TEXT) | worse, record("z", TEXT) | better)
    first, second = memory.search("python job")
    assert first.memory_id == "z"
    assert first.score_breakdown.get(part, 0) > second.score_breakdown.get(part, 0)


def test_a_rare_word_outweighs_a_common_one(tmp_path):
    memory = memory_of(
        tmp_path, *(record(f"a{n}", "python report") for n in range(4)), record("z", "cobol report")
    )
    assert ids(memory.search("python cobol"))[0] == "z"


def test_feedback_counts_most_for_its_own_query_and_within_a_cap(tmp_path):
    memory = memory_of(tmp_path, record("a", TEXT, "note"), record("b", TEXT, "note"))

    def share(query):
        parts = next(found for found in memory.search(query) if found.memory_id == "a").score_breakdown
        return parts["feedback"] / parts["keyword_overlap"]

    memory.give_feedback("a", True, "python")
    memory.give_feedback("a", False, "Python!")
    assert len(memory.evidence_feedback()) == 1
    assert ids(memory.search("python")) == ["b", "a"]
    assert (share("python"), share("invoices")) == pytest.approx((-0.3, -0.15), abs=1e-3)
    for number in range(9):
        memory.give_feedback("a", False, f"query {number}")
    assert share("python") == pytest.approx(-0.45, abs=1e-3)


def test_limits_cut_by_kind_and_say_so(tmp_path):
    projects = [record(f"p{n:02}", "python " * 3) for n in range(60)]
    notes = [record(f"n{n}", f"python among many other longer words {n}", "note") for n in range(4)]
    ranker = memory_of(tmp_path, *projects, *notes, limits={"project": 2}).ranker()
    found = ranker.find("python", 5)
    assert ids(found.evidence) == ["p00", "p01", "n0", "n1", "n2"]
    assert found.left_out[0].evidence.memory_id == "p02"
    request = Request("python", 5)
    assert [ranker.explain(request, name).absence for name in ("p01", "p02", "n3", "x")] == [
        None,
        Absence.LIMIT,
        Absence.BELOW_CUT,
        Absence.UNKNOWN,
    ]
    assert len(ranker.find("python", 5, Filters(kinds=("project",))).evidence) == 5


def test_filters(tmp_path):
    memory = memory_of(
        tmp_path, record("a", TEXT, tags=["X", "y"]), record("b", TEXT, "skill", source="CV", tags=["x"])
    )
    assert ids(memory.search("python", tags=["x", "Y"])) == ["a"]
    assert (
        ids(memory.search("python", kinds="skill")) == ids(memory.search("python", sources=["cv"])) == ["b"]
    )


def test_the_excerpt_surrounds_the_best_match(tmp_path):
    filler = "Some words on nothing much. " * 30
    (found,) = memory_of(
        tmp_path, record("a", f"Python. {filler}I tuned Airflow in Python. {filler}")
    ).search("airflow python")
    assert "I tuned Airflow in Python." in found.excerpt
    assert found.excerpt[0] == found.excerpt[-1] == "…"
    assert len(found.excerpt) < 250


def test_a_whole_posting_is_a_query():
    posting = bundled_path("fixtures/job.md").read_text()
    assert ids(DEMO.search(posting, 1)) == ["job-jangada"]
    assert {"proj-dbt", "proj-reconciliation"} <= set(ids(DEMO.search(posting, 8, kinds="project")))


def test_the_order_of_the_file_does_not_matter(tmp_path):
    records = [record(f"id{n}", TEXT, "note") for n in range(9)]
    random.Random(1).shuffle(records)
    assert ids(memory_of(tmp_path, *records).search("python", 3)) == ["id0", "id1", "id2"]


def test_an_empty_memory_has_no_evidence(tmp_path):
    assert open_memory(tmp_path / "none.jsonl").search("python") == []


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(
        st.sampled_from(["python", "dados", "power bi", "dbt", "estoq", "cloud cost", "R"]),
        min_size=1,
        max_size=4,
    ),
    st.dictionaries(st.sampled_from(list(MemoryWeights.model_fields)), st.sampled_from([0, 0.5, 3, 100])),
)
def test_under_any_weights_the_parts_add_up_and_all_views_agree(words, weights):
    ranker, query = DEMO.ranker(MemorySettings(weights=weights)), " ".join(words)
    evidence = ranker.find(query, 12).evidence
    assert list(ranker.rank(Request(query, 5)).names) == ids(evidence)[:5]
    scores = [found.relevance_score for found in evidence]
    assert scores == sorted(scores, reverse=True)
    for found in evidence:
        assert 0 <= found.relevance_score <= 1
        assert sum(found.score_breakdown.values()) == pytest.approx(found.relevance_score, abs=1e-9)
        explained = ranker.explain(Request(query, 12), found.memory_id)
        assert explained.rank == found.rank
        assert sum(part.value for part in explained.parts) == pytest.approx(explained.score, abs=1e-9)
