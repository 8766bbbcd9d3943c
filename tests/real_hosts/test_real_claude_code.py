import json
import re

import pytest

from tests.real_hosts import programs
from tests.real_hosts.programs import texts_in


def ask(claude, model, said="Hello", *script):
    model.script = list(script)
    return "\n".join(
        programs.claude(
            claude, model, "-p", said, "--allowedTools", "Skill,Read,Write,Edit", "--permission-mode", "acceptEdits"
        )
    )


def listed(claude, model):
    return re.search(r"Skill tool:\n\n((?:- .*\n)+)", ask(claude, model) + "\n")[1].splitlines()


@pytest.mark.parametrize("budget", [50_000, 1900, 400, 60])
def test_its_skill_listing_agrees_with_ours(claude, model, budget):
    built_in = listed(claude, model)  # they take from the budget first, and Trimtab cannot see them
    ours = {"SLASH_COMMAND_TOOL_CHAR_BUDGET": str(budget)}
    theirs = {"SLASH_COMMAND_TOOL_CHAR_BUDGET": str(budget + sum(len(line) + 1 for line in built_in))}
    for name in ("tidy", "off", "bare", "cat/nested", ".dotted", "gone"):
        claude.skill(name, description=f"About {name}.")
    claude.skill("folder", name="label", header="when_to_use: When asked.\n")
    claude.skill("tidy", description="Shadowed.", root="../shop/.claude/skills")
    claude.skill("local", description="Use when: asked 😀", root="../shop/.claude/skills")
    claude.skill("long", description="word " * 400)
    claude.skill("manual", header="disable-model-invocation: true\n")
    claude.skill("pythonic", header='paths: "*.py"\n')
    claude.write("skills/plain/SKILL.md", "# Has no frontmatter\n\nText.\n")
    claude.write(
        "settings.json",
        json.dumps(
            {
                "skillOverrides": {"off": "off", "bare": "name-only"},
                "env": theirs,
            }
        ),
    )
    claude.skill("tool", root="../market/box/skills")
    claude.write("../market/box/.claude-plugin/plugin.json", '{"name": "box"}')
    claude.write(
        "../market/.claude-plugin/marketplace.json",
        json.dumps({"name": "m", "owner": {"name": "x"}, "plugins": [{"name": "box", "source": "./box"}]}),
    )
    programs.claude(claude, model, "plugin", "marketplace", "add", str(claude.user / "market"))
    programs.claude(claude, model, "plugin", "install", "box@m")
    ask(claude, model, "/long")
    claude.json("curator", "archive", "gone")
    listing = "\n".join(line for line in listed(claude, model) if line not in built_in)
    claude.write("settings.json", json.dumps(json.loads(claude.read("settings.json")) | {"env": ours}))
    lines = dict(re.findall(r"(?m)^- (\S+?)(?: \(\S+\))?(?:: (.*))?$", listing))
    assert {
        one["name"]: one["index_description"] for one in claude.json("skills", "list") if one["index_cost"]
    } == lines
    assert claude.json("status")["index_cost"] == len(listing.encode("utf-16-le")) // 2


@pytest.mark.parametrize(
    ("opening", "line", "count"),
    [
        ("", "- L{}\n", 200),
        ("", "- L{}\n", 201),
        ("---\na: b\n---\n\n<!-- one\ntwo -->\n\n# Index\n\n", "- L{} <!-- inline -->\n", 260),
        ("", "- L{} " + "😀" * 96 + "\n", 180),
        ("\ufeff", "- L{} " + "x" * 192 + "\r\n", 180),
        ("", "- L{}\n<!-- between -->\n\n", 230),
    ],
)
def test_it_loads_the_lines_of_the_index_that_we_say(claude, model, opening, line, count):
    claude.write(claude.notes, opening + "".join(line.format(f"{n:03}") for n in range(count)))
    loaded = set(re.findall(r"(?m)^(?:> )?- (L\d+)", ask(claude, model)))
    (index,) = claude.json("memory", "show")
    assert {text[:4] for text in index["texts"] if text not in index["unseen_texts"]} == loaded


def test_a_move_reaches_its_prompt_and_both_kinds_of_use_are_counted(claude, model):
    for name in ("called", "typed", "unused"):
        claude.skill(name)
    claude.memory("TODO: move the Grafana dashboards off the old Raspberry Pi and onto the new server.")
    claude.json("apply", claude.json("memory", "trim", "--to", "1=handoff")["id"], "--yes")
    prompt = ask(claude, model, "Hello", ("Skill", {"skill": "called"}))
    assert "[Open tasks](handoff.md)" in prompt and "Grafana" not in prompt
    ask(claude, model, "/typed now")
    (claude.user / ".claude.json").unlink()  # its own counter, so that only the transcripts tell
    assert {path: one["usage"] and one["usage"]["uses"] for path, one in claude.skills().items()} == {
        "called": 1,
        "typed": 1,
        "unused": None,
    }


@pytest.mark.parametrize("typo", ["", " --no-such-option"])
def test_the_hook_stops_its_write_of_a_secret_and_nothing_else(claude, model, typo):
    claude.write("settings.json", claude.json("hook", "--print-config")["config"].replace(' hook"', f' hook{typo}"'))
    secret, harmless = (claude.path / claude.stored / "memory" / name for name in ("a.md", "b.md"))
    writes = {secret: "The router password is Heron-4471x", harmless: "Use tabs."}
    ask(claude, model, "Go", *(("Write", {"file_path": str(file), "content": text}) for file, text in writes.items()))
    assert harmless.exists() and secret.exists() == bool(typo)
    assert ("holds a secret" in " ".join(texts_in(model.requests[-1]["messages"]))) != bool(typo)


def test_the_hook_stops_its_edit_of_a_pinned_skill(claude, model):
    file = str(claude.skill("held") / "SKILL.md")
    claude.json("curator", "pin", "held")
    claude.write("settings.json", claude.json("hook", "--print-config")["config"])
    ask(
        claude,
        model,
        "Go",
        ("Read", {"file_path": file}),
        ("Edit", {"file_path": file, "old_string": "Do the", "new_string": "Skip the"}),
    )
    assert "has pinned the skill" in " ".join(texts_in(model.requests[-1]["messages"]))


def test_the_instructions_that_are_listed_are_those_that_it_loads(claude, model):
    files = {
        "CLAUDE.md": "@hop1.md `@code.md` @~/far.md. **@bold.md** <!-- @comment.md -->\n\n```\n@fence.md\n```",
        "../shop/CLAUDE.md": "@docs/inside.md @../outside.md",
        **{f"hop{n}.md": f"@hop{n + 1}.md" for n in range(1, 6)},
    }
    rest = "code.md bold.md comment.md fence.md ../far.md ../outside.md rules/deep/rule.md rules/excluded.md"
    project = "docs/inside.md docs/CLAUDE.md CLAUDE.local.md .claude/CLAUDE.md .claude/rules/rule.md"
    files |= dict.fromkeys([*rest.split(), *(f"../shop/{name}" for name in project.split())], "")
    for n, (path, text) in enumerate(files.items()):
        claude.write(path, f"MARK{n} {text}\n\n<!-- MARK100 -->\n")
    claude.write("rules/scoped.md", "---\npaths: '*.py'\n---\nMARK101\n")
    claude.write("settings.json", json.dumps({"claudeMdExcludes": ["**/excluded.md"]}))
    ours = " ".join(file.text for file in claude.open().snapshot().instructions)
    assert set(re.findall(r"MARK\d+", ours)) == set(re.findall(r"MARK\d+", ask(claude, model)))


@pytest.mark.parametrize(
    ("file", "settings"),
    [
        ("../shop/.claude/settings.json", {"autoMemoryDirectory": "~/far"}),
        ("settings.json", {"autoMemoryDirectory": "far"}),
        ("settings.json", {"autoMemoryEnabled": False}),
        ("settings.json", {"autoMemoryEnabled": False, "env": {"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "0"}}),
        ("settings.json", {"env": {"CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1"}}),
    ],
)
def test_it_loads_the_memory_that_we_say(claude, model, file, settings):
    claude.memory("MARK1")
    claude.write("../far/MEMORY.md", "- MARK2\n")
    claude.write(file, json.dumps(settings))
    (index,) = claude.json("memory", "show")
    assert re.findall(r"MARK\d", ask(claude, model)) == (index["texts"] if index["loaded"] else [])
