"""A model on the loopback interface that makes the given tool calls, one a reply, and then stops."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def scripted_model(calls, before_reply=lambda: None):
    """Yields its port, and a list that receives the tools' results."""
    results = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(404)

        def do_POST(self):
            messages = json.loads(self.rfile.read(int(self.headers["Content-Length"]))).get("messages")
            if not messages:
                return self.send_error(404)
            results[:] = [message["content"] for message in messages if message["role"] == "tool"]
            before_reply()
            choice = {"delta": {"content": "Done."}, "finish_reason": "stop"}
            if (n := len(results)) < len(calls):
                function = {"name": calls[n][0], "arguments": json.dumps(calls[n][1])}
                call = {"index": 0, "id": f"call{n}", "type": "function", "function": function}
                choice = {"delta": {"tool_calls": [call]}, "finish_reason": "tool_calls"}
            chunk = {
                "id": "x",
                "object": "chat.completion.chunk",
                "created": 0,
                "model": "mock",
                "choices": [{"index": 0, **choice}],
            }
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            return self.wfile.write(f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.server_port, results
        finally:
            server.shutdown()
