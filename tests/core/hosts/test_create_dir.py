"""`skills.create_dir`: a second folder of the agent's own skills, in the home or outside it."""

import hashlib
import json
import os
import shutil

import pytest

from tests.homes import Home, idle
from trimtab.core.hook.scripts import script_refusal
from trimtab.core.hosts.hermes.tool_hook import HermesHook

SKILL = "---\nname: fresh\ndescription: Is new.\n---\nStep one.\n"


@pytest.fixture(params=["learned", "~/team/skills"])
def folder(request, home):
    home.write("config.yaml", f"_config_version: 44\nskills:\n  create_dir: {request.param}\n")
    (folder := home.path / os.path.expanduser(request.param)).mkdir(parents=True)
    home.skill("ops/tidy", description="Tidies logs.", root=folder)
    home.usage({"tidy": idle(200)})
    return folder


def test_its_skills_are_listed_with_their_records_and_neither_age_nor_need_repair(home, folder):
    (skill,) = home.skills().values()
    assert (skill["root"], skill["origin"], skill["usage"]["uses"]) == (str(folder), "agent", 2) and skill["index_cost"]
    assert home.json("curator", "repair")["items"] == home.json("curator", "run")["items"] == []


def test_a_new_skill_goes_there(home, folder):
    home.stage("aa", action="create", name="fresh", category="ops", content=SKILL)
    change = home.json("apply", "aa", "--yes")
    assert (folder / "ops/fresh/SKILL.md").read_text() == SKILL and "until it restarts" in str(change["notes"])
    home.undo()
    assert os.listdir(folder / "ops") == ["tidy"]


def test_a_write_there_takes_the_skills_lock(home, folder):
    home.stage("aa", action="write_file", name="tidy", file_path="references/a.md", file_content="A note.")
    home.json("apply", "aa", "--yes")
    assert (folder / "ops/tidy/references/a.md").read_text() == "A note."
    assert (home.path / f"skills/.locks/{hashlib.sha256(b'tidy').hexdigest()}.lock").exists()


def test_its_skills_are_archived_there_and_restored_there(home, folder):
    home.json("curator", "archive", "tidy")
    assert (folder / ".archive/tidy").is_dir() and home.usage()["tidy"]["state"] == "archived"
    home.json("curator", "restore", "tidy")
    assert (folder / "ops/tidy").is_dir() and home.usage()["tidy"]["state"] == "active"


def test_a_skill_there_can_be_merged_into_one_in_the_usual_folder(home, folder):
    home.skill("clean", "Delete old files.\n", description="Cleans logs.")
    home.json("skills", "merge", "clean", "tidy", "--yes")
    assert "Do the thing." in home.read("skills/clean/SKILL.md") and not (folder / "ops/tidy").exists()
    home.undo()
    assert (folder / "ops/tidy/SKILL.md").exists()


def test_the_agents_edit_there_is_in_the_history_and_can_be_undone(home, folder):
    before = (folder / "ops/tidy/SKILL.md").read_text()
    home.json("history")
    home.skill("ops/tidy", "Do something else.\n", description="Tidies logs.", root=folder)
    (event,) = home.json("history")
    home.json("undo", event["id"], "--yes")
    assert (folder / "ops/tidy/SKILL.md").read_text() == before


def test_of_two_skills_at_one_path_the_one_that_is_named_changes(home, folder):
    home.skill("ops/tidy", description="Wins.")
    first, second = sorted(home.json("skills", "list"), key=lambda skill: skill["root"] == str(folder))
    assert first["index_cost"] and not second["index_cost"] and second["remarks"][0]["label"] == "shadowed"
    home.json("curator", "archive", str(folder / "ops/tidy"))
    assert (folder / ".archive/tidy").is_dir() and (home.path / "skills/ops/tidy").is_dir()
    assert home.usage()["tidy"]["state"] == "active"


def test_another_profile_with_the_same_folder_shares_its_skills(home, folder):
    home.write("profiles/work/config.yaml", f"skills: {{create_dir: {folder}}}")
    assert home.skills()["ops/tidy"]["shared"]


@pytest.mark.parametrize(
    ("setting", "place"), [("skills", "fresh"), ("skills/new", "new/fresh"), ("/not/here", "fresh")]
)
def test_a_folder_that_is_inside_the_usual_one_or_not_on_this_machine_is_no_second_root(home, setting, place):
    home.write("config.yaml", f"skills: {{create_dir: {setting}}}")
    home.stage("aa", action="create", name="fresh", content=SKILL)
    home.json("apply", "aa", "--yes")
    assert [(skill["root"], skill["path"]) for skill in home.json("skills", "list")] == [
        (str(home.path / "skills"), place)
    ]


def test_a_copy_of_a_home_uses_its_own_copy_of_the_folder(home, tmp_path):
    home.skill("tidy", root="learned")
    home.write("config.yaml", f"skills: {{create_dir: {home.path / 'learned'}}}")
    copy = Home(shutil.copytree(home.path, tmp_path / "copy"))
    assert copy.skills()["tidy"]["root"] == str(copy.path / "learned")


def test_the_script_policy_covers_it(home, folder):
    home.write("trimtab/config.yaml", "policies: {sandbox_scripts: true}\n")
    call = {"tool_name": "terminal", "tool_input": {"command": f"bash {folder}/ops/tidy/scripts/go.sh"}}
    assert "tidy" in script_refusal(HermesHook(home.path), json.dumps(call).encode(), read_only=True)


def test_a_secret_is_not_erased_while_a_skill_there_has_it(home, folder):
    home.write(folder / "ops/tidy/notes.md", "password: Tall-Heron-42")
    home.memory("Use tabs.", "Router password: Tall-Heron-42")
    assert "notes.md" in home.refuses("history", "forget", home.json("memory", "trim", "--yes")["id"], "--yes")


def test_a_fault_in_the_config_is_not_taken_for_the_loss_of_its_skills(home, folder):
    config = home.read("config.yaml")
    for text in (config, f"{config}x: [", config):
        home.write("config.yaml", text)
        assert home.json("history") == []
