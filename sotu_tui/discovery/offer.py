"""What an agent is offered for one query, from the built-in ranker or from any other retriever."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, partial
from os import PathLike
from typing import Any

from sotu_tui.discovery.catalog import Catalog
from sotu_tui.discovery.history import as_turns
from sotu_tui.discovery.ranker import check_request, tool_ranker
from sotu_tui.discovery.settings import DiscoverySettings
from sotu_tui.files.models import validate
from sotu_tui.retrievers.base import Candidate, Explanation, Mode, Ranking, Request, Retriever, Turn
from sotu_tui.retrievers.budget import within_budget
from sotu_tui.search.query import parse_query
from sotu_tui.search.settings import SemanticSettings


def default_k(mode: str) -> int:
    return 48 if mode == "analyzer" else 128


class DiscoveryOffer:
    """Its attributes are the keys of `sotu discover --json`. Each is worked out when first read."""

    def __init__(self, retriever: Retriever, request: Request) -> None:
        self._retriever = retriever
        self.request = request
        self.query: str = request.query
        self.mode: Mode = request.mode
        self.k: int = request.k
        self._answer = retriever.answer(request)

    @property
    def ranking(self) -> Ranking:
        return self._answer.ranking

    @property
    def names(self) -> list[str]:
        return self._answer.names

    @property
    def top_score(self) -> float | None:
        return self._answer.judged.top_score

    @property
    def second_score(self) -> float | None:
        return self._answer.judged.second_score

    @property
    def score_gap(self) -> float | None:
        return self._answer.judged.score_gap

    @property
    def low_confidence(self) -> bool:
        return self._answer.judged.low_confidence

    @property
    def confidence(self) -> float | None:
        return self._answer.judged.confidence

    @cached_property
    def candidates(self) -> list[Candidate]:
        return self._answer.candidates()

    @cached_property
    def terms(self) -> list[str]:
        """The query as we analyse it; another retriever may read it otherwise."""
        if wording := self._answer.wording():
            return wording.asked + wording.arguments
        return [term.term for term in parse_query(self.query).terms]

    @property
    def arguments(self) -> list[str]:
        """Those of `terms` that are only mentioned, as in a URL. Known for the built-in ranker only."""
        return list(wording.arguments) if (wording := self._answer.wording()) else []

    @property
    def negated(self) -> list[str]:
        """The terms that the query rules out, which are not searched. For the built-in ranker only."""
        return list(wording.negated) if (wording := self._answer.wording()) else []

    @cached_property
    def unmatched_terms(self) -> list[str]:
        """Terms that no tool holds. Known for the built-in ranker only."""
        return self._answer.unmatched_terms()

    @cached_property
    def withheld(self) -> list[str]:
        return self._answer.withheld()

    @cached_property
    def schema_tokens(self) -> int | None:
        """None when the retriever's tools, or one that it offers, are not known."""
        items = self._retriever.items
        if items is None or not all(name in items for name in self.ranking.names):
            return None
        return sum(items[name].tokens for name in self.ranking.names)

    @cached_property
    def skipped(self) -> list[Candidate]:
        """Those that ranked well enough, and did not fit the token budget."""
        return self._answer.over_budget()

    def tokens_of(self, name: str) -> int | None:
        item = (self._retriever.items or {}).get(name)
        return item.tokens if item else None

    def runners_up(self, count: int) -> list[Candidate]:
        """The best tools below the cut. Known for the built-in ranker only."""
        return self._answer.runners_up(count)

    def why(self, name: str) -> Explanation:
        """Any tool's rank and parts, or why it is absent."""
        return self._answer.explain(name)

    def to_dict(self) -> dict[str, Any]:
        return {
            "query": self.query,
            "terms": self.terms,
            "unmatched_terms": self.unmatched_terms,
            "mode": self.mode,
            "k": self.k,
            "top_score": self.top_score,
            "second_score": self.second_score,
            "score_gap": self.score_gap,
            "low_confidence": self.low_confidence,
            "confidence": self.confidence,
            "schema_tokens": self.schema_tokens,
            "withheld": self.withheld,
            "candidates": [
                found.to_dict() | {"schema_tokens": self.tokens_of(found.name)} for found in self.candidates
            ],
            "skipped": [
                {"name": found.name, "score": found.score, "schema_tokens": self.tokens_of(found.name)}
                for found in self.skipped
            ],
        }

    def __repr__(self) -> str:
        return f"DiscoveryOffer(query={self.query!r}, names={self.names!r})"


def make_offer(retriever: Retriever, request: Request) -> DiscoveryOffer:
    """A failed call of an outside retriever gives an offer with no candidates and `ranking.error`."""
    check_request(request)
    return DiscoveryOffer(retriever, request)


def discover_tools(
    query: str,
    catalog: "Catalog | str | PathLike[str] | Sequence[Any]",
    k: int | None = None,
    mode: Mode = "supervised",
    *,
    history: Iterable[Turn | Mapping[str, Any] | str] | None = None,
    permissioned_names: Iterable[str] | None = None,
    prefer_names: Iterable[str] | None = None,
    forced_names: Iterable[str] | None = None,
    settings: DiscoverySettings | Mapping[str, Any] | None = None,
    semantic: SemanticSettings | Mapping[str, Any] | None = None,
    budget: int | None = None,
) -> DiscoveryOffer:
    """The tools to offer for `query`, best first. Safe to call from several threads.

    `catalog` is what `load_catalog` returns; a path or a list of tool dicts is loaded again on every call.
    `history` holds earlier messages, oldest first, as `{"role", "content"}`.
    `settings` and `semantic` take the keys of those sections of `sotu.toml`: `{"ranker": "hybrid"}`.
    """
    if not isinstance(catalog, Catalog):
        from sotu_tui.discovery.readers.loading import load_catalog

        catalog = load_catalog(catalog)
    if settings is semantic is permissioned_names is prefer_names is forced_names is None:
        ranker = catalog.derived(tool_ranker, partial(tool_ranker, catalog))
    else:
        ranker = tool_ranker(
            catalog,
            None if settings is None else validate(DiscoverySettings, settings, field="settings"),
            semantic=None if semantic is None else validate(SemanticSettings, semantic, field="semantic"),
            permissioned_names=permissioned_names,
            prefer_names=prefer_names,
            forced_names=forced_names,
        )
    return make_offer(
        within_budget(ranker, budget),
        Request(query, default_k(mode) if k is None else k, mode, as_turns(history) if history else ()),
    )
