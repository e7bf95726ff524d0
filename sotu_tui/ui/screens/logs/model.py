"""The Logs screen's state: the diagnosis, and the lists that its findings open."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from sotu_tui.basics import Progress
from sotu_tui.errors import InputError
from sotu_tui.files.wording import counted
from sotu_tui.logs.store import EVERY_TURN, Filter, TurnStore
from sotu_tui.logs.turn import Status, Turn
from sotu_tui.operations.logs.diagnosis import diagnose
from sotu_tui.operations.logs.store import open_turn_store
from sotu_tui.retrievers.base import Retriever
from sotu_tui.subjects import Subject
from sotu_tui.ui.navigation import OpenEvaluation, OpenQuery
from sotu_tui.ui.screens.logs.labelling import Labelling
from sotu_tui.ui.view_model import Services
from sotu_tui.workspace.workspace import Workspace

_PAGE = 200
_PREVIEWED = 40
_STATUS_TITLES = {
    Status.UNREVIEWED: "Waiting for a label",
    Status.LABELLED: "Labelled with tools",
    Status.NO_MATCH: "Labelled no-match",
    Status.SKIPPED: "Skipped",
}


@dataclass(frozen=True, slots=True)
class Topic:
    """A finding, a tool or a status: a row that opens its turns, or further topics."""

    title: str
    count: int
    of: int = 0
    where: Filter | None = None
    parts: tuple["Topic", ...] = ()
    note: str = ""
    section: str = ""
    is_known: bool = True  # False when the log says too little to count it


@dataclass(eq=False)
class Level:
    """One list on the way from the diagnosis down to a turn."""

    topic: Topic
    rows: Sequence[Topic] | Sequence[Turn] = field(default_factory=list)
    index: int = 0

    @property
    def selected(self) -> Topic | Turn | None:
        return self.rows[min(self.index, len(self.rows) - 1)] if self.rows else None


class LogsModel:
    def __init__(self, screen: Services, changed: Callable[[], object], ranker: Callable[[str], Retriever]):
        self.screen, self._changed = screen, changed
        self.labelling = Labelling(screen, self._labelling_changed, ranker)
        self.store: TurnStore | None = None
        self.counts: dict[Status, int] | None = None
        self.levels = [Level(Topic("Diagnosis", 0))]
        self.preview: tuple[Topic, list[Turn]] | None = None
        self.problem = ""
        self._is_stale = False

    @property
    def level(self) -> Level:
        return self.levels[-1]

    @property
    def total(self) -> int:
        return sum((self.counts or {}).values())

    @property
    def turn(self) -> Turn | None:
        """The one in view."""
        if self.labelling.is_open:
            return self.labelling.card.turn if self.labelling.card else None
        return selected if isinstance(selected := self.level.selected, Turn) else None

    def reload(self) -> None:
        """Each label changes the store, so the diagnosis waits until the queue is left."""
        self._is_stale = self.labelling.is_open or any(map(self.screen.is_working, ("diagnosis", "import")))
        if self._is_stale:
            return
        workspace = self.screen.workspace

        def count(_: Progress) -> tuple[TurnStore, dict[Status, int]]:
            store = open_turn_store(workspace)
            return store, store.count_by_status()

        def counted_turns(found: tuple[TurnStore, dict[Status, int]]) -> None:
            (self.store, self.counts), self.problem = found, ""
            self._read_turns()
            self._diagnose()
            self._changed()

        self.screen.work("counts", count, counted_turns, failed=self._failed)

    def select(self, index: int) -> None:
        level = self.level
        level.index = index
        if isinstance(topic := level.selected, Topic):
            self._read_preview(topic)
        elif len(level.rows) - index < _PAGE // 2 and len(level.rows) < level.topic.count:
            self._read_turns(further=True)

    def can_open_row(self) -> bool:
        topic = self.level.selected
        has_content = isinstance(topic, Topic) and bool(topic.parts or (topic.where and topic.count))
        return has_content and not self.labelling.is_open

    def action_open_row(self) -> None:
        if isinstance(topic := self.level.selected, Topic):
            self.levels.append(Level(topic, topic.parts))
            self._read_turns()
            self._changed()

    def can_back(self) -> bool:
        return self.labelling.is_open or len(self.levels) > 1

    def action_back(self) -> None:
        if not self.labelling.is_open:
            self.levels.pop()
            self._changed()
        elif not self.labelling.clear():
            self.labelling.close()
            self._labelling_changed()

    def can_label(self) -> bool:
        return not self.labelling.is_open and bool(self.counts and self.counts[Status.UNREVIEWED])

    def action_label(self) -> None:
        self._is_stale = True
        self.labelling.start(replace(self.level.topic.where or EVERY_TURN, status=None))

    def can_label_turn(self) -> bool:
        return not self.labelling.is_open and self.turn is not None

    def action_label_turn(self) -> None:
        self._is_stale = True
        self.labelling.start(only=self.turn)

    def can_discover(self) -> bool:
        return self.turn is not None

    def action_discover(self) -> None:
        if turn := self.turn:
            expected = turn.expected or turn.used
            self.screen.go(OpenQuery(Subject.TOOLS, turn.query, turn.history, expected=expected))

    def can_evaluate(self) -> bool:
        return self.labelling.card is None and self.screen.workspace.gold_path(Subject.TOOLS) is not None

    def action_evaluate(self) -> None:
        self.screen.go(OpenEvaluation(run=True))

    # Changing the store.

    def import_from(
        self, paths: Sequence[Path], search_tools: Sequence[str], reopen: Callable[[Workspace], object]
    ) -> None:
        """`reopen` takes the workspace when the log's tools have become its catalog."""
        from sotu_tui.operations.logs.importing import Imported, import_logs

        workspace = self.screen.workspace

        def done(imported: Imported) -> None:
            report = self.screen.warn if imported.warnings else self.screen.say
            days = counted(workspace.settings.logs.retention_days, "day")
            kept = f" Their text is kept for {days}, redacted." * bool(imported.added)
            report("\n".join([imported.describe() + kept, *imported.warnings]))
            if imported.workspace is workspace:
                self.reload()
            else:
                reopen(imported.workspace)

        def failed(error: InputError) -> None:
            self.screen.complain(error)
            self.reload()

        def read(progress: Progress) -> Imported:
            return import_logs(workspace, paths, search_tools=search_tools, progress=progress)

        self.screen.work("import", read, done, label="Importing", failed=failed, cancelled=self.reload)
        self._changed()

    def export(self, kind: str, path: Path, *, unreviewed: bool = False) -> None:
        from sotu_tui.operations.logs.exporting import export_logs

        workspace = self.screen.workspace
        gold, run, catalog = (path if kind == each else None for each in ("gold", "run", "catalog"))
        self.screen.write(
            "the export",
            lambda: export_logs(workspace, gold=gold, run=run, catalog=catalog, unreviewed=unreviewed),
            lambda exported: self.screen.say(" ".join([exported.describe(), *exported.warnings])),
        )

    def draft(self, provider: str | None) -> None:
        """With None, the provider that the settings name."""
        from sotu_tui.operations.labels.drafting import Drafted, draft_queries
        from sotu_tui.operations.tasks import ProviderChoice

        workspace = self.screen.workspace

        def done(drafted: Drafted) -> None:
            report = self.screen.warn if drafted.problem else self.screen.say
            report(f"{drafted.describe()} {drafted.problem}".strip())
            self.reload()

        def ask(progress: Progress) -> Drafted:
            return draft_queries(workspace, ProviderChoice(provider), progress=progress)

        self.screen.work("draft", ask, done, label="Drafting queries", cancelled=self.reload)

    def purge(self) -> None:
        def done(removed: int) -> None:
            self.screen.say(f"Deleted {counted(removed, 'turn')}. The gold file is unchanged.")
            self.levels, self.preview = [Level(self.levels[0].topic)], None
            self.labelling.steps.clear()
            self.reload()

        if store := self.store:
            self.screen.cancel_work("diagnosis")
            self.screen.write("the purge", store.purge, done)

    # Reading.

    def _labelling_changed(self) -> None:
        if self._is_stale and not self.labelling.is_open:
            self.reload()
        self._changed()

    def _diagnose(self) -> None:
        workspace, counts = self.screen.workspace, self.counts or {}

        def done(topics: list[Topic]) -> None:
            root = self.levels[0]
            was, has_new_rows = root.selected, len(topics) > len(root.rows)
            title = was.title if isinstance(was, Topic) and not has_new_rows else None
            root.rows, self.preview = topics, None
            root.index = min(
                range(len(topics)), key=lambda at: (topics[at].title != title, not topics[at].count)
            )
            self.select(self.level.index)
            if self._is_stale:
                self.reload()
            self._changed()

        if self.total:
            work = lambda progress: _topics(workspace, counts, progress)  # noqa: E731
            self.screen.work("diagnosis", work, done, label="Diagnosing", failed=self._failed)
        else:
            self.levels = [Level(self.levels[0].topic)]

    def _read_turns(self, *, further: bool = False) -> None:
        level, store = self.level, self.store
        if store is None or level.topic.parts or (where := level.topic.where) is None:
            return
        if further and self.screen.is_working("turns"):
            return
        kept = [row for row in level.rows if isinstance(row, Turn)] if further else []
        limit = _PAGE if further else max(_PAGE, len(level.rows))

        def done(found: tuple[list[Turn], int]) -> None:
            level.rows, level.topic = kept + found[0], replace(level.topic, count=found[1])
            self._changed()

        def read(_: Progress) -> tuple[list[Turn], int]:
            return store.page(where, limit=limit, offset=len(kept)), store.count(where)

        self.screen.work("turns", read, done)

    def _read_preview(self, topic: Topic) -> None:
        def done(turns: list[Turn]) -> None:
            self.preview = topic, turns
            self._changed()

        store, where = self.store, topic.where
        if store and where and not topic.parts and (self.preview is None or self.preview[0] is not topic):
            self.screen.work("preview", lambda _: store.page(where, limit=_PREVIEWED), done)

    def _failed(self, error: InputError) -> None:
        self.problem = str(error)
        if self.levels[0].rows:
            self.screen.complain(error)
        self._changed()


def _topics(workspace: Workspace, counts: dict[Status, int], progress: Progress) -> list[Topic]:
    total, findings = sum(counts.values()), diagnose(workspace, progress=progress).rows
    topics = [
        Topic(
            row.title,
            row.count,
            row.of,
            row.where,
            tuple(Topic(name, count, where=where) for name, count, where in row.tools),
            row.note,
            "From your labels" if row.is_reviewed else "Signs of trouble, unreviewed",
            row.of > 0,
        )
        for row in sorted(findings, key=lambda row: not row.is_reviewed)
    ]
    topics.append(Topic("All turns", total, where=EVERY_TURN, section="Turns"))
    return topics + [
        Topic(title, counts[status], total, Filter(status=status), section="Turns")
        for status, title in _STATUS_TITLES.items()
        if counts[status]
    ]
