"""Gives each step of a request its tools, which the words of a longer step would otherwise crowd out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from sotu_tui.discovery.scores import Scores
from sotu_tui.discovery.wording import Clause
from sotu_tui.files.wording import shortened
from sotu_tui.search.arrays import Flags, Floats, Ints, on_grid
from sotu_tui.search.breakdown import Part
from sotu_tui.search.match import Hits, TermHits

_MOST_SCORED_WHOLE = 1500  # tools
_POSTINGS_PER_CLAUSE = 500  # above that; the whole request's score still has the commoner words
_LIFTED = 4  # tools for each step
_FADING = 0.8  # from one of them to the next
_ONE_STEP = 0.5  # the share of the weaker clause's score that a tool for both must get
_CONTEXT = 0.3  # how far the whole request decides among a step's tools: "then delete it"
_CLEAR_MATCH = 2.0  # rare words, from each kind of evidence
_LONGEST_LABEL = 120

# A clause and the worth of its words, to what a ranker adds to each tool's score for it.
MoreEvidence = Callable[[Clause, float], Floats]


@dataclass(slots=True)
class _Step:
    text: str
    scores: Floats  # of the candidates
    best: float
    clear: float  # a best score under this is a doubtful answer, and is lifted less


def add_steps(
    scores: Scores,
    found: Sequence[list[TermHits]],
    weight: float,
    allowed: Flags | None,
    more: MoreEvidence | None,
) -> None:
    """Closes most of the gap between each step's best tools and the best of all. `found` is by clause."""
    clauses, evidence = scores.reading.clauses, scores.evidence
    worths = [sum([term.worth for term in terms]) for terms in found]
    candidates, table = _clause_scores(found, len(evidence), every_tool=more is not None)
    if more is not None:
        table += [more(clause, worth) for clause, worth in zip(clauses, worths, strict=True)]
    if not len(candidates):
        return
    if allowed is not None:
        table *= allowed[candidates]
    steps = _joined(clauses, table, worths, _CLEAR_MATCH * scores.rare_word * (2 if more else 1))
    if len(steps) < 2:
        return
    if not (top := (evidence if allowed is None else evidence * allowed).max().item()):
        return
    lifts = _lifts(steps, candidates, evidence[candidates], top, weight)
    for position, (value, _) in lifts.items():
        evidence[position] += value

    def answered_by(position: int) -> Part | None:
        if position in lifts:
            return _part(*lifts[position])
        at = candidates.searchsorted(position)
        if at == len(candidates) or candidates[at] != position:
            return None
        step = max(steps, key=lambda step: step.scores[at] / max(step.best, step.clear))
        return _part(0.0, step.text) if step.scores[at] else None

    scores.step_of = answered_by


def _lifts(
    steps: Sequence[_Step], candidates: Ints, own: Floats, top: float, weight: float
) -> dict[int, tuple[float, str]]:
    """By position, the most that a step lifts a tool, and that step. `own` has the scores so far."""
    context = own * (_CONTEXT / top)
    context += 1
    lifts: dict[int, tuple[float, str]] = {}
    for step in steps:
        ordered = step.scores * context
        share, best = weight * min(1.0, step.best / step.clear) ** 2, 0.0
        for _ in range(_LIFTED):
            at = int(ordered.argmax())
            best = best or ordered.item(at)
            value = on_grid(share * (ordered.item(at) / best) ** 2 * (top - own.item(at)))
            if value > lifts.get(position := candidates.item(at), (0.0,))[0]:
                lifts[position] = value, step.text
            ordered[at] = 0
            share *= _FADING
    return lifts


def _part(value: float, text: str) -> Part:
    return Part("step", value, None, shortened(text, _LONGEST_LABEL))


def _clause_scores(found: Sequence[list[TermHits]], size: int, every_tool: bool) -> tuple[Ints, Floats]:
    """The tools that some clause matches, ascending, and a row of their scores for each clause."""
    is_small = every_tool or size <= _MOST_SCORED_WHOLE
    by_clause = [[hits for term in terms for hits in term.hits] for terms in found]
    by_clause = by_clause if is_small else list(map(_rarest, by_clause))
    every = [hits for own in by_clause for hits in own]
    documents = np.concatenate([np.empty(0, np.intp), *[hits.documents for hits in every]])
    values = np.concatenate([np.empty(0), *[hits.values for hits in every]])
    if is_small:
        candidates = np.arange(size)
    else:
        is_matched = np.zeros(size, np.bool_)
        is_matched[documents] = True
        candidates = is_matched.nonzero()[0]
        columns = np.empty(size, np.intp)
        columns[candidates] = np.arange(len(candidates))
        documents = columns[documents]
    start = 0
    for row, own in enumerate(by_clause):
        end = start + sum([len(hits.documents) for hits in own])
        documents[start:end] += row * len(candidates)
        start = end
    table = np.bincount(documents, values, len(found) * len(candidates)).astype(np.float64, copy=False)
    return candidates, table.reshape(len(found), len(candidates))


def _rarest(hits: list[Hits]) -> list[Hits]:
    """Whole words come before their relatives, which are rarer and say less."""
    kept: list[Hits] = []
    room = _POSTINGS_PER_CLAUSE
    for each in sorted(hits, key=lambda each: (each.signal == "partial", len(each.documents))):
        room -= len(each.documents)
        if room < 0 and kept:
            break
        kept.append(each)
    return kept


def _joined(clauses: Sequence[Clause], table: Floats, worths: Sequence[float], clear: float) -> list[_Step]:
    """A clause continues the step before it if one tool answers both, unless it is worded as a new one."""
    steps: list[_Step] = []
    for clause, row, best, worth in zip(clauses, table, table.max(axis=1).tolist(), worths, strict=True):
        if not best:
            continue
        if steps and not clause.begins_step:
            last = steps[-1]
            both = last.scores + row
            together = both.max()
            if together - max(last.best, best) >= _ONE_STEP * min(last.best, best):
                steps[-1] = _Step(f"{last.text} {clause.text}", both, together, last.clear)
                continue
        steps.append(_Step(clause.text, row, best, min(clear, worth) if clause.begins_step else clear))
    return steps
