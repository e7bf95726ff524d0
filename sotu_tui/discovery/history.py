"""What earlier turns lend to a query such as "now delete it"."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sotu_tui.discovery.intent import is_intent_verb
from sotu_tui.errors import InputError
from sotu_tui.files.limits import MAX_QUERY_CHARACTERS
from sotu_tui.retrievers.base import Turn
from sotu_tui.search.query import Query, QueryTerm, parse_query, query_term
from sotu_tui.search.scoring import Scorer
from sotu_tui.search.stopwords import word_set

_REFERENCES = word_set(
    "it its that this them those these one ones same again him her his their too instead",
    "isso isto aquilo ele ela eles elas dele dela deles delas disso nisso esse essa esses essas mesmo mesma",
    "آن این اون همین همان همون آنها اینها اینو اونو آنرا همینو دوباره قبلی",
)
_TURNS = 4
_TERMS_PER_TURN = 4  # a longer turn is diluted to weigh as much as this many terms
_FADING = 0.5  # for each exchange further back
_ASSISTANT_SHARE = 0.5
_NEW_TOPIC_SHARE = 0.25


def points_back(query: Query) -> bool:
    """It is short, and has a word such as "it"."""
    return not _REFERENCES.isdisjoint(query.words) and _count_topics(query) <= _TERMS_PER_TURN


def is_follow_up(query: Query) -> bool:
    """It points back, or has at most one word to say what it is about."""
    return points_back(query) or _count_topics(query) <= 1


def _count_topics(query: Query) -> int:
    return sum(term.weight == 1 and not is_intent_verb(term.word) for term in query.terms)


def history_terms(query: Query, history: Sequence[Turn], weight: float, scorer: Scorer) -> list[QueryTerm]:
    """The topics of the last turns, without their verbs: the query says what to do now."""
    weight *= 1 if is_follow_up(query) else _NEW_TOPIC_SHARE
    known = scorer.index.vocabulary.ids
    own = {term.term for term in query.terms}
    lent: dict[str, QueryTerm] = {}
    for turn in reversed([turn for turn in history if turn.role != "system"][-_TURNS:]):
        topics = [
            term
            for term in parse_query(turn.content[:MAX_QUERY_CHARACTERS]).terms
            if term.term in known and term.term not in own and not is_intent_verb(term.word)
        ]
        share = weight * min(1.0, _TERMS_PER_TURN / max(len(topics), 1))
        share *= 1 if turn.role == "user" else _ASSISTANT_SHARE
        for term in topics:
            if term.term not in lent or lent[term.term].weight < share * term.weight:
                lent[term.term] = query_term(term.term, term.word, share * term.weight)
        if turn.role == "user" and topics:
            weight *= _FADING
    return list(lent.values())


def as_turns(messages: Iterable[Turn | Mapping[str, Any] | str]) -> tuple[Turn, ...]:
    """Chat messages as providers' SDKs hold them. Plain text is the user's."""
    return tuple(map(_as_turn, [messages] if isinstance(messages, str | Mapping) else messages))


def _as_turn(message: Turn | Mapping[str, Any] | str) -> Turn:
    if isinstance(message, Turn):
        return message
    if isinstance(message, str):
        return Turn("user", message)
    if not isinstance(message, Mapping):
        raise InputError("This is not a message", field="history", mend="Give each turn a role and a content")
    return Turn(str(message.get("role", "user")), _text_of(message.get("content")))


def _text_of(content: object) -> str:
    """Content is text, a list of blocks of which some hold text, or nothing, as beside a tool call."""
    if isinstance(content, list):
        texts = (block.get("text") if isinstance(block, Mapping) else block for block in content)
        return " ".join(text for text in texts if isinstance(text, str))
    return content if isinstance(content, str) else ""
