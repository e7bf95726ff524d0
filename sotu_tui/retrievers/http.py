"""A retriever behind a URL: one POST a query."""

import re
import time
from collections.abc import Mapping, Sequence
from ipaddress import ip_address
from pathlib import Path

import httpx

from sotu_tui.errors import InputError
from sotu_tui.files.documents import dump_json, parse_json
from sotu_tui.files.limits import MAX_REPLY_BYTES
from sotu_tui.privacy.masking import public_spec, secrets_in_headers, secrets_in_spec
from sotu_tui.retrievers.base import Request, Retriever
from sotu_tui.retrievers.outside import OutsideRetriever
from sotu_tui.retrievers.replies import (
    CallFailed,
    NoReply,
    Returned,
    TimedOut,
    brief,
    parse_reply,
    request_payload,
)
from sotu_tui.retrievers.settings import RetrieverSettings
from sotu_tui.retrievers.specs import (
    Items,
    Notify,
    Spec,
    expand_variables,
    refusal,
    variable_names,
    variable_values,
)

_CONCURRENCY = 4
_BACKOFF_SECONDS = 0.1
_WORTH_RETRYING = (408, 429, 500, 502, 503, 504)
_HEADER_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")


class UrlSpec(Spec):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        if not self.body.startswith("//"):
            raise refusal(text, "is not a known kind of retriever")

    def action(self, headers: Sequence[str]) -> str:
        variables = ", ".join(f"${name}" for name in variable_names(" ".join((self.text, *headers))))
        return f"send queries to {self.label}" + (f", with the value of {variables}" if variables else "")

    def open(self, settings: RetrieverSettings, base_dir: Path, items: Items, notify: Notify) -> Retriever:
        return HttpRetriever(self, settings, items)


class HttpRetriever(OutsideRetriever):
    """Redirects are not followed: they would carry the headers to an address that nobody approved."""

    def __init__(self, spec: UrlSpec, settings: RetrieverSettings, items: Items) -> None:
        self._url = checked_url(spec.text)
        headers = expand_headers(settings.headers)
        secrets = [
            *secrets_in_spec(spec.text),
            *secrets_in_headers(headers.items()),
            *variable_values(" ".join((spec.text, *settings.headers.values()))),
        ]
        super().__init__(spec.label, items=items, retries=settings.retries, secrets=secrets)
        self.concurrency = settings.concurrency or _CONCURRENCY
        self._timeout = settings.timeout
        sent = httpx.Headers({"Content-Type": "application/json", "Accept": "application/json"})
        sent.update(headers)
        self._client = httpx.Client(
            headers=sent, timeout=self._timeout, trust_env=not is_loopback(self._url.host)
        )

    def close(self) -> None:
        super().close()
        self._client.close()

    def _call(self, request: Request) -> list[Returned]:
        try:
            response, body = self._post(dump_json(request_payload(request), indent=False))
        except httpx.TimeoutException:
            raise TimedOut(self._timeout) from None
        except httpx.ConnectError as error:
            raise NoReply(f"Cannot connect: {error}", wait=_BACKOFF_SECONDS) from None
        except (httpx.HTTPError, RuntimeError) as error:  # the latter when closed by another thread
            raise NoReply(f"The connection failed: {error}", wait=_BACKOFF_SECONDS) from None
        text = body.decode(errors="replace").strip().lstrip("\ufeff")
        if not response.is_success:
            raise _status_failure(response, text)
        try:
            return parse_reply(parse_json(text))
        except InputError:
            raise CallFailed(f"The reply is not JSON that can be read: {brief(text)}") from None

    def _post(self, content: bytes) -> tuple[httpx.Response, bytearray]:
        deadline = time.monotonic() + self._timeout
        body = bytearray()
        with self._client.stream("POST", self._url, content=content) as response:
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > MAX_REPLY_BYTES:
                    raise CallFailed(f"The reply is over the limit of {MAX_REPLY_BYTES >> 20} MB")
                if time.monotonic() > deadline:
                    raise TimedOut(self._timeout)
        return response, body


def checked_url(text: str) -> httpx.URL:
    try:
        url = httpx.URL(expand_variables(text, "The URL"))
        if url.host.encode("idna") and url.scheme in ("http", "https") and (url.port or 0) < 1 << 16:
            return url
    except (httpx.InvalidURL, UnicodeError):
        pass
    raise InputError(f"'{public_spec(text)}' is not a valid URL", mend="Write it as http://HOST:PORT/PATH")


def expand_headers(headers: Mapping[str, str]) -> dict[str, str]:
    expanded = {
        name: expand_variables(value, f"The header {name}").strip() for name, value in headers.items()
    }
    for name, value in expanded.items():
        if not (_HEADER_NAME.fullmatch(name) and value.isascii() and value.isprintable()):
            problem = f"The header '{name.partition(':')[0]}' holds a character that HTTP does not allow"
            raise InputError(problem, mend="Use plain ASCII, on one line")
    return expanded


def _status_failure(response: httpx.Response, text: str) -> CallFailed:
    reason = f"HTTP {response.status_code} {response.reason_phrase}"
    if response.is_redirect:
        reason += "; redirects are not followed, so name the final URL"
    elif response.status_code in (401, 403):
        reason += "; check the retriever's headers in sotu.toml"  # the body may echo the credential
    elif text:
        reason += f": {brief(text)}"
    asked = response.headers.get("Retry-After", "")
    wait = int(asked) if asked.isdecimal() and len(asked) < 6 else _BACKOFF_SECONDS
    return CallFailed(reason, retry=response.status_code in _WORTH_RETRYING, wait=wait)


def is_loopback(host: str) -> bool:
    """Such a host is never reached through the environment's proxy."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
