"""A score for every tool, kept together with the addends that made it."""

from collections.abc import Callable, Mapping

from sotu_tui.search.arrays import Flags, Floats, Ints, on_grid
from sotu_tui.search.breakdown import Part
from sotu_tui.search.match import Match
from sotu_tui.search.query import Query

PartsAt = Callable[[int], list[Part]]


class Scores:
    """Every change to `values` goes through a method that also records how to name it."""

    def __init__(self, query: Query, match: Match, rare_word: float) -> None:
        self.query = query
        self.match = match
        self.rare_word = rare_word
        self.values = match.scores
        self.antecedent: Match | None = None  # the earlier words that the query points back at
        self.similarities: Floats | None = None
        self._addends: list[PartsAt] = [match.parts]

    def add(self, values: Floats, parts_at: PartsAt) -> None:
        self.values += values
        self._addends.append(parts_at)

    def add_flat(
        self, receivers: Flags, signal: str, value: float, field: str | None, term: str | None
    ) -> None:
        value = on_grid(value)
        if value:
            self.add(
                receivers * value, lambda at: [Part(signal, value, field, term)] if receivers[at] else []
            )

    def add_to_matched(self, receivers: Ints, values: Floats, signal: str, field: str) -> None:
        """Only receivers that have a score gain, and once, though listed again with the same value."""
        so_far = self.values[receivers]
        values[so_far == 0] = 0
        self.values[receivers] = so_far + values
        self._addends.append(
            lambda at: [Part(signal, value, field) for value in values[receivers == at][:1].tolist()]
        )

    def add_few(self, parts: Mapping[int, Part]) -> None:
        for position, part in parts.items():
            self.values[position] += part.value
        self._addends.append(lambda at: [parts[at]] if at in parts else [])

    def parts(self, position: int) -> list[Part]:
        """Largest first. They add up to the tool's score, exactly."""
        parts = [part for parts_at in self._addends for part in parts_at(position) if part.value]
        return sorted(parts, key=lambda part: -part.value)
