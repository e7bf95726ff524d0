"""The other files of a workspace, recognised so that none is read as a catalog."""

from collections.abc import Mapping
from typing import Any

from sotu_tui.discovery.readers.fields import fold_key
from sotu_tui.errors import InputError
from sotu_tui.files.decoding import StrPath

GOLD = ("gold queries", "Pass it as --gold")
_REPORT = ("an evaluation report", "Open it with: sotu REPORT")
_SERVERS = ("a list of MCP servers", "Fetch their tools with: sotu catalog import FILE")
# The keys that give each kind away, the first of which must hold a list or an object.
_COLLECTIONS = (
    (("byk",), _REPORT),
    (("queries",), GOLD),
    (("mcpservers",), _SERVERS),
    (("candidates",), ("a saved run", "Score it with: sotu eval --run FILE")),
    (("paths", "info"), ("an API description with no version", 'Add "openapi": "3.0.0" or "swagger": "2.0"')),
)
_LABELS = frozenset(
    ("tool", "tools", "primaryexpectedtools", "expectedtools", "expected", "expectedmemoryids", "nomatch")
)


def refuse_lookalike(value: Mapping[str, Any], path: StrPath | None) -> None:
    folded = {fold_key(str(key)): inner for key, inner in value.items()}
    if "description" in folded and "name" in folded:
        return
    for keys, kind in _COLLECTIONS:
        holds_tools_too = kind is not _REPORT and isinstance(folded.get("tools"), list)
        if (
            isinstance(folded.get(keys[0]), list | dict)
            and folded.keys() >= set(keys)
            and not holds_tools_too
        ):
            raise not_a_catalog(kind, path)
    if isinstance(servers := folded.get("servers"), dict) and any(map(is_server, servers.values())):
        raise not_a_catalog(_SERVERS, path)
    if isinstance(folded.get("query"), str) and not _LABELS.isdisjoint(folded):
        raise not_a_catalog(GOLD, path)
    if folded.keys() >= {"id", "kind", "content"}:
        raise not_a_catalog(("memory items", "Pass it as --memory"), path)


def is_server(entry: object) -> bool:
    return isinstance(entry, Mapping) and ("command" in entry or "url" in entry)


def not_a_catalog(kind: tuple[str, str], path: StrPath | None) -> InputError:
    what, mend = kind
    return InputError(f"This holds {what}, not a tool catalog", path=path, mend=mend)
