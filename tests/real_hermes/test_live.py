"""A running Hermes, seen from the dashboard."""

import asyncio
import sqlite3
from contextlib import closing

from tests.real_hermes.model import scripted_model
from tests.tui.driving import dashboard
from trimtab.core.hosts.hermes.models import PROVIDERS


async def test_real_turns_appear_trigger_a_review_and_the_approved_fact_reaches_the_next_prompt(home, hermes_on):
    home.skill("release")
    home.write("config.yaml", home.json("hook", "--print-config")["config"] + "\n")
    home.write("trimtab/config.yaml", "review: {enabled: true, turns: 2}")
    hermes = hermes_on(home)
    with scripted_model([("skills_list", {}), ("skill_view", {"name": "missing"})]) as (port, _):
        async with dashboard(home.open()) as operator:
            await operator.press("8")
            await asyncio.to_thread(hermes.turn, "Remember that the label printer takes 62 mm rolls.", port)
            await operator.sees("Done (2 tools, ")
            assert "✗ skill_view (failed)  missing" in operator.screen and "1/2 turns" in operator.screen
            assert "the transcript and the hook" in operator.screen and home.inbox() == {}
            await asyncio.to_thread(hermes.turn, "What time is it?", port)
            await operator.sees("Inbox (1)")
            await operator.press("5")
            assert "user #1  Remember that the label printer" in operator.screen
            await operator.press("a y")
        hermes.turn("Print a label.", port)
    with closing(sqlite3.connect(home.path / "state.db")) as database:
        prompts = [prompt for (prompt,) in database.execute("SELECT system_prompt FROM sessions ORDER BY started_at")]
    assert ["The label printer takes 62 mm rolls." in prompt for prompt in prompts] == [False, False, True]


def test_providers_have_the_addresses_and_variables_that_hermes_gives_them(home, hermes_on):
    theirs = hermes_on(
        home
    ).ask("""
        from hermes_cli.auth import PROVIDER_REGISTRY
        answer({name: [one.inference_base_url, one.api_key_env_vars, one.base_url_env_var] for name, one in PROVIDER_REGISTRY.items()})""")
    for name in PROVIDERS.keys() - {"openrouter"}:
        ours, (url, keys, variable) = PROVIDERS[name], theirs[name]
        assert (ours.url, ours.variables) == (url, keys[: len(ours.variables)])
        assert ours.url_variable == variable.removesuffix("_BASE_URL")
