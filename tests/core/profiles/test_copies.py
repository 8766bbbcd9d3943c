import json
import os

import pytest

from tests.profiles import beside, own_tree
from trimtab.core.profiles.batch import approve_each, prepare
from trimtab.core.profiles.siblings import read_profiles
from trimtab.core.profiles.skill_requests import skill_copying
from trimtab.core.profiles.skills import SkillCopy

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


@pytest.fixture
def work(home):
    return beside(home, "work")[0]


def copy(home, *arguments):
    """What became of each profile."""
    result = home.run("homes", "copy", *arguments, "--all", "--yes", "--json")
    found = {one["profile"]: one["error"] or one["status"] for one in json.loads(result.out)["profiles"]}
    assert result.code == any(status not in ("applied", "unchanged") for status in found.values())
    return found


def folder(home, path):
    return {name: found for name, found in home.tree().items() if name.startswith(f"skills/{path}/")}


def test_the_whole_folder_arrives_and_undo_takes_it_away(home, work):
    source = home.skill("ops/deploy")
    (source / "SKILL.md").chmod(0o600)
    home.write("skills/ops/deploy/scripts/run.sh", "echo hi\r\n").chmod(0o755)
    home.write("skills/ops/deploy/assets/logo.png", b"\x89PNG\0\xff")
    home.write("skills/ops/deploy/references/empty.md", "")
    os.symlink("scripts/run.sh", source / "run")
    ours, theirs = own_tree(home), work.tree()
    assert copy(home, "deploy") == {"work": "applied"}
    assert folder(work, "ops/deploy") == folder(home, "ops/deploy") and own_tree(home) == ours
    assert home.json("history", "--by", "trimtab") == [] and copy(home, "deploy") == {"work": "unchanged"}
    work.undo()
    assert work.tree() == theirs


def test_a_copy_that_differs_is_replaced_where_it_is_and_undo_brings_it_back(home, work):
    home.skill("ops/deploy", "New.\n"), work.skill("deploy", "Old.\n"), work.skill("deploy/inner")
    home.write("skills/ops/deploy/notes.txt", "Text.\n")
    work.write("skills/deploy/notes.txt", b"\xff")
    work.write("skills/deploy/references/deep/old.md", "Only here.\n")
    before = folder(work, "deploy")
    shown = home.run("homes", "copy", "deploy", "--all", "--dry-run").out
    assert "- Old." in shown and "+ New." in shown and "deletes 1 file" in shown
    assert copy(home, "deploy") == {"work": "applied"}
    assert set(work.skills()) == {"deploy", "deploy/inner"}
    assert not home.json("homes", "compare", "deploy")["skills"][0]["differs"]
    work.undo()
    assert folder(work, "deploy") == before


def test_a_skill_that_is_not_the_operators_is_never_replaced(home, work):
    hub, linked = beside(home, "hub", "linked")
    home.skill("deploy", "New.\n"), work.skill("deploy"), hub.skill("deploy")
    work.write("skills/.bundled_manifest", "deploy:abc\n")
    hub.write("skills/.hub/lock.json", json.dumps({"installed": {"deploy": {"install_path": "deploy"}}}))
    os.symlink(home.skill("deploy", root="elsewhere"), linked.path / "skills/deploy")
    found = copy(home, "deploy")
    assert "bundled" in found["work"] and "hub" in found["hub"] and "link" in found["linked"]
    assert "New." not in home.read("elsewhere/deploy/SKILL.md")


def test_a_pinned_copy_is_replaced_with_a_warning_and_stays_pinned(home, work):
    home.skill("deploy", "New.\n"), work.skill("deploy")
    work.usage({"deploy": {"pinned": True}})
    assert "is pinned" in home.run("homes", "copy", "deploy", "--all", "--yes").out
    assert "New." in work.read("skills/deploy/SKILL.md") and work.skills()["deploy"]["pinned"]


def test_an_archived_copy_or_two_namesakes_stop_only_their_own_profile(home, work):
    twins, fresh = beside(home, "twins", "fresh")
    home.skill("deploy"), work.skill(".archive/deploy"), twins.skill("a/deploy"), twins.skill("b/deploy")
    found = copy(home, "deploy")
    assert "archive" in found["work"] and "2 skills called deploy" in found["twins"] and found["fresh"] == "applied"
    assert list(fresh.skills()) == ["deploy"]


def test_one_skill_that_cannot_be_copied_does_not_hold_up_the_others(home, work):
    home.skill("good"), home.skill("bad", description="")
    result = home.run("homes", "copy", "good", "bad", "--all", "--yes")
    assert result.code == 1 and "Skipped" in result.out and list(work.skills()) == ["good"]


def test_a_link_that_leaves_the_folder_is_not_copied(home, work):
    os.symlink("../../.env", home.skill("deploy") / "env")
    assert "outside its folder" in home.refuses("homes", "copy", "deploy", "--all", "--yes")


def test_nor_is_one_that_leaves_it_through_another_link(home, work):
    os.symlink(".", (folder := home.skill("deploy")) / "a")
    os.symlink("a/a/../../.env", folder / "b")
    assert "outside its folder" in home.refuses("homes", "copy", "deploy", "--all", "--yes")


def test_a_secret_in_a_file_that_is_not_utf8_is_not_copied_even_with_an_override(home, work):
    home.skill("deploy")
    home.write("skills/deploy/settings.ini", "# café\npassword = Quartz-Lantern-77\n".encode("latin-1"))
    assert "holds a secret" in home.refuses("homes", "copy", "deploy", "--all", "--yes", "--override", "Fine.")


def test_a_link_is_never_written_through(home, work):
    home.skill("deploy"), home.write("skills/deploy/notes.md", "New.\n")
    os.symlink(work.write("kept.md", "Kept.\n"), work.skill("deploy") / "notes.md")
    assert "link" in copy(home, "deploy")["work"] and work.read("kept.md") == "Kept.\n"


@pytest.mark.parametrize(("ours", "theirs"), [("notes", "notes/a.md"), ("notes/a.md", "notes"), ("a.md", "A.md")])
def test_files_that_are_in_each_others_way_change_nothing(home, work, ours, theirs):
    home.skill("deploy"), work.skill("deploy")
    home.write(f"skills/deploy/{ours}", "Ours.\n"), work.write(f"skills/deploy/{theirs}", "Theirs.\n")
    before = work.tree()
    assert copy(home, "deploy")["work"] != "applied" and work.tree() == before


@pytest.mark.parametrize("what", [("deploy",), ("--entry", "The token")])
def test_a_secret_is_not_spread_without_an_override_and_is_never_shown(home, work, what):
    home.skill("deploy", f"Use {TOKEN}\n"), home.memory(f"The token is {TOKEN}")
    before, result = work.tree(), home.run("homes", "copy", *what, "--all", "--yes")
    assert result.code == 1 and work.tree() == before
    assert "--override" in result.err and TOKEN not in result.out + result.err
    assert copy(home, *what, "--override", "It is revoked.") == {"work": "applied"}
    assert TOKEN not in work.read("trimtab/journal.jsonl")


def test_a_profile_that_changes_after_the_preview_fails_alone(home, work):
    (shop,) = beside(home, "shop")
    home.skill("deploy", "New.\n"), shop.skill("deploy", "Old.\n")
    workspace = home.open()
    profiles = read_profiles(workspace, snapshot := workspace.snapshot())
    shares = prepare(skill_copying([SkillCopy("default", snapshot.skills[0], snapshot)], profiles[1:]))
    shop.skill("deploy", "The agent's.\n"), home.skill("deploy", "Not shown.\n")
    failed, applied = approve_each(shares)
    assert "Outdated" in failed.error and "agent's" in shop.read("skills/deploy/SKILL.md")
    assert applied.outcome and "New." in work.read("skills/deploy/SKILL.md")


def test_a_profile_that_cannot_be_opened_is_named(home, work):
    beside(home, "shop")[0].write("trimtab/format", "99\n")
    home.skill("deploy")
    found = copy(home, "deploy")
    assert "cannot be opened" in found["shop"] and found["work"] == "applied"


def test_an_entry_goes_into_the_same_file_in_that_files_style(home, work):
    home.memory("Prefers short answers.", file="USER.md")
    work.write("memories/USER.md", "Two\r\nlines.")
    assert copy(home, "--entry", "short") == {"work": "applied"}
    assert work.read("memories/USER.md") == "Two\r\nlines.\r\n§\r\nPrefers short answers."


def test_a_similar_entry_stays_unless_the_operator_says_otherwise(home, work):
    home.memory("Staging uses port 7001."), work.memory("Staging uses port 7002.")
    copy(home, "--entry", "Staging")
    assert work.entries() == ["Staging uses port 7002.", "Staging uses port 7001."]
    work.undo()
    copy(home, "--entry", "Staging", "--replace-similar")
    assert work.entries() == ["Staging uses port 7001."]


def test_a_full_file_takes_an_entry_only_with_a_trim_that_makes_room(home, work):
    home.memory("Staging uses port 7001.")
    work.memory("Always use tabs in the Makefiles.", "always use tabs in the Makefiles"), work.limit(75)
    assert "over its cap" in copy(home, "--entry", "Staging")["work"]
    assert copy(home, "--entry", "Staging", "--make-room") == {"work": "applied"} and len(work.entries()) == 2


def test_a_pointer_to_a_profiles_own_notes_is_not_copied(home, work):
    home.memory("Notes are listed in $HERMES_HOME/memory-bank/INDEX.md")
    assert "only default has" in home.refuses("homes", "copy", "--entry", "Notes", "--all", "--yes")


def test_one_edit_reaches_exactly_the_profiles_that_have_the_same_entry(home, work):
    (shop,) = beside(home, "shop")
    home.memory("Staging uses port 7001."), work.memory("Use tabs.", "Staging uses port 7001.")
    shop.memory("Staging uses port 7005.")
    home.json("homes", "replace", "7001", "Staging uses port 7002.", "--yes")
    assert work.entries() == ["Use tabs.", "Staging uses port 7002."] and shop.entries() == ["Staging uses port 7005."]
    work.undo()
    assert "7001" in work.entries()[1] and home.entries() == ["Staging uses port 7002."]


def test_one_patch_reaches_the_copies_with_the_same_text_and_keeps_their_line_ends(home, work):
    (shop,) = beside(home, "shop")
    home.skill("deploy"), work.skill("deploy"), shop.skill("deploy", "Do the thing. Twice.\n")
    work.write("skills/deploy/SKILL.md", work.read("skills/deploy/SKILL.md").replace("\n", "\r\n"))
    found = home.json("homes", "patch", "deploy", "--old", "Do the", "--new", "Skip the", "--yes")
    assert [one["profile"] for one in found["profiles"]] == ["default", "work"]
    assert work.read("skills/deploy/SKILL.md").endswith("Skip the thing.\r\n")


def test_a_folder_that_several_profiles_read_is_written_once(claude):
    claude.project("blog"), claude.project("wiki")
    claude.skill("deploy")
    found = claude.json("--profile", "shop", "homes", "patch", "deploy", "--old", "Do the", "--new", "Skip", "--yes")
    assert [one["status"] for one in found["profiles"]] == ["applied", "unchanged", "unchanged"]


def test_a_copy_into_a_folder_that_every_project_reads_says_so(claude):
    claude.project("blog")
    claude.skill("deploy", root="../shop/.claude/skills")
    assert "other profiles read too" in claude.run("--profile", "shop", "homes", "copy", "deploy", "--all").out


def test_an_openclaw_agent_gets_a_skill_and_an_entry_in_its_own_workspace(claw):
    claw.config({"agents": {"list": [{"id": "main", "default": True}, {"id": "work", "workspace": "~/work"}]}})
    claw.write("../work/MEMORY.md", "# Memory\n\n- Use spaces in YAML.\n")
    claw.skill("deploy"), claw.memory("The bins go out on Monday.")
    assert copy(claw, "deploy") == copy(claw, "--entry", "bins") == {"work": "applied"}
    found = claw.json("homes", "compare")
    assert found["skills"][0]["profiles"] == found["entries"][0]["profiles"] == ["main", "work"]
    assert claw.read("../work/skills/deploy/SKILL.md") == claw.read("workspace/skills/deploy/SKILL.md")
