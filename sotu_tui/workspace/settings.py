"""`sotu.toml`: the workspace's files, and one section for each package's settings."""

from pathlib import Path
from typing import cast

from pydantic import Field, field_validator

from sotu_tui.discovery.settings import DiscoverySettings
from sotu_tui.evaluation.settings import EvaluationSettings
from sotu_tui.files.documents import check_format_version
from sotu_tui.files.models import SettingsModel, validate
from sotu_tui.files.toml_files import read_toml
from sotu_tui.logs.settings import LogSettings
from sotu_tui.memory.settings import MemorySettings
from sotu_tui.retrievers.settings import RetrieverSettings
from sotu_tui.runs.settings import TraceSettings
from sotu_tui.search.settings import SemanticSettings
from sotu_tui.subjects import Subject
from sotu_tui.tasks.settings import TaskSettings

SETTINGS_FILE = "sotu.toml"
FORMAT_VERSION = 1


class FileSettings(SettingsModel):
    """Paths are relative to `sotu.toml`."""

    catalog: tuple[str, ...] = Field(
        default=(), description="A [catalog](catalogs.md), or a list of them to merge"
    )
    gold: str | None = Field(default=None, description="[Gold queries](formats.md#gold-queries) for tools")
    examples: str | None = Field(
        default=None, description="A gold file whose queries become examples of their tools"
    )
    report: str = Field(default="latest.json", description="Where `sotu eval` saves its report")
    overlay: str = Field(default="sotu.overlay.toml", description="Where accepted edits are saved")
    memory: str = Field(default="data/memory/career-memory.jsonl", description="The [memory file](memory.md)")
    memory_gold: str | None = Field(default=None, description="Gold queries for memory")
    # It quotes queries about a person, so it stays out of git.
    memory_report: str = Field(
        default="data/memory/latest.json", description="Where `sotu memory eval` saves its report"
    )
    encoding: str | None = Field(
        default=None,
        description="The [encoding](formats.md#reading-and-writing) of files that are not Unicode, such as "
        "`cp1250`",
    )

    @field_validator("catalog", mode="before")
    @classmethod
    def _one_or_several(cls, value: object) -> object:
        return [value] if isinstance(value, str) else value


class Settings(SettingsModel):
    format_version: int = Field(
        default=FORMAT_VERSION, description="The [version](formats.md#versions) of this format"
    )
    demo: bool = Field(
        default=False,
        description="Marks a copy of the demo: it gets sample runs, and tasks use no context unless asked",
    )
    files: FileSettings = Field(
        default_factory=FileSettings, description="Where your data is. Paths are relative to `sotu.toml`"
    )
    discovery: DiscoverySettings = Field(
        default_factory=DiscoverySettings, description="How [tools are ranked](ranking.md)"
    )
    semantic: SemanticSettings = Field(
        default_factory=SemanticSettings,
        description="The models of [the hybrid ranker](ranking.md#the-hybrid-ranker)",
    )
    retriever: RetrieverSettings = Field(
        default_factory=RetrieverSettings,
        description="[Your own retriever](own-retriever.md#settings) for tools",
    )
    evaluation: EvaluationSettings = Field(
        default_factory=EvaluationSettings, description="How gold queries are [scored](metrics.md)"
    )
    memory: MemorySettings = Field(
        default_factory=MemorySettings, description="How [memory](memory.md) is searched"
    )
    memory_retriever: RetrieverSettings = Field(
        default_factory=RetrieverSettings, description="Your own retriever for memory"
    )
    tasks: TaskSettings = Field(default_factory=TaskSettings, description="Who answers [AI tasks](tasks.md)")
    traces: TraceSettings = Field(
        default_factory=TraceSettings, description="[What is stored](privacy.md#task-traces) of task runs"
    )
    logs: LogSettings = Field(
        default_factory=LogSettings, description="[What is stored](privacy.md#logs) of imported logs"
    )

    def ranker_settings(self, subject: Subject) -> DiscoverySettings | MemorySettings:
        return cast("DiscoverySettings | MemorySettings", getattr(self, subject.section))


def read_settings(path: Path) -> Settings:
    data = read_toml(path)
    check_format_version(data, FORMAT_VERSION, path=path)
    return validate(Settings, data, path=path)


def with_value(settings: Settings, name: str, value: object, *, path: Path | None = None) -> Settings:
    """A checked copy with one dotted setting changed, such as `discovery.weights.name`."""
    data = table = settings.model_dump(exclude_unset=True)
    *sections, key = name.split(".")
    for section in sections:
        if not isinstance(table.get(section), dict):
            table[section] = {}
        table = table[section]
    table[key] = value
    return validate(Settings, data, path=path)
