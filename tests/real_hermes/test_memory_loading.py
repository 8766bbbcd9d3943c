"""Whether a memory file reaches the prompt of a real turn, under settings that are easy to get wrong."""

import sqlite3
from contextlib import closing

import pytest

from tests.real_hermes.model import scripted_model


@pytest.mark.parametrize(
    ("setting", "loaded"),
    [
        ("memory_enabled: 'false'", True),
        ("memory_enabled: ", False),
        ("memory_char_limit: '3000'", False),
        ("nudge_interval: never", False),
    ],
)
def test_memory_is_in_its_prompt_exactly_when_we_say_that_it_is_loaded(home, hermes_on, setting, loaded):
    home.memory("The staging port is 7001.")
    home.write("config.yaml", f"memory:\n  {setting}\n")
    with scripted_model([]) as (port, _):
        hermes_on(home).turn("Hello", port)
    with closing(sqlite3.connect(home.path / "state.db")) as database:
        ((prompt,),) = database.execute("SELECT system_prompt FROM sessions")
    assert ("port is 7001" in prompt) == home.json("status")["memory"][0]["loaded"] == loaded
