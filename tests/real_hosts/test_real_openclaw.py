import json
import os
import random
import re
import sqlite3
import uuid
from contextlib import closing

from tests.real_hosts.programs import openclaw, openclaw_function, texts_in
from trimtab.core.hosts.openclaw import caps

EVENT = "The router is offline from 2024-03-02 to 2024-03-04; no calls then."


def configure(claw, model, **more):
    provider = {
        "baseUrl": model.url,
        "apiKey": "none",
        "api": "anthropic-messages",
        "models": [{"id": "m", "name": "m"}],
    }
    settings = {"models": {"providers": {"mock": provider}}, "agents": {"defaults": {"model": {"primary": "mock/m"}}}}
    claw.config(settings | {"update": {"checkOnStart": False}, "memory": {"search": {"enabled": False}}} | more)


def turn(claw, model, said, *script):
    """The system prompt of a new conversation."""
    model.script, model.requests = list(script), []
    openclaw(claw, "agent", "--local", "--agent", "main", "--session-id", str(uuid.uuid4()), "-m", said)
    return "\n".join(texts_in(model.requests[0]["system"]))


def messy(claw):
    for root in (
        "workspace/skills",
        "workspace/.agents/skills",
        "../.agents/skills",
        "skills",
        "agents/main/agent/workshop-skills",
        "../extra",
    ):
        claw.skill("everywhere", description=f"From {root}.", root=root)
        claw.skill(f"only-{len(root)}-{root[3]}", root=root)
    for path in (
        "a/b/c/d/e/deep",
        "a/b/c/d/e/f/too-deep",
        "outer",
        "outer/inner",
        ".hidden/x",
        "node_modules/y",
        "backup/old",
        "Z_z",
        "z-z",
        "z.z",
        "weather",
        "off",
    ):
        claw.skill(path)
    claw.skill("twin-a", name="twin", description="The first.")
    claw.skill("twin-b", name="twin", description="The second.")
    claw.skill("colon", description='Use when: <asked> & "told" 😀')
    claw.skill("bad", header="more: [unclosed\n")
    claw.skill("blank", description='""')
    claw.skill("big", "x" * 300_000)
    claw.skill("manual", header="disable-model-invocation: yes\n")
    claw.write("workspace/skills/nameless/SKILL.md", "\ufeff---\r\ndescription: Has no name.\r\n---\r\n")
    gates = (
        {"os": ["win32"]},
        {"requires": {"bins": ["no-such-tool"]}},
        {"always": True, "requires": {"env": ["NONE"]}},
        {"requires": {"config": ["browser.enabled"]}},
        {"requires": {"config": ["no.such"]}},
        {"skillKey": "off"},
        {"requires": {"env": ["GIVEN"]}},
    )
    for n, gate in enumerate(gates):
        claw.skill(f"gate-{n}", header=f"metadata: {json.dumps({'openclaw': gate})}\n")
    for root, name in (("workspace/skills", "escaping"), ("skills", "free"), ("workspace/skills", "allowed")):
        os.symlink(claw.skill(name, root=f"../{name}"), claw.path / root / name)
    claw.skill("one/two/three", root="../extra")
    entries = {"off": {"enabled": False}, "gate-6": {"env": {"GIVEN": "1"}}}
    return {"entries": entries, "load": {"extraDirs": ["~/extra"], "allowSymlinkTargets": ["~/allowed"]}}


def test_its_skill_listing_agrees_with_ours_before_and_after_an_archive(claw):
    claw.config({"skills": messy(claw)})
    for change in ((), ("archive", "outer", "colon"), ("restore", "colon")):
        assert not change or claw.json("curator", *change)["applied"]
        theirs = json.loads(openclaw(claw, "skills", "list", "--json"))["skills"]
        ours = [one for one in claw.json("skills", "list") if one["index_cost"]]
        assert {one["name"]: one["description"] for one in ours} == {
            one["name"]: one["description"] for one in theirs if one["modelVisible"]
        }
        assert len(ours) > 30


def test_the_prompt_has_the_skills_and_the_size_that_we_say_under_any_budget(claw):
    skills = messy(claw)
    for n in range(30):
        claw.skill(f"long-{n}", description=f"Number {n} " + "and so on " * n)
    limits = [
        {},
        {"maxSkillsInPrompt": 20},
        {"maxSkillsLoadedPerSource": 12},
        {"maxCandidatesPerRoot": 60},
        *({"maxSkillsPromptChars": chars} for chars in (40_000, 15_000, 13_000, 9000, 2000)),
    ]
    configs = [{"skills": skills | {"limits": one}} for one in limits]
    calls = [[str(claw.path / "workspace"), {"config": one, "agentId": "main"}] for one in configs]
    for config, snapshot in zip(configs, openclaw_function(claw, "buildSkillSnapshot", calls), strict=True):
        claw.config(config)
        assert {one["name"] for one in claw.json("skills", "list") if one["index_cost"]} == set(
            re.findall("<name>(.*)</name>", snapshot["prompt"])
        )
        assert claw.json("status")["index_cost"] == len(snapshot["prompt"].encode("utf-16-le")) // 2


def test_it_cuts_an_overlong_file_where_we_say(claw):
    draw = random.Random(6)
    sizes = [
        (allowance, allowance + draw.choice((1, 50, 9000, 99_000)))
        for allowance in (*range(64, 200), *(draw.randrange(200, 30_000) for _ in range(60)))
    ]
    calls = [
        [[{"name": "MEMORY.md", "path": "MEMORY.md", "content": "λ" * size}], {"maxChars": allowance}]
        for allowance, size in sizes
    ]
    for (allowance, size), (file,) in zip(
        sizes, openclaw_function(claw, "buildBootstrapContextFiles", calls), strict=True
    ):
        text = file["content"]
        assert caps.kept(size, "MEMORY.md", allowance) == (
            len(text) - len(text.lstrip("λ")),
            len(text) - len(text.rstrip("λ")),
        )


def test_a_trim_reaches_its_prompt_and_the_edit_that_we_refuse_does_make_it_drop_the_file(claw, model):
    configure(claw, model)
    claw.skill("tidy")
    claw.memory("Use tabs.", EVENT)
    claw.json("memory", "trim", "--target", "memory", "--yes")
    write = ("write", {"path": "MEMORY.md", "content": f"- Zebras are striped.\n- {EVENT}\n"})
    prompt = turn(
        claw,
        model,
        "Remember that the label printer only takes 62 mm rolls.",
        ("read", {"path": "skills/tidy/SKILL.md"}),
        write,
    )
    assert "Use tabs." in prompt and EVENT not in prompt
    assert claw.skills()["tidy"]["usage"]["uses"] == 1
    assert "62 mm" in json.dumps(claw.json("review"))
    assert "stop loading" in claw.refuses("memory", "trim", "--target", "memory", "--yes")
    claw.write(claw.notes, "- Zebras are striped.\n")
    assert "Zebras" in turn(claw, model, "Go on.", write)
    assert "Zebras" not in turn(claw, model, "And now?")
    assert "untrusted" in claw.json("status")["problems"][0]["message"]


def test_an_event_that_it_compresses_is_read(claw, model):
    configure(claw, model)
    claw.skill("tidy", "A long step that repeats itself.\n" * 600)
    turn(claw, model, "Tidy up.", ("read", {"path": "skills/tidy/SKILL.md"}))
    assert any("repeats itself" in one.fetched for one in claw.open().host.transcripts.latest(10))
    with closing(sqlite3.connect(claw.path / "agents/main/agent/openclaw-agent.sqlite")) as database:
        assert database.execute("SELECT count(event_zstd) FROM transcript_events").fetchone() > (0,)


def test_it_loads_every_listed_line_of_instructions_and_all_of_memory_once_the_cap_is_raised(claw, model):
    configure(claw, model)
    claw.json("memory", "limit", "3000", "--yes")
    for name in ("AGENTS", "SOUL", "MEMORY"):
        claw.write(f"workspace/{name}.md", "".join(f"- {name} rule {n} holds 😀.\n" for n in range(200)))
    (claw.path / "workspace/IDENTITY.md").symlink_to(claw.write("workspace/linked.md", "Behind a link."))
    listed = {line for file in claw.open().snapshot().instructions for line in file.text.splitlines()}
    prompt = turn(claw, model, "Hello")
    assert len(listed) > 150
    assert listed <= set(prompt.splitlines())
    assert "Behind a link." not in prompt
    assert "MEMORY rule 120 " not in prompt
    claw.json("memory", "limit", "8000", "--yes")
    assert "MEMORY rule 120 " in turn(claw, model, "Hello")
