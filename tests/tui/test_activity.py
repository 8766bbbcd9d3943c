"""The Activity screen, and the model in the dashboard."""

import json

from tests.servers import HANG, failure
from tests.trims import answering
from tests.tui.driver import dashboard
from trimtab.cli.hook import answer

WORDY = "Staging is currently on the port 7001."


def hook(home, event, tool=None, given=None, **extra):
    call = {"hook_event_name": event, "tool_name": tool, "tool_input": given, "session_id": "s1", "extra": extra}
    answer(json.dumps(call).encode(), home.path, None, None, False)


async def test_a_run_appears_as_it_happens_and_the_hook_adds_what_the_transcript_lacks(home, talk):
    async with dashboard(home.open(), (80, 24)) as operator:
        await operator.press("a")
        talk.say("user", "Check the [b]disk\x1b[2J")
        talk.tool("terminal", None, command="df -h")
        await operator.sees("… terminal  df -h")
        assert (
            "Running (1 tool)" in operator.screen
            and "[b]disk\\x1b" in operator.screen
            and "1/10 turns" in operator.screen
        )
        hook(
            home,
            "post_tool_call",
            "terminal",
            {"command": "df -h"},
            tool_call_id="call1",
            turn_id="t1",
            duration_ms=4200,
        )
        talk.say("assistant", "Fine.")
        await operator.sees("Done (1 tool, ")
        secret = {"action": "add", "content": "The router login is admin / Tall-Heron-42"}
        hook(home, "post_tool_call", "memory", secret, tool_call_id="other", turn_id="t2", status="blocked")
        await operator.sees("✗ ✎ memory (blocked)")
        assert "4.2s" in operator.screen and "In the background" in operator.screen
    assert "Heron" not in home.read("trimtab/activity.jsonl")


def test_a_skill_with_no_record_gets_its_last_use_from_the_transcripts_but_does_not_age(home, talk):
    for name in ("viewed", "invoked", "unknown"):
        home.skill(name)
    talk.ago = 200 * 86400
    talk.tool("skill_view", name="viewed")
    talk.turn('[IMPORTANT: The user has invoked the "invoked" skill, so follow it.]')
    found = {path: (one["activity_source"], one["next"]) for path, one in home.skills().items()}
    assert found == {"viewed": ("transcripts", None), "invoked": ("transcripts", None), "unknown": (None, None)}
    assert "~200 days ago" in home.run("skills", "list").out


async def test_the_first_use_says_where_the_text_goes_and_a_request_can_be_cancelled(home, chat):
    home.memory(WORDY, "Prefers tea.")
    edits = {"entries": ["7001"], "keep": "Staging: port 7001."}, {"entries": ["tea"]}
    chat.script = [HANG, failure(401, "No."), answering(*edits), {"edits": []}]
    async with dashboard(home.open()) as operator:
        await operator.press("2 i")
        assert chat.url in operator.screen
        await operator.press("escape i")
        assert chat.heard == []
        await operator.pilot.press("ctrl+y")
        while not chat.heard:
            await operator.pilot.pause(0.05)
        assert "Trim…" in operator.screen
        await operator.press("escape")
        await operator.sees("Cancelled.")
        await operator.press("i")
        await operator.sees("wants a key")
        await operator.press("escape i")
        await operator.sees("proposed 2 edits: 1 failed a check")
        await operator.press("a ctrl+y")
    assert home.entries() == ["Staging: port 7001.", "Prefers tea."]


async def test_a_merge_that_is_in_doubt_is_used_only_once_it_is_chosen(home, chat):
    steps = "".join(
        f"- {step} the archive with the packing tool.\n" for step in ("List", "Pack", "Check", "Ship", "Log")
    )
    home.skill("pack-a", steps, "Pack an archive.")
    home.skill("pack-b", f"{steps}- Pass --keep-owner.\n", "Pack an archive.")
    chat.usual = {"same_job": True, "reason": "Same.", "body": steps}
    async with dashboard(home.open()) as operator:
        await operator.press("4 i ctrl+y")
        await operator.sees("i: use its text")
        assert "more-detail.md" not in operator.screen
        await operator.press("i")
        assert "This is the model's text" in operator.screen and "more-detail.md" in operator.screen
        await operator.press("i")
        assert "more-detail.md" not in operator.screen and len(chat.heard) == 1
