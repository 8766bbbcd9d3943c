"""What holds on every host."""

import json
import os
import shutil
from datetime import UTC, datetime

import pytest

from tests.homes import run
from tests.hosts import ClaudeCode, FarWorkspace, Folder, Hermes, Hermione, OpenClaw, ProjectSkills
from tests.trims import apply_trim
from tests.tui.driver import dashboard
from trimtab.core.demo.homes import make_demo
from trimtab.core.hosts.registry import KINDS
from trimtab.core.workspace import Workspace

WITH_MEMORY = (Hermes, OpenClaw, Hermione, FarWorkspace, ClaudeCode)
HOSTILE = "[/bold] [link=x]y \x1b]0;owned\x07\x1b[2J \u202e ../../x $(id)"
RULE, PORT = "Never deploy on a Friday.", "Staging uses port 7001."
EVENT = "The router is offline from 2024-03-02 to 2024-03-04; no calls then."
TODO = "TODO: move the Grafana dashboards off the old Raspberry Pi and onto the new server."
STEPS = (
    "Label printer stuck: 1. Run cancel -a desk. 2. Power it off. 3. Hold Feed until it blinks. 4. Print a test label."
)
WITH_GUESSES = ("--set", "3,4=MOVE")
SHARED = "1. Read the file with the csv module.\n2. Drop the empty rows.\n3. Write it back as UTF-8.\n"


@pytest.fixture(params=(*WITH_MEMORY, ProjectSkills, Folder), ids=lambda kind: kind.__name__)
def any_home(request, tmp_path):
    home = request.param(tmp_path / "user")
    home.skill("csv-clean", SHARED, "Clean up a messy CSV export.")
    other = home.skill("tidy-csv", SHARED + "4. Pass --keep-owner on shared disks.\n", "Tidy a messy CSV export.")
    (other / "scripts").mkdir()
    (other / "scripts/run.sh").write_text("echo tidy\n")
    return home


@pytest.fixture(params=WITH_MEMORY, ids=lambda kind: kind.__name__)
def remembering(request, tmp_path):
    home = request.param(tmp_path / "user")
    home.skill("other")
    home.memory(RULE, EVENT, TODO, STEPS, PORT)
    return home


def named(home, name):
    (skill,) = (one for one in home.json("skills", "list") if one["name"] == name)
    return skill


def texts(home):
    return "\n".join(data.decode() for _, data in home.tree().values() if isinstance(data, bytes))


def test_it_is_recognised_and_reading_changes_nothing(any_home):
    before, status = any_home.tree(), any_home.json("status")
    assert (status["host"], status["problems"]) == (any_home.name, [])
    skill = named(any_home, "tidy-csv")
    assert os.path.samefile(f"{skill['root']}/{skill['path']}", any_home.path / any_home.root / "tidy-csv")
    assert (skill["state"], skill["origin"], skill["next"], skill["lru_rank"]) == ("active", "manual", None, None)
    assert [(pair["a"].split("/")[-1], pair["b"].split("/")[-1]) for pair in any_home.json("skills", "overlaps")] == [
        ("csv-clean", "tidy-csv")
    ]
    for command in (
        "audit",
        "scan",
        "inbox",
        "history",
        "homes",
        "review",
        "memory show",
        "memory trim",
        "skills check",
        "skills lock",
        "skills verify",
        "curator status",
        "curator run",
        "curator repair",
        "watch --once",
    ):
        any_home.json(*command.split())
    assert any_home.tree() == before


def test_read_only_writes_nothing_anywhere(any_home):
    before = sorted(any_home.user.rglob("*"))
    any_home.json("--read-only", "status")
    assert "read-only" in any_home.refuses("--read-only", "curator", "archive", "tidy-csv")
    assert sorted(any_home.user.rglob("*")) == before


def test_a_trim_waits_for_approval_loses_nothing_that_moves_and_is_undone_exactly(remembering):
    before, proposal = remembering.tree(), remembering.json("memory", "trim", *WITH_GUESSES)
    assert [item["verdict"] for item in proposal["items"]] == ["KEEP", "REMOVE", "MOVE", "MOVE", "KEEP"]
    assert remembering.tree() == before
    remembering.json("apply", proposal["id"], "--yes")
    assert remembering.json("status")["memory"][0]["chars"] == proposal["memory"][0]["after"]
    assert {RULE, EVENT, TODO, STEPS, PORT} & set(remembering.entries()) == {RULE, PORT}
    assert TODO in texts(remembering) and STEPS in texts(remembering)
    assert any("handoff.md" in entry or "INDEX.md" in entry for entry in remembering.entries())
    assert named(remembering, "label-printer-stuck")["index_cost"]
    remembering.undo()
    assert remembering.tree() == before


def test_what_the_agent_adds_survives_a_trim_and_its_undo(remembering):
    original, proposal = remembering.read(remembering.notes), remembering.json("memory", "trim", *WITH_GUESSES)
    remembering.agent_adds("Invoices are in euros.")
    remembering.json("apply", proposal["id"], "--yes")
    remembering.agent_adds("Backups run at 02:00.")
    remembering.undo()
    assert remembering.entries() == [RULE, EVENT, TODO, STEPS, PORT, "Invoices are in euros.", "Backups run at 02:00."]
    assert remembering.read(remembering.notes).startswith(original)


def test_a_trim_of_an_entry_that_the_agent_has_reworded_is_outdated(remembering):
    proposal = remembering.json("memory", "trim", *WITH_GUESSES)
    remembering.write(remembering.notes, remembering.read(remembering.notes).replace("Grafana", "Kibana"))
    assert "Outdated" in remembering.refuses("apply", proposal["id"], "--yes")


def test_undoing_one_move_keeps_the_way_to_a_later_one(remembering):
    remembering.memory(RULE, TODO)
    first = apply_trim(remembering, "--set", "2=MOVE")["id"]
    remembering.agent_adds(later := "TODO: renew the wildcard certificate of the shop before it runs out.")
    apply_trim(remembering, "--set", "3=MOVE")
    remembering.json("undo", first, "--yes")
    assert TODO in remembering.entries() and later in texts(remembering)
    assert any("handoff.md" in entry or "INDEX.md" in entry for entry in remembering.entries())


def test_what_the_agent_removes_is_seen_and_can_be_put_back(remembering):
    remembering.json("status")
    remembering.memory(RULE, EVENT, TODO, STEPS)
    (event,) = remembering.json("history")
    assert (event["action"], event["text"]) == ("removed", PORT)
    remembering.json("undo", event["id"], "--yes")
    assert PORT in remembering.entries()


def test_a_merge_carries_every_line_and_file_and_is_undone_exactly(any_home):
    before, survivor = any_home.tree(), any_home.path / any_home.root / "csv-clean"
    assert any_home.json("skills", "merge", "csv-clean", "tidy-csv", "--yes")["lost_lines"] == []
    assert "--keep-owner" in (survivor / "SKILL.md").read_text() and (survivor / "scripts/run.sh").exists()
    assert named(any_home, "tidy-csv")["state"] == "archived"
    any_home.undo()
    assert any_home.tree() == before


def test_a_merge_of_a_skill_that_has_changed_is_outdated(any_home):
    proposal = any_home.json("skills", "merge", "csv-clean", "tidy-csv")
    any_home.skill("tidy-csv", "Something else.\n")
    assert "Outdated" in any_home.refuses("apply", proposal["id"], "--yes")


def test_an_archived_skill_is_not_listed_to_the_model_and_comes_back_to_its_place(any_home):
    before, was = any_home.tree(), named(any_home, "tidy-csv")
    any_home.json("curator", "archive", "tidy-csv")
    assert (named(any_home, "tidy-csv")["state"], named(any_home, "tidy-csv")["index_cost"]) == ("archived", 0)
    any_home.json("curator", "restore", "tidy-csv")
    assert [named(any_home, "tidy-csv")[key] for key in ("root", "path", "state")] == [
        was["root"],
        was["path"],
        "active",
    ]
    assert before.items() <= any_home.tree().items()
    assert [one["by"] for one in any_home.json("history")] == ["trimtab"] * 2


def test_a_pin_holds_until_it_is_undone_and_the_agents_edit_of_that_skill_is_reported(any_home):
    any_home.json("curator", "pin", "tidy-csv")
    any_home.json("status")
    assert "pinned" in any_home.refuses("curator", "archive", "tidy-csv")
    assert "pinned" in any_home.refuses("skills", "merge", "csv-clean", "tidy-csv", "--yes")
    any_home.skill("tidy-csv", "Much shorter.\n")
    assert "pinned-changed" in {one["rule"] for one in any_home.findings("audit")}
    any_home.undo()
    assert not named(any_home, "tidy-csv")["pinned"]


def test_a_skill_is_created_patched_and_deleted_and_each_is_undone(any_home):
    trees = [any_home.tree()]
    for command in (
        ("create", "fresh", "--description", "Is new.", "--body", "Do it."),
        ("patch", "tidy-csv", "--old", "empty rows", "--new", "blank rows"),
        ("delete", "tidy-csv"),
    ):
        any_home.json("skills", *command, "--yes")
        trees.append(any_home.tree())
        assert trees[-1] != trees[-2]
    for change, tree in zip(any_home.json("history"), trees[-2::-1], strict=True):
        any_home.json("undo", change["id"], "--yes")
        assert any_home.tree() == tree


def test_hostile_text_stays_text(any_home):
    any_home.skill("odd", f"{HOSTILE}\n", json.dumps(HOSTILE), name=json.dumps("../../../out\x1b[2J"))
    if any_home.notes:
        any_home.memory(RULE, HOSTILE, "The admin password is Heron-4471x")
    for command in (
        "status",
        "homes",
        "audit",
        "memory show",
        "memory trim",
        "skills list",
        "skills check",
        "skills show odd",
        "curator archive odd",
        "history",
    ):
        for form in ((), ("--json",)):
            result = any_home.run(*command.split(), *form)
            assert (
                not {"\x1b", "\x07", "\u202e"} & set(result.out + result.err) and "Heron" not in result.out + result.err
            )
    assert [path for path in any_home.tree() if path.endswith("odd/SKILL.md") and ".archive/odd" in path]
    for name in ("../out", "/tmp/../out", "<state>/out", ".archive/x"):
        any_home.refuses("skills", "create", name, "--description", "Is new.", "--body", "Do it.", "--yes")


@pytest.mark.parametrize("kind", [Hermes, OpenClaw, ClaudeCode])
def test_a_copy_has_the_history_and_never_touches_the_original(tmp_path, kind):
    home = kind(tmp_path / "user")
    home.memory(RULE, EVENT)
    if kind is OpenClaw:
        home.config({"agents": {"defaults": {"workspace": str(home.path / "workspace")}}})
    change = home.json("memory", "trim", "--yes")["id"]
    before, copy = home.tree(), shutil.copytree(home.path, tmp_path / "backup")
    assert run("--home", str(copy), "undo", change, "--yes").code == 0
    assert EVENT in (copy / home.notes).read_text() and home.tree() == before


@pytest.mark.parametrize("host", [kind.NAME for kind in KINDS])
async def test_the_demo_shows_every_screen(tmp_path, host):
    status = json.loads(run("--demo", "--host", host, "status", "--json").out)
    assert status["host"] == host and status["skills"]["active"] > 20 and status["problems"] == []
    async with dashboard(Workspace(make_demo(tmp_path / "demo", datetime.now(UTC), host)), demo=True) as operator:
        await operator.press("2 j 3 j 4")
        assert "csv-clean" in operator.screen or "postgres-backup" in operator.screen
        await operator.press("5 6 t t 7 t t t 1 a 1 p 3 t t t 4 t")
        assert "● live" in operator.screen
