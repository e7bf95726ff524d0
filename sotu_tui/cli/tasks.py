"""`sotu tasks`: list the AI tasks, run one, or benchmark them all."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sotu_tui.cli.options import JsonOption, MemoryOption, TrustOption, WorkspaceOption, open_from_options
from sotu_tui.cli.output import print_json, progress, say, table
from sotu_tui.files.visible import visible
from sotu_tui.files.wording import counted
from sotu_tui.subjects import Subject

if TYPE_CHECKING:
    from sotu_tui.runs.results import TaskResult

app = typer.Typer(name="tasks", help="Run AI tasks, with every claim checked against its source.")

ProviderOption = Annotated[
    Literal["local", "openai", "gemini"] | None,
    typer.Option(
        "--provider", case_sensitive=False, help="The provider. Default: the one in sotu.toml, or local."
    ),
]
ModelOption = Annotated[str | None, typer.Option("--model", metavar="NAME", help="The provider's model.")]
BaseUrlOption = Annotated[
    str | None, typer.Option("--base-url", metavar="URL", help="Another server, such as Ollama or llama.cpp.")
]


@app.command("list")
def list_tasks(workspace: WorkspaceOption = None, as_json: JsonOption = False) -> None:
    """List the tasks, with their inputs, context and data policy."""
    from sotu_tui.operations.tasks import open_registry

    tasks = list(open_registry(open_from_options(workspace)))
    if as_json:
        print_json({"tasks": [task.to_dict() for task in tasks]})
        return
    for task in tasks:
        inputs = ", ".join(field.name if field.required else f"[{field.name}]" for field in task.inputs)
        say(visible(f"{task.id}: {task.summary}"), style="bold")
        say(f"  input {inputs} · context {task.context_purpose} · data {task.sensitive_data}", style="dim")


@app.command()
def run(
    task: Annotated[str, typer.Argument(metavar="TASK", help="One of `sotu tasks list`.")],
    input_file: Annotated[
        Path,
        typer.Option(
            "--input", metavar="FILE", help="The task's input object, a golden case, or plain text."
        ),
    ],
    provider: ProviderOption = None,
    model: ModelOption = None,
    base_url: BaseUrlOption = None,
    scenario: Annotated[
        Literal["A", "B", "C", "D"] | None,
        typer.Option(
            "--scenario",
            case_sensitive=False,
            help="Context: a none, b profile, c also memory, d also unconfirmed items. Default: c; demo: a.",
        ),
    ] = None,
    send_context: Annotated[
        bool,
        typer.Option("--send-context", help="Let the provider see your profile and the retrieved memory."),
    ] = False,
    memory: MemoryOption = None,
    trust: TrustOption = False,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run one task, and record a redacted trace of it."""
    from sotu_tui.operations.tasks import ProviderChoice, run_in_workspace

    result = run_in_workspace(
        open_from_options(workspace, memory=memory, trust=trust, subject=Subject.MEMORY),
        task,
        input_file,
        ProviderChoice(provider, model, base_url),
        scenario=scenario,
        send_context=send_context,
    )
    if as_json:
        print_json(result.to_dict())
    else:
        show_result(result)


@app.command()
def bench(
    places: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[CASES]...", help="Golden case files or folders. Default: the built-in cases."
        ),
    ] = None,
    only: Annotated[
        list[str] | None, typer.Option("--task", metavar="NAME", help="Only this task or suite. Repeatable.")
    ] = None,
    provider: ProviderOption = None,
    model: ModelOption = None,
    base_url: BaseUrlOption = None,
    against: Annotated[
        Literal["local", "openai", "gemini"], typer.Option("--against", help="The provider to compare with.")
    ] = "local",
    judge: Annotated[
        Literal["openai", "gemini"] | None,
        typer.Option("--judge", help="Also ask a model's opinion, which is reported separately."),
    ] = None,
    record: Annotated[
        bool, typer.Option("--record", help="Keep the runs in the store, to label them.")
    ] = False,
    trust: TrustOption = False,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score a provider on labelled cases, with and without context."""
    from sotu_tui.operations.tasks import ProviderChoice, bench_workspace
    from sotu_tui.tasks.bench import tables

    opened = open_from_options(workspace, trust=trust)
    with progress("Running cases") as advance:
        report = bench_workspace(
            opened,
            ProviderChoice(provider, model, base_url),
            places=places or (),
            only=only or (),
            against=against,
            judge=judge,
            record=record,
            progress=advance,
        )
    if as_json:
        print_json(report.to_dict())
        return
    table(*tables.task_table(report), title=visible(f"Provider {report.provider} ({report.model})"))
    say()
    table(*tables.overall_table(report))
    say()
    if report.scenarios():
        table(*tables.scenario_table(report))
    for note in (tables.scenario_legend(report), *tables.closing_notes(report)):
        say(f"\n{visible(note)}")


def show_result(result: "TaskResult") -> None:
    by = f"{result.provider_used} ({result.model_used})"
    say(visible(f"{result.task_id} · {by} · scenario {result.scenario} · {result.run_id}"), style="bold")
    if result.fallback_used:
        tries = counted(len(result.attempts), "attempt")
        say(f"Fallback: {result.provider_requested} gave no usable answer in {tries} ({result.error_type}).")
    for name, value in result.output.items():
        values = value if isinstance(value, list) else [value] * bool(value)
        if values:
            say(f"\n{name.replace('_', ' ').capitalize()}", style="bold")
        for text in values:
            shown = text.replace("_", " ") if name == "missing_information" else text
            say(visible(f"  {shown}{_citation(result, name, text)}"))
    unverified = [claim for claim in result.claims if claim.verdict == "unverified"]
    if unverified:
        say(f"\nUnverified, and not counted as fact: {len(unverified)}", style="bold")
    for claim in unverified:
        say(visible(f"  {claim.field}: {claim.text}"))
        say(visible(f"    Quotes “{claim.quote.rstrip('.')}”. {claim.reason}"), style="dim")
    if unverified:
        say("  Review them with: sotu feedback list --status unlabelled", style="dim")
    struck = [claim for claim in result.claims if claim.struck]
    if struck:
        say(f"\nRemoved as unsupported: {len(struck)}", style="bold")
    for claim in struck:
        say(visible(f"  {claim.field}: {claim.text}"))
        say(visible(f"    {claim.verdict.replace('_', ' ')}. {claim.reason}"), style="dim")
    estimated = ", estimated" if result.tokens_estimated else ""
    tokens = f"{result.input_tokens:,} tokens in, {result.output_tokens:,} out{estimated}"
    say(f"\nConfidence {result.confidence:.0%} · {result.latency_ms:,.0f} ms · {tokens}", style="dim")


def _citation(result: "TaskResult", field: str, text: str) -> str:
    standing = [
        one for one in result.claims if one.field == field and not one.struck and text.endswith(one.text)
    ]
    return f"  [{', '.join(max(standing, key=lambda one: len(one.text)).evidence_refs)}]" if standing else ""
