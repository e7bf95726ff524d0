"""The HTTP client that both SDKs are given: bounded in size and in time, and never redirected."""

from time import monotonic
from typing import Any
from urllib.parse import urlsplit

import httpx2

from sotu_tui.files.limits import MAX_REPLY_BYTES
from sotu_tui.retrievers.loopback import is_loopback
from sotu_tui.tasks.providers.base import ProviderError

_BODY_HEADERS = ("content-encoding", "content-length", "transfer-encoding")


class BoundedClient(httpx2.Client):
    """A redirect would carry the key to an address that nobody approved, so none is followed."""

    def __init__(self, base_url: str, seconds: float) -> None:
        # What is meant for this machine must not leave it by way of a proxy.
        is_local = is_loopback(urlsplit(base_url).hostname or "")
        super().__init__(timeout=seconds, follow_redirects=False, trust_env=not is_local)
        self._seconds = seconds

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
        headers = [(name, value) for name, value in response.headers.items() if name not in _BODY_HEADERS]
        return httpx2.Response(response.status_code, headers=headers, content=body, request=request)


def _read(response: httpx2.Response, deadline: float) -> bytes:
    body = bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > MAX_REPLY_BYTES:
            raise ProviderError("too_large", f"The reply is over the limit of {MAX_REPLY_BYTES >> 20} MB")
        if monotonic() > deadline:
            raise httpx2.ReadTimeout("deadline")
    return bytes(body)
