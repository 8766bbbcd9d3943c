import json
import os
import shutil

import pytest

from tests.homes import run
from tests.hosts import ClaudeCode, Folder, Hermes, OpenClaw
from tests.tui.driver import dashboard


@pytest.fixture
def machine(tmp_path):
    hermes, claw, claude = (kind(tmp_path / "user") for kind in (Hermes, OpenClaw, ClaudeCode))
    hermes.memory("Use tabs.")
    hermes.write("profiles/work/memories/MEMORY.md", "x" * 1900)
    claw.memory(
        "Keep the bins out of the drive.", "The router is offline from 2024-03-02 to 2024-03-04; no calls then."
    )
    claude.memory(*(f"Fact {n}" for n in range(250)))
    return hermes, claw, claude


def listed():
    result = run("homes", "--json")
    assert result.code == 0
    return json.loads(result.out)


def test_every_home_is_listed_worst_first_and_none_is_written_to(machine):
    before = sorted(machine[0].user.rglob("*"))
    found = listed()
    assert [(one["host"], one["profile"]) for one in found[:2]] == [("claude-code", "shop"), ("hermes", "work")]
    assert len(found) == 4 and "never sees" in found[0]["attention"][0]["text"]
    assert sorted(machine[0].user.rglob("*")) == before
    for one in found:
        assert json.loads(run(*one["options"], "status", "--json").out)["memory"] == one["memory"]


def test_what_cannot_be_read_is_named_and_the_other_homes_still_open(machine):
    hermes, claw, claude = machine
    claw.config("{broken")
    claude.write("settings.json", "{broken")
    hermes.write("profiles/work/trimtab/format", "99\n")
    causes = {one["profile"]: " ".join(f"{p['path']}: {p['message']}" for p in one["problems"]) for one in listed()}
    assert "openclaw.json: not valid JSON5" in causes["main"] and "settings.json: not valid JSON" in causes["shop"]
    assert "newer Trimtab" in causes["work"] and causes["default"] == ""
    assert hermes.json("status")["problems"] == []


def test_a_skill_linked_into_several_homes_is_marked_shared_in_each_and_stays(machine):
    hermes, claw, claude = machine
    repository = Folder(hermes.user)
    (claude.path / "skills").mkdir()
    for owner, name in ((hermes, "from-hermes"), (claw, "from-claw"), (repository, "from-repo")):
        os.symlink(owner.skill(name), claude.path / "skills" / name)
        owner.skill(f"{name}-alone")
        assert {one["name"] for one in owner.json("skills", "list") if one["shared"]} == {name}
        assert "shared with claude-code · shop" in owner.refuses("curator", "archive", name)
    assert next(one for one in listed() if one["host"] == "claude-code")["shared"] == ["from-claw", "from-hermes"]


def test_with_no_options_the_first_host_that_has_a_home_opens(tmp_path):
    assert all(place in run("status").err for place in (".hermes", ".openclaw", ".claude", "--demo"))
    for kind in (ClaudeCode, OpenClaw, Hermes):
        kind(tmp_path / "user")
        assert json.loads(run("status", "--json").out)["host"] == kind.name


def test_host_overrides_what_the_folder_looks_like(machine):
    machine[0].skill("a")
    assert machine[0].json("--host", "Folder", "status")["memory"] == []
    assert "hermes, openclaw, claude-code, folder" in machine[0].refuses("--host", "other", "status")


async def test_the_switcher_opens_another_home_and_changes_go_there(machine):
    hermes, claw, _ = machine
    async with dashboard(hermes.open()) as operator:
        await operator.press("H")
        assert "never sees" in operator.screen and "● default" in operator.screen
        await operator.press("j j j enter")
        await operator.sees("openclaw · main")
        await operator.press("2 a ctrl+y")
        assert "router" not in claw.read(claw.notes) and hermes.read(hermes.notes) == "Use tabs."
        claw.agent_adds("Arrived later.")
        await operator.sees("Arrived later.")


async def test_a_choice_waits_in_the_home_that_was_left_and_quitting_asks_about_it(machine):
    async with dashboard(machine[0].open()) as operator:
        await operator.press("2 R H enter")
        await operator.sees("claude-code · shop")
        await operator.press("q")
        assert "Trim of default has not been applied" in operator.screen


async def test_the_dashboard_offers_the_text_for_the_agent(machine):
    machine[1].agent_wrote()
    async with dashboard(machine[1].open()) as operator:
        await operator.press("2 a ctrl+y c")
        assert "stop loading" in operator.screen and "router" in operator.app.clipboard
        assert "router" in machine[1].read(machine[1].notes)


def test_a_missing_hermes_home_or_profile_never_opens_another_agents(machine, monkeypatch):
    assert "--host" in run("--profile", "shop", "status").err
    monkeypatch.setenv("HERMES_HOME", "/no/such/folder")
    shutil.rmtree(machine[0].path)
    assert run("status").code == 1
