"""The files besides memory that an agent gets on every turn."""

import json
import os

import pytest

from tests.hosts import Folder

LINES = [f"Rule {n:04} holds for every reply." for n in range(1000)]


def loaded(home):
    return {os.path.basename(file.path): file.text for file in home.open().snapshot().instructions}


def refreshes(home, path):
    workspace, file = home.open(), (home.path / path).resolve()
    return str(file.parent) in workspace.snapshot().folders and workspace.host.files.affects_snapshot(file)


def test_hermes_loads_its_soul_without_the_bom_and_no_file_of_the_working_folder(home):
    home.write("SOUL.md", "\ufeffBe brief.\r\nKeys are in ~/.ssh.\r\n")
    home.write("AGENTS.md", "Only loaded when Hermes starts in this folder.")
    assert loaded(home) == {"SOUL.md": "Be brief.\nKeys are in ~/.ssh."}
    assert refreshes(home, "SOUL.md")


@pytest.mark.parametrize(
    ("line", "listed"),
    [(b"Check in with Sam daily.", {"SOUL.md": ""}), ("A family: 👩‍👧".encode(), {"SOUL.md": ""}), (b"caf\xe9", {})],
)
def test_nothing_is_loaded_from_a_soul_that_hermes_blocks_or_cannot_read(home, line, listed):
    home.write("SOUL.md", b"Be brief.\n" + line)
    assert loaded(home) == listed


def test_only_the_whole_lines_around_hermess_cut_are_listed(home):
    home.write("SOUL.md", "\n".join(LINES))
    assert loaded(home)["SOUL.md"].splitlines() == [*LINES[:424], "", *LINES[-121:]]
    home.write("config.yaml", "context_file_max_chars: 200\n")
    assert loaded(home)["SOUL.md"].splitlines() == [*LINES[:4], "", LINES[-1]]


def test_openclaw_loads_three_workspace_files(claw):
    for name in ("AGENTS", "SOUL", "IDENTITY", "BOOTSTRAP", "TOOLS", "HEARTBEAT", "USER", "MEMORY"):
        claw.write(f"workspace/{name}.md", f"From {name}.\n")
    assert loaded(claw) == {f"{name}.md": f"From {name}." for name in ("AGENTS", "SOUL", "IDENTITY")}
    assert refreshes(claw, "workspace/IDENTITY.md")


def test_openclaws_caps_cut_a_file_and_leave_out_those_after_the_total(claw):
    claw.config({"agents": {"defaults": {"bootstrapMaxChars": 2000, "bootstrapTotalMaxChars": 4000}}})
    for name in ("AGENTS", "SOUL", "IDENTITY"):
        claw.write(f"workspace/{name}.md", "\n".join(LINES))
    assert {name: text.splitlines() for name, text in loaded(claw).items()} == {
        "AGENTS.md": [*LINES[:27], "", *LINES[-5:]],
        "SOUL.md": [*LINES[:43], "", *LINES[-14:]],
        "IDENTITY.md": [],
    }


@pytest.mark.parametrize("config", ["{agents: {defaults: {contextInjection: 'continuation-skip'}}}", "{broken"])
def test_nothing_is_listed_when_openclaw_may_skip_its_files(claw, config):
    claw.write("workspace/AGENTS.md", "Be brief.")
    claw.config(config)
    assert loaded(claw) == {}


def test_a_linked_file_that_openclaw_refuses_is_not_listed(claw):
    (claw.path / "workspace/SOUL.md").symlink_to(claw.write("../soul.md", "Be brief."))
    assert loaded(claw) == {}


def test_claude_code_loads_the_users_and_the_projects_files_and_their_unscoped_rules(claude):
    claude.write("CLAUDE.md", "---\ntitle: Mine\n---\nBe brief.\n\n<!-- Not for the model. -->\n")
    claude.write("rules/deep/style.md", "Use tabs.")
    claude.write("rules/python.md", '---\npaths: "*.py"\n---\nUse ruff.')
    claude.write("rules/excluded.md", "Never loaded.")
    claude.write("settings.json", json.dumps({"claudeMdExcludes": ["**/rules/excluded.{md,txt}"]}))
    claude.write("../shop/CLAUDE.local.md", "The port is 8080.")
    claude.write("../shop/.claude/rules/tests.md", "Run the tests.")
    claude.write("../shop/docs/CLAUDE.md", "Only loaded on demand.")
    assert sorted(loaded(claude).values()) == ["Be brief.", "Run the tests.", "The port is 8080.", "Use tabs."]
    assert all(refreshes(claude, path) for path in ("CLAUDE.md", "rules/deep/new.md", "../shop/CLAUDE.md"))
    assert not refreshes(claude, "../shop/main.py")
    (claude.code / ".git/worktrees").mkdir(parents=True)
    assert "CLAUDE.local.md" not in loaded(claude)


def test_imports_are_followed_for_four_hops_but_not_from_code_or_out_of_the_project(claude):
    claude.write("CLAUDE.md", "See @hop1.md and @~/far.md. Not `@code.md` or me@code.md\n\n```\n@code.md\n```")
    for n in range(1, 6):
        claude.write(f"hop{n}.md", f"@hop{n + 1}.md @CLAUDE.md")
    claude.write("../shop/CLAUDE.md", "@docs/inside.md @../outside.md @docs/missing.md")
    for path in ("code.md", "../far.md", "../outside.md", "../shop/docs/inside.md"):
        claude.write(path, "A rule.")
    assert set(loaded(claude)) == {"CLAUDE.md", "far.md", "inside.md", "hop1.md", "hop2.md", "hop3.md", "hop4.md"}
    assert refreshes(claude, "../far.md")
    assert refreshes(claude, "../shop/docs/missing.md")


def test_importing_one_file_of_a_skill_does_not_hide_changes_to_the_others(claude):
    claude.skill("tidy")
    claude.write("CLAUDE.md", "@skills/tidy/notes.md")
    assert refreshes(claude, "skills/tidy/SKILL.md")


def test_a_plain_folder_has_no_agent(tmp_path):
    folder = Folder(tmp_path / "user")
    folder.write("AGENTS.md", "Be brief.")
    assert loaded(folder) == {}
