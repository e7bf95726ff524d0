from contextlib import suppress

import ir_measures
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sotu_tui.errors import InputError
from sotu_tui.retrievers.base import Ranking, Request
from sotu_tui.retrievers.saved_run import load_run
from sotu_tui.retrievers.trec import format_run, from_column
from tests.support.broken_input import damaged_bytes, seeded

TREC = "7 Q0 a 1 1.0 t\n7 Q0 c 2 0.5 t\n8 Q0 z 1 3 t\n7\tQ0\tb\t3\t1e0\tt\n7 Q0 a 4 0.1 t\n"
LINES = '{"id": 7, "candidates": [["b", 1], ["a", 1], ["c", 0.5]]}\n{"id": "8", "candidates": ["z"]}\n'


@pytest.fixture
def read(tmp_path):
    def load(content):
        (tmp_path / "run").write_bytes(content.encode() if isinstance(content, str) else content)
        return load_run(tmp_path / "run")

    return load


@pytest.mark.parametrize(
    "content",
    [
        TREC,
        f"# my run\n\n{TREC}".replace("\n", "\r\n").encode("utf-16"),
        LINES,
        f"```json\n{LINES}```",
        f"```\n{TREC}```\n",
        '{"ID": "7", "Candidates": [{"Name": "b", "Score": 1}, ["a", 1], ["c", 0.5]]}',
        '{"7": {"c": 0.5, "a": 1, "b": 1}}',
    ],
)
def test_a_run_answers_by_id_with_ties_as_trec_eval_orders_them(content, read):
    run = read(content)
    ranking = run.rank(Request("", 10, query_id="7"))
    assert (ranking.names, ranking.scores) == (["b", "a", "c"], [1, 1, 0.5])
    assert run.explain(Request("", 2, query_id="7"), "c").rank == 3
    assert run.answers("7", "") and not run.answers("9", "")
    assert run.rank(Request("", 10, query_id="9")).names == []


def test_a_ranking_with_no_id_answers_its_query(read):
    assert read('{"query": "hi", "candidates": ["a"]}').rank(Request("hi", 1, query_id="x")).names == ["a"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("7 0 a 1\n", "line 1: This is a line of qrels"),
        (TREC + "7 Q0 two words 1 1 t", "line 6: A line of a TREC run has 6 columns"),
        ("7 Q0 a 1 0,5 t", "with a point"),
        ("7 Q0 a 1 nan t", "not a finite number"),
        (TREC + "7 Q0 a 1 1 other", "two runs"),
        (LINES + '{"id": 7, "candidates": []}', "line 3: The query '7' has two rankings"),
        (LINES + '{"candidates": []}', 'line 3: This ranking needs the "id"'),
        (LINES + '{"id": 9, "candidates": [1]}', "line 3: Candidate 1 of this ranking is 1"),
        ('{"queries": [{"id": "7", "query": "q"}]}', "not a ranking"),
        ("[]", "no rankings"),
    ],
)
def test_a_faulty_run_is_refused_at_its_line(content, message, read):
    with pytest.raises(InputError) as refusal:
        read(content)
    assert message in str(refusal.value)


@seeded
@given(
    scores=st.dictionaries(
        st.text("ab \té", min_size=1, max_size=3), st.sampled_from([0, 1, 1 + 1e-9, 2.5, -3]), min_size=1
    )
)
def test_a_written_run_keeps_its_order_for_us_and_for_other_readers(scores, read):
    text = format_run([("my query", Ranking(list(scores), list(scores.values())))])
    assert read(text).rank(Request("", 1000, query_id="my query")).names == list(scores)
    theirs = sorted(ir_measures.read_trec_run(text), key=lambda row: (row.score, row.doc_id), reverse=True)
    assert [from_column(row.doc_id) for row in theirs] == list(scores)


def test_falling_scores_are_written_as_they_are():
    assert format_run([("1", Ranking(["a", "b"], [2.5, 0.1]))]) == "1 Q0 a 1 2.5 sotu\n1 Q0 b 2 0.1 sotu\n"


@seeded
@given(data=st.one_of(damaged_bytes(TREC.encode()), damaged_bytes(LINES.encode())))
def test_damaged_bytes_never_crash(data, read):
    with suppress(InputError):
        names = read(data).rank(Request("", 10, query_id="7")).names
        assert len(set(names)) == len(names)
