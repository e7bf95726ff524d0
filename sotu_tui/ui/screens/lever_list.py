"""The list of what would help most, which the Failures and Evaluation screens open with one key."""

from collections.abc import Callable

from sotu_tui.basics import Progress
from sotu_tui.errors import InputError
from sotu_tui.evaluation.report import Report
from sotu_tui.operations.fixing.levers import Effort, Lever, Levers, find_levers, how_to_pull
from sotu_tui.operations.fixing.tune import Tuned
from sotu_tui.operations.triage.recorded import as_recorded
from sotu_tui.ui.dialogs import Choice, Pick
from sotu_tui.ui.model_download import when_model_is_agreed
from sotu_tui.ui.screens.report_pane import ReportPane
from sotu_tui.ui.text import fit, line


def show_levers(
    pane: ReportPane,
    report: Report,
    preview: Callable[[Tuned], object] | None = None,
    effort: Effort = "full",
) -> None:
    """`preview` shows edits, where the screen can accept them."""
    workspace = pane.workspace

    def measure(progress: Progress) -> Levers:
        if report.is_foreign or report.stale_note():
            mend = f"Press {pane.key_of('rerun', 'failures')} to evaluate first"
            raise InputError("Changes are measured against a report of today's files", mend=mend)
        return find_levers(as_recorded(workspace, report), report, effort, progress)

    def picked(lever: Lever) -> None:
        if lever.needs_download:
            when_model_is_agreed(
                pane, str(lever.value), lambda: show_levers(pane, report, preview, "download")
            )
        elif lever.tuned and preview:
            preview(lever.tuned)
        elif lever.kind == "k":
            pane.evaluate(as_recorded(workspace, report), report, focus_k=lever.value)
        elif lever.tally and lever.tally.net > 0:
            pane.say(f"To use it: {how_to_pull(lever, workspace, report)}")
        else:
            pane.say(f"{lever.change}: {lever.note or lever.verdict}")

    def show(levers: Levers) -> None:
        title = f"What would help {levers.metric} most"
        pane.ask(Pick(title, list(map(_choice, levers.ranked)), picked, hint=f"On {levers.judged_on}"))

    pane.work("levers", measure, show, label="Measuring changes")


def _choice(lever: Lever) -> Choice[Lever]:
    tally, figure = lever.tally, ("?", "muted")
    if tally and tally.queries:
        figure = (
            f"{tally.net / tally.queries:+z.3f}",
            "good" if tally.net > 0 else "bad" if tally.net else "muted",
        )
    counts = f"+{tally.fixed:,} −{tally.broken:,}" if tally else ""
    detail = " · ".join(filter(None, [counts, lever.verdict, lever.note]))
    return Choice(lever, line(fit(figure, 6, "right"), "  ", lever.change), detail)
