"""Frozen records made at the speed of plain ones, for the readers that make one for each entry of a file."""

from collections.abc import Callable
from copy import copy
from dataclasses import fields, make_dataclass
from typing import Any, ParamSpec, TypeVar, cast

_Fields = ParamSpec("_Fields")
_Record = TypeVar("_Record")


def quick_constructor(frozen: Callable[_Fields, _Record]) -> Callable[_Fields, _Record]:
    """For a frozen dataclass with slots and no `__post_init__`.

    Its own constructor makes a call for each field. This fills in an unfrozen twin, and changes its class.
    """

    def freeze(record: Any) -> None:
        record.__class__ = frozen

    same = [(each.name, each.type, copy(each)) for each in fields(cast(Any, frozen))]
    twin = make_dataclass("Twin", same, namespace={"__post_init__": freeze}, repr=False, eq=False, slots=True)
    return cast(Callable[_Fields, _Record], twin)
