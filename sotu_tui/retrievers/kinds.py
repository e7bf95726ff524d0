"""The kinds of retriever that a user can name. Parsing, approval, help and the workbench read this table."""

from typing import NamedTuple


class Kind(NamedTuple):
    form: str  # how it is written
    spec: str  # its subclass of `Spec`, as "module:name" under sotu_tui; imported when it is used


# By what a SPEC starts with, up to the first colon.
KINDS = {
    "python": Kind("python:FILE.py:FUNCTION, python:MODULE:FUNCTION", "retrievers.command:PythonSpec"),
    "cmd": Kind("cmd:PROGRAM ARGS", "retrievers.command:CommandSpec"),
    "mcp": Kind("mcp:SOURCE#TOOL", "discovery.mcp_retriever:McpSpec"),
    "http": Kind("an http(s):// URL", "retrievers.http:UrlSpec"),
    "https": Kind("an http(s):// URL", "retrievers.http:UrlSpec"),
}

*_others, _last = dict.fromkeys(kind.form for kind in KINDS.values())
SPEC_FORMS = f"{', '.join(_others)} or {_last}"
