"""Small memory files for tests."""

import json
from datetime import UTC, datetime

from sotu_tui.career.memory import CareerMemory
from sotu_tui.memory.settings import MemorySettings

NOW = datetime(2026, 6, 1, tzinfo=UTC)
SOTUHIRE_FIELDS = {
    *("id", "kind", "title", "content", "source", "source_id", "source_refs", "deduplication_reason"),
    *("confidence", "tags", "created_at", "updated_at"),
}


def record(identifier, content, kind="project", title="", **more):
    return {"id": identifier, "kind": kind, "title": title, "content": content, "source": "test", **more}


def write_memory(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(one, ensure_ascii=False) + "\n" for one in records), encoding="utf-8")
    return path


def read_records(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def memory_of(folder, *records, **settings):
    path = write_memory(folder / "career-memory.jsonl", *records)
    return CareerMemory(path, MemorySettings(**settings), clock=lambda: NOW)


def ids(evidence):
    return [found.memory_id for found in evidence]
