"""Skills that other agents read too, or that an installer or an account keeps."""

import json
from pathlib import Path

import pytest

from tests.homes import run
from trimtab.core.curator.passes import due, idleness
from trimtab.core.hosts.claude_code.tool_hook import ClaudeCodeHook


@pytest.fixture(params=["skills", "../shop/.claude/skills"])
def unused(request, claude):
    """Claude Code has talked for 100 days without using its one skill."""
    claude.skill("tidy", root=request.param)
    claude.write("settings.json", '{"cleanupPeriodDays": 999}')
    claude.json("curator", "adopt", "tidy", "--yes")
    claude.talked("first", "Hello")
    claude.talked("last", "Hello", days=-100)
    return claude


def test_a_claim_of_disuse_in_a_common_folder_says_whose_use_is_not_counted(unused):
    snapshot = unused.later(101).snapshot()
    ((skill, _),) = due(snapshot)
    assert "Not used" in (reason := idleness(skill, snapshot.taken)) and "Cursor and OpenCode" in reason
    assert "Cursor" in unused.skills()["tidy"]["usage_caveat"] and "Cursor" in unused.run("skills", "show", "tidy").out


@pytest.mark.parametrize(("folder", "agent"), [(".cursor", "Cursor"), (".config/opencode", "OpenCode")])
def test_it_does_not_age_once_another_of_its_readers_is_installed(unused, folder, agent):
    (unused.user / ".codex").mkdir()
    assert due(unused.later(101).snapshot())
    (unused.user / folder).mkdir(parents=True)
    (skill,) = unused.later(101).snapshot().skills
    assert skill.ageing.next is None and agent in skill.ageing.exempt


def test_only_the_skills_in_a_common_folder_carry_the_caveat(home):
    common = Path.home() / ".agents/skills"
    home.skill("own")
    home.skill("external", root=common)
    (home.path / "skills/linked").symlink_to(home.skill("linked", root=Path.home() / "shop/.agents/skills"))
    home.write("config.yaml", "skills: {external_dirs: [~/.agents/skills]}")
    home.usage({"own": {"use_count": 1}})
    caveats = {path: "Codex" in (skill["usage_caveat"] or "") for path, skill in home.skills().items()}
    assert caveats == {"own": False, "external": True, "linked": True}
    assert "the folder of 2 skills" in home.run("skills", "list").err


@pytest.mark.parametrize("opened", [".agents", ".agents/skills"])
def test_what_the_installer_keeps_is_read_only_and_what_an_agent_links_to_is_shared(home, opened):
    user = Path.home()
    folders = {name: home.skill(name, root=user / ".agents/skills") for name in ("installed", "linked", "own")}
    home.write(user / ".agents/.skill-lock.json", json.dumps({"version": 3, "skills": {"installed": {}}}))
    (user / ".codex/skills").mkdir(parents=True)
    (user / ".codex/skills/linked").symlink_to(folders["linked"])
    listed = json.loads(run("--host", "folder", "--home", str(user / opened), "skills", "list", "--json").out)
    assert {skill["name"]: skill["protected"] for skill in listed} == {
        "installed": "installed from elsewhere, so read-only",
        "linked": "shared with Codex",
        "own": None,
    }


def test_the_skills_of_claude_codes_account_load_and_are_read_only(claude):
    claude.skill("synced/pdf")
    (skill,) = claude.skills().values()
    assert skill["name"] == "pdf" and skill["index_cost"] and claude.json("status")["problems"] == []
    assert "read-only" in claude.refuses("curator", "archive", "pdf")


@pytest.mark.parametrize("path", ["skills/synced", "../shop/.claude/skills/Synced"])
def test_synced_cannot_name_a_skill(claude, path):
    claude.write(f"{path}/SKILL.md", "Text.")
    assert claude.skills() == {} and "keeps for itself" in claude.json("status")["problems"][0]["message"]


def test_cursor_running_claude_codes_hook_is_not_claude_codes_activity(claude):
    call, hook = {"hook_event_name": "Stop", "session_id": "s"}, ClaudeCodeHook(claude.path, b"{}")
    assert hook.signal(json.dumps(call).encode())
    assert hook.signal(json.dumps(call | {"cursor_version": "3.1"}).encode()) is None
