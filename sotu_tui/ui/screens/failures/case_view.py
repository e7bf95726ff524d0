"""One case, drawn: what was asked, why it fails, and the expected item beside the winner."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import zip_longest
from typing import NamedTuple

from rich.text import Text

from sotu_tui.evaluation.cases import ReportCase
from sotu_tui.evaluation.gold import SLICES, GoldQuery
from sotu_tui.memory.ids import short_id
from sotu_tui.operations.triage.casebook import ranks_text
from sotu_tui.operations.triage.marks import Mark
from sotu_tui.operations.triage.replay import Contender, Replay, where_from
from sotu_tui.retrievers.base import Absence
from sotu_tui.retrievers.scope import scope_text
from sotu_tui.search.analysis import matching_spans, terms
from sotu_tui.search.breakdown import Part
from sotu_tui.search.match import matched_terms
from sotu_tui.ui.breakdown import NO_BREAKDOWN, score_text
from sotu_tui.ui.text import Piece, bar, fit, heading, joined, line, marked, prose, wrap

_LONGEST_TEXT = 900
_FIELD_WIDTH = 12
_TURNS_SHOWN = 4
_VALUE_WIDTH = 5
_DIVIDER = (" │ ", "border")
_GAP = "  "
# What a cell holds, as bar width and fields named. Each is tried in turn until the table fits.
_DETAIL = ((8, 3), (4, 3), (4, 1), (0, 1))


class _Cells(NamedTuple):
    label: Text
    expected: Text
    winner: Text


def case_lines(
    case: ReportCase, query: GoldQuery, mark: Mark, replayed: Replay | str, width: int, *, tight: bool
) -> Iterator[Piece]:
    """`replayed` may say why there is no replay. `tight` is for few rows: no blank line, and a cut query."""
    gap: Sequence[str] = () if tight else ("",)
    asked = prose(_shortened(query.query) or "(the report has no text for this query)", "strong")
    turns = [
        line((f"{turn.role}:  ", "muted"), _shortened(turn.content)) for turn in query.history[-_TURNS_SHOWN:]
    ]
    is_cut = tight and (len(turns) > 1 or len(list(wrap(asked, width))) > 2)
    if is_cut:
        first, *rest = wrap(asked, width)
        yield from (first, *([fit(joined(rest, " "), width)] if rest else []))
    else:
        yield from (*turns, asked)
    if query.filters:
        yield line(("where ", "muted"), scope_text(query.filters))
    if mark.note:
        yield line(("Note:  ", "info"), mark.note)
    yield from gap
    if isinstance(replayed, str):
        yield line((replayed, "muted"))
        yield from gap
        yield from _recorded(case, query, width)
    else:
        yield from _replayed(replayed, width, gap)
        if replayed.verdict == case.reason and query.primary == case.expected:
            yield from ("", heading("Offered first", width), *_named(replayed.offered, case))
        else:
            yield from ("", heading("As the report recorded it", width), *_recorded(case, query, width))
    if is_cut:
        yield ""
        yield from (heading("The query in full", width), *turns, asked)
    facts = [f"{name.replace('_', ' ')}: {value}" for name in SLICES if (value := query.slice_value(name))]
    facts += [f"{query.mode} mode"] if query.intent else []
    if facts:
        yield from gap
        yield line(joined(facts), style="muted")


def _replayed(replayed: Replay, width: int, gap: Sequence[str]) -> Iterator[Piece]:
    if replayed.diagnosis is None:
        yield line((f"✓ {replayed.verdict}", "good"))
    else:
        yield line((f"✗ {replayed.diagnosis.cause.label}", "strong bad"), "  ", replayed.verdict)
    if replayed.opinions:
        verdicts = ((each.text, "good" if each.passes else "") for each in replayed.opinions)
        yield line(("Built-in rankers:  ", "muted"), joined(verdicts))
    if not replayed.expected:
        return
    yield from gap
    yield from _comparison(replayed, width)
    for other in replayed.expected[1:]:
        wanted = "also needed" if replayed.query.require_all_primary else "also right"
        yield line((f"{wanted} ", "muted"), other.name, " ", _score_and_rank(other))
    sides = [each for each in (replayed.expected[0], replayed.winner) if each and each.texts]
    if len(sides) == 2 and not replayed.rows:  # with no breakdown, the texts are all that there is to compare
        half = (width - len(_DIVIDER[0])) // 2
        columns = (
            [text for piece in _text_of(each, replayed.query, half) for text in wrap(piece, half)]
            for each in sides
        )
        yield from gap
        yield from (
            line(fit(left, half), _DIVIDER, right) for left, right in zip_longest(*columns, fillvalue=Text())
        )
    else:
        for contender in sides:
            yield from ("", *_text_of(contender, replayed.query, width))


def _text_of(contender: Contender, query: GoldQuery, width: int) -> Iterator[Piece]:
    parts = contender.explanation.parts
    wanted = set(terms(query.query)) if parts is None else matched_terms(parts)
    yield heading(line(short_id(contender.name), " (words marked by sotu)" if parts is None else ""), width)
    for name, whole in contender.texts.items():
        text = _shortened(whole)
        spans = matching_spans(text, wanted)
        if not name:
            yield marked(text, spans)
        elif spans or name != "parameters":
            yield from _field(name, marked(text, spans), width)


def _field(name: str, value: Piece, width: int) -> Iterator[Text]:
    for number, text in enumerate(wrap(value, max(10, width - _FIELD_WIDTH))):
        yield line(fit(("" if number else name, "muted"), _FIELD_WIDTH), text)


def _recorded(case: ReportCase, query: GoldQuery, width: int) -> Iterator[Piece]:
    field = partial(_field, width=width)
    yield from field("expected", (_shortened(ranks_text(case)), "accent"))
    if query.primary != case.expected:
        yield from field("now", (_shortened(", ".join(query.primary)) or "no match", "accent"))
    yield from field("returned", ", ".join(case.returned_top) or ("nothing", "warn"))
    if case.top_score is not None:
        yield from field("top score", f"{score_text(case.top_score)}, gap {score_text(case.score_gap)}")
    if case.cause:
        yield from field("cause", line((case.cause.label, "bad"), "  ", _shortened(case.reason)))
    if case.texts:
        yield from ("", *_named(list(case.texts), case))


def _named(names: Sequence[str], case: ReportCase) -> list[Piece]:
    """With their texts, where the report has them."""
    if not (case.texts and names):
        return [", ".join(names) or "nothing"]
    return [line((short_id(name), "muted"), "  ", case.texts.get(name, "")) for name in names]


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}… ({len(text):,} characters)"


def _comparison(replayed: Replay, width: int) -> Iterator[Text]:
    """A row for each word or signal, and a column each for the expected item and the winner."""
    expected, winner = replayed.expected[0], replayed.winner
    roles = _Cells(
        Text(), line(("expected", "muted")), line(("rival" if replayed.passes else "winner", "muted"))
    )
    names = _Cells(
        Text(),
        line((short_id(expected.name), "strong accent")),
        line((short_id(winner.name), "strong") if winner else "none"),
    )
    in_one = _Cells(Text(), line(roles.expected, " ", names.expected), line(roles.winner, " ", names.winner))
    room, longest_label = width - len(_GAP) - len(_DIVIDER[0]), width // 4
    for bar_width, fields in _DETAIL:
        body = list(_cells(replayed, bar_width, fields))
        if sum(_sizes([names, *body], longest_label)) <= room:
            break
    rows = [in_one, *body]
    if sum(_sizes(rows, longest_label)) > room:
        rows = [roles, names, *body]
    label, left, right = _sizes(rows, longest_label)
    left = min(left, max((room - label) // 2, room - label - right))
    is_cut = names.expected.cell_len > left or names.winner.cell_len > room - label - left
    if is_cut or (rows[0] is roles and not body[1:]):  # with scores alone, two lines say what three would
        for name, score in zip(in_one[1:], body[0][1:], strict=True):
            yield from wrap(line(name, _GAP, score), width)
        rows = [roles, *body[1:]] if body[1:] else []
    for row in rows:
        yield fit(line(fit(row.label, label), _GAP, fit(row.expected, left), _DIVIDER, row.winner), width)
    if expected.explanation.parts is None and (winner is None or winner.explanation.parts is None):
        yield line((NO_BREAKDOWN, "muted"))


def _score_and_rank(contender: Contender) -> Text:
    own = contender.explanation
    crowded = (", crowded out", "warn") if own.absence is Absence.CROWDED_OUT else ""
    rank = f"rank {own.rank:,}" if own.rank else ("not ranked", "warn")
    score = "" if own.score is None and own.parts is None else line(_value(own.score, "strong"), " ")
    return line(score, rank, crowded)


def _cells(replayed: Replay, bar_width: int, fields: int) -> Iterator[_Cells]:
    parts, winner = replayed.rows, replayed.winner
    scale = max((abs(value) for row in parts for value in row.values), default=0) or 1

    def cell(own: Sequence[Part], style: str) -> Text:
        if not own:
            return fit(("·", "muted"), _VALUE_WIDTH, "right")
        value = round(sum(part.value for part in own), 3)
        drawn = line(bar(abs(value) / scale, bar_width, "bad" if value < 0 else style), " " * bool(bar_width))
        return line(_value(value), " ", drawn, (where_from(own, fields), "muted"))

    own = _score_and_rank(replayed.expected[0])
    has_scores = any(each and each.explanation.score is not None for each in (replayed.expected[0], winner))
    if replayed.cut_score and not replayed.passes:
        own = line(own, (f", needs {score_text(replayed.cut_score)}", "muted"))
    yield _Cells(
        line(("score" if has_scores else "", "strong")), own, _score_and_rank(winner) if winner else Text()
    )
    for row in parts:
        label = line((row.label, "match" if row.is_word else "muted"))
        yield _Cells(label, cell(row.expected, "accent"), cell(row.winner, "bar"))


def _sizes(rows: Sequence[_Cells], longest_label: int) -> tuple[int, int, int]:
    label, left, right = (max(cell.cell_len for cell in column) for column in zip(*rows, strict=True))
    return min(label, longest_label), left, right


def _value(value: float | None, style: str = "") -> Text:
    return line((score_text(value).rjust(_VALUE_WIDTH), style))
