"""Run the real Hermes 0.19.0, in its own environment, on a scratch home."""

import json
import subprocess
import textwrap
import time
from pathlib import Path

PYTHON = Path(__file__).parents[2] / ".tools/hermes/bin/python"
OFFLINE = """
model: {provider: custom, default: mock, base_url: "http://127.0.0.1:9/v1", api_key: x, context_length: 128000}
model_catalog: {enabled: false}
security: {tirith_enabled: false, allow_lazy_installs: false}
auxiliary: {title_generation: {enabled: false}}
"""
PRELUDE = """
import json, os, sys
from tools.memory_tool import MemoryStore, memory_tool
def store(*limits):
    found = MemoryStore(*limits)
    found.load_from_disk()
    return found
def answer(value):
    print(json.dumps(value), flush=True)
"""


class Hermes:
    def __init__(self, home):
        self.home = home
        config = home.path / "config.yaml"
        home.write("config.yaml", (config.read_text() if config.exists() else "") + OFFLINE)
        home.write(".update_check", json.dumps({"ts": time.time(), "behind": 0, "rev": None, "ver": "0.19.0"}))
        home.write("models_dev_cache.json", '{"x":{"models":{}}}')

    def start(self, code):
        command = [PYTHON, "-c", PRELUDE + textwrap.dedent(code)]
        return subprocess.Popen(
            command, env=self._env(), cwd=Path.home(), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def ask(self, code, given=None):
        """The code reads `given` with `json.load(sys.stdin)`, and replies with `answer`."""
        process = self.start(code)
        out, _ = process.communicate(json.dumps(given), timeout=180)
        assert process.returncode == 0
        return json.loads(out.splitlines()[-1])

    def curator(self, *arguments):
        """`hermes curator …`, as an operator runs it."""
        return self._command("curator", *arguments)

    def turn(self, said, port, tools="memory,skills"):
        """One real turn, with the model at this port."""
        self.home.write("config.yaml", self.home.read("config.yaml").replace("127.0.0.1:9/", f"127.0.0.1:{port}/"))
        return self._command("chat", "-Q", "-q", said, "-t", tools, "--accept-hooks")

    def _command(self, *arguments):
        command = [PYTHON.with_name("hermes"), *arguments]
        done = subprocess.run(
            command,
            env=self._env(),
            cwd=Path.home(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=True,
        )
        return done.stdout

    def _env(self):
        return {
            "PATH": "/usr/bin:/bin",
            "HOME": str(Path.home()),
            "HERMES_HOME": str(self.home.path),
            "HERMES_MANAGED_DIR": str(Path.home() / "managed"),
        }
