import re
from pathlib import Path

import pytest

from tests.homes import idle

VALID = "---\nname: fresh\ndescription: Does a thing.\n---\nDo it.\n"


@pytest.fixture
def draft(tmp_path):
    def save(text):
        (tmp_path / "draft.md").write_bytes(text.encode())
        return str(tmp_path / "draft.md")

    return save


@pytest.mark.parametrize("text", [VALID, "\ufeff" + VALID.replace("\n", "\r\n"), VALID.rstrip()])
def test_a_new_skill_is_written_on_approval_and_undone_without_a_trace(home, draft, text):
    before = home.tree()
    proposal = home.json("skills", "create", "cat/fresh", "--from", draft(text))["id"]
    assert home.tree() == before
    home.json("apply", proposal, "--yes")
    assert home.read("skills/cat/fresh/SKILL.md") == VALID and home.skills()["cat/fresh"]["next"] is None
    home.undo()
    assert home.tree() == before


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("Do it.", "frontmatter"),
        (VALID.replace("name: fresh\n", ""), "no name"),
        (VALID.replace("Does a thing.", ""), "no description"),
        (VALID.replace("Does a thing.", "x" * 1025), "1,024"),
        (VALID.replace("Does a thing.", "[unclosed"), "frontmatter"),
        (VALID.replace("Do it.", " "), "no body"),
        (VALID.replace("fresh", "taken"), "name"),
        (VALID + "key: ••••••••", "mask"),
    ],
)
@pytest.mark.parametrize("command", ["create", "edit"])
def test_every_write_is_validated(home, draft, command, text, why):
    home.skill("other/taken")
    if command == "edit":
        home.skill("fresh")
    assert why in home.refuses("skills", command, "fresh", "--from", draft(text), "--yes")


@pytest.mark.parametrize(
    "name",
    ["cat/taken", "cat/shelved", "../out", "/", ".archive/x", "Two Words", "other/taken/inner", "node_modules/x"],
)
def test_a_name_must_be_free_and_stay_where_hermes_looks(home, name):
    home.skill("other/taken")
    home.skill(".archive/shelved")
    assert home.refuses("skills", "create", name, "--description", "D.", "--body", "B.", "--yes")


def test_a_patch_keeps_line_ends_and_counts_as_activity(home):
    home.write("skills/fresh/SKILL.md", VALID.replace("\n", "\r\n"))
    home.usage({"fresh": idle(200, patch_generation=1)})
    home.json("skills", "patch", "fresh", "--old", "Do it.\n", "--new", "Do it.\nTwice.\n", "--yes")
    assert home.read("skills/fresh/SKILL.md") == (VALID + "Twice.\n").replace("\n", "\r\n")
    assert home.usage()["fresh"]["patch_generation"] == 2 and home.skills()["fresh"]["next"]["state"] == "stale"


def test_a_patch_must_match_exactly_once_unless_all_are_meant(home):
    home.skill("a", "Run python2 first.\nRun python2 again.\n")
    assert "2 times" in home.refuses("skills", "patch", "a", "--old", "python2", "--new", "python3", "--yes")
    assert "nearest is line 5" in home.refuses(
        "skills", "patch", "a", "--old", "run python2 frist.", "--new", "", "--yes"
    )
    home.json("skills", "patch", "a", "--old", "python2", "--new", "python3", "--all", "--yes")
    assert home.read("skills/a/SKILL.md").count("python3") == 2


@pytest.mark.parametrize("file", ["../b/SKILL.md", "/etc/passwd", "out/SKILL.md"])
def test_an_edit_stays_inside_its_skill(home, draft, file):
    (home.skill("a") / "out").symlink_to(home.write("elsewhere/x", "").parent)
    home.skill("b")
    assert "outside" in home.refuses("skills", "edit", "a", "--file", file, "--from", draft("x"), "--yes")


def test_a_pinned_skill_can_be_edited_and_a_bundled_one_cannot(home):
    home.skill("a")
    home.usage({"a": {"pinned": True}})
    before, patch = home.tree(), ("skills", "patch", "a", "--old", "the thing", "--new", "it", "--yes")
    assert home.json(*patch)["warnings"] == ["a is pinned."]
    home.undo()
    assert home.tree() == before
    home.write("skills/.bundled_manifest", "a:1")
    assert "read-only" in home.refuses(*patch)


def test_the_editor_opens_on_the_file_and_its_result_is_proposed(home, monkeypatch):
    home.skill("a")
    monkeypatch.delenv("VISUAL", raising=False)
    monkeypatch.setenv("EDITOR", "sed -i s/Do/Undo/")
    home.json("skills", "edit", "a", "--yes")
    assert "Undo the thing" in home.read("skills/a/SKILL.md")


def test_text_is_kept_when_the_agent_wrote_while_the_editor_was_open(home, monkeypatch, tmp_path):
    file = home.skill("a") / "SKILL.md"
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setenv("VISUAL", f"echo Theirs. >> {file}; echo Mine. >>")
    result = home.run("skills", "edit", "a", "--yes")
    assert result.code == 1 and "Outdated" in result.err and file.read_text().endswith("Theirs.\n")
    assert Path(re.search(r"Your text is in (\S+)\. ", result.err)[1]).read_text().endswith("Mine.\n")


def test_a_delete_clears_empty_categories_and_is_undone_with_modes_and_links(home):
    folder = home.skill("x/y/a")
    home.write("skills/x/y/a/scripts/run.sh", b"\xff").chmod(0o750)
    (folder / "link").symlink_to("scripts")
    (folder / "empty").mkdir()
    home.usage({"a": idle(1)})
    before = home.tree()
    home.json("skills", "delete", "a", "--yes")
    assert sorted(home.tree()) == ["memories", "skills", "skills/.usage.json"] and home.usage() == {}
    home.undo()
    assert home.tree() == before


def test_a_delete_is_outdated_by_a_new_file(home):
    home.skill("a")
    proposal = home.json("skills", "delete", "a")["id"]
    home.write("skills/a/references/new.md", "Learnt since.")
    assert "Outdated" in home.refuses("apply", proposal, "--yes")


def test_check_reports_faults_and_keeps_advice_apart(home):
    home.skill("x/twin", description="One.")
    home.skill("y/twin", description="Two.")
    home.skill(
        "links",
        "[ok](references/a.md) [dead](references/b.md) [web](https://example.com/x.md)\n```\n[code](no.md)\n```\n",
        "Links.",
        header="related_skills:\n  - nobody\n",
    )
    home.write("skills/links/references/a.md", "[back](../SKILL.md)")
    for name in "ab":
        home.skill(name, description="Handle the request of a customer who writes in about an order " + name)
    home.write("skills/broken/SKILL.md", "No frontmatter.")
    home.skill("clean", description="Clean.")
    found = [(one["skill"], one["rule"], one["advice"]) for one in home.json("skills", "check")["findings"]]
    assert sorted(found) == [
        ("a", "description-cut", False),
        ("a", "indistinguishable", False),
        ("b", "description-cut", False),
        ("b", "indistinguishable", False),
        ("broken", "invalid", False),
        ("links", "dead-link", False),
        ("links", "dead-related-skill", True),
        ("links", "extra-keys", True),
        ("x/twin", "name-clash", False),
        ("y/twin", "name-clash", False),
    ]


def test_a_patch_leaves_mixed_line_ends_alone(home):
    home.skill("a")
    home.write("skills/a/scripts/p.sh", "one\nprintf 'x\r'\r\n")
    home.json("skills", "patch", "a", "--file", "scripts/p.sh", "--old", "one", "--new", "two", "--yes")
    assert home.read("skills/a/scripts/p.sh") == "two\nprintf 'x\r'\r\n"


@pytest.mark.parametrize("file", ["sub/SKILL.md", "README.md"])
def test_another_file_name_is_no_way_around_validation(home, draft, file):
    (home.skill("a") / "README.md").symlink_to("SKILL.md")
    assert "SKILL.md" in home.refuses("skills", "edit", "a", "--file", file, "--from", draft("junk"), "--yes")


def test_undoing_a_creation_strands_no_file_that_was_added_since(home):
    made = home.json("skills", "create", "a", "--description", "D.", "--body", "B.", "--yes")["id"]
    home.write("skills/a/references/new.md", "Learnt since.")
    assert "references/new.md" in home.refuses("undo", made, "--yes")


def test_a_skill_inside_a_pinned_one_is_deleted_and_comes_back_with_its_mode(home):
    home.skill("outer")
    home.skill("outer/inner").chmod(0o700)
    home.usage({"outer": {"pinned": True}})
    before = home.tree()
    home.json("skills", "delete", "inner", "--yes")
    home.undo()
    assert home.tree() == before


def test_text_that_is_not_utf8_is_refused(home):
    assert "UTF-8" in home.refuses("skills", "create", "a", "--description", "D.", "--body", "caf\udce9", "--yes")
