import fcntl
import hashlib
import json
import os
from datetime import UTC, datetime, timedelta

import pytest

from tests.homes import days_ago, idle
from trimtab.core.changes.apply import apply
from trimtab.core.curator.passes import propose_pass
from trimtab.core.domain.errors import Refused


@pytest.fixture
def aged(home):
    records = {"old": idle(120), "fading": idle(40), "back": idle(2, state="stale"), "fresh": idle(5)}
    for name in records:
        home.skill(f"cat/{name}")
    home.usage(records)
    return home


def transitions(home, *flags):
    return [(item["skill"], item["from"], item["to"]) for item in home.json("curator", "run", *flags)["items"]]


def test_a_pass_is_only_proposed_until_it_is_approved(aged):
    before = aged.tree()
    assert transitions(aged) == [
        ("old", "active", "archived"),
        ("fading", "active", "stale"),
        ("back", "stale", "active"),
    ]
    transitions(aged, "--sync")
    assert aged.tree() == before and [one["status"] for one in aged.json("inbox")] == ["ready"]


def test_a_dry_run_writes_nothing_at_all(aged):
    assert len(transitions(aged, "--dry-run", "--yes")) == 3
    assert not (aged.path / "trimtab").exists()


def test_an_applied_pass_names_each_skill_stamps_the_last_run_and_can_be_undone(aged):
    aged.write("skills/.curator_state", json.dumps({"run_count": 4, "_other": 1, "last_run_at": days_ago(9)}))
    before = aged.tree()
    report = aged.run("curator", "run", "--yes").out
    assert all(name in report for name in ("old", "fading", "back")) and "fresh" not in report
    assert {path: skill["state"] for path, skill in aged.skills().items()} == {
        ".archive/old": "archived",
        "cat/fading": "stale",
        "cat/back": "active",
        "cat/fresh": "active",
    }
    state, status = json.loads(aged.read("skills/.curator_state")), aged.json("curator", "status")
    assert (state["run_count"], state["_other"]) == (5, 1) and status["last_run"] > days_ago(0.01)
    assert datetime.fromisoformat(status["next_due"]) - datetime.fromisoformat(status["last_run"]) == timedelta(days=7)
    aged.undo()
    assert aged.usage()["old"].pop("last_viewed_at")  # or Hermes would archive it again at once
    assert {path for path, found in aged.tree().items() if before.get(path) != found} == {"skills/.usage.json"}
    assert aged.tree().keys() == before.keys()


def test_part_of_a_pass_can_be_applied(aged):
    aged.json("apply", aged.json("curator", "run")["id"], "--only", "2", "--yes")
    assert transitions(aged) == [("old", "active", "archived"), ("back", "stale", "active")]
    assert aged.json("curator", "status")["runs"] == 1


@pytest.mark.parametrize("since", [{"last_viewed_at": days_ago(0)}, {"pinned": True}, {"created_by": None}])
def test_a_pass_is_outdated_by_a_use_or_a_pin(aged, since):
    proposal = aged.json("curator", "run")["id"]
    aged.usage(aged.usage() | {"old": aged.usage()["old"] | since})
    assert "Outdated" in aged.refuses("apply", proposal, "--yes")


@pytest.mark.parametrize(
    ("config", "days", "state"),
    [
        ("", 30, "stale"),
        ("", 90, "archived"),
        ("_config_version: 44", 14, "stale"),
        ("curator: {archive_after_days: 7}", 7, "archived"),
    ],
)
def test_a_transition_is_due_from_the_very_moment_of_its_threshold(home, config, days, state):
    now = datetime(2026, 3, 1, tzinfo=UTC)
    home.write("config.yaml", config)
    home.skill("a")
    home.usage({"a": idle(0, last_used_at=(now - timedelta(days)).isoformat())})
    found = []
    for moment in (now - timedelta(microseconds=1), now):
        workspace = home.open()
        workspace.clock = lambda moment=moment: moment
        found.append([item.intent.to for item in propose_pass(workspace, workspace.snapshot()).items[:-1]])
    assert state not in found[0] and found[1] == [state]


def test_status_marks_what_was_assumed_and_lists_the_five_idlest(home):
    home.write("config.yaml", "curator: {stale_after_days: 20}")
    for n in range(7):
        home.skill(f"s{n}")
    home.usage({f"s{n}": idle(n, pinned=n == 3) for n in range(7)})
    status = home.json("curator", "status")
    assert [skill["name"] for skill in status["least_recently_used"]] == ["s6", "s5", "s4", "s3", "s2"]
    assert status["pinned"] == ["s3"] and "s3" not in [skill["name"] for skill in status["next_to_age"]]
    assert "Stale after 20 idle days, archived after 90 idle days (default)" in home.run("curator", "status").out


@pytest.mark.parametrize(
    "job",
    [
        {"skills": ["cat/old"]},
        {"skills": ["/srv/hermes/skills/cat/old"]},
        {"skill": "cat/old/SKILL.md", "enabled": False},
        {"workdir": "~/.hermes/skills/cat/old/scripts"},
        {"prompt": "Run python skills/cat/old/scripts/go.py"},
        {"skills": ["cat:old"]},
    ],
)
def test_a_skill_that_a_job_reaches_by_path_is_held_back_and_a_pin_is_offered(aged, job):
    aged.jobs({"name": "nightly", **job})
    assert "trimtab curator pin old" in aged.run("curator", "run", "--yes").out
    skill = aged.skills()["cat/old"]
    assert skill["next"] is None and skill["host_next"]["state"] == "archived" and "nightly" in skill["protected"]
    aged.json("curator", "pin", "old")
    assert aged.skills()["cat/old"]["host_next"] is None


@pytest.mark.parametrize("path", ["cron/jobs.json", "skills/.usage.json", "config.yaml", "skills/.hub/lock.json"])
@pytest.mark.parametrize("command", [("run", "--yes"), ("run", "--background"), ("prune", "-y"), ("archive", "old")])
def test_nothing_is_archived_while_a_file_that_could_protect_it_is_unreadable(aged, path, command):
    aged.write(path, '{"jobs": [')
    assert path in aged.refuses("curator", *command)


def test_a_pause_holds_both_curators_and_keep_proposing_only_the_hosts(aged):
    aged.json("curator", "pause")
    assert json.loads(aged.read("skills/.curator_state"))["paused"] is True
    assert "paused" in aged.refuses("curator", "run", "--yes") and transitions(aged, "--dry-run")
    aged.json("curator", "pause", "--keep-proposing")
    assert transitions(aged, "--yes") and json.loads(aged.read("skills/.curator_state"))["paused"] is True
    aged.json("curator", "resume")
    assert json.loads(aged.read("skills/.curator_state"))["paused"] is False
    assert aged.json("curator", "resume")["applied"] is False


def test_a_background_pass_leaves_its_proposal_in_the_inbox(aged):
    before = aged.tree()
    os.waitpid(aged.json("curator", "run", "--background")["pid"], 0)
    assert [one["source"] for one in aged.json("inbox")] == ["curator"] and aged.tree() == before


def test_consolidation_leaves_merges_for_approval_even_with_yes(demo):
    merges = demo.json("curator", "run", "--consolidate", "--yes")["merges"]
    waiting = {one["id"]: one["status"] for one in demo.json("inbox")}
    assert len(merges) == 4 and all(waiting[merge["id"]] == "ready" for merge in merges)


def test_prune_takes_its_own_threshold_and_rollback_undoes_it(aged):
    before = aged.tree()
    assert [item["skill"] for item in aged.json("curator", "prune", "--days", "35", "-y")["items"]] == ["old", "fading"]
    aged.json("curator", "rollback", "-y")
    assert aged.tree().keys() == before.keys()


def test_undoing_a_pass_keeps_later_use_and_restarts_the_clock_of_what_returns(aged):
    aged.json("curator", "run", "--yes")
    aged.usage(aged.usage() | {"fresh": idle(0, use_count=9)})
    assert "old is marked as viewed" in aged.undo()["notes"][0]
    assert aged.usage()["fresh"]["use_count"] == 9 and "old" not in [name for name, *_ in transitions(aged)]


def test_a_newer_hermes_has_its_skill_locks_taken_and_its_fields_kept(aged):
    aged.usage(aged.usage() | {"old": idle(120, patch_generation=3, last_reused_patch_generation=2)})
    lock = aged.write(f"skills/.locks/{hashlib.sha256(b'old').hexdigest()}.lock", "")
    workspace = aged.open()
    workspace.lock_timeout = 0.05
    proposal, before = propose_pass(workspace, workspace.snapshot()), aged.tree()
    with lock.open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        with pytest.raises(Refused, match=lock.name):
            apply(workspace, proposal)
    assert aged.tree() == before
    apply(workspace, proposal)
    assert (
        aged.usage()["old"].items()
        >= {"patch_generation": 3, "last_reused_patch_generation": 2, "state": "archived"}.items()
    )
    assert aged.usage()["fading"]["state"] == "stale"  # locks are no sign of the shorter thresholds


def test_an_older_hermes_gets_no_marker_of_a_newer_one(aged):
    aged.json("curator", "run", "--yes")
    assert not (aged.path / "skills/.locks").exists()


def test_a_name_in_a_prompt_a_script_and_another_profiles_job_each_hold_a_skill_back(home):
    names = ("daily-report", "sync-mail", "backup-db", "lent-out", "not-used")
    for name in names:
        home.skill(f"ops/{name}")
    home.usage({name: idle(200) for name in names})
    home.write("scripts/w.sh", "python $HERMES_HOME/skills/ops/backup-db/x.py")
    home.jobs({"prompt": "Run daily-report and send it"}, {"prompt": "/sync-mail"}, {"script": "w.sh"})
    home.write("profiles/w/cron/jobs.json", json.dumps([{"prompt": f"sh {home.path}/skills/ops/lent-out/run.sh"}]))
    assert [name for name, *_ in transitions(home)] == ["not-used"]


def test_a_rollback_skips_a_skill_that_has_been_moved_since(aged):
    aged.json("curator", "run", "--yes")
    (aged.path / "skills/.archive/old").rename(aged.path / "skills/old")
    assert "old is not moved back" in aged.json("curator", "rollback", "-y")["notes"][0]
    assert aged.usage()["fading"]["state"] == "active"
