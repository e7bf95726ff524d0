"""A score as its parts, drawn the same way on every screen."""

from collections.abc import Iterator, Mapping, Sequence

from rich.cells import cell_len
from rich.text import Text

from sotu_tui.search.breakdown import Part, signal_label
from sotu_tui.ui.text import Piece, bar, fit, line

NO_BREAKDOWN = "This retriever gives no breakdown of its scores."
_VALUE_WIDTH = 7


def score_text(value: float | None) -> str:
    """Three significant figures or so, whatever the retriever's scale."""
    if value is None:
        return "–"
    if value == 0 or 0.1 <= abs(value) < 1000:
        return f"{value:.2f}"
    return f"{value:.3f}" if 0.001 <= abs(value) < 1 else f"{value:.2g}"


def term_pieces(query: str, terms: Sequence[str], unmatched: Sequence[str]) -> list[Piece]:
    """The words that count, as they were typed. One that matched nothing is crossed."""
    from sotu_tui.search.analysis import written_forms

    typed, missed = written_forms(query), set(unmatched)
    words = ((typed.get(term, term), term in missed) for term in terms)
    return [(f"{word} ✗", "bad") if is_missed else (word, "accent") for word, is_missed in words]


def part_label(part: Part) -> str:
    """Where a part came from: the field for a plain term, else the signal."""
    signal = signal_label(part.signal)
    if not part.field or part.field in part.signal.split("_"):
        return signal
    return part.field if part.signal == "term" else f"{signal}, {part.field}"


def breakdown_lines(parts: Sequence[Part] | None, forms: Mapping[str, str], width: int) -> Iterator[Text]:
    """A line a part, largest first, then their sum. `forms` has the word to show for each stem.

    The matched text is the last column, since it may run from right to left.
    """
    if parts is None:
        yield line((NO_BREAKDOWN, "muted"))
        return
    if not parts:
        return
    largest = max(abs(part.value) for part in parts) or 1.0
    label_width = min(max(cell_len(part_label(part)) for part in parts), max(8, width // 3))
    bar_width = max(4, min(16, width // 5))
    decimals = max(len(score_text(part.value).partition(".")[2]) for part in parts)

    def number(value: float, style: str) -> Text:
        text = f"{value:.3f}" if abs(value) < 0.001 < largest / 10 else score_text(value)
        aligned = text + " " * (min(decimals, 3) - len(text.partition(".")[2]))
        return fit((aligned, style), max(_VALUE_WIDTH, len(text)), "right")

    for part in sorted(parts, key=lambda part: -part.value):
        negative = part.value < 0
        row = line(
            number(part.value, "bad" if negative else ""),
            " ",
            bar(abs(part.value) / largest, bar_width, "bad" if negative else "bar"),
            " ",
            fit((part_label(part), "muted"), label_width),
            "  ",
            part.as_written(forms),
            (f"  in {part.path}" if part.path else "", "muted"),
        )
        yield fit(row, width)
    if len(parts) > 1:
        yield line(number(sum(part.value for part in parts), "strong"), (" total", "muted"))
