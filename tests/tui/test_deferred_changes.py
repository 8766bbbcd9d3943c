import time

import pytest

from tests.tui.driver import dashboard

FILE = "skills/deploy/SKILL.md"


@pytest.fixture(autouse=True)
def _a_write_to_a_loaded_skill(home, talk):
    home.skill("deploy")
    home.write("trimtab/config.yaml", "policies: {keep_skill_versions: true}\n")
    home.stage("aaaaaaaa", action="patch", name="deploy", old_string="the thing", new_string="it")
    talk.tool("skill_view", name="deploy")


async def test_the_open_dashboard_applies_a_deferred_change_when_the_conversation_ends(home, talk):
    async with dashboard(home.open()) as operator:
        await operator.press("5 a")
        assert "A live conversation has deploy loaded: s1" in operator.screen
        await operator.press("ctrl+y")
        await operator.sees("Approved by")
        assert "the thing" in home.read(FILE)
        talk.sql("UPDATE sessions SET ended_at = ?", time.time())
        await operator.sees("Applied aaaaaaaa")
    assert "Do it." in home.read(FILE)


async def test_a_deferred_change_can_be_applied_now(home):
    home.json("apply", "aaaaaaaa", "--yes")
    async with dashboard(home.open(), (80, 24)) as operator:
        await operator.press("5 a ctrl+n")
        await operator.sees("Applied.")
    assert "Do it." in home.read(FILE)
