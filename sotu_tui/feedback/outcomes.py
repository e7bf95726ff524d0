"""Sets ratings beside what the tracker says happened next. It only reads: no profile or weight changes."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import orjson

from sotu_tui.feedback.history import spelled
from sotu_tui.feedback.labels import RATINGS
from sotu_tui.feedback.summary import Rate
from sotu_tui.memory.items import OUTCOMES, MemoryItem
from sotu_tui.runs.database import Database
from sotu_tui.runs.tracing import subject_hash

ASSOCIATION_ONLY = "This does not show a cause: people apply where they already expect to do well."
NOTHING_LINKED = "No rated run shares a job (its source_ref, id or address) with a tracker event."
HEADINGS = ("Run rated", "Interview or offer", "Jobs by outcome")
_PROGRESS = frozenset({"interview", "offer"})

_RATED_SUBJECTS = """
SELECT rating, json_extract(record, '$.subject_hashes') FROM labels JOIN runs ON runs.run_id = target
WHERE status != 'deleted' AND NOT superseded AND rating IS NOT NULL
    AND (:task IS NULL OR labels.task_id = :task) AND (:provider IS NULL OR provider = :provider)"""


@dataclass(frozen=True, slots=True)
class OutcomeRow:
    rating: str
    jobs: int
    outcomes: dict[str, int]
    interview_or_offer: Rate

    def cells(self) -> list[str]:
        outcomes = ", ".join(f"{name} {count:,}" for name, count in self.outcomes.items())
        return [spelled(self.rating), self.interview_or_offer.describe(), outcomes]


def associate(
    database: Database, items: Iterable[MemoryItem], *, task: str | None = None, provider: str | None = None
) -> list[OutcomeRow]:
    """A job counts once for each rating, however many runs and labels it had."""
    job_of, outcomes_of = _tracked_jobs(list(items))
    jobs_by_rating = defaultdict[str, set[str]](set)
    if job_of:
        with database.reading() as connection:
            for rating, hashes in connection.execute(_RATED_SUBJECTS, {"task": task, "provider": provider}):
                jobs_by_rating[rating].update(job_of[one] for one in orjson.loads(hashes) if one in job_of)
    return [
        _row(rating, [outcomes_of[job] for job in jobs_by_rating[rating]])
        for rating in RATINGS
        if jobs_by_rating[rating]
    ]


def _tracked_jobs(items: list[MemoryItem]) -> tuple[dict[str, str], dict[str, set[str]]]:
    """Each tracked job by the hash of every name that it goes by, and its outcomes."""
    opportunities = {name: item for item in items if item.kind == "opportunity" for name in _names(item)}
    job_of: dict[str, str] = {}
    outcomes_of = defaultdict[str, set[str]](set)
    for event in items:
        if event.kind != "tracker_event" or not (outcomes := event.folded_tags & OUTCOMES.keys()):
            continue
        names = _names(event)
        opportunity = next((opportunities[name] for name in names if name in opportunities), None)
        hashes = [subject_hash(name) for name in (*names, *(_names(opportunity) if opportunity else ()))]
        job = next((job_of[one] for one in hashes if one in job_of), event.id)
        job_of |= dict.fromkeys(hashes, job)
        outcomes_of[job] |= outcomes
    return job_of, outcomes_of


def _names(item: MemoryItem) -> list[str]:
    return [name for name in (item.id, item.source_id, *item.source_refs) if name]


def _row(rating: str, jobs: list[set[str]]) -> OutcomeRow:
    counts = {name: sum(name in outcomes for outcomes in jobs) for name in OUTCOMES}
    progressed = sum(not _PROGRESS.isdisjoint(outcomes) for outcomes in jobs)
    return OutcomeRow(
        rating, len(jobs), {k: n for k, n in counts.items() if n}, Rate.of(progressed, len(jobs))
    )
