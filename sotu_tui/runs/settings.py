"""The `[traces]` table of sotu.toml: what the run store may keep, and for how long."""

from pydantic import Field

from sotu_tui.files.models import SettingsModel


class TraceSettings(SettingsModel):
    """Whatever is switched on here is still redacted and cut short before it is stored."""

    ai_trace_store_inputs: bool = Field(
        default=False, description="Store a run's input, redacted and shortened"
    )
    ai_trace_store_outputs: bool = Field(
        default=False, description="Store a run's output, redacted and shortened"
    )
    ai_trace_store_redacted_excerpts: bool = Field(
        default=True, description="Store redacted excerpts of claims, quotes and errors"
    )
    ai_trace_retention_days: int = Field(
        default=90, ge=1, le=36_500, description="How many days a run, or imported feedback text, is kept"
    )
