"""Ageing on a host that has none of its own."""

import json
import os
import time

import pytest

from tests.hosts import Folder
from trimtab.core.changes.apply import apply
from trimtab.core.curator.lifecycle import idle_for
from trimtab.core.curator.passes import due, propose_pass
from trimtab.core.history.recorder import record_versions

TIDY = {"name": "Skill", "input": {"skill": "tidy"}}


def talk_and_look(home, day, *rows):
    """A conversation so many days from now, and then a look at the home. The earlier transcripts are gone."""
    for old in home.path.glob("projects/*/*.jsonl"):
        old.unlink()
    os.utime(home.talked(f"day{day}", "Hello", *rows, days=-day), (time.time() + day * 86400,) * 2)
    assert record_versions(home.later(day + 0.01)) == []


def changes(home, day):
    return {skill.name: change.state for skill, change in due(home.later(day + 0.02).snapshot())}


@pytest.fixture
def adopted(claude):
    for name in ("tidy", "idle", "by-hand"):
        claude.skill(name)
    claude.json("curator", "adopt", "tidy", "idle")
    return claude


def test_an_adopted_skill_ages_while_its_disuse_is_on_record_and_a_hand_written_one_never(adopted):
    for day in (0, 20, 40):
        talk_and_look(adopted, day, TIDY)
    assert changes(adopted, 40) == {"idle": "stale"}
    workspace = adopted.later(40.1)
    apply(workspace, propose_pass(workspace, workspace.snapshot()))
    for day in (60, 80, 100):
        talk_and_look(adopted, day, TIDY)
    assert changes(adopted, 100) == {"idle": "archived"}
    assert json.loads(adopted.read("trimtab/skills.json"))["uses"]["tidy"]["count"] == 6
    talk_and_look(adopted, 101, {"name": "Skill", "input": {"skill": "idle"}})
    assert changes(adopted, 101) == {"idle": "active"}


def test_nothing_ages_with_no_transcripts_or_after_they_end(adopted):
    assert changes(adopted, 400) == {}
    talk_and_look(adopted, 0)
    assert changes(adopted, 400) == {} and idle_for(adopted.later(400).snapshot(), 30) == []


def test_a_stretch_whose_transcripts_went_unread_is_not_disuse(adopted):
    talk_and_look(adopted, 0)
    talk_and_look(adopted, 200)
    assert changes(adopted, 200) == {} and idle_for(adopted.later(200.1).snapshot(), 30) == []


def test_a_transcript_that_cannot_be_read_is_named_and_holds_ageing(adopted):
    for day in (0, 20, 40):
        talk_and_look(adopted, day)
    os.mkfifo(adopted.path / adopted.stored / "odd.jsonl")
    assert changes(adopted, 40) == {}
    assert adopted.json("status")["problems"] == [
        {"path": f"{adopted.stored}/odd.jsonl", "message": "not a regular file"}
    ]


def test_a_workshop_skill_ages_unadopted_by_openclaws_own_table(claw):
    for name, days in (("old", 100), ("busy", 1), ("unrecorded", None)):
        folder = claw.skill(name, root="agents/main/agent/workshop-skills")
        os.utime(folder / "SKILL.md", (0, 0))
        if days:
            claw.counted(folder, 2, days)
    assert [(one["skill"], one["to"]) for one in claw.json("curator", "run", "--yes")["items"]] == [("old", "archived")]
    claw.json("curator", "restore", "old")
    assert claw.json("curator", "run", "--dry-run")["items"] == []


def test_a_survivor_inherits_the_use_of_what_it_absorbs(adopted):
    adopted.talked("a", TIDY, TIDY)
    adopted.json("skills", "merge", "idle", "tidy", "--yes")
    assert adopted.skills()["idle"]["usage"]["uses"] == 2


def test_the_records_keep_unknown_fields_and_a_damaged_file_locks_the_skills(claude):
    claude.skill("a")
    claude.write("trimtab/skills.json", '\ufeff{"mine": 1,\r\n"skills": {"skills/a": {"note": "x", "adopted": true}}}')
    claude.json("curator", "pin", "a")
    assert json.loads(claude.read("trimtab/skills.json").lstrip("\ufeff")) == {
        "format": 1,
        "mine": 1,
        "skills": {"skills/a": {"note": "x", "adopted": True, "pinned": True}},
    }
    claude.write("trimtab/skills.json", damaged := '{"skills": {"skills/a": {"pinned": true, "since": "5 Jan 2026"}}}')
    claude.talked("a", TIDY)
    assert "since" in claude.json("status")["problems"][0]["message"]
    assert "skills.json" in claude.refuses("curator", "archive", "a") and claude.read("trimtab/skills.json") == damaged


def test_a_plain_folder_keeps_its_state_outside_and_never_ages(tmp_path):
    home = Folder(tmp_path / "user")
    before = sorted(home.path.rglob("*"))
    for command in ("curator adopt first", "audit", "skills lock", "curator pause", "curator resume"):
        home.json(*command.split())
    assert sorted(home.path.rglob("*")) == before and changes(home, 1000) == {}
    assert home.skills()["skills/first"]["origin"] == "agent" and len(home.json("history")) == 3


def test_a_skill_does_not_age_if_its_use_would_leave_no_trace_or_its_agent_is_idle(claw):
    claw.config({"agents": {"entries": {"main": {"default": True}, "quiet": {}}}})
    for name, agent, header in (
        ("plain", "main", ""),
        ("typed", "main", "command-dispatch: tool\n"),
        ("other", "quiet", ""),
    ):
        claw.skill(name, header=header, root=f"agents/{agent}/agent/workshop-skills")
    for day in (0, 20, 40):
        os.utime(claw.talked(f"day{day}", "Hello", -day), (time.time() + day * 86400,) * 2)
        record_versions(claw.later(day + 0.01))
    quiet = claw.open(profile="quiet")
    quiet.clock = claw.later(40.02).clock
    assert changes(claw, 40) == {"plain": "stale"} and due(quiet.snapshot()) == []


def test_a_time_that_no_calendar_reaches_is_named(claude):
    claude.skill("a")
    claude.write("trimtab/skills.json", '{"skills": {"skills/a": {"adopted": true, "since": "9999-12-31T00:00:00Z"}}}')
    assert "9999-12-31T00:00:00+00:00 is out of range" in claude.json("status")["problems"][0]["message"]
