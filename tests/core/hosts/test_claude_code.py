import json
import subprocess
import sys

import pytest

from tests.cli.test_hook import LOADED
from tests.homes import run

SKILL = {"name": "Skill", "input": {"skill": "tidy"}}
SECRET = "The router password is Heron-4471x"


def notes(home):
    return home.json("status")["memory"][0]


def by_name(home, *options):
    return {one["name"]: one for one in home.json(*options, "skills", "list")}


def hook(home, tool, *arguments, event="PreToolUse", raw=None, **given):
    """Why the call was denied, or None."""
    call = {"hook_event_name": event, "session_id": "s", "cwd": str(home.code), "tool_name": tool, "tool_input": given}
    command = [sys.executable, "-c", LOADED, *(arguments or ["hook"])]
    done = subprocess.run(
        command, input=raw or json.dumps(call, default=str), capture_output=True, text=True, check=True
    )
    assert not {"typer", "rich", "yaml", "filelock"} & set(done.stderr.split())
    answer = json.loads(done.stdout)
    assert not answer or answer["hookSpecificOutput"]["permissionDecision"] == "deny"
    return answer.get("hookSpecificOutput", {}).get("permissionDecisionReason")


def test_the_lines_past_the_200th_are_named_and_comments_do_not_count(claude):
    claude.write(
        claude.notes, "---\na: b\n---\n<!-- one\ntwo -->\n\n" + "".join(f"- Fact {n}\n" for n in range(1, 211))
    )
    found = notes(claude)
    assert (found["lines"], found["percent"], found["unseen"]) == (210, 105, {"first_line": 207, "last_line": 216})
    assert claude.json("memory", "show")[0]["unseen_texts"] == [f"Fact {n}" for n in range(201, 211)]
    assert "211 lines" in claude.refuses("memory", "add", "Staging uses port 7001.", "--yes")
    claude.json("memory", "remove", "Fact 210", "--yes")


def test_the_size_cap_is_in_utf16_units_and_cuts_at_a_line_end(claude):
    claude.write(claude.notes, "".join(f"- L{n:03} {'😀' * 96}\n" for n in range(1, 180)))
    assert (notes(claude)["chars"], notes(claude)["unseen"]["first_line"]) == (35_799, 126)


def test_a_long_index_line_moves_its_detail_into_the_file_that_it_links_to(claude):
    claude.topic("deploys.md", "Deploy from main.\n")
    claude.memory(
        line := "[Deploys](deploys.md) — the order of a deploy. "
        + "The worker holds a lock on the orders table. " * 5
        + "Stop it."
    )
    claude.json("apply", claude.json("memory", "trim")["id"], "--only", "1", "--yes")
    assert claude.entries() == ["[Deploys](deploys.md) — the order of a deploy"]
    assert line in claude.read(f"{claude.stored}/memory/deploys.md")


def test_a_dead_link_whose_file_has_come_back_is_not_removed(claude):
    claude.memory("[Gone](gone.md) — a hint")
    proposal = claude.json("memory", "trim")
    claude.topic("gone.md")
    assert "Outdated" in claude.refuses("apply", proposal["id"], "--yes")


def test_a_fact_about_the_user_goes_into_the_one_file_that_there_is(claude):
    claude.json("memory", "add", "The user prefers short answers.", "--yes")
    assert claude.entries() == ["The user prefers short answers."] and claude.verdicts() == ["KEEP"]
    assert "no such file" in claude.refuses("memory", "add", "Likes tea.", "--target", "user", "--yes")


def test_the_project_is_the_one_that_the_working_folder_belongs_to(claude, monkeypatch):
    other, stored = claude.project("my.blog")
    claude.write(f"{stored}/memory/MEMORY.md", "- Posts are in drafts/.\n")
    claude.memory("Use tabs.")
    claude.write("../shop/.git/HEAD", "")
    claude.write("../tree/src/.keep", "")
    claude.write("../tree/.git", f"gitdir: {claude.code}/.git/worktrees/tree\n")
    assert "lists the others" in claude.run("status").err
    monkeypatch.chdir(claude.user / "tree/src")
    assert json.loads(run("status", "--json").out)["profile"] == "shop"
    for options in (("--profile", "my.blog"), ("--profile", str(other)), ("--home", f"{claude.path}/{stored}/memory")):
        assert json.loads(run(*options, "memory", "show", "--json").out)[0]["texts"] == ["Posts are in drafts/."]


def test_personal_beats_project_and_only_enabled_plugins_count(claude):
    for root in ("skills", "../shop/.claude/skills"):
        claude.skill("tidy", name="label", root=root)
    claude.skill("cat/nested")
    claude.write("skills/bare/SKILL.md", "# Has no frontmatter\n")
    for plugin in ("on", "off"):
        claude.skill("tool", root=f"plugins/cache/{plugin}/skills")
    installed = {
        "on@m": [{"installPath": str(claude.path / "plugins/cache/on")}],
        "off@m": {"installPath": str(claude.path / "plugins/cache/off")},
    }
    claude.write("plugins/installed_plugins.json", json.dumps({"plugins": installed}))
    claude.write("settings.json", json.dumps({"enabledPlugins": {"on@m": True, "off@m": False}}))
    listed = [
        (one["name"], one["root"].split("/")[-3], one["state"], one["origin"]) for one in claude.json("skills", "list")
    ]
    assert sorted(listed) == [
        ("bare", "user", "active", "manual"),
        ("on:tool", "cache", "active", "hub"),
        ("tidy", "shop", "disabled", "manual"),
        ("tidy", "user", "active", "manual"),
    ]
    assert [one["path"] for one in claude.json("status")["problems"]] == ["skills/cat/nested"]
    assert "read-only" in claude.refuses("curator", "archive", "on:tool")


def test_both_ways_of_invoking_a_skill_count_in_every_project_and_a_built_in_command_does_not(claude):
    for name in ("tidy", "typed", "clear"):
        claude.skill(name)
    loaded = ("Base directory for this skill: /somewhere",)
    claude.talked(
        "a", "<command-name>/clear</command-name>", SKILL, loaded, "<command-name>/typed</command-name>", loaded, days=3
    )
    claude.talked("b/subagents/agent-1", SKILL, days=1, stored=claude.project("blog")[1])
    assert {name: one["usage"] and one["usage"]["uses"] for name, one in by_name(claude).items()} == {
        "tidy": 2,
        "typed": 1,
        "clear": None,
    }


def test_over_the_budget_the_least_used_keep_only_their_name(claude):
    for name in ("idle", "tidy"):
        claude.skill(name, description="x" * 100)
    claude.talked("a", SKILL)
    claude.write("settings.json", json.dumps({"env": {"SLASH_COMMAND_TOOL_CHAR_BUDGET": "150"}}))
    assert {name: len(one["index_description"]) for name, one in by_name(claude).items()} == {"idle": 0, "tidy": 100}
    assert "1 skill by name only" in claude.run("status").out


def test_a_pin_of_a_personal_skill_holds_in_every_project_and_one_of_a_projects_only_there(claude):
    claude.project("blog")
    claude.skill("tidy")
    for project in ("shop", "blog"):
        claude.skill("deploy", root=f"../{project}/.claude/skills")
    claude.json("--profile", "shop", "curator", "pin", "tidy", "deploy")
    assert {name: one["pinned"] for name, one in by_name(claude, "--profile", "blog").items()} == {
        "tidy": True,
        "deploy": False,
    }


def test_only_what_the_user_typed_is_reviewed(claude):
    wish = "Remember that the label printer only takes {} mm rolls."
    claude.talked(
        "a",
        (wish.format(1),),
        f"Go on.\n<system-reminder>\n{wish.format(2)}",
        f"<bash-stdout>{wish.format(3)}",
        wish.format(62),
    )
    claude.json("review")
    assert ["62 mm" in one["summary"] for one in claude.json("inbox")] == [True]


def test_the_hook_denies_an_edit_of_a_pinned_skill_and_a_new_secret(claude):
    held, free = (claude.skill(name, root="../shop/.claude/skills") for name in ("held", "free"))
    claude.json("curator", "pin", "held")
    assert "pinned" in hook(claude, "Edit", file_path=".claude/skills/held/SKILL.md", old_string="Do", new_string="Try")
    assert "pinned" in hook(claude, "Write", "hook", "--host=claude-code", file_path=held / "new.md", content="x")
    assert "secret" in hook(claude, "Write", file_path=claude.path / claude.notes, content=SECRET)
    assert "secret" in hook(
        claude, "MultiEdit", file_path=free / "SKILL.md", edits=[{"old_string": "Do", "new_string": SECRET}]
    )
    claude.write("settings.json", claude.json("hook", "--print-config")["config"])
    assert claude.json("status")["edit_lock"]


def test_the_hook_says_nothing_of_other_files_tools_and_events_or_of_what_was_there(claude):
    held = claude.skill("held") / "SKILL.md"
    claude.json("curator", "pin", "held")
    claude.memory(SECRET)
    assert hook(claude, "Write", file_path=claude.code / "notes/skills/x/test.py", content=SECRET) is None
    assert hook(claude, "Read", file_path=held) is None
    assert hook(claude, "Write", event="PostToolUse", file_path=held, content="x") is None
    assert (
        hook(claude, "Write", file_path=claude.path / claude.notes, content=claude.read(claude.notes) + "- More.\n")
        is None
    )


@pytest.mark.parametrize(
    ("arguments", "raw"),
    [
        (("hook", "--no-such-option"), None),
        (("--hots", "claude-code", "hook"), None),
        (("--home", "hook"), None),
        (("--host", "nobody", "hook"), None),
        (("--home", "/no/such/folder", "hook"), None),
        (("--host", "claude-code", "hook"), "not json"),
        (
            ("--host", "claude-code", "hook"),
            '{"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": []}',
        ),
    ],
)
def test_the_hook_never_blocks_by_accident(claude, arguments, raw):
    claude.write("trimtab/skills.json", "{broken")
    assert hook(claude, "Write", *arguments, raw=raw, file_path=claude.skill("a") / "SKILL.md", content="x") is None


def test_a_proposal_about_one_roots_skill_never_applies_to_its_twin_in_another(claude):
    personal, _ = (claude.skill("deploy", root=root) for root in ("skills", "../shop/.claude/skills"))
    proposal = claude.json("skills", "delete", str(personal))
    claude.json("curator", "archive", str(personal))
    assert "Outdated" in claude.refuses("apply", proposal["id"], "--yes")


def test_a_merge_in_a_project_leaves_a_personal_skill_as_it_is(claude):
    text = (claude.skill("publish", "Use the `fmt` skill first.\n") / "SKILL.md").read_text()
    for name in ("fmt", "clean"):
        claude.skill(name, root="../shop/.claude/skills")
    claude.json("skills", "merge", "clean", "fmt", "--yes")
    assert claude.read("skills/publish/SKILL.md") == text


def test_a_pin_holds_however_the_folder_is_opened_and_is_reported_once_its_skill_is_gone(claude):
    folder = claude.skill("deploy", root="../shop/.claude/skills")
    claude.json("curator", "pin", "deploy")
    for home in (folder.parents[1], folder.parent):
        assert run("--home", str(home), "curator", "archive", "deploy").code == 1
    folder.rename(folder.with_name("ship"))
    assert "was pinned" in claude.json("status")["problems"][0]["message"]
    assert hook(claude, "Write", file_path=folder / "SKILL.md", content="x") is None


def test_memory_is_not_changed_unasked_in_a_project_that_is_only_a_guess(claude):
    claude.project("blog")
    assert "--profile" in claude.refuses("memory", "add", "Use tabs.", "--yes")


def test_a_rule_that_survives_only_in_a_dead_links_hint_stays(claude):
    claude.memory("[Gone](gone.md) — never deploy on Fridays")
    claude.json("memory", "trim", "--yes")
    assert claude.entries() == ["never deploy on Fridays"]
