import threading

import pytest

from sotu_tui import discover_tools, evaluate, load_catalog, open_memory
from sotu_tui.evaluation.checkpoint import Checkpoint
from sotu_tui.evaluation.outcomes import run_queries
from sotu_tui.retrievers.base import Ranking
from tests.support.evaluation import TOOLS, Scripted, gold_query

QUERIES = [gold_query(f"q{number}", f"t{number}") for number in range(12)]
REPLIES = {query.query: Ranking(list(query.primary), [1.5]) for query in QUERIES}


class Stop(Exception):
    pass


def stop_after(count):
    def progress(done, total):
        if done == count:
            raise Stop

    return progress


def test_a_prefix_stable_retriever_is_asked_once_and_another_at_each_k():
    retriever = Scripted(REPLIES)
    run_queries(retriever, QUERIES[:1], [5, 20])
    retriever.prefix_stable = False
    run_queries(retriever, QUERIES[:1], [5, 20])
    assert [request.k for request in retriever.requests] == [20, 5, 20]


def test_concurrency_is_used_and_bounded_and_keeps_the_order():
    class Meeting(Scripted):
        concurrency = 4
        barrier, lock = threading.Barrier(4), threading.Lock()
        inside = most = 0

        def rank(self, request):
            with self.lock:
                self.inside += 1
                self.most = max(self.most, self.inside)
            self.barrier.wait(timeout=30)
            with self.lock:
                self.inside -= 1
            return super().rank(request)

    retriever = Meeting(REPLIES)
    outcomes = run_queries(retriever, QUERIES, [5])
    assert retriever.most == 4
    assert [outcome.query for outcome in outcomes] == QUERIES
    assert all(outcome.succeeds(5) for outcome in outcomes)


def test_cancelling_starts_no_more_calls():
    retriever = Scripted(REPLIES)
    retriever.concurrency = 2
    with pytest.raises(Stop):
        run_queries(retriever, QUERIES, [5], progress=stop_after(3))
    assert len(retriever.requests) <= 4


def test_a_resumed_run_asks_only_what_is_unanswered_or_failed(tmp_path):
    path = tmp_path / "checkpoint.jsonl"
    flaky = Scripted(REPLIES | {"q1": Ranking([], error="timed out")})
    with pytest.raises(Stop):
        run_queries(flaky, QUERIES, [5], progress=stop_after(10), checkpoint=Checkpoint(path))
    path.write_bytes(path.read_bytes()[:-20])  # the kill tore the last line
    retriever = Scripted(REPLIES)

    outcomes = run_queries(retriever, QUERIES, [5], checkpoint=Checkpoint(path))

    assert [request.query for request in retriever.requests] == ["q1", "q9", "q10", "q11"]
    assert outcomes == run_queries(retriever, QUERIES, [5])
    assert Checkpoint(path).resumed == 12


def test_an_answer_at_one_k_is_not_reused_for_another(tmp_path):
    retriever = Scripted(REPLIES)
    for k in (5, 20):
        run_queries(retriever, QUERIES[:1], [k], checkpoint=Checkpoint(tmp_path / "checkpoint.jsonl"))
    assert len(retriever.requests) == 2


def test_our_own_offers_and_evidence_serve_as_replies(tmp_path):
    catalog = load_catalog(TOOLS)
    gold = [gold_query("refund invoice", "search_invoices")]
    wrapped = evaluate(lambda query, k: discover_tools(query, catalog, k=k), gold)
    assert wrapped.metric("mrr") == evaluate(catalog, gold).metric("mrr") == 0.5

    memory = open_memory(tmp_path / "memory.jsonl")
    item = memory.add("project", "Data pipelines", "Built in Python")
    gold = [{"query": "python pipelines", "expected_memory_ids": [item.id]}]
    assert evaluate(memory, gold).metric("mrr") == evaluate(memory.search, gold).metric("mrr") == 1


def test_progress_covers_a_retrievers_preparation():
    retriever, seen = Scripted(REPLIES), []
    retriever.prepare = lambda progress: progress(7, 700)
    evaluate(retriever, QUERIES, progress=lambda *step: seen.append(step))
    assert (seen[0], seen[-1]) == ((7, 700), (12, 12))
