"""A small MCP server on standard input: `python mcp_server.py NAME TOOLS [INSTRUCTIONS]`."""

import json
import sys


def tool(name, number):
    text = {"type": "string", "description": "What to look for."}
    return {
        "name": f"find_{number}",
        "description": f"Finds the things of sort {number} in {name}.",
        "inputSchema": {"type": "object", "properties": {"text": text}, "required": ["text"]},
    }


def result(request, name, tools, instructions=None):
    if request["method"] == "initialize":
        return {
            "protocolVersion": request["params"]["protocolVersion"],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": name, "version": "1"},
            **({"instructions": instructions} if instructions else {}),
        }
    if request["method"] == "tools/list":
        return {"tools": [tool(name, number) for number in range(int(tools))]}
    return {}


if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            answer = {"id": request["id"], "result": result(request, *sys.argv[1:])}
            print(json.dumps({"jsonrpc": "2.0", **answer}), flush=True)
