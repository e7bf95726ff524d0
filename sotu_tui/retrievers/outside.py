"""What every retriever that is not ours shares: retries, giving up, and explaining from its replies alone."""

import threading
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence

from sotu_tui.errors import InputError
from sotu_tui.files.wording import shortened
from sotu_tui.privacy.masking import mask
from sotu_tui.retrievers.base import Absence, Explanation, Item, Ranking, Request, Retriever
from sotu_tui.retrievers.names import under_own_names
from sotu_tui.retrievers.records import reason_in
from sotu_tui.retrievers.replies import CallFailed, NoReply, Returned, TimedOut

_REMEMBERED_REPLIES = 64
_LONGEST_ERROR = 600
# A retriever that has never answered, or has gone silent, would otherwise waste an hour on a gold file.
_STRIKES_TO_GIVE_UP = 10
_STRIKES_FOR_A_TIMEOUT = 5
_PLAIN_REQUEST = Request("search", 1)


class OutsideRetriever(Retriever):
    def __init__(
        self,
        label: str,
        *,
        items: Mapping[str, Item] | None = None,
        retries: int = 0,
        secrets: Iterable[str] = (),
    ) -> None:
        self.label = label
        self.items = items
        self._retries = retries
        self._secrets = tuple(secrets)
        self._closed = threading.Event()
        self._lock = threading.Lock()
        self._replies: dict[Request, list[Returned] | str] = {}
        self._has_answered = False
        self._strikes = 0
        self._probe = _PLAIN_REQUEST

    @abstractmethod
    def _call(self, request: Request) -> list[Returned]:
        """Ask once; raises CallFailed."""

    def rank(self, request: Request) -> Ranking:
        reply = self._ask(request)
        return Ranking((), error=reply) if isinstance(reply, str) else ranking_of(reply, request.k)

    def explain(self, request: Request, name: str) -> Explanation:
        reply = self._replies.get(request)
        if reply is None:
            reply = self._ask(request)
        if isinstance(reply, str):
            return Explanation(name, f"The call failed: {reply}", absence=Absence.NOT_RETURNED)
        return explain_from(reply, request, name, self.items, "The retriever")

    def close(self) -> None:
        self._closed.set()

    def _masked(self, text: str) -> str:
        text = mask(text, self._secrets).encode(errors="backslashreplace").decode()
        return shortened(text, _LONGEST_ERROR)

    def _ask(self, request: Request) -> list[Returned] | str:
        """The candidates, or why there are none."""
        reply: list[Returned] | str
        try:
            reply = under_own_names(self._call_with_retries(request), self.items)
            self._has_answered, self._strikes, self._probe = True, 0, request
        except CallFailed as failure:
            reply = self._masked(str(failure))
            self._count_failure(failure, reply)
        except InputError as error:
            problem = self._masked(error.problem)
            raise InputError(problem, path=error.path or self.label, mend=error.mend) from None
        with self._lock:
            self._replies[request] = reply
            if len(self._replies) > _REMEMBERED_REPLIES:
                del self._replies[next(iter(self._replies))]
        return reply

    def _call_with_retries(self, request: Request) -> list[Returned]:
        attempt = 0
        while not self._closed.is_set():
            try:
                return self._call(request)
            except CallFailed as failure:
                hopeless = isinstance(failure, TimedOut) and not self._has_answered
                if attempt == self._retries or hopeless or not failure.retry:
                    raise
                self._closed.wait(min(failure.wait * 2**attempt, 30))
            attempt += 1
        raise CallFailed("The retriever was closed")

    def _count_failure(self, failure: CallFailed, reason: str) -> None:
        if self._closed.is_set():
            return
        with self._lock:
            if self._has_answered and not isinstance(failure, NoReply):
                self._strikes = 0
            else:
                self._strikes += _STRIKES_FOR_A_TIMEOUT if isinstance(failure, TimedOut) else 1
        if self._strikes < _STRIKES_TO_GIVE_UP or self._answers_probe():
            return
        state = "has stopped answering" if self._has_answered else "has failed every request so far"
        mend = "Try one query with 'sotu discover'"
        if isinstance(failure, TimedOut):
            mend = "If it is only slow, raise timeout under [retriever] or [memory_retriever] in sotu.toml"
        raise InputError(f"The retriever {state}. The last failure: {reason}", path=self.label, mend=mend)

    def _answers_probe(self) -> bool:
        """The queries that break a sound retriever can come in a row, as when a run resumes."""
        try:
            self._call(self._probe)
        except (CallFailed, InputError):
            return False
        self._has_answered, self._strikes = True, 0
        return True


def ranking_of(candidates: Sequence[Returned], k: int) -> Ranking:
    offered = candidates[:k]
    scores = [candidate.score for candidate in offered if candidate.score is not None]
    return Ranking(
        [candidate.name for candidate in offered],
        scores if len(scores) == len(offered) else None,
        low_confidence=not offered,
        records={candidate.name: candidate.record for candidate in offered if candidate.record} or None,
    )


def explain_from(
    candidates: Sequence[Returned], request: Request, name: str, items: Mapping[str, Item] | None, who: str
) -> Explanation:
    rank = next((rank for rank, each in enumerate(candidates, start=1) if each.name == name), None)
    item = items.get(name) if items is not None else None
    if rank is None and items is not None and item is None:
        return Explanation(
            name, f"{who} did not return it, and it is not a known name.", absence=Absence.UNKNOWN
        )
    overlap = _our_overlap(request.query, f"{name} {item.text}" if item else name, "text" if item else "name")
    if rank is None:
        reason = f"{who} did not return it, and gives no reason; {overlap}."
        return Explanation(name, reason, absence=Absence.NOT_RETURNED)
    candidate, is_cut = candidates[rank - 1], rank > request.k
    place = f"{who} ranks it #{rank}" + (f", below the cut at {request.k}" if is_cut else "")
    if own := reason_in(candidate.record):
        reason = f"{place}, and says: {own}"
    elif candidate.parts:
        reason = f"{place}; the breakdown is its own."
    else:
        reason = f"{place}, with no breakdown; {overlap}."
    return Explanation(
        name, reason, rank, candidate.score, candidate.parts, Absence.BELOW_CUT if is_cut else None
    )


def _our_overlap(query: str, text: str, noun: str) -> str:
    from sotu_tui.search.analysis import tokenize

    known = {token.term for token in tokenize(text)}
    shared = dict.fromkeys(query[token.start : token.end] for token in tokenize(query) if token.term in known)
    words = ", ".join(f"'{word}'" for word in list(shared)[:8]) or "no word"
    return f"by sotu's own word matching, its {noun} shares {words} with the query"
