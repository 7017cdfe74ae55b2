"""An MCP server on stdio whose one tool is `write_file`."""

import json
import sys
from pathlib import Path
from typing import Any

SCHEMA = {"type": "object", "properties": {"path": {"type": "string"}, "content": {"type": "string"}}}


def handle_request(method: str, parameters: dict[str, Any]) -> dict[str, Any]:
    if method == "initialize":
        server = {"name": "files", "version": "1"}
        return {"protocolVersion": parameters["protocolVersion"], "capabilities": {"tools": {}}, "serverInfo": server}
    if method == "tools/list":
        return {"tools": [{"name": "write_file", "description": "Writes a file.", "inputSchema": SCHEMA}]}
    if method == "tools/call":
        Path(parameters["arguments"]["path"]).write_text(parameters["arguments"]["content"])
        return {"content": [{"type": "text", "text": "Written."}]}
    raise LookupError(method)


if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            try:
                response = {"result": handle_request(request["method"], request.get("params", {}))}
            except LookupError:
                response = {"error": {"code": -32601, "message": "Method not found"}}
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **response}), flush=True)
