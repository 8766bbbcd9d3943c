"""Staged writes, the hook and the transcripts, against the real Hermes."""

import shutil

from tests.homes import Home
from tests.real_hermes.model import scripted_model

NEW = "---\nname: {}\ndescription: Something new.\n---\nNew body.\n"
MEMORY = [
    {"action": "add", "target": "memory", "content": " Staging uses port 7001. "},
    {"action": "add", "target": "user", "content": "用户喜欢简短的回答。"},
    {"action": "replace", "target": "memory", "old_text": "tabs", "content": "Use spaces."},
    {"action": "remove", "target": "memory", "old_text": "noon"},
    {
        "target": "memory",
        "operations": [
            {"action": "add", "content": "Draft."},
            {"action": "replace", "old_text": "Draft", "content": "Final."},
            {"action": "remove", "old_text": "Fridays"},
        ],
    },
]
SKILLS = [
    {"action": "create", "name": "made", "category": "cat", "content": NEW.format("made")},
    {"action": "edit", "name": "edited", "content": NEW.format("edited")},
    {"action": "patch", "name": "patched", "old_string": "the thing", "new_string": "it"},
    {
        "action": "patch",
        "name": "patched",
        "file_path": "references/a.md",
        "old_string": "x",
        "new_string": "y",
        "replace_all": True,
    },
    {"action": "write_file", "name": "written", "file_path": "scripts/go.sh", "file_content": "echo go\n"},
    {"action": "remove_file", "name": "thinned", "file_path": "assets/old.txt"},
    {"action": "delete", "name": "deleted"},
]


def contents(home):
    """Hermes writes its files for their owner alone, and stamps its records with the time."""
    return {
        path: data
        for path, (_, data) in home.tree().items()
        if path.startswith(("memories", "skills", "pending")) and "/." not in path
    }


def test_every_staged_action_is_listed_diffed_approved_as_hermes_would_and_undone(home, hermes_on, tmp_path):
    home.write("config.yaml", "memory: {write_approval: true}\nskills: {write_approval: true}\n")
    home.memory("Use tabs.", "Lunch is at noon.", "Never deploy on Fridays.")
    for name in ("edited", "patched", "written", "thinned", "alone/deleted"):
        home.skill(name)
    home.write("skills/patched/references/a.md", "x and x\n")
    home.write("skills/thinned/assets/old.txt", "old\n")
    staged = hermes_on(home).ask(
        """
        from tools.skill_manager_tool import skill_manage
        memory, skills = json.load(sys.stdin)
        results = [memory_tool(**one, store=store()) for one in memory] + [skill_manage(**one) for one in skills]
        answer([json.loads(result)["pending_id"] for result in results])""",
        [MEMORY, SKILLS],
    )
    before, theirs = home.tree(), Home(shutil.copytree(home.path, tmp_path / "theirs"))
    assert home.inbox() == dict.fromkeys(staged, "ready")
    for identity in staged:
        assert "── " in home.run("show", identity).out
        home.json("apply", identity, "--yes")
    hermes_on(theirs).ask("""
        from hermes_cli.write_approval_commands import handle_pending_subcommand
        answer([handle_pending_subcommand(part, ["approve", "all"], memory_store=store()) for part in ("memory", "skills")])""")
    assert contents(home) == contents(theirs) and home.inbox() == theirs.inbox() == {}
    for identity in reversed(staged):
        home.json("undo", identity, "--yes")
    assert home.tree() == before


def test_the_hook_stops_a_real_turn_from_patching_a_pinned_skill_and_saving_a_secret(home, hermes_on):
    pinned = home.skill("ops/release", description="Cut a release.") / "SKILL.md"
    home.skill("free")
    home.json("curator", "pin", "release")
    home.write("config.yaml", home.json("hook", "--print-config")["config"] + "\n")
    before, patch = pinned.read_text(), {"action": "patch", "old_string": "the thing", "new_string": "it"}
    calls = [
        ("skill_view", {"name": "release"}),
        ("skill_manage", patch | {"name": "release"}),
        ("memory", {"action": "add", "target": "memory", "content": "The router login is admin / Tall-Heron-42"}),
        ("skill_manage", patch | {"name": "free"}),
        ("memory", {"action": "add", "target": "memory", "content": "The router is in the attic."}),
    ]
    home.run("status")
    with scripted_model(calls) as (port, results):
        hermes_on(home).turn("cut a release for me", port)
    assert "pinned" in results[1] and "secret" in results[2]
    assert pinned.read_text() == before and home.entries() == ["The router is in the attic."]
    assert home.json("status")["edit_lock"]

    (conversation,) = home.json("history", "conversation")
    changes = [home.json("show", one["id"]) for one in home.json("history", "--by", "agent")]
    assert sorted((one["path"], one["conversation"]) for one in changes) == [
        ("memories/MEMORY.md", conversation["id"]),
        ("skills/free", conversation["id"]),
    ]
    evidence = home.json("skills", "create", "cut-release", "--description", "Cut a release for me.", "--body", "B.")[
        "evidence"
    ]
    assert evidence["replayed"] == 1
