"""Asking before a ranker downloads its model."""

from collections.abc import Callable
from importlib.util import find_spec

from sotu_tui.errors import InputError
from sotu_tui.retrievers.rankers import RANKERS
from sotu_tui.search.settings import DEFAULT_MODEL, DEFAULT_MODEL_MEGABYTES
from sotu_tui.ui.dialogs import Confirm
from sotu_tui.ui.pane import Pane


def when_model_is_agreed(pane: Pane, ranker: str, go_on: Callable[[], object]) -> None:
    """Goes on at once when there is nothing to download. Any other model has its own approval."""
    if (
        ranker not in RANKERS
        or not RANKERS[ranker].uses_models
        or pane.workspace.settings.semantic.model != DEFAULT_MODEL
    ):
        go_on()
        return

    def is_ready(_: object) -> bool:
        from sotu_tui.search.semantic.model_files import is_downloaded

        if not find_spec("onnxruntime"):
            raise InputError(
                f"The {ranker} ranker needs the semantic extra",
                mend="In your clone, run: pip install '.[semantic]'",
            )
        return is_downloaded(DEFAULT_MODEL)

    question = Confirm(
        f"Download the model for {ranker}?",
        [
            "It also matches text that has the same meaning in other words.",
            "",
            f"This downloads {DEFAULT_MODEL} ({DEFAULT_MODEL_MEGABYTES} MB) from huggingface.co, once. "
            "It then runs on this machine, and none of your text is sent.",
        ],
        go_on,
    )
    pane.work("model", is_ready, lambda ready: go_on() if ready else pane.ask(question))
