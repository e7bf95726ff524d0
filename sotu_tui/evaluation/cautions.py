"""Warnings that a report's figures measure a mismatch between its inputs, rather than the ranking."""

from collections import Counter
from collections.abc import Mapping, Sequence
from shlex import quote

from sotu_tui.errors import did_you_mean
from sotu_tui.evaluation.outcomes import Outcome
from sotu_tui.files.wording import listed
from sotu_tui.retrievers.base import Item, Retriever
from sotu_tui.retrievers.names import Meanings, ambiguous_names
from sotu_tui.subjects import Subject

UNREVIEWED_SOURCE = "log-unreviewed"
_LOG_SOURCES = ("log", "search")
_MOST_NAMES_FOR_A_HINT = 5_000


def nearest_name(name: str, items: Mapping[str, Item] | None) -> str | None:
    """A "did you mean", unless there are too many names to look through quickly."""
    return did_you_mean(name, items) if items and len(items) <= _MOST_NAMES_FOR_A_HINT else None


def mismatches(
    outcomes: Sequence[Outcome], retriever: Retriever, subject: Subject, k: int, unknown_labels: Sequence[str]
) -> list[str]:
    ambiguous = ambiguous_names(unknown_labels, retriever.items)
    found = (
        _ambiguous_expected(ambiguous, subject),
        _unknown_expected(
            [name for name in unknown_labels if name not in ambiguous], retriever.items, subject
        ),
        None if retriever.ranker else _unknown_returned(outcomes, retriever.items, subject, k),
        _unranked(retriever, outcomes),
        _failed_calls(outcomes),
        _unchecked_scope(outcomes),
        _labels_from_a_log(retriever, outcomes),
    )
    return list(filter(None, found))


def _alternatives(ambiguous: Meanings) -> str:
    return listed([f"{name} ({' or '.join(meant[:3])})" for name, meant in ambiguous.items()], 5)


def _ambiguous_expected(ambiguous: Meanings, subject: Subject) -> str | None:
    if not ambiguous:
        return None
    name, meant = next(iter(ambiguous.items()))
    command = f"sotu catalog rename {quote(name)} {quote(meant[0])}"
    fix = f"Say which, adding any --catalog and --gold that you gave: {command}"
    return (
        f"Some labels could mean several {subject.plural}, and count as misses: {_alternatives(ambiguous)}. "
        + (fix if subject.has_schemas else "Write more of each id.")
    )


def _unchecked_scope(outcomes: Sequence[Outcome]) -> str | None:
    if not (unchecked := [each.query.id for each in outcomes if not each.is_scope_known]):
        return None
    return (
        f"The filters of {listed(unchecked)} could not be checked: some items' metadata is not known. "
        "Return it with each item, or name the memory with --memory."
    )


def _unknown_expected(names: Sequence[str], items: Mapping[str, Item] | None, subject: Subject) -> str | None:
    if not names:
        return None
    found = f"The gold queries expect {subject.unknown_items}, which count as misses: {listed(names, 10)}."
    return f"{found} {nearest_name(names[0], items) or ''}".strip()


def _unknown_returned(
    outcomes: Sequence[Outcome], items: Mapping[str, Item] | None, subject: Subject, k: int
) -> str | None:
    """With nothing to check the names against, the sign is that none of them is any query's label."""
    returned = list(dict.fromkeys(name for outcome in outcomes for name in outcome.offered(k)))
    if items is not None:
        unknown = [name for name in returned if name not in items]
        if not unknown:
            return None
        ambiguous = ambiguous_names(unknown, items, are_labels=False)
        doubt = f" Some could mean several: {_alternatives(ambiguous)}." if ambiguous else ""
        cost = " Their cost is unknown, so there are no token figures." * subject.has_schemas
        return f"The rankings hold {subject.unknown_items}: {listed(unknown)}.{doubt}{cost}"
    labels = dict.fromkeys(name for outcome in outcomes for name in outcome.query.primary)
    known = {*labels, *(name for one in outcomes for name in (*one.query.acceptable, *one.query.forbidden))}
    # Another owner's items explain the misses by themselves.
    if not labels or not returned or any(one.outside_scope for one in outcomes) or known & set(returned):
        return None
    return (
        f"No name in the rankings ({listed(returned)}) is one that a gold query expects "
        f"({listed(list(labels))}). Check that both name things the same way."
    )


def _unranked(run: Retriever, outcomes: Sequence[Outcome]) -> str | None:
    absent = [each.query.id for each in outcomes if not run.answers(each.query.id, each.query.query)]
    if not absent:
        return None
    return f"The run has no ranking for {len(absent):,} of the queries, such as {absent[0]}."


def _labels_from_a_log(retriever: Retriever, outcomes: Sequence[Outcome]) -> str | None:
    """Nothing says which system wrote a log, so any but our own rankers may have."""
    sources = Counter(outcome.query.source for outcome in outcomes)
    if unreviewed := sources[UNREVIEWED_SOURCE]:
        return (
            f"{unreviewed:,} of {len(outcomes):,} labels are unreviewed: they are what the model called in a "
            "log. It could call only what was offered, so the retriever behind that log scores too well on "
            "labels from its own log, and any other too badly."
        )
    if not retriever.ranker and (reviewed := sum(sources[name] for name in _LOG_SOURCES)):
        return (
            f"{reviewed:,} of {len(outcomes):,} labels come from a log. If it is this retriever's own log, "
            "the figures may be too good: reviewers tend to accept a tool that they were shown."
        )
    return None


def _failed_calls(outcomes: Sequence[Outcome]) -> str | None:
    errors = Counter(outcome.error for outcome in outcomes if outcome.error is not None)
    if not errors:
        return None
    ((commonest, _),) = errors.most_common(1)
    return f"The call failed for {errors.total():,} of {len(outcomes):,} queries, each a miss: {commonest}"
