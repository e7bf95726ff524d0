"""`Recorder`, with which an application writes its turns and its users' feedback into a workspace."""

import uuid
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Any

from sotu_tui.basics import utc_now
from sotu_tui.errors import InputError
from sotu_tui.feedback import cells
from sotu_tui.feedback.book import LabelBook, new_label_id
from sotu_tui.feedback.labels import RATINGS, Label, safe_comment, safe_reviewer
from sotu_tui.feedback.ratings import read_scale
from sotu_tui.logs.turn import Message, Retrieved, Score, Turn, turn_id
from sotu_tui.operations.logs.store import open_turn_store
from sotu_tui.operations.review.store import open_run_store
from sotu_tui.privacy.redaction import safe_id
from sotu_tui.runs.records import timestamp
from sotu_tui.runs.texts import Texts, items_in
from sotu_tui.workspace.locate import open_workspace
from sotu_tui.workspace.workspace import Sources


class Recorder:
    """Safe from several threads and processes: each call is a transaction, and nothing stays open."""

    def __init__(self, workspace: str | PathLike[str]) -> None:
        self._workspace = open_workspace(Sources(workspace=Path(workspace)))
        self._expired_on: date | None = None

    def turn(
        self,
        query: str,
        *,
        id: str | None = None,
        history: Iterable[Mapping[str, str] | str] = (),
        offered: Iterable[Any] | None = None,
        called: Iterable[Any] = (),
        retrieved: Iterable[Any] = (),
        output: Any = None,
        user: str = "",
    ) -> str:
        """Store what is given, redacted, and return the id to give to `feedback`."""
        if not isinstance(query, str) or not query.strip():
            raise InputError("A turn needs the user's message as text", field="query")
        trace_id = str(uuid.uuid4()) if id is None else _given_id(id)
        lists = {"offered": offered or (), "called": called, "retrieved": retrieved}
        texts = Texts.of({"output": output} | {name: _items(value) for name, value in lists.items()})
        turn = Turn(
            id=turn_id("recorded", trace_id),
            query=query.strip(),
            history=tuple(map(_message, _listed(history))),
            offered=None if offered is None else texts.offered,
            called=texts.called,
            memories=tuple(Retrieved(item.id, item.text) for item in texts.retrieved),
            answer=texts.output,
            user=str(user or ""),
            trace_ids=(trace_id,),
            at=timestamp(utc_now()),
        )
        self._expire_daily()
        open_turn_store(self._workspace, expire=False).add([turn])
        return trace_id

    def feedback(self, id: str, rating: str | bool | float, *, reviewer: str = "", comment: str = "") -> None:
        """Add a label on a turn to the review queue. The turn may be recorded or imported later."""
        given = cells.text(rating) if isinstance(rating, str | int | float) else ""
        meaning = read_scale("", [given], ())[given]
        if meaning is None or meaning == "skip":
            mend = f"Give True, False or one of: {', '.join(RATINGS)}"
            raise InputError(f"'{cells.shown(str(rating))}' is not a rating", field="rating", mend=mend)
        label = Label(
            feedback_id=new_label_id(),
            run_id=safe_id(_given_id(id)),
            task_id="",
            created_at=timestamp(utc_now()),
            rating=meaning,
            comment=safe_comment(str(comment or "")),
            status="pending",
            source="application",
            reviewer=safe_reviewer(str(reviewer or "")),
        )
        self._expire_daily()
        LabelBook(open_run_store(self._workspace, expire=False, demo_runs=False)).insert([label], "recorded")
        score = Score("feedback", meaning, label.comment, is_bad=meaning == "not_useful")
        open_turn_store(self._workspace, expire=False).add_score(_given_id(id), score)

    def _expire_daily(self) -> None:
        if self._expired_on != (today := utc_now().date()):
            self._expired_on = today
            # While another process has a store open, old bytes stay until the next try; recording goes on.
            with suppress(InputError):
                open_turn_store(self._workspace)
            with suppress(InputError):
                open_run_store(self._workspace, demo_runs=False)


def _given_id(value: object) -> str:
    if value is None or not str(value).strip():
        raise InputError("The id is empty", field="id", mend="Give your trace id, or what turn() returned")
    return str(value).strip()


def _items(value: Any) -> list[Any]:
    return items_in(value) if isinstance(value, Mapping) else _listed(value)


def _listed(value: Any) -> list[Any]:
    return [value] if isinstance(value, str | Mapping) else list(value or ())


def _message(message: Any) -> Message:
    if isinstance(message, Mapping):
        return Message(str(message.get("role", "user")), Texts.of({"input": message.get("content")}).input)
    return Message("user", str(message))
