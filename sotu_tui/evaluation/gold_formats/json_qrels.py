"""Qrels as ranx and pytrec_eval keep them: `{"query id": {"name": grade}}`."""

import re
from collections.abc import Mapping

from sotu_tui.errors import InputError
from sotu_tui.evaluation.gold import GoldQuery, GoldSet
from sotu_tui.evaluation.gold_fields import grade_of
from sotu_tui.files.limits import GOLD_ROWS
from sotu_tui.files.source import Source
from sotu_tui.files.wording import kind_of

_STARTS_WITH_AN_OBJECT_IN_AN_OBJECT = re.compile(r'\s*\{\s*"(?:[^"\\]|\\.)*"\s*:\s*\{')


def recognises(source: Source) -> bool:
    if not _STARTS_WITH_AN_OBJECT_IN_AN_OBJECT.match(source.text) or not isinstance(source.value, Mapping):
        return False
    if not all(isinstance(judged, Mapping) for judged in source.value.values()):
        return False
    grades = [grade for judged in source.value.values() for grade in judged.values()]
    return 2 * sum(grade_of(grade) is not None for grade in grades) > len(grades)


def read(source: Source) -> GoldSet:
    GOLD_ROWS.check(source.value, source.path)
    queries = []
    for query_id, judged in source.value.items():
        if grades := {name: _grade(value, f"{query_id}.{name}", source) for name, value in judged.items()}:
            queries.append(GoldQuery(query_id, "").with_grades(grades))
    if left_out := len(source.value) - len(queries):
        source.warn(f"Queries with no judgement are left out: {left_out:,}.")
    return GoldSet(queries)


def _grade(value: object, field: str, source: Source) -> float:
    if (grade := grade_of(value)) is None:
        problem = f"A grade should be a whole number, not {kind_of(value)}"
        raise InputError(problem, path=source.path, field=field, mend="Correct it or remove it")
    if grade % 1:
        problem = "These are scores, not whole grades, so this is a run and not qrels"
        raise InputError(problem, path=source.path, field=field, mend="Give it to --run")
    return grade
