"""One catalog from live MCP servers, the files that list such servers, and catalog files."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from shlex import quote

from sotu_tui.discovery.catalog import Catalog
from sotu_tui.discovery.readers.listing import Listing, merge
from sotu_tui.discovery.readers.loading import file_labels, read_catalog_file
from sotu_tui.discovery.readers.mcp_configs import listed_servers
from sotu_tui.discovery.readers.mcp_servers import Server, names_server, typed_server
from sotu_tui.errors import InputError, did_you_mean, missing_extra
from sotu_tui.files.limits import TOOL_ROWS
from sotu_tui.files.source import Source


def import_catalog(
    sources: Sequence[str],
    *,
    only: Sequence[str] = (),
    headers: Mapping[str, str] | None = None,
    timeout: float = 60,
    notify: Callable[[str], None] = lambda _: None,
) -> Catalog:
    """A source is a URL, `cmd:PROGRAM ARGS` or a file; `only` picks among the servers that files list.

    One server that fails stops the import: a catalog that quietly lacks its tools would mislead.
    """
    paths = [Path(source) for source in sources if not names_server(source)]
    labels = dict(zip(paths, file_labels(paths), strict=True))
    found: list[Listing | Server] = []
    listed: list[str] = []
    for source in dict.fromkeys(sources):
        if names_server(source):
            found.append(typed_server(source, headers or {}))
            continue
        file = Source(path := Path(source), TOOL_ROWS)
        if (entries := listed_servers(file)) is None:
            found.append(read_catalog_file(file, labels[path]))
            continue
        for warning in file.warnings:
            notify(warning)
        listed += entries
        chosen = [name for name in entries if (name in only if only else entries[name].is_enabled)]
        found += [entries[name].read() for name in chosen]
    for name in only:
        if name not in listed:
            mend = did_you_mean(name, listed) or f"The servers listed are: {', '.join(listed) or 'none'}"
            raise InputError(f"There is no server '{name}'", mend=mend)
    named = [each.name for each in found if isinstance(each, Server) and each.name]
    fetch = partial(_fetch, named=named, timeout=timeout, notify=notify)
    merged = merge([each if isinstance(each, Listing) else fetch(each) for each in found])
    if not merged.tools:
        raise InputError("There are no tools to import", mend="Check that a server is enabled, and has tools")
    return Catalog(merged.tools, merged.version or None, merged.warnings)


def parse_headers(lines: Sequence[str]) -> dict[str, str]:
    pairs = [line.partition(":") for line in lines]
    if not all(name.strip() and colon for name, colon, _ in pairs):
        raise InputError("A header has no name", mend="Write --header 'Authorization: Bearer ${TOKEN}'")
    return {name.strip(): value.strip() for name, _, value in pairs}


def _fetch(server: Server, *, named: list[str], timeout: float, notify: Callable[[str], None]) -> Listing:
    if find_spec("mcp") is None:
        raise missing_extra("Importing from an MCP server", "mcp")
    from sotu_tui.discovery.readers.mcp_client import list_tools

    notify(f"Listing the tools of {server.label}.")
    try:
        return list_tools(server, timeout=timeout)
    except InputError as error:
        if not server.name or len(named) < 2:
            raise
        flags = " ".join(f"--server {quote(name)}" for name in named if name != server.name)
        mend = f"{error.mend}. To import the others without it, add: {flags}"
        raise InputError(error.problem, path=error.path, field=error.field, mend=mend) from None
