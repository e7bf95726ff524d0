"""The `[retriever]` and `[memory_retriever]` sections of `sotu.toml`."""

from pydantic import Field

from sotu_tui.files.models import SettingsModel
from sotu_tui.retrievers.kinds import SPEC_FORMS


class RetrieverSettings(SettingsModel):
    spec: str | None = Field(default=None, description=SPEC_FORMS)
    headers: dict[str, str] = Field(
        default_factory=dict, repr=False, description="HTTP headers; ${NAME} is read from the environment"
    )
    timeout: float = Field(default=10, gt=0, le=3600, description="Seconds to wait for one reply")
    start_timeout: float = Field(
        default=30,
        gt=0,
        le=3600,
        description="Seconds that a program may take to start. Load models during this time",
    )
    retries: int = Field(
        default=1, ge=0, le=10, description="How many times to retry after an error, a crash or a timeout"
    )
    concurrency: int | None = Field(
        default=None,
        ge=1,
        le=64,
        description="Requests at once; unset means 4 for a URL, else 1. Each gets its own copy of a program",
    )
    per_k: bool = Field(
        default=False, description="Ask again at each K, instead of cutting the longest reply"
    )
