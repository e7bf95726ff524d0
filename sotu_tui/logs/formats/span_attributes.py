"""What a span's attributes and events say, in the conventions of OpenInference, `gen_ai.*` and Langfuse."""

from collections.abc import Iterator
from typing import Any

from sotu_tui.logs.messages import Event, events_of
from sotu_tui.logs.scores import read_scores
from sotu_tui.logs.steps import Part, Step, retrieved
from sotu_tui.logs.values import as_dict, as_list, first_of, text_at, unpacked

PARTS = {
    **dict.fromkeys(("llm", "chat", "generation", "generate_content", "text_completion"), Part.MODEL),
    **dict.fromkeys(("tool", "execute_tool"), Part.TOOL),
    **dict.fromkeys(("retriever", "retrieval"), Part.RETRIEVAL),
    **dict.fromkeys(("embedding", "embeddings", "reranker", "guardrail", "evaluator"), Part.SCORE),
}
_HIDDEN = "__REDACTED__"  # what OpenInference writes when it is told to hide a value
_KIND = (
    "openinference.span.kind",
    "langfuse.observation.type",
    "gen_ai.operation.name",
    "llm.request.type",
    "traceloop.span.kind",
)
_INPUT = ("input.value", "langfuse.observation.input", "langfuse.trace.input", "gen_ai.tool.call.arguments")
_OUTPUT = ("output.value", "langfuse.observation.output", "langfuse.trace.output", "gen_ai.tool.call.result")
_DETAILS = ("gen_ai.client.inference.operation.details", "gen_ai.content.prompt", "gen_ai.content.completion")


def span_steps(step: Step, name: str, attributes: dict[str, Any], error: str) -> Iterator[Step]:
    attributes = {key: value for key, value in attributes.items() if value != _HIDDEN}
    unnamed = Part.MODEL if "gen_ai.request.model" in attributes else Part.OUTER
    kind = text_at(attributes, *_KIND).lower()
    step.part = PARTS.get(kind, Part.OUTER) if kind else unnamed
    step.session = text_at(attributes, "session.id", "gen_ai.conversation.id", "langfuse.session.id")
    step.user = text_at(attributes, "user.id", "enduser.id", "langfuse.user.id")
    step.scores = _evaluation(attributes)
    if step.part is not Part.SCORE:
        name = text_at(attributes, "tool.name", "gen_ai.tool.name") or name.removeprefix("execute_tool ")
        step.read(name, first_of(attributes, *_INPUT), first_of(attributes, *_OUTPUT), error)
    if step.part is Part.RETRIEVAL:
        documents = _listed(attributes, "retrieval.documents") or attributes.get("gen_ai.retrieval.documents")
        step.memories = retrieved(documents) or step.memories
    elif step.part is Part.TOOL:
        step.definitions = [_definition(name, attributes)]
    elif step.part is not Part.SCORE:
        _read_messages(step, attributes)
    yield step


def event_steps(step: Step, name: str, attributes: dict[str, Any], body: Any) -> Iterator[Step]:
    """Before version 1.37 of the conventions, each message was an event of its own."""
    fields = as_dict(body) or as_dict(attributes.get("gen_ai.event.content")) or attributes
    if name in _DETAILS:
        _read_messages(step, attributes | fields)
    elif name == "gen_ai.choice":
        if fields.get("index") not in (None, 0, "0"):
            return
        step.reply = events_of({"role": "assistant"} | as_dict(fields.get("message")))
    elif name.startswith("gen_ai.") and name.endswith(".message"):
        step.sent = events_of(fields | {"role": name.split(".")[1]})
    elif scores := _evaluation(attributes):
        step.part, step.scores = Part.SCORE, scores
    else:
        return
    yield step


def _read_messages(step: Step, attributes: dict[str, Any]) -> None:
    """The conventions' own attributes count when the raw request is absent, hidden or of unknown shape."""
    sent = _messages(attributes, "llm.input_messages", "gen_ai.input.messages", "gen_ai.prompt")
    reply = _messages(attributes, "llm.output_messages", "gen_ai.output.messages", "gen_ai.completion")
    if (events := events_of(sent)) and _detail(events) >= _detail(step.sent):
        step.sent = events
    if reply and (len(events := events_of(reply)) >= len(step.reply or ())):
        step.reply = events
    parameters = as_dict(attributes.get("llm.invocation_parameters"))
    step.previous = step.previous or text_at(parameters, "previous_response_id")
    step.ids.append(text_at(attributes, "gen_ai.response.id"))
    if step.offered is None:
        schemas = [as_dict(each.get("tool")).get("json_schema") for each in _listed(attributes, "llm.tools")]
        tools = schemas or _listed(attributes, "llm.request.functions") or parameters.get("tools")
        step.offer(tools or attributes.get("gen_ai.tool.definitions"))


def _detail(events: list[Event]) -> tuple[int, int]:
    """The conventions have no place for a result's error flag, which the raw request keeps."""
    return len(events), sum(event.failed for event in events)


def _messages(attributes: dict[str, Any], *names: str) -> list[Any]:
    for name in names:
        if found := _listed(attributes, name):
            return [_without_wrappers(message) for message in found]
    return []


def _without_wrappers(message: dict[str, Any]) -> dict[str, Any]:
    """OpenInference puts each message, content block and call under a key that names its type."""
    message = dict(as_dict(message.get("message")) or message)
    if contents := as_list(message.get("contents")):
        blocks = (as_dict(each.get("message_content")) for each in contents)
        message.setdefault("content", [block for block in blocks if "text" in block])
    message["tool_calls"] = [each.get("tool_call", each) for each in as_list(message.get("tool_calls"))]
    if name := message.get("function_call_name"):
        message["function_call"] = {"name": name, "arguments": message.get("function_call_arguments_json")}
    return message


def _listed(attributes: dict[str, Any], name: str) -> list[Any]:
    """A list that is one attribute, or is spread over `name.0.field`, `name.1.field` and so on."""
    if name in attributes:
        return as_list(attributes[name])
    tree: dict[str, Any] = {}
    prefix = f"{name}."
    for key, value in attributes.items():
        if key.startswith(prefix):
            *path, last = key[len(prefix) :].split(".")
            node = tree
            for piece in path:
                node = node.setdefault(piece, {})
            node[last] = value
    return as_list(_numbered_as_lists(tree))


def _numbered_as_lists(node: Any) -> Any:
    if not isinstance(node, dict):
        return node
    if numbers := sorted(filter(str.isdecimal, node), key=int):
        return [_numbered_as_lists(node[number]) for number in numbers]
    return {key: _numbered_as_lists(value) for key, value in node.items()}


def _definition(name: str, attributes: dict[str, Any]) -> dict[str, Any]:
    description = first_of(attributes, "tool.description", "gen_ai.tool.description")
    return {
        "name": name,
        "description": description,
        "parameters": unpacked(attributes.get("tool.parameters")),
    }


def _evaluation(attributes: dict[str, Any]) -> list[Any]:
    value = first_of(attributes, "gen_ai.evaluation.score.value", "gen_ai.evaluation.score.label")
    name = text_at(attributes, "gen_ai.evaluation.name") or "evaluation"
    return read_scores(name, value, text_at(attributes, "gen_ai.evaluation.explanation"))
