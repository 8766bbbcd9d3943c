"""Stand-ins on the loopback interface, for a model's server and for Discord."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class LoggedMessage:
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
                server.heard.append(heard := LoggedMessage(self.command, self.path, dict(self.headers), body))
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


def busy(status, retry_after=None):
    headers = {} if retry_after is None else {"Retry-After": retry_after}
    return Raw(status, {"error": {"message": "Not now.", "type": "error"}}, headers)


class AnyProtocol(Server):
    """Answers with `usual` in either of OpenAI's protocols or in Anthropic's, streamed if it is asked to."""

    usual = '{"n": 1}'

    @property
    def asked(self):
        """Without the requests by which a client finds out what kind of server this is."""
        return [heard for heard in self.heard if heard.body.get("messages")]

    def answer(self, heard, _):
        if heard.path.endswith("/responses"):
            return self._as_codex()
        if not heard.body.get("messages"):
            return failure(404, "No such page.")
        if "/messages" in heard.path:
            return self._as_anthropic(heard.body)
        if not heard.body.get("stream"):
            return completion(self.usual)
        choice = {"index": 0, "delta": {"role": "assistant", "content": self.usual}, "finish_reason": "stop"}
        chunk = {"id": "x", "object": "chat.completion.chunk", "created": 0, "model": "mock", "choices": [choice]}
        return _stream(f"data: {json.dumps(chunk)}", "data: [DONE]")

    def _as_codex(self):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": self.usual}]}
        events = (
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": "x", "status": "completed", "output": [item]}},
        )
        return _stream(*(f"event: {event['type']}\ndata: {json.dumps(event)}" for event in events))

    def _as_anthropic(self, body):
        usage = {"input_tokens": 100, "output_tokens": 20}
        message = {"id": "x", "type": "message", "role": "assistant", "model": body["model"], "usage": usage}
        if not body.get("stream"):
            return Raw(200, message | {"content": [{"type": "text", "text": self.usual}], "stop_reason": "end_turn"})
        events = {
            "message_start": {"message": message | {"content": []}},
            "content_block_start": {"index": 0, "content_block": {"type": "text", "text": ""}},
            "content_block_delta": {"index": 0, "delta": {"type": "text_delta", "text": self.usual}},
            "content_block_stop": {"index": 0},
            "message_delta": {"delta": {"stop_reason": "end_turn"}, "usage": usage},
            "message_stop": {},
        }
        return _stream(*(f"event: {kind}\ndata: {json.dumps({'type': kind, **rest})}" for kind, rest in events.items()))


def _stream(*events):
    return Raw(200, "".join(f"{event}\n\n" for event in events).encode(), {"Content-Type": "text/event-stream"})
