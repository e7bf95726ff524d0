"""Task results and run stores for tests. Every secret here is made up."""

import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from sotu_tui.feedback.exchange import read_file, store_file
from sotu_tui.feedback.label_files import parse_field_map
from sotu_tui.feedback.ratings import Rule
from sotu_tui.runs.results import CheckedClaim, Source, TaskResult
from sotu_tui.runs.settings import TraceSettings
from sotu_tui.runs.store import RunStore

NOW = datetime(2026, 6, 1, 12, tzinfo=UTC)
RESUME = (
    "Built nightly data pipelines in Python for a fictitious retailer. Kept the sales dashboards "
    "running through two migrations. Taught SQL to new analysts every quarter of the year."
)


def claim(text, verdict="supported", *, quote="", reason="", refs=("input:resume",), field="skills"):
    return CheckedClaim(field, text, tuple(refs), quote, verdict, reason)


def result(run_id="run-1", *, days_old=0, now=NOW, resume=RESUME, **changes):
    base = TaskResult(
        run_id=run_id,
        created_at=(now - timedelta(days=days_old)).isoformat(),
        task_id="resume_extraction",
        prompt_id="resume_extraction",
        prompt_version="1",
        scenario="A",
        provider_requested="local",
        provider_used="local",
        model_requested=None,
        model_used="rules",
        fallback_used=False,
        schema_valid=True,
        error_type=None,
        error=None,
        attempts=(),
        context_sent=False,
        latency_ms=1.5,
        input_tokens=40,
        output_tokens=10,
        tokens_estimated=True,
        confidence=0.7,
        input={"resume_text": resume},
        output={"skills": ["Python"]},
        claims=(claim("Python"),),
        sources=(Source("input:resume", resume),),
        metrics={"evidence_precision": 1.0},
    )
    return replace(base, **changes)


def store_in(folder, *, now=NOW, **settings):
    return RunStore(folder / "data" / "runs.sqlite3", TraceSettings(**settings), clock=lambda: now)


def import_file(book, path, *, fields=(), rules=(), with_text=False):
    file = read_file(path, parse_field_map(fields), list(map(Rule.parse, rules)))
    return store_file(book, file, with_text=with_text)


def bytes_under(folder):
    return b"\n".join(path.read_bytes() for path in sorted(folder.rglob("*")) if path.is_file())


def write_memory(folder, *ratings):
    """A workspace with one project, rated useful for "data pipelines" unless other ratings are given."""
    (folder / "sotu.toml").write_text('[files]\nmemory = "memory.jsonl"\n')
    project = {"id": "etl", "kind": "project", "title": "ETL", "content": "Nightly loads into the warehouse"}
    feedback = [
        {"id": f"rating-{n}", "kind": "feedback", "title": "Rated", "content": f"Query: {query}"}
        | {"source_id": "etl", "tags": [f"evidence_{rating}"]}
        for n, (rating, query) in enumerate(ratings or [("useful", "data pipelines")])
    ]
    path = folder / "memory.jsonl"
    path.write_text("".join(json.dumps(item | {"source": "test"}) + "\n" for item in [project, *feedback]))
    return path
