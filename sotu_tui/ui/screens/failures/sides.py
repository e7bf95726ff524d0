"""The expected item beside the winner: a row for each word or signal, and a column for each of the two."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.text import Text

from sotu_tui.operations.triage.replay import Contender, Replay, where_from
from sotu_tui.retrievers.base import Absence
from sotu_tui.search.breakdown import Part
from sotu_tui.ui.breakdown import NO_BREAKDOWN, score_text
from sotu_tui.ui.text import bar, fit, line

_VALUE_WIDTH = 5
_DIVIDER = (" │ ", "border")
_GAP = "  "
# What a cell holds, as bar width and fields named. Each is tried in turn until the table fits.
_DETAIL = ((8, 3), (4, 3), (4, 1), (0, 1))


class _Row(NamedTuple):
    label: Text
    expected: Text
    winner: Text


def side_by_side(replayed: Replay, width: int) -> Iterator[Text]:
    expected, winner = replayed.expected[0], replayed.winner
    roles = _Row(
        Text(), line(("expected", "muted")), line(("rival" if replayed.passes else "winner", "muted"))
    )
    names = _Row(
        Text(), line((expected.name, "strong accent")), line((winner.name, "strong") if winner else "none")
    )
    in_one = _Row(Text(), line(roles.expected, " ", names.expected), line(roles.winner, " ", names.winner))
    room, longest_label = width - len(_GAP) - len(_DIVIDER[0]), width // 4
    for bar_width, fields in _DETAIL:
        body = list(_rows(replayed, bar_width, fields))
        if sum(_sizes([names, *body], longest_label)) <= room:
            break
    rows = [in_one, *body]
    if sum(_sizes(rows, longest_label)) > room:
        rows = [roles, names, *body]
    label, left, right = _sizes(rows, longest_label)
    left = min(left, max((room - label) // 2, room - label - right))
    if names.expected.cell_len > left or names.winner.cell_len > room - label - left:
        yield from (fit(in_one.expected, width), fit(in_one.winner, width))
        rows = [roles, *body]
    for row in rows:
        yield fit(line(fit(row.label, label), _GAP, fit(row.expected, left), _DIVIDER, row.winner), width)
    if expected.explanation.parts is None and (winner is None or winner.explanation.parts is None):
        yield line((NO_BREAKDOWN, "muted"))


def standing(contender: Contender) -> Text:
    own = contender.explanation
    crowded = (", crowded out", "warn") if own.absence is Absence.CROWDED_OUT else ""
    rank = f"rank {own.rank:,}" if own.rank else ("not ranked", "warn")
    return line(_value(own.score, "strong"), " ", rank, crowded)


def _rows(replayed: Replay, bar_width: int, fields: int) -> Iterator[_Row]:
    parts, winner = replayed.rows, replayed.winner
    scale = max((abs(value) for row in parts for value in row.values), default=0) or 1

    def cell(own: Sequence[Part], style: str) -> Text:
        if not own:
            return fit(("·", "muted"), _VALUE_WIDTH, "right")
        value = round(sum(part.value for part in own), 3)
        drawn = line(bar(abs(value) / scale, bar_width, "bad" if value < 0 else style), " " * bool(bar_width))
        return line(_value(value), " ", drawn, (where_from(own, fields), "muted"))

    own = standing(replayed.expected[0])
    if replayed.cut_score and not replayed.passes:
        own = line(own, (f", cut {score_text(replayed.cut_score)}", "muted"))
    yield _Row(line(("score", "strong")), own, standing(winner) if winner else Text())
    for row in parts:
        label = line((row.label, "match" if row.is_word else "muted"))
        yield _Row(label, cell(row.expected, "accent"), cell(row.winner, "bar"))


def _sizes(rows: Sequence[_Row], longest_label: int) -> tuple[int, int, int]:
    label, left, right = (max(cell.cell_len for cell in column) for column in zip(*rows, strict=True))
    return min(label, longest_label), left, right


def _value(value: float | None, style: str = "") -> Text:
    return line((score_text(value).rjust(_VALUE_WIDTH), style))
