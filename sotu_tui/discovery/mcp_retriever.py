"""`mcp:SOURCE#TOOL`: ranking through the search tool of an MCP server, such as a gateway's."""

import asyncio
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from shlex import join
from typing import TYPE_CHECKING

from sotu_tui.discovery.readers.mcp_configs import listed_servers
from sotu_tui.discovery.readers.mcp_servers import Server, names_server, typed_server
from sotu_tui.discovery.search_tool import SearchTool, candidates_in
from sotu_tui.errors import InputError, missing_extra
from sotu_tui.files.source import Source
from sotu_tui.files.wording import listed
from sotu_tui.privacy.masking import public_spec
from sotu_tui.retrievers.base import Request, Retriever
from sotu_tui.retrievers.outside import OutsideRetriever
from sotu_tui.retrievers.replies import CallFailed, NoReply, Returned, TimedOut
from sotu_tui.retrievers.settings import RetrieverSettings
from sotu_tui.retrievers.specs import Items, Notify, Spec, parse_spec, refusal

if TYPE_CHECKING:
    from mcp import Client

    from sotu_tui.discovery.readers.mcp_connection import Connection

_CLIENTS_FILES = (".json", ".jsonc", ".toml", ".yaml", ".yml")
_SECONDS_TO_HANG_UP = 10


class McpSpec(Spec):
    """SOURCE is a URL, a command with or without `cmd:`, or a client's file. TOOL may be SERVER/TOOL."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        source, _, self.tool = (part.strip() for part in self.body.rpartition("#"))
        if not source or not self.tool:
            raise refusal(text, "needs a server, then # and the name of its search tool")
        is_file = source.lower().endswith(_CLIENTS_FILES) and not names_server(source) and " " not in source
        self._file = Path(source).expanduser() if is_file else None
        self._source = source if is_file or names_server(source) else f"cmd:{source}"
        self._direct = None if is_file else parse_spec(self._source)
        self.label = f"mcp:{public_spec(source)}#{self.tool}"

    def action(self, headers: Sequence[str]) -> str:
        reach = self._direct.action(headers) if self._direct else f"start or reach a server in {self._file}"
        return f"{reach}, and call its MCP tool '{self.tool}'"

    def scripts(self, base_dir: Path) -> list[Path]:
        if self._file is None:
            return parse_spec(self._source).scripts(base_dir)
        found = [base_dir / self._file]
        with suppress(InputError):
            server, _ = self._listed(base_dir / self._file)
            found += parse_spec(f"cmd:{join(server.command)}").scripts(server.folder or base_dir)
        return [path for path in found if path.is_file()]

    def open(self, settings: RetrieverSettings, base_dir: Path, items: Items, notify: Notify) -> Retriever:
        if find_spec("mcp") is None:
            raise missing_extra("Ranking through an MCP server", "mcp")
        if self._file:
            server, tool = self._listed(base_dir / self._file)
        else:
            server, tool = replace(typed_server(self._source, settings.headers), folder=base_dir), self.tool
        return McpRetriever(self.label, server, tool, settings, items, notify)

    def _listed(self, path: Path) -> tuple[Server, str]:
        entries = listed_servers(Source(path)) or {}
        name, _, tool = self.tool.partition("/")
        if name in entries and tool:
            return entries[name].read(), tool
        enabled = [entry for entry in entries.values() if entry.is_enabled]
        if len(enabled) != 1:
            mend = f"Write #SERVER/TOOL. Its servers are: {listed([*entries], 10) or 'none'}"
            raise InputError("The retriever must name one of this file's servers", path=path, mend=mend)
        return enabled[0].read(), self.tool


class _Session:
    """One connection, kept open by a thread of its own, since the SDK is asynchronous."""

    def __init__(self, connection: "Connection", tool: str) -> None:
        self._connection, self._tool = connection, tool
        self.opened: Future[tuple[Client, SearchTool]] = Future()
        self.loop = asyncio.new_event_loop()
        self._task = self.loop.create_task(connection.run(self._stay))
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def close(self) -> None:
        with suppress(RuntimeError):  # it has ended by itself
            self.loop.call_soon_threadsafe(self._task.cancel)
        self._thread.join(_SECONDS_TO_HANG_UP)

    def _run(self) -> None:
        failure: Exception = NoReply("The retriever was closed")
        with asyncio.Runner(loop_factory=lambda: self.loop), suppress(asyncio.CancelledError):
            try:
                self.loop.run_until_complete(self._task)
            except InputError as error:
                failure = error
        if not self.opened.done():
            self.opened.set_exception(failure)

    async def _stay(self, client: "Client") -> None:
        self.opened.set_result((client, SearchTool.among(await self._connection.tools(client), self._tool)))
        await asyncio.Event().wait()


class McpRetriever(OutsideRetriever):
    """It connects at the first request, and again after the server has gone."""

    def __init__(
        self, label: str, server: Server, tool: str, settings: RetrieverSettings, items: Items, notify: Notify
    ) -> None:
        from sotu_tui.discovery.readers.mcp_connection import Connection

        self._connection = Connection(server, settings.start_timeout, timeout_setting="start_timeout")
        secrets = self._connection.possible_secrets
        super().__init__(label, items=items, retries=settings.retries, secrets=secrets)
        self.concurrency = settings.concurrency or 1
        self._tool, self._timeout, self._notify = tool, settings.timeout, notify
        self._session: _Session | None = None
        self._session_lock = threading.Lock()
        self._has_connected = False

    def close(self) -> None:
        super().close()
        self._end(self._session)

    def _call(self, request: Request) -> list[Returned]:
        from mcp import MCPError
        from mcp.shared.exceptions import ConnectionClosedError

        session, client, tool = self._open()
        call = client.call_tool(tool.name, tool.arguments(request))
        try:
            pending = asyncio.run_coroutine_threadsafe(call, session.loop)
            result = pending.result(self._timeout)
        except TimeoutError:
            self._end(session)  # a server that is stuck on one query would fail all that follow
            raise TimedOut(self._timeout) from None
        except Exception as error:  # the SDK's errors are many
            if isinstance(error, MCPError) and not isinstance(error, ConnectionClosedError):
                raise CallFailed(f"The server answered with an error: {error}", retry=True) from None
            self._end(session)
            call.close()
            raise NoReply(f"The server has disconnected: {error or type(error).__name__}") from None
        texts = [block.text for block in result.content if block.type == "text"]
        if result.is_error:
            raise CallFailed(f"{tool.name} failed: {' '.join(texts)}")
        return candidates_in(result.structured_content, texts, self.items)

    def _open(self) -> "tuple[_Session, Client, SearchTool]":
        with self._session_lock:
            if self._closed.is_set():
                raise CallFailed("The retriever was closed")
            session = self._session = self._session or _Session(self._connection, self._tool)
        try:
            client, tool = session.opened.result()
        except InputError as error:
            self._end(session)
            if self._has_connected:
                raise NoReply(error.problem) from None
            raise
        if not self._has_connected and tool.limit is None:
            self._notify(
                f"{tool.name} takes no limit, so the server decides how many results there are at any K."
            )
        self._has_connected = True
        return session, client, tool

    def _end(self, session: _Session | None) -> None:
        with self._session_lock:
            if self._session is session:
                self._session = None
        if session:
            session.close()
