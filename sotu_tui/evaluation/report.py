"""An evaluation's result, and its file: ours, or one that another system wrote in the same shape."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Raw, structs

from sotu_tui.errors import InputError
from sotu_tui.evaluation.cases import ReportCase
from sotu_tui.evaluation.inputs import Input, StoredInput
from sotu_tui.evaluation.metric_names import METRICS
from sotu_tui.evaluation.outcomes import Rank
from sotu_tui.evaluation.settings import MAX_K
from sotu_tui.evaluation.summary import Summary
from sotu_tui.files.decoding import StrPath, decode, read_bytes, read_unpacked
from sotu_tui.files.documents import (
    check_format_version,
    dump_json,
    parse_document,
    parse_json,
    read_document,
)
from sotu_tui.files.guard import check_write, real_path
from sotu_tui.files.roles import Role
from sotu_tui.files.writing import keep_backup, write_atomic
from sotu_tui.search.collector import collector_paused
from sotu_tui.subjects import Subject

FORMAT_VERSION = 1

_HEADER_BYTES = 4 << 20
_K = re.compile(r"[1-9][0-9]{0,6}")


class ByK(dict[str, dict[str, Any]]):
    """Keyed by K as a string, as the file is; `by_k[15]` works too."""

    def __missing__(self, k: object) -> dict[str, Any]:
        if isinstance(k, int):
            return self[str(k)]
        raise KeyError(f"K={k} was not evaluated; these were: {', '.join(self)}")


class _Stored(Summary, kw_only=True):
    """What is read from a file of ours. Its list of failures only repeats the cases."""

    subject: Subject = Subject.TOOLS
    retriever: str = ""  # its label
    focus_k: Rank
    # For replay, `ranker` names the built-in ranker that was used, or else `retriever` the outside one.
    settings: dict[str, Any] = msgspec.field(default_factory=dict)
    warnings: list[str] = msgspec.field(default_factory=list)
    cases: list[ReportCase]  # every query; of a foreign report, the failures that it lists


class Report(_Stored, kw_only=True, dict=True):
    """`report.by_k[15]["recall"]`, `report.failures`, `report["recommended"]`, `report.save(path)`."""

    failure_count: int
    inputs: list[Input] = msgspec.field(default_factory=list)
    path: Path | None = None
    is_foreign: bool = False
    written: dict[str, Any] | None = None  # a file's sections, to give back with no key added or lost

    def __post_init__(self) -> None:
        self.by_k = ByK(sorted(self.by_k.items(), key=lambda entry: int(entry[0])))

    def __repr__(self) -> str:
        recall = self.metric("recall")
        shown = "n/a" if recall is None else f"{recall:.3f}"
        return f"<Report: recall@{self.focus_k} {shown}, {self.failure_count} failures>"

    def __getitem__(self, key: str) -> Any:
        sections = self._sections()
        return sections[key] if key in sections else self.to_dict()[key]

    @property
    def ks(self) -> list[int]:
        return [int(k) for k in self.by_k]

    def metric(self, name: str, k: int | None = None) -> float | None:
        """At the focus K unless another is named; None where the report has no such figure."""
        value = self.by_k.get(str(k or self.focus_k), {}).get(name)
        return value if isinstance(value, int | float) else None

    @property
    def budget(self) -> int | None:
        """The tokens within which each offer was filled, if they were."""
        budget = self.settings.get("evaluation", {}).get("budget")
        return budget if isinstance(budget, int) and budget > 0 else None

    @property
    def recall_interval(self) -> list[float] | None:
        return self.intervals.get(str(self.focus_k), {}).get("recall")

    @property
    def passed(self) -> bool:
        """False when a gate that was checked failed."""
        return self.gates is None or self.gates.passed

    @property
    def gate_text(self) -> str:
        """Each gate's result, and the queries behind one that failed."""
        return "\n".join(line for check in (self.gates.checks if self.gates else ()) for line in check.lines)

    @cached_property
    def failures(self) -> list[ReportCase]:
        return [case for case in self.cases if case.failed]

    @property
    def sample_note(self) -> str | None:
        """Says so when only some of the failures are listed."""
        listed = len(self.failures)
        if listed >= self.failure_count:
            return None
        return f"The report lists {listed:,} of its {self.failure_count:,} failures."

    def stale_inputs(self) -> list[Input]:
        """Those that have changed, appeared or gone."""
        return [recorded for recorded in self.inputs if recorded.is_stale]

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
        path = Path(path)
        content = self.to_bytes(path.resolve().parent)
        check_write(path, Role.REPORT)
        if _has_content(path) and _report_in(path) is None:  # the commands refuse it; a program cannot ask
            keep_backup(path)
        write_atomic(path, content, Role.REPORT, private=self.subject.is_private)
        self.path = path

    def to_bytes(self, folder: Path) -> bytes:
        """The content of a file in that folder."""
        return dump_json(self._to_dict(folder))

    def _to_dict(self, folder: Path) -> dict[str, Any]:
        if self.is_foreign:
            return dict(self._sections())
        return {
            "format_version": FORMAT_VERSION,
            "subject": self.subject.value,
            "retriever": self.retriever,
            "focus_k": self.focus_k,
            **self._sections(),
            "settings": self.settings,
            "inputs": [recorded.to_dict(folder) for recorded in self.inputs],
            "warnings": self.warnings,
            f"failure_count_at_{self.focus_k}": self.failure_count,
            f"failures_at_{self.focus_k}": [case.to_failure_dict() for case in self.failures],
            "cases": [case.to_dict() for case in self.cases],
        }

    def _sections(self) -> dict[str, Any]:
        if self.written is not None:
            return self.written
        sections = ((name, getattr(self, name)) for name in Summary.__struct_fields__)
        return {name: msgspec.to_builtins(section) for name, section in sections if section is not None}


def is_report(data: Any) -> bool:
    return isinstance(data, dict) and any(key == "by_k" or key.startswith("failures_at_") for key in data)


def is_report_file(path: Path) -> bool:
    with suppress(InputError):
        return path.is_file() and is_report(read_header(path))
    return False


def check_can_save(path: Path) -> dict[str, Any] | None:
    """A report replaces only another report. Returns that one's content, if there is one."""
    if path.is_dir():
        raise InputError("This is a folder", path=path, mend="Name a file")
    data = None
    if _has_content(path):
        if (data := _report_in(path)) is None:
            problem = "This is not a report, so it is not overwritten"
            raise InputError(problem, path=real_path(path), mend="Name another file")
        check_format_version(data, FORMAT_VERSION, path=path)
    check_write(path, Role.REPORT)
    return data


def _has_content(path: Path) -> bool:
    return path.is_file() and bool(read_bytes(path).strip())


def _report_in(path: Path) -> dict[str, Any] | None:
    with suppress(InputError):
        data: dict[str, Any] = read_document(path).value
        return data if is_report(data) else None
    return None


def read_header(path: StrPath) -> dict[str, Any]:
    """Every key but the cases and failures, unchecked: a quick way to see what a report was made from."""
    return _header(_keys_before_cases(Path(path)) or _json_of(path)[1], path)


def _keys_before_cases(path: Path) -> dict[str, Raw] | None:
    """A file of ours has its long lists last, so the rest of it need not be read."""
    with suppress(OSError, msgspec.DecodeError, UnicodeDecodeError):
        if path.is_file():
            with path.open("rb") as file:
                start = file.read(_HEADER_BYTES).partition(b',\n  "failures_at_')[0].decode()
            keys = msgspec.json.decode(start + "}", type=dict[str, Raw])
            return keys if {"by_k", "subject", "settings", "inputs"} <= keys.keys() else None
    return None


def load_report(path: StrPath) -> Report:
    content, keys = _json_of(path)
    header, path = _header(keys, path), Path(path)
    check_format_version(header, FORMAT_VERSION, path=path)
    if not is_report(keys):
        mend = "Name a file that 'sotu eval --out' wrote. A catalog goes after --catalog, gold after --gold"
        raise InputError("This is not an evaluation report: it has no 'by_k'", path=path, mend=mend)
    _check_sweep(header.get("by_k", {}), path)
    with collector_paused():
        if "format_version" in keys and "cases" in keys:
            # The failures repeat the cases. Dropping their bytes first lowers the peak of memory.
            content = msgspec.json.encode(
                {key: raw for key, raw in keys.items() if key in header or key == "cases"}
            )
            del keys
            return _read_ours(content, header, path)
        from sotu_tui.evaluation.foreign import foreign_fields

        data = parse_json(content.decode(), path=path)
        return Report(**foreign_fields(data, path), path=path, is_foreign=True, written=data)


def _json_of(path: StrPath) -> tuple[bytes, dict[str, Raw]]:
    """The file as plain UTF-8 JSON, and where each key's value lies in it. Ours needs no conversion."""
    content = read_unpacked(path)
    try:
        for _ in codecs.iterdecode(iter(partial(io.BytesIO(content).read, 1 << 20), b""), "utf-8"):
            pass  # values that are skipped are not checked, and the whole text would be large
        return content, msgspec.json.decode(content, type=dict[str, Raw])
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        if not (text := decode(content, path=path)).strip():
            raise InputError("The file is empty", path=path, mend="Check that it was saved in full") from None
        data = parse_document(text, path=path).value
    content = dump_json(data if isinstance(data, dict) else {})
    return content, msgspec.json.decode(content, type=dict[str, Raw])


def _header(keys: dict[str, Raw], path: StrPath) -> dict[str, Any]:
    wanted = (key for key in keys if key != "cases" and not key.startswith("failures_at_"))
    return {key: parse_json(bytes(keys[key]).decode(), path=path) for key in wanted}


@contextmanager
def _naming_the_field(path: Path, field: str = "") -> Iterator[None]:
    try:
        yield
    except msgspec.ValidationError as error:
        problem, _, place = str(error).rpartition(" - at `$") if " - at `$" in str(error) else (error, "", "")
        field = f"{field}{place.rstrip('`')}".lstrip(".")
        raise InputError(
            f"The report is damaged. {str(problem)[:120]}",
            path=path,
            field=field or None,
            mend="Evaluate again",
        ) from None


def _check_sweep(by_k: Any, path: Path) -> None:
    with _naming_the_field(path, "by_k"):
        msgspec.convert(by_k, dict[str, dict[str, Any]])
    for k, metrics in by_k.items():
        if not _K.fullmatch(k) or int(k) > MAX_K:
            problem = "This should be the metrics at a K, a whole number"
            raise InputError(problem, path=path, field=f"by_k.{k}", mend="Evaluate again")
        for name, value in metrics.items():
            with _naming_the_field(path, f"by_k.{k}.{name}"):
                if name.startswith("per_") and name.endswith("_recall"):
                    msgspec.convert(value, dict[str, float | None])
                elif name in METRICS:
                    msgspec.convert(value, float | None)


def _read_ours(content: bytes, header: dict[str, Any], path: Path) -> Report:
    with _naming_the_field(path):
        stored = msgspec.json.decode(content, type=_Stored, strict=False)
    with _naming_the_field(path, "inputs"):
        inputs = msgspec.convert(header.pop("inputs", []), list[StoredInput])
    with _naming_the_field(path, "settings.evaluation"):
        msgspec.convert(stored.settings.get("evaluation", {}), dict)
    if str(stored.focus_k) not in stored.by_k:
        raise InputError("This K is not in by_k", path=path, field="focus_k", mend="Evaluate again")
    if len({case.id for case in stored.cases}) < len(stored.cases):
        raise InputError("Two cases have one id", path=path, field="cases", mend="Evaluate again")
    k, failures = stored.focus_k, [case for case in stored.cases if case.failed]
    for case in failures:
        case.missing = tuple(name for name in case.expected if (case.ranks.get(name) or k + 1) > k)
    return Report(
        **structs.asdict(stored),
        failure_count=len(failures),
        inputs=[row.seen_from(path.resolve().parent) for row in inputs],
        path=path,
        written=header,
    )


def relocated(content: bytes, old_folder: Path, new_folder: Path) -> bytes:
    """A report's file, with its inputs' paths made good from another folder. Anything else stays as it is."""
    try:
        data = parse_json(decode(content))
        inputs = msgspec.convert(data["inputs"], list[StoredInput])
        data["inputs"] = [row.seen_from(old_folder).to_dict(new_folder) for row in inputs]
    except (InputError, KeyError, TypeError, msgspec.ValidationError):
        return content
    return dump_json(data)
