"""`sotu tune`: search for weights and examples, and print their effect on held-out queries."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated

import typer

from sotu_tui.cli.fix import KOption, applied_note, print_parts
from sotu_tui.cli.options import JsonOption, open_sources, source_flags
from sotu_tui.cli.output import print_json, progress, say, table

if TYPE_CHECKING:
    from sotu_tui.operations.fixing.tune import Tuned
    from sotu_tui.workspace.workspace import Sources

app = typer.Typer()

_TOOLS_LISTED = 8


@app.command("tune")
@source_flags("report", "subject", "catalog", "gold", "examples", "memory", "ranker", "retriever", "trust")
def tune_command(
    sources: "Sources",
    apply: Annotated[bool, typer.Option("--apply", help="Accept the proposed edits, as one step.")] = False,
    k: KOption = None,
    as_json: JsonOption = False,
) -> None:
    """Search weights and examples on the tuning part of gold; print the held-out effect."""
    from sotu_tui.operations.fixing.opening import open_whatif
    from sotu_tui.operations.fixing.tune import tune
    from sotu_tui.workspace.overlay import accept

    opened = open_sources(sources)
    whatif = open_whatif(opened, k, follows_report=False)
    with progress("Tuning") as advance:
        tuned = tune(whatif, seed=opened.settings.evaluation.seed, progress=advance)
    is_applied = apply and bool(tuned.edits)
    if is_applied:
        accept(opened, tuned.edits)
    if as_json:
        print_json(tuned.to_dict() | {"applied": is_applied})
        return
    _print_tuned(tuned)
    if tuned.edits:
        say(
            applied_note(opened)
            if apply
            else "Nothing has changed. --json lists every edit; --apply accepts them."
        )


def _print_tuned(tuned: "Tuned") -> None:
    from sotu_tui.operations.fixing.edits import describe

    if tuned.edits:
        say(
            f"Proposed from {tuned.effect.tuning.queries:,} tuning queries: {describe(tuned.edits)}",
            style="bold",
        )
    weights = [
        (edit.target, f"{tuned.weights_before[edit.target]:g}", f"{edit.value:g}")
        for edit in tuned.edits
        if edit.kind == "weight"
    ]
    if weights:
        table(["Weight", "Now", "Proposed"], weights)
        say()
    counts = Counter(edit.target for edit in tuned.edits if edit.kind == "example")
    if counts:
        table(["Tool", "New examples"], counts.most_common(_TOOLS_LISTED))
        say(f"… and {len(counts) - _TOOLS_LISTED:,} more tools\n" if len(counts) > _TOOLS_LISTED else "")
    print_parts(tuned.effect)
    say()
    say(tuned.conclusion, style="bold")
