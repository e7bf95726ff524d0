"""The Logs screen: draws its models, and asks the questions that some keys need."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container, Vertical

from sotu_tui.files.wording import counted, shortened
from sotu_tui.logs.turn import REVIEWED, Order, Status, Turn
from sotu_tui.subjects import Subject
from sotu_tui.ui.dialogs import Prompt
from sotu_tui.ui.meanings import Meaning, meaning, of_words
from sotu_tui.ui.navigation import Destination, ImportFiles
from sotu_tui.ui.pane import Pane
from sotu_tui.ui.screens.logs import questions, rows
from sotu_tui.ui.screens.logs.actions import SHOWN_CANDIDATES
from sotu_tui.ui.screens.logs.model import LogsModel, Topic
from sotu_tui.ui.text import Piece, fit, joined, line, spread, told_apart
from sotu_tui.ui.view_model import delegate_actions
from sotu_tui.ui.widgets.line_list import LineList
from sotu_tui.ui.widgets.text_panel import TextPanel

_BESIDE_NAME = 28  # a candidate's number and origins; its description gives way to a long name
_ROOMY_HEIGHT = 30


class LogsPane(Pane):
    """What was the agent offered, and what did it call? Read the diagnosis, then label turns to build gold.
    In the queue, a number picks a tool, and letters find any other: 'gjl' or 'job lo' finds get_job_logs.
    """

    def __init__(self) -> None:
        super().__init__()
        self.model = LogsModel(
            self, self._draw, lambda name: self.workbench.retrievers.get(self.workspace, Subject.TOOLS, name)
        )
        self.labelling = self.model.labelling
        delegate_actions(self, self.model, self.labelling)
        self.status = TextPanel(boxed=False, focusable=False, id="status")
        self.listing: LineList[Topic | Turn] = LineList(
            "", rows.list_row, on_select=self._moved, id="listing"
        )
        self.detail = TextPanel(id="detail")
        self.candidates: LineList[str] = LineList(
            "Candidates", self._candidate, on_select=self._moved_candidate, id="candidates"
        )
        self.tool = TextPanel("Tool", focusable=False, id="tool")
        self.choosing = Vertical(self.candidates, self.tool, id="choosing")
        self._drawn: dict[str, object] = {}

    def compose(self) -> ComposeResult:
        yield from (self.status, Container(self.listing, self.detail, self.choosing, id="body"))

    def restore(self, place: Mapping[str, Any]) -> None:
        self._draw()
        self.labelling.reviewer = str(place.get("reviewer", ""))
        self.labelling.order = Order(place.get("order", Order.RANDOM))

    def place(self) -> dict[str, Any]:
        return {"reviewer": self.labelling.reviewer, "order": self.labelling.order.value}

    def watched(self) -> Iterable[Path | None]:
        store = self.model.store
        return store.database.path if store else None, *self.workspace.catalog_paths

    def reload(self) -> None:
        self.model.reload()

    def arrive(self, destination: Destination) -> None:
        if isinstance(destination, ImportFiles):
            self.labelling.close()
            self.model.import_from(destination.paths, destination.search_tools, self.workbench.reopen)

    def under_cursor(self) -> Iterator[Meaning]:
        row = self.listing.selected
        if turn := self.model.turn:
            yield meaning("turn", turn.status)
            yield from (meaning("finding", finding, finding.replace("-", " ")) for finding in turn.findings)
        elif isinstance(row, Topic) and row.where:
            yield meaning("finding", row.where.finding or "", row.title)
            yield meaning("turn", row.where.status or "", row.title)
        yield from of_words("gold", "no-match")

    def fit_to(self, width: int, height: int) -> None:
        super().fit_to(width, height)
        self.candidates.row_height = 1 if self.narrow or height < _ROOMY_HEIGHT else 2
        self.candidates.styles.height = SHOWN_CANDIDATES * self.candidates.row_height + 2

    def take_text(self, text: str) -> bool:
        """In the queue, what is not one of its keys searches for a tool."""
        if not self.labelling.is_open:
            return False
        if text.isdecimal() and self.labelling.continues_a_name(text):
            self.labelling.type(text)
            return True
        is_word = len(text) > 1 or text.isalpha() or text in "_-./" or (text == " " and self._is_typing)
        own_keys = self.workbench.registry.context([(self.scope, self)], typing=False)
        if not is_word or (len(text) == 1 and text != " " and own_keys.find(text, text)):
            return False
        self.labelling.type(" ".join(text.splitlines()))
        return True

    @property
    def _is_typing(self) -> bool:
        return bool(self.labelling.answer.typed)

    def can_read_on(self) -> bool:
        return self.labelling.is_open or self.current is not self.listing

    can_read_back = can_read_on

    def action_read_on(self) -> None:
        self.detail.action_next_page()

    def action_read_back(self) -> None:
        self.detail.action_previous_page()

    def action_name_reviewer(self) -> None:
        def save(name: str) -> None:
            self.labelling.reviewer = name
            self._draw()

        hint = "It is saved with each label, in the gold file too."
        self.ask(Prompt("Reviewer", save, value=self.labelling.reviewer, hint=hint))

    def can_import_logs(self) -> bool:
        return not self.labelling.is_open

    can_import_searches = can_import_logs

    def action_import_logs(self) -> None:
        questions.ask_to_import(self, self._import)

    def action_import_searches(self) -> None:
        questions.ask_for_search_tool(self, self._import)

    def can_export_logs(self) -> bool:
        return not self.labelling.is_open and self.model.total > 0

    can_purge = can_export_logs

    def action_export_logs(self) -> None:
        questions.ask_to_export(self, self.model)

    def action_purge(self) -> None:
        questions.ask_to_purge(self, self.model)

    def can_draft(self) -> bool:
        return not self.labelling.is_open and bool(self.workspace.catalog_paths)

    def action_draft(self) -> None:
        questions.ask_to_draft(self, self.model)

    def _import(self, path: Path, search_tools: tuple[str, ...]) -> None:
        self.workbench.import_files(ImportFiles(self.scope, (path,), search_tools))

    # Drawing.

    def _draw(self) -> None:
        is_labelling, is_empty = self.labelling.is_open, not self.model.levels[0].rows
        if self._is_new("view", (is_labelling, is_empty)):
            self.set_class(is_empty, "-empty")
            self.listing.display, self.choosing.display = not is_labelling, is_labelling
            self.detail.display = is_labelling or not is_empty
            (self.candidates if is_labelling else self.listing).focus()
        if is_labelling:
            self._draw_queue()
        else:
            self._draw_listing()

    def _draw_listing(self) -> None:
        model, level = self.model, self.model.level
        self.status.show(self._overview)
        self.set_class(len(model.levels) > 1 and not level.topic.parts, "-turns")
        if self._is_new("rows", (level, id(level.rows))) or not level.rows:
            sections = [row.section if isinstance(row, Topic) else "" for row in level.rows]
            starts = {sections.index(section): section for section in dict.fromkeys(sections) if section}
            self.listing.show(level.rows, index=level.index, separators=starts, empty=self._empty())
        self.listing.label(" › ".join(each.topic.title for each in model.levels[1:]) or level.topic.title)
        self._draw_selected()

    def _moved(self, _: object) -> None:
        self.model.select(self.listing.index)
        self._draw_selected()

    def _draw_selected(self) -> None:
        level, preview = self.model.level, self.model.preview
        selected, is_root = level.selected, level is self.model.levels[0]
        count = len(level.rows) if level.topic.parts else level.topic.count
        self.listing.label(note="" if is_root or not selected else f"{self.listing.index + 1:,} of {count:,}")
        if isinstance(selected, Topic):
            turns = preview[1] if preview and preview[0] is selected else []
            if self._is_new("detail", (selected, turns)):
                self.detail.label(selected.title, note="")
                self.detail.show(partial(rows.topic_lines, selected, turns), empty="")
        else:
            self._draw_turn(selected, "")

    def _draw_turn(self, turn: Turn | None, empty: Piece | list[Piece]) -> None:
        card = self.labelling.card
        if turn is None:
            self._drawn.pop("detail", None)
            self.detail.label("", note="")
            self.detail.show([], empty=empty)
        elif self._is_new("detail", (turn, card)):
            self.detail.label(rows.turn_title(turn), note=rows.turn_note(turn, card))
            self.detail.show(partial(rows.turn_lines, turn, card=card))

    def _draw_queue(self) -> None:
        labelling, answer = self.labelling, self.labelling.answer
        self.status.show(self._progress)
        self._draw_turn(self.model.turn, self._end_of_queue())
        title: Piece = "Candidates"
        if answer.typed:
            title = line("Find: ", (answer.typed[-40:], "match"), (" ", "caret"))
        if answer.marked is None:
            hint = line((f"{self.key_of('pick_1')}-{self.key_of('pick_9')}", "key"), " picks")
            hint = line(
                hint, f" · {counted(len(answer.found), 'tool')}" if answer.typed else " · type to find others"
            )
        else:
            needed = "all are needed" if answer.needs_all else "any one is right"
            hint = line(f"{len(answer.marked)} marked, {needed} · ", (self.key_of("accept"), "key"), " saves")
        self.candidates.label(title, note=hint if labelling.card else "")
        empty = (
            "No tool matches that." if answer.typed else "Nothing ranks for this query. Type to find a tool."
        )
        self.candidates.show(labelling.candidates, index=answer.cursor, empty=empty if labelling.card else "")

    def _moved_candidate(self, name: str | None) -> None:
        self.labelling.select(self.candidates.index)
        queue = self.labelling.queue
        tool = queue.tool(name) if queue and name else None
        self.tool.label(name or "Tool", note=(tool.side_effect or "") if tool else "")
        self.tool.show(rows.tool_lines(tool) if name else [])
        summary = " ".join(tool.description[:400].split()) if tool and self.narrow else ""
        self.candidates.label(caption=(summary, "muted"))

    def _candidate(self, name: str, width: int) -> Text | list[Text]:
        card, queue, marked = self.labelling.card, self.labelling.queue, self.labelling.answer.marked
        numbered = list(self.candidates.items[:SHOWN_CANDIDATES])
        key = self.key_of(f"pick_{numbered.index(name) + 1}") if name in numbered else ""
        mark = "" if marked is None else "✓ " if name in marked else "□ "
        facts = (
            name,
            key,
            queue.tool(name) if queue else None,
            card.pool.origins.get(name, ()) if card else (),
        )
        if self.candidates.row_height > 1:
            return rows.candidate_rows(*facts, mark, width)
        name_width = min(max(width - _BESIDE_NAME, width // 2), max(map(len, numbered)))
        shown = told_apart(tuple(self.candidates.items), name_width).get(name, name)
        return rows.candidate_row(shown, *facts[1:], mark, width, name_width)

    def _overview(self, width: int) -> Sequence[Piece]:
        if not (counts := self.model.counts) or not self.model.total:
            return []
        reviewed, gold = sum(counts[status] for status in REVIEWED), self.workspace.gold_path(Subject.TOOLS)
        facts = joined([(counted(self.model.total, "turn"), "strong"), f"{reviewed:,} labelled"])
        step = line()
        if counts[Status.UNREVIEWED]:
            step = line("Next: ", (self.key_of("label"), "key"), " to label them as gold queries")
        elif gold:
            step = line("Next: ", (self.key_of("evaluate"), "key"), f" to evaluate {gold.name}")
        return [spread(facts, step, width)]

    def _progress(self, width: int) -> Sequence[Piece]:
        labelling = self.labelling
        settings = line(
            (self.key_of("name_reviewer"), "key"), " ", (shortened(labelling.reviewer, 14) or "name", "muted")
        )
        if sampling := labelling.sampling:
            key = f"{self.key_of('order')} " if labelling.can_order() else ""
            settings = line((key, "key"), (f"{sampling} order  ", "muted"), settings)
        facts: list[Piece] = [(f"{labelling.waiting:,} left", "strong")] if labelling.queue else []
        if labelling.steps:
            step = labelling.steps[-1]
            answer = "skipped" if step.tools is None else ", ".join(step.tools) or "no tool"
            facts.append(f"{sum(each.tools is not None for each in labelling.steps):,} labelled")
            room = width - joined([*facts, "last: "]).cell_len - settings.cell_len - 2
            facts.append(line(("last: ", "muted"), fit(answer, room)))
        else:
            gold = self.workspace.gold_path(Subject.TOOLS)
            facts.append((f"queries are saved in {gold.name if gold else 'a gold file'}", "muted"))
        return [spread(joined(facts), settings, width)]

    def _end_of_queue(self) -> Piece | list[Piece]:
        if self.labelling.problem or not self.labelling.is_exhausted:
            return self.labelling.problem or "Reading…"
        back = f"{self.key_of('back')} shows what your labels say about the agent."
        return ["No turn is waiting.", f"{back} {self.key_of('evaluate')} evaluates retrieval on them."]

    def _empty(self) -> Piece | list[Piece]:
        model = self.model
        if (
            model.problem
            or model.counts is None
            or any(map(self.is_working, ("import", "diagnosis", "turns")))
        ):
            return model.problem or "Reading…"
        if model.total:
            return (
                "No turns here."
                if len(model.levels) > 1
                else f"{self.key_of('logs', 'app')} diagnoses the log."
            )
        return [
            ("No turns yet.", "strong text"),
            "",
            f"Press {self.key_of('import_logs')} to import your agent's log (OpenAI, Anthropic, "
            "OpenTelemetry, Langfuse or LangSmith), or a plain list of queries.",
            "",
            "Its text is stored on this machine, redacted.",
        ]

    def _is_new(self, part: str, value: object) -> bool:
        is_new = part not in self._drawn or self._drawn[part] != value
        self._drawn[part] = value
        return is_new
