"""What a file manager leaves behind is ignored, and any name that a person would give a file works."""

import json
import os
import re
from hashlib import sha256

import pytest

from tests.hosts import ClaudeCode, Folder, Hermes, OpenClaw
from tests.reading import HOSTS, DemoHome
from trimtab.core.history.recorder import record_versions

APPLE_DOUBLE = b"\x00\x05\x16\x07\x00\x02\x00\x00Mac OS X\xff"
ORDINARY = [
    "Screenshot 9.41.00\u202fAM.png",
    "会議\u3000メモ.md",
    "no\xa0break.md",
    "می\u200cخواهم.md",
    "\U0001fae9\uf8ff.md",
]


@pytest.fixture(params=[Hermes, OpenClaw, ClaudeCode, Folder])
def any_home(request, tmp_path):
    return request.param(tmp_path / "user")


def strew(top):
    for folder, _, files in list(os.walk(top)):
        for name in (".DS_Store", "Thumbs.db", "desktop.ini", "Icon\r", *(f"._{file}" for file in files)):
            with open(os.path.join(folder, name), "wb") as litter:
                litter.write(APPLE_DOUBLE)


@pytest.mark.parametrize("host", HOSTS)
def test_litter_in_every_folder_changes_no_report(tmp_path, host):
    home = DemoHome(tmp_path / "demo", host)
    home.run("skills lock")

    def reports():
        results = home.read_all(after="--json") | {"verify": home.run("skills verify --json")}
        return {name: (re.sub(r"\d+:\d+:[\d.]+", "", result.out), result.err) for name, result in results.items()}

    before = reports()
    strew(tmp_path / "demo")
    assert reports() == before


def test_litter_raises_no_alert_in_a_pinned_skill_and_is_not_merged(any_home):
    pinned, survivor, absorbed = (any_home.skill(name, f"About {name}.\n") for name in ("pinned", "a", "b"))
    any_home.json("curator", "pin", "pinned")
    merge = any_home.json("skills", "merge", "a", "b")["id"]
    for folder in (pinned, absorbed):
        strew(folder)
    assert any_home.json("status")["alerts"] == [] and any_home.json("history", "--by", "agent") == []
    any_home.json("apply", merge, "--yes")
    assert [file.name for file in survivor.rglob("*") if file.is_file() and file.read_bytes() == APPLE_DOUBLE] == []


def test_a_skill_is_deleted_with_its_litter_and_comes_back(any_home):
    strew(folder := any_home.skill("a"))
    any_home.json("skills", "delete", "a", "--yes")
    assert not folder.exists()
    any_home.undo()
    assert (folder / "SKILL.md").exists()


def test_litter_beside_a_staged_write_or_a_bundle_is_not_one(home):
    home.stage("aa", action="add", target="memory", content="Port is 7001.")
    home.write("skill-bundles/daily.yaml", "skills: [a]")
    strew(home.path)
    assert list(home.inbox()) == ["aa"] and home.json("status")["problems"] == []


def test_litter_that_an_earlier_release_recorded_or_locked_is_not_a_change(home):
    home.skill("a")
    home.json("curator", "pin", "a")
    home.json("skills", "lock")
    blob = sha256(APPLE_DOUBLE).hexdigest()
    look = {"at": home.later(0).clock().isoformat(), "files": {"skills/a/.DS_Store": [blob, 0o644, False, [1, 1, 1]]}}
    home.write("trimtab/versions.jsonl", f"{home.read('trimtab/versions.jsonl')}{json.dumps(look)}\n")
    manifest = json.loads(home.read("trimtab/skills.lock.json"))
    manifest["skills"]["a"]["files"][".DS_Store"] = blob
    home.write("trimtab/skills.lock.json", json.dumps(manifest))
    assert home.json("history", "--by", "agent") == [] and home.json("skills", "verify")["ok"]


def test_ordinary_names_are_recorded_locked_merged_and_deleted(any_home):
    survivor, absorbed = any_home.skill("a"), any_home.skill("b", "Other.\n")
    for name in ORDINARY:
        any_home.write(absorbed / "assets" / name, name)
    before = any_home.tree()
    any_home.json("skills", "lock")
    for name in ORDINARY:
        any_home.write(absorbed / "assets" / name, "Spoiled.")
    verified = json.loads(any_home.run("skills", "verify", "--json").out)
    assert verified["differences"][0]["files"] == sorted(f"assets/{name}" for name in ORDINARY)
    any_home.json("undo", any_home.json("history")[0]["id"], "--yes")
    assert any_home.tree() == before
    any_home.json("skills", "merge", "a", "b", "--yes")
    assert sorted(os.listdir(survivor / "assets")) == sorted(ORDINARY)
    any_home.json("skills", "delete", "a", "--yes")
    assert not survivor.exists()


def test_a_skill_in_a_folder_with_a_wide_space_can_be_archived_and_restored(home):
    folder = home.skill("仕事\u3000用/a")
    home.json("curator", "archive", "a")
    home.json("curator", "restore", "a")
    assert folder.is_dir()


def test_a_name_that_a_terminal_would_obey_stops_a_merge_but_not_the_lock(home):
    home.skill("a")
    home.write(home.skill("b") / "assets/\x1b[2J.txt", "One.")
    record_versions(home.open())
    home.json("skills", "lock")
    home.write("skills/b/assets/\x1b[2J.txt", "Two.")
    verified = home.run("skills", "verify")
    assert verified.code == 1 and "\\x1b[2J.txt" in verified.out
    assert "unprintable" in home.refuses("skills", "merge", "a", "b", "--yes")
