"""From a file, or a list of dicts, to gold queries."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from sotu_tui.evaluation import gold_formats
from sotu_tui.evaluation.gold import GoldSet
from sotu_tui.files.decoding import StrPath
from sotu_tui.files.limits import GOLD_ROWS
from sotu_tui.files.source import Source, read_format


def load_gold(source: StrPath | Iterable[Mapping[str, Any]]) -> GoldSet:
    """Read a gold file (JSON, JSON Lines, YAML, CSV, TSV or TREC qrels), or a list of dicts."""
    if isinstance(source, str | PathLike):
        return _read(Source(source, GOLD_ROWS))
    is_listed = isinstance(source, Iterable) and not isinstance(source, Mapping)
    return _read(Source.of_value(list(source) if is_listed else source))


def parse_gold(text: str, *, path: StrPath | None = None) -> GoldSet:
    return _read(Source(path, GOLD_ROWS, text))


def _read(source: Source) -> GoldSet:
    gold: GoldSet = read_format(gold_formats.__name__, gold_formats.FORMATS, source)
    return replace(gold, warnings=tuple(source.warnings), path=Path(source.path) if source.path else None)
