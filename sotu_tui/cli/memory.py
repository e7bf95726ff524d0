"""`sotu memory`: search and evaluate a memory, and the list of its other commands."""

from typing import TYPE_CHECKING, Annotated

import typer

from sotu_tui.cli import eval as evaluation
from sotu_tui.cli import memory_career, memory_items
from sotu_tui.cli.memory_options import (
    KindsOption,
    SourcesOption,
    TagsOption,
    WhereOption,
    filters_of,
    text_argument,
)
from sotu_tui.cli.options import JsonOption, open_sources, source_flags
from sotu_tui.cli.output import print_json, progress, warn
from sotu_tui.operations.evaluation_options import EvaluationOptions
from sotu_tui.retrievers.rankers import MemoryRankerName
from sotu_tui.subjects import Subject

if TYPE_CHECKING:
    from sotu_tui.workspace.workspace import Sources

app = typer.Typer(name="memory", help="Search, edit and evaluate an agent's memory.", no_args_is_help=True)

RankerOption = Annotated[
    MemoryRankerName | None, typer.Option("--ranker", help="The built-in ranker to use.")
]


@source_flags("memory", "retriever", "trust", about=Subject.MEMORY, ranker=RankerOption)
def search(
    sources: "Sources",
    query: Annotated[
        str, typer.Argument(help="A question, words or a whole document; - reads standard input.")
    ],
    k: Annotated[
        int | None, typer.Option("--k", metavar="N", min=1, help="How many items to return.")
    ] = None,
    why: Annotated[
        str | None, typer.Option(metavar="ID", help="Explain this item's rank, or its absence.")
    ] = None,
    kind: KindsOption = None,
    tag: TagsOption = None,
    source: SourcesOption = None,
    where: WhereOption = None,
    as_json: JsonOption = False,
) -> None:
    """Search the memory, and explain each result's score."""
    from sotu_tui.cli.memory_text import print_findings
    from sotu_tui.operations.memory_search import search_memory
    from sotu_tui.workspace.assembly import capabilities, open_retriever
    from sotu_tui.workspace.memory import open_workspace_memory

    query = text_argument(query)
    opened = open_sources(sources)
    if why and capabilities(opened, Subject.MEMORY).explain:
        open_workspace_memory(opened, must_exist=True).require(why)
    filters = filters_of(kind, tag, source, where)
    if opened.memory_path and opened.memory_path.exists() and (kind or tag or source or where):
        for warning in filters.unknown_values(open_workspace_memory(opened).items):
            warn(warning)
    with open_retriever(opened, Subject.MEMORY, calibrated=False) as system, progress("Searching") as advance:
        asked = [why] if why else []
        k = k or opened.settings.memory.k
        findings = search_memory(opened, system, query, k, filters, why=asked, progress=advance)
    if as_json:
        print_json(findings.to_dict())
    else:
        print_findings(findings)


@source_flags(
    "memory", "gold", "queries", "retriever", "run", "out", "trust", about=Subject.MEMORY, ranker=RankerOption
)
def evaluate(
    sources: "Sources",
    k: evaluation.SweepOption = None,
    focus_k: evaluation.FocusOption = None,
    gate: evaluation.GateOption = None,
    baseline: evaluation.BaselineOption = None,
    junit: evaluation.JUnitOption = None,
    markdown: evaluation.MarkdownOption = None,
    save_baseline: evaluation.SaveBaselineOption = None,
    per_k: evaluation.PerKOption = False,
    fresh: evaluation.FreshOption = False,
    as_json: JsonOption = False,
) -> None:
    """Measure retrieval on gold queries, as `sotu eval` does."""
    options = EvaluationOptions(
        k=evaluation.parse_sweep(k),
        focus_k=focus_k,
        gates=gate or (),
        baseline=baseline,
        junit=junit,
        markdown=markdown,
        save_baseline=save_baseline,
        per_k=per_k,
        fresh=fresh,
    )
    evaluation.run_and_print(open_sources(sources), options, as_json=as_json)


# In the order that help lists them.
app.command("search")(search)
app.command("eval")(evaluate)
app.command("analyze")(memory_career.analyze)
app.command("list")(memory_items.list_items)
app.command("add")(memory_items.add)
app.command("edit")(memory_items.edit)
app.command("confirm")(memory_items.confirm)
app.command("delete")(memory_items.delete)
app.command("feedback")(memory_items.feedback)
app.command("ingest")(memory_career.ingest)
app.command("profile")(memory_career.profile)
app.command("export")(memory_items.export_items)
app.command("import")(memory_items.import_file)
