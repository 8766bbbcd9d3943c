"""Stand-ins on the loopback interface, for a model's server and for Discord."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Heard:
    method: str
    path: str
    headers: dict
    body: dict


@dataclass
class Raw:
    status: int
    body: object
    headers: dict = field(default_factory=dict)


HANG = object()


class Server:
    """Answers from `script` in order, and then in its usual way."""

    def __init__(self):
        self.heard, self.script, self._closing = [], [], threading.Event()
        server = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                server.heard.append(heard := Heard(self.command, self.path, dict(self.headers), body))
                step = server.script.pop(0) if server.script else None
                if step is HANG:
                    server._closing.wait()
                    return
                answer = step if isinstance(step, Raw) else server.answer(heard, step)
                data = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
                self.send_response(answer.status)
                for name, value in {"Content-Type": "application/json", **answer.headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                with suppress(ConnectionError):
                    self.wfile.write(data)

            def do_PATCH(self):
                self.do_POST()

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    @property
    def everything(self):
        return json.dumps([one.body for one in self.heard], ensure_ascii=False)


def completion(content=None, finish="stop", **message):
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": content, **message}}
    usage = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120}
    return Raw(
        200,
        {"id": "x", "object": "chat.completion", "created": 0, "model": "mock", "choices": [choice], "usage": usage},
    )


def failure(status, message):
    return Raw(status, {"error": {"message": message, "type": "error"}})


class Chat(Server):
    """A step is text, an object to answer with, a list of (tool, arguments), or a function that gives one of those."""

    usual = "Done"

    def answer(self, heard, step):
        step = self.usual if step is None else step
        if callable(step):
            step = step(json.loads(heard.body["messages"][1]["content"]))
        if not isinstance(step, list):
            return completion(step if isinstance(step, str) else json.dumps(step))
        calls = [
            {"id": f"c{n}", "type": "function", "function": {"name": name, "arguments": json.dumps(given)}}
            for n, (name, given) in enumerate(step)
        ]
        return completion(None, "tool_calls", tool_calls=calls)


class Discord(Server):
    def __init__(self):
        super().__init__()
        self.messages = {}

    def answer(self, heard, _):
        identity = heard.path.partition("?")[0].rpartition("/")[2] if heard.method == "PATCH" else str(len(self.heard))
        self.messages[identity] = heard.body["content"]
        return Raw(200, {"id": identity})
