"""A connection to a live MCP server, through the official SDK, in whichever way the server understands."""

import asyncio
import logging
import os
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any, Literal, TextIO, TypeVar

import httpx2
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp_types import METHOD_NOT_FOUND

from sotu_tui.discovery.readers.mcp_servers import Server
from sotu_tui.errors import InputError
from sotu_tui.files.limits import MAX_REPLY_BYTES, MAX_TOOLS, check_count
from sotu_tui.privacy import masking, redaction
from sotu_tui.retrievers.http import checked_url, expand_headers, is_loopback
from sotu_tui.retrievers.process import last_complaint
from sotu_tui.retrievers.specs import variable_values
from sotu_tui.retrievers.supervisor import LINE_TOO_LONG, supervised

Result = TypeVar("Result")
# "legacy" opens with the older handshake. "sse" is the older HTTP transport, which also needs it.
Way = Literal["auto", "legacy", "sse"]

_MOST_EMPTY_PAGES = 100
_END_OF_LOG = 1 << 14
_MAY_MEAN_SSE = (400, 404, 405)
_TOO_LARGE = (
    f"A reply is over the limit of {MAX_REPLY_BYTES >> 20} MB",
    "Have the server list its tools in pages",
)

# The SDK logs a traceback, with the line, for each line of noise; what matters reaches us as an error.
logging.getLogger("mcp").addHandler(logging.NullHandler())
logging.getLogger("client").addHandler(logging.NullHandler())


class Connection:
    """`timeout` is for connecting, and again for each page of tools."""

    def __init__(self, server: Server, timeout: float, *, timeout_setting: str = "--timeout") -> None:
        self._server, self._timeout, self._timeout_setting = server, timeout, timeout_setting
        self._headers = expand_headers(server.headers)
        self.likely_secrets = _likely_secrets(server, self._headers)
        self.possible_secrets = [
            *self.likely_secrets,
            *masking.secrets_in_headers(self._headers.items()),
            *variable_values(server.url),
        ]
        self._status = 200
        self._is_connected = False
        self._page: Any = None

    async def run(self, work: Callable[[Client], Awaitable[Result]]) -> Result:
        """Connect, do the work and hang up. Any failure is an InputError that holds no secret."""
        way: Way | None = "sse" if self._server.uses_sse else "auto"
        failures: list[tuple[str, str | None]] = []
        while way:
            with tempfile.TemporaryFile("w+", encoding="utf-8") as log:
                try:
                    async with asyncio.timeout(self._timeout) as deadline, self._connect(way, log) as client:
                        deadline.reschedule(None)
                        self._is_connected, failures = True, []
                        return await work(client)
                except Exception as error:  # the SDK's errors are many, and come in groups
                    cause, printed = _first_cause(error), _end_of(log)
                    failures.append(self._explain(cause, printed))
                    way = self._older_way(cause, printed) if way == "auto" else None
        # A URL's first answer says the most, and a program's last run got the furthest.
        problem, mend = failures[0 if self._server.url else -1]
        raise InputError(masking.mask(problem, self.possible_secrets), path=self._server.label, mend=mend)

    async def tools(self, client: Client) -> list[Any]:
        """Every page, as the server wrote it."""
        entries: list[Any] = []
        cursors: set[str] = set()
        cursor = None
        while True:
            try:
                async with asyncio.timeout(self._timeout):
                    following = (await client.list_tools(cursor=cursor)).next_cursor
            except MCPError as error:
                has_none = error.code == METHOD_NOT_FOUND and not client.server_capabilities.tools
                if cursor == "" or (cursor is None and has_none):
                    return entries
                raise
            # An empty cursor is a cursor like any other, but some servers mean the end by it.
            if cursor == "" and all(entry in entries for entry in self._page[:1]):
                return entries
            entries += self._page
            check_count(len(entries), MAX_TOOLS, "tools")
            if (cursor := following) is None or (cursor == "" and cursor in cursors):
                return entries
            if cursor in cursors or len(cursors) > len(entries) + _MOST_EMPTY_PAGES:
                raise InputError("The server's pages never end", mend="Fix its nextCursor")
            cursors.add(cursor)

    async def _take_page(self, message: Any, call_next: Callable[[Any], Awaitable[dict[str, Any]]]) -> Any:
        """The SDK refuses a whole page for one loose schema, which clients accept. Our reader checks them."""
        result = await call_next(message)
        if message.method != "tools/list" or not isinstance(result.get("tools"), list):
            return result
        self._page = result["tools"]
        names = (entry.get("name") for entry in self._page if isinstance(entry, dict))
        return result | {"tools": [{"name": str(name), "inputSchema": {"type": "object"}} for name in names]}

    def _older_way(self, error: BaseException, printed: bytes) -> Way | None:
        if self._is_connected or isinstance(error, InputError) or LINE_TOO_LONG.encode() in printed:
            return None
        if self._server.url:
            return "sse" if self._status in _MAY_MEAN_SSE else "legacy" if self._status == 500 else None
        # Older SDKs crash on the newer handshake, and some then hang until the next message.
        has_crashed = not isinstance(error, TimeoutError) or b"server/discover" in printed
        return "legacy" if has_crashed else None

    def _explain(self, error: BaseException, printed: bytes) -> tuple[str, str | None]:
        if isinstance(error, InputError):
            return error.problem, error.mend
        if LINE_TOO_LONG.encode() in printed:
            return _TOO_LARGE
        said = f". It printed: {complaint}" if (complaint := last_complaint(printed)) else ""
        if self._status in (401, 403):
            mend = "Give its credential in a header, such as --header 'Authorization: Bearer ${TOKEN}'"
            return f"The server refused with HTTP {self._status}", mend
        if isinstance(error, TimeoutError | httpx2.TimeoutException):
            return (
                f"No answer within {self._timeout:g} s{said}",
                f"If it is only slow, raise {self._timeout_setting}",
            )
        reason = str(error).partition("\n")[0][:300] or type(error).__name__
        status = f" (HTTP {self._status})" if self._status >= 300 else ""
        what = "URL" if self._server.url else "command"
        return f"Cannot list its tools: {reason}{status}{said}", f"Check that the {what} is an MCP server's"

    @asynccontextmanager
    async def _connect(self, way: Way, log: TextIO) -> AsyncIterator[Client]:
        server, self._status = self._server, 200
        options: dict[str, Any] = {
            "mode": "auto" if way == "auto" else "legacy",
            "middleware": [self._take_page],
        }
        if not server.url:
            program, *arguments = supervised(server.command, longest_line=MAX_REPLY_BYTES)
            environment = {**os.environ, **server.environment}
            parameters = StdioServerParameters(
                command=program, args=arguments, env=environment, cwd=server.folder
            )
            async with Client(stdio_client(parameters, errlog=log), cache=None, **options) as client:
                yield client
            return
        url = checked_url(server.url)
        http = httpx2.AsyncClient(
            headers={"Accept-Encoding": "identity", **self._headers},  # so that the limit counts real bytes
            timeout=self._timeout,
            trust_env=not is_loopback(url.host),
            event_hooks={"response": [self._note_status, _limit_size]},
        )
        if way == "sse":
            events = sse_client(
                str(url), httpx_client_factory=lambda *_, **__: http, max_sse_event_size=MAX_REPLY_BYTES
            )
            async with Client(events, cache=None, **options) as client:
                yield client
            return
        stream = streamable_http_client(str(url), http_client=http, max_sse_event_size=MAX_REPLY_BYTES)
        async with http, Client(stream, cache=None, **options) as client:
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


def _end_of(log: TextIO) -> bytes:
    log.buffer.seek(max(0, os.fstat(log.fileno()).st_size - _END_OF_LOG))
    return log.buffer.read(_END_OF_LOG)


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
