"""What-if for a command: on the workspace's gold, at the K whose failures the user has been reading."""

from contextlib import suppress

from sotu_tui.errors import InputError
from sotu_tui.workspace.assembly import open_gold
from sotu_tui.workspace.triage_cases import open_casebook, open_report
from sotu_tui.workspace.whatif import WhatIf
from sotu_tui.workspace.whatif_edits import require_editable
from sotu_tui.workspace.workspace import Workspace


def open_whatif(workspace: Workspace, k: int | None = None) -> WhatIf:
    subject, sources = workspace.subject, workspace.sources
    require_editable(workspace, subject)
    if sources.report and (report := open_report(workspace, subject)):
        book = open_casebook(workspace, report)
        if book.measuring_note:
            workspace.notify(book.measuring_note)
        return WhatIf(workspace, subject, book.queries, k or report.focus_k)
    if k is None and not sources.names_data:
        with suppress(InputError):  # a damaged report need not stop a fix, which reads only its K
            k = report.focus_k if (report := open_report(workspace, subject)) else None
    return WhatIf(workspace, subject, open_gold(workspace, subject), k or workspace.settings.evaluation.focus)
