"""Google's Gemini API, through its own SDK."""

from google import genai
from google.genai import types

from sotu_tui.tasks.providers.base import Endpoint, ProviderError, Reply, Request, token_count
from sotu_tui.tasks.providers.http import BoundedClient


class GeminiProvider:
    name = "gemini"

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self.model = endpoint.model

    def complete(self, request: Request) -> Reply:
        try:
            return self._read(self._call(request))
        except (AttributeError, LookupError, TypeError, ValueError, RecursionError):
            raise ProviderError("bad_reply", "The server's reply is not a Gemini response") from None

    def _call(self, request: Request) -> types.GenerateContentResponse:
        endpoint = self._endpoint
        key = endpoint.credential()
        config = types.GenerateContentConfig(
            system_instruction=request.system,
            response_mime_type="application/json",
            response_json_schema=request.schema,
            max_output_tokens=endpoint.max_output_tokens,
            seed=0,
            automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
        )
        with BoundedClient(endpoint) as http:
            options = types.HttpOptions(
                base_url=endpoint.url,
                timeout=max(1, round(endpoint.timeout * 1000)),
                retry_options=types.HttpRetryOptions(attempts=1),
                httpx_client=http,
            )
            with genai.Client(vertexai=False, api_key=key, http_options=options) as client:
                return client.models.generate_content(model=self.model, contents=request.user, config=config)

    def _read(self, response: types.GenerateContentResponse) -> Reply:
        candidate = response.candidates[0] if response.candidates else types.Candidate()
        parts = (candidate.content.parts if candidate.content else None) or []
        stopped_by = None
        if candidate.finish_reason == types.FinishReason.MAX_TOKENS:
            stopped_by = "truncated"
        elif candidate.finish_reason not in (None, types.FinishReason.STOP) or (
            response.prompt_feedback and response.prompt_feedback.block_reason
        ):
            stopped_by = "refusal"
        usage = response.usage_metadata or types.GenerateContentResponseUsageMetadata()
        written = (usage.candidates_token_count, usage.thoughts_token_count)
        return Reply(
            "".join(part.text or "" for part in parts if not part.thought),
            response.model_version or self.model,
            token_count(usage.prompt_token_count),
            sum(token_count(count) or 0 for count in written),
            stopped_by,
        )
