import json
import signal
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta

import pytest

from tests.homes import days_ago, idle
from trimtab.core.watch.background_loops import Duties

REVIEWING = "review: {enabled: true}\n"


def tick(home, minutes=0):
    """A fresh start each time, so many minutes from now. Returns what was done, apart from the audit."""
    workspace, told = home.open(), []
    workspace.clock = lambda: datetime.now(UTC) + timedelta(minutes=minutes)
    Duties(workspace, told.append).once()
    return [line for line in told if not line.startswith(("Audit", "Curator pass: nothing"))]


@pytest.fixture
def reviewing(home):
    home.write("trimtab/config.yaml", REVIEWING)


def test_a_review_comes_at_ten_turns_and_then_waits_out_its_cooldown(home, talk, reviewing):
    talk.chatter(9)
    assert tick(home) == []
    talk.turn("Remember that the NAS is called attic.")
    assert tick(home) == ["Review of 10 turns: +memory: 1"] and tick(home) == []
    talk.chatter(10)
    assert tick(home, 4) == [] and tick(home, 6) == ["Review of 10 turns: nothing to keep"]


def test_ten_tool_calls_bring_a_review_once_the_turn_is_over(home, talk, reviewing):
    talk.say("user", "Go.")
    for _ in range(10):
        talk.tool("terminal", command="ls")
    assert tick(home) == []
    talk.say("assistant", "Done.")
    assert tick(home) == ["Review of 1 turn: nothing to keep"]


def test_the_agents_own_write_resets_only_the_matching_counter_and_skips_nothing(home, talk):
    home.write("trimtab/config.yaml", "review: {enabled: true, turns: 3, tool_calls: 3}")
    talk.chatter(2)
    talk.tool("memory", action="add", content="x")
    talk.tool("terminal", command="ls")
    talk.tool("skill_manage", action="patch", name="a")
    talk.chatter(2)
    assert tick(home) == []
    talk.chatter(1)
    assert tick(home) == ["Review of 5 turns: nothing to keep"]


@pytest.mark.parametrize(
    ("host", "done"), [("", 0), ("memory: {nudge_interval: 0}\nskills: {creation_nudge_interval: 0}", 1)]
)
def test_where_the_host_reviews_ours_is_on_demand(home, talk, host, done):
    home.write("config.yaml", host)
    talk.chatter(10)
    assert len(tick(home)) == done


def test_a_conversation_that_ends_after_six_turns_is_flushed_alone(home, talk, reviewing):
    talk.chatter(3)
    talk.session = "s2"
    talk.chatter(5)
    assert tick(home, 31) == []
    talk.turn("Remember that I prefer tabs.")
    talk.rewrite("s1")
    assert tick(home, 29) == [] and tick(home, 31) == ["Review of 6 turns: +user: 1"] and tick(home, 60) == []
    assert home.json("review")["turns"] == 3


def test_a_flush_offers_the_model_only_the_memory_tools(home, talk, chat):
    home.write("trimtab/config.yaml", REVIEWING + "model: {enabled: true}")
    talk.chatter(6)
    talk.sql("UPDATE sessions SET ended_at = 1")
    assert chat.url in tick(home)[0]
    assert [tool["function"]["name"] for tool in chat.heard[0].body["tools"]] == ["read_memory", "save_memory"]


@pytest.fixture
def ageing(home):
    for name in ("old", "older"):
        home.skill(name, description=f"About {name}.")
    home.usage({"old": idle(40), "older": idle(100)})


def test_the_pass_waits_for_its_interval_and_two_idle_hours_and_only_fills_the_inbox(home, talk, ageing):
    home.write("skills/.curator_state", json.dumps({"last_run_at": days_ago(7 - 1 / 24)}))
    assert tick(home, 30) == []
    talk.chatter(1)
    usage = home.usage()
    assert tick(home, 119) == [] and "1 archived, 1 marked stale" in tick(home, 121)[0]
    assert tick(home, 167 * 60) == [] and len(tick(home, 171 * 60)) == 1
    assert len(home.inbox()) == 1 and home.usage() == usage


def test_there_is_no_pass_while_paused(home, ageing):
    home.json("curator", "pause")
    assert tick(home) == []
    home.json("curator", "pause", "--keep-proposing")
    assert len(tick(home)) == 1


def test_only_the_named_kinds_are_applied_and_the_journal_says_so(home, ageing):
    home.write("trimtab/config.yaml", "watch: {pre_approved: [mark stale, duplicate]}")
    home.memory(
        "Run the linter before each commit.",
        "Always run the linter before committing.",
        "Away in Bonn until 2025-03-04.",
    )
    tick(home)
    assert [skill["state"] for skill in home.skills().values()] == ["stale", "active"] and len(home.entries()) == 2
    assert [one["approver"] for one in home.json("history", "--by", "trimtab")] == ["the config (pre-approved)"] * 2
    assert "Curator pass: 1 archived" in [one["summary"] for one in home.json("inbox")]
    home.undo()
    tick(home, 25 * 60)
    assert len(home.entries()) == 3


def test_the_audit_is_daily(home):
    home.memory("A fact.")
    times = []
    for hours in (0, 23, 25):
        tick(home, hours * 60)
        times.append(json.loads(home.read("trimtab/audit.json"))["at"])
    assert times[0] == times[1] != times[2]


def test_watch_records_changes_is_one_per_home_and_stops_cleanly(home):
    home.memory("A")
    command = [sys.executable, "-m", "trimtab.cli", "--home", home.path, "watch", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert "Watching" in process.stderr.readline() and "already running" in home.refuses("watch")
            home.memory("A", "B")
            for _ in range(600):
                if home.read("trimtab/versions.jsonl").count("\n") > 1:
                    break
                time.sleep(0.05)
            assert home.read("trimtab/versions.jsonl").count("\n") > 1
        finally:
            process.send_signal(signal.SIGTERM)
        assert process.wait(30) == 0 and json.load(process.stdout)["events"]
    assert "--read-only" in home.refuses("--read-only", "watch")
