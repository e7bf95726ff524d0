"""OpenAI's chat completions protocol, which Ollama and llama.cpp also speak."""

import re
from typing import Any

import openai
from openai.types.chat import ChatCompletion

from sotu_tui.tasks.providers.base import Endpoint, ProviderError, Reply, Request, token_count
from sotu_tui.tasks.providers.http import BoundedClient

_WANTS_NEW_LIMIT = re.compile(r"max_completion_tokens|unsupported.*max_tokens|max_tokens.*not supported")


class OpenAIProvider:
    name = "openai"

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self.model = endpoint.model
        # Reasoning models refuse `max_tokens` and a temperature; Ollama knows only `max_tokens`.
        self._parameters: dict[str, Any] = (
            {"max_completion_tokens": endpoint.max_output_tokens, "seed": 0, "store": False}
            if endpoint.is_hosted
            else {"max_tokens": endpoint.max_output_tokens, "seed": 0, "temperature": 0}
        )

    def complete(self, request: Request) -> Reply:
        try:
            return self._read(self._call(request))
        except ProviderError as error:
            if error.kind == "bad_request" and self._drop_refused_parameters(str(error).lower()):
                return self.complete(request)
            raise
        except (openai.OpenAIError, AttributeError, LookupError, TypeError, ValueError, RecursionError):
            # The SDK builds its objects without validating them, so a wrong body fails in any of these ways.
            raise ProviderError("bad_reply", "The server's reply is not a chat completion") from None

    def _drop_refused_parameters(self, complaint: str) -> bool:
        """Whether anything changed. A change lasts and none is undone, so the resending ends."""
        refused = {name for name in ("temperature", "seed", "store") if re.search(rf"\b{name}\b", complaint)}
        if "max_tokens" in self._parameters and _WANTS_NEW_LIMIT.search(complaint):
            self._parameters["max_completion_tokens"] = self._parameters["max_tokens"]
            refused |= {"max_tokens", "temperature"}
        return bool([self._parameters.pop(name) for name in refused & self._parameters.keys()])

    def _call(self, request: Request) -> ChatCompletion:
        endpoint = self._endpoint
        key = endpoint.credential()
        with BoundedClient(endpoint) as http:
            client = openai.OpenAI(
                api_key=key, base_url=endpoint.url, timeout=endpoint.timeout, max_retries=0, http_client=http
            )
            completion: ChatCompletion = client.chat.completions.create(
                model=self.model,
                messages=[
                    {"role": "system", "content": request.system},
                    {"role": "user", "content": request.user},
                ],
                response_format={
                    "type": "json_schema",
                    "json_schema": {"name": "answer", "strict": True, "schema": request.schema},
                },
                **self._parameters,
            )
        return completion

    def _read(self, completion: ChatCompletion) -> Reply:
        choice = completion.choices[0]
        text = choice.message.content or ""
        if not isinstance(text, str):
            raise TypeError
        stopped_by = None
        if choice.message.refusal or choice.finish_reason == "content_filter":
            stopped_by = "refusal"
        elif choice.finish_reason == "length":
            stopped_by = "truncated"
        prompt, written, total = (
            token_count(getattr(completion.usage, f"{part}_tokens", None)) or 0
            for part in ("prompt", "completion", "total")
        )
        # Some servers count thinking in the total alone.
        return Reply(
            text, str(completion.model or self.model), prompt, max(written, total - prompt), stopped_by
        )
