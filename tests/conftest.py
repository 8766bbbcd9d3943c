import os
from collections import Counter
from datetime import UTC, datetime

import pytest
from hypothesis import settings

from tests.homes import Home
from tests.hosts import ClaudeCode, OpenClaw
from tests.servers import Chat, Discord
from tests.transcripts import Transcript
from trimtab.core.demo.homes import make_demo

settings.register_profile("seeded", derandomize=True, max_examples=120, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _away_from_real_agents(tmp_path, monkeypatch):
    (tmp_path / "user").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.setenv("HERMES_MANAGED_DIR", str(tmp_path / "managed"))
    monkeypatch.setenv("OPENCLAW_BUNDLED_SKILLS_DIR", str(tmp_path / "bundled"))
    theirs = ("HERMES_HOME", "XDG_", "TRIMTAB_", "NO_COLOR", "FORCE_COLOR", "CLAUDE_", "SLASH_COMMAND_", "OPENCLAW_")
    for variable in [name for name in os.environ if name.startswith(theirs) and "BUNDLED" not in name]:
        monkeypatch.delenv(variable)
    monkeypatch.setenv("TRIMTAB_HERMES_PYTHON", "none")


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home")


@pytest.fixture
def claw(tmp_path):
    return OpenClaw(tmp_path / "user")


@pytest.fixture
def claude(tmp_path):
    return ClaudeCode(tmp_path / "user")


@pytest.fixture
def demo(home):
    make_demo(home.path, datetime.now(UTC))
    return home


@pytest.fixture
def talk(home):
    return Transcript(home)


@pytest.fixture
def chat(home):
    """The home's main model."""
    with Chat() as server:
        home.write("config.yaml", f"model: {{provider: custom, default: mock, base_url: '{server.url}/v1'}}\n")
        yield server


@pytest.fixture
def discord(monkeypatch):
    with Discord() as server:
        monkeypatch.setenv("TRIMTAB_DISCORD_WEBHOOK", f"{server.url}/webhooks/1/hook-token-123")
        yield server


def pytest_terminal_summary(terminalreporter):
    counts = Counter()
    for report in terminalreporter.stats.get("passed", ()):
        for what, number in report.user_properties:
            counts[what] += number
    for what, number in sorted(counts.items()):
        terminalreporter.write_line(f"{number:>9,}  {what}")
