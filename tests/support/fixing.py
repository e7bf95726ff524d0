"""A small workspace whose failures have known causes and known fixes."""

import json
from itertools import count

from sotu_tui.evaluation.gold import GoldQuery
from sotu_tui.evaluation.split import is_held_out
from sotu_tui.operations.evaluating import run_evaluation
from sotu_tui.subjects import Subject
from sotu_tui.workspace.locate import open_workspace
from sotu_tui.workspace.workspace import Sources

TOOLS = [
    {"name": "refund_invoice", "description": "Pay an invoice back.", "side_effect": "write"},
    {"name": "list_customers", "description": "Every customer, with a reimburse limit."},
    {"name": "get_stock", "description": "Stock on hand."},
    {"name": "send_email", "description": "Send a message."},
]


def worded(text, *, held_out):
    """The text with commas after it, which match nothing, that put it in the wanted part."""
    return next(q for n in count() if is_held_out(GoldQuery("", q := f"{text}{',' * n}")) == held_out)


def row(case_id, text, tool, *, held_out=False, **fields):
    return {
        "id": case_id,
        "query": worded(text, held_out=held_out),
        "primary_expected_tools": [tool],
        **fields,
    }


# At K=1 the alias "reimburse" for refund_invoice fixes r1, r2 and r3, and breaks c1.
GOLD = [
    row("r1", "reimburse Dana", "refund_invoice", category="sales"),
    row("r2", "reimburse the hotel", "refund_invoice", category="sales"),
    row("r3", "reimburse zebrafish", "refund_invoice", held_out=True, category="sales"),
    row("c1", "reimburse caps", "list_customers"),
    row("s1", "shelf count [/bold] \x1b[31m", "get_stock", category="stock"),
    row("e1", "send a message", "send_email"),
    row("e2", "email Dana", "send_email", held_out=True),
    row("w1", "refund the invoice", "refund_invoice", intent="read"),
    row("u1", "stock on hand", "get_stok"),
    {"id": "n1", "query": "good morning", "no_match": True},
]
FAILURES = {"r1", "r2", "r3", "s1", "w1", "u1"}
SETTINGS = '[files]\ncatalog = "tools.json"\ngold = "gold.json"\n{files}[evaluation]\nk = [1]\n'
# A user's retriever that searches descriptions alone, and notes each catalog file that it is given.
BY_DESCRIPTION = """
import json, re
def search(query, k, catalog):
    print(catalog, file=open("given.txt", "a"))
    words = lambda text: set(re.findall("[a-z]{4,}", text.lower()))
    tools = json.load(open(catalog))["tools"]
    scores = {tool["name"]: len(words(query) & words(tool["description"])) for tool in tools}
    return [name for name in sorted(scores, key=scores.get, reverse=True) if scores[name]][:k]
"""


def make_workspace(folder, *, tools=TOOLS, gold=GOLD, files="", settings="", evaluated=True):
    (folder / "tools.json").write_text(json.dumps(tools))
    (folder / "gold.json").write_text(json.dumps(gold, indent=1))
    (folder / "sotu.toml").write_text(SETTINGS.format(files=files) + settings)
    workspace = open_workspace(Sources(workspace=folder))
    if evaluated:
        run_evaluation(workspace)
    return workspace


def make_memory_workspace(folder):
    """m1 fails at K=1, behind an item that has its word in the title."""
    items = [
        {"id": "title", "kind": "project", "title": "Kafka notes", "content": "Reading list for spring"},
        {"id": "body", "kind": "project", "title": "Payments platform", "content": "Ran a Kafka cluster"},
        {"id": "other", "kind": "project", "title": "Garden", "content": "Grew tomatoes in pots"},
    ]
    (folder / "memory.jsonl").write_text(
        "".join(json.dumps(item | {"source": "test"}) + "\n" for item in items)
    )
    gold = [{"id": "m1", "query": worded("kafka", held_out=False), "expected_memory_ids": ["body"]}]
    (folder / "memory-gold.json").write_text(json.dumps(gold))
    files = 'memory = "memory.jsonl"\nmemory_gold = "memory-gold.json"\n'
    workspace = make_workspace(folder, files=files, settings="[memory.weights]\ntitle = 1.5\n")
    run_evaluation(workspace, Subject.MEMORY)
    return workspace


def make_crowded_workspace(folder):
    """Under core-first, the core tool takes the only slot."""
    tools = [*TOOLS, {"name": "overview", "description": "A summary.", "is_core": True}]
    make_workspace(folder, tools=tools, gold=[GOLD[5], GOLD[6]], evaluated=False)
    run_evaluation(open_workspace(Sources(workspace=folder, ranker="core-first")))


def write_foreign_report(folder):
    failure = {"id": "f1", "query": worded("reimburse Dana", held_out=False), "expected": ["refund_invoice"]}
    failure |= {"returned_top": ["their_tool"], "reason": "alias_gap:refund_invoice", "top_score": 3}
    path = folder / "theirs.json"
    path.write_text(
        json.dumps({"by_k": {"1": {"recall": 0.5}}, "failure_count_at_1": 3, "failures_at_1": [failure]})
    )
    return path


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
