"""Asking a provider until it gives a valid answer or the retries run out."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar

import orjson
from pydantic import BaseModel, ValidationError

from sotu_tui.privacy.redaction import redact
from sotu_tui.runs.results import Attempt
from sotu_tui.tasks.providers.base import Provider, ProviderError, Reply, Request

Parsed = TypeVar("Parsed", bound=BaseModel)

_FIRST_WAIT_SECONDS = 0.5
_LONGEST_WAIT_SECONDS = 20.0
_WORTH_WAITING = frozenset({"rate_limit", "server_error", "connection"})
_WORTH_CORRECTING = frozenset({"refusal", "truncated", "empty_response", "invalid_json", "schema_invalid"})
_RETRYABLE = _WORTH_WAITING | _WORTH_CORRECTING | {"timeout"}
_STOPS = {"refusal": "The model refused to answer", "truncated": "The reply hit the limit on output tokens"}
_THINKING = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)


@dataclass(frozen=True, slots=True)
class RetryPolicy:
    retries: int = 2
    sleep: Callable[[float], None] = time.sleep
    timer: Callable[[], float] = time.perf_counter


@dataclass(slots=True)
class Exchange(Generic[Parsed]):
    """Everything that asking cost. `answer` is None when no attempt succeeded."""

    answer: Parsed | None = None
    attempts: list[Attempt] = field(default_factory=list)
    model: str = ""
    schema_valid: bool | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    tokens_estimated: bool = False

    @property
    def reached_provider(self) -> bool:
        return any(attempt.error_type != "missing_key" for attempt in self.attempts)

    def charge(self, request: Request, reply: Reply) -> None:
        self.model = reply.model
        self.input_tokens += reply.input_tokens or estimate_tokens(request.system + request.user)
        self.output_tokens += reply.output_tokens or estimate_tokens(reply.text)
        self.tokens_estimated |= not reply.input_tokens


def estimate_tokens(text: str) -> int:
    return len(text) // 4


def ask(
    provider: Provider, request: Request, shape: type[Parsed], retry_policy: RetryPolicy
) -> Exchange[Parsed]:
    exchange: Exchange[Parsed] = Exchange()
    sent = request
    for attempt in range(retry_policy.retries + 1):
        started = retry_policy.timer()
        failure = None
        try:
            reply = provider.complete(sent)
            exchange.charge(sent, reply)
            exchange.schema_valid = False
            exchange.answer = _parse(reply, shape)
            exchange.schema_valid = True
        except ProviderError as error:
            failure = error
        elapsed = round((retry_policy.timer() - started) * 1000, 2)
        if failure is None:
            exchange.attempts.append(Attempt(None, None, elapsed))
            break
        exchange.attempts.append(Attempt(failure.kind, redact(str(failure)), elapsed))
        if failure.kind not in _RETRYABLE or attempt == retry_policy.retries:
            break
        if failure.kind in _WORTH_WAITING:
            wait = _FIRST_WAIT_SECONDS * 2**attempt if failure.retry_after is None else failure.retry_after
            retry_policy.sleep(min(wait, _LONGEST_WAIT_SECONDS))
        elif failure.kind in _WORTH_CORRECTING:
            # Sampling is seeded, so the same request would only fail in the same way.
            note = f"Your last reply was unusable: {failure}. Reply with one short JSON object in the schema."
            sent = replace(request, system=f"{request.system}\n\n{note}")
    return exchange


def _parse(reply: Reply, shape: type[Parsed]) -> Parsed:
    """The schema guard. Its messages never quote the reply, which may hold private text."""
    if reply.stopped_by:
        raise ProviderError(reply.stopped_by, _STOPS[reply.stopped_by])
    text = _THINKING.sub("", reply.text).strip()
    if text.startswith("```") and text.endswith("```"):
        text = text[3:-3].removeprefix("json").strip()
    if not text:
        raise ProviderError("empty_response", "The reply is empty")
    try:
        data: Any = orjson.loads(text)
    except orjson.JSONDecodeError:
        raise ProviderError("invalid_json", "The reply is not valid JSON") from None
    try:
        return shape.model_validate(data)
    except ValidationError as failure:
        error = failure.errors()[0]
        place = ".".join(map(str, error["loc"])) or "the top level"
        raise ProviderError("schema_invalid", f"The reply breaks the schema at {place}") from None
