"""The rows of the screen's lists: a case, a proposal, and a query that an edit moves."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from rich.text import Text

from sotu_tui.evaluation.cases import ReportCase
from sotu_tui.operations.fixing.effect import Move, Tally
from sotu_tui.operations.fixing.proposals import Proposal
from sotu_tui.operations.triage.marks import Mark, Status
from sotu_tui.ui.text import Piece, fit, line, spread, told_apart

STATUS_STYLES = {Status.OPEN: "", Status.FIXED: "good", Status.WONT_FIX: "muted", Status.BAD_LABEL: "warn"}
_PASSES, _HELD_OUT = ("✓", "good"), ("h", "info")
SIGNS_LEGEND = line(_PASSES, (" passes now  ", "muted"), _HELD_OUT, (" held out", "muted"))
_LONGEST_ROW = 400
_RANKS_WIDTH = 13
_TALLY_WIDTH = 8


class Names(NamedTuple):
    missed: tuple[str, ...] = ()
    usual_width: int = 0  # room for most, so that a few long ones do not take it from the queries


def case_row(case: ReportCase, mark: Mark, passes: bool, names: Names, width: int) -> Text:
    name, name_width = _missed(case), min(names.usual_width, width * 2 // 5)
    name = told_apart(names.missed, name_width).get(name, name)
    query = case.query[:_LONGEST_ROW] or case.id
    return _drawn_case(name, query, case.held_out, mark, passes, name_width, width)


@lru_cache(maxsize=512)
def _drawn_case(
    name: str, query: str, held_out: bool, mark: Mark, passes: bool, name_width: int, width: int
) -> Text:
    """Cached, since each step draws every row in view again."""
    tag = Text()
    if mark.status is not Status.OPEN:
        tag = line(" ", (f"[{mark.status.label}]", STATUS_STYLES[mark.status]))
    elif mark.note:
        tag = line(" ", ("[note]", "info"))
    signs = line(_PASSES if passes else " ", _HELD_OUT if held_out else " ")
    named = fit((name, "muted"), name_width)
    return fit(
        line(signs, " ", named, " ", tag, " ", (query, "" if mark.status is Status.OPEN else "muted")), width
    )


def names_of(cases: Sequence[ReportCase]) -> Names:
    names = list(map(_missed, cases))
    lengths = sorted(map(len, names))
    return Names(tuple(dict.fromkeys(names)), lengths[len(lengths) * 9 // 10] if lengths else 0)


def _missed(case: ReportCase) -> str:
    name = (case.missing or case.expected or ("",))[0]
    return case.texts.get(name, name) if case.texts else name


def sign(move: Move) -> Piece:
    return ("✓ ", "good") if move.passes_after else ("✗ ", "bad")


def moved_name(move: Move) -> str:
    return (move.query.primary or move.query.forbidden)[0]


def move_row(move: Move, names: tuple[str, ...], width: int) -> Text:
    room = min(max(map(len, names)), width * 3 // 10)
    name = fit((told_apart(names, room).get(moved_name(move), moved_name(move)), "muted"), room)
    ranks = fit(move.ranks_text, _RANKS_WIDTH - 1)
    return fit(
        line(sign(move), ranks, fit(move.part, 10), name, "  ", move.query.query[:_LONGEST_ROW]), width
    )


def _tally_text(tally: Tally) -> Text:
    fixed = (f"+{tally.fixed:,}", "good" if tally.fixed else "muted")
    return line(fixed, " ", (f"−{tally.broken:,}", "bad" if tally.broken else "muted"))


def proposal_header(width: int) -> Text:
    return _columns("  rank", ["tuning", "held out"], "", "")


def proposal_row(proposal: Proposal, width: int) -> Text:
    ranks, kind = line(sign(proposal.move), proposal.move.ranks_text), proposal.edits[0].kind
    return fit(_columns(ranks, _tallies(proposal), (kind, "accent"), _edit_text(proposal)), width)


def proposal_summary(proposal: Proposal, width: int) -> Text:
    """On one line, with no header to name its figures."""
    move, (tuning, held_out) = proposal.move, _tallies(proposal)
    edit = line(sign(move), (proposal.edits[0].kind, "accent"), " ", _edit_text(proposal))
    figures = line(
        ("rank ", "muted"),
        move.ranks_text,
        ("  tuning ", "muted"),
        tuning,
        ("  held out ", "muted"),
        held_out,
    )
    return spread(edit, figures, width)


def _tallies(proposal: Proposal) -> list[Piece]:
    if (effect := proposal.effect) is None:
        return [("…", "muted")] * 2
    return [_tally_text(tally) for tally in (effect.tuning, effect.held_out_without_leaked)]


def _edit_text(proposal: Proposal) -> str:
    edit = proposal.edits[0]
    if isinstance(edit.value, str):
        return edit.value[:_LONGEST_ROW]
    return f"{edit.target.rpartition('.')[2]} = {edit.value:g}"


def _columns(ranks: Piece, tallies: Iterable[Piece], kind: Piece, text: Piece) -> Text:
    figures = (fit(tally, _TALLY_WIDTH + 2) for tally in tallies)
    return line(fit(ranks, _RANKS_WIDTH + 1), *figures, fit(kind, 7), "  ", text)
