"""The `[traces]` table of sotu.toml: what the run store may keep, and for how long."""

from pydantic import Field

from sotu_tui.files.models import SettingsModel


class TraceSettings(SettingsModel):
    """Whatever is switched on here is still redacted and cut short before it is stored."""

    ai_trace_store_inputs: bool = False
    ai_trace_store_outputs: bool = False
    ai_trace_store_redacted_excerpts: bool = True
    ai_trace_retention_days: int = Field(default=90, ge=1, le=36_500)
