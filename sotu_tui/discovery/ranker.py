"""The built-in tool ranker."""

from collections.abc import Iterable
from functools import cache, cached_property
from typing import TYPE_CHECKING, get_args

from sotu_tui.basics import Progress
from sotu_tui.discovery.catalog import Catalog
from sotu_tui.discovery.policy import Policy
from sotu_tui.discovery.settings import DiscoverySettings
from sotu_tui.discovery.signals import Signals
from sotu_tui.discovery.standing import Standing
from sotu_tui.errors import InputError, did_you_mean
from sotu_tui.retrievers.base import Explanation, Mode, Ranking, Request, Retriever
from sotu_tui.search.semantic.models import open_models, require_semantic_extra
from sotu_tui.search.settings import SemanticSettings

if TYPE_CHECKING:
    from sotu_tui.discovery.meaning import Meaning
    from sotu_tui.retrievers.confidence import Calibration

_MODES = get_args(Mode)


class ToolRanker(Retriever):
    """Cheap to make: the catalog is indexed on the first query, or by `prepare`."""

    def __init__(
        self,
        catalog: Catalog,
        settings: DiscoverySettings | None = None,
        *,
        semantic: SemanticSettings | None = None,
        calibration: "Calibration | None" = None,
        permissioned_names: Iterable[str] | None = None,
        prefer_names: Iterable[str] | None = None,
        forced_names: Iterable[str] | None = None,
    ) -> None:
        self.catalog = catalog
        self.settings = settings or _default_settings()
        self.semantic = semantic
        if self.settings.ranker == "hybrid":
            require_semantic_extra()
        self.calibration = calibration
        self._permissioned = None if permissioned_names is None else _name_set(permissioned_names)
        self._preferred = _name_set(prefer_names or ())
        self._forced = _name_set(forced_names or ())
        self.label = self.settings.ranker
        self.items = catalog.items
        self.prefix_stable = self.settings.ranker != "core-first" and not self._forced
        self._last_explained: Standing | None = None

    def prepare(self, progress: Progress | None = None) -> None:
        """Do now the work that the first query would wait for. `progress` counts the texts embedded."""
        self._meaning(progress)
        self.rank(Request("any word", 1))

    def rank(self, request: Request) -> Ranking:
        return self.standing(request).ranking

    def explain(self, request: Request, name: str) -> Explanation:
        standing = self._last_explained
        if standing is None or standing.request != request:
            standing = self._last_explained = self.standing(request)
        return standing.explain(name)

    def standing(self, request: Request) -> Standing:
        """The ranking, together with what it takes to explain any tool's place in it."""
        check_request(request)
        index, signals, policy = self.catalog.index, self._signals, self._policy
        allowed = policy.allowed(request.mode)
        scores = signals.evidence(request)
        if meaning := self._meaning():
            meaning.add_similarity(scores, request, self.settings.weights.similarity)
        signals.add_boosts(scores, policy.preferred)
        if meaning:
            meaning.add_rerank(scores, request, self.settings.weights.rerank, allowed)
        signals.add_names(scores, request.query)
        signals.add_companions(scores, allowed)
        return Standing(request, index, policy, scores, self.settings, self.calibration)

    def _meaning(self, progress: Progress | None = None) -> "Meaning | None":
        if self.settings.ranker != "hybrid":
            return None
        from sotu_tui.discovery.meaning import Meaning

        semantic = self.semantic = self.semantic or SemanticSettings()
        return self.catalog.derived(
            semantic, lambda: Meaning(self.catalog.index, open_models(semantic), progress)
        )

    @cached_property
    def _signals(self) -> Signals:
        weights = self.settings.weights
        return self.catalog.derived(weights, lambda: Signals(self.catalog.index, weights))

    @cached_property
    def _policy(self) -> Policy:
        core_first = self.settings.ranker == "core-first"
        return Policy(self.catalog.index, core_first, self._permissioned, self._preferred, self._forced)


def check_request(request: Request) -> None:
    if not isinstance(request.query, str):
        raise InputError(f"The query should be text, not {type(request.query).__name__}")
    if not hasattr(request.k, "__index__") or isinstance(request.k, bool) or request.k < 1:
        raise InputError(f"K should be a whole number, 1 or more, not {request.k!r}")
    if request.mode not in _MODES:
        mend = did_you_mean(str(request.mode), _MODES) or f"Use one of: {', '.join(_MODES)}"
        raise InputError(f"There is no mode '{request.mode}'", mend=mend)


@cache
def _default_settings() -> DiscoverySettings:
    return DiscoverySettings()


def _name_set(names: Iterable[str]) -> frozenset[str]:
    return frozenset([names] if isinstance(names, str) else names)
