"""What-if for a command: on the workspace's gold, at the K whose failures the user has been reading."""

from contextlib import suppress

from sotu_tui.errors import InputError
from sotu_tui.evaluation.gold import GoldQuery
from sotu_tui.evaluation.report import Report
from sotu_tui.operations.evaluating import record_inputs
from sotu_tui.operations.fixing.edits import require_editable
from sotu_tui.operations.fixing.whatif import WhatIf
from sotu_tui.operations.triage.casebook import open_casebook, open_report
from sotu_tui.operations.triage.recorded import as_recorded, ranked_by
from sotu_tui.retrievers.rankers import RANKERS
from sotu_tui.workspace.assembly import open_gold
from sotu_tui.workspace.workspace import Workspace


def open_whatif(
    workspace: Workspace, k: int | None = None, *, follows_report: bool, budget: int | None = None
) -> WhatIf:
    """With `follows_report`, it ranks as the workspace's latest report did, also when none is named."""
    subject, sources = workspace.subject, workspace.sources
    if sources.report and (report := open_report(workspace, subject)):
        book = open_casebook(workspace, report)
        whatif = WhatIf(book.workspace, subject, book.queries, k or report.focus_k, report, budget)
        if book.measuring_note:
            workspace.notify(book.measuring_note)
        return whatif
    report = None
    if follows_report and not sources.names_data:
        with suppress(InputError):  # a damaged report need not stop a fix
            if report := open_report(workspace, subject):
                configured = ranked_by(workspace, subject)
                workspace, k = as_recorded(workspace, report), k or report.focus_k
                if (used := ranked_by(workspace, subject)) != configured and used in RANKERS:
                    workspace.notify(
                        f"Ranking with {used}, as the latest report did; --ranker names another."
                    )
    require_editable(workspace, subject)
    gold = _recorded_gold(workspace, report) or open_gold(workspace, subject)
    return WhatIf(workspace, subject, gold, k or workspace.settings.evaluation.focus, report, budget)


def _recorded_gold(workspace: Workspace, report: Report | None) -> list[GoldQuery]:
    """A whole report of these very files has every tool query, and is far quicker to read than they are."""
    is_whole = report and report.subject.has_schemas and len(report.cases) == report.dataset.queries
    if (
        report
        and is_whole
        and not report.warnings
        and report.inputs == record_inputs(workspace, report.subject)
    ):
        return [case.gold for case in report.cases]
    return []
