"""The tools to choose from when labelling a turn, pooled from the log and from every ranker at hand."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from sotu_tui.discovery.catalog import Catalog
from sotu_tui.discovery.tool import Tool
from sotu_tui.errors import InputError
from sotu_tui.files.limits import MAX_QUERY_CHARACTERS
from sotu_tui.logs.store import TurnStore
from sotu_tui.logs.turn import Turn, once_each
from sotu_tui.operations.labels.known import logged_names
from sotu_tui.retrievers.base import Request, Retriever
from sotu_tui.retrievers.rankers import RANKERS, ranker_names
from sotu_tui.subjects import Subject
from sotu_tui.workspace.assembly import catalog_of
from sotu_tui.workspace.workspace import Workspace

_OUR_DEPTH = 200  # far below the list that is shown, since it also orders what typing finds
_THEIR_DEPTH = 20
_NAMED_DEPTH = 20  # a lower rank is not worth naming as a reason
_SHORT_OFFER = 30  # a longer offer is the whole catalog more than a choice
_TURNS_READ_FOR_NAMES = 5_000


@dataclass(frozen=True, slots=True)
class Pool:
    names: Sequence[str]  # the likeliest first
    origins: Mapping[str, Sequence[str]]  # such as "called" and "hybrid #2"
    problems: Sequence[str] = ()


def pool_candidates(
    turn: Turn, tools: Catalog, rankers: Mapping[str, Retriever], in_gold: Sequence[str] = ()
) -> Pool:
    """What someone chose comes first. The rankings then take turns, so that each one's best are shown."""
    scores: dict[str, float] = defaultdict(float)
    origins: dict[str, list[str]] = defaultdict(list)
    problems, spellings = [], logged_names(turn, tools)
    chosen = {"in gold": turn.expected or in_gold, "drafted": turn.suggested, "called": turn.used}
    for origin, names in chosen.items():
        for name in names:
            origins[name].append(origin)
    offered = [name for name in turn.offered or () if name not in turn.search_tools]
    for place, name in enumerate(offered):
        scores[name] += _share(place) if len(offered) <= _SHORT_OFFER else 0
        origins[name].append("offered")
    for label, retriever in rankers.items():
        ranker = RANKERS.get(retriever.ranker or "")
        depth = _OUR_DEPTH if ranker else _THEIR_DEPTH
        request = Request(turn.query[:MAX_QUERY_CHARACTERS], depth, history=turn.history, query_id=turn.id)
        try:
            ranking = retriever.rank(request)
        except InputError as error:
            problems.append(f"{label}: {error}")
            continue
        if ranking.error:
            problems.append(f"{label}: {ranking.error}")
        weight = 2 if ranker and ranker.uses_models else 1  # it has the lexical ranker's evidence and its own
        for place, name in enumerate(spellings.get(name, name) for name in ranking.names):
            scores[name] += weight * _share(place)
            if place < _NAMED_DEPTH:
                origins[name].append(f"{label} #{place + 1}")
    ranked = sorted(scores, key=lambda name: (-scores[name], name))
    return Pool(once_each(*chosen.values(), ranked), dict(origins), problems)


def known_tools(workspace: Workspace, store: TurnStore) -> Catalog:
    """The catalog. Without one, the tools that the log names, which have no descriptions."""
    if (catalog := catalog_of(workspace, Subject.TOOLS)) is not None:
        return catalog
    turns = store.page(limit=_TURNS_READ_FOR_NAMES)
    names = {name for turn in turns for name in (*turn.called, *(turn.offered or ()), *(turn.expected or ()))}
    return Catalog(Tool(name) for name in sorted(names))


def ranker_at_hand(workspace: Workspace, *, with_models: bool) -> str | None:
    """The first of our rankers of this kind, unless it would have to download a model."""
    names = (name for name in ranker_names(Subject.TOOLS) if RANKERS[name].uses_models == with_models)
    return next(names, None) if not with_models or _has_models(workspace) else None


def _has_models(workspace: Workspace) -> bool:
    from sotu_tui.search.semantic.model_files import is_downloaded
    from sotu_tui.search.semantic.models import require_semantic_extra

    semantic, root = workspace.settings.semantic, workspace.root
    with suppress(InputError):
        require_semantic_extra()
        models = filter(None, (semantic.model, semantic.reranker))
        return all((root and (root / model).is_dir()) or is_downloaded(model) for model in models)
    return False


def _share(place: int) -> float:
    return 1 / (place + 3)
