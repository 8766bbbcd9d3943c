import os

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from benchmarks.overlap_quality import score
from tests.homes import days_ago
from trimtab.core.domain.errors import Outdated
from trimtab.core.merges.groups import Group
from trimtab.core.merges.operator_choices import MergeSheet
from trimtab.core.merges.planner import Layout, MergeChoices
from trimtab.core.merges.proposal import propose_merge
from trimtab.core.skills.frontmatter import parse_skill
from trimtab.core.skills.outline import line_key

LINES = [
    "# Title",
    "## Steps",
    "## Never",
    "### Sub",
    "",
    "",
    "- one.",
    "- two",
    "  - nested",
    "1. first",
    "Run:",
    "```",
    "echo hi",
    "| a |",
    "|---|",
    "wrapped text",
    "> quote",
    "---",
    "字句。",
    "    indented",
]
BODIES = st.lists(st.sampled_from(LINES), max_size=20).map(lambda lines: "\n".join(["Intro.", *lines]) + "\n")


def merge(home, *names):
    return home.json("skills", "merge", *(names or ("a", "b")), "--yes")


@pytest.mark.parametrize("name", ["natural-tuning", "natural-held-out"])
def test_default_suggestions_are_precise_and_complete_on_the_labelled_pairs(name):
    measures = score(name)
    assert measures["precision"] >= 0.9 and measures["recall"] >= 0.9


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(BODIES, BODIES, st.sampled_from(Layout))
def test_no_line_of_any_body_is_lost(home, first, second, layout):
    home.skill("a", first)
    home.skill("b", second)
    workspace = home.open()
    a, b = workspace.snapshot().skills
    intent = propose_merge(workspace, workspace.snapshot(), a, [b], MergeChoices(layout)).merge.intent
    result = " ".join(" ".join(file.text.split()) for file in intent.files)
    assert intent.lost_lines == ()
    assert [line for line in (first + second).split("\n") if line_key(line).lstrip("# ") not in result] == []


def test_a_little_text_goes_inline_and_a_lot_to_a_linked_reference(home):
    home.skill("a", "## Steps\n\n1. Shared.\n")
    home.skill("b", "## Steps\n\n1. Shared.\n2. Short extra.\n")
    home.skill("c", "## Steps\n\n1. Shared.\n" + "".join(f"- Long extra number {n}.\n" for n in range(80)))
    assert merge(home, "a", "b", "c")["layouts"] == {"b": "inline", "c": "reference"}
    text, reference = home.read("skills/a/SKILL.md"), home.read("skills/a/references/c.md")
    assert "Short extra." in text and "(references/c.md)" in text and "Long extra" not in text
    assert (text + reference).count("Shared.") == 1 and "number 79." in reference


def test_a_line_under_a_warning_is_not_taken_for_the_same_line_as_advice(home):
    home.skill("a", "## Steps\n\n- Pass --force.\n")
    home.skill("b", "## Never\n\n- Pass --force.\n")
    merge(home)
    assert "### Never\n\n- Pass --force." in home.read("skills/a/SKILL.md")


def test_support_files_come_along_with_clashes_links_and_modes_handled(home):
    a = home.skill("x/a", "Run [it](scripts/run.sh).\n")
    b = home.skill("y/b", "Run [it](scripts/run.sh), or `scripts/run.sh -v`. See [c](../c/SKILL.md).\n")
    home.write("skills/x/a/scripts/run.sh", "echo a")
    home.write("skills/y/b/scripts/run.sh", "echo b").chmod(0o750)
    for skill in ("x/a", "y/b"):
        home.write(f"skills/{skill}/assets/logo.png", b"\x89PNG\xff")
    home.write("skills/y/b/references/more.md", "See [it](../scripts/run.sh).")
    (b / "latest").symlink_to("scripts/run.sh")
    before = home.tree()
    change = merge(home)
    assert (a / "scripts/run.sh").read_text() == "echo a"
    assert (a / "latest").read_text() == "echo b" and os.readlink(a / "latest") == "scripts/run-b.sh"
    assert (a / "scripts/run-b.sh").stat().st_mode & 0o777 == 0o750
    assert os.listdir(a / "assets") == ["logo.png"]
    assert (a / "references/more.md").read_text() == "See [it](../scripts/run-b.sh)."
    assert (
        "[it](scripts/run-b.sh), or `scripts/run-b.sh -v`. See [c](../../y/c/SKILL.md)" in (a / "SKILL.md").read_text()
    )
    assert (home.path / "skills/.archive/b/scripts/run.sh").exists() and not b.exists()
    home.json("undo", change["id"], "--yes")
    assert home.tree() == before


def test_scripts_that_load_each_other_stay_side_by_side(home):
    home.skill("a")
    home.skill("b")
    home.write("skills/a/scripts/lib.py", "A = 1")
    home.write("skills/b/scripts/lib.py", "B = 1")
    home.write("skills/b/scripts/main.py", "import lib")
    merge(home)
    assert sorted(os.listdir(home.path / "skills/a/scripts/b")) == ["lib.py", "main.py"]


def test_nothing_is_written_through_a_linked_folder(home, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (home.skill("a") / "references").symlink_to(outside)
    home.skill("b")
    home.write("skills/b/references/more.md", "More.")
    merge(home)
    assert os.listdir(outside) == [] and home.read("skills/a/references-b/more.md") == "More."


def test_frontmatter_keeps_its_comments_order_and_line_ends_and_gains_needed_settings(home):
    header = "---\n# mine\nname: a\ndescription: >\n  Pack folders.\nx-custom: 1  # keep\n---\nBody.\n"
    home.write("skills/a/SKILL.md", "\ufeff" + header.replace("\n", "\r\n"))
    home.skill("b", "Other.\n", "Ship archives.", header="platforms: [linux, macos]\nrequired_env: [BUCKET]\n")
    assert merge(home)["lost_lines"] == []
    text = home.read("skills/a/SKILL.md")
    assert text.startswith("\ufeff---\r\n# mine\r\nname: a\r\ndescription: >") and "\r\nx-custom: 1  # keep\r\n" in text
    assert "\n" not in text.replace("\r\n", "")
    fields = parse_skill(text).fields
    assert fields["required_env"] == ["BUCKET"] and "platforms" not in fields


def test_the_survivor_inherits_usage_under_every_key_and_unknown_fields_survive(home):
    home.skill("a")
    home.skill("cat/folder", name="b")
    recent = days_ago(1)
    home.usage(
        {
            "a": {"use_count": 2, "last_used_at": days_ago(9), "x_extra": 1},
            "b": {"use_count": 3, "last_used_at": recent},
            "folder": {"patch_count": 4},
            "cat/folder": {"view_count": 5},
            "odd": 7,
        }
    )
    merge(home)
    usage = home.usage()
    assert usage["a"] == {"use_count": 5, "view_count": 5, "patch_count": 4, "last_used_at": recent, "x_extra": 1}
    assert usage["b"]["state"] == "archived" and usage["odd"] == 7


def test_absorbing_a_namesake_leaves_the_shared_record_alone(home):
    home.skill("x/a")
    home.skill("y/a", "Other.\n")
    home.skill(".archive/a")
    home.usage({"a": {"use_count": 2, "state": "active"}})
    assert "Give a path: x/a, y/a" in home.run("skills", "merge", "a", "y/a").err
    merge(home, "x/a", "y/a")
    assert home.usage() == {"a": {"use_count": 2, "state": "active"}}
    assert len(os.listdir(home.path / "skills/.archive")) == 2


@pytest.mark.parametrize("order", [("a", "b"), ("b", "a")])
@pytest.mark.parametrize(
    ("path", "content", "why"),
    [
        ("skills/.usage.json", '{"b": {"pinned": true}}', "pinned"),
        ("skills/.bundled_manifest", "b:123\n", "bundled"),
        ("skills/.hub/lock.json", '{"installed": {"other": {"install_path": "cat/b"}}}', "hub"),
        ("cron/jobs.json", '{"jobs": [', "cron/jobs.json"),
        ("skills/.usage.json", '{"b": {"pinned": tr', ".usage.json"),
    ],
)
def test_a_protected_skill_is_neither_changed_nor_absorbed(home, order, path, content, why):
    home.skill("a")
    home.skill("cat/b")
    home.write(path, content)
    before = home.tree()
    result = home.run("skills", "merge", *order, "--yes")
    assert result.code == 1 and why in result.err.splitlines()[-1]
    assert home.tree() == before


def test_a_folder_that_holds_another_skill_is_not_archived(home):
    for path in ("a", "b", "b/inner"):
        home.skill(path)
    assert "holds the skill b/inner" in home.run("skills", "merge", "a", "b", "--yes").err


@pytest.mark.parametrize("change", ["edit", "file", "use", "pin"])
def test_a_merge_is_not_applied_once_its_subject_has_changed(home, change):
    home.skill("a")
    home.skill("b")
    proposal = home.json("skills", "merge", "a", "b")
    {
        "edit": lambda: home.skill("a", "Newer.\n"),
        "file": lambda: home.write("skills/b/scripts/new.sh", "echo"),
        "use": lambda: home.usage({"b": {"last_used_at": days_ago(0)}}),
        "pin": lambda: home.usage({"b": {"pinned": True}}),
    }[change]()
    before = home.tree()
    assert home.json("inbox")[0]["status"] == ("blocked" if change == "pin" else "outdated")
    assert home.run("apply", proposal["id"], "--yes").code == 1
    assert home.tree() == before


def test_an_idle_skill_is_not_left_for_the_curator_by_a_merge_or_its_undo(home):
    home.skill("a")
    home.skill("b")
    idle = {"created_by": "agent", "use_count": 1, "last_used_at": days_ago(200)}
    home.usage({"a": idle, "b": idle})
    change = merge(home)
    assert any("a is marked as viewed" in note for note in change["notes"])
    home.json("undo", change["id"], "--yes")
    for record in home.usage().values():
        assert record.pop("last_viewed_at") > days_ago(1) and record == idle


def test_not_duplicates_is_remembered_and_can_be_forgotten(demo):
    def suggested():
        return any(pair["b"] == "data/tidy-csv" for pair in demo.json("skills", "overlaps"))

    assert suggested()
    demo.json("skills", "distinct", "tidy-csv", "csv-clean")
    assert not suggested()
    demo.json("skills", "distinct", "csv-clean", "tidy-csv", "--forget")
    assert suggested()


def test_limit_gives_that_many_pairs_best_first_whatever_their_score(demo):
    scores = [pair["score"] for pair in demo.json("skills", "overlaps", "--limit", "100")]
    assert len(scores) == 100 and scores == sorted(scores, reverse=True)


@pytest.mark.parametrize("layout", ["inline", "reference"])
def test_what_only_looks_like_a_link_or_its_path_is_left_alone(home, layout):
    lines = [
        "Call f[x](y).",
        "[WARN]: disk",
        "~~~\n[a](../z)\n~~~",
        "See https://x.example/skills/b/ and /srv/my-skills/b/.",
    ]
    home.skill("cat/a")
    home.skill("b", "\n\n".join(lines))
    files = merge(home, "a", "b", "--layout", layout)["files"]
    result = "".join(home.read(file["path"]) for file in files if file["path"].endswith(".md"))
    assert [line for line in lines if line not in result] == []


@pytest.mark.parametrize("steps", ["1. Copy.\n2. Stop.\n3. Start.", "1. Stop.\n2. Wipe.\n3. Restore.\n4. Check."])
def test_steps_in_another_order_or_of_another_procedure_stay_whole(home, steps):
    home.skill("a", "## Upgrade\n\n1. Stop.\n2. Copy.\n3. Start.\n")
    home.skill("b", f"## Rollback\n\n{steps}\n")
    merge(home)
    assert steps in home.read("skills/a/SKILL.md")


def test_a_tab_in_the_frontmatter_is_no_obstacle(home):
    home.write("skills/a/SKILL.md", "---\nname: a\ndescription:\tPack folders.\t# why\n---\nBody.\n")
    home.skill("b", description="Ship archives.")
    merge(home, "a", "b", "--description", "Pack and ship.")
    assert home.skills()["a"]["description"] == "Pack and ship."


def test_a_private_key_is_masked_in_the_ledger_and_among_lost_lines(home, tmp_path):
    home.skill("a")
    home.skill("b", "-----BEGIN PRIVATE KEY-----\n" + "MIIEvQfake" * 6 + "\n-----END PRIVATE KEY-----\n")
    (own := tmp_path / "own.md").write_text(home.read("skills/a/SKILL.md"))
    result = home.run("skills", "merge", "a", "b", "--ledger", "--result", str(own), "--json")
    assert "BEGIN PRIVATE" in result.out and "MIIEvQ" not in result.out


def test_a_merge_is_blocked_by_a_secret_that_it_carries_or_that_an_edit_adds(home, tmp_path):
    home.skill("a")
    home.skill("b")
    home.write("skills/b/scripts/run.sh", "export TRACKER_TOKEN=4hT9qLw2Zx7Rb0Vn")
    assert "scripts/run.sh, line 1: secret" in home.refuses("skills", "merge", "a", "b")
    (own := tmp_path / "own.md").write_text(home.read("skills/a/SKILL.md") + "Router password: Tall-Heron-42\n")
    assert "SKILL.md, line 6: secret" in home.run("skills", "merge", "a", "b", "--result", str(own)).err


def test_an_edit_does_not_overwrite_what_the_agent_patched_after_it(home):
    home.skill("a")
    home.skill("b")
    workspace = home.open()
    sheet = MergeSheet(workspace, Group(workspace.snapshot().skills, ()))
    snapshot = home.open().snapshot()
    sheet.edit(sheet.propose(snapshot).merge.text + "Mine.\n", sheet.propose(snapshot))
    home.skill("a", "Patched.\n")
    with pytest.raises(Outdated):
        sheet.propose(snapshot)
    assert "Patched." in sheet.propose(snapshot, for_editing=True).merge.intent.lost_lines


def test_a_job_and_its_reverse_are_not_duplicates(home):
    body = "Connect to the Postgres host, take the nightly archive in /srv/pg, and check the table counts afterwards.\n"
    home.skill("pg-backup", body, "Postgres archives.")
    home.skill("pg-restore", body, "Postgres archives.")
    assert home.json("skills", "overlaps") == []
