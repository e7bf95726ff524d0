"""Which report a list of failures comes from, and evaluating again so that it answers the same question."""

from sotu_tui.evaluation.outcomes import Progress
from sotu_tui.evaluation.report import Report
from sotu_tui.workspace.evaluating import run_evaluation
from sotu_tui.workspace.evaluation_options import EvaluationOptions
from sotu_tui.workspace.triage.casebook import open_report
from sotu_tui.workspace.workspace import Subject, Workspace


def latest_report(workspace: Workspace, subject: Subject) -> Report | None:
    """The workspace's report, unless the user has named other files than those it was made from."""
    report, sources = open_report(workspace, subject), workspace.sources
    if report is None or sources.report or subject != sources.subject:
        return report
    named = {path.resolve() for path in (sources.gold, sources.examples, *sources.catalogs) if path}
    if subject == "memory" and sources.memory:
        named.add(sources.memory.resolve())
    ranks_alike = sources.ranker in (None, report.settings.get("ranker"))
    ranks_alike &= sources.retriever in (None, report.settings.get("retriever"))
    return report if ranks_alike and named <= {recorded.path for recorded in report.inputs} else None


def evaluate_unsaved(workspace: Workspace, subject: Subject, progress: Progress | None = None) -> Report:
    return run_evaluation(workspace, subject, EvaluationOptions(save=False), progress=progress)


def rerun(
    workspace: Workspace, subject: Subject, last: Report | None, progress: Progress | None = None
) -> Report:
    return run_evaluation(workspace, subject, options_like(workspace, subject, last), progress=progress)


def options_like(workspace: Workspace, subject: Subject, last: Report | None) -> EvaluationOptions:
    """At the last report's K. It replaces only a report of ours on the same files; else it stays unsaved."""
    stored = open_report(workspace, subject)
    is_replaceable = stored is None or (stored is latest_report(workspace, subject) and not stored.is_foreign)
    own = last if last and not last.is_foreign else None
    return EvaluationOptions(
        k=own.ks if own and workspace.root is None else None,
        focus_k=last.focus_k if last else None,
        experiments=("typo",) if own and (own.sections.get("experiments") or {}).get("typo") else (),
        save=is_replaceable,
    )
