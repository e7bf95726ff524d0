"""Ratings of evidence that only a retriever's reply holds. No file has the item, so they go to the queue."""

from collections.abc import Callable

from sotu_tui.feedback.book import LabelBook
from sotu_tui.feedback.labels import EVIDENCE_TASK, Label, safe_query
from sotu_tui.memory.feedback import query_key
from sotu_tui.operations.review.session import Review
from sotu_tui.operations.review.store import open_run_store
from sotu_tui.privacy.redaction import safe_id
from sotu_tui.workspace.workspace import Workspace


def rate_returned(
    workspace: Workspace, memory_id: str, query: str, useful: bool
) -> tuple[bool, Callable[[], object]]:
    """The same verdict again takes the rating back. Gives whether one now stands, and how to undo this."""
    book, rating = Review(workspace, demo_runs=False).book, "useful" if useful else "not_useful"
    about = Label("", None, EVIDENCE_TASK, "", memory_id=safe_id(memory_id), query=safe_query(query))
    own = [one for one in book.on_target(about.target) if one.reviewer == book.reviewer and not one.is_final]
    stands = not own or own[-1].rating != rating
    steps = [book.delete(label.feedback_id) for label in own]
    steps += [book.add_beside(about, rating=rating)] if stands else []
    return stands, lambda: [book.undo(step) for step in reversed(steps)]


def returned_verdicts(workspace: Workspace, query: str) -> dict[str, bool]:
    """By stored id, whether each item that was rated for this query is useful."""
    if not workspace.runs_path.exists():
        return {}
    book = LabelBook(open_run_store(workspace, expire=False, demo_runs=False))
    labels = book.where("kind = 'evidence' AND NOT in_memory_file AND NOT superseded AND status != 'deleted'")
    key = query_key(safe_query(query))
    return {
        one.memory_id or "": one.rating == "useful" for one in labels if query_key(one.query or "") == key
    }
