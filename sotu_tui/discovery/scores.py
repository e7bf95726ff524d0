"""A score for every tool, kept together with the addends that made it."""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sotu_tui.discovery.wording import Reading
from sotu_tui.search.arrays import Flags, Floats, Ints, best_first, floor_of_best, reaching
from sotu_tui.search.breakdown import Part
from sotu_tui.search.match import Match

PartsAt = Callable[[int], list[Part]]
Scored = dict[int, float]  # by position, best first

_NEAR_TOP = 256  # tools
_ALL_ARE_NEAR = 1000  # in a catalog up to this size, picking them out saves nothing


@dataclass(slots=True)
class Boost:
    """Each tool has a level, a small whole number, and gains that level's value if it matches."""

    levels: NDArray[Any]
    values: Floats  # by level, on the grid
    most: float  # no tool gains more
    signal: str
    field: str | None = None
    terms: Sequence[str] = ()  # by level, if a level stands for a word


@dataclass(slots=True)
class NearTop:
    """The allowed tools with the most evidence, by position, and their scores before any lift."""

    allowed: Flags | None
    evidence: Floats  # of every tool, but zero for those that are not allowed
    floor: float  # all others have less evidence
    positions: Ints
    scores: Floats


class Scores:
    """Every change goes through a method that also records how to name it: evidence, boosts, then lifts.

    Only evidence is summed for every tool. Boosts are small and lifts are few, so `best` adds them just to
    the tools near the top.
    """

    def __init__(self, reading: Reading, match: Match, rare_word: float) -> None:
        self.reading = reading
        self.query = reading.query
        self.match = match
        self.rare_word = rare_word
        self.evidence = match.scores  # above zero for the tools that match
        self.antecedent: Match | None = None  # the earlier words that the query points back at
        self.similarities: Floats | None = None
        self.named: Container[int] = ()  # the tools that the query names outright
        self.step_of: Callable[[int], Part | None] | None = None  # the step a tool answers, and its lift
        self.boosts: list[Boost] = []
        self.lifted: dict[int, float] = {}  # the whole score of each tool that was lifted
        self._addends: list[PartsAt] = [match.parts]
        self._near_top: NearTop | None = None
        self._totals: Floats | None = None

    def add(self, values: Floats, parts_at: PartsAt) -> None:
        self.evidence += values
        self._addends.append(parts_at)

    def lift(self, parts: Mapping[int, Part]) -> None:
        self.lifted |= {at: self.total(at) + part.value for at, part in parts.items()}
        self._addends.append(lambda at: [parts[at]] if at in parts else [])

    def boosted(self, positions: Ints) -> Floats:
        """The scores of some tools before any lift."""
        values = self.evidence.take(positions)
        if self.boosts:
            matched = values > 0
            for boost in self.boosts:
                values += boost.values.take(boost.levels.take(positions), mode="clip")
            values *= matched
        return values

    def total(self, position: int) -> float:
        if position in self.lifted:
            return self.lifted[position]
        return self.boosted(np.array([position])).item()

    @property
    def totals(self) -> Floats:
        """Every tool's score. Read it only once the ranking is done."""
        if self._totals is None:
            self._totals = self.boosted(np.arange(len(self.evidence)))
            self._totals[list(self.lifted)] = list(self.lifted.values())
        return self._totals

    def near_top(self, allowed: Flags | None) -> NearTop:
        """Ask only once the boosts are in."""
        if self._near_top is None or self._near_top.allowed is not allowed:
            evidence = self.evidence if allowed is None else self.evidence * allowed
            floor = floor_of_best(evidence, _NEAR_TOP) if len(evidence) > _ALL_ARE_NEAR else 0.0
            positions = reaching(evidence, floor)
            self._near_top = NearTop(allowed, evidence, floor, positions, self.boosted(positions))
        return self._near_top

    def best(self, k: int, allowed: Flags | None) -> Scored:
        """The top `k` among the allowed tools that score."""
        most_gain = sum([boost.most for boost in self.boosts])
        near = self._near_top
        if near is None or near.allowed is not allowed:
            evidence = self.evidence if allowed is None else self.evidence * allowed
            positions = reaching(evidence, floor_of_best(evidence, k) - most_gain)
            values = self.boosted(positions)
            order = best_first(values, k)
        else:
            positions, values = near.positions, near.scores
            order = best_first(values, k)
            needed = values.item(order.item(-1)) - most_gain if len(order) == k else 0.0
            if near.floor > max(needed, 0):  # a boost may raise a tool from further down
                positions = reaching(near.evidence, needed)
                values = self.boosted(positions)
                order = best_first(values, k)
        best = dict(zip(positions.take(order).tolist(), values.take(order).tolist(), strict=True))
        if not self.lifted:
            return best
        for at, total in self.lifted.items():
            if total and (allowed is None or allowed[at]):
                best[at] = total
        ranked = sorted(sorted(best), key=best.__getitem__, reverse=True)  # ties keep their order
        return {at: best[at] for at in ranked[:k]}

    def parts(self, position: int) -> list[Part]:
        """Largest first. They add up to the tool's score, exactly."""
        parts = [part for parts_at in self._addends for part in parts_at(position)]
        for boost in self.boosts if self.evidence[position] else ():
            level = min(int(boost.levels[position]), len(boost.values) - 1)
            term = boost.terms[level] if boost.terms else None
            parts.append(Part(boost.signal, boost.values.item(level), boost.field, term))
        parts = [part for part in parts if part.value]
        if self.step_of and (step := self.step_of(position)):
            parts.append(step)
        return sorted(parts, key=lambda part: -part.value)
