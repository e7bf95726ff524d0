"""What every format is read into: steps, which a trace id joins into turns."""

from enum import IntEnum
from typing import Any

from msgspec import Struct, field

from sotu_tui.logs.chunks import assembled
from sotu_tui.logs.messages import Event, Kind, are_messages, events_of, reply_events, result_event, role_of
from sotu_tui.logs.turn import Retrieved, Score
from sotu_tui.logs.values import as_dict, as_list, as_text, first_of, text_at, unpacked

QUERY_KEYS = ("query", "question", "input", "prompt", "user_input", "user_message", "message", "text")
SESSION_KEYS = ("session_id", "sessionId", "conversation_id", "conversationId", "thread_id", "threadId")
USER_KEYS = ("user_id", "userId", "user")


class BadRecord(Exception):
    """Its text says why the record is skipped."""


class Part(IntEnum):
    MODEL = 0  # a request to a model with its reply, or a whole conversation
    MESSAGE = 1  # a piece of a model step with the same span
    TOOL = 2
    RETRIEVAL = 3
    OUTER = 4  # the agent or chain around them; its input is the query when no model step has one
    SCORE = 5
    REPLY = 6  # logged apart from its request, which has the same `pair`


class Step(Struct, array_like=True):
    part: Part
    trace: str = ""
    span: str = ""
    at: float | None = None
    session: str = ""
    user: str = ""
    sent: list[Event] = field(default_factory=list)
    reply: list[Event] | None = None  # None when the record does not set it apart from what was sent
    offered: list[str] | None = None
    previous: str = ""  # the response that this request goes on from
    ids: list[str] = field(default_factory=list)  # other ids by which feedback may name it
    ran: list[Event] = field(default_factory=list)  # calls and results that tool spans report
    memories: list[Retrieved] = field(default_factory=list)
    scores: list[Score] = field(default_factory=list)
    source: str = ""
    pair: str = ""  # the id that joins a request to a reply in another record
    fingerprint: str = ""  # of a record that has no span id
    definitions: list[Any] = field(default_factory=list)  # taken out before the step is kept

    def offer(self, tools: Any) -> None:
        """Note a request's tools. A deferred one is only defined: the model has to search for it."""
        tools = unpacked(tools)
        if not isinstance(tools, list):
            return
        self.offered = self.offered or []
        for tool in map(unpacked, tools):
            if isinstance(tool, str):
                self.offered.append(as_text(tool))
            elif isinstance(tool, dict) and tool.get("type") == "namespace":
                self.offer(tool.get("tools"))
            elif isinstance(tool, dict):
                definition = as_dict(first_of(tool, "function", "custom")) or tool
                self.definitions.append(definition)
                if not tool.get("defer_loading") and (name := text_at(definition, "name", "type")):
                    self.offered.append(name)

    def read_request(self, request: Any) -> None:
        """From a request's body, its messages alone, or the bare query."""
        request = unpacked(request)
        if isinstance(request, dict) and not role_of(request):
            self.offer(first_of(request, "tools", "functions"))
            self.previous = self.previous or text_at(request, "previous_response_id")
            inner = first_of(request, "messages", *QUERY_KEYS, "kwargs", "args")
            self.read_request(inner or first_of(request, "kwargs", "args"))
        elif isinstance(request, str):
            self.sent = [Event(Kind.USER, as_text(request).strip())]
        elif isinstance(request, list) and len(request) == 1 and not are_messages(request):
            self.read_request(request[0])
        elif isinstance(request, list):
            # Langfuse lists LangChain's tools as messages, after the real ones.
            tools = [each["content"] for each in request if _is_definition(each)]
            self.offer(tools or None)
            self.sent = events_of(
                [each for each in request if not _is_definition(each)] if tools else request
            )
        else:
            self.sent = events_of(request)

    def read_reply(self, reply: Any) -> None:
        reply = unpacked(reply)
        reply = assembled(reply) or reply
        self.reply = reply_events(reply)
        if any(event.kind is Kind.USER for event in self.reply):  # an agent's state: the whole conversation
            self.sent, self.reply = self.reply, []
        if isinstance(reply, dict):
            self.ids.append(text_at(reply, "id"))
            if self.offered is None:
                self.offer(reply.get("tools"))  # the Responses API repeats them

    def read(self, name: str, given: Any, returned: Any, error: str = "") -> None:
        """A span's input and output, by what kind of span it is."""
        if self.part is Part.TOOL:
            output = unpacked(returned)
            output = output.get("output", output) if isinstance(output, dict) else output
            results = events_of(output) if role_of(output) == "tool" and not error else []
            result = results[0] if results else result_event(error or output, failed=bool(error))
            result.name, result.id = name, ""
            self.ran = [Event(Kind.CALL, as_text(given), name), result]
        elif self.part is Part.RETRIEVAL:
            self.memories = retrieved(returned)
        else:
            self.read_request(given)
            self.read_reply(returned)


def retrieved(documents: Any) -> list[Retrieved]:
    inner = first_of(as_dict(documents), "documents", "output", "results", "memories")
    return [_document(each) for each in as_list(documents if inner is None else inner)]


def _document(document: Any) -> Retrieved:
    if not isinstance(document, dict):
        return Retrieved(text=as_text(document))
    document = as_dict(first_of(document, "kwargs", "document")) or document
    fields = as_dict(document.get("metadata")) | {k: v for k, v in document.items() if v is not None}
    score = fields.get("score")
    return Retrieved(
        text_at(fields, "id"),
        text_at(fields, "content", "page_content", "pageContent", "text", "memory"),
        float(score) if isinstance(score, int | float) else None,
    )


def _is_definition(message: Any) -> bool:
    if not isinstance(message, dict) or message.get("role") != "tool" or "tool_call_id" in message:
        return False
    content = message.get("content")
    return isinstance(content, dict) and not {"function", "input_schema", "parameters"}.isdisjoint(content)
