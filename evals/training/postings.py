"""What the corpus teaches about postings: where an item divides, what asks, and in which words."""

import re
from collections.abc import Sequence

from evals.benchmarks.career import align
from evals.training.corpus import Case
from evals.training.fitting import Labelled
from sotu_tui.career.learned.asking import candidates_in
from sotu_tui.career.learned.trimming import word_examples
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
    for _, requirement, example in candidates_in(layout.found, layout.lines):
        quotes = align(requirement.text, _quotes_in(requirement.statement, case.quotes))
        is_required = mandatory[quotes[0]] if quotes else None
        rows.append((Labelled(case.name, example, bool(quotes)), Labelled(case.name, example, is_required)))
    return rows


def words(case: Case) -> list[Labelled]:
    """For each word of a requirement in running text: whether it comes before the labelled words."""
    layout, rows = layout_of(case.job), []
    for _, piece, example in candidates_in(layout.found, layout.lines):
        quotes = _quotes_in(piece.statement, case.quotes)
        if example.measures["is bullet"] or not align(piece.text, quotes):
            continue
        sentence, at = plain(piece.statement), plain(piece.statement).find(plain(piece.text))
        spans = [(start, start + len(one)) for one in quotes if (start := sentence.find(plain(one))) >= 0]
        places = [at + word.start() for word in re.finditer(r"\S+", piece.text)]
        inside = [place for place in places if any(start <= place < end for start, end in spans)]
        if at >= 0 and inside:
            examples = zip(word_examples(piece.text, piece.statement), places, strict=False)
            rows += [Labelled(case.name, one, place < inside[0]) for one, place in examples]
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
