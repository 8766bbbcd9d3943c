import os

import pytest

from tests.real_hosts.programs import MODULES, Model


@pytest.fixture
def model():
    with Model() as server:
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def _with_the_real_openclaw_on_the_path(_away_from_real_agents, monkeypatch):
    monkeypatch.delenv("OPENCLAW_BUNDLED_SKILLS_DIR")
    monkeypatch.setenv("PATH", f"{MODULES / '.bin'}:{os.environ['PATH']}")
