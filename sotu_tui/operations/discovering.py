"""The tools that a workspace offers for one query."""

from collections.abc import Iterable, Mapping
from typing import Any

from sotu_tui.discovery.history import as_turns
from sotu_tui.discovery.offer import DiscoveryOffer, default_k, make_offer
from sotu_tui.discovery.ranker import check_request
from sotu_tui.errors import InputError
from sotu_tui.retrievers.base import Mode, Request, Retriever
from sotu_tui.retrievers.budget import within_budget
from sotu_tui.workspace.workspace import Workspace


def checked_request(
    query: str, k: int | None, mode: Mode, history: Iterable[Mapping[str, Any] | str] | None
) -> Request:
    """Make it before the retriever is opened, so that a mistake starts no program and loads no model."""
    request = Request(query, default_k(mode) if k is None else k, mode, as_turns(history or ()))
    check_request(request)
    return request


def offer_tools(
    workspace: Workspace, retriever: Retriever, request: Request, budget: int | None = None
) -> DiscoveryOffer:
    """Within this budget, or else the workspace's. A failed call is an error, never an empty offer."""
    offer = make_offer(within_budget(retriever, budget or workspace.settings.evaluation.budget), request)
    if offer.ranking.error:
        raise InputError(f"The retriever failed: {offer.ranking.error}")
    return offer
