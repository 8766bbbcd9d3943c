from datetime import UTC, datetime

import pytest
from hypothesis import settings

from tests.homes import Home
from trimtab.core.actions.demo import make_demo

settings.register_profile("seeded", derandomize=True, max_examples=120, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _away_from_real_agents(tmp_path, monkeypatch):
    (tmp_path / "user").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.setenv("HERMES_MANAGED_DIR", str(tmp_path / "managed"))
    for variable in ("HERMES_HOME", "NO_COLOR", "FORCE_COLOR"):
        monkeypatch.delenv(variable, raising=False)


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home")


@pytest.fixture
def demo(home):
    make_demo(home.path, datetime.now(UTC))
    return home
