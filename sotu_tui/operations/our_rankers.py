"""The built-in rankers beside whatever ranks now: which can run, and what they make of a query."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from sotu_tui.errors import InputError
from sotu_tui.evaluation.gold import GoldQuery
from sotu_tui.evaluation.outcomes import request_for, run_queries
from sotu_tui.retrievers.base import Retriever
from sotu_tui.retrievers.rankers import RANKERS, ranker_names
from sotu_tui.subjects import Subject
from sotu_tui.workspace.assembly import open_items, open_retriever
from sotu_tui.workspace.pool import with_retriever
from sotu_tui.workspace.trust import require_trust
from sotu_tui.workspace.trust_actions import model_action
from sotu_tui.workspace.workspace import Workspace

NOT_DOWNLOADED = "Its model is not downloaded"
_MOST_ITEMS_TO_EMBED = 2000  # for one query's sake


class Opinion(NamedTuple):
    ranker: str
    rank: int | None
    passes: bool

    @property
    def text(self) -> str:
        place = f"rank {self.rank:,}" if self.rank else "not ranked"
        return f"{self.ranker} {'gets it right' if self.passes else 'fails too'} ({place})"

    def to_dict(self) -> dict[str, Any]:
        return self._asdict()


def worth_trying(workspace: Workspace, subject: Subject, current: str | None) -> list[str]:
    """Rankers without models differ only over core tools, so with no such tool one stands for all."""
    items = open_items(workspace, subject)
    if items is None:
        return []
    names = ranker_names(subject)
    plain = [name for name in names if not RANKERS[name].uses_models]
    if not any(item.is_core for item in items.values()):
        plain = [] if current in plain else plain[:1]
    return [name for name in names if name != current and (name in plain or RANKERS[name].uses_models)]


def why_not_ready(workspace: Workspace, ranker: str) -> str:
    """Empty when it can rank with no download, installation or approval."""
    if not RANKERS[ranker].uses_models:
        return ""
    from sotu_tui.search.semantic.model_files import is_downloaded
    from sotu_tui.search.semantic.models import require_semantic_extra

    try:
        require_semantic_extra()
        require_trust(workspace, model_action(workspace))
    except InputError as error:
        return str(error)
    semantic, root = workspace.settings.semantic, workspace.root
    models = filter(None, (semantic.model, semantic.reranker))
    return (
        ""
        if all((root and (root / name).is_dir()) or is_downloaded(name) for name in models)
        else NOT_DOWNLOADED
    )


def open_ours(workspace: Workspace, subject: Subject, ranker: str) -> Retriever:
    return open_retriever(with_retriever(workspace, subject, ranker), subject)


def opinions(
    workspace: Workspace, subject: Subject, query: GoldQuery, k: int, *, with_models: bool
) -> Iterator[Opinion]:
    """Of each ranker that is ready."""
    with_models = with_models and len(open_items(workspace, subject) or ()) <= _MOST_ITEMS_TO_EMBED
    for ranker in worth_trying(workspace, subject, None) if query.query else ():
        is_slow = RANKERS[ranker].uses_models and not with_models
        if not is_slow and not why_not_ready(workspace, ranker):
            with open_ours(workspace, subject, ranker) as retriever:
                (outcome,) = run_queries(retriever, [query], [k])
                ranks = [
                    retriever.explain(request_for(query, k), name).rank or float("inf")
                    for name in query.primary
                ]
            rank = (max if query.require_all_primary else min)(ranks or [float("inf")])
            yield Opinion(ranker, rank if isinstance(rank, int) else None, not outcome.fails(k))
