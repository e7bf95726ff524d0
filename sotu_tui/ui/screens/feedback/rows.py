"""How the queue, its tally and a case are drawn."""

from collections.abc import Iterator, Mapping

from rich.text import Text

from sotu_tui.feedback.details import LabelDetails, Line, Tone
from sotu_tui.feedback.history import spelled
from sotu_tui.feedback.queue import SECOND_LOOK, SETTLED, UNLABELLED, Entry
from sotu_tui.files.wording import counted
from sotu_tui.ui.text import Piece, fit, joined, line, prose, wrap

_RATINGS: dict[str | None, Piece] = {
    "useful": ("✓ useful", "good"),
    "partial": ("~ partial", "warn"),
    "not_useful": ("✗ not useful", "bad"),
    None: ("·", "muted"),
}
_STYLES: dict[Tone, str] = {
    "plain": "",
    "heading": "heading",
    "muted": "muted",
    "good": "good",
    "bad": "bad",
    "warning": "warn",
}
_ROOMY = 70
_MARGIN = 10
_FEWEST_LINES = 2  # of a folded text


def queue_header(width: int) -> Text:
    return _columns(width, "rating", "status", "reviewer", "about", "decision")


def queue_row(entry: Entry | None, width: int) -> Text:
    if entry is None:
        return line(("(purged)", "muted"))
    label, words = entry.label, entry.status_in_words
    status: Piece = (words, "muted" if entry.status in ("pending", UNLABELLED, SETTLED) else "")
    if entry.status == SECOND_LOOK or (label is None and entry.unverified_claims):
        status = (f"! {words}", "warn")
    rating = _RATINGS[label.rating if label else None]
    if entry.status == SETTLED:
        rating = (line(rating).plain, "muted")
    reviewer, decision = (label.reviewer, label.decision or "") if label else ("", "")
    row = _columns(width, rating, status, reviewer, _about(entry), decision)
    return line((row.plain, "muted strike")) if entry.status == "deleted" else row


def _about(entry: Entry) -> Piece:
    label = entry.label
    if label and label.kind == "evidence":
        return line(("evidence for ", "muted"), label.query or "")
    if label and label.kind == "recommendation":
        return line(("recommendation ", "muted"), label.memory_id or "")
    if not entry.provider:
        return entry.query or line(entry.run_id or "", (f" {entry.task_id}", "muted"))
    removed = f"{entry.unsupported_claims} ✗ " if entry.unsupported_claims else ""
    return line((removed, "bad"), entry.task_id or "unknown task", (f" {entry.provider}", "muted"))


def tally(counts: Mapping[str, int], *, is_brief: bool = False) -> Text:
    done = counts["labelled"] + counts["confirmed"] + counts["corrected"] + counts[SETTLED]
    second_look = (f"! {counts[SECOND_LOOK]:,} second look", "warn" if counts[SECOND_LOOK] else "muted")
    waiting = [f"{counts['pending']:,} to review", f"{counts[UNLABELLED]:,} unlabelled"]
    if is_brief:
        waiting = [f"{counts['pending'] + counts[UNLABELLED]:,} waiting"]
    return joined([second_look, *waiting, (f"✓ {done:,} done", "good" if done else "muted")])


def case_title(entry: Entry | None) -> str:
    if entry is None:
        return "Case"
    return " · ".join(filter(None, [spelled(entry.task_id), entry.provider or entry.run_id]))


def case_note(details: LabelDetails | None) -> str:
    if details is None or (run := details.run) is None:
        return ""
    return f"scenario {run.scenario} · " * bool(run.scenario) + run.created_at[:10]


def case_lines(lines: list[Line], width: int, height: int | None, unfold_key: str) -> Iterator[Text]:
    """With a height, the longest texts are folded, so that one screen shows some of each."""
    wrapped = [
        list(
            wrap(prose(one.text, _STYLES[one.tone]), width - _MARGIN)
            if one.caption
            else wrap(_drawn(one), width)
        )
        for one in lines
    ]
    most = _longest_fitting(lines, wrapped, height) if height else None
    for one, rows in zip(lines, wrapped, strict=True):
        if not one.caption:
            yield from rows
            continue
        if most and len(rows) > most:
            note = f" {counted(len(rows) - most, 'more line')} ({unfold_key})"
            rows = [
                *rows[: most - 1],
                line(fit(rows[most - 1], width - _MARGIN - len(note)), (note, "muted")),
            ]
        for number, row in enumerate(rows):
            yield line(fit(("" if number else one.caption, "heading"), _MARGIN), row)


def _longest_fitting(lines: list[Line], wrapped: list[list[Text]], height: int) -> int:
    """How many lines each of the first texts may take. Claims that follow them get half of the room."""
    start = next((place for place, one in enumerate(lines) if one.caption), len(lines))
    stop = next((place for place in range(start, len(lines)) if not lines[place].caption), len(lines))
    room = height - sum(map(len, wrapped[:start]))
    room //= 2 if stop < len(lines) and lines[stop].text else 1
    sizes = [len(rows) for rows in wrapped[start:stop]]
    fitting = (
        most for most in range(room, _FEWEST_LINES, -1) if sum(min(most, size) for size in sizes) <= room
    )
    return next(fitting, _FEWEST_LINES)


def _drawn(one: Line) -> Text:
    indent, style = "  " * one.indent, _STYLES[one.tone]
    if one.tone in ("good", "bad"):  # only the sign is coloured, to keep the claim easy to read
        return line(indent, (one.text[:1], style), one.text[1:])
    return prose(indent + one.text.replace("\n", f"\n{indent}"), style)


def _columns(
    width: int, rating: Piece, status: Piece, reviewer: Piece, about: Piece, decision: Piece
) -> Text:
    is_roomy = width >= _ROOMY
    before = line(fit(rating, 13), fit(status, 15), fit(reviewer, 9 if is_roomy else 0), " " * is_roomy)
    after = fit(line(" ", decision), 9 if is_roomy and decision else 0)
    return line(before, fit(about, width - before.cell_len - after.cell_len), after)
