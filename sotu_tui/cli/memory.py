"""`sotu memory`: search, evaluate, analyse and change a memory."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sotu_tui.cli import eval as evaluation
from sotu_tui.cli.options import JsonOption, open_sources, source_flags
from sotu_tui.cli.output import print_export, print_json, progress, say, warn
from sotu_tui.errors import InputError
from sotu_tui.files.visible import visible
from sotu_tui.operations.evaluation_options import EvaluationOptions
from sotu_tui.retrievers.rankers import MemoryRankerName
from sotu_tui.subjects import Subject

if TYPE_CHECKING:
    from sotu_tui.career.memory import CareerMemory
    from sotu_tui.memory.filters import Filters
    from sotu_tui.workspace.workspace import Sources

app = typer.Typer(name="memory", help="Search, keep and evaluate an agent's memory.", no_args_is_help=True)

KindsOption = Annotated[list[str] | None, typer.Option("--kind", metavar="KIND", help="Only these kinds.")]
TagsOption = Annotated[list[str] | None, typer.Option("--tag", metavar="TAG", help="Only with these tags.")]
SourcesOption = Annotated[
    list[str] | None, typer.Option("--source", metavar="NAME", help="Only from these sources.")
]
WhereOption = Annotated[
    list[str] | None,
    typer.Option("--where", metavar="FIELD=VALUE", help="Only with this metadata, as in user_id=alice."),
]
_Kind = typer.Option("--kind", metavar="KIND", help="Any word. A career memory takes only its own kinds.")
_Title = typer.Option("--title", metavar="TEXT", help="The item's title.")
_Content = typer.Option("--content", metavar="TEXT", help="The item's text; - reads standard input.")
_Source = typer.Option("--source", metavar="NAME", help="Where it comes from.")
_SourceId = typer.Option("--source-id", metavar="ID", help="The item or record that it is about.")
_Confidence = typer.Option("--confidence", metavar="0..1", help="How sure you are of it.")
_NewTags = Annotated[list[str] | None, typer.Option("--tag", metavar="TAG", help="Add a tag. Repeatable.")]
RankerOption = Annotated[
    MemoryRankerName | None, typer.Option("--ranker", help="The built-in ranker to use.")
]


@app.command()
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
    """Retrieve evidence, each piece with its reason and its score part by part."""
    from sotu_tui.cli.memory_text import print_findings
    from sotu_tui.operations.memory_search import search_memory
    from sotu_tui.workspace.assembly import capabilities, open_retriever
    from sotu_tui.workspace.memory import open_workspace_memory

    query = _text_argument(query)
    opened = open_sources(sources)
    if why and capabilities(opened, Subject.MEMORY).explain:
        open_workspace_memory(opened, must_exist=True).require(why)
    filters = _filters_of(kind, tag, source, where)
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


@app.command("eval")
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
    """Score retrieval on gold queries. The report is the same as that of `sotu eval`."""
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


@app.command()
@source_flags("memory", "trust", about=Subject.MEMORY)
def analyze(
    sources: "Sources",
    resume: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Text, Markdown, PDF or Word. Default: resume.md.")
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
    met: Annotated[
        list[str] | None, typer.Option(metavar="WORDS", help="You meet the requirement with these words.")
    ] = None,
    not_met: Annotated[list[str] | None, typer.Option(metavar="WORDS", help="You do not meet it.")] = None,
    remember: Annotated[
        bool, typer.Option("--remember", help="Save those answers to the memory as confirmed facts.")
    ] = False,
    save: Annotated[bool, typer.Option("--save", help="Record the result in the memory.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Compare a résumé with a job posting. Each requirement is met, missing or left to check."""
    from sotu_tui.cli.memory_text import print_analysis
    from sotu_tui.operations.memory_analysis import (
        AnalysisRequest,
        default_document,
        remember_answers,
        run_analysis,
        save_analysis,
        with_answers,
    )

    opened = open_sources(sources)
    resume, job = resume or default_document(opened, "resume.md"), job or default_document(opened, "job.md")
    if resume is None or job is None:
        raise InputError("An analysis needs a résumé and a job posting", mend="Give --resume FILE --job FILE")
    request = AnalysisRequest(resume, job, use_memory, send_context, provider, model, base_url)
    if met or not_met:
        request = with_answers(opened, request, met or (), not_met or ())
    elif remember:
        raise InputError("There is no answer to remember", mend="Give --met WORDS or --not-met WORDS")
    remembered = [item.id for item in remember_answers(opened, request)] if remember else []
    analysed = run_analysis(opened, request)
    saved = save_analysis(opened, request, analysed) if save else None
    if as_json:
        print_json(analysed.to_dict() | {"saved_as": saved and saved.id, "remembered": remembered})
        return
    print_analysis(analysed)
    if remembered:
        say(f"\nSaved your answers as {', '.join(remembered)}.")
    if saved:
        say(f"\nRecorded as {saved.id}. Rate it with: sotu memory feedback {saved.id} --rating yes")


@app.command("list")
@source_flags("memory", about=Subject.MEMORY)
def list_items(
    sources: "Sources",
    kind: KindsOption = None,
    tag: TagsOption = None,
    source: SourcesOption = None,
    where: WhereOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the items. `--tag unconfirmed` shows those that you have yet to confirm."""
    from sotu_tui.cli.memory_text import print_items

    filters = _filters_of(kind, tag, source, where)
    everything = _open(sources).items
    for warning in filters.unknown_values(everything):
        warn(warning)
    items = [item for item in everything if filters.objection(item) is None]
    if as_json:
        print_json({"items": [item.to_record() for item in items]})
    elif items:
        print_items(items)
    elif everything:
        say(f"None of the {len(everything):,} items passes the filters.")
    else:
        say("No items. Add some with 'sotu memory add' or 'sotu memory import'.")


@app.command()
@source_flags("memory", about=Subject.MEMORY)
def add(
    sources: "Sources",
    kind: Annotated[str, _Kind],
    title: Annotated[str, _Title] = "",
    content: Annotated[str, _Content] = "",
    tag: _NewTags = None,
    source: Annotated[str, _Source] = "manual",
    source_id: Annotated[str | None, _SourceId] = None,
    confidence: Annotated[float, _Confidence] = 1.0,
    meta: Annotated[
        list[str] | None, typer.Option(metavar="FIELD=VALUE", help="Its metadata, as in user_id=alice.")
    ] = None,
    url: Annotated[str | None, typer.Option("--url", metavar="URL", help="Its address.")] = None,
    company: Annotated[str | None, typer.Option(metavar="NAME", help="A job's company.")] = None,
    location: Annotated[str | None, typer.Option(metavar="CITY", help="A job's place.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Record an item, with --title or --content. In a career memory, a known job is updated instead."""
    from sotu_tui.retrievers.scope import parse_scope, scope_as_dict

    labelled = [
        f"{label}: {value}" for label, value in (("Company", company), ("Location", location)) if value
    ]
    content = "\n".join(filter(None, [*labelled, _text_argument(content)])) or url or ""
    memory = _open(sources, must_exist=False)
    known = set(memory.store.by_id)
    item = memory.add(
        kind,
        title,
        content,
        source=source,
        source_id=source_id,
        source_refs=[url] if url else [],
        tags=_split(tag),
        confidence=confidence,
        metadata=scope_as_dict(parse_scope(meta or ())),
    )
    if as_json:
        print_json(item.to_record() | {"merged": item.id in known})
    elif item.id in known:
        say(f"Merged into the known job {item.id}. {item.deduplication_reason}".strip())
    else:
        say(f"Added {item.kind} {item.id}.{_kept_where(memory, item.id)}")


@app.command()
@source_flags("memory", about=Subject.MEMORY)
def edit(
    sources: "Sources",
    memory_id: Annotated[str, typer.Argument(metavar="ID", help="The item's id, or the start of it.")],
    kind: Annotated[str | None, _Kind] = None,
    title: Annotated[str | None, _Title] = None,
    content: Annotated[str | None, _Content] = None,
    tag: _NewTags = None,
    untag: Annotated[list[str] | None, typer.Option(metavar="TAG", help="Remove a tag. Repeatable.")] = None,
    source: Annotated[str | None, _Source] = None,
    source_id: Annotated[str | None, _SourceId] = None,
    confidence: Annotated[float | None, _Confidence] = None,
    as_json: JsonOption = False,
) -> None:
    """Change an item. What you do not name stays as it is."""
    given = {
        "kind": kind,
        "title": title,
        "content": content and _text_argument(content),
        "source": source,
        "source_id": source_id,
        "confidence": confidence,
    }
    changes = {name: value for name, value in given.items() if value is not None}
    if not (changes or tag or untag):
        raise InputError("Nothing to change", mend="Give --title, --content, --tag or another field")
    memory, removed = _open(sources), {name.casefold() for name in _split(untag)}
    with memory.store.changing():
        tags = [
            name for name in (*memory.require(memory_id).tags, *_split(tag)) if name.casefold() not in removed
        ]
        item = memory.edit(memory_id, **changes, tags=tags)
    _report(item.to_record(), f"Changed {item.id}.{_kept_where(memory, item.id)}", as_json)


@app.command()
@source_flags("memory", about=Subject.MEMORY)
def confirm(
    sources: "Sources",
    memory_ids: Annotated[
        list[str] | None, typer.Argument(metavar="ID...", help="The items to confirm.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every unconfirmed item.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Let unconfirmed items count as facts."""
    if bool(memory_ids) == everything:
        raise InputError("Name the items, or give --all", mend="See 'sotu memory list --tag unconfirmed'")
    memory = _open(sources)
    confirmed = [item.id for item in memory.confirm(*(memory_ids or [item.id for item in memory.items]))]
    _report({"confirmed": confirmed}, f"Confirmed {len(confirmed)}.", as_json)


@app.command()
@source_flags("memory", about=Subject.MEMORY)
def delete(
    sources: "Sources",
    memory_ids: Annotated[list[str], typer.Argument(metavar="ID...", help="The items to delete.")],
    as_json: JsonOption = False,
) -> None:
    """Delete items, with their ratings."""
    memory = _open(sources)
    deleted = [item.id for item in memory.delete(*memory_ids)]
    said = f"Deleted {', '.join(deleted)}."
    if any(map(memory.store.is_beside, deleted)):
        warn(f"{memory.path.name} is another system's, and still holds the text. Delete it there too.")
        said = f"Hid {', '.join(deleted)}.{_kept_where(memory, *deleted)}"
    _report({"deleted": deleted}, said, as_json)


@app.command()
@source_flags("memory", about=Subject.MEMORY)
def feedback(
    sources: "Sources",
    memory_id: Annotated[str, typer.Argument(metavar="ID", help="The item's id, or the start of it.")],
    useful: Annotated[bool | None, typer.Option("--useful/--not-useful", help="Rate it as evidence.")] = None,
    query: Annotated[str, typer.Option(metavar="TEXT", help="The query that it was evidence for.")] = "",
    rating: Annotated[
        Literal["yes", "partial", "no"] | None, typer.Option(help="Was this analysis's recommendation right?")
    ] = None,
    comment: Annotated[str, typer.Option(metavar="TEXT", help="Why, for --rating.")] = "",
    as_json: JsonOption = False,
) -> None:
    """Mark evidence useful or not, or rate a recommendation."""
    if (useful is None) == (rating is None):
        raise InputError(
            "Give one of --useful, --not-useful and --rating",
            mend="Use --useful, --not-useful or --rating yes|partial|no",
        )
    if query if rating else comment:
        raise InputError("--query goes with --useful or --not-useful, and --comment with --rating")
    memory = _open(sources)
    memory_id = memory.require(memory_id).id
    if rating:
        title = f"Feedback on: {memory.require(memory_id).title}"
        item = memory.add("feedback", title, comment, source_id=memory_id, tags=[rating])
        _report(item.to_record(), f"Recorded as {item.id}.", as_json)
    else:
        given = memory.give_feedback(memory_id, bool(useful), query)
        said = f"Marked {memory_id} {'useful' if useful else 'not useful'}.{_kept_where(memory, given.id)}"
        said += f" Undo: sotu memory delete {given.id}"
        _report(given.to_dict(), said, as_json)


@app.command()
@source_flags("memory", about=Subject.MEMORY)
def ingest(
    sources: "Sources",
    resume: Annotated[Path, typer.Argument(metavar="FILE", help="A résumé: plain text or Markdown.")],
    as_json: JsonOption = False,
) -> None:
    """Turn a résumé, in Portuguese or English, into facts that wait for you to confirm them."""
    from sotu_tui.career.transfer import ingest_resume
    from sotu_tui.cli.memory_text import print_items
    from sotu_tui.files.prose_files import read_prose

    text = read_prose(resume, warn=warn)
    done = ingest_resume(_open(sources, must_exist=False), text, resume.name)
    if done.added and not as_json:
        print_items(done.added)
    advice = " They count once you run 'sotu memory confirm ID…' or '--all'." if done.added else ""
    _report(
        done.to_dict(),
        f"Added {len(done.added)} unconfirmed; {done.unchanged} already known.{advice}",
        as_json,
    )


@app.command()
@source_flags("memory", about=Subject.MEMORY)
def profile(
    sources: "Sources",
    show: Annotated[
        bool, typer.Option("--show", help="Print the saved profile, and change nothing.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Consolidate career-profile.json from the confirmed items."""
    from sotu_tui.career.profile import consolidate, read_profile, write_profile
    from sotu_tui.cli.memory_text import print_profile

    memory = _open(sources)
    path = memory.profile_path
    found = read_profile(path) if show else write_profile(path, consolidate(memory.items))
    if not show:
        warn(f"Wrote {path}.")
    if as_json:
        print_json(found)
    else:
        print_profile(found)


@app.command("export")
@source_flags("memory", about=Subject.MEMORY)
def export_items(
    sources: "Sources",
    out: Annotated[
        Path | None, typer.Option("--out", metavar="FILE", help=".jsonl, .json or .csv. Default: print.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Write out every item."""
    from sotu_tui.career.transfer import export_bytes, export_document
    from sotu_tui.files.roles import Role
    from sotu_tui.files.writing import write_atomic

    memory = _open(sources)
    if out is None and as_json:
        print_json(export_document(memory))
    elif out is None:
        print_export(export_bytes(memory, ".jsonl"), is_json=True)
    else:
        write_atomic(out, export_bytes(memory, out.suffix), Role.MEMORY_EXPORT, private=True)
        count = len(memory.store.by_id)
        _report({"path": str(out), "exported": count}, f"Wrote {count} items to {out}.", as_json)


@app.command("import")
@source_flags("memory", about=Subject.MEMORY)
def import_file(
    sources: "Sources",
    file: Annotated[Path, typer.Argument(metavar="FILE", help="JSON Lines, JSON, YAML or CSV.")],
    as_json: JsonOption = False,
) -> None:
    """Add the items of an export or of another memory. Doing it twice adds nothing."""
    from sotu_tui.career.transfer import import_items

    done = import_items(_open(sources, must_exist=False), file)
    for warning in done.warnings:
        warn(warning)
    said = f"Added {len(done.added)}, updated {len(done.updated)}; {done.unchanged} already known."
    _report(done.to_dict(), said, as_json)


def _filters_of(
    kinds: list[str] | None, tags: list[str] | None, sources: list[str] | None, where: list[str] | None
) -> "Filters":
    from sotu_tui.memory.filters import Filters
    from sotu_tui.retrievers.scope import parse_scope

    return Filters(
        tuple(_split(kinds)), tuple(_split(tags)), tuple(sources or ()), where=parse_scope(where or ())
    )


def _kept_where(memory: "CareerMemory", *memory_ids: str) -> str:
    store = memory.store
    return f" This is kept in {store.side_path.name}." if any(map(store.is_beside, memory_ids)) else ""


def _text_argument(text: str) -> str:
    from sotu_tui.files.decoding import decode

    return decode(sys.stdin.buffer.read(), path="standard input").strip() if text == "-" else text


def _split(values: list[str] | None) -> list[str]:
    return [part.strip() for value in values or () for part in value.split(",") if part.strip()]


def _open(sources: "Sources", *, must_exist: bool = True) -> "CareerMemory":
    from sotu_tui.workspace.memory import open_workspace_memory

    return open_workspace_memory(open_sources(sources), must_exist=must_exist)


def _report(document: object, sentence: str, as_json: bool) -> None:
    if as_json:
        print_json(document)
    else:
        say(visible(sentence))
