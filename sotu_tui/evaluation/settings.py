"""The `[evaluation]` table of sotu.toml."""

from typing import Annotated

from pydantic import Field, field_validator

from sotu_tui.files.models import SettingsModel

DEFAULT_KS = (3, 5, 8, 10, 12, 15, 20, 30, 48, 64, 128)
DEFAULT_FOCUS_K = 15
MAX_K = 1_000_000

K = Annotated[int, Field(ge=1, le=MAX_K)]


class EvaluationSettings(SettingsModel):
    k: tuple[K, ...] = Field(default=DEFAULT_KS, min_length=1)
    focus_k: K | None = None
    recall_target: float = Field(default=0.95, gt=0, le=1)
    context_budget: int = Field(default=28_000, ge=1)
    seed: int = Field(default=0, ge=0)
    gates: tuple[str, ...] = ()
    baseline: str | None = None

    @field_validator("k", "gates", mode="before")
    @classmethod
    def _one_is_a_list_of_one(cls, value: object) -> object:
        return [value] if isinstance(value, int | str) else value

    @property
    def sweep(self) -> tuple[int, ...]:
        """Every K to evaluate, rising. A focus K that was asked for is always among them."""
        return tuple(sorted({*self.k, self.focus}))

    @property
    def focus(self) -> int:
        """The K at which failures are listed: the one asked for, else the swept K nearest to 15."""
        return self.focus_k or min(self.k, key=lambda k: (abs(k - DEFAULT_FOCUS_K), k))
