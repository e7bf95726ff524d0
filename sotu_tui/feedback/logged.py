"""The scores that a log holds, as labels to review. They give way to the same trace's own feedback."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from sotu_tui.feedback import cells
from sotu_tui.feedback.book import LabelBook
from sotu_tui.feedback.labels import Label
from sotu_tui.feedback.ratings import read_scale
from sotu_tui.logs.scores import is_judgement
from sotu_tui.logs.turn import Turn
from sotu_tui.privacy.redaction import digest
from sotu_tui.runs.tracing import safe_name

_PREFIX = "fb-log-"


def is_from_a_log(label: Label) -> bool:
    return label.feedback_id.startswith(_PREFIX)


def queue_scores(book: LabelBook, turns: Iterable[Turn]) -> int:
    """How many labels are new. A score's comment stays with its turn, so that purging the log erases it."""
    found = list(_labels(turns, book.now()))
    with book.database.writing():
        known = book.where("1")
        taken = {label.feedback_id for label in known}
        rated = _ids_in(label for label in known if not is_from_a_log(label))
        new = [label for label, ids in found if label.feedback_id not in taken and rated.isdisjoint(ids)]
        book.insert(new, "imported")
    return len(new)


def give_way(book: LabelBook, arrived: Iterable[Label]) -> None:
    """A feedback file has the same scores with their reviewers, and they must not count twice."""
    ids = _ids_in(arrived)
    for label in book.where("status = 'pending' AND NOT superseded AND feedback_id LIKE ?", f"{_PREFIX}%"):
        if not ids.isdisjoint(_ids_in([label])):
            book.save(label, replace(label, status="deleted"), "replaced by imported feedback")


def _ids_in(labels: Iterable[Label]) -> set[str]:
    return {one for label in labels for one in (label.run_id, label.trace_id) if one}


def _labels(turns: Iterable[Turn], now: str) -> Iterator[tuple[Label, tuple[str, ...]]]:
    """Each with every id of its turn. Good scores come too, or every rate would count only the bad."""
    scored = [
        (turn.id, turn.trace_ids, turn.at, one) for turn in turns for one in filter(is_judgement, turn.scores)
    ]
    values = defaultdict[str, set[str]](set)
    for *_, score in scored:
        values[score.name].add(cells.text(score.value))
    scales = {name: read_scale(name, its_values, ()) for name, its_values in values.items()}
    for turn_id, trace_ids, at, score in scored:
        # On a scale that a feedback file would be asked about, only the low end is plain.
        rating = scales[score.name][cells.text(score.value)] or ("not_useful" if score.is_bad else None)
        if rating and rating != "skip":
            label = Label(
                feedback_id=_PREFIX + digest(repr((turn_id, score.name, score.value, score.comment)))[:16],
                run_id=turn_id,
                task_id=safe_name(score.name),
                created_at=at or now,
                rating=rating,
                status="pending",
                source="imported",
                criterion=safe_name(score.name),
                trace_id=next(iter(trace_ids), ""),
            )
            yield label, (turn_id, *trace_ids)
