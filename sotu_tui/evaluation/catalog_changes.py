"""What a report keeps of its catalog, and which changes to it lie behind a broken query."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from sotu_tui.discovery.catalog import Catalog
from sotu_tui.discovery.drift import CatalogDiff, Change, diff, fingerprints_of, parse_fingerprints
from sotu_tui.evaluation.cases import ReportCase
from sotu_tui.evaluation.report import Report

_MOST_KEPT = 20_000


class Link(NamedTuple):
    tool: str
    change: str
    role: str  # expected, forbidden, or ahead of what was expected
    text: str


def stored_fingerprints(catalog: Catalog | None) -> dict[str, str] | None:
    if catalog is None or len(catalog) > _MOST_KEPT:
        return None
    return {name: each.text for name, each in sorted(fingerprints_of(catalog).items())}


def catalog_diff(a: Report, b: Report) -> CatalogDiff | None:
    """None unless both reports kept their catalog."""
    if a.catalog_fingerprints is None or b.catalog_fingerprints is None:
        return None
    return diff(parse_fingerprints(a.catalog_fingerprints), parse_fingerprints(b.catalog_fingerprints))


def links(broken: Iterable[tuple[ReportCase, ReportCase]], changes: CatalogDiff) -> dict[str, list[Link]]:
    """By query id. A link is a change to a tool that the query involves, and so a likely cause."""
    by_name = {change.name: change for change in changes.changes()}
    by_name |= {old: Change("renamed", old, f"now {new}") for old, new in changes.renamed.items()}
    found = {after.id: [*_links(after, by_name)] for _, after in broken}
    return {query_id: own for query_id, own in found.items() if own}


def _links(case: ReportCase, changes: Mapping[str, Change]) -> Iterator[Link]:
    rank = case.placement.deciding_rank(case.gold)
    roles = dict.fromkeys(case.expected, "expected") | dict.fromkeys(case.placement.forbidden, "forbidden")
    for name in case.returned_top[: rank and rank - 1]:
        roles.setdefault(name, "ahead")
    for name, role in roles.items():
        if change := changes.get(name):
            detail = f" ({change.detail})" if change.detail else ""
            where = " and ranks ahead" if role == "ahead" else ""
            yield Link(name, change.kind, role, f"{name} was {change.kind}{detail}{where}")
