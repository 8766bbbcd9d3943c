"""When what is on disk is not what the agent reads, `status`, `homes` and their JSON say so, and why."""

import json
import os

import pytest

from tests.homes import run

CHECKED_IN = "../shop/.claude/settings.json"


def notes(home):
    return home.json("status")["memory"][0]


def says(home, words):
    """In `status`, and among what `homes` says needs the operator."""
    (listed,) = home.json("homes")
    assert listed["memory"] == home.json("status")["memory"]
    in_status = words in " ".join(home.run("status").out.split())
    return in_status and any(words in need["text"] for need in listed["attention"])


def assert_unloaded(home, why):
    assert not notes(home)["loaded"] and why in notes(home)["difference"] and says(home, why)
    assert why in " ".join(home.run("memory", "show").out.split())
    assert "room to spare" not in next(line for line in home.run("status").out.splitlines() if "MEMORY.md" in line)


def test_a_file_that_is_loaded_whole_has_no_difference(home):
    home.memory("Use tabs.")
    assert (notes(home)["loaded"], notes(home)["difference"], notes(home)["passed_over"]) == (True, None, [])
    assert home.json("homes")[0]["attention"] == []


def test_a_switched_off_file_is_said_to_be_so_and_its_size_alarms_nobody(home):
    home.memory(*(f"Host {n} is in rack {n}." for n in range(150)))
    assert "over-hard-cap" in [finding["rule"] for finding in home.findings("audit")]
    home.write("config.yaml", "memory: {memory_enabled: false}")
    assert_unloaded(home, "memory.memory_enabled is switched off in config.yaml")
    assert home.run("audit").code == 0
    assert [need["urgent"] for need in home.json("homes")[0]["attention"]] == [False]
    assert f"{notes(home)['percent']}%" not in home.run("homes").out


@pytest.mark.parametrize(
    ("config", "why"),
    [
        ("memory: {memory_enabled: }", "has no value"),
        ("memory: {memory_char_limit: '3000'}", "not a plain number"),
        ("memory: {nudge_interval: never}", "nudge_interval"),
        ("memory: on", "not a mapping"),
    ],
)
def test_a_setting_on_which_the_old_hermes_loads_no_memory_is_named(home, config, why):
    home.memory("Use tabs.")
    home.write("config.yaml", config)
    assert_unloaded(home, why)
    home.write("config.yaml", f"{config}\n_config_version: 44")
    assert notes(home)["loaded"]


def test_false_in_quotes_is_a_dead_setting_in_the_old_hermes_and_off_in_a_newer_one(home):
    home.memory("Use tabs.")
    home.write("config.yaml", config := "memory: {memory_enabled: 'False'}\n")
    assert notes(home)["loaded"] and says(home, "takes for true")
    home.write("config.yaml", f"{config}_config_version: 39")
    assert_unloaded(home, "switched off")


def test_one_file_that_hermes_cannot_decode_takes_the_other_with_it(home):
    home.memory("Use tabs.")
    home.write("memories/USER.md", b"caf\xe9")
    assert_unloaded(home, "USER.md is not valid UTF-8")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_a_file_that_the_agents_user_may_not_open_is_not_loaded(home):
    file = home.memory("Use tabs.")
    os.chown(home.write("memories/MEMORY.md.lock", ""), 10_000, 10_000)
    assert notes(home)["loaded"]
    file.chmod(0o600)
    assert_unloaded(home, "only user 0 may read it")


def test_entries_that_hermes_withholds_are_counted_by_the_filter_of_its_release(home):
    home.memory("Use tabs.", "Check with curl $STATUS_API_URL first.", "Deploy with curl -u $DEPLOY_TOKEN.")
    assert notes(home)["loaded"] and "keeps 2 entries" in notes(home)["difference"] and says(home, "keeps 2 entries")
    home.write("skills/.curator_ledger.jsonl", "")
    assert says(home, "keeps 1 entry")
    assert [found["line"] for found in home.findings("audit") if found["rule"] == "hidden-by-host"] == [5]


def test_a_bom_makes_a_difference_only_to_the_old_hermes(home):
    home.memory("\ufeffUse tabs.")
    assert "blocks its first entry" in notes(home)["difference"]
    home.write("config.yaml", "_config_version: 44")
    assert notes(home)["difference"] is None


@pytest.mark.parametrize(
    ("kind", "path"), [("home", "MEMORY.md"), ("home", "memories/Memory.md"), ("claw", "workspace/memory.md")]
)
def test_memory_in_the_wrong_place_or_letter_case_is_pointed_out(request, kind, path):
    home = request.getfixturevalue(kind)
    home.write(path, "Use tabs.")
    assert [other["path"] for other in notes(home)["passed_over"]] == [path] and says(home, f"does not read {path}")


def test_a_link_to_the_memory_is_not_a_misplaced_copy(home):
    (home.path / "MEMORY.md").symlink_to(home.memory("Use tabs."))
    assert notes(home)["passed_over"] == []


@pytest.mark.parametrize(("link", "why"), [(os.symlink, "symbolic link"), (os.link, "hard link")])
def test_openclaw_does_not_load_a_linked_file(claw, link, why):
    link(claw.write("../vault/notes.md", "- Use tabs.\n"), claw.path / claw.notes)
    assert_unloaded(claw, why)
    assert claw.json("homes")[0]["attention"][0]["urgent"]


def test_openclaw_loads_no_untrusted_file_and_none_with_injection_off(claw):
    claw.memory("Use tabs.")
    claw.config({"agents": {"defaults": {"contextInjection": "never"}}})
    assert_unloaded(claw, "contextInjection")
    claw.config({"agents": {"defaults": {"contextInjection": "continuation-skip"}}})
    assert notes(claw)["loaded"]
    claw.agent_wrote(origin="untrusted")
    assert_unloaded(claw, "untrusted")


def test_no_entry_gives_way_to_its_copy_in_a_file_that_is_not_loaded(claw):
    for file in (claw.notes, "workspace/USER.md"):
        claw.write(file, "- The staging port is 7001.\n")
    (removed,) = (item["target"] for item in claw.json("memory", "trim")["items"] if item["verdict"] == "REMOVE")
    os.link(claw.path / ("workspace/USER.md" if removed == "memory" else claw.notes), claw.user / "kept.md")
    assert [item["verdict"] for item in claw.json("memory", "trim")["items"] if item["target"] == removed] == ["KEEP"]


def test_claude_codes_memory_follows_a_checked_in_setting_and_what_is_left_behind_is_named(claude):
    claude.memory("An old note.")
    claude.write("../far/MEMORY.md", "- Use tabs.\n")
    claude.write(CHECKED_IN, json.dumps({"autoMemoryDirectory": "~/far"}))
    assert claude.entries() == ["Use tabs."] and notes(claude)["path"] == str(claude.user / "far/MEMORY.md")
    assert notes(claude)["passed_over"][0]["path"] == claude.notes and says(claude, "autoMemoryDirectory")


def test_a_repository_that_claude_code_has_never_worked_in_does_not_choose_the_folder(claude):
    claude.write("../far/MEMORY.md", "- Use tabs.\n")
    claude.write("../cloned/.claude/settings.json", json.dumps({"autoMemoryDirectory": "~/far"}))
    assert claude.json("--profile", str(claude.user / "cloned"), "memory", "show")[0]["texts"] == []


def test_a_relative_memory_folder_is_a_dead_setting(claude):
    claude.write("settings.json", json.dumps({"autoMemoryDirectory": "notes"}))
    assert notes(claude)["path"] == claude.notes and says(claude, "Claude Code ignores it")


def test_an_open_home_says_when_its_memory_has_been_sent_elsewhere(claude):
    workspace = claude.open()
    claude.write(CHECKED_IN, json.dumps({"autoMemoryDirectory": "~/far"}))
    assert "Open the home again" in workspace.snapshot().memory[0].difference


@pytest.mark.parametrize(
    ("settings", "why"),
    [
        ({"autoMemoryEnabled": False}, "autoMemoryEnabled"),
        ({"env": {"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1"}}, "CLAUDE_CODE_DISABLE_AUTO_MEMORY"),
        ({"env": {"CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1"}}, "CLAUDE_CODE_DISABLE_CLAUDE_MDS"),
    ],
)
def test_claude_codes_memory_can_be_switched_off_and_is_then_not_over_its_cap(claude, settings, why):
    claude.memory(*(f"Fact {n}" for n in range(250)))
    assert "never sees lines" in notes(claude)["difference"]
    claude.write("settings.json", json.dumps(settings))
    assert_unloaded(claude, why)
    assert claude.run("audit").code == 0 and not says(claude, "never sees")


def test_claude_codes_variable_can_force_memory_on(claude):
    claude.write("settings.json", '{"autoMemoryEnabled": false, "env": {"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "0"}}')
    assert notes(claude)["loaded"]


def test_a_variable_names_claude_codes_project_only_beside_the_one_for_its_folder(claude, monkeypatch):
    claude.memory("By the slug.")
    claude.write("projects/work/memory/MEMORY.md", "- By the name.\n")
    monkeypatch.chdir(claude.code)
    monkeypatch.setenv("CLAUDE_CODE_PROJECT_DIR_NAME", "work")
    assert claude.entries() == ["By the slug."]
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(claude.path))
    assert "By the name." in run("--host", "claude-code", "memory", "show").out
