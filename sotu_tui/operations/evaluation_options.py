"""What one evaluation may do differently from `[evaluation]` in sotu.toml."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class EvaluationOptions:
    k: Sequence[int] | None = None
    focus_k: int | None = None
    budget: int | None = None
    experiments: Sequence[str] = ()
    inject_typos: float = 0  # the share of queries that the typo experiment misspells first
    gates: Sequence[str] = ()  # in place of those in sotu.toml
    baseline: Path | None = None
    per_k: bool = False
    fresh: bool = False  # ask every query again, rather than resume an interrupted run
    export_qrels: Path | None = None
    export_run: Path | None = None
    junit: Path | None = None
    markdown: Path | None = None
    save_baseline: Path | None = None
    save: bool = True
