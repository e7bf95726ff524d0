"""Gives each step of a request its tools, which the words of a longer step would otherwise crowd out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import attrgetter

import numpy as np

from sotu_tui.discovery.scores import Scores
from sotu_tui.discovery.wording import Clause
from sotu_tui.files.wording import shortened
from sotu_tui.search.arrays import Flags, Floats, Ints, best_first, on_grid
from sotu_tui.search.breakdown import Part
from sotu_tui.search.match import TermHits

_MOST_CANDIDATES = 1000  # of the tools near the top
_PER_CLAUSE = 32  # more candidates, when no tool near the top has a clause's rarest word
_UNANSWERED = 1.5  # rare words; a clause with less that the best tool lacks is detail, not a step
_LIFTED = 4  # tools for each step
_FADING = 0.8  # from one of them to the next
_ONE_STEP = 0.5  # the share of the weaker clause's score that a tool for both must get
_CLEAR_MATCH = 2.0  # rare words, from each kind of evidence
_LONGEST_LABEL = 120

# A clause and the worth of its words, to what a ranker adds to each tool's score for it.
MoreEvidence = Callable[[Clause, float], Floats]


@dataclass(slots=True)
class _Step:
    clauses: list[Clause]
    scores: Floats  # of the candidates
    best: float
    clear: float  # a best score under this is a doubtful answer, and is lifted less

    def part(self, value: float) -> Part:
        return Part(
            "step", value, None, shortened(" ".join(each.text for each in self.clauses), _LONGEST_LABEL)
        )


def add_steps(scores: Scores, weight: float, allowed: Flags | None, more: MoreEvidence | None) -> None:
    """Closes most of the gap between each step's best tools and the best of all."""
    clauses, found = scores.reading.clauses, scores.match.term_hits
    row_of = {term.term: row for row, term in enumerate(found)}
    rows = [[row_of[term] for term in clause.terms if term in row_of] for clause in clauses]
    by_clause = [[found[row] for row in each] for each in rows]
    is_in_doubt = more is None and not any(clause.begins_step for clause in clauses)
    if is_in_doubt and _one_tool_answers(scores, by_clause, allowed):
        return
    candidates, own = _candidates(scores, by_clause, allowed)
    if not len(candidates):
        return
    table = scores.match.by_group(rows, candidates)
    worths = [sum([term.worth for term in terms]) for terms in by_clause]
    if more is not None:
        table += [more(clause, worth)[candidates] for clause, worth in zip(clauses, worths, strict=True)]
    steps = _joined(clauses, table, worths, _CLEAR_MATCH * scores.rare_word * (2 if more else 1))
    if len(steps) < 2:
        return
    lifts = _lifts(steps, own, own.item(own.argmax()), weight)
    scores.lifted |= {candidates.item(at): own.item(at) + value for at, (value, _) in lifts.items()}

    def answered_by(position: int) -> Part | None:
        if position not in candidates:
            return None
        at = int((candidates == position).argmax())
        fitting = max(steps, key=lambda step: step.scores[at] / max(step.best, step.clear))
        value, step = lifts.get(at, (0.0, fitting))
        return step.part(value) if step.scores[at] else None

    scores.step_of = answered_by


def _one_tool_answers(scores: Scores, by_clause: list[list[TermHits]], allowed: Flags | None) -> bool:
    """The tool with the most evidence lacks too little of any clause for another to be needed."""
    leader = int((scores.evidence if allowed is None else scores.evidence * allowed).argmax())
    for terms in by_clause:
        room = _UNANSWERED * scores.rare_word
        for term in terms:
            if term.hits and not any(hits.value_at(leader) for hits in term.hits):
                room -= term.worth
                if room < 0:
                    return False
    return True


def _candidates(
    scores: Scores, by_clause: list[list[TermHits]], allowed: Flags | None
) -> tuple[Ints, Floats]:
    """The tools that may answer a step, with their scores so far."""
    near = scores.near_top(allowed)
    positions, own = near.positions, near.scores
    if len(positions) > _MOST_CANDIDATES:
        order = best_first(own, _MOST_CANDIDATES)
        positions, own = positions[order], own[order]
    if not near.floor:  # every tool that matches is near the top
        return positions, own
    others: set[int] = set()
    for terms in by_clause:
        if matched := [term for term in terms if term.count]:
            holders = min(matched, key=attrgetter("count")).hits[0].documents
            evidence = near.evidence.take(holders)
            if evidence.item(evidence.argmax()) < near.floor:
                others.update(holders.take(best_first(evidence, _PER_CLAUSE)).tolist())
    if not others:
        return positions, own
    further = np.array(sorted(others))
    further = further[near.evidence.take(further) > 0]
    return np.concatenate([positions, further]), np.concatenate([own, scores.boosted(further)])


def _lifts(steps: Sequence[_Step], own: Floats, top: float, weight: float) -> dict[int, tuple[float, _Step]]:
    """By candidate, the most that a step lifts it, and that step. `own` has their scores so far."""
    context = own + top  # the whole request helps to choose among a step's tools: "then delete it"
    lifts: dict[int, tuple[float, _Step]] = {}
    for step in steps:
        ordered = step.scores * context
        share, best = weight * min(1.0, step.best / step.clear) ** 2, 0.0
        for _ in range(_LIFTED):
            at = int(ordered.argmax())
            fit = ordered.item(at)
            best = best or fit
            value = on_grid(share * (fit / best) ** 2 * (top - own.item(at)))
            if value > (lifts[at][0] if at in lifts else 0.0):
                lifts[at] = value, step
            ordered[at] = 0
            share *= _FADING
    return lifts


def _joined(clauses: Sequence[Clause], table: Floats, worths: Sequence[float], clear: float) -> list[_Step]:
    """A clause continues the step before it if one tool answers both, unless it is worded as a new one."""
    steps: list[_Step] = []
    bests = np.maximum.reduce(table, axis=1).tolist()
    for clause, row, best, worth in zip(clauses, table, bests, worths, strict=True):
        if not best:
            continue
        if steps and not clause.begins_step:
            last = steps[-1]
            both = last.scores + row
            together = both.item(both.argmax())
            if together - max(last.best, best) >= _ONE_STEP * min(last.best, best):
                steps[-1] = _Step([*last.clauses, clause], both, together, last.clear)
                continue
        steps.append(_Step([clause], row, best, min(clear, worth) if clause.begins_step else clear))
    return steps
