"""An evaluation's result: ours, or one that another system wrote in the same shape."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from sotu_tui.errors import InputError
from sotu_tui.evaluation.cases import Case
from sotu_tui.evaluation.inputs import Input, stale_inputs
from sotu_tui.files.decoding import StrPath, decode
from sotu_tui.files.documents import check_format_version, dump_json, parse_json, read_document
from sotu_tui.files.roles import Role
from sotu_tui.files.writing import write_atomic
from sotu_tui.subjects import Subject

__all__ = ["FORMAT_VERSION", "Case", "Input", "Report", "is_report", "load_report", "relocated"]

FORMAT_VERSION = 1


class ByK(dict[str, dict[str, Any]]):
    """Keyed by K as a string, as the file is; `by_k[15]` works too."""

    def __missing__(self, k: object) -> dict[str, Any]:
        if isinstance(k, int):
            return self[str(k)]
        raise KeyError(f"K={k} was not evaluated; these were: {', '.join(self)}")


@dataclass(repr=False)
class Report:
    """`report.by_k[15]["recall"]`, `report.failures`, `report["recommended"]`, `report.save(path)`."""

    sections: dict[str, Any]  # every key of the file that has no field here: by_k, dataset, calibration…
    cases: list[Case]  # every query; of a foreign report, the failures that it lists
    focus_k: int
    failure_count: int
    subject: Subject = Subject.TOOLS
    retriever: str = ""  # its label
    # For replay, `ranker` names the built-in ranker that was used, or else `retriever` the outside one.
    settings: dict[str, Any] = field(default_factory=dict)
    inputs: list[Input] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    is_foreign: bool = False
    path: Path | None = None

    def __repr__(self) -> str:
        recall = self.metric("recall")
        shown = "n/a" if recall is None else f"{recall:.3f}"
        return f"<Report: recall@{self.focus_k} {shown}, {self.failure_count} failures>"

    def __getitem__(self, key: str) -> Any:
        return self.sections[key] if key in self.sections else self.to_dict()[key]

    @property
    def by_k(self) -> ByK:
        return ByK(sorted(self.sections["by_k"].items(), key=lambda entry: int(entry[0])))

    @property
    def ks(self) -> list[int]:
        return sorted(map(int, self.sections["by_k"]))

    def metric(self, name: str, k: int | None = None) -> float | None:
        """At the focus K unless another is named; None where the report has no such figure."""
        value = self.sections["by_k"].get(str(k or self.focus_k), {}).get(name)
        return value if isinstance(value, int | float) else None

    @property
    def passed(self) -> bool:
        """False when a gate that was checked failed."""
        gates = self.sections.get("gates")
        return not isinstance(gates, dict) or bool(gates.get("passed", True))

    @cached_property
    def failures(self) -> list[Case]:
        return [case for case in self.cases if case.failed]

    @property
    def sample_note(self) -> str | None:
        """Says so when only some of the failures are listed."""
        listed = len(self.failures)
        if listed >= self.failure_count:
            return None
        return f"The report lists {listed:,} of its {self.failure_count:,} failures."

    def paths(self, role: str) -> list[Path]:
        return [recorded.path for recorded in self.inputs if recorded.role == role]

    def stale_inputs(self) -> list[Input]:
        return stale_inputs(self.inputs)

    def stale_note(self) -> str | None:
        """Says so when the report is older than its inputs."""
        changes = [
            f"{stale.path.name} ({stale.role}) {'has changed' if stale.path.exists() else 'is gone'}"
            for stale in self.stale_inputs()
        ]
        return f"The report is older than its inputs: {', '.join(changes)}." if changes else None

    def to_dict(self) -> dict[str, Any]:
        """The report as its file holds it. Paths are relative to that file, or else to the current folder."""
        return self._to_dict(self.path.resolve().parent if self.path else Path.cwd())

    def save(self, path: StrPath) -> None:
        """A report on memory quotes queries about a person, so only its owner can read it."""
        write_atomic(
            path, self.to_bytes(Path(path).resolve().parent), Role.REPORT, private=self.subject.is_private
        )
        self.path = Path(path)

    def to_bytes(self, folder: Path) -> bytes:
        """The content of a file in that folder."""
        return dump_json(self._to_dict(folder))

    def _to_dict(self, folder: Path) -> dict[str, Any]:
        if self.is_foreign:
            return dict(self.sections)
        return {
            "format_version": FORMAT_VERSION,
            "subject": self.subject,
            "retriever": self.retriever,
            "focus_k": self.focus_k,
            **self.sections,
            "settings": self.settings,
            "inputs": [recorded.to_dict(folder) for recorded in self.inputs],
            "warnings": self.warnings,
            f"failure_count_at_{self.focus_k}": self.failure_count,
            f"failures_at_{self.focus_k}": [case.to_failure_dict() for case in self.failures],
            "cases": [case.to_dict() for case in self.cases],
        }


def load_report(path: StrPath) -> Report:
    from sotu_tui.evaluation.report_reader import read_fields

    data = read_document(path).value
    if isinstance(data, dict):
        check_format_version(data, FORMAT_VERSION, path=path)
    if not is_report(data):
        mend = "Name a file that 'sotu eval --out' wrote. A catalog goes after --catalog, gold after --gold"
        raise InputError("This is not an evaluation report: it has no 'by_k'", path=path, mend=mend)
    return Report(**read_fields(data, Path(path)), path=Path(path))


def is_report(data: Any) -> bool:
    return isinstance(data, dict) and any(key == "by_k" or key.startswith("failures_at_") for key in data)


def relocated(content: bytes, old_folder: Path, new_folder: Path) -> bytes:
    """A report's file, with its inputs' paths made good from another folder. Anything else stays as it is."""
    try:
        data = parse_json(decode(content))
        data["inputs"] = [
            Input(row["role"], (old_folder / row["path"]).resolve(), row["sha256"]).to_dict(new_folder)
            for row in data["inputs"]
        ]
    except (InputError, KeyError, TypeError, ValueError):
        return content
    return dump_json(data)
