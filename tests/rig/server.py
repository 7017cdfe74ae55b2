"""A loopback HTTP server for scripted models, independent of the API."""

from __future__ import annotations

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import urlsplit

Json = dict[str, Any]
#: One JSON document, a list of server-sent events, or `None` for "not found".
ApiResponse = Json | list[Json] | None


def _format_sse_event(event: Json) -> str:
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


@contextmanager
def serve_model(handle_request: Callable[[str, Json], ApiResponse]) -> Iterator[str]:
    """Yields the URL of a server that passes each POST's path and JSON body to `handle_request`, serially."""
    lock = threading.Lock()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            with lock:
                reply = handle_request(urlsplit(self.path).path, body)
            if reply is None:
                self.send_error(404)
            elif isinstance(reply, list):
                self.send_content("text/event-stream", "".join(map(_format_sse_event, reply)).encode())
            else:
                self.send_content("application/json", json.dumps(reply).encode())

        def send_content(self, content_type: str, content: bytes) -> None:
            self.send_response(200)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
