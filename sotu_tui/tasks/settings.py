"""The `[tasks]` table of sotu.toml: which provider answers, within what bounds, and the user's own tasks."""

from typing import Literal

from pydantic import Field

from sotu_tui.files.models import SettingsModel

ProviderName = Literal["local", "openai", "gemini"]


class TaskSettings(SettingsModel):
    """API keys are never settings: they come from the environment."""

    provider: ProviderName = Field(
        default="local", description="The [provider](tasks.md#providers): `local`, `openai` or `gemini`"
    )
    model: str | None = Field(default=None, description="A model other than the provider's default")
    base_url: str | None = Field(default=None, description="An address other than the provider's default")
    timeout: float = Field(default=60.0, gt=0, le=3600, description="Seconds to wait for an answer")
    retries: int = Field(
        default=2, ge=0, le=10, description="Further attempts before the local fallback answers"
    )
    max_output_tokens: int = Field(
        default=4096, ge=16, le=200_000, description="The longest answer to ask for"
    )
    files: tuple[str, ...] = Field(
        default=(), description="Files that declare [your own tasks](tasks.md#your-own-tasks)"
    )
