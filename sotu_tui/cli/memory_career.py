"""The `sotu memory` commands that work on a résumé: analyze, ingest and profile."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sotu_tui.cli.memory_options import open_memory
from sotu_tui.cli.options import JsonOption, open_sources, source_flags
from sotu_tui.cli.output import print_json, print_outcome, say, warn
from sotu_tui.errors import InputError
from sotu_tui.files.wording import counted
from sotu_tui.subjects import Subject

if TYPE_CHECKING:
    from sotu_tui.workspace.workspace import Sources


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
        list[str] | None,
        typer.Option(metavar="WORDS", help="Say that you meet the requirement that has these words."),
    ] = None,
    not_met: Annotated[
        list[str] | None, typer.Option(metavar="WORDS", help="Say that you do not meet it.")
    ] = None,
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


@source_flags("memory", about=Subject.MEMORY)
def ingest(
    sources: "Sources",
    resume: Annotated[Path, typer.Argument(metavar="FILE", help="A résumé: text, Markdown, PDF or Word.")],
    as_json: JsonOption = False,
) -> None:
    """Add the facts of a résumé, for you to confirm. It may be in English or Portuguese."""
    from sotu_tui.career.transfer import ingest_resume
    from sotu_tui.cli.memory_text import print_items
    from sotu_tui.files.prose_files import read_prose

    text = read_prose(resume, warn=warn)
    done = ingest_resume(open_memory(sources, must_exist=False), text, resume.name)
    if done.added and not as_json:
        print_items(done.added)
    advice = " They count once you run 'sotu memory confirm ID…' or '--all'." if done.added else ""
    print_outcome(
        done.to_dict(),
        f"Added {len(done.added)} unconfirmed; {done.unchanged} already known.{advice}",
        as_json,
    )


@source_flags("memory", about=Subject.MEMORY)
def profile(
    sources: "Sources",
    show: Annotated[
        bool, typer.Option("--show", help="Print the saved profile, and change nothing.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Update career-profile.json from the confirmed items."""
    from sotu_tui.career.profile import consolidate, read_profile, write_profile
    from sotu_tui.cli.memory_text import print_profile

    memory = open_memory(sources)
    path = memory.profile_path
    if not show and (waiting := sum(not item.confirmed for item in memory.items)):
        warn(f"Left out {counted(waiting, 'unconfirmed item')}. Confirm items with 'sotu memory confirm'.")
    found = read_profile(path) if show else write_profile(path, consolidate(memory.items))
    if not show:
        warn(f"Wrote {path}.")
    if as_json:
        print_json(found)
    else:
        print_profile(found)
