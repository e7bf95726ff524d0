"""Calibrating a workspace's confidence: measured first, and saved only when the user says so."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from msgspec import to_builtins

from sotu_tui.basics import Progress
from sotu_tui.errors import InputError
from sotu_tui.evaluation.calibration import MIN_QUERIES, Calibrator
from sotu_tui.evaluation.outcomes import run_queries
from sotu_tui.evaluation.split import catalog_texts, leaked_ids
from sotu_tui.files.documents import dump_json
from sotu_tui.files.roles import Role
from sotu_tui.files.writing import write_atomic
from sotu_tui.operations.evaluating import record_inputs, resumable
from sotu_tui.subjects import Subject
from sotu_tui.workspace import assembly
from sotu_tui.workspace.settings import with_value
from sotu_tui.workspace.workspace import Workspace


@dataclass(frozen=True, slots=True)
class CalibrationRun:
    subject: Subject
    retriever: str
    calibrator: Calibrator
    queries: int
    no_match_queries: int
    leaked_left_out: int

    def to_dict(self, threshold: float) -> dict[str, Any]:
        return {
            "subject": self.subject,
            "retriever": self.retriever,
            "queries": self.queries,
            "no_match_queries": self.no_match_queries,
            "leaked_left_out": self.leaked_left_out,
            **to_builtins(self.calibrator.summary()),
            **self.calibrator.effect_of(threshold),
        }


def run_calibration(
    workspace: Workspace, subject: Subject = Subject.TOOLS, *, progress: Progress | None = None
) -> CalibrationRun:
    """Rank the gold queries and cross-validate. Nothing is saved."""
    gold = assembly.open_gold(workspace, subject)
    if not any(query.query for query in gold):
        raise InputError("TREC qrels hold no query text to rank", path=gold.path, mend="Name gold queries")
    reads_catalog = bool(assembly.edit_kinds(workspace, subject))
    catalog = assembly.catalog_of(workspace, subject) if reads_catalog else None
    # A query that is in the catalog scores as no new one will, and would teach overconfidence.
    leaked = leaked_ids(gold, () if catalog is None else catalog_texts(catalog))
    queries = [query for query in gold if query.id not in leaked]
    if len(queries) < MIN_QUERIES:
        unseen = " that are not in the catalog" if leaked else ""
        problem = (
            f"Calibration needs at least {MIN_QUERIES} gold queries{unseen}, and there are {len(queries)}"
        )
        raise InputError(problem, path=gold.path, mend="Add more, some of them no-match")
    # An emptied offer has no scores to learn from.
    keeping = replace(
        workspace, settings=with_value(workspace.settings, "discovery.low_confidence_offer", "keep")
    )
    k = max(workspace.settings.evaluation.focus, 2)
    with (
        assembly.open_retriever(keeping, subject, calibrated=False) as retriever,
        resumable(workspace, subject, record_inputs(workspace, subject)) as checkpoint,
    ):
        retriever.prepare(progress)
        outcomes = run_queries(
            retriever, [q for q in queries if q.is_answered], [k], progress=progress, checkpoint=checkpoint
        )
    answered = [outcome for outcome in outcomes if outcome.error is None]
    if failure := next((outcome.error for outcome in outcomes if outcome.error is not None), None):
        problem = (
            f"The call failed for {len(outcomes) - len(answered):,} of {len(outcomes):,} queries: {failure}"
        )
        if len(answered) < MIN_QUERIES:
            raise InputError(problem, mend="Fix the retriever, and run again")
        workspace.notify(f"{problem.rstrip('.')}. They are left out.")
    no_match = sum(outcome.query.no_match for outcome in answered)
    return CalibrationRun(
        subject, retriever.label, Calibrator(answered, k), len(answered), no_match, len(leaked)
    )


def save_calibration(workspace: Workspace, run: CalibrationRun, threshold: float) -> Path:
    """From now on this retriever's offers have a confidence, and are flagged under the threshold."""
    if not 0 <= threshold <= 1:
        raise InputError(f"A threshold is a confidence from 0 to 1, not {threshold:g}")
    path = assembly.calibration_path(workspace, run.subject)
    workspace.before_write(path)
    fitted = run.calibrator.fit(threshold=threshold, retriever=run.retriever)
    write_atomic(path, dump_json(fitted.to_dict()), Role.CALIBRATION, private=run.subject.is_private)
    return path
