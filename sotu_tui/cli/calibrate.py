"""`sotu calibrate`: learn confidence from gold queries, and pick the threshold that flags an offer."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from sotu_tui.cli.options import JsonOption, open_sources, source_flags
from sotu_tui.cli.output import print_json, progress, say, table
from sotu_tui.errors import InputError
from sotu_tui.evaluation.metric_names import figure, percent

if TYPE_CHECKING:
    from sotu_tui.workspace.workspace import Sources

app = typer.Typer()

_BAR_WIDTH = 30
_WRONG_FLAGS = 0.05  # the share of real queries that the default threshold flags


@app.command("calibrate")
@source_flags("subject", "catalog", "gold", "queries", "examples", "memory", "ranker", "retriever", "trust")
def calibrate(
    sources: "Sources",
    threshold: Annotated[
        float | None,
        typer.Option(
            metavar="0..1",
            help="Flag results below this. Default: the value that flags 5% of answerable queries.",
        ),
    ] = None,
    apply: Annotated[bool, typer.Option("--apply", help="Save the calibration and the threshold.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Learn how to flag the queries that no tool fits.

    It estimates the chance that the first result is right, and shows what each threshold would flag.
    """
    from sotu_tui.cli.report_text import short_path
    from sotu_tui.operations.calibrating import run_calibration, save_calibration

    if threshold is not None and not 0 <= threshold <= 1:
        raise InputError("This should be a confidence from 0 to 1", field="--threshold", mend="Try 0.2")
    opened = open_sources(sources)
    with progress("Calibrating") as advance:
        run = run_calibration(opened, opened.subject, progress=advance)
    chosen = run.calibrator.threshold_for(_WRONG_FLAGS) if threshold is None else threshold
    saved = save_calibration(opened, run, chosen) if apply else None
    result = run.to_dict(chosen)
    if as_json:
        print_json(result | {"applied": apply, "path": saved and str(saved)})
        return
    _print_reliability(result)
    _print_trade_off(result)
    if saved:
        say(f"Saved to {short_path(saved)}: offers under {chosen:g} are now low-confidence.")
    else:
        say(f"Nothing was saved. To use {chosen:g}, add --apply; for another, --threshold T too.")


def _print_reliability(result: dict[str, Any]) -> None:
    from sotu_tui.cli.report_text import paragraph

    paragraph(
        f"{result['queries']:,} queries ({result['no_match_queries']:,} no-match) · {result['retriever']}",
        "bold",
    )
    if result["leaked_left_out"]:
        say(f"Gold queries left out because their text is in the catalog: {result['leaked_left_out']:,}.")
    brier, constant = figure(result["brier"]), figure(result["constant_brier"])
    say(f"Cross-validated: Brier {brier} (a constant guess: {constant}), ECE {figure(result['ece'])}.\n")
    rows = [
        [
            f"{row['from']:.1f}–{row['to']:.1f}",
            f"{row['queries']:,}",
            percent(row["confidence"]),
            percent(row["accuracy"]),
            _bar(row),
        ]
        for row in result["reliability"]
        if row["queries"]
    ]
    table(["Confidence", "Queries", "Said", "Right", "█ right, │ said"], rows)
    say()


def _bar(row: dict[str, Any]) -> str:
    cells = list(("█" * round(row["accuracy"] * _BAR_WIDTH)).ljust(_BAR_WIDTH, "·"))
    cells[min(round(row["confidence"] * _BAR_WIDTH), _BAR_WIDTH - 1)] = "│"
    return "".join(cells)


def _print_trade_off(result: dict[str, Any]) -> None:
    effects = {row["threshold"]: row for row in (*result["trade_off"], result)}
    names = ("no_match_caught", "real_flagged", "success_if_emptied")
    rows = [
        [
            f"{at:.4f}",
            *(percent(effects[at][name]) for name in names),
            "◀" if at == result["threshold"] else "",
        ]
        for at in sorted(effects)
    ]
    table(["Threshold", "No-match caught", "Real queries emptied", "Success if emptied", ""], rows)
    say()
    if not result["no_match_queries"]:
        say("The gold has no no-match queries. Add some to see what a threshold catches.")
