"""The demo's feedback on an agent: two model-written reviews of each turn, imported with their texts."""

from sotu_tui.feedback.book import LabelBook
from sotu_tui.feedback.exchange import read_file, store_file
from sotu_tui.files.bundled import bundled_path
from sotu_tui.runs.store import RunStore


def fill_turns(store: RunStore, mark: str) -> None:
    """Once only, which the mark records: what the user then purges or deletes stays gone."""
    file = read_file(bundled_path("fixtures/demo-feedback.csv"))
    with store.database.writing():
        if not store.database.has_mark(mark):
            store_file(LabelBook(store), file, with_text=True)
            store.database.set_mark(mark)
