"""The dialogs of the Logs screen."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from sotu_tui.errors import InputError
from sotu_tui.files.wording import counted
from sotu_tui.ui.dialogs import Choice, Confirm, Pick, Prompt
from sotu_tui.ui.pane import Pane
from sotu_tui.ui.paths import typed_path
from sotu_tui.ui.screens.logs.model import LogsModel

Import = Callable[[Path, tuple[str, ...]], object]  # with the names of the agent's search tools

_EXPORTS = (
    Choice(("gold", False, "log-gold.json"), "Gold", "the turns that a person labelled"),
    Choice(("gold", True, "log-gold.json"), "Gold with unreviewed turns", "what was called, marked as such"),
    Choice(("run", False, "log-run.jsonl"), "Saved run", "what the agent was offered, to score it"),
    Choice(("catalog", False, "log-tools.json"), "Catalog", "the tools that the log defines"),
)


def ask_to_import(pane: Pane, start: Import, search_tools: tuple[str, ...] = ()) -> None:
    def answered(text: str) -> None:
        if not (path := typed_path(text)).exists():
            raise InputError("No such file or folder", path=path, mend="Tab completes a name")
        start(path, search_tools)

    days = counted(pane.workspace.settings.logs.retention_days, "day")
    hint = f"A log, a folder of logs, or a list of queries. Its text is redacted, and kept here for {days}."
    pane.ask(Prompt("Import", answered, hint=hint, paths=True))


def ask_for_search_tool(pane: Pane, start: Import) -> None:
    hint = "The name of the tool with which the agent searches for tools. Each call of it becomes a turn."
    pane.ask(Prompt("Search tool", lambda names: ask_to_import(pane, start, tuple(names.split())), hint=hint))


def ask_to_export(pane: Pane, model: LogsModel) -> None:
    def ask_where(export: tuple[str, bool, str]) -> None:
        kind, unreviewed, name = export

        def answered(text: str) -> None:
            write = partial(model.export, kind, path := typed_path(text), unreviewed=unreviewed)
            if path.exists():
                pane.ask(Confirm("Replace the file?", [str(path)], write))
            else:
                write()

        hint = "It holds the log's text, redacted. Read it before you share or commit it."
        pane.ask(Prompt("Export to", answered, value=name, hint=hint, paths=True))

    pane.ask(Pick("Export", _EXPORTS, ask_where))


def ask_to_purge(pane: Pane, model: LogsModel) -> None:
    warning = f"This deletes {counted(model.total, 'turn')} and their labels permanently."
    pane.ask(Confirm("Delete every stored turn?", [warning, "Your log files and gold stay."], model.purge))


def ask_to_draft(pane: Pane, model: LogsModel) -> None:
    from sotu_tui.operations.labels.drafting import QUERIES_PER_TOOL, TOOLS_AT_ONCE
    from sotu_tui.tasks.providers.base import SERVICES

    def confirm(provider: str | None) -> None:
        sent = (
            f"This sends {provider or configured} the names, descriptions and parameter names of up to "
            f"{TOOLS_AT_ONCE} tools that no gold query covers. No log or query is sent."
        )
        after = f"Its {QUERIES_PER_TOOL} queries for each tool wait in the queue, marked model-labelled."
        pane.ask(Confirm("Draft queries with a model?", [sent, after], partial(model.draft, provider)))

    if (configured := pane.workspace.settings.tasks.provider) in SERVICES:
        confirm(None)
    else:
        choices = [
            Choice(name, name, f"needs {service.key_variables[-1]}") for name, service in SERVICES.items()
        ]
        pane.ask(Pick("Which provider drafts the queries?", choices, confirm))
