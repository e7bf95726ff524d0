"""The career side of the Memory screen: a résumé against a posting, ingesting a résumé, and the profile."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from sotu_tui.basics import Progress
from sotu_tui.career.memory import CareerMemory
from sotu_tui.career.profile import consolidate, write_profile
from sotu_tui.files.prose_files import read_prose
from sotu_tui.files.wording import counted
from sotu_tui.operations.memory_analysis import (
    Analysed,
    AnalysisRequest,
    remember_answers,
    run_analysis,
    save_analysis,
)
from sotu_tui.ui.screens.memory.editing import Change, remove
from sotu_tui.ui.screens.memory.model import MemoryModel
from sotu_tui.workspace.memory import open_workspace_memory


class CareerModel:
    def __init__(self, search: MemoryModel) -> None:
        self.search, self.screen = search, search.screen
        self.request: AnalysisRequest | None = None  # names no provider, so only picking one ever calls it
        self.analysed: Analysed | None = None

    @property
    def has_memory(self) -> bool:
        return self.screen.workspace.memory_path is not None

    def can_back(self) -> bool:
        return self.search.is_covered and not self.screen.is_working("analyse")

    can_use_memory = can_provider = can_documents = can_back

    def can_record(self) -> bool:
        return self.can_back() and self.has_memory

    def can_send_context(self) -> bool:
        return self.can_back() and bool(self.analysed and self.analysed.analysis.use_memory)

    def action_back(self) -> None:
        self.search.is_covered = False
        self.search.changed()

    def action_use_memory(self) -> None:
        if request := self.request:
            use_memory = not request.use_memory and self.has_memory
            self.analyse(replace(request, use_memory=use_memory, send_context=False))

    def action_send_context(self) -> None:
        if request := self.request:
            self.analyse(replace(request, send_context=not request.send_context))

    def action_record(self) -> None:
        if self.request and self.analysed:
            save = partial(save_analysis, self.screen.workspace, self.request, self.analysed)
            self.search.editor.change(
                "the analysis",
                lambda memory: Change("Recorded the analysis", partial(remove, memory, [save().id])),
            )

    def can_remember(self) -> bool:
        return self.can_record() and bool(self.request and self.request.answers)

    def settle(self, question: str, is_met: bool) -> None:
        """The same answer again takes it back."""
        if request := self.request:
            answers = dict(request.answers)
            if answers.pop(question, None) != is_met:
                answers[question] = is_met
            said = "Removed your answer."
            if question in answers:
                said = f"Marked as {'met' if is_met else 'not met'}."
                said += f" Press {self.screen.key_of('remember')} to save your answers." * self.has_memory
            self.analyse(replace(request, answers=answers), said=said)

    def action_remember(self) -> None:
        if request := self.request:
            workspace = self.screen.workspace

            def remember(memory: CareerMemory) -> Change:
                before = {item.id: item for item in memory.items}
                saved = remember_answers(workspace, request)

                def undo() -> None:
                    remove(memory, [item.id for item in saved if item.id not in before])
                    memory.store.commit([before[item.id] for item in saved if item.id in before])

                return Change(f"Saved {counted(len(saved), 'answer')} to the memory", undo)

            self.search.editor.change("the answers", remember)

    def compare(self, resume: Path, job: Path) -> None:
        self.analyse(AnalysisRequest(resume, job, use_memory=self.has_memory))

    def analyse(self, request: AnalysisRequest, provider: str | None = None, said: str = "") -> None:
        workspace, edits = self.screen.workspace, self.search.weights.edits

        def show(analysed: Analysed) -> None:
            self.request, self.analysed, self.search.is_covered = request, analysed, True
            self.search.changed()
            if said:
                self.screen.say(said)

        asked = replace(request, provider=provider)
        self.screen.work("analyse", lambda _: run_analysis(workspace, asked, edits), show, label="Analysing")

    def ingest(self, path: Path) -> None:
        notify = self.screen.workspace.notify

        def ingest(memory: CareerMemory) -> Change:
            from sotu_tui.career.transfer import ingest_resume

            text = read_prose(path, warn=notify)
            added = [item.id for item in ingest_resume(memory, text, path.name).added]
            message = f"Added {counted(len(added), 'unconfirmed fact')}"
            return Change(message, partial(remove, memory, added), next(iter(added), None))

        self.search.editor.change(f"the facts of {path.name}", ingest)

    def offer_profile(self, confirm: Callable[[dict[str, object], Callable[[], None]], object]) -> None:
        """Consolidate the profile, then give it to `confirm` with the function that saves it."""
        workspace = self.screen.workspace

        def read(_: Progress) -> tuple[Path, dict[str, object]]:
            memory = open_workspace_memory(workspace)
            return memory.profile_path, consolidate(memory.items)

        def save(path: Path, profile: dict[str, object]) -> None:
            write = partial(write_profile, path, profile)
            self.screen.write("the profile", write, lambda _: self.screen.say(f"Wrote {path}."))

        self.screen.work(
            "profile", read, lambda found: confirm(found[1], partial(save, *found)), label="Consolidating"
        )
