"""The tool list of a live MCP server. It asks for the list, and nothing else."""

import asyncio
import re
from typing import Any

from mcp import Client

from sotu_tui.discovery.readers.listing import Listing
from sotu_tui.discovery.readers.loading import read_listing
from sotu_tui.discovery.readers.mcp_connection import Connection
from sotu_tui.discovery.readers.mcp_servers import Server
from sotu_tui.files.source import Source
from sotu_tui.privacy import masking

_WORD = re.compile(r"[a-z]{1,12}")


def list_tools(server: Server, *, timeout: float) -> Listing:
    connection = Connection(server, timeout)

    async def fetch(client: Client) -> tuple[str, list[Any]]:
        return client.server_info.name if client.server_info else "server", await connection.tools(client)

    name, entries = asyncio.run(connection.run(fetch))
    secrets = connection.likely_secrets
    # A password such as "postgres" is also a word, which the tools may well use.
    cleaned = _without(entries, [secret for secret in secrets if not _WORD.fullmatch(secret)])
    listing = read_listing(Source.of_value({"tools": cleaned}, server.label))
    if not listing.tools:
        listing.warnings.append(f"{server.label}: it offers no tools.")
    listing.tools = [tool for tool in listing.tools if server.offers(tool.name)]
    if cleaned != entries:
        listing.warnings.append(f"{server.label}: its tools quote a credential, which was masked.")
    return listing.served_by(server.name or masking.mask(name, secrets))


def _without(value: Any, secrets: list[str]) -> Any:
    if isinstance(value, dict):
        return {key: _without(inner, secrets) for key, inner in value.items()}
    if isinstance(value, list):
        return [_without(inner, secrets) for inner in value]
    is_tainted = isinstance(value, str) and any(secret in value for secret in secrets)
    return masking.mask(value, secrets) if is_tainted else value
