"""What every provider is asked, what it answers, and the ways it can fail."""

from dataclasses import dataclass
from typing import Any, Protocol

RETRYABLE = frozenset(
    {
        "timeout",
        "connection",
        "rate_limit",
        "server_error",
        "refusal",
        "truncated",
        "empty_response",
        "invalid_json",
        "schema_invalid",
    }
)
_MAX_MESSAGE_CHARACTERS = 300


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
        """Make exactly one call; retries belong to the caller."""


def status_error(status: int, message: str, retry_after: str | None, key: str | None) -> ProviderError:
    """The failure that an HTTP status stands for. Servers echo keys, so the key is cut from the message."""
    kinds = {401: "authentication", 403: "authentication", 408: "timeout", 429: "rate_limit"}
    kind = kinds.get(status, "server_error" if status >= 500 else "bad_request")
    if key:
        message = message.replace(key, "[key]")
    wait = float(retry_after) if retry_after and retry_after.isdecimal() else None
    return ProviderError(kind, f"HTTP {status}: {message[:_MAX_MESSAGE_CHARACTERS]}", retry_after=wait)


def token_count(value: object) -> int | None:
    """A usage figure, if the server sent a believable one."""
    return value if isinstance(value, int) and 0 <= value < 2**31 else None
