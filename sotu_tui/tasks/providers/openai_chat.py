"""OpenAI's chat completions protocol, which Ollama and llama.cpp also speak."""

from typing import Any

import openai
from openai.types.chat import ChatCompletion

from sotu_tui.tasks.providers.base import ProviderError, Reply, Request, status_error, token_count
from sotu_tui.tasks.providers.endpoint import Endpoint
from sotu_tui.tasks.providers.http import BoundedClient


class OpenAIProvider:
    name = "openai"

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self.model = endpoint.model

    def complete(self, request: Request) -> Reply:
        try:
            return self._read(self._call(request))
        except openai.APIStatusError as error:
            detail = error.body.get("message") if isinstance(error.body, dict) else None
            wait = error.response.headers.get("retry-after")
            raise status_error(error.status_code, str(detail or error), wait, self._endpoint.key) from None
        except (openai.OpenAIError, AttributeError, LookupError, TypeError, ValueError, RecursionError):
            # The SDK builds its objects without validating them, so a wrong body fails in any of these ways.
            raise ProviderError("bad_reply", "The server's reply is not a chat completion") from None

    def _call(self, request: Request) -> ChatCompletion:
        endpoint = self._endpoint
        key = endpoint.credential()
        # The hosted reasoning models refuse `max_tokens` and a temperature; Ollama knows only `max_tokens`.
        sampling: dict[str, Any] = (
            {"max_completion_tokens": endpoint.max_output_tokens, "store": False}
            if endpoint.is_hosted
            else {"max_tokens": endpoint.max_output_tokens, "temperature": 0}
        )
        with BoundedClient(endpoint.url, endpoint.timeout) as http:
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
                seed=0,
                **sampling,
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
        usage = completion.usage
        return Reply(
            text,
            str(completion.model or self.model),
            token_count(usage and usage.prompt_tokens),
            token_count(usage and usage.completion_tokens),
            stopped_by,
        )
