"""Failures as `sotu failures` prints them."""

from collections.abc import Iterable

from sotu_tui.cli.output import say, table
from sotu_tui.evaluation.cases import ReportCase
from sotu_tui.files.visible import visible
from sotu_tui.files.wording import listed, shortened
from sotu_tui.memory.ids import short_id
from sotu_tui.operations.fixing.edits import obstacle
from sotu_tui.operations.triage.casebook import (
    Casebook,
    CaseFilter,
    Grouping,
    arrange,
    group_title,
    ranks_text,
)
from sotu_tui.operations.triage.marks import Status
from sotu_tui.operations.triage.replay import Replay, where_from
from sotu_tui.retrievers.scope import scope_text
from sotu_tui.workspace.trust import ApprovalNeeded, require_trust
from sotu_tui.workspace.trust_actions import retriever_action

_LONGEST_QUERY = 200
_LONGEST_TEXT = 600


def print_groups(book: Casebook, wanted: CaseFilter, by: Grouping, limit: int) -> None:
    report, cases = book.report, book.select(wanted)
    passing = f", {len(cases):,} of them in this filter" if wanted != CaseFilter() else ""
    say(f"Failures at K={report.focus_k}: {report.failure_count:,}{passing}", style="bold")
    for note in book.notes:
        say(note, style="yellow")
    for group in arrange(cases, by):
        say()
        if by != "none":
            say(f"{visible(group_title(group, by))}: {len(group.cases):,}", style="bold")
        for case in group.cases[: limit or None]:
            _print_brief(book, case)
        if limit and len(group.cases) > limit:
            say(f"  … and {len(group.cases) - limit:,} more (--limit 0 prints all)", style="dim")
    if cases:
        say(f"\nRead one with --case ID. {visible(_how_to_fix(book))}", style="dim")


def _how_to_fix(book: Casebook) -> str:
    workspace = book.workspace
    if reason := obstacle(workspace, book.subject):
        return reason
    try:
        require_trust(workspace, retriever_action(workspace, book.subject))
    except ApprovalNeeded as needed:
        return str(needed)
    return f"To see fixes for it: {workspace.sources.command('fix ID')}"


def print_case(book: Casebook, case: ReportCase, replayed: Replay | None) -> None:
    query, mark = book.query_now(case), book.mark_of(case)
    part = "held out" if case.held_out else "tuning part"
    say(
        f"{visible(case.id)} · {mark.status.label} · {part}{' · leaked' if case.leaked else ''}", style="bold"
    )
    lines = [
        *((f"Earlier ({turn.role})", turn.content) for turn in query.history),
        ("Query", query.query),
        ("Filters", scope_text(query.filters)),
        ("Expected", ranks_text(case) or ("no match" if query.no_match else "")),
        ("Labels now", ", ".join(query.primary) or "no match" if query.primary != case.expected else ""),
        ("Returned", ", ".join(case.returned_top) or "nothing"),
        ("Recorded", f"{case.cause.label}: {case.reason}" if case.cause else "it passed"),
        ("Note", mark.note),
        ("Now", _verdict(case, replayed)),
        ("Built-in rankers", "; ".join(opinion.text for opinion in replayed.opinions) if replayed else ""),
    ]
    shown = [(f"{visible(name)}:", visible(value)) for name, value in lines if value]
    width = max(len(name) for name, _ in shown)
    for name, value in shown:
        say(f"{name:<{width}} {value}")
    if case.texts:
        say()
        _print_texts(case, case.texts, "")
    if replayed and replayed.expected:
        say()
        _print_sides(replayed)
    for note in book.notes:
        say(note, style="yellow")


def _verdict(case: ReportCase, replayed: Replay | None) -> str:
    if replayed is None:
        return "There is nothing to replay it on: name a catalog or memory."
    return "It fails in the same way." if replayed.verdict == case.reason else replayed.verdict


def _print_brief(book: Casebook, case: ReportCase) -> None:
    mark = book.mark_of(case)
    query = shortened(case.query, _LONGEST_QUERY)
    tags = [mark.status.label if mark.status is not Status.OPEN else "", "held out" if case.held_out else ""]
    tagged = "".join(f" [{tag}]" for tag in tags if tag)
    say(visible(f"  {case.id}{tagged}  {query}"))
    reason = case.reason if case.texts or all(name in case.reason for name in case.missing) else ""
    say(visible(f"      {reason or f'Expected {listed(case.expected, 5)}. {case.reason}'}"), style="dim")
    _print_texts(case, [*case.missing[:2], case.wrong_top], " " * 6)
    if mark.note:
        say(visible(f"      Note: {mark.note}"))


def _print_texts(case: ReportCase, names: Iterable[str], indent: str) -> None:
    for name in names:
        if case.texts and name in case.texts:
            role = "Expected" if name in case.expected else "Returned"
            say(visible(f"{indent}{role} {short_id(name)}: {case.texts[name]}"))


def _print_sides(replayed: Replay) -> None:
    sides = [side.explanation for side in (replayed.expected[0], replayed.winner) if side]
    columns = ["", *(name for side in sides for name in (side.name, "from"))]
    rows: list[list[object]] = [
        ["rank", *(cell for side in sides for cell in (side.rank, ""))],
        ["score", *(cell for side in sides for cell in (_number(side.score), ""))],
    ]
    for row in replayed.rows:
        cells = zip(row.values, (row.expected, row.winner), sides, strict=False)
        shown = ((_number(value) if parts else None, where_from(parts)) for value, parts, _ in cells)
        rows.append([row.label, *(cell for pair in shown for cell in pair)])
    table(columns, rows)
    if all(side.parts is None for side in sides):
        say("This retriever gives no breakdown of its scores.")
    contenders = [side for side in (replayed.expected[0], replayed.winner) if side and side.texts.get("")]
    if contenders:
        say()
        table(
            [side.name for side in contenders],
            [[shortened(" ".join(side.texts[""].split()), _LONGEST_TEXT) for side in contenders]],
        )


def _number(value: float | None) -> str | None:
    return None if value is None else f"{value:.3f}"
