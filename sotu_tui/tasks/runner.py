"""One run: prompt, provider or fallback, schema guard, then a verdict on every claim."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from string import ascii_lowercase

from sotu_tui.basics import utc_now
from sotu_tui.errors import InputError
from sotu_tui.memory.items import format_time
from sotu_tui.runs.results import Scenario, Source, TaskResult
from sotu_tui.tasks.answer import Answer
from sotu_tui.tasks.definition import Task
from sotu_tui.tasks.guards.claims import apply_guards
from sotu_tui.tasks.inputs import TaskInput
from sotu_tui.tasks.material import Material
from sotu_tui.tasks.prompts import build_request, shareable, short_refs
from sotu_tui.tasks.providers.base import Provider
from sotu_tui.tasks.providers.retrying import Exchange, RetryPolicy, ask, estimate_tokens

LOCAL = "local"
LOCAL_MODEL = "rules"
_ID_LETTERS = 14


def _random_id() -> str:
    """Letters only, so that no id can look like a phone number to the store's redaction."""
    return "run-" + "".join(secrets.choice(ascii_lowercase) for _ in range(_ID_LETTERS))


@dataclass(frozen=True, slots=True)
class Conditions:
    """All that could make two runs of one input differ, the provider aside."""

    retry_policy: RetryPolicy = field(default_factory=RetryPolicy)
    clock: Callable[[], datetime] = utc_now
    new_id: Callable[[], str] = _random_id


def check_provider(task: Task, name: str) -> None:
    if name not in task.providers:
        raise InputError(
            f"The task {task.id} may not go to the provider {name}", mend=f"Use {' or '.join(task.providers)}"
        )


def run_task(
    task: Task,
    given: TaskInput,
    provider: Provider | None = None,
    *,
    context: Sequence[Source] = (),
    scenario: Scenario = "A",
    send_context: bool = False,
    conditions: Conditions | None = None,
) -> TaskResult:
    """With no provider, or when it fails, the task's fallback answers.

    The fallback always has the context, since it runs here. A provider has it only with `send_context`.
    """
    conditions = conditions or Conditions()
    started, now = conditions.retry_policy.timer(), conditions.clock()
    sources = (*given.sources, *context)
    exchange: Exchange[Answer] = Exchange()
    if provider:
        check_provider(task, provider.name)
        sent = shareable(task, sources if send_context else given.sources)
        exchange = ask(provider, build_request(task, sent), task.answer_model, conditions.retry_policy)
    if provider and exchange.answer:
        # A provider is held to what it was shown: it cannot cite what stayed here.
        sources = sent
        material = Material(sent, now.date())
        answer = _with_real_refs(exchange.answer, short_refs(sent))
    else:
        material = Material(sources, now.date())
        answer = task.answer_locally(material)
    if provider is None:
        exchange = _as_if_asked(task, sources, answer)
    guarded = apply_guards(task, answer, material)
    answered = provider if exchange.answer else None
    failure = exchange.attempts[-1] if provider and not answered else None
    return TaskResult(
        run_id=conditions.new_id(),
        created_at=format_time(now),
        task_id=task.id,
        prompt_id=task.id,
        prompt_version=task.prompt.version,
        scenario=scenario,
        provider_requested=provider.name if provider else LOCAL,
        provider_used=answered.name if answered else LOCAL,
        model_requested=provider.model if provider else None,
        model_used=exchange.model if answered else LOCAL_MODEL,
        fallback_used=failure is not None,
        schema_valid=exchange.schema_valid,
        error_type=failure.error_type if failure else None,
        error=failure.error if failure else None,
        attempts=tuple(exchange.attempts),
        context_sent=bool(send_context and context and exchange.reached_provider),
        latency_ms=round((conditions.retry_policy.timer() - started) * 1000, 2),
        input_tokens=exchange.input_tokens,
        output_tokens=exchange.output_tokens,
        tokens_estimated=exchange.tokens_estimated,
        confidence=answer.confidence,
        input=given.values,
        output=guarded.output,
        claims=guarded.claims,
        sources=sources,
        metrics=guarded.metrics,
        warning_codes=guarded.warning_codes,
    )


def _with_real_refs(answer: Answer, shown: dict[str, Source]) -> Answer:
    for claim in answer.claims:
        claim.evidence_refs = [shown[ref].ref if ref in shown else ref for ref in claim.evidence_refs]
    return answer


def _as_if_asked(task: Task, sources: tuple[Source, ...], answer: Answer) -> Exchange[Answer]:
    """A local run meets the same schema guard, and is sized by the prompt that a model would have had."""
    request, text = build_request(task, sources), answer.model_dump_json()
    try:
        schema_valid = bool(task.answer_model.model_validate_json(text))
    except ValueError:
        schema_valid = False
    return Exchange(
        schema_valid=schema_valid,
        input_tokens=estimate_tokens(request.system + request.user),
        output_tokens=estimate_tokens(text),
        tokens_estimated=True,
    )
