"""Argilla: records with their responses, nested or flattened. Suggestions are not votes, and are not read."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import zip_longest
from typing import Any

from sotu_tui.feedback.rows import TEXTS, first, is_filled, members, unpacked
from sotu_tui.files.decoding import Warn
from sotu_tui.privacy.redaction import digest

SIGNS = (("fields", "responses"), ("_server_id",))

_ASKS_FOR_TEXT = re.compile("comment|note|reason|explan|why|correction|corrected", re.IGNORECASE)
_LONGEST_LABEL_WORDS = 4
_Response = tuple[str, Any, Any, Any]  # question, value, user and status


def read(record: Mapping[str, Any], warn: Warn) -> Iterator[dict[str, Any]]:
    fields = unpacked(record.get("fields")) or record
    shared = {name: first(fields, name, *others) for name, others in TEXTS.items()}
    shared["query"] = first(fields, "query")
    if not shared["input"] and not shared["query"] and fields is not record:
        shared["input"] = fields
    shared["run_id"] = first(record, "_server_id", "id")  # a record's own id repeats in other datasets
    shared["trace_id"] = first(record, "metadata.trace_id", "metadata.run_id", "trace_id", "run_id", "id")
    ratings, comments = defaultdict[str, dict[str, Any]](dict), defaultdict[str, list[str]](list)
    for question, value, user, status in _responses(record):
        if status in ("draft", "discarded"):
            warn(f"A response that is {status} was left out")
        elif isinstance(value, list | Mapping):
            warn(f"The responses to '{question}' are lists, not ratings, and were not read")
        elif isinstance(value, str) and (
            _ASKS_FOR_TEXT.search(question) or len(value.split()) > _LONGEST_LABEL_WORDS
        ):
            comments[str(user or "")].append(value)
        elif is_filled(value):
            ratings[str(user or "")][question] = value
    for user in {**ratings, **comments}:
        for question, value in (ratings[user] or {"": None}).items():
            yield shared | {
                "feedback_id": f"fb-x{digest(repr((shared['run_id'], question, user)))[:16]}",
                "criterion": question,
                "rating": value,
                "reviewer": user,
                "comment": "\n".join(comments[user]),
            }


def _responses(record: Mapping[str, Any]) -> Iterator[_Response]:
    nested = unpacked(record.get("responses"))
    if isinstance(nested, Mapping):
        for question, answers in nested.items():
            for answer in members(answers):
                yield question, first(answer, "value"), first(answer, "user_id"), first(answer, "status")
    else:  # the server's own shape: one response for each user
        for answer in members(nested):
            values = first(answer, "values")
            for question, given in values.items() if isinstance(values, Mapping) else ():
                yield question, first(given, "value"), first(answer, "user_id"), first(answer, "status")
    for key in record:
        if key.endswith(".responses"):
            columns = (members(record.get(key + end)) for end in ("", ".users", ".status"))
            for value, user, status in zip_longest(*columns):
                yield key.removesuffix(".responses"), value, user, status
