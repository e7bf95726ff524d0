"""What every provider is asked, what it answers, and the ways it can fail."""

from dataclasses import dataclass
from typing import Any, Protocol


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
