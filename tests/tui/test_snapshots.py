"""Each screen's text, at both sizes. After a deliberate change, run `make snapshots` and read the diff."""

import os
import time
from pathlib import Path

import pytest

from tests.tui.driver import VIEWS, dashboard, fixed_demo


@pytest.fixture
def in_utc():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "UTC")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize("size", [(80, 24), (120, 40)], ids=["80x24", "120x40"])
@pytest.mark.parametrize("view", VIEWS)
async def test_the_screen_looks_as_recorded(home, in_utc, view, size):
    async with dashboard(fixed_demo(home.path), size, demo=True) as operator:
        await operator.press(VIEWS[view])
        screen = operator.screen
    recorded = Path(__file__).parent / "snapshots" / f"{view}-{size[0]}x{size[1]}.txt"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        recorded.write_text(screen)
    assert screen == recorded.read_text()
