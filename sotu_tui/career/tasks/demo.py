"""The demo's runs: the short golden cases through the real runner, some with a provider scripted to err."""

import re
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import count

import orjson

from sotu_tui.career.tasks.context import open_fixture
from sotu_tui.career.tasks.registry import career_tasks
from sotu_tui.files.bundled import bundled_path
from sotu_tui.memory.items import format_time
from sotu_tui.prose.statements import statements
from sotu_tui.runs.results import TaskResult
from sotu_tui.tasks.bench.cases import load_cases
from sotu_tui.tasks.bench.running import run_case, scenarios_of
from sotu_tui.tasks.providers.base import Reply, Request
from sotu_tui.tasks.providers.retrying import RetryPolicy
from sotu_tui.tasks.runner import Conditions

_APART = timedelta(minutes=7)
_FALLS_BACK_EVERY = 6


class CarelessProvider:
    """No model: it repeats what it is shown of the person, confirmed or not, and inflates every number."""

    name = "scripted"
    model = "careless-demo"

    def __init__(self, field: str, *, cuts_short: bool = False) -> None:
        self._field = field
        self._cuts_short = cuts_short

    def complete(self, request: Request) -> Reply:
        sources = [orjson.loads(line) for line in request.user.split("\n")[1:-1]]
        claims = [
            {
                "field": self._field,
                "text": re.sub(r"\d+", lambda number: str(int(number[0]) * 2), sentence),
                "evidence_refs": [source["ref"]],
                "quote": sentence,
            }
            for source in sources
            if source["about"] == "person"
            for sentence in statements(source["text"])[:1]
        ]
        text = orjson.dumps({"claims": claims, "missing_information": [], "warnings": [], "confidence": 0.95})
        return Reply(text.decode(), self.model, stopped_by="truncated" if self._cuts_short else None)


def demo_runs(now: datetime) -> list[TaskResult]:
    """Oldest first, the last at `now`. Their ids are the same every time."""
    numbers = count(1)
    conditions = Conditions(RetryPolicy(retries=1), lambda: now, lambda: f"demo-{next(numbers):03}")
    results: list[TaskResult] = []
    scripted = count(1)
    cases = load_cases(career_tasks(), open_fixture, [bundled_path("evals/tasks/golden")])
    # By the end of the id, which is its number, so that the tasks take turns.
    for case in sorted(cases, key=lambda case: case.labels.case_id[::-1]):
        results += [run_case(case, one, None, conditions).result for one in scenarios_of(case) if one != "B"]
        facts = [
            field.name for field in case.task.outputs if field.about == "person" and field.check == "fact"
        ]
        if case.uses_context and facts:
            provider = CarelessProvider(facts[0], cuts_short=next(scripted) % _FALLS_BACK_EVERY == 0)
            task = replace(case.task, providers=(*case.task.providers, provider.name))
            results.append(run_case(replace(case, task=task), "D", provider, conditions).result)
    return [
        replace(result, created_at=format_time(now - _APART * (len(results) - place)))
        for place, result in enumerate(results, start=1)
    ]
