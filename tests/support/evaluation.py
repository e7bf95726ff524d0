"""Scripted retrievers and small gold sets for testing evaluation."""

import json

from sotu_tui.evaluation.evaluate import evaluate
from sotu_tui.evaluation.gold import GoldQuery, GoldSet
from sotu_tui.retrievers.base import Explanation, Ranking, Retriever

TOOLS = [
    {"name": "refund_invoice", "description": "Refund a paid invoice", "side_effect": "write"},
    {"name": "search_invoices", "description": "Search invoices by customer", "side_effect": "read"},
    {"name": "list_stock", "description": "List the stock of a warehouse", "side_effect": "read"},
    {"name": "send_email", "description": "Send an email message", "side_effect": "write"},
]
QUERIES = [
    {
        "id": "refund",
        "query": "refund the invoice",
        "primary_expected_tools": ["refund_invoice"],
        "category": "sales",
    },
    {
        "id": "stock",
        "query": "warehouse stock",
        "primary_expected_tools": ["list_stock"],
        "category": "goods",
    },
    {
        "id": "shelf",
        "query": "shelf count for a customer",
        "primary_expected_tools": ["list_stock"],
        "category": "goods",
    },
    {"id": "hello", "query": "good morning", "no_match": True},
]


class Scripted(Retriever):
    """Answers each query's text with a list of names, or with a Ranking."""

    label = "scripted"

    def __init__(self, replies, items=None):
        self.replies, self.items, self.requests = replies, items, []

    def rank(self, request):
        self.requests.append(request)
        reply = self.replies[request.query]
        return reply if isinstance(reply, Ranking) else Ranking(reply)

    def explain(self, request, name) -> Explanation:
        raise AssertionError("An outside retriever is never asked twice")


def gold_query(text, *primary, **fields):
    return GoldQuery(text, text, primary, **fields)


def scripted_report(pairs, **options):
    """A report from (gold query, reply) pairs."""
    retriever = Scripted({query.query: reply for query, reply in pairs})
    return evaluate(retriever, GoldSet([query for query, _ in pairs]), **options)


def report_with_hits(hits, **options):
    """One query for each flag, which finds its tool or does not."""
    pairs = [(gold_query(f"q{n}", "right"), ["right" if hit else "wrong"]) for n, hit in enumerate(hits)]
    return scripted_report(pairs, **options)


def write_files(folder, tools=TOOLS, queries=QUERIES):
    """The flags that name a catalog and a gold file in the folder."""
    (folder / "tools.json").write_text(json.dumps(tools))
    (folder / "gold.json").write_text(json.dumps(queries))
    return ["--catalog", folder / "tools.json", "--gold", folder / "gold.json"]
