"""Opens the retriever that a SPEC names. Whether it may be opened is the workspace's question."""

from collections.abc import Callable, Mapping
from pathlib import Path

from sotu_tui.errors import InputError
from sotu_tui.privacy.masking import is_masked
from sotu_tui.retrievers.base import Item, Retriever
from sotu_tui.retrievers.settings import RetrieverSettings
from sotu_tui.retrievers.specs import UrlSpec, parse_spec


def open_external(
    settings: RetrieverSettings,
    *,
    base_dir: Path,
    items: Mapping[str, Item] | None = None,
    notify: Callable[[str], None] = lambda _: None,
) -> Retriever:
    """Quick: nothing starts before the first request. Programs run in `base_dir`. Close it after use."""
    spec = parse_spec(settings.spec or "")
    if is_masked(settings.spec or ""):
        problem = f"The retriever {settings.spec} was recorded without its credential, so it cannot be called"
        raise InputError(problem, mend="Name it in sotu.toml, or take the credential from the environment")
    retriever: Retriever
    if isinstance(spec, UrlSpec):
        from sotu_tui.retrievers.http import HttpRetriever

        retriever = HttpRetriever(spec, settings, items)
    else:
        from sotu_tui.retrievers.command import CommandRetriever

        retriever = CommandRetriever(spec, settings, base_dir, items, notify)
    retriever.prefix_stable = not settings.per_k
    return retriever
