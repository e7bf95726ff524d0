"""An offer that fits a token budget: the best tools in order, passing over each that no longer fits."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from sotu_tui.errors import InputError
from sotu_tui.retrievers.base import (
    Absence,
    Answer,
    Candidate,
    Explanation,
    Item,
    Ranking,
    Request,
    Retriever,
    Wording,
    Wrapper,
)
from sotu_tui.search.breakdown import Part

DEPTH = 128  # how far down the ranking a passed-over tool's place is filled from


def within_budget(retriever: Retriever, budget: int | None) -> Retriever:
    if budget is None:
        return retriever
    if not isinstance(budget, int) or isinstance(budget, bool) or budget < 1:
        raise InputError(f"The budget should be a whole number of tokens, 1 or more, not {budget!r}")
    if retriever.items is None:
        raise InputError("A token budget needs the tools' sizes", mend="Name their catalog with --catalog")
    return _Budgeted(retriever, budget)


def fill(
    names: Iterable[str], items: Mapping[str, Item], budget: int, k: int
) -> tuple[list[str], dict[str, int]]:
    """The names taken, and those skipped, with the tokens then left. An unknown size never fits."""
    taken: list[str] = []
    skipped: dict[str, int] = {}
    for name in names:
        if len(taken) == k:
            break
        if (item := items.get(name)) and item.tokens <= budget:
            taken.append(name)
            budget -= item.tokens
        else:
            skipped[name] = budget
    return taken, skipped


class _Budgeted(Wrapper):
    def __init__(self, inner: Retriever, budget: int) -> None:
        super().__init__(inner)
        self._budget = budget

    def rank(self, request: Request) -> Ranking:
        return self.answer(request).ranking

    def answer(self, request: Request) -> Answer:
        return _Filled(self.inner, request, self._budget)

    def explain(self, request: Request, name: str) -> Explanation:
        return self.answer(request).explain(name)


class _Filled(Answer):
    def __init__(self, retriever: Retriever, request: Request, budget: int) -> None:
        self.request, self._retriever, self._budget = request, retriever, budget
        self._whole = retriever.answer(request)
        first, items = self._whole.ranking, retriever.items or {}
        rankings = [first]
        taken, self._skipped = fill(first.names, items, budget, request.k)
        if self._skipped and len(first.names) == request.k < DEPTH:
            self._whole = retriever.answer(replace(request, k=DEPTH))
            rankings.append(self._whole.ranking)
            # The first answer's tools come first, since some of them may hold reserved slots.
            names = dict.fromkeys(name for ranking in rankings for name in ranking.names)
            taken, self._skipped = fill(names, items, budget, request.k)
        scores = {
            name: score
            for each in rankings
            for name, score in zip(each.names, each.scores or (), strict=False)
        }
        kept = None if first.scores is None else [scores.get(name, 0.0) for name in taken]
        self._ranking = replace(first, names=taken, scores=kept, error=rankings[-1].error)

    @property
    def judged(self) -> Ranking:
        return self._whole.judged

    def over_budget(self) -> list[Candidate]:
        return [candidate for candidate in self._whole.candidates() if candidate.name in self._skipped]

    def withheld(self) -> list[str]:
        return self._whole.withheld()

    def wording(self) -> Wording | None:
        return self._whole.wording()

    def unmatched_terms(self) -> list[str]:
        return self._whole.unmatched_terms()

    def parts(self, name: str) -> tuple[Part, ...] | None:
        return self._whole.parts(name)

    def explain(self, name: str) -> Explanation:
        found, names = self._whole.explain(name), self._ranking.names
        if name in self._skipped:
            item = (self._retriever.items or {}).get(name)
            size = f"its {item.tokens:,} tokens do" if item else "its size is not known, so it does"
            left = f"the {self._skipped[name]:,} left of the budget of {self._budget:,}"
            return replace(
                found, reason=f"It ranks {found.rank}, but {size} not fit {left}.", absence=Absence.BUDGET
            )
        if name in names:
            rank = names.index(name) + 1
            moved = f"It is offered in place {rank}, since better tools did not fit the budget."
            return replace(
                found, rank=rank, absence=None, reason=found.reason if rank == found.rank else moved
            )
        if found.absence is None:
            return replace(found, reason=f"It ranks {found.rank}, below the cut.", absence=Absence.BELOW_CUT)
        return found
