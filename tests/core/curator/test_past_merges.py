import hashlib
import json
import shutil
import tarfile

import pytest

from tests.homes import days_ago, idle

LINES = [
    "1. Export the ledger as CSV.",
    "2. Check that the totals match the bank statement.",
    "3. Never send it before the 5th.",
    "4. Mail it to the accountant.",
]


@pytest.fixture
def merged(home):
    home.skill(".archive/ledger", "\n".join(LINES) + "\n")
    home.write("skills/.archive/ledger/scripts/export.sh", "#!/bin/sh\n").chmod(0o755)
    home.skill(
        "money/books",
        f"- {LINES[0][3:]}\n- Check that the totals match the bank statements.\n- Send it before the 5th.\n",
    )
    home.usage({"ledger": idle(200, state="archived"), "books": idle(1)})
    home.write(
        "logs/curator/20260101-000000/run.json",
        json.dumps({"started_at": days_ago(30), "consolidated": [{"name": "ledger", "into": "books"}]}),
    )
    return home


def test_a_reworded_line_counts_as_carried_but_not_one_that_lost_its_negation(merged):
    (found,) = merged.json("curator", "audit")
    assert (found["percent"], found["missing_files"]) == (50, ["scripts/export.sh"])
    assert found["missing_lines"] == [{"line": 7, "text": LINES[2]}, {"line": 8, "text": LINES[3]}]


def test_what_was_lost_is_added_to_the_target_on_approval(merged):
    before = merged.tree()
    merged.json("curator", "recover", "ledger", "--yes")
    (found,) = merged.json("curator", "audit")
    assert (found["percent"], found["missing_files"], found["recoverable"]) == (100, [], False)
    assert (merged.path / "skills/money/books/scripts/export.sh").stat().st_mode & 0o100
    merged.undo()
    assert merged.tree() == before


def test_a_target_that_was_merged_since_is_followed(merged):
    merged.skill("finance", "Other things.\n")
    merged.json("skills", "merge", "finance", "books", "--yes")
    assert [(one["target"], one["percent"]) for one in merged.json("curator", "audit")] == [("finance", 50)]


def test_a_skill_that_survives_only_in_a_backup_returns_to_its_category(merged):
    backup = merged.write("skills/.curator_backups/2026-01-01T00-00-00Z/skills.tar.gz", b"")
    with tarfile.open(backup, "w:gz") as archive:
        archive.add(merged.path / "skills/.archive/ledger", "money/ledger")
        archive.add(merged.path / "skills/.archive/ledger/SKILL.md", "money/ledger/../../../escaped.md")
    shutil.rmtree(merged.path / "skills/.archive")
    assert merged.json("curator", "audit")[0]["copy"].endswith("skills.tar.gz")
    merged.json("curator", "recover", "ledger", "--whole", "--yes")
    assert merged.json("skills", "show", "money/ledger")["files"] == ["SKILL.md", "scripts/export.sh"]
    assert not list(merged.path.parent.rglob("escaped.md"))


def test_a_newer_hermes_is_audited_from_its_ledger_and_blobs(home):
    text = b"---\nname: gone\ndescription: Gone.\n---\nWind the clock.\n"
    blob = hashlib.sha256(text).hexdigest()
    home.skill("heir")
    home.write(f".curator_backups/blobs/{blob}", text)
    row = {
        "ts": days_ago(3),
        "action": "delete",
        "skill": "gone",
        "evidence": {"absorbed_into": "heir"},
        "before": [{"path": "/elsewhere/skills/cat/gone/SKILL.md", "sha256": blob}],
    }
    home.write("skills/.curator_ledger.jsonl", json.dumps(row) + '\n{"half a li')
    home.json("curator", "recover", "gone", "--yes")
    assert home.read("skills/cat/gone/SKILL.md") == text.decode()


def test_a_damaged_report_is_named_and_the_others_are_still_read(merged):
    merged.write("logs/curator/20260202-000000/run.json", '{"consolidated": [')
    result = merged.run("curator", "audit")
    assert "20260202-000000/run.json: not valid JSON" in result.err and "50%" in result.out
