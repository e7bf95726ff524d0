"""The `[logs]` table of sotu.toml."""

from pydantic import Field

from sotu_tui.files.models import SettingsModel


class LogSettings(SettingsModel):
    retention_days: int = Field(
        default=90, ge=1, le=36_500, description="How many days a turn is kept after its import"
    )
