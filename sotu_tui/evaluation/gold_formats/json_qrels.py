"""Qrels as ranx and pytrec_eval keep them: `{"query id": {"name": grade}}`."""

import re
from collections.abc import Mapping

from sotu_tui.errors import InputError
from sotu_tui.evaluation.gold import GoldQuery, GoldSet
from sotu_tui.files.limits import GOLD_ROWS
from sotu_tui.files.source import Source

_STARTS_WITH_AN_OBJECT_IN_AN_OBJECT = re.compile(r'\s*\{\s*"(?:[^"\\]|\\.)*"\s*:\s*\{')


def recognises(source: Source) -> bool:
    if not _STARTS_WITH_AN_OBJECT_IN_AN_OBJECT.match(source.text) or not isinstance(source.value, Mapping):
        return False
    return any(source.value.values()) and all(
        isinstance(judged, Mapping) and all(type(grade) in (int, float) for grade in judged.values())
        for judged in source.value.values()
    )


def read(source: Source) -> GoldSet:
    GOLD_ROWS.check(source.value, source.path)
    queries = []
    for query_id, judged in source.value.items():
        if any(grade % 1 for grade in judged.values()):
            problem = "These are scores, not whole grades, so this is a run and not qrels"
            raise InputError(problem, path=source.path, field=query_id, mend="Give it to --run")
        if judged:
            grades = {name: int(grade) for name, grade in judged.items()}
            queries.append(GoldQuery(query_id, "").with_grades(grades))
    if left_out := len(source.value) - len(queries):
        source.warn(f"Queries with no judgement are left out: {left_out:,}.")
    return GoldSet(queries)
