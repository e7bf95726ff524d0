"""A score for every tool, kept together with the addends that made it."""

from collections.abc import Callable, Container, Mapping, Sequence

import numpy as np

from sotu_tui.discovery.wording import Reading
from sotu_tui.search.arrays import Flags, Floats, Ints, best_first, contenders, on_grid
from sotu_tui.search.breakdown import Part
from sotu_tui.search.match import Match

PartsAt = Callable[[int], list[Part]]
Scored = dict[int, float]  # by position, best first

_DENSE_FROM = 5  # from one tool in this many, a pass over all is quicker than picking them out


class Scores:
    """Every change goes through a method that also records how to name it: evidence, boosts, then lifts.

    Boosts are small and reach much of the catalog, so `best` adds them only to tools near the top.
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
        self._addends: list[PartsAt] = [match.parts]
        self._boosts: list[tuple[Flags, float]] = []
        self._totals: Floats | None = None

    def add(self, values: Floats, parts_at: PartsAt) -> None:
        self.evidence += values
        self._addends.append(parts_at)

    def add_squared(self, roots: Sequence[tuple[Ints, Floats]], signal: str, field: str) -> None:
        """Each receiver that matches gains the square of the sum of its roots."""
        evidence = self.evidence
        receivers, values = (np.concatenate(column) for column in zip(*roots, strict=True))
        if len(receivers) * _DENSE_FROM > len(evidence):
            every = np.bincount(receivers, values, len(evidence))
            every *= every
            every *= evidence > 0
            evidence += every
            self._addends.append(lambda at: [Part(signal, every.item(at), field)])
            return
        before = evidence[receivers]
        np.add.at(evidence, receivers, values)  # summed in place, which spares a long array
        gains = evidence[receivers] - before
        gains *= gains * np.sign(before)
        evidence[receivers] = before + gains
        self._addends.append(
            lambda at: [Part(signal, gain, field) for gain in gains[receivers == at][:1].tolist()]
        )

    def boost(self, receivers: Flags, signal: str, value: float, field: str | None, term: str | None) -> None:
        """Only receivers that match gain."""
        value, evidence = on_grid(value), self.evidence
        self._boosts.append((receivers, value))
        self._addends.append(
            lambda at: [Part(signal, value, field, term)] if receivers[at] and evidence[at] else []
        )

    def lift(self, parts: Mapping[int, Part]) -> None:
        totals = self.totals
        for position, part in parts.items():
            totals[position] += part.value
        self._addends.append(lambda at: [parts[at]] if at in parts else [])

    @property
    def totals(self) -> Floats:
        """Every tool's score. Read it only once the evidence and the boosts are in."""
        if self._totals is None:
            totals, matched = self.evidence.copy(), self.evidence > 0
            for receivers, value in self._boosts:
                totals += (receivers & matched) * value
            self._totals = totals
        return self._totals

    def best(self, k: int, allowed: Flags | None) -> Scored:
        """The top `k` of `totals` among the allowed tools that score."""
        scores, boosts = (self.evidence, self._boosts) if self._totals is None else (self._totals, [])
        if allowed is not None:
            scores = scores * allowed
        positions = contenders(scores, k, sum([value for _, value in boosts]))
        values = scores[positions]
        for receivers, value in boosts:
            values[receivers[positions]] += value
        order = best_first(values, k)
        return dict(zip(positions[order].tolist(), values[order].tolist(), strict=True))

    def parts(self, position: int) -> list[Part]:
        """Largest first. They add up to the tool's score, exactly."""
        parts = [part for parts_at in self._addends for part in parts_at(position) if part.value]
        if self.step_of and (step := self.step_of(position)):
            parts.append(step)
        return sorted(parts, key=lambda part: -part.value)
