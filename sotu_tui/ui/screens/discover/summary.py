"""The lines around the query: its terms, earlier turns, and how sure the offer is."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from sotu_tui.retrievers.base import Absence, Explanation, Turn
from sotu_tui.ui.breakdown import score_text, term_pieces
from sotu_tui.ui.screens.discover.results import Result
from sotu_tui.ui.screens.discover.side import FOLLOWED_SIGN
from sotu_tui.ui.text import Piece, fit, joined, line

_MOST_TERMS = 60
_TURNS_SHOWN = 3
_ABSENCES = {
    Absence.UNKNOWN: "not in the catalog",
    Absence.NO_SHARED_TERM: "no shared word",
    Absence.MODE: "filtered out by the mode",
    Absence.PERMISSION: "not permitted",
    Absence.BELOW_CUT: "below the cut",
}


def terms_line(result: Result | None, are_the_rankers: bool) -> Text:
    if result is None or not result.offer.terms:
        return Text()
    offer = result.offer
    asked = offer.terms[: len(offer.terms) - len(offer.arguments)]
    terms = term_pieces(offer.query, asked[:_MOST_TERMS], offer.unmatched_terms)
    for title, lesser in (("ruled out:", offer.negated), ("arguments:", offer.arguments)):
        if lesser:
            terms += [(title, "muted"), *term_pieces(offer.query, lesser[:_MOST_TERMS], ())]
    return joined(terms if are_the_rankers else [("as sotu reads it:", "muted"), *terms], "  ")


def turn_lines(history: Sequence[Turn], width: int) -> Iterator[Text]:
    for turn in history[-_TURNS_SHOWN:]:
        yield fit(line((f"earlier, {turn.role}:  ", "muted"), turn.content[: 2 * width]), width)


def confidence_lines(result: Result, budget: int, width: int) -> Iterator[Text]:
    offer = result.offer
    facts: list[Piece] = []
    if offer.top_score is not None:
        names = ("top_score", "second_score", "score_gap") if width >= 100 else ("top", "second", "gap")
        values = (offer.top_score, offer.second_score, offer.score_gap)
        facts += [_fact(name, score_text(value)) for name, value in zip(names, values, strict=True)]
        if offer.top_score and offer.score_gap == 0:
            facts[-1] = line(facts[-1], (" tie", "warn"))
    elif offer.names:
        facts.append(("The retriever gives no scores.", "muted"))
    if offer.confidence is not None:
        facts.append(_fact("confidence", f"{offer.confidence:.0%}"))
    if result.tokens is not None:
        share = result.tokens / budget
        of_budget = f"{share:.0%} of the budget" if width >= 120 else f"{share:.0%}"
        facts.append(
            line(
                (f"{result.tokens:,}", "strong"), (f" tokens ({of_budget})", "bad" if share > 1 else "muted")
            )
        )
    if offer.low_confidence:
        facts.append(
            ("! low confidence" if width >= 100 or offer.confidence is None else "! low", "strong warn")
        )
    yield fit(joined(facts, "   " if width >= 100 else "  "), width)
    if result.followed:
        yield joined(map(_followed_rank, result.followed), "   ")


def _fact(name: str, value: str) -> Text:
    return line((f"{name} ", "muted"), (value, "strong"))


def _followed_rank(why: Explanation) -> Text:
    verdict = (
        ("✓", "good")
        if why.absence is None
        else (f"✗ {_ABSENCES.get(why.absence) or why.absence.replace('_', ' ')}", "bad")
    )
    return line((f"{FOLLOWED_SIGN} ", "info"), why.name, f" rank {why.rank} " if why.rank else " ", verdict)
