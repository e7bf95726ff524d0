"""Both real SDKs, against a loopback server."""

import gzip
import json

import pytest
from pydantic import BaseModel

from sotu_tui.errors import InputError
from sotu_tui.files.limits import MAX_REPLY_BYTES
from sotu_tui.tasks.providers.base import ProviderError, Request, find_endpoint
from sotu_tui.tasks.providers.choice import open_provider
from sotu_tui.tasks.providers.retrying import RetryPolicy, ask
from sotu_tui.tasks.settings import TaskSettings
from tests.support.model_server import PROVIDERS, Turn, model_server

KEY = "made-up-key-0123456789"
GOOD = Turn('{"value": 7}')
REQUEST = Request("the rules", "the data", {"type": "object", "properties": {"value": {"type": "integer"}}})
both = pytest.mark.parametrize("provider", PROVIDERS)


class Shape(BaseModel):
    value: int


@pytest.fixture(autouse=True)
def keys(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("GEMINI_API_KEY", KEY)


def exchange_with(provider, server, *, retries=2, timeout=30.0, waits=None):
    settings = TaskSettings(provider=provider, model="asked-model", base_url=server.url, timeout=timeout)
    return ask(
        open_provider(settings), REQUEST, Shape, RetryPolicy(retries, ([] if waits is None else waits).append)
    )


def test_openai_request_follows_the_chat_protocol():
    with model_server(GOOD) as server:
        exchange_with("openai", server)
    [request] = server.received
    assert request.path == "/chat/completions"
    assert request.headers["authorization"] == f"Bearer {KEY}"
    assert request.json["model"] == "asked-model"
    assert [message["content"] for message in request.json["messages"]] == ["the rules", "the data"]
    assert request.json["response_format"]["json_schema"]["schema"] == REQUEST.schema


def test_gemini_request_follows_the_generate_content_protocol():
    with model_server(GOOD) as server:
        exchange_with("gemini", server)
    [request] = server.received
    assert request.path == "/v1/models/asked-model:generateContent"
    assert request.headers["x-goog-api-key"] == KEY
    assert request.json["systemInstruction"]["parts"] == [{"text": "the rules"}]
    assert request.json["generationConfig"]["responseJsonSchema"] == REQUEST.schema


@both
@pytest.mark.parametrize(
    "text", ['{"value": 7}', '```json\n{"value": 7}\n```', '<think>{hm}</think>{"value": 7}']
)
def test_an_answer_comes_with_the_servers_model_and_token_counts(provider, text):
    with model_server(Turn(text)) as server:
        exchange = exchange_with(provider, server)
    assert (exchange.answer.value, exchange.model, exchange.schema_valid) == (7, "served-model", True)
    assert (exchange.input_tokens, exchange.output_tokens, exchange.tokens_estimated) == (111, 22, False)


@both
@pytest.mark.parametrize(
    ("turn", "kind", "calls"),
    [
        (Turn("slow down", status=429), "rate_limit", 3),
        (Turn("broken", status=503), "server_error", 3),
        (Turn(body=b"<html>Bad gateway</html>", status=502), "server_error", 3),
        (Turn(stop="refusal"), "refusal", 3),
        (Turn('{"value": 7}', stop="length"), "truncated", 3),
        (Turn('{"value": '), "invalid_json", 3),
        (Turn(""), "empty_response", 3),
        (Turn('{"value": "many"}'), "schema_invalid", 3),
        (Turn("no", status=401), "authentication", 1),
        (Turn("no such model", status=404), "bad_request", 1),
        (Turn(body=b"<html>Welcome</html>"), "bad_reply", 1),
        (Turn(body=b'{"choices": 3, "candidates": 3}'), "bad_reply", 1),
    ],
)
def test_each_failure_is_named_and_the_sdk_adds_no_retries(provider, turn, kind, calls):
    with model_server(turn) as server:
        exchange = exchange_with(provider, server)
    assert exchange.answer is None
    assert [attempt.error_type for attempt in exchange.attempts] == [kind] * calls
    assert len(server.received) == calls


@both
def test_retries_wait_as_the_server_asks_within_a_cap_and_count_every_token(provider):
    limited = [Turn(status=429, headers={"Retry-After": seconds}) for seconds in ("3", "86400")]
    waits = []
    with model_server(*limited, Turn("not json"), GOOD) as server:
        exchange = exchange_with(provider, server, retries=3, waits=waits)
    assert (exchange.answer.value, exchange.input_tokens, waits) == (7, 222, [3, 20])
    assert b"not valid JSON" in server.received[-1].raw


@both
@pytest.mark.parametrize("turn", [Turn(hang=True), Turn(drip=True)])
def test_a_silent_or_trickling_server_times_out(provider, turn):
    with model_server(turn) as server:
        exchange = exchange_with(provider, server, retries=0, timeout=0.15)
    assert [attempt.error_type for attempt in exchange.attempts] == ["timeout"]


@both
@pytest.mark.parametrize("packed", [False, True])
def test_an_oversized_reply_is_refused_even_when_compressed(provider, packed):
    body = b" " * (MAX_REPLY_BYTES + 1)
    turn = (
        Turn(body=gzip.compress(body, 1), headers={"Content-Encoding": "gzip"}) if packed else Turn(body=body)
    )
    with model_server(turn) as server:
        [attempt] = exchange_with(provider, server).attempts
    assert (attempt.error_type, "16 MB" in attempt.error) == ("too_large", True)


@both
def test_a_redirect_does_not_carry_the_key_elsewhere(provider):
    with (
        model_server(GOOD) as other,
        model_server(Turn(status=307, headers={"Location": other.url})) as server,
    ):
        exchange = exchange_with(provider, server)
    assert (exchange.answer, other.received) == (None, [])


@both
def test_a_key_echoed_by_the_server_stays_out_of_the_error(provider):
    with model_server(Turn(f"Wrong: {KEY}", status=401)) as server:
        [attempt] = exchange_with(provider, server).attempts
    assert attempt.error == "HTTP 401: Wrong: [key]"


@both
def test_only_the_hosted_service_needs_a_key(provider, monkeypatch):
    monkeypatch.delenv(f"{provider.upper()}_API_KEY")
    with pytest.raises(ProviderError, match=f"{provider.upper()}_API_KEY is not set"):
        find_endpoint(TaskSettings(provider=provider)).credential()
    with model_server(GOOD) as server:
        assert exchange_with(provider, server).answer.value == 7


@pytest.mark.parametrize(
    "url", ["localhost:11434", "http://", "http://127.0.0.1:port", "http://me:pw@127.0.0.1"]
)
def test_a_bad_address_is_refused_before_any_call(url):
    with pytest.raises(InputError, match="base_url"):
        find_endpoint(TaskSettings(provider="openai", base_url=url))


def failure(status, message, **error):
    return Turn(status=status, body=json.dumps({"error": {"message": message, **error}}).encode())


@pytest.mark.parametrize(
    ("complaint", "kept"),
    [
        ("'max_tokens' is not allowed. Use 'max_completion_tokens'.", {"max_completion_tokens", "seed"}),
        ("Unsupported value: 'temperature' does not support 0 with this model.", {"max_tokens", "seed"}),
        ('Unknown name "seed": Cannot find field.', {"max_tokens", "temperature"}),
    ],
)
def test_a_refused_parameter_is_changed_once_and_for_later_calls(complaint, kept):
    with model_server(failure(400, complaint), GOOD) as server:
        provider = open_provider(TaskSettings(provider="openai", base_url=server.url))
        answers = [ask(provider, REQUEST, Shape, RetryPolicy(0)).answer.value for _ in range(2)]
    sent = [set(one.json) - {"model", "messages", "response_format"} for one in server.received]
    assert (answers, sent[1:]) == ([7, 7], [kept, kept])
    with model_server(failure(400, complaint)) as server:
        [attempt] = exchange_with("openai", server).attempts
    assert (attempt.error_type, len(server.received)) == ("bad_request", 2)


def test_gemini_waits_for_the_delay_in_the_body():
    info = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "7.5s"}
    waits = []
    with model_server(failure(429, "Slow down", details=[info]), GOOD) as server:
        assert exchange_with("gemini", server, waits=waits).answer.value == 7
    assert waits == [7.5]


@pytest.mark.parametrize(
    ("provider", "turn", "kind"),
    [
        ("gemini", failure(400, "Bad", details=[{"reason": "API_KEY_INVALID"}]), "authentication"),
        ("gemini", failure(400, "API key expired. Please renew the API key."), "authentication"),
        ("openai", failure(429, "Check your plan", code="insufficient_quota"), "quota"),
    ],
)
def test_the_body_overrules_a_misleading_status_and_nothing_is_retried(provider, turn, kind):
    with model_server(turn) as server:
        [attempt] = exchange_with(provider, server).attempts
    assert (attempt.error_type, len(server.received)) == (kind, 1)


@both
def test_tokens_spent_only_on_thinking_are_counted(provider):
    body = {
        "candidates": [{"finishReason": "MAX_TOKENS"}],
        "usageMetadata": {"promptTokenCount": 10, "thoughtsTokenCount": 90},
        "choices": [{"message": {"content": None}, "finish_reason": "length"}],
        "usage": {"prompt_tokens": 10, "completion_tokens": 0, "total_tokens": 100},
    }
    with model_server(Turn(body=json.dumps(body).encode())) as server:
        exchange = exchange_with(provider, server, retries=0)
    assert (exchange.attempts[0].error_type, exchange.output_tokens) == ("truncated", 90)
