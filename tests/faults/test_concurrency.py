"""Two real Hermes processes and two Trimtab processes write to one home."""

import json
import subprocess
import sys
from subprocess import PIPE

from tests.faults.soak import amount

AGENT = """
from tools.skill_manager_tool import skill_manage
from tools.skill_usage import bump_use
print("ready", flush=True)
name, rounds = json.loads(sys.stdin.readline())
memory, patches = store(10**7, 10**7), []
for n in range(rounds):
    fact = f"{name} fact {n}."
    assert json.loads(memory_tool("add", "memory", f"{name} draft {n}.", store=memory))["success"]
    assert json.loads(memory_tool("replace", "memory", fact, f"{name} draft {n}.", store=memory))["success"]
    bump_use("busy")
    if json.loads(skill_manage("patch", name, old_string="THEIRS", new_string=f"{fact}\\nTHEIRS"))["success"]:
        patches.append(fact)
answer(patches)
"""
TRIMTAB = """
import json, sys
from pathlib import Path
from trimtab.core.changes.apply import apply
from trimtab.core.curator.lifecycle import propose_pins
from trimtab.core.edits.skills import open_file, propose_patch
from trimtab.core.changes.proposal_store import numbered
from trimtab.core.workspace import open_workspace
from trimtab.core.domain.errors import Outdated
from trimtab.core.domain.intents import AddEntry, TrimEntry
from trimtab.core.domain.memory import Entry, Target

workspace, name, skill, rounds = open_workspace(Path(sys.argv[1])), *sys.argv[2:4], int(sys.argv[4])
patches = []
print("ready", flush=True)
sys.stdin.readline()
for n in range(rounds):
    fact, draft = f"{name} fact {n}.", Entry(Target.MEMORY, f"{name} draft {n}.")
    for intent in (AddEntry(draft), TrimEntry(draft, fact)):
        apply(workspace, numbered(workspace, "trim", [(intent, "test", "")]))
    snapshot = workspace.snapshot()
    apply(workspace, propose_pins(workspace, snapshot, snapshot.named(name), n % 2 == 0))
    try:
        apply(workspace, propose_patch(workspace, open_file(snapshot.named(skill)[0]), "OURS", f"{fact}\\nOURS"))
        patches.append(fact)
    except Outdated:
        pass
print(json.dumps(patches))
"""


def test_nothing_deadlocks_and_no_acknowledged_write_to_a_locked_file_is_lost(home, hermes_on, tally):
    theirs, ours = amount(10, 1100), amount(5, 150)
    pairs = {"agent-a": "trimtab-a", "agent-b": "trimtab-b"}
    home.write("config.yaml", "memory: {memory_char_limit: 10000000}\n")
    for name in ("busy", *pairs, *pairs.values()):
        home.skill(name, "THEIRS\nOURS\n")
    hermes = hermes_on(home)
    agents = {name: hermes.start(AGENT) for name in pairs}
    command = [sys.executable, "-c", TRIMTAB, home.path]
    trimtabs = {
        skill: subprocess.Popen([*command, name, skill, str(ours)], stdin=PIPE, stdout=PIPE, text=True)
        for skill, name in pairs.items()
    }
    everyone = [*agents.items(), *trimtabs.items()]
    try:
        for _, process in everyone:  # they start together, or one side could finish before the other has loaded
            assert "ready\n" in iter(process.stdout.readline, "")
        for name, process in everyone:
            print(json.dumps([name, theirs]), file=process.stdin, flush=True)
        patched = [
            (skill, json.loads(process.communicate(timeout=amount(120, 3000))[0].splitlines()[-1]))
            for skill, process in everyone
        ]
    finally:
        for _, process in everyone:
            process.kill()
    wanted = [
        f"{name} fact {n}."
        for names, rounds in ((pairs, theirs), (pairs.values(), ours))
        for name in names
        for n in range(rounds)
    ]
    assert sorted(home.entries()) == sorted(wanted)
    assert home.usage()["busy"]["use_count"] == 2 * theirs
    assert [home.usage()[name]["pinned"] for name in pairs.values()] == [ours % 2 == 1] * 2
    assert home.json("status")["problems"] == []
    tally("concurrent operations", 8 * (theirs + ours))
    texts = {skill: home.read(f"skills/{skill}/SKILL.md") for skill in pairs}
    for who, results in (("Hermes", patched[:2]), ("Trimtab", patched[2:])):
        survived = [fact in texts[skill] for skill, facts in results for fact in facts]
        # Hermes takes no lock on a skill file, so a patch can be lost, but only in a window of an instant.
        assert any(survived) and survived.count(False) <= max(2, len(survived) // 20)
        tally(f"patches of an unlocked skill file that {who} acknowledged", len(survived))
        tally(f"of {who}'s patches lost in the window", survived.count(False))
