"""The `[evaluation]` table of sotu.toml."""

from collections.abc import Iterable
from typing import Annotated, Any, Self

from pydantic import Field, field_validator

from sotu_tui.files.models import SettingsModel, validate

DEFAULT_KS = (3, 5, 8, 10, 12, 15, 20, 30, 48, 64, 128)
DEFAULT_FOCUS_K = 15
MAX_K = 1_000_000
EXPERIMENTS = ("typo", "adaptive-k")

K = Annotated[int, Field(ge=1, le=MAX_K)]


class EvaluationSettings(SettingsModel):
    k: tuple[K, ...] = Field(default=DEFAULT_KS, min_length=1, description="The values of K to score")
    focus_k: K | None = Field(
        default=None,
        description="The K at which failures are listed and Discover starts. Unset, it is the one nearest "
        "to 15",
    )
    recall_target: float = Field(
        default=0.95, gt=0, le=1, description="The recall that a recommended K must reach"
    )
    context_budget: int = Field(
        default=28_000,
        ge=1,
        description="The tokens that you can spend on an offer. `context_share` and the advice on K use it",
    )
    budget: int | None = Field(
        default=None,
        ge=1,
        description="Fill every offer of tools [within this many tokens](metrics.md#a-token-budget), as "
        "`--budget` does",
    )
    seed: int = Field(default=0, ge=0, description="The random seed for paired tests and injected typos")
    gates: tuple[str, ...] = Field(default=(), description="[Checks](ci.md#gates) that `sotu eval` must pass")
    memory_gates: tuple[str, ...] = Field(default=(), description="The same, for `sotu memory eval`")
    baseline: str | None = Field(default=None, description="A report that `sotu eval` must not fall below")
    tolerance: float = Field(
        default=0, ge=0, le=1, description="A fall from the baseline this small is not a regression"
    )

    @field_validator("k", "gates", "memory_gates", mode="before")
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
        return self.focus_k or nearest_k(self.k)

    def with_sweep(self, k: int | Iterable[int] | None, focus_k: int | None = None) -> Self:
        """A checked copy with whichever of the two is given. A new sweep moves the focus to its nearest K."""
        changed = self
        if k is not None:
            changed = validate(
                type(self), self.model_dump() | {"k": list(k) if isinstance(k, Iterable) else k}
            )
            focus_k = nearest_k(changed.k, self.focus_k or DEFAULT_FOCUS_K) if focus_k is None else focus_k
        return (
            changed if focus_k is None else validate(type(self), changed.model_dump() | {"focus_k": focus_k})
        )

    def as_recorded(self) -> dict[str, Any]:
        """What a report keeps: the settings that shaped its figures."""
        shaping = self.model_dump(
            include={"recall_target", "context_budget", "budget", "seed"}, exclude_none=True
        )
        return {"k": list(self.sweep), "focus_k": self.focus, **shaping}


def nearest_k(ks: Iterable[int], wanted: int = DEFAULT_FOCUS_K) -> int:
    return min(ks, key=lambda k: (abs(k - wanted), k))
