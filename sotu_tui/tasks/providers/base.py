"""What every provider is given and asked, what it answers, and the ways it can fail."""

import os
from dataclasses import dataclass, field
from typing import Any, Protocol
from urllib.parse import urlsplit

from sotu_tui.errors import InputError
from sotu_tui.tasks.settings import TaskSettings


@dataclass(frozen=True, slots=True)
class Request:
    system: str
    user: str
    schema: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    model: str
    input_tokens: int | None = None
    output_tokens: int | None = None
    # "refusal" or "truncated". Such a reply is unusable, but its tokens were still spent.
    stopped_by: str | None = None


class ProviderError(Exception):
    """A call that gave no usable answer. `kind` becomes the run's `error_type`."""

    def __init__(self, kind: str, message: str, *, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.retry_after = retry_after


class Provider(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def model(self) -> str: ...

    def complete(self, request: Request) -> Reply:
        """Ask once; retries belong to the caller."""


def token_count(value: object) -> int | None:
    """A usage figure, if the server sent a believable one."""
    return value if isinstance(value, int) and 0 <= value < 2**31 else None


@dataclass(frozen=True, slots=True)
class Service:
    url: str
    model: str
    url_variable: str
    key_variables: tuple[str, ...]


SERVICES = {
    "openai": Service("https://api.openai.com/v1", "gpt-5.4-mini", "OPENAI_BASE_URL", ("OPENAI_API_KEY",)),
    "gemini": Service(
        "https://generativelanguage.googleapis.com",
        "gemini-3.5-flash",
        "GOOGLE_GEMINI_BASE_URL",
        ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
    ),
}


@dataclass(frozen=True, slots=True)
class Endpoint:
    service: Service
    url: str
    model: str
    timeout: float
    max_output_tokens: int
    key: str | None = field(repr=False)

    @property
    def is_hosted(self) -> bool:
        return self.url.rstrip("/") == self.service.url

    def credential(self) -> str:
        """Local servers need no key, though the SDKs insist on one."""
        if self.key is None and self.is_hosted:
            raise ProviderError("missing_key", f"{self.service.key_variables[-1]} is not set")
        return self.key or "none"


def find_endpoint(settings: TaskSettings) -> Endpoint:
    service = SERVICES[settings.provider]
    url = settings.base_url or os.environ.get(service.url_variable) or service.url
    _check_url(url)
    keys = {name: os.environ.get(name, "").strip() for name in service.key_variables}
    name, key = next(((name, key) for name, key in keys.items() if key), (None, None))
    if key and not (key.isascii() and key.isprintable()):
        raise InputError(f"{name} holds characters that no key has", mend="Copy the key again")
    model = settings.model or service.model
    return Endpoint(service, url, model, settings.timeout, settings.max_output_tokens, key)


def _check_url(url: str) -> None:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not url.isprintable() or " " in url:
        raise InputError(
            "This is not an http or https address", field="base_url", mend="Write it as http://HOST:PORT/v1"
        )
    if parts.username or parts.password:
        raise InputError(
            "The address holds credentials", field="base_url", mend="Put the key in the environment"
        )
