"""The HTTP client that both SDKs are given: bounded in size and in time, and never redirected."""

import re
from time import monotonic
from typing import Any
from urllib.parse import urlsplit

import httpx2
import orjson

from sotu_tui.files.limits import MAX_REPLY_BYTES
from sotu_tui.retrievers.http import is_loopback
from sotu_tui.tasks.providers.base import Endpoint, ProviderError

_BODY_HEADERS = ("content-encoding", "content-length", "transfer-encoding")
_LONGEST_MESSAGE = 300
_KINDS = {401: "authentication", 403: "authentication", 408: "timeout", 429: "rate_limit", 402: "quota"}
# The status can mislead: Gemini gives 400 for a bad key, and OpenAI 429 for an account with no credit.
_KINDS_IN_BODY = {
    "authentication": re.compile(r"API_KEY_INVALID|API key (?:not valid|expired)|invalid_api_key"),
    "quota": re.compile(r"insufficient_quota|billing_hard_limit_reached|billing_not_active"),
}
_RETRY_DELAY = re.compile(r'"retryDelay":\s*"([\d.]+)s"')
_SECONDS = re.compile(r"\d+(?:\.\d+)?")


class BoundedClient(httpx2.Client):
    """A redirect would carry the key to an address that nobody approved, so none is followed."""

    def __init__(self, endpoint: Endpoint) -> None:
        # What is meant for this machine must not leave it by way of a proxy.
        is_local = is_loopback(urlsplit(endpoint.url).hostname or "")
        super().__init__(timeout=endpoint.timeout, follow_redirects=False, trust_env=not is_local)
        self._seconds, self._key = endpoint.timeout, endpoint.key

    def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        deadline = monotonic() + self._seconds
        try:
            response = super().send(request, **{**options, "stream": True, "follow_redirects": False})
            try:
                body = _read(response, deadline)
            finally:
                response.close()
        except httpx2.TimeoutException:
            raise ProviderError("timeout", f"No whole reply within {self._seconds:g} s") from None
        except httpx2.LocalProtocolError:
            # Its text quotes the offending header, which may be the key.
            raise ProviderError("bad_request", "A request header is not valid") from None
        except httpx2.RequestError as error:
            raise ProviderError("connection", f"The call to {request.url.host} failed: {error}") from None
        if not response.is_success:
            raise _status_error(response, body.decode(errors="replace"), self._key)
        headers = [(name, value) for name, value in response.headers.items() if name not in _BODY_HEADERS]
        return httpx2.Response(response.status_code, headers=headers, content=body, request=request)


def _status_error(response: httpx2.Response, body: str, key: str | None) -> ProviderError:
    status = response.status_code
    kind = _KINDS.get(status, "server_error" if status >= 500 else "bad_request")
    kind = next((name for name, sign in _KINDS_IN_BODY.items() if sign.search(body)), kind)
    try:
        message = str(orjson.loads(body)["error"]["message"])
    except (ValueError, LookupError, TypeError):
        message = body.strip() or response.reason_phrase
    message = message.replace(key, "[key]") if key else message  # servers echo keys
    delays = [response.headers.get("retry-after", ""), *_RETRY_DELAY.findall(body)]
    wait = max(map(float, filter(_SECONDS.fullmatch, delays)), default=None)
    return ProviderError(kind, f"HTTP {status}: {message[:_LONGEST_MESSAGE]}", retry_after=wait)


def _read(response: httpx2.Response, deadline: float) -> bytes:
    body = bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > MAX_REPLY_BYTES:
            raise ProviderError("too_large", f"The reply is over the limit of {MAX_REPLY_BYTES >> 20} MB")
        if monotonic() > deadline:
            raise httpx2.ReadTimeout("deadline")
    return bytes(body)
