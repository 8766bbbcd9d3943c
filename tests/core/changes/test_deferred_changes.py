"""The policy that a conversation keeps the version of a skill that it began with."""

import json
import time
from threading import Event

import pytest

from tests.homes import idle, note
from trimtab.core.changes.approval import apply_deferred, approve, due_changes
from trimtab.core.changes.deferred_store import Deferred
from trimtab.core.domain.errors import Refused
from trimtab.core.domain.intents import Destination, MoveEntry, Place
from trimtab.core.hook.signals import note_signal
from trimtab.core.hosts.hermes.tool_hook import HermesHook
from trimtab.core.watch.activity import Tail
from trimtab.core.watch.jobs import Jobs
from trimtab.core.watch.scheduler import Scheduler

ON = "policies: {keep_skill_versions: true}\n"
FILE = "skills/ops/deploy/SKILL.md"
STEPS = "Restart the queue, then the workers."


@pytest.fixture
def live(home, talk):
    """A conversation that has loaded the skill."""
    home.skill("ops/deploy")
    home.skill("other")
    home.write("trimtab/config.yaml", ON)
    talk.tool("skill_view", name="deploy")
    return talk


def patch(home, *options, name="deploy", old="the thing"):
    return home.json("skills", "patch", name, "--old", old, "--new", "it well", "--yes", *options)


def files(home):
    return {path: file for path, file in home.tree().items() if not path.startswith("state.db")}


def end(talk):
    talk.sql("UPDATE sessions SET ended_at = ? WHERE id = ?", time.time(), talk.session)


def tick(home, hours=0):
    workspace, told = home.later(hours / 24), []
    Scheduler(workspace, Tail(workspace), told.append, Event()).tick(workspace.snapshot())
    return "\n".join(line for line in told if "deferred" in line)


def move_into_the_skill(home):
    home.memory(STEPS)
    return home.propose(MoveEntry(note(STEPS), Destination(Place.SKILL, "ops/deploy")))


def test_a_change_waits_for_the_conversation_and_is_then_applied_as_its_approver_s(home, live, monkeypatch):
    monkeypatch.setenv("SUDO_USER", "ada")
    before, offered = files(home), patch(home)
    assert (offered["applied"], offered["status"]) == (False, "deferred") and not tick(home) and files(home) == before
    assert [(row["status"], row["conversations"]) for row in home.json("inbox")] == [("deferred", ["s1"])]
    end(live)
    monkeypatch.setenv("SUDO_USER", "daemon")
    assert f"Applied {offered['id']}" in home.run("watch", "--once").err
    assert "it well" in home.read(FILE) and home.json("show", offered["id"])["approver"] == "ada"
    assert offered["id"] not in home.inbox() and not list((home.path / "trimtab/proposals").glob("*.deferred.json"))
    home.undo()
    assert files(home) == before


def test_with_the_policy_off_the_approval_only_says_so(home, live):
    home.write("trimtab/config.yaml", "")
    offered = patch(home)
    assert offered["applied"] and offered["warnings"] == ["A live conversation has deploy loaded: s1."]


def test_only_a_change_to_the_loaded_skill_waits(home, live):
    assert patch(home, name="other")["applied"] and home.json("curator", "pin", "deploy")["applied"]
    home.json("curator", "unpin", "deploy")
    for command in (
        ("curator", "archive", "deploy"),
        ("skills", "disable", "deploy", "--yes", "--override", "Unused."),
    ):
        assert home.json(*command)["status"] == "deferred"


@pytest.mark.parametrize(
    "said",
    [
        '[IMPORTANT: The user has invoked the "other" skill, so follow it.]',
        '[IMPORTANT: The "other" skill is auto-loaded.]',
        '[IMPORTANT: The user has invoked the "all" skill bundle, loading 2.]\n\nSkills loaded: more, other\n',
    ],
)
def test_a_skill_that_the_host_loads_counts(home, live, said):
    live.say("user", said)
    assert not patch(home, name="other")["applied"]


@pytest.mark.parametrize(("reason", "waits"), [("compression", True), ("new_session", False)])
def test_a_conversation_goes_on_through_compression(home, live, reason, waits):
    end(live)
    live.session = "s2"
    live.turn("And then?")
    live.sql(f"ALTER TABLE sessions ADD end_reason DEFAULT '{reason}'")
    live.sql("ALTER TABLE sessions ADD parent_session_id DEFAULT 's1'")
    assert patch(home)["applied"] is not waits


def test_the_hook_s_word_ends_a_conversation(home, live):
    patch(home)
    note_signal(HermesHook(home.path), json.dumps({"hook_event_name": "on_session_finalize", "session_id": "s1"}))
    assert "Applied" in tick(home)


def test_silence_ends_a_conversation(home, live):
    patch(home)
    assert not tick(home, hours=0.4) and "Applied" in tick(home, hours=0.6)


def test_a_conversation_that_never_falls_silent_holds_it_for_a_day(home, live):
    patch(home)
    live.ago = -24 * 3600
    live.turn("Still here.")
    assert not tick(home, hours=23.9) and "Applied" in tick(home, hours=24.1)


def test_what_cannot_be_read_releases_nothing(home, live):
    patch(home)
    home.write("trimtab/config.yaml", ON + "typo: 1\n")
    assert not tick(home)
    home.write("trimtab/config.yaml", ON)
    home.write("state.db", "not a database" * 100)
    assert not tick(home)
    home.write("trimtab/config.yaml", "")
    assert "Applied" in tick(home)


def test_it_can_be_applied_now_or_cancelled(home, live):
    first = patch(home)["id"]
    assert home.json("apply", first, "--yes")["status"] == "deferred"
    assert home.json("apply", first, "--yes", "--now")["applied"] and "it well" in home.read(FILE)
    before = files(home)
    assert home.json("reject", patch(home, old="Do ")["id"])["status"] == "cancelled"
    end(live)
    assert not home.inbox() and not tick(home) and files(home) == before


def test_a_cancellation_wins_over_a_watcher_that_has_just_found_it_due(home, live):
    identity, workspace = patch(home)["id"], home.open()
    end(live)
    (due,) = due_changes(workspace, workspace.snapshot())
    home.json("reject", identity)
    with pytest.raises(Refused, match="cancelled"):
        apply_deferred(workspace, due)
    assert "the thing" in home.read(FILE)


@pytest.mark.parametrize("defer", [patch, lambda home: approve(home.open(), move_into_the_skill(home))])
def test_if_the_skill_changes_meanwhile_it_is_outdated_for_good(home, live, defer):
    defer(home)
    shown, (identity,) = home.read(FILE), home.inbox()
    home.write(FILE, shown + "The agent added this.\n")
    before = files(home)
    end(live)
    assert "Not applied" in tick(home) and files(home) == before
    assert home.inbox()[identity] == home.json("show", identity)["status"] == "outdated"
    home.write(FILE, shown)
    assert not tick(home) and home.inbox()[identity] == "outdated"


def test_what_the_agent_adds_to_memory_meanwhile_survives(home, live):
    assert isinstance(approve(home.open(), move_into_the_skill(home)), Deferred)
    home.memory(STEPS, "Lunch is at noon.")
    end(live)
    assert "Applied" in tick(home) and home.entries() == ["Lunch is at noon."]


def test_an_undo_and_the_removal_of_a_secret_never_wait(home, live):
    home.json("apply", identity := patch(home)["id"], "--yes", "--now")
    undone = home.json("undo", identity, "--yes")
    assert undone["applied"] and "live conversation" in undone["warnings"][0]
    next(home.path.glob("skills/**/deploy")).joinpath("notes.md").write_text("The password is Tall-Heron-42")
    redacted = home.json("secrets", "redact", home.json("secrets")[0]["id"], "--yes")
    assert redacted["applied"] and "live conversation" in redacted["warnings"][0]


def test_an_approved_write_of_the_agent_s_is_one_row_and_comes_back_if_cancelled(home, live):
    record = home.stage("aaaaaaaa", action="patch", name="deploy", old_string="the thing", new_string="it")
    assert home.json("apply", "--all", "--yes") == [{"id": "aaaaaaaa", "applied": False, "error": None}]
    assert [row["status"] for row in home.json("inbox")] == ["deferred"] and home.json("status")["inbox"] == 1
    home.json("reject", "aaaaaaaa")
    assert home.inbox() == {"aaaaaaaa": "ready"}
    home.json("apply", "aaaaaaaa", "--yes")
    end(live)
    assert "Applied" in tick(home) and "Do it." in home.read(FILE) and not record.exists()


def test_a_write_that_was_rejected_in_the_host_meanwhile_is_not_applied(home, live):
    record = home.stage("aaaaaaaa", action="patch", name="deploy", old_string="the thing", new_string="it")
    home.json("apply", "aaaaaaaa", "--yes")
    record.unlink()
    end(live)
    assert "Not applied" in tick(home) and "the thing" in home.read(FILE)


def test_a_second_change_to_the_skill_is_warned_of_the_first(home, live):
    first = patch(home)["id"]
    assert any(first in warning for warning in patch(home, old="Do ")["warnings"])


def test_a_damaged_record_is_listed_and_can_be_rejected(home, live):
    home.write(f"trimtab/proposals/{(identity := patch(home)['id'])}.deferred.json", "{")
    end(live)
    assert home.inbox() == {identity: "unreadable"} and not tick(home)
    home.json("reject", identity)
    assert identity not in home.inbox()


def test_it_holds_for_a_host_whose_transcripts_are_logs(claw):
    folder = claw.skill("deploy")
    (state := claw.open().state.path).mkdir(parents=True)
    (state / "config.yaml").write_text(ON)
    claw.talked("s1", "Ship it.", reads=[f"{folder}/SKILL.md"])
    assert patch(claw)["status"] == "deferred" and not tick(claw) and "Applied" in tick(claw, hours=1)


@pytest.mark.parametrize("withdrawn", [False, True])
def test_a_pre_approved_archive_goes_ahead_only_while_it_is_still_pre_approved(home, live, withdrawn):
    home.usage({"deploy": idle(200)})
    home.write("trimtab/config.yaml", ON + "watch: {pre_approved: [archive]}\n")
    Jobs(home.open(), lambda line: None, Event()).curate()
    assert (home.path / FILE).exists()
    if withdrawn:
        home.write("trimtab/config.yaml", ON)
    end(live)
    tick(home)
    assert (home.path / FILE).exists() == withdrawn


def test_a_fault_in_the_config_is_named_where_the_policy_would_have_held_a_change(home, live):
    home.write("trimtab/config.yaml", "policies: {keep_skill_versions: true, longest_wait_hours: nope}\n")
    assert any("longest_wait_hours" in warning for warning in patch(home)["warnings"])
