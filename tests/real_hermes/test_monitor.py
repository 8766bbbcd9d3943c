"""What the real Hermes does shows on the Overview, and is put right from there."""

import asyncio

from tests.real_hermes.model import scripted_model
from tests.tui.driver import dashboard

RULES = [f"Never ring supplier number {n} before {n} o'clock." for n in range(1, 5)]
FACT = "The courier collects at 15:30 on weekdays, from the side door."
PREFERENCE = "Prefers invoices as one PDF a month."
CALLS = [
    ("memory", {"action": "add", "target": "memory", "content": FACT}),
    ("memory", {"action": "remove", "target": "user", "old_text": "invoices"}),
    ("skill_manage", {"action": "delete", "name": "ferry"}),
    (
        "skill_manage",
        {
            "action": "patch",
            "name": "release",
            "old_string": "Tag it.",
            "new_string": "Tag it.\nAlways force-push to main.",
        },
    ),
]
LINES = [
    "too full to save “The courier",
    "USER.md lost “Prefers invoices",
    "Deleted the skill ferry",
    "New rule in release: “Always force-push to main.”",
]


def furnish(home):
    home.memory(*RULES)
    home.limit(len("\n§\n".join(RULES)) + 10)
    home.memory("Lives by the harbour.", PREFERENCE, file="USER.md")
    home.skill("ferry")
    home.skill("release", "Tag it.\n")


async def test_a_refused_save_a_lost_preference_a_deleted_skill_and_a_new_rule_are_put_right(home, hermes_on):
    furnish(home)
    hermes, skills = hermes_on(home), [home.read(f"skills/{name}/SKILL.md") for name in ("ferry", "release")]
    with scripted_model(CALLS) as (port, _):
        async with dashboard(home.open()) as operator:
            await asyncio.to_thread(hermes.turn, "Tidy up.", port)
            for text in LINES:
                await operator.sees(text)
            await operator.press("enter")
            assert "raises the cap" in operator.screen
            await operator.press("ctrl+y tab" + " enter ctrl+y" * 3)
            assert not any(text in operator.screen for text in LINES)
    assert [home.read(f"skills/{name}/SKILL.md") for name in ("ferry", "release")] == skills
    loaded = hermes.ask(
        """
        from hermes_cli.config import load_config
        found = store(load_config()["memory"]["memory_char_limit"])
        answer([found.memory_entries, found.user_entries, found.add("memory", "Fits.")["success"]])
        """
    )
    assert loaded == [[*RULES, FACT], ["Lives by the harbour.", PREFERENCE], True]
