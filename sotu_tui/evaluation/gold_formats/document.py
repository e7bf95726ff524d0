"""JSON, JSON Lines and YAML: a list of queries, bare or under `queries`."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sotu_tui.errors import InputError
from sotu_tui.evaluation.gold import GoldSet
from sotu_tui.evaluation.gold_fields import FIELDS, field_keys
from sotu_tui.evaluation.gold_merging import gold_from_rows
from sotu_tui.files.documents import check_format_version, looks_like_json
from sotu_tui.files.limits import GOLD_ROWS
from sotu_tui.files.source import Source
from sotu_tui.files.tables import fold_name, unread_rival

FORMAT_VERSION = 1

_STARTS_AS_YAML = re.compile(
    r"(?:\s*#.*\n)*\s*(?:---\s|- |(?:queries|dataset_version|tool_catalog_version|format_version):)", re.I
)
_ROW_EXAMPLE = '{"query": "…", "primary_expected_tools": ["…"]}'


def recognises(source: Source) -> bool:
    return not source.text or looks_like_json(source.text) or bool(_STARTS_AS_YAML.match(source.text))


def read(source: Source) -> GoldSet:
    if source.text.count('"query":') > GOLD_ROWS.most:  # parsing them all could take gigabytes
        raise GOLD_ROWS.exceeded(source.path)
    header: dict[str, Any] = {}
    rows, key = source.document.value, ""
    if isinstance(value := rows, Mapping):
        header = {fold_name(str(name)): entry for name, entry in value.items()}
        check_format_version(value, FORMAT_VERSION, path=source.path)
        key = _key_of_queries(value, header, source)
        rows = value[key] if key else [value]
        for other, entry in value.items():
            if key and other != key and _holds_queries(entry):
                source.warn(unread_rival(other, key))
    if not isinstance(rows, list):
        problem, mend = "This should be a list of gold queries", f"Write [{_ROW_EXAMPLE}]"
        raise InputError(problem, path=source.path, field=key or None, mend=mend)
    return replace(
        gold_from_rows(rows, source, lines=source.document.lines, key=key),
        dataset_version=str(header.get("datasetversion") or ""),
        tool_catalog_version=str(header.get("toolcatalogversion") or ""),
    )


def _key_of_queries(value: Mapping[str, Any], header: dict[str, Any], source: Source) -> str:
    """Empty when the object is itself the only query, as in JSON Lines of one line."""
    if "queries" in header:
        return next(key for key in reversed(list(value)) if fold_name(str(key)) == "queries")
    if any(isinstance(header.get(fold_name(name)), str) for name in ("query", *FIELDS["query"])):
        return ""
    if kind := "a report" if "byk" in header else "a tool catalog" if "tools" in header else None:
        mend = "Name a file of labelled queries"
        raise InputError(f"This is {kind}, not a gold file", path=source.path, mend=mend)
    lists = [key for key, entry in value.items() if isinstance(entry, list)]
    if len(lists) == 1:
        return lists[0]
    raise InputError("Found no gold queries", path=source.path, mend=f'Write {{"queries": [{_ROW_EXAMPLE}]}}')


def _holds_queries(value: Any) -> bool:
    first = value[0] if isinstance(value, list) and value else None
    return isinstance(first, Mapping) and "query" in field_keys(first)
