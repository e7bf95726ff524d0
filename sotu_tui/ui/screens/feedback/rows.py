"""How the queue, its tally and a case are drawn."""

from collections.abc import Mapping

from rich.text import Text

from sotu_tui.feedback.details import LabelDetails, Line, Tone, describe_case
from sotu_tui.feedback.history import spelled
from sotu_tui.feedback.queue import SECOND_LOOK, UNLABELLED, Entry
from sotu_tui.ui.text import Piece, fit, joined, line, prose

_RATINGS: dict[str | None, Piece] = {
    "useful": ("✓ useful", "good"),
    "partial": ("~ partial", "warn"),
    "not_useful": ("✗ not useful", "bad"),
    None: ("·", "muted"),
}
_SECOND_LOOKS = {"conflict": "! conflict", "unsupported_claims": "! claims", "contradiction": "! at odds"}
_STYLES: dict[Tone, str] = {
    "plain": "",
    "heading": "heading",
    "muted": "muted",
    "good": "good",
    "bad": "bad",
    "warning": "warn",
}
_ROOMY = 70


def queue_header(width: int) -> Text:
    return _columns(width, "rating", "decision", "status", "task", "provider", "struck")


def queue_row(entry: Entry | None, width: int) -> Text:
    if entry is None:
        return line(("(purged)", "muted"))
    label = entry.label
    status: Piece = (entry.status, "muted" if entry.status in ("pending", UNLABELLED) else "")
    if label and label.second_look:
        status = (_SECOND_LOOKS[label.second_look], "warn")
    verdict = (_RATINGS[label.rating if label else None], (label and label.decision) or "", status)
    if label and label.kind == "evidence":
        row = line(_verdict_columns(width, *verdict), ("evidence for", "muted"), "  ", label.query or "")
    else:
        row = _run_row(entry, width, verdict)
    return line((row.plain, "muted strike")) if entry.status == "deleted" else row


def _run_row(entry: Entry, width: int, verdict: tuple[Piece, Piece, Piece]) -> Text:
    return _columns(
        width,
        *verdict,
        entry.task_id or "unknown task",
        (entry.provider, "muted"),
        (f"{entry.unsupported_claims} ✗", "bad") if entry.unsupported_claims else "",
    )


def tally(counts: Mapping[str, int]) -> Text:
    done = counts["labelled"] + counts["confirmed"] + counts["corrected"]
    second_look = (f"! {counts[SECOND_LOOK]:,} second look", "warn" if counts[SECOND_LOOK] else "muted")
    return joined(
        [
            second_look,
            f"{counts['pending']:,} to review",
            f"{counts[UNLABELLED]:,} unlabelled",
            (f"✓ {done:,} done", "good" if done else "muted"),
        ]
    )


def case_title(entry: Entry | None) -> str:
    return " · ".join(filter(None, [spelled(entry.task_id), entry.provider])) if entry else "Case"


def case_note(details: LabelDetails | None) -> str:
    if details is None or (run := details.run) is None:
        return ""
    return f"scenario {run.scenario} · " * bool(run.scenario) + run.created_at[:10]


def case_lines(details: LabelDetails | None) -> list[Text]:
    return [_drawn(one) for one in describe_case(details)] if details else []


def _drawn(one: Line) -> Text:
    indent, style = "  " * one.indent, _STYLES[one.tone]
    if one.tone in ("good", "bad"):  # only the sign is coloured, to keep the claim easy to read
        return line(indent, (one.text[:1], style), one.text[1:])
    return prose(indent + one.text.replace("\n", f"\n{indent}"), style)


def _columns(
    width: int, rating: Piece, decision: Piece, status: Piece, task: Piece, provider: Piece, struck: Piece
) -> Text:
    before = _verdict_columns(width, rating, decision, status)
    after = line(fit(line(" ", provider), 10 if width >= _ROOMY else 0), fit(struck, 7, "right"))
    return line(before, fit(task, width - before.cell_len - after.cell_len), after)


def _verdict_columns(width: int, rating: Piece, decision: Piece, status: Piece) -> Text:
    return line(fit(rating, 14), fit(decision, 10 if width >= _ROOMY else 0), fit(status, 12))
