"""What the Feedback screen's models ask of the user. The pane shows each as a dialog."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Answer:
    label: str
    detail: str
    chosen: Callable[[], object]


@dataclass(frozen=True, slots=True)
class Choose:
    title: str
    hint: str
    answers: Sequence[Answer]
    other: Callable[[str], object] | None = None  # takes what was typed, when it matches no answer


@dataclass(frozen=True, slots=True)
class YesOrNo:
    title: str
    paragraphs: Sequence[str]
    answered: Callable[[bool], object]


Ask = Callable[[Choose | YesOrNo], object]
