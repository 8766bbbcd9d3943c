"""Trimtab's lifecycle against `hermes curator`."""

import json
import random
import re
import shutil
from datetime import UTC, datetime, timedelta, timezone

import pytest

from tests.homes import Home, idle

MARGIN = 0.01  # days: long enough for both runs to fall on the same side of a threshold


def generate(home, seed):
    """Returns the names of the skills that a job reaches in a way that only Trimtab sees."""
    rng, now = random.Random(seed), datetime.now(UTC)
    stale, archive = [(30, 90), (14, 30), (45, 20), (30, 30)][seed % 4]
    settings = {"stale_after_days": stale, "archive_after_days": archive} if seed % 4 else {}
    home.write("config.yaml", f"curator: {json.dumps(settings | {'prune_builtins': seed % 3 > 0})}\n")

    def moment():
        days = rng.choice([-2, 1, 400, *(limit + side for limit in (stale, archive) for side in (-MARGIN, MARGIN, 5))])
        at = now - timedelta(days)
        spellings = [
            at.isoformat(),
            at.replace(tzinfo=None).isoformat(),
            at.astimezone(timezone(timedelta(hours=9))).isoformat(),
            f"{at:%Y-%m-%dT%H:%M:%SZ}",
        ]
        return rng.choice([*spellings, *spellings, "last week", None])

    records, bundled, hub, jobs, held = {}, [], {}, [], set()
    for name in ["plan", *(f"skill-{n}" for n in range(70))]:
        path = rng.choice(["", "ops/", "ops/deep/"]) + (name if rng.random() < 0.9 else f"folder-of-{name}")
        home.skill(path, name=name)
        origin = rng.choice(["agent"] * 6 + ["manual", "bundled", "bundled", "hub"])
        bundled += [name] * (origin == "bundled")
        hub |= {name: {"install_path": path}} if origin == "hub" else {}
        fields = {
            "created_at": moment(),
            "use_count": rng.choice([0, 0, 3, "2", None]),
            "state": rng.choice(["active", "active", "stale", "stale", "archived"]),
            "pinned": rng.random() < 0.1,
            rng.choice(["last_used_at", "last_viewed_at", "last_patched_at"]): moment(),
            rng.choice(["last_used_at", "x_unknown", "x_unknown"]): moment(),
        }
        marker = rng.choice([{"created_by": "agent"}, {"agent_created": True}]) if origin == "agent" else {}
        if rng.random() < 0.9:
            records[name] = marker | {field: value for field, value in fields.items() if rng.random() < 0.85}
        if (chance := rng.random()) < 0.1:
            jobs.append(rng.choice([{"skills": [name]}, {"skill": name, "enabled": False}, {"skills": [f"/{name}"]}]))
        elif chance < 0.17:
            jobs.append(
                rng.choice([{"skills": [f"{home.path}/skills/{path}"]}, {"workdir": f"{home.path}/skills/{path}"}])
            )
            held.add(name)
        elif chance < 0.25:
            home.skill(f".archive/{path.rpartition('/')[2]}", "An older copy.\n", name=name)
    home.usage(records)
    home.jobs(*jobs)
    home.write("skills/.bundled_manifest", "".join(f"{name}:0\n" for name in bundled))
    home.write("skills/.hub/lock.json", json.dumps({"version": 1, "installed": hub}))
    return held


def outcome(home):
    """For each name: its folders, its record but for the times that a run writes, and whether it is suppressed."""
    listed = home.path / "skills/.curator_suppressed"
    suppressed, records, folders = listed.read_text().split() if listed.exists() else [], home.usage(), {}
    for file in sorted((home.path / "skills").rglob("SKILL.md")):
        folder = re.sub(r"-\d{14}$", "-TIME", str(file.parent.relative_to(home.path)))
        folders.setdefault(re.search("name: (.*)", file.read_text())[1], []).append(folder)

    def record(name):
        found = records.get(name)
        return found and (
            found.get("state", "active"),
            bool(found.get("archived_at")),
            bool(found.get("pinned")),
            found.get("x_unknown"),
        )

    return {name: (folders[name], record(name), name in suppressed) for name in folders}


@pytest.mark.parametrize("seed", range(8))
def test_a_pass_leaves_the_states_and_folders_that_hermes_does(home, hermes_on, tmp_path, seed):
    held = generate(home, seed)
    theirs = Home(shutil.copytree(home.path, tmp_path / "theirs"))
    before, forecast = (
        outcome(home),
        {skill["name"]: skill for skill in home.skills().values() if skill["state"] != "archived"},
    )
    proposed = home.json("curator", "run", "--yes")["items"]
    hermes_on(theirs).curator("run")
    ours, wanted = outcome(home), outcome(theirs)
    assert len(proposed) >= 5
    assert {name: ours[name] for name in ours.keys() - held} == {name: wanted[name] for name in wanted.keys() - held}
    for name in (name for name in held if before[name][1]):
        assert ours[name] == before[name]
        coming = forecast[name]["host_next"]
        warned = coming is not None and coming["at"] <= datetime.now(UTC).isoformat()
        assert warned == (wanted[name] != before[name])


def test_hermes_restores_what_we_archived(home, hermes_on):
    home.skill("ops/a")
    home.skill("ops/b")
    home.write("skills/.bundled_manifest", "b:0\n")
    home.usage({"a": idle(200), "b": idle(200, created_by=None)})
    hermes = hermes_on(home)
    home.json("curator", "run", "--yes")
    assert hermes.curator("list-archived").split() == ["a", "b"]
    for name in "ab":
        hermes.curator("restore", name)
    assert {path: skill["state"] for path, skill in home.skills().items()} == {"a": "active", "b": "active"}
    assert home.json("curator", "status")["mismatches"] == [] and not home.read("skills/.curator_suppressed").strip()


def test_we_restore_what_hermes_archived_to_its_category_and_its_next_run_leaves_it(home, hermes_on):
    home.skill("ops/a")
    home.skill("media/deep/folder", name="b")
    home.skill(".archive/a", "An older copy.\n")
    home.usage({"a": idle(200), "b": idle(200, use_count=0)})
    hermes, before = hermes_on(home), home.read("skills/ops/a/SKILL.md")
    hermes.curator("run")
    assert all(skill["state"] == "archived" for skill in home.skills().values())
    home.json("curator", "restore", "a", "b")
    hermes.curator("run")
    assert {path: skill["state"] for path, skill in home.skills().items()} == {
        "ops/a": "active",
        "media/deep/folder": "active",
        ".archive/a": "archived",
    }
    assert home.read("skills/ops/a/SKILL.md") == before


def test_hermes_heeds_our_pause_our_stamp_and_our_pin(home, hermes_on):
    home.skill("a")
    home.usage({"a": idle(200)})
    home.write("skills/.curator_state", '{"last_run_at": "2020-01-01T00:00:00+00:00"}')
    hermes, would_run = hermes_on(home), "from agent.curator import should_run_now; answer(should_run_now())"
    assert hermes.ask(would_run)
    home.json("curator", "pause", "--keep-proposing")
    assert not hermes.ask(would_run)
    home.json("curator", "resume")
    home.json("curator", "pin", "a")
    home.json("curator", "run", "--yes")
    assert not hermes.ask(would_run) and "Trimtab: no changes" in hermes.curator("status")
    hermes.curator("run")
    assert home.skills()["a"]["state"] == "active"


def test_hermes_loads_a_skill_that_we_created_and_a_job_that_we_rewrote(home, hermes_on):
    home.skill("old")
    hermes = hermes_on(home)
    hermes.ask("from cron.jobs import create_job; create_job('Go.', '0 7 * * *', skills=['old']); answer(0)")
    home.json("skills", "create", "ops/new", "--description", "Does it: twice.", "--body", "Do it.", "--yes")
    home.json("skills", "merge", "new", "old", "--yes")
    loaded = hermes.ask("""
        from cron.jobs import list_jobs
        from tools.skills_tool import skill_view
        answer([json.loads(skill_view(name))["content"] for job in list_jobs() for name in job["skills"]])""")
    assert len(loaded) == 1 and "Do it." in loaded[0] and "Do the thing." in loaded[0]
