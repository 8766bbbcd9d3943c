import subprocess
import sys

import pytest

from trimtab.core.merges.sections import ALSO_TITLED

EVENT = "2025-03-04: the fan was dusty."
SECRET = "Tall-Heron-42"


def test_nothing_is_sent_and_litellm_is_not_loaded_unless_the_model_is_asked_for(home, chat, talk):
    home.memory(EVENT)
    talk.turn("Hello there.")
    code = (
        "import sys, contextlib, trimtab.tui.app\nfrom trimtab.cli.main import main\n"
        "for command in ('status', 'memory trim', 'review', 'curator run --consolidate', 'watch --once'):\n"
        "    with contextlib.suppress(SystemExit): main(['--home', sys.argv[1], *command.split()])\n"
        "sys.exit('litellm' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, home.path], check=True, capture_output=True)
    home.write("trimtab/config.yaml", "model: {enabled: true}")
    assert home.json("memory", "trim", "--no-model")["model"] is None and chat.heard == []


STEPS = "".join(
    f"{n}. {step} the archive with the packing tool.\n"
    for n, step in enumerate(("List", "Pack", "Check", "Ship", "Log"), 1)
)
OWNER = "Pass --keep-owner on shared disks."
LOGIN = f"The depot password is {SECRET}"


@pytest.fixture
def twins(home):
    home.skill("pack-a", f"{STEPS}\n{LOGIN}\n", "Pack an archive.")
    home.skill("pack-b", f"# Bundling\n\n{STEPS}\n{OWNER}\n", "Pack an archive.")


def test_a_merge_that_loses_nothing_is_the_models_and_keeps_its_secret_at_home(home, chat, twins):
    chat.script = [
        lambda given: {
            "same_job": True,
            "reason": "Same.",
            "body": f"# Packing\n\n{OWNER}\n\n{given['skills'][0]['body']}",
        }
    ]
    assert home.json("skills", "merge", "pack-a", "pack-b", "--model", "--yes")["lost_lines"] == []
    assert home.read("skills/pack-a/SKILL.md").endswith(
        f"# Packing\n\n{OWNER}\n\n{STEPS}\n{LOGIN}\n\n{ALSO_TITLED}“Bundling”.\n"
    )
    assert SECRET not in chat.everything


def test_a_merge_that_loses_a_line_shows_it_and_is_left_unselected(home, chat, twins):
    chat.script = [lambda given: {"same_job": True, "reason": "Same.", "body": given["skills"][0]["body"]}]
    proposal = home.json("skills", "merge", "pack-a", "pack-b", "--model")
    assert [(item["selected"], item["lost_lines"]) for item in proposal["items"]] == [(True, []), (False, [OWNER])]
    assert f"− {OWNER}" in home.run("show", proposal["id"]).out
    assert "Choose one" in home.refuses("apply", proposal["id"], "--only", "1,2", "--yes")
    home.json("apply", proposal["id"], "--only", "2", "--yes")
    assert OWNER not in home.read("skills/pack-a/SKILL.md")


def test_consolidation_judges_groups_patches_drift_and_sends_no_protected_skill(home, chat, twins):
    home.memory("Staging uses port 7002.")
    body = "Open the staging site in a browser and check the basket.\n\nStaging uses port 7001.\n"
    for name in ("drifted", "invented", "renamed"):
        home.skill(name, f"{body}\n" + f"{name} " * 200, f"About {name}.")
    home.skill("held", "PINNED TEXT")
    home.skill("shipped", "BUNDLED TEXT")
    home.write("skills/.bundled_manifest", "shipped:0\n")
    home.usage({"held": {"pinned": True}})
    patches = {
        "drifted": ("port 7001", "port 7002"),
        "invented": ("port 7001", "port 7002 at https://other.example"),
        "renamed": ("name: renamed", "name: other"),
    }

    def answer(given):
        if "skills" in given:
            return {"same_job": False, "reason": "One is for shared disks."}
        found = [patch for name, patch in patches.items() if f"name: {name}" in given["skill"]]
        return {"patches": [{"cause": "memory", "reason": "Moved.", "old": old, "new": new} for old, new in found]}

    chat.usual, before = answer, home.tree()
    result = home.json("curator", "run", "--consolidate", "--model")
    assert result["merges"] == [] and "shared disks" in result["apart"][0] and len(result["model"]["errors"]) == 2
    assert "PINNED" not in chat.everything and "BUNDLED" not in chat.everything and home.tree() == before
    (patch,) = result["patches"]
    home.json("apply", patch["id"], "--yes")
    assert "port 7002" in home.read("skills/drifted/SKILL.md")
    assert "pinned" in home.refuses("skills", "drift", "held", "--model")
    assert "pinned" in home.refuses("skills", "merge", "pack-a", "held", "--model") and "PINNED" not in chat.everything
