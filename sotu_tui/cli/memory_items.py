"""The `sotu memory` commands that list and change a memory's items."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sotu_tui.cli.memory_options import (
    KindsOption,
    SourcesOption,
    TagsOption,
    WhereOption,
    filters_of,
    open_memory,
    split_commas,
    text_argument,
)
from sotu_tui.cli.options import JsonOption, source_flags
from sotu_tui.cli.output import print_export, print_json, print_outcome, say, warn
from sotu_tui.errors import InputError
from sotu_tui.subjects import Subject

if TYPE_CHECKING:
    from sotu_tui.career.memory import CareerMemory
    from sotu_tui.workspace.workspace import Sources

_Kind = typer.Option("--kind", metavar="KIND", help="Any word. A career memory takes only its own kinds.")
_Title = typer.Option("--title", metavar="TEXT", help="The item's title.")
_Content = typer.Option("--content", metavar="TEXT", help="The item's text; - reads standard input.")
_Source = typer.Option("--source", metavar="NAME", help="Where it comes from.")
_SourceId = typer.Option("--source-id", metavar="ID", help="The item or record that it is about.")
_Confidence = typer.Option("--confidence", metavar="0..1", help="How sure you are of it.")
_NewTags = Annotated[list[str] | None, typer.Option("--tag", metavar="TAG", help="Add a tag. Repeatable.")]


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

    filters = filters_of(kind, tag, source, where)
    everything = open_memory(sources).items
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
    url: Annotated[str | None, typer.Option("--url", metavar="URL", help="Its URL.")] = None,
    company: Annotated[str | None, typer.Option(metavar="NAME", help="A job's company.")] = None,
    location: Annotated[str | None, typer.Option(metavar="CITY", help="A job's location.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Add an item, with --title or --content. In a career memory, a known job is updated instead."""
    from sotu_tui.retrievers.scope import parse_scope, scope_as_dict

    labelled = [
        f"{label}: {value}" for label, value in (("Company", company), ("Location", location)) if value
    ]
    content = "\n".join(filter(None, [*labelled, text_argument(content)])) or url or ""
    memory = open_memory(sources, must_exist=False)
    known = set(memory.store.by_id)
    item = memory.add(
        kind,
        title,
        content,
        source=source,
        source_id=source_id,
        source_refs=[url] if url else [],
        tags=split_commas(tag),
        confidence=confidence,
        metadata=scope_as_dict(parse_scope(meta or ())),
    )
    if as_json:
        print_json(item.to_record() | {"merged": item.id in known})
    elif item.id in known:
        say(f"Merged into the known job {item.id}. {item.deduplication_reason}".strip())
    else:
        say(f"Added {item.kind} {item.id}.{_kept_where(memory, item.id)}")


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
        "content": content and text_argument(content),
        "source": source,
        "source_id": source_id,
        "confidence": confidence,
    }
    changes = {name: value for name, value in given.items() if value is not None}
    if not (changes or tag or untag):
        raise InputError("Nothing to change", mend="Give --title, --content, --tag or another field")
    memory, removed = open_memory(sources), {name.casefold() for name in split_commas(untag)}
    with memory.store.changing():
        tags = [
            name
            for name in (*memory.require(memory_id).tags, *split_commas(tag))
            if name.casefold() not in removed
        ]
        item = memory.edit(memory_id, **changes, tags=tags)
    print_outcome(item.to_record(), f"Changed {item.id}.{_kept_where(memory, item.id)}", as_json)


@source_flags("memory", about=Subject.MEMORY)
def confirm(
    sources: "Sources",
    memory_ids: Annotated[
        list[str] | None, typer.Argument(metavar="ID...", help="The items to confirm.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every unconfirmed item.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Confirm items, so that they count as facts."""
    if bool(memory_ids) == everything:
        raise InputError("Name the items, or give --all", mend="See 'sotu memory list --tag unconfirmed'")
    memory = open_memory(sources)
    confirmed = [item.id for item in memory.confirm(*(memory_ids or [item.id for item in memory.items]))]
    print_outcome({"confirmed": confirmed}, f"Confirmed {len(confirmed)}.", as_json)


@source_flags("memory", about=Subject.MEMORY)
def delete(
    sources: "Sources",
    memory_ids: Annotated[list[str], typer.Argument(metavar="ID...", help="The items to delete.")],
    as_json: JsonOption = False,
) -> None:
    """Delete items, with their ratings."""
    memory = open_memory(sources)
    deleted = [item.id for item in memory.delete(*memory_ids)]
    said = f"Deleted {', '.join(deleted)}."
    if any(map(memory.store.is_beside, deleted)):
        warn(f"{memory.path.name} is another system's, and still holds the text. Delete it there too.")
        said = f"Hid {', '.join(deleted)}.{_kept_where(memory, *deleted)}"
    print_outcome({"deleted": deleted}, said, as_json)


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
    """Rate a search result, or an analysis's recommendation."""
    if (useful is None) == (rating is None):
        raise InputError(
            "Give one of --useful, --not-useful and --rating",
            mend="Use --useful, --not-useful or --rating yes|partial|no",
        )
    if query if rating else comment:
        raise InputError("--query goes with --useful or --not-useful, and --comment with --rating")
    memory = open_memory(sources)
    memory_id = memory.require(memory_id).id
    if rating:
        title = f"Feedback on: {memory.require(memory_id).title}"
        item = memory.add("feedback", title, comment, source_id=memory_id, tags=[rating])
        print_outcome(item.to_record(), f"Recorded as {item.id}.", as_json)
    else:
        given = memory.give_feedback(memory_id, bool(useful), query)
        said = f"Marked {memory_id} {'useful' if useful else 'not useful'}.{_kept_where(memory, given.id)}"
        said += f" Undo: sotu memory delete {given.id}"
        print_outcome(given.to_dict(), said, as_json)


@source_flags("memory", about=Subject.MEMORY)
def export_items(
    sources: "Sources",
    out: Annotated[
        Path | None, typer.Option("--out", metavar="FILE", help=".jsonl, .json or .csv. Default: print.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Export every item."""
    from sotu_tui.career.transfer import export_bytes, export_document
    from sotu_tui.files.roles import Role
    from sotu_tui.files.writing import write_atomic

    memory = open_memory(sources)
    if out is None and as_json:
        print_json(export_document(memory))
    elif out is None:
        print_export(export_bytes(memory, ".jsonl"), is_json=True)
    else:
        write_atomic(out, export_bytes(memory, out.suffix), Role.MEMORY_EXPORT, private=True)
        count = len(memory.store.by_id)
        print_outcome({"path": str(out), "exported": count}, f"Wrote {count} items to {out}.", as_json)


@source_flags("memory", about=Subject.MEMORY)
def import_file(
    sources: "Sources",
    file: Annotated[Path, typer.Argument(metavar="FILE", help="JSON Lines, JSON, YAML or CSV.")],
    as_json: JsonOption = False,
) -> None:
    """Add the items of an export or of another memory. Doing it twice adds nothing."""
    from sotu_tui.career.transfer import import_items

    done = import_items(open_memory(sources, must_exist=False), file)
    for warning in done.warnings:
        warn(warning)
    said = f"Added {len(done.added)}, updated {len(done.updated)}; {done.unchanged} already known."
    print_outcome(done.to_dict(), said, as_json)


def _kept_where(memory: "CareerMemory", *memory_ids: str) -> str:
    store = memory.store
    return f" This is kept in {store.side_path.name}." if any(map(store.is_beside, memory_ids)) else ""
