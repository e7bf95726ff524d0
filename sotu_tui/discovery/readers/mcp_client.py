"""The tool list of a live MCP server, through the official SDK. It asks for the list, and nothing else."""

import asyncio
import logging
import os
import re
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, TextIO

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from sotu_tui.discovery.readers.listing import Listing
from sotu_tui.discovery.readers.loading import read_listing
from sotu_tui.discovery.readers.mcp_servers import Server
from sotu_tui.errors import InputError
from sotu_tui.files.limits import MAX_REPLY_BYTES, MAX_TOOLS, check_count
from sotu_tui.files.source import Source
from sotu_tui.privacy import masking, redaction
from sotu_tui.retrievers.http import checked_url, expand_headers, is_loopback
from sotu_tui.retrievers.process import last_complaint
from sotu_tui.retrievers.specs import variable_values
from sotu_tui.retrievers.supervisor import LINE_TOO_LONG, supervised

_MOST_EMPTY_PAGES = 100
_END_OF_LOG = 1 << 14
_TOO_LARGE = (
    f"A reply is over the limit of {MAX_REPLY_BYTES >> 20} MB",
    "Have the server list its tools in pages",
)
_WORD = re.compile(r"[a-z]{1,12}")

# The SDK logs a traceback, with the line, for each line of noise; what matters reaches us as an error.
logging.getLogger("mcp").addHandler(logging.NullHandler())
logging.getLogger("client").addHandler(logging.NullHandler())


def list_tools(server: Server, *, timeout: float) -> Listing:
    """Every page. `timeout` is for connecting, and again for each page."""
    headers = expand_headers(server.headers)
    secrets = _likely_secrets(server, headers)
    with tempfile.TemporaryFile("w+", encoding="utf-8") as log:
        session = _Session(server, headers, log, timeout)
        try:
            name, entries = asyncio.run(session.fetch())
        except Exception as error:  # the SDK's errors are many, and come in groups
            problem, mend = session.explain(_first_cause(error))
            possible = [*secrets, *masking.secrets_in_headers(headers.items()), *variable_values(server.url)]
            raise InputError(masking.mask(problem, possible), path=server.label, mend=mend) from None
    # A password such as "postgres" is also a word, which the tools may well use.
    cleaned = _without(entries, [secret for secret in secrets if not _WORD.fullmatch(secret)])
    listing = read_listing(Source.of_value({"tools": cleaned}, server.label))
    listing = listing.served_by(server.name or masking.mask(name, secrets))
    if cleaned != entries:
        listing.warnings.append(f"{server.label}: its tools quote a credential, which was masked.")
    return listing


class _Session:
    def __init__(self, server: Server, headers: dict[str, str], log: TextIO, timeout: float) -> None:
        self._server, self._headers, self._log, self._timeout = server, headers, log, timeout
        self._status = 200

    async def fetch(self) -> tuple[str, list[dict[str, Any]]]:
        """The name that the server gives itself, and its tools."""
        entries: list[dict[str, Any]] = []
        cursors: set[str] = set()
        cursor = None
        async with asyncio.timeout(self._timeout) as deadline, self._connect() as client:
            while True:
                deadline.reschedule(asyncio.get_running_loop().time() + self._timeout)
                page = await client.list_tools(cursor=cursor)
                entries += [
                    tool.model_dump(mode="json", by_alias=True, exclude_unset=True) for tool in page.tools
                ]
                check_count(len(entries), MAX_TOOLS, "tools")
                if not (cursor := page.next_cursor):
                    deadline.reschedule(None)
                    return client.server_info.name if client.server_info else "server", entries
                if cursor in cursors or len(cursors) > len(entries) + _MOST_EMPTY_PAGES:
                    raise InputError("The server's pages never end", mend="Mend its nextCursor")
                cursors.add(cursor)

    def explain(self, error: BaseException) -> tuple[str, str | None]:
        if isinstance(error, InputError):
            return error.problem, error.mend
        self._log.buffer.seek(max(0, os.fstat(self._log.fileno()).st_size - _END_OF_LOG))
        log = self._log.buffer.read(_END_OF_LOG)
        if LINE_TOO_LONG.encode() in log:
            return _TOO_LARGE
        said = f". It printed: {complaint}" if (complaint := last_complaint(log)) else ""
        if self._status in (401, 403):
            mend = "Give its credential in a header, such as --header 'Authorization: Bearer ${TOKEN}'"
            return f"The server refused with HTTP {self._status}", mend
        if isinstance(error, TimeoutError | httpx2.TimeoutException):
            return f"No answer within {self._timeout:g} s{said}", "If it is only slow, raise --timeout"
        reason = str(error).partition("\n")[0][:300] or type(error).__name__
        status = f" (HTTP {self._status})" if self._status >= 300 else ""
        what = "URL" if self._server.url else "command"
        return f"Cannot list its tools: {reason}{status}{said}", f"Check that the {what} is an MCP server's"

    @asynccontextmanager
    async def _connect(self) -> AsyncIterator[Client]:
        server = self._server
        if not server.url:
            program, *arguments = supervised(server.command, longest_line=MAX_REPLY_BYTES)
            environment = {**os.environ, **server.environment}
            parameters = StdioServerParameters(
                command=program, args=arguments, env=environment, cwd=server.folder
            )
            async with Client(stdio_client(parameters, errlog=self._log), cache=None) as client:
                yield client
            return
        url = checked_url(server.url)
        http = httpx2.AsyncClient(
            headers={"Accept-Encoding": "identity", **self._headers},  # so that the limit counts real bytes
            timeout=self._timeout,
            trust_env=not is_loopback(url.host),
            event_hooks={"response": [self._note_status, _limit_size]},
        )
        if server.uses_sse:
            events = sse_client(
                str(url), httpx_client_factory=lambda *_, **__: http, max_sse_event_size=MAX_REPLY_BYTES
            )
            async with Client(events, cache=None) as client:
                yield client
            return
        stream = streamable_http_client(str(url), http_client=http, max_sse_event_size=MAX_REPLY_BYTES)
        async with http, Client(stream, cache=None) as client:
            yield client

    async def _note_status(self, response: httpx2.Response) -> None:
        if response.request.method == "POST" or self._server.uses_sse:
            self._status = response.status_code


class _LimitedStream(httpx2.AsyncByteStream):
    def __init__(self, inner: httpx2.AsyncByteStream) -> None:
        self._inner = inner

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._inner:
            if (size := size + len(chunk)) > MAX_REPLY_BYTES:
                raise InputError(_TOO_LARGE[0], mend=_TOO_LARGE[1])
            yield chunk

    async def aclose(self) -> None:
        await self._inner.aclose()


async def _limit_size(response: httpx2.Response) -> None:
    """The SDK limits each event of a stream, but reads any other body whole."""
    is_events = response.headers.get("content-type", "").lower().startswith("text/event-stream")
    if not is_events and isinstance(response.stream, httpx2.AsyncByteStream):
        response.stream = _LimitedStream(response.stream)


def _first_cause(error: BaseException) -> BaseException:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error


def _likely_secrets(server: Server, headers: dict[str, str]) -> list[str]:
    given = " ".join(("", server.url, *server.command, *server.environment.values()))
    return [
        *(secret for secret in masking.secrets_in_spec(given) if len(secret) >= redaction.LIKELY_LENGTH),
        *redaction.named_secrets([*headers.items(), *server.environment.items()]),
        *redaction.secrets_in_environment(),
    ]


def _without(value: Any, secrets: list[str]) -> Any:
    if isinstance(value, dict):
        return {key: _without(inner, secrets) for key, inner in value.items()}
    if isinstance(value, list):
        return [_without(inner, secrets) for inner in value]
    is_tainted = isinstance(value, str) and any(secret in value for secret in secrets)
    return masking.mask(value, secrets) if is_tainted else value
