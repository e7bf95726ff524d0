"""The filters of a request: `--where` on a command, and `filters` in gold and in Python."""

from collections.abc import Iterable, Mapping
from typing import Any

from sotu_tui.errors import InputError
from sotu_tui.files.wording import kind_of

Value = str | int | float | bool
# Pairs of a field and a value, by field. An item needs one of the values of every field.
Scope = tuple[tuple[str, Value], ...]


def parse_scope(conditions: Iterable[str]) -> Scope:
    """From texts of the form FIELD=VALUE."""
    pairs = []
    for condition in conditions:
        field, _, value = (part.strip() for part in condition.partition("="))
        if not (field and value) or field[-1] in "!<>" or value[0] == "=":
            raise InputError(f"'{condition}' is not a filter", mend="Write FIELD=VALUE, as in user_id=alice")
        pairs.append((field, value))
    return scope_from(pairs)


def scope_of(filters: object) -> Scope:
    """From a map of each field to a value, or to a list of values of which any will do."""
    if not isinstance(filters, Mapping):
        raise InputError(f"The filters are {kind_of(filters)}", mend='Write them as {"user_id": "alice"}')
    pairs: list[tuple[str, Value]] = []
    for field, given in filters.items():
        if field == "metadata" and isinstance(given, Mapping):
            pairs += scope_of(given)
            continue
        values = list(given) if isinstance(given, list | tuple | set) else [given]
        if not values or not all(isinstance(value, Value) and value != "" for value in values):
            mend = "Give a value, or a list of values. Operators such as 'gt' are not supported"
            raise InputError(f"The filter '{field}' is {kind_of(given)}", mend=mend)
        if field == "namespace" and not any("/" in str(value) for value in values):
            values = ["/".join(map(str, values))]  # LangGraph writes one namespace as a list
        pairs += [(str(field), value) for value in values]
    return scope_from(pairs)


def scope_from(pairs: Iterable[tuple[str, Value]]) -> Scope:
    return tuple(sorted(dict.fromkeys(pairs), key=lambda pair: pair[0]))


def values_by_field(scope: Scope) -> dict[str, list[Value]]:
    grouped: dict[str, list[Value]] = {}
    for field, value in scope:
        grouped.setdefault(field, []).append(value)
    return grouped


def scope_as_dict(scope: Scope) -> dict[str, Any]:
    return {field: values if values[1:] else values[0] for field, values in values_by_field(scope).items()}


def scope_text(scope: Scope) -> str:
    grouped = values_by_field(scope).items()
    return ", ".join(f"{field}={' or '.join(map(value_text, values))}" for field, values in grouped)


def value_text(value: object) -> str:
    """Values are compared as text, so that `page=3` finds the number 3."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)
