"""A running Hermes, seen from the dashboard."""

import asyncio
import sqlite3
from contextlib import closing

from tests.real_hermes.model import scripted_model
from tests.tui.driver import dashboard


async def test_real_turns_appear_trigger_a_review_and_the_approved_fact_reaches_the_next_prompt(home, hermes_on):
    home.skill("release")
    home.write("config.yaml", home.json("hook", "--print-config")["config"] + "\n")
    home.write("trimtab/config.yaml", "review: {enabled: true, turns: 2}")
    hermes = hermes_on(home)
    with scripted_model([("skills_list", {}), ("skill_view", {"name": "missing"})]) as (port, _):
        async with dashboard(home.open()) as operator:
            await operator.press("a")
            await asyncio.to_thread(hermes.turn, "Remember that the label printer takes 62 mm rolls.", port)
            await operator.sees("Done (2 tools, ")
            assert "✗ skill_view (failed)  missing" in operator.screen and "1/2 turns" in operator.screen
            detail = " ".join(operator.app.dashboard.pane.detail.text.split())
            assert "the transcript and the hook" in detail and home.inbox() == {}
            await asyncio.to_thread(hermes.turn, "What time is it?", port)
            await operator.sees("Inbox•1")
            await operator.press("5")
            assert "user #1  Remember that the label printer" in operator.screen
            await operator.press("a ctrl+y")
        hermes.turn("Print a label.", port)
    with closing(sqlite3.connect(home.path / "state.db")) as database:
        prompts = [prompt for (prompt,) in database.execute("SELECT system_prompt FROM sessions ORDER BY started_at")]
    assert ["The label printer takes 62 mm rolls." in prompt for prompt in prompts] == [False, False, True]
