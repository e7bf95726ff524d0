"""A turn: one message from the user, with what followed until their next one."""

import hashlib
import re
from collections.abc import Iterable
from enum import StrEnum
from itertools import chain, product
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from sotu_tui.retrievers import base

Message = base.Turn  # an earlier message, as retrievers and gold take it
_T = TypeVar("_T")
_SERVER_SEPARATOR = re.compile(r"__|[./]")


class Status(StrEnum):
    UNREVIEWED = "unreviewed"
    LABELLED = "labelled"
    NO_MATCH = "no-match"
    SKIPPED = "skipped"


REVIEWED = (Status.LABELLED, Status.NO_MATCH)


class Origin(StrEnum):
    """Who wrote the query."""

    LOG = "log"  # a user of the agent
    SEARCH = "search"  # the agent, in a call of its search tool
    LIST = "list"  # whoever made a plain list of queries
    DRAFT = "draft"  # a model, for a tool that no gold covers


class Order(StrEnum):
    LOG = "log"
    RANDOM = "random"
    LIKELY_WRONG = "likeliest-wrong"


class Finding(StrEnum):
    """What a turn shows before a label, then after one. The store numbers them in order: add at the end."""

    SEARCHED_AGAIN = "searched-again"
    CALL_FAILED = "call-failed"
    BAD_FEEDBACK = "bad-feedback"
    FIRST_CHOICE_NOT_OFFERED = "first-choice-not-offered"
    RIGHT_TOOL_NOT_OFFERED = "right-tool-not-offered"
    CHOSE_ANOTHER = "chose-another"
    CALLED_NOTHING = "called-nothing"
    CALLED_NEEDLESSLY = "called-needlessly"
    CALLED_RIGHT_TOOL = "called-right-tool"


class ToolError(Struct, frozen=True):
    tool: str
    message: str


class Retrieved(Struct, frozen=True, omit_defaults=True):
    """A memory or document that was fetched for the turn."""

    id: str = ""
    text: str = ""
    score: float | None = None


class Score(Struct, frozen=True, omit_defaults=True):
    name: str
    value: float | str | bool | None = None
    comment: str = ""
    is_bad: bool = False


class Label(Struct, frozen=True, omit_defaults=True):
    """A person's decision on a turn."""

    status: Status
    tools: tuple[str, ...] = ()
    reviewer: str = ""
    order: Order | None = None  # of the queue that showed the turn; None when it was picked by id
    gold_id: str = ""  # of the gold query that it was saved as
    at: str = ""  # the store fills it in


class Turn(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    query: str
    origin: Origin = Origin.LOG
    history: tuple[Message, ...] = ()
    offered: tuple[str, ...] | None = None  # None when the log does not say
    called: tuple[str, ...] = ()  # each name once, in order
    searches: tuple[str, ...] = ()  # what the agent asked its search tool for
    search_tools: tuple[str, ...] = ()  # those of `called` with which it searched
    errors: tuple[ToolError, ...] = ()
    memories: tuple[Retrieved, ...] = ()
    answer: str = ""
    user: str = ""  # the id of whoever asked
    scores: tuple[Score, ...] = ()
    trace_ids: tuple[str, ...] = ()  # every id that the log gives it: of traces, runs and responses
    source: str = ""  # the file's name
    at: str = ""
    suggested: tuple[str, ...] = ()  # a model's label, which waits for a person
    suggested_by: str = ""  # that model
    first_choice: str | None = None  # of our ranker, once the diagnosis has asked it; empty if it has none
    label: Label | None = None

    @property
    def status(self) -> Status:
        return self.label.status if self.label else Status.UNREVIEWED

    @property
    def expected(self) -> tuple[str, ...] | None:
        """The right tools: none for no-match, and None until a person has said."""
        return self.label.tools if self.label and self.status in REVIEWED else None

    @property
    def used(self) -> tuple[str, ...]:
        """What was called to do the job. A search for tools is retrieval, and answers no query."""
        return tuple(name for name in self.called if name not in self.search_tools)

    @property
    def findings(self) -> list[Finding]:
        offered = self.offered
        shown = {
            Finding.SEARCHED_AGAIN: len(self.searches) > 1,
            Finding.CALL_FAILED: bool(self.errors),
            Finding.BAD_FEEDBACK: any(score.is_bad for score in self.scores),
            Finding.FIRST_CHOICE_NOT_OFFERED: (
                offered is not None and bool(self.first_choice) and self.first_choice not in offered
            ),
        }
        return [finding for finding in (*filter(shown.get, shown), self.verdict) if finding]

    @property
    def verdict(self) -> Finding | None:
        """Whose fault a labelled turn was. None without a label, or when the log says too little."""
        expected = self.expected
        if expected is None or self.origin in (Origin.LIST, Origin.DRAFT):
            return None
        if not expected:
            return Finding.CALLED_NEEDLESSLY if self.used else None
        if _share_a_tool(expected, self.called):
            return Finding.CALLED_RIGHT_TOOL
        if self.offered is None:
            return None
        if not _share_a_tool(expected, self.offered):
            return Finding.RIGHT_TOOL_NOT_OFFERED
        return Finding.CHOSE_ANOTHER if self.used else Finding.CALLED_NOTHING

    def enriched(self, later: "Turn") -> "Turn":
        """With what another record says of the same turn. Doing it twice changes nothing more."""
        offers = [offer for offer in (self.offered, later.offered) if offer is not None]
        return replace(
            self,
            offered=once_each(*offers) if offers else None,
            called=once_each(self.called, later.called),
            searches=once_each(self.searches, later.searches),
            search_tools=once_each(self.search_tools, later.search_tools),
            errors=once_each(self.errors, later.errors),
            memories=once_each(self.memories, later.memories),
            answer=later.answer or self.answer,
            user=self.user or later.user,
            scores=once_each(self.scores, later.scores),
            trace_ids=once_each(self.trace_ids, later.trace_ids),
            at=self.at or later.at,
        )


def _share_a_tool(labels: Iterable[str], logged: Iterable[str]) -> bool:
    """A label has the catalog's name for a tool, and either may have a server's name before it."""
    pairs = product(map(_SERVER_SEPARATOR.split, labels), map(_SERVER_SEPARATOR.split, logged))
    return any(one[-len(other) :] == other[-len(one) :] for one, other in pairs)


def once_each(*groups: Iterable[_T]) -> tuple[_T, ...]:
    return tuple(dict.fromkeys(chain(*groups)))


def turn_id(*identity: str) -> str:
    """The same for the same parts, which say what makes this turn different from all others."""
    return hashlib.sha256("\0".join(identity).encode(errors="replace")).hexdigest()[:14]


def listed_turn(query: str, *, source: str = "") -> Turn:
    return Turn(id=turn_id(Origin.LIST, query), query=query, origin=Origin.LIST, source=source)


def drafted_turn(query: str, tools: Iterable[str], *, model: str) -> Turn:
    return Turn(
        id=turn_id(Origin.DRAFT, query),
        query=query,
        origin=Origin.DRAFT,
        suggested=tuple(tools),
        suggested_by=model,
    )
