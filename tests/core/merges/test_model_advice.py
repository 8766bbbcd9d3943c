import subprocess
import sys

import pytest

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


def test_the_models_merge_keeps_its_secret_at_home(home, chat, twins):
    chat.script = [lambda given: written(f"# Packing\n\n{OWNER}\n\n{given['skills'][0]['body']}")]
    assert home.json("skills", "merge", "pack-a", "pack-b", "--model", "--yes")["lost_lines"] == []
    assert home.read("skills/pack-a/SKILL.md").endswith(f"# Packing\n\n{OWNER}\n\n{STEPS}\n{LOGIN}\n")
    assert SECRET not in chat.everything


def written(body, description=None):
    return {"same_job": True, "reason": "Same.", "description": description, "body": body}


DUMP = "```sh\npg_dump -Fc shop \\\n  > /srv/dumps/shop.dump\n```"
REWORDED = f"""# Back up the shop

Dump it, then copy `/srv/dumps/shop.dump` to the NAS on port 2222 with `rsync -a`, keeping 14 copies.

{DUMP}

Never dump during the nightly import.
"""


@pytest.fixture
def backups(home):
    home.skill("backup", f"# Backup\n\nFirst dump it:\n\n{DUMP}\n\nKeep 14 copies of the dump.\n", "Dump the shop.")
    copy = "Copy the dump to the NAS with `rsync -a`, on port 2222.\n\nNever dump while the nightly import runs.\n"
    home.skill("dump-db", f"# Dumps\n\n{copy}", "Copy dumps.")


def merged_by(home, chat, *answer):
    chat.script = [written(*answer)]
    return home.json("skills", "merge", "backup", "dump-db", "--model", "--ledger")


def test_a_reworded_merge_with_every_fact_is_selected_and_both_originals_are_archived(home, chat, backups):
    before, original = home.tree(), home.read("skills/backup/SKILL.md")
    proposal = merged_by(home, chat, REWORDED, "Dump the shop database and copy it to the NAS")
    assert [item["selected"] for item in proposal["items"]] == [True] and proposal["lost_lines"] == []
    assert "reworded" in {line["fate"] for line in proposal["ledger"]}
    home.json("apply", proposal["id"], "--yes")
    header = '---\nname: backup\ndescription: "Dump the shop database and copy it to the NAS"\n---\n\n'
    assert home.read("skills/backup/SKILL.md") == header + REWORDED
    archived = [path.read_text() for path in (home.path / "skills/.archive").glob("*/SKILL.md")]
    assert len(archived) == 2 and original in archived
    home.undo()
    assert home.tree() == before


@pytest.mark.parametrize(
    ("old", "new", "doubt"),
    [
        ("Never dump during", "Always dump during", "leaves out 1 of 1 warning"),
        ("pg_dump -Fc shop", "pg_dump -Fp shop", "adds pg_dump -Fp shop"),
        ("port 2222", "port 2200", "adds 2200"),
        (f", keeping 14 copies.\n\n{DUMP}", ".", "leaves out 3 of 5 commands"),
    ],
)
def test_a_merge_that_changes_or_drops_facts_is_left_unselected(home, chat, backups, old, new, doubt):
    proposal = merged_by(home, chat, REWORDED.replace(old, new))
    assert [item["selected"] for item in proposal["items"]] == [True, False] and doubt in proposal["items"][1]["reason"]
    assert "Choose one" in home.refuses("apply", proposal["id"], "--only", "1,2", "--yes")


def test_a_warning_that_the_model_drops_is_put_back_and_another_fact_goes_to_a_reference(home, chat, backups):
    proposal = merged_by(home, chat, REWORDED.replace(", keeping 14 copies", "").partition("Never")[0])
    home.json("apply", proposal["id"], "--only", "2", "--yes")
    text = home.read("skills/backup/SKILL.md")
    assert "Never dump while the nightly import runs." in text and "(references/more-detail.md)" in text
    assert "Keep 14 copies of the dump." in home.read("skills/backup/references/more-detail.md")


def test_disagreements_that_the_model_finds_are_shown(home, chat, backups):
    chat.script = [written(REWORDED) | {"disagreements": ["One keeps 14 copies, the other all."]}]
    assert "they disagree: One keeps 14 copies" in home.run("skills", "merge", "backup", "dump-db", "--model").out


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
