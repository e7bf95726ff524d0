"""What the corpus teaches about postings: where an item divides, what asks, and what is required."""

from collections.abc import Sequence

from evals.benchmarks.career import align
from evals.training.corpus import Case
from evals.training.fitting import Labelled
from sotu_tui.career.learned.asking import candidates_in
from sotu_tui.career.text.pieces import Joint, joints_of, rejoin
from sotu_tui.career.text.posting import layout_of
from sotu_tui.career.text.requirements import asked_clauses
from sotu_tui.prose.statements import plain, statements


def joints(case: Case) -> list[Labelled]:
    """A joint divides where a requirement follows it that did not begin before it."""
    return [
        Labelled(case.name, joint.example, _divides(joint, clause, quotes))
        for sentence in statements(case.job)
        if (quotes := _quotes_in(sentence, case.quotes))
        for clause, _ in asked_clauses(sentence, required=True)
        for joint in joints_of(clause)
    ]


def pieces(case: Case) -> list[tuple[Labelled, Labelled]]:
    """For each piece of each sentence: whether it is asked for, and if so, whether it is required."""
    mandatory = {one.quote: one.mandatory for one in case.requirements}
    layout, rows = layout_of(case.job), []
    for requirement, example in candidates_in(layout.found, layout.lines):
        quotes = align(requirement.text, _quotes_in(requirement.statement, case.quotes))
        is_required = mandatory[quotes[0]] if quotes else None
        rows.append((Labelled(case.name, example, bool(quotes)), Labelled(case.name, example, is_required)))
    return rows


def _divides(joint: Joint, clause: str, quotes: Sequence[str]) -> bool:
    between = rejoin(clause, [joint.before, joint.after])[len(joint.before) : -len(joint.after)]
    across = _folded(joint.before.split()[-1] + between + joint.after.split()[0])
    return not any(across in _folded(quote) for quote in quotes) and bool(align(joint.after, quotes))


def _quotes_in(sentence: str, quotes: Sequence[str]) -> list[str]:
    """Also those that the sentence is most of, since a quote may run on past a label or a line's end."""
    told = _folded(sentence)
    return [
        quote
        for quote in quotes
        if f" {_folded(quote)} " in f" {told} " or (told in _folded(quote) and 2 * len(told) > len(quote))
    ]


def _folded(text: str) -> str:
    return " ".join("".join(one if one.isalnum() else " " for one in plain(text)).split())
