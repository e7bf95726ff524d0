"""A real MCP server, made with the official SDK, that lists five tools two at a time.

Run as a script it speaks stdio; `http_server` serves it on loopback.
"""

import os
import socket
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import anyio
import mcp_types as types
from mcp.server.lowlevel import Server

NAMES = ["search", "read_note", "write_note", "delete_note", "share_note"]


def make_server(on_call, *, endless=False):
    hints = {
        "read_note": types.ToolAnnotations(read_only_hint=True),
        "delete_note": types.ToolAnnotations(read_only_hint=False, destructive_hint=True),
    }
    tools = [
        types.Tool(
            name=name,
            description=f"{name.replace('_', ' ')} {os.environ.get('NOTES_API_KEY', '')}".strip(),
            input_schema={"type": "object", "properties": {"title": {"type": "string"}}},
            annotations=hints.get(name),
        )
        for name in NAMES
    ]

    async def list_tools(context, params):
        start = int(params.cursor) if params and params.cursor else 0
        following = str(start + 2) if start + 2 < len(tools) else "0" if endless else None
        return types.ListToolsResult(tools=tools[start : start + 2], next_cursor=following)

    async def call_tool(context, params):
        on_call(params.name)
        return types.CallToolResult(content=[])

    return Server("notes", on_list_tools=list_tools, on_call_tool=call_tool)


@contextmanager
def http_server(server, *, token, **options):
    import uvicorn
    from starlette.responses import Response

    inner = server.streamable_http_app(**options)

    async def guarded(scope, receive, send):
        is_refused = (
            scope["type"] == "http" and (b"authorization", f"Bearer {token}".encode()) not in scope["headers"]
        )
        await (Response(status_code=401) if is_refused else inner)(scope, receive, send)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        runner = uvicorn.Server(uvicorn.Config(guarded, log_config=None, ws="none"))
        thread = threading.Thread(target=runner.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        finally:
            runner.should_exit = True
            thread.join()


async def serve_stdio():
    from mcp.server.stdio import stdio_server

    server = make_server(Path("called").write_text, endless="--endless" in sys.argv)
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


if __name__ == "__main__":
    Path("server.pid").write_text(str(os.getpid()))
    print("Starting up", flush=True)
    anyio.run(serve_stdio)
