import numpy as np
import pytest

from sotu_tui.search.semantic.models import Models
from tests.support.memory import ids, memory_of, record


class TopicEncoder:
    fingerprint = "topics"

    def encode(self, text):
        is_about_pay = any(word in text for word in ("salary", "earn"))
        return np.array([is_about_pay, not is_about_pay], np.float32)


class BrevityReranker:
    def logit(self, query, text):
        return -len(text) / 10


def test_similarity_and_reranking_are_parts_that_show_their_passage(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "sotu_tui.memory.similarity.open_models",
        lambda settings: Models(settings, TopicEncoder(), BrevityReranker()),
    )
    long = "I like gardens and long walks. " * 12 + "My salary should be 9,000."
    memory = memory_of(
        tmp_path, record("a", long), record("b", "A fair salary"), record("c", "Cats"), ranker="hybrid"
    )
    evidence = memory.search("what do I earn?")
    assert ids(evidence) == ["b", "a"]
    assert list(evidence[1].score_breakdown) == ["similarity", "rerank", "kind_boost"]
    assert sum(part.value for part in evidence[1].parts) == pytest.approx(
        evidence[1].relevance_score, abs=1e-6
    )
    assert evidence[1].parts[0].term.endswith("My salary should be 9,000.")
    assert "My salary" in evidence[1].excerpt
