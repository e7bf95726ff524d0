"""How the diagnosis, a turn and its candidates are drawn."""

from collections.abc import Iterable, Iterator, Sequence

from rich.text import Text

from sotu_tui.discovery.tool import Tool
from sotu_tui.files.wording import counted, listed, shortened
from sotu_tui.logs.turn import Finding, Origin, Status, Turn
from sotu_tui.operations.labels.queue import Card
from sotu_tui.ui.screens.logs.model import Topic
from sotu_tui.ui.text import Piece, bar, fit, joined, line, prose, spread, wrap

Fact = tuple[Piece, Piece]  # a label, and what stands beside it

_LABEL_WIDTH = 9
_ORIGINS_WIDTH = 20
_LONGEST_TEXT = 4_000
_OFFERED_NAMES = 60
_SIGNS: dict[Status, Piece] = {
    Status.UNREVIEWED: ("·", "muted"),
    Status.LABELLED: ("✓", "good"),
    Status.NO_MATCH: ("○", "good"),
    Status.SKIPPED: ("→", "muted"),
}
_ORIGINS = {
    Origin.LOG: "Query",
    Origin.SEARCH: "The agent's own search",
    Origin.LIST: "Query from a list",
    Origin.DRAFT: "Query drafted by a model",
}
_VERDICTS: dict[Finding | None, Piece] = {
    Finding.RIGHT_TOOL_NOT_OFFERED: ("The right tool was never offered: fix retrieval.", "bad"),
    Finding.CHOSE_ANOTHER: ("It was offered, but the model chose another: fix the descriptions.", "bad"),
    Finding.CALLED_NOTHING: ("It was offered, but the model called nothing.", "warn"),
    Finding.CALLED_NEEDLESSLY: ("No tool was needed, but the model called one.", "warn"),
    Finding.CALLED_RIGHT_TOOL: ("The model called the right tool.", "good"),
}
_ORIGIN_STYLES = {"in gold": "good", "called": "accent", "drafted": "accent", "offered": "info"}


def list_row(row: Topic | Turn, width: int) -> Text:
    if isinstance(row, Turn):
        query = line(_SIGNS[row.status], " ", _flat(row.query, width))
        tools = (", ".join(row.expected), "good") if row.expected else (", ".join(row.called), "muted")
        return spread(query, fit(tools, width // 3), width) if tools[0] else query
    count = (f"{row.count:,}" if row.is_known else "unknown", "strong" if row.count else "muted")
    share = line(
        fit((f" of {row.of:,}" if row.of else "", "muted"), 11), bar(row.count / row.of if row.of else 0, 6)
    )
    if not row.section:
        return spread(row.title, (counted(row.count, "turn"), "muted"), width)
    return spread((row.title, "" if row.count else "muted"), line(count, share), width)


def topic_lines(topic: Topic, turns: Sequence[Turn], width: int) -> Iterator[Piece]:
    if topic.note:
        yield from (line((topic.note, "muted")), "")
    if topic.parts:
        yield listed([part.title for part in topic.parts], _OFFERED_NAMES)
    yield from (list_row(turn, width) for turn in turns)


def turn_title(turn: Turn) -> str:
    return _ORIGINS[turn.origin]


def turn_lines(turn: Turn, width: int, card: Card | None = None) -> Iterator[Piece]:
    """What decides a label comes first, since a small screen shows little else."""
    room = max(10, width - _LABEL_WIDTH)

    def laid_out(facts: Iterable[Fact]) -> Iterator[Text]:
        for label, value in facts:
            for number, part in enumerate(wrap(value, room)):
                yield line(fit("" if number else line(label, style="muted"), _LABEL_WIDTH), part)

    yield line(_whole(turn.query), style="strong")
    yield from laid_out(_context(turn, card, room))
    if turn.origin in (Origin.LOG, Origin.SEARCH):
        yield from laid_out(_events(turn))
    if turn.history:
        yield from ("", line(("Earlier turns, newest first", "heading")))
        yield from laid_out(
            ("Agent" if said.role == "assistant" else said.role.title(), _whole(said.content))
            for said in reversed(turn.history)
        )


def _context(turn: Turn, card: Card | None, room: int) -> Iterator[Fact]:
    if card and card.variants:
        yield "Also", _flat(" · ".join(card.variants), 2 * room - 12)
    if turn.history:
        yield "Earlier", (_ending(turn.history[-1].content, 2 * room - 12), "italic")
    if turn.label:
        by = f" (by {turn.label.reviewer})" if turn.label.reviewer else ""
        yield "Label", f"{', '.join(turn.label.tools) or turn.status}{by}"
        if turn.verdict in _VERDICTS:
            yield "", _VERDICTS[turn.verdict]
    elif card and card.in_gold:
        yield "In gold", (", ".join(card.in_gold.primary) or "no match", "good")
    if turn.suggested:
        yield "For", f"{', '.join(turn.suggested)} (model-labelled, by {turn.suggested_by})"
    yield from (("Error", (_flat(problem, 300), "warn")) for problem in (card.pool.problems if card else ()))


def _events(turn: Turn) -> Iterator[Fact]:
    yield "Called", (", ".join(turn.called), "accent") if turn.called else ("nothing", "muted")
    for error in turn.errors:
        yield ("Failed", "bad"), f"{error.tool}: {_flat(error.message, 300)}"
    for score in turn.scores:
        name = None if score.name == "feedback" else score.name  # the row's label says that
        said = " ".join(str(part) for part in (name, score.value, score.comment) if part is not None)
        yield "Feedback", line(("✗ " * score.is_bad, "bad"), _flat(said, 600))
    if turn.searches:
        yield "Searched", joined(_flat(search, 200) for search in turn.searches)
    unknown = "the log does not say" if turn.offered is None else "nothing"
    yield "Offered", listed(turn.offered, _OFFERED_NAMES) if turn.offered else (unknown, "muted")
    if Finding.FIRST_CHOICE_NOT_OFFERED in turn.findings:
        yield "", (f"sotu's first choice, {turn.first_choice}, was not offered.", "warn")
    for memory in turn.memories:
        yield "Memory", joined(filter(None, [memory.id, _flat(memory.text, 600)]))
    if turn.answer:
        yield "Answer", _whole(turn.answer)


def turn_note(turn: Turn, card: Card | None) -> Piece:
    if card and card.size > 1:
        return (f"one label for {counted(card.size, 'similar turn')}", "accent")
    return turn.id


def candidate_row(
    name: str, key: str, tool: Tool | None, origins: Sequence[str], mark: str, width: int, name_width: int
) -> Text:
    """On one line, with as many of its origins as fit. Whatever was called was offered too."""
    shown = [origin for origin in origins if origin != "offered" or "called" not in origins]
    while len(shown) > 1 and len(", ".join(shown)) > _ORIGINS_WIDTH:
        shown.pop()
    reasons = fit(joined(map(_origin, shown), (", ", "muted")), _ORIGINS_WIDTH)
    start = line(_number(key, mark), fit(name, name_width), "  ", reasons, " ")
    return line(start, (_flat(tool.description if tool else _description(None), width), "muted"))


def candidate_rows(
    name: str, key: str, tool: Tool | None, origins: Sequence[str], mark: str, width: int
) -> list[Text]:
    start = line(_number(key, mark), (name, "strong"), "  ", joined(map(_origin, origins)))
    return [start, line(" " * (2 + len(mark)), (_flat(_description(tool), width), "muted"))]


def tool_lines(tool: Tool | None) -> list[Piece]:
    properties = tool.parameters.get("properties") if tool else None
    parameters = [line(("Parameters  ", "muted"), ", ".join(map(str, properties)))] if properties else []
    return [prose(shortened(_description(tool), _LONGEST_TEXT)), *parameters]


def _description(tool: Tool | None) -> str:
    return (tool.description.strip() or "(no description)") if tool else "(not in the catalog)"


def _number(key: str, mark: str) -> Text:
    return line(fit((key, "key"), 2), (mark, "good"))


def _origin(origin: str) -> Piece:
    return origin, _ORIGIN_STYLES.get(origin, "muted")


def _ending(text: str, most: int) -> str:
    """An agent asks its question at the end of a message."""
    flat = " ".join(text.split())
    return flat if len(flat) <= most else f"…{flat[-max(most, 1) :]}"


def _flat(text: str, most: int) -> str:
    return shortened(" ".join(text[: 4 * most].split()), most)


def _whole(text: str) -> Text:
    return prose("\n".join(filter(str.strip, shortened(text, _LONGEST_TEXT).split("\n"))))
