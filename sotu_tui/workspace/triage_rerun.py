"""Evaluating again from a list of failures, so that the new list answers the same question."""

from sotu_tui.evaluation.outcomes import Progress
from sotu_tui.evaluation.report import Report
from sotu_tui.workspace.evaluating import run_evaluation
from sotu_tui.workspace.evaluation_options import EvaluationOptions
from sotu_tui.workspace.workspace import Subject, Workspace


def rerun(
    workspace: Workspace, subject: Subject, last: Report | None, progress: Progress | None = None
) -> Report:
    """At the last report's K. Another system's report is never overwritten: the new one stays unsaved."""
    if last is None:
        return run_evaluation(workspace, subject, progress=progress)
    has_own_sweep = workspace.root is None and not last.is_foreign
    options = EvaluationOptions(
        k=last.ks if has_own_sweep else None,
        focus_k=last.focus_k,
        experiments=("typo",)
        if not last.is_foreign and (last.sections.get("experiments") or {}).get("typo")
        else (),
        save=not last.is_foreign and last.path is not None,
    )
    return run_evaluation(workspace, subject, options, progress=progress)
