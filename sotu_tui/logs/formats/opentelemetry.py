"""One OpenTelemetry span or log record, as OTLP JSON has it or as the SDK prints it."""

import base64
import re
from collections.abc import Iterator
from typing import Any

from sotu_tui.logs.formats.span_attributes import event_steps, span_steps
from sotu_tui.logs.steps import Part, Step
from sotu_tui.logs.values import as_dict, as_list, first_of, seconds, text_at

_BASE64_ID = re.compile(r"[\w+/]{22}==|[\w+/]{11}=", re.ASCII)
_START = ("startTimeUnixNano", "start_time_unix_nano", "start_time", "timeUnixNano", "timestamp")
_OBSERVED = ("observedTimeUnixNano", "observed_timestamp")


def recognises(record: dict[str, Any]) -> bool:
    ids = as_dict(record.get("context")) or record
    return ("spanId" in ids or "span_id" in ids) and not {
        "attributes",
        "startTimeUnixNano",
        *_OBSERVED,
    }.isdisjoint(record)


def read(record: dict[str, Any]) -> Iterator[Step]:
    ids = as_dict(record.get("context")) or record
    trace, span = _id(text_at(ids, "traceId", "trace_id")), _id(text_at(ids, "spanId", "span_id"))
    at = seconds(first_of(record, *_START)) or seconds(first_of(record, *_OBSERVED))
    attributes = _attributes(record.get("attributes"))
    events = as_list(record.get("events"))
    if "name" in record:
        error = _error(record, attributes)
        yield from span_steps(Step(Part.OUTER, trace, span, at), text_at(record, "name"), attributes, error)
    else:
        events = [record]
    for event in map(as_dict, events):
        fields = _attributes(event.get("attributes"))
        name = text_at(event, "name", "eventName", "event_name") or text_at(fields, "event.name")
        yield from event_steps(Step(Part.MESSAGE, trace, span, at), name, fields, _plain(event.get("body")))


def _id(text: str) -> str:
    """In hex, as applications and tracing tools show it. Protobuf's own JSON has it in base64."""
    if _BASE64_ID.fullmatch(text) and "_" not in text:
        return base64.b64decode(text).hex()
    text = text.removeprefix("0x")
    return text.lower() if text.strip("0") else ""


def _error(span: dict[str, Any], attributes: dict[str, Any]) -> str:
    status = as_dict(span.get("status"))
    code = text_at(status, "code", "status_code")
    if code != "2" and not code.endswith("ERROR"):
        return text_at(attributes, "error.type")
    return text_at(status, "message", "description") or text_at(attributes, "error.type") or "failed"


def _attributes(attributes: Any) -> dict[str, Any]:
    if isinstance(attributes, list):
        return {each["key"]: _plain(each.get("value")) for each in attributes}
    return as_dict(attributes)


def _plain(value: Any) -> Any:
    """OTLP wraps each value in an object that names its type."""
    if not isinstance(value, dict) or len(value) != 1:
        return value
    ((kind, inner),) = value.items()
    if kind in ("arrayValue", "array_value"):
        return [_plain(each) for each in inner.get("values", ())]
    if kind in ("kvlistValue", "kvlist_value"):
        return _attributes(inner.get("values", []))
    return inner if kind.endswith(("Value", "_value")) else value
