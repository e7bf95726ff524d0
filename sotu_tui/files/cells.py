"""Flags and lists, as people and programs write them in a table's cell."""

import re
from contextlib import suppress
from typing import Any

import orjson

from sotu_tui.errors import InputError
from sotu_tui.files.documents import parse_json

_TRUE = ("true", "t", "yes", "y", "1", "1.0", "x", "sim", "verdadeiro", "wahr", "vrai", "verdadero")
_FALSE = ("false", "f", "no", "n", "0", "0.0", "", "nao", "não", "falso", "falsch", "faux")
FLAGS = dict.fromkeys(_TRUE, True) | dict.fromkeys(_FALSE, False)
_LIST_SEPARATOR = re.compile(r"[,;|\n،]")
_PYTHON_MEMBER = re.compile(r"""(?:'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?|\})(\s++(?=['"{]))?""")
_LONGEST_LITERAL = 1 << 20


def flag_of(value: object) -> bool | None:
    return FLAGS.get(str(value).strip().casefold())


def parse_cell(text: str) -> Any:
    """A list or object in a table's cell: JSON, or Python's own spelling, which pandas writes."""
    try:
        return parse_json(text)
    except InputError as error:
        import ast

        # NumPy parts the members of an array by white space alone.
        literal = _PYTHON_MEMBER.sub(lambda found: found[0] + "," * bool(found[1]), text[:_LONGEST_LITERAL])
        with suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
            return orjson.loads(orjson.dumps(ast.literal_eval(literal), default=sorted))
        raise error from None


def split_cell(text: str) -> list[Any]:
    """The members of `a, b`, `a|b`, `["a", "b"]` or `('a', 'b')`, not yet stripped."""
    if text.startswith(("[", "('", "{'", '{"')):
        with suppress(InputError):
            return members if isinstance(members := parse_cell(text), list) else [members]
    return _LIST_SEPARATOR.split(text)
