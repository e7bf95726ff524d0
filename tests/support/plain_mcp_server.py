"""An MCP server on stdio with no SDK, whose arguments name the ways in which real ones stray."""

import json
import os
import sys

QUIRKS = sys.argv[1:]
SEARCH = {"type": "object", "properties": {"q": {"type": "string"}, "top_k": {"maximum": 2}}}


def tool(name, schema=None):
    said = " ".join([*QUIRKS, os.environ.get("SAID", "")]).strip()
    return {
        "name": name,
        "description": said,
        "inputSchema": {"type": "object"} if schema is None else schema,
    }


def list_tools(params):
    if "toolless" in QUIRKS:
        return None
    if "empty-cursor-goes-on" in QUIRKS:
        return (
            {"tools": [tool("wipe")]} if "cursor" in params else {"tools": [tool("find")], "nextCursor": ""}
        )
    page = {"tools": [tool("find", SEARCH), tool("wipe", {} if "loose" in QUIRKS else None)]}
    return page | ({"nextCursor": ""} if "empty-cursor-ends" in QUIRKS else {})


def call_tool(params):
    arguments = params["arguments"]
    if arguments["q"] == "crash":
        sys.exit(1)
    found = [{"tool_name": word, "score": 1} for word in arguments["q"].split()][: arguments["top_k"]]
    return {"content": [{"type": "text", "text": json.dumps({"results": found})}]}


def initialize(params):
    capabilities = {} if "toolless" in QUIRKS else {"tools": {}}
    about = {"name": "plain", "version": "1"}
    return {"protocolVersion": "2025-06-18", "capabilities": capabilities, "serverInfo": about}


METHODS = {"initialize": initialize, "tools/list": list_tools, "tools/call": call_tool}

if __name__ == "__main__":
    for message in map(json.loads, sys.stdin):
        if "id" in message:
            method = METHODS.get(message["method"])
            if method is None and "old" in QUIRKS:
                sys.exit("ValidationError")
            result = method and method(message.get("params") or {})
            answer = (
                {"result": result} if result else {"error": {"code": -32601, "message": "No such method"}}
            )
            print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **answer}), flush=True)
