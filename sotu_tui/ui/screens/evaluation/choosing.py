"""The Evaluation screen's dialogs."""

from collections.abc import Callable
from pathlib import Path

from sotu_tui.errors import InputError
from sotu_tui.evaluation.metric_names import percent
from sotu_tui.operations.calibrating import CalibrationRun, run_calibration, save_calibration
from sotu_tui.subjects import Subject
from sotu_tui.ui.dialogs import Choice, Confirm, Pick, Prompt
from sotu_tui.ui.pane import Pane
from sotu_tui.ui.paths import typed_path
from sotu_tui.workspace.reports import baselines, describe_baseline


def ask_for_baseline(pane: Pane, subject: Subject, on_pick: Callable[[Path], None]) -> None:
    def picked(path: Path | None) -> None:
        if path:
            on_pick(path)
        else:
            pane.ask(
                Prompt("Compare with the report in", lambda typed: on_pick(typed_path(typed)), paths=True)
            )

    choices: list[Choice[Path | None]] = [
        Choice(path, describe_baseline(path)) for path in baselines(pane.workspace, subject)
    ]
    pane.ask(Pick("Compare with", [*choices, Choice(None, "another file…")], picked))


def ask_for_threshold(pane: Pane, subject: Subject) -> None:
    def answered(typed: str) -> None:
        try:
            threshold = float(typed.replace(",", "."))
        except ValueError:
            threshold = -1
        if not 0 <= threshold <= 1:
            raise InputError("A threshold is a confidence from 0 to 1", mend="Try 0.2")
        offer_calibration(pane, subject, threshold)

    pane.ask(Prompt("Threshold", answered, hint="An offer under this confidence is flagged low-confidence."))


def offer_calibration(pane: Pane, subject: Subject, threshold: float) -> None:
    """Measure the threshold on today's files, and save it only if the user agrees."""
    workspace = pane.workspace

    def save(run: CalibrationRun) -> None:
        pane.write("the calibration", lambda: save_calibration(workspace, run, threshold), saved)

    def saved(_: object) -> None:
        pane.say(f"Calibrated. Offers now have a confidence, and are flagged under {threshold:g}.")
        pane.files_changed()

    def confirm(run: CalibrationRun) -> None:
        effect = run.calibrator.effect_of(threshold)
        caught, wrongly = effect["no_match_caught"], percent(effect["real_flagged"])
        catches = "" if caught is None else f"{percent(caught)} of no-match queries and "
        measured = f"Cross-validated on {run.queries:,} queries, it flags {catches}{wrongly} of real ones."
        pane.ask(Confirm(f"Use a confidence threshold of {threshold:g}?", [measured], lambda: save(run)))

    pane.work(
        "calibrate",
        lambda progress: run_calibration(workspace, subject, progress=progress),
        confirm,
        label="Calibrating",
    )
