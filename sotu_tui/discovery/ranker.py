"""The lexical tool rankers, and the steps that any other built-in one extends."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from typing import Any, get_args

from sotu_tui.basics import Progress
from sotu_tui.discovery.catalog import Catalog
from sotu_tui.discovery.policy import Policy
from sotu_tui.discovery.scores import Scores
from sotu_tui.discovery.selection import Selection
from sotu_tui.discovery.settings import DiscoverySettings
from sotu_tui.discovery.signals import Signals
from sotu_tui.discovery.steps import MoreEvidence, add_steps
from sotu_tui.errors import InputError, did_you_mean
from sotu_tui.retrievers.base import Explanation, Mode, Ranking, Request, Retriever
from sotu_tui.retrievers.confidence import Calibration
from sotu_tui.retrievers.rankers import RANKERS
from sotu_tui.search.arrays import Flags
from sotu_tui.search.settings import SemanticSettings
from sotu_tui.subjects import Subject

_MODES = get_args(Mode)


class ToolRanker(Retriever):
    """Cheap to make: the catalog is indexed on the first query, or by `prepare`."""

    core_first = False  # core and preferred tools have slots reserved

    def __init__(
        self,
        catalog: Catalog,
        settings: DiscoverySettings | None = None,
        *,
        semantic: SemanticSettings | None = None,
        calibration: Calibration | None = None,
        permissioned_names: Iterable[str] | None = None,
        prefer_names: Iterable[str] | None = None,
        forced_names: Iterable[str] | None = None,
    ) -> None:
        self.catalog = catalog
        self.settings = settings or _default_settings()
        self.semantic = semantic
        self.calibration = calibration
        self._permissioned = None if permissioned_names is None else _name_set(permissioned_names)
        self._preferred = _name_set(prefer_names or ())
        self._forced = _name_set(forced_names or ())
        self.label = self.ranker = self.settings.ranker
        self.can = RANKERS[self.ranker].can
        self.items = catalog.items
        self.prefix_stable = not self.core_first and not self._forced
        self._last_explained: Selection | None = None

    def prepare(self, progress: Progress | None = None) -> None:
        self.rank(Request("any word", 1))

    def rank(self, request: Request) -> Ranking:
        return self.answer(request).ranking

    def explain(self, request: Request, name: str) -> Explanation:
        selection = self._last_explained
        if selection is None or selection.request != request:
            selection = self._last_explained = self.answer(request)
        return selection.explain(name)

    def answer(self, request: Request) -> Selection:
        check_request(request)
        signals, policy = self._signals, self._policy
        allowed = policy.allowed(request.mode)
        scores = signals.evidence(request)
        self.add_evidence(scores, request)
        signals.add_boosts(scores, policy.preferred)
        if scores.reading.clauses and (weight := self.settings.weights.step):
            add_steps(scores, weight, allowed, self.step_evidence(scores))
        self.rerank(scores, request, allowed)
        signals.add_names(scores, request.query)
        signals.add_companions(scores, allowed)
        return Selection(request, self.catalog.index, policy, scores, self.settings, self.calibration)

    def steered(self, permit: Sequence[str], prefer: Sequence[str], force: Sequence[str]) -> Retriever:
        for name in (*permit, *prefer, *force):
            if name not in self.catalog:
                mend = did_you_mean(name, self.catalog.by_name) or "'sotu catalog list' names the tools"
                raise InputError(f"The catalog has no tool '{name}'", mend=mend)
        return type(self)(
            self.catalog,
            self.settings,
            semantic=self.semantic,
            calibration=self.calibration,
            permissioned_names=permit or None,
            prefer_names=prefer,
            forced_names=force,
        )

    def add_evidence(self, scores: Scores, request: Request) -> None:
        """Where another ranker adds to what the words matched, with `scores.add`."""

    def step_evidence(self, scores: Scores) -> MoreEvidence | None:
        """Where another ranker says what it adds for each clause of a request."""
        return None

    def rerank(self, scores: Scores, request: Request, allowed: Flags | None) -> None:
        """Where another ranker reorders the best tools, with `scores.lift`."""

    @cached_property
    def _signals(self) -> Signals:
        weights = self.settings.weights
        return self.catalog.derived(weights, lambda: Signals(self.catalog.index, weights))

    @cached_property
    def _policy(self) -> Policy:
        return Policy(self.catalog.index, self.core_first, self._permissioned, self._preferred, self._forced)


class CoreFirstRanker(ToolRanker):
    core_first = True


def tool_ranker(catalog: Catalog, settings: DiscoverySettings | None = None, **options: Any) -> ToolRanker:
    """The ranker that the settings name. `options` are those of `ToolRanker`."""
    settings = settings or _default_settings()
    ranker: ToolRanker = RANKERS[settings.ranker].factory(Subject.TOOLS)(catalog, settings, **options)
    return ranker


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
