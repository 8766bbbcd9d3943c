"""The real OpenClaw and Claude Code, each in a scratch HOME and talking only to a model on the loopback address."""

import json
import os
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

MODULES = Path(__file__).parents[2] / ".tools/hosts/node_modules"
NODE = shutil.which("node")
OFFLINE = {
    "OPENCLAW_NO_AUTO_UPDATE": "1",
    "DO_NOT_TRACK": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_DISABLE_BUNDLED_SKILLS": "1",
    "DISABLE_AUTOUPDATER": "1",
    "ANTHROPIC_API_KEY": "none",
}


class Model(ThreadingHTTPServer):
    """Speaks Anthropic's protocol. It makes the tool calls in `script`, one for each request, and then says Done."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.script, self.requests = f"http://127.0.0.1:{self.server_port}", [], []
        threading.Thread(target=self.serve_forever, daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_POST(self):
        request, server = json.loads(self.rfile.read(int(self.headers["content-length"]))), self.server
        server.requests.append(request)
        tool, given = server.script.pop(0) if server.script and request.get("tools") else (None, None)
        name, usage = f"n{len(server.requests)}", {"input_tokens": 1, "output_tokens": 1}
        block = {"type": "tool_use", "id": name, "name": tool, "input": {}} if tool else {"type": "text", "text": ""}
        delta = (
            {"type": "input_json_delta", "partial_json": json.dumps(given)}
            if tool
            else {"type": "text_delta", "text": "Done."}
        )
        events = {
            "message_start": {
                "message": {"id": name, "role": "assistant", "model": request["model"], "content": [], "usage": usage}
            },
            "content_block_start": {"index": 0, "content_block": block},
            "content_block_delta": {"index": 0, "delta": delta},
            "content_block_stop": {"index": 0},
            "message_delta": {"delta": {"stop_reason": "tool_use" if tool else "end_turn"}, "usage": usage},
            "message_stop": {},
        }
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for kind, fields in events.items():
            self.wfile.write(f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n".encode())


def texts_in(value):
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [value] if isinstance(value, str) else [text for one in inner for text in texts_in(one)]


def _run(command, user, cwd=None, **variables):
    environment = {"HOME": str(user), "PATH": os.environ["PATH"], **OFFLINE, **variables}
    done = subprocess.run(
        command, cwd=cwd or user, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def openclaw(home, *arguments):
    return _run([NODE, MODULES / "openclaw/openclaw.mjs", *arguments], home.user)


def openclaw_function(home, name, calls):
    """What one of its own functions returns for each list of arguments."""
    declared = (f"\nfunction {name}(", f"\nasync function {name}(")
    files = (
        file for file in (MODULES / "openclaw/dist").glob("*.mjs") if any(one in file.read_text() for one in declared)
    )
    module = min(files, key=lambda file: file.stat().st_size)
    (given := home.user / "calls.json").write_text(json.dumps(calls))
    script = f"""
        const found = Object.values(await import({json.dumps(str(module))})).find((one) => one.name === "{name}");
        const results = [];
        for (const call of JSON.parse(fs.readFileSync({json.dumps(str(given))}))) results.push(await found(...call));
        fs.writeFileSync({json.dumps(str(given))}, JSON.stringify(results));
        process.exit(0);"""
    _run([NODE, "--input-type=module", "-e", f'import fs from "node:fs";{script}'], home.user)
    return json.loads(given.read_text())


def claude(home, model, *arguments):
    """The texts of its first request."""
    (program,) = MODULES.glob("@anthropic-ai/claude-code-*/claude")
    model.requests.clear()
    _run([program, *arguments], home.user, home.code, ANTHROPIC_BASE_URL=model.url)
    return texts_in([model.requests[0]["system"], model.requests[0]["messages"]]) if model.requests else []
