"""The `[tasks]` table of sotu.toml: which provider answers, within what bounds, and the user's own tasks."""

from typing import Literal

from pydantic import Field

from sotu_tui.files.models import SettingsModel

ProviderName = Literal["local", "openai", "gemini"]


class TaskSettings(SettingsModel):
    """API keys are never settings: they come from the environment."""

    provider: ProviderName = "local"
    model: str | None = None
    base_url: str | None = None
    timeout: float = Field(default=60.0, gt=0, le=3600)
    retries: int = Field(default=2, ge=0, le=10)
    max_output_tokens: int = Field(default=4096, ge=16, le=200_000)
    files: tuple[str, ...] = ()
