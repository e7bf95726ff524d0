"""`sotu memory`: search, evaluate and analyse. The commands that change it are in `memory_items`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sotu_tui.cli import eval as evaluation
from sotu_tui.cli import memory_items
from sotu_tui.cli.memory_items import KindsOption, SourcesOption, TagsOption
from sotu_tui.cli.options import JsonOption, open_sources, source_flags
from sotu_tui.cli.output import print_json, progress, say, warn
from sotu_tui.errors import InputError
from sotu_tui.operations.evaluation_options import EvaluationOptions
from sotu_tui.retrievers.rankers import MemoryRankerName
from sotu_tui.subjects import Subject

if TYPE_CHECKING:
    from sotu_tui.workspace.workspace import Sources

app = typer.Typer(name="memory", help="Search, keep and evaluate a career memory.", no_args_is_help=True)

RankerOption = Annotated[
    MemoryRankerName | None, typer.Option("--ranker", help="The built-in ranker to use.")
]


@app.command()
@source_flags("memory", "retriever", "trust", about=Subject.MEMORY, ranker=RankerOption)
def search(
    sources: "Sources",
    query: Annotated[str, typer.Argument(help="Words or a whole job posting; - reads standard input.")],
    k: Annotated[int | None, typer.Option("--k", metavar="N", min=1, help="How much evidence.")] = None,
    why: Annotated[
        str | None, typer.Option(metavar="ID", help="Say where this item stands, and why.")
    ] = None,
    kind: KindsOption = None,
    tag: TagsOption = None,
    source: SourcesOption = None,
    as_json: JsonOption = False,
) -> None:
    """Retrieve evidence, each piece with its reason and its score part by part."""
    from sotu_tui.cli.memory_text import print_findings
    from sotu_tui.operations.memory_search import search_memory
    from sotu_tui.workspace.assembly import capabilities, open_retriever
    from sotu_tui.workspace.memory import open_workspace_memory

    query = memory_items.text_argument(query)
    opened = open_sources(sources)
    if why and capabilities(opened, Subject.MEMORY).explain:
        open_workspace_memory(opened, must_exist=True).require(why)
    filters = memory_items.filters_of(kind, tag, source)
    if opened.memory_path and (kind or tag or source):
        for warning in filters.unknown_values(open_workspace_memory(opened, must_exist=True).items):
            warn(warning)
    with open_retriever(opened, Subject.MEMORY, calibrated=False) as system, progress("Searching") as advance:
        asked = [why] if why else []
        k = k or opened.settings.memory.k
        findings = search_memory(opened, system, query, k, filters, why=asked, progress=advance)
    if as_json:
        print_json(findings.to_dict())
    else:
        print_findings(findings)


@app.command("eval")
@source_flags("memory", "gold", "retriever", "run", "out", "trust", about=Subject.MEMORY, ranker=RankerOption)
def evaluate(
    sources: "Sources",
    k: evaluation.SweepOption = None,
    focus_k: evaluation.FocusOption = None,
    gate: evaluation.GateOption = None,
    baseline: evaluation.BaselineOption = None,
    per_k: evaluation.PerKOption = False,
    fresh: evaluation.FreshOption = False,
    as_json: JsonOption = False,
) -> None:
    """Score retrieval on gold queries. The report is the same as that of `sotu eval`."""
    options = EvaluationOptions(
        k=evaluation.parse_sweep(k),
        focus_k=focus_k,
        gates=gate or (),
        baseline=baseline,
        per_k=per_k,
        fresh=fresh,
    )
    evaluation.run_and_print(open_sources(sources), options, as_json=as_json)


@app.command()
@source_flags("memory", "trust", about=Subject.MEMORY)
def analyze(
    sources: "Sources",
    resume: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Plain text or Markdown. Default: resume.md.")
    ] = None,
    job: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The job posting. Default: job.md.")
    ] = None,
    use_memory: Annotated[
        bool, typer.Option("--use-memory/--no-memory", help="Add retrieved evidence to the résumé's facts.")
    ] = True,
    send_context: Annotated[
        bool, typer.Option("--send-context", help="Send the provider a summary of what was retrieved.")
    ] = False,
    provider: Annotated[
        Literal["local", "openai", "gemini"] | None,
        typer.Option(case_sensitive=False, help="Have this provider explain the match as well."),
    ] = None,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="The provider's model.")] = None,
    base_url: Annotated[str | None, typer.Option(metavar="URL", help="The provider's address.")] = None,
    save: Annotated[bool, typer.Option("--save", help="Record the result in the memory.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Set a résumé against a job posting. Each match cites its evidence."""
    from sotu_tui.cli.memory_text import print_analysis
    from sotu_tui.operations.memory_analysis import (
        AnalysisRequest,
        default_document,
        run_analysis,
        save_analysis,
    )

    opened = open_sources(sources)
    resume, job = resume or default_document(opened, "resume.md"), job or default_document(opened, "job.md")
    if resume is None or job is None:
        raise InputError("An analysis needs a résumé and a job posting", mend="Give --resume FILE --job FILE")
    request = AnalysisRequest(resume, job, use_memory, send_context, provider, model, base_url)
    analysed = run_analysis(opened, request)
    saved = save_analysis(opened, request, analysed) if save else None
    if as_json:
        print_json(analysed.to_dict() | {"saved_as": saved and saved.id})
        return
    print_analysis(analysed)
    if saved:
        say(f"\nRecorded as {saved.id}. Rate it with: sotu memory feedback {saved.id} --rating yes")


app.add_typer(memory_items.app)
