"""Fills the demo's store: runs from the real runner, and the model-written labels that go with them.

A few of those labels are wrong on purpose, to give the second look something to find.
"""

from datetime import timedelta
from functools import partial

from sotu_tui.basics import Progress
from sotu_tui.career.tasks.demo import demo_runs
from sotu_tui.career.tasks.registry import career_tasks
from sotu_tui.feedback import cells
from sotu_tui.feedback.book import LabelBook
from sotu_tui.feedback.labels import DECISIONS, RATINGS, Label
from sotu_tui.files.bundled import bundled_path
from sotu_tui.files.decoding import read_text
from sotu_tui.files.tables import parse_table
from sotu_tui.memory.store import MemoryStore
from sotu_tui.runs.records import RunRecord
from sotu_tui.runs.results import TaskResult
from sotu_tui.runs.store import RunStore
from sotu_tui.runs.texts import Texts, save_texts
from sotu_tui.runs.tracing import trace
from sotu_tui.tasks.inputs import check_input
from sotu_tui.tasks.runner import Conditions, run_task

_LABELS = "fixtures/demo-labels.csv"


def fill_runs(store: RunStore, mark: str, labelled_mark: str, progress: Progress | None = None) -> None:
    """Once only, which the mark records. The data is fictitious, so its texts are stored whole.

    A demo that an earlier version filled gains the texts, and what the user purged from it stays gone.
    """
    results = [*_tracked_job_results(store), *demo_runs(store.clock())]
    runs, texts = {}, []
    for done, result in enumerate(results):
        if progress:
            progress(done, len(results))
        run = runs[_key(result)] = trace(result, store.settings, is_fictitious=True)
        texts.append((run.run_id, run.created_at, _texts(result)))
    book = LabelBook(store)
    with store.database.writing():
        if store.database.has_mark(mark):
            return
        if store.database.has_mark(labelled_mark):
            present = {(run.run_id, run.input_hash) for run in store.newest()}
            kept = {run.run_id: run for run in runs.values() if (run.run_id, run.input_hash) in present}
            store.refresh(kept.values())
            texts = [one for one in texts if one[0] in kept]
        else:
            store.add(runs.values())
            book.insert(_labels(runs), "model-labelled")
        save_texts(store.database, texts, book.now())
        store.database.set_mark(labelled_mark)
        store.database.set_mark(mark)


def _texts(result: TaskResult) -> Texts:
    context = [
        {"id": source.ref, "text": source.text} for source in result.sources if source.origin != "input"
    ]
    given = {name: value for name, value in result.input.items() if name != "source_ref"}
    return Texts.of({"input": given, "retrieved": context, "output": result.output})


def _tracked_job_results(store: RunStore) -> list[TaskResult]:
    """The demo's résumé against each job in its tracker, so that ratings can be set beside outcomes."""
    task, resume = career_tasks().get("match_explanation"), read_text(bundled_path("fixtures/resume.md"))
    memory = MemoryStore(bundled_path("fixtures/career-memory.jsonl"))
    tracked = {item.source_id for item in memory.searchable if item.kind == "tracker_event"}
    yesterday = store.clock() - timedelta(days=1)
    results = []
    for job in (item for item in memory.searchable if item.id in tracked):
        given = {"resume_text": resume, "job_text": f"{job.title}\n{job.content}", "source_ref": job.id}
        conditions = Conditions(clock=lambda: yesterday, new_id=partial(str, f"demo-{job.id}"))
        results.append(run_task(task, check_input(task, given), conditions=conditions))
    return results


def _key(result: TaskResult) -> tuple[str, ...]:
    return result.input["source_ref"].removeprefix("fixture://"), result.scenario, result.provider_requested


def _labels(runs: dict[tuple[str, ...], RunRecord]) -> list[Label]:
    rows = [row.cells for row in parse_table(read_text(bundled_path(_LABELS)), {}, ["case"]).rows]
    return [
        Label(
            feedback_id=f"demo-label-{number:03}",
            run_id=run.run_id,
            task_id=run.task_id,
            created_at=run.created_at,
            rating=cells.choice(row["rating"], RATINGS),
            decision=cells.choice(row["decision"], DECISIONS),
            edited=row["decision"] == "edited",
            comment=row["comment"],
            status="pending",
            source="model-labelled",
            provider=run.provider_used,
            run_unsupported_claims=run.unsupported_claims or 0,
        )
        for number, row in enumerate(rows, start=1)
        if (run := runs.get((row["case"], row["scenario"], row["provider"])))
    ]
