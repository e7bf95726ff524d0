"""The expected item beside the winner, part by part, in columns as wide as what they hold."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from sotu_tui.retrievers.base import Absence
from sotu_tui.search.breakdown import Part
from sotu_tui.ui.breakdown import NO_BREAKDOWN, score_text
from sotu_tui.ui.text import bar, fit, line
from sotu_tui.workspace.triage.replay import Contender, Replay, where_from

_VALUE_WIDTH = 6
_BAR_WIDTHS = (8, 4)  # bars give way before words do
_GAP = "  "

_Row = tuple[Text, Text, Text]  # the expected side, the winner's, and the word or signal


def side_by_side(replayed: Replay, width: int) -> Iterator[Text]:
    expected, winner = replayed.expected[0], replayed.winner
    left_name = line(("expected ", "muted"), (expected.name, "strong accent"))
    role = "rival " if replayed.passes else "winner "
    right_name = line((role, "muted"), (winner.name, "strong") if winner else "none")
    room = width - 2 * len(_GAP)
    for bar_width in _BAR_WIDTHS:
        rows = _rows(replayed, bar_width)
        left, right, label = (max(cell.cell_len for cell in column) for column in zip(*rows, strict=True))
        if max(left, left_name.cell_len) + right + label <= room:
            break
    label = min(label, room // 3)
    left = min(left, max((room - label) // 2, room - label - right))
    right = min(right, room - label - left)
    left = max(left, min(left_name.cell_len, room - label - right))

    start = max(left, left_name.cell_len)
    if start + len(_GAP) + right_name.cell_len <= width:
        yield line(fit(left_name, start), _GAP, right_name)
    else:
        yield fit(left_name, width)
        yield fit(line(" " * min(left + len(_GAP), width - right_name.cell_len), right_name), width)
    for row in rows:
        yield fit(line(fit(row[0], left), _GAP, fit(row[1], right), _GAP, row[2]), width)
    if expected.explanation.parts is None and (winner is None or winner.explanation.parts is None):
        yield line((NO_BREAKDOWN, "muted"))


def standing(contender: Contender) -> Text:
    own = contender.explanation
    score = fit((score_text(own.score), "strong"), _VALUE_WIDTH, "right")
    crowded = (", crowded out", "warn") if own.absence is Absence.CROWDED_OUT else ""
    return line(score, " ", f"rank {own.rank:,}" if own.rank else ("not ranked", "warn"), crowded)


def _rows(replayed: Replay, bar_width: int) -> list[_Row]:
    parts, winner = replayed.rows, replayed.winner
    scale = max((abs(value) for row in parts for value in row.values), default=0) or 1

    def cell(own: Sequence[Part], style: str) -> Text:
        if not own:
            return fit(("·", "muted"), _VALUE_WIDTH, "right")
        value = round(sum(part.value for part in own), 3)
        drawn = bar(abs(value) / scale, bar_width, "bad" if value < 0 else style)
        return line(
            fit(score_text(value), _VALUE_WIDTH, "right"), " ", drawn, " ", (where_from(own), "muted")
        )

    cut = f"cut {score_text(replayed.cut_score)}" if replayed.cut_score else ""
    return [
        (standing(replayed.expected[0]), standing(winner) if winner else Text(), line((cut, "muted"))),
        *((cell(row.expected, "accent"), cell(row.winner, "bar"), line(row.label)) for row in parts),
    ]
