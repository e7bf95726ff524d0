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

    catalog: tuple[str, ...] = ()
    gold: str | None = None
    examples: str | None = None
    report: str = "latest.json"
    overlay: str = "sotu.overlay.toml"
    memory: str = "data/memory/career-memory.jsonl"
    memory_gold: str | None = None
    memory_report: str = "data/memory/latest.json"  # it quotes queries about a person, so it stays out of git
    encoding: str | None = None  # of the files that are not Unicode

    @field_validator("catalog", mode="before")
    @classmethod
    def _one_or_several(cls, value: object) -> object:
        return [value] if isinstance(value, str) else value


class Settings(SettingsModel):
    format_version: int = FORMAT_VERSION
    demo: bool = False  # the data is the fictitious demo, so the run store starts with the demo's runs
    files: FileSettings = Field(default_factory=FileSettings)
    discovery: DiscoverySettings = Field(default_factory=DiscoverySettings)
    semantic: SemanticSettings = Field(default_factory=SemanticSettings)
    retriever: RetrieverSettings = Field(default_factory=RetrieverSettings)
    evaluation: EvaluationSettings = Field(default_factory=EvaluationSettings)
    memory: MemorySettings = Field(default_factory=MemorySettings)
    memory_retriever: RetrieverSettings = Field(default_factory=RetrieverSettings)
    tasks: TaskSettings = Field(default_factory=TaskSettings)
    traces: TraceSettings = Field(default_factory=TraceSettings)
    logs: LogSettings = Field(default_factory=LogSettings)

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
