"""`memory limit` changes one value in the host's config."""

import json

import pytest
import yaml

from tests.homes import run
from tests.hosts import ClaudeCode, Folder, Hermes, Hermione, OpenClaw

# Each is a config with «old→new» where the edit goes.
YAML = [
    "# Mine\nmemory:\n  memory_char_limit: «2200→3000»   # roomy\nx: .nan\n",
    "\ufeffname: 名🙂\r\nmemory:\r\n    'memory_char_limit': «\"2200\"→3000»\r\n",
    "memory:  # notes\r\n«→    memory_char_limit: 3000\r\n»    # about the user\r\n    user_char_limit: 900\r\n",
    "memory: {«→memory_char_limit: 3000, »user_char_limit: 900}\n",
    "memory: {«→memory_char_limit: 3000»}\n",
    '{"memory": {"memory_char_limit": «2200→3000»}}',
    "memory:\n«→  memory_char_limit: 3000\n»model: x\n",
    "memory: «null→{memory_char_limit: 3000}»\n",
    "memory:\n  memory_char_limit:«→ 3000»\n",
    "other:\n  memory_char_limit: 5\n# The end\n«→memory:\n  memory_char_limit: 3000\n»",
    "model: x«→\nmemory:\n  memory_char_limit: 3000»",
    "# Only a comment\n«→memory:\n  memory_char_limit: 3000\n»",
    "---\n«→memory:\n  memory_char_limit: 3000\n»",
    "base: &base {memory_char_limit: 100}\nmemory:\n«→  memory_char_limit: 3000\n»  <<: *base\n",
    "memory: {memory_char_limit: 1}\nmemory: {memory_char_limit: «2→3000»}\n",
]
JSON5 = [
    "// bootstrapMaxChars: 1\n{agents: {'defaults': {a: 'x//}', /* } */ bootstrapMaxChars: «0x1000→3000»,},},}",
    '\ufeff{\r\n  "agents": {\r\n«→    "defaults": {"bootstrapMaxChars": 3000},\r\n»    "list": []\r\n  }\r\n}\r\n',
    "{ «→agents: {defaults: {bootstrapMaxChars: 3000}}, »gateway: {port: 1} }",
    '{«→"agents": {"defaults": {"bootstrapMaxChars": 3000}}» /* nothing */ }',
    "{agents: {list: [{id: 'ops'}, {«→bootstrapMaxChars: 3000, »id: 'main', default: true}]}}",
    "{agents: {entries: {Main: {bootstrapMaxChars: «900→3000»}}, defaults: {bootstrapMaxChars: 800}}}",
    "{plugins: {entries: {hermione: {«→config: {memoryCharLimit: 3000}»}}}}",
]
CONFIGS = [(Hermes, "config.yaml", text) for text in YAML] + [(OpenClaw, "openclaw.json", text) for text in JSON5]
SECRETS = ("sk-or-v1-0123456789abcdef0123456789abcdef", "plainword")


def versions(marked):
    start, _, rest = marked.partition("«")
    change, _, end = rest.partition("»")
    return [start + middle + end for middle in change.split("→")]


def caps(home):
    return [file["limit"] for file in home.json("status")["memory"]]


@pytest.mark.parametrize(("kind", "path", "marked"), CONFIGS)
def test_only_the_cap_changes_and_undo_restores_the_bytes(kind, path, marked, tmp_path):
    home, (before, after) = kind(tmp_path / "user"), versions(marked)
    home.write(path, before).chmod(0o640)
    tree = home.tree()
    home.json("memory", "limit", "3000", "--yes")
    assert (home.read(path), caps(home)[0]) == (after, 3000)
    home.undo()
    assert home.tree() == tree


@pytest.mark.parametrize(("kind", "path", "marked"), CONFIGS)
def test_undo_and_redo_keep_a_later_edit(kind, path, marked, tmp_path):
    home, later = kind(tmp_path / "user"), "\n# later\n" if kind is Hermes else "\n// later\n"
    home.write(path, versions(marked)[0])
    was = caps(home)
    home.json("memory", "limit", "3000", "--yes")
    home.write(path, home.read(path) + later)
    home.undo()
    assert caps(home) == was
    assert "later" in home.read(path)
    home.undo()
    assert caps(home)[0] == 3000


def test_undo_works_after_the_host_has_written_its_config_anew(home, claw):
    home.json("memory", "limit", "2000", "--target", "user", "--yes")
    assert (home.path / "config.yaml").stat().st_mode & 0o777 == 0o600
    home.write("config.yaml", yaml.safe_dump({"a": 1, "memory": {"provider": "mem0", "user_char_limit": 2000}, "z": 2}))
    home.undo()
    assert home.read("config.yaml") == "a: 1\nmemory:\n  provider: mem0\nz: 2\n"
    claw.json("memory", "limit", "30000", "--yes")
    claw.config(json.dumps({"meta": {"at": 1}, "agents": {"defaults": {"bootstrapMaxChars": 30000}}}, indent=2))
    claw.undo()
    assert claw.read("openclaw.json") == json.dumps({"meta": {"at": 1}}, indent=2)


def test_it_waits_in_the_inbox_says_what_it_costs_and_is_outdated_by_another_cap(home):
    shown = home.run("memory", "limit", "3000").out
    assert "Raise the cap of MEMORY.md from 2,200 to 3,000" in shown
    assert "800 characters (about 200 tokens) more" in " ".join(shown.split())
    assert "restart" in shown
    proposal = home.json("memory", "limit", "3000")
    assert [(item["target"], item["from"], item["to"]) for item in proposal["items"]] == [("memory", 2200, 3000)]
    assert home.inbox() == {proposal["id"]: "ready"}
    home.limit(2500)
    assert "2,500 now" in home.refuses("apply", proposal["id"], "--yes")


def test_a_cap_below_a_files_size_warns(home, claw):
    home.memory("x" * 500)
    assert "100 over the new cap" in home.json("memory", "limit", "400")["warnings"][0]
    assert home.json("memory", "limit", "500")["warnings"] == []
    claw.write("workspace/AGENTS.md", "x" * 5000)
    assert "AGENTS.md has 5,000" in claw.json("memory", "limit", "4000")["warnings"][0]


@pytest.mark.parametrize(
    ("kind", "path", "text", "arguments", "reason"),
    [
        (Hermes, "config.yaml", "memory: {memory_char_limit: '${CAP}'}", "3000", "set by a variable"),
        (Hermes, "../../managed/config.yaml", "memory: {memory_char_limit: 900}", "3000", "managed file"),
        (Hermes, ".managed", "", "3000", "package manager"),
        (Hermes, "config.yaml", "memory: [broken", "3000", "not valid YAML"),
        (Hermes, "config.yaml", "memory: [a]", "3000", "cannot edit"),
        (
            Hermes,
            "config.yaml",
            "memory:\n  memory_char_limit: &cap 900\n  user_char_limit: *cap",
            "3000",
            "cannot edit",
        ),
        (Hermes, "config.yaml", "base: &base\n  memory_char_limit: 900\nmemory: *base", "3000", "cannot edit"),
        (Hermes, "config.yaml", "loop: &loop {again: *loop}", "3000", "cannot edit"),
        (Hermes, "config.yaml", "", "2200", "already"),
        (Hermes, "config.yaml", "", "9000000", "from 1 to"),
        (OpenClaw, "openclaw.json", "{}", "5000 --target user", "fixed in OpenClaw"),
        (OpenClaw, "openclaw.json", "{}", "90000", "bootstrapTotalMaxChars"),
        (OpenClaw, "openclaw.json", "{agents: {$include: 'more.json'}}", "3000", "$include"),
        (OpenClaw, "openclaw.json", "{broken", "3000", "not valid JSON5"),
        (Hermione, "workspace/USER.md", "", "5000 --target user", "fixed in OpenClaw"),
        (ClaudeCode, "settings.json", "{}", "30000", "fixed in Claude Code"),
        (Folder, "README.md", "", "3000", "has no MEMORY.md"),
    ],
)
def test_a_cap_that_cannot_be_changed_is_refused_with_the_reason(kind, path, text, arguments, reason, tmp_path):
    home = kind(tmp_path / "user")
    home.write("more.json", "{defaults: {bootstrapMaxChars: 900}}")
    home.write(path, text)
    assert reason in " ".join(home.refuses("memory", "limit", *arguments.split(), "--yes").split())
    assert home.inbox() == {}


def test_a_config_that_a_variable_puts_elsewhere_is_not_written(claw, monkeypatch):
    monkeypatch.setenv("OPENCLAW_CONFIG_PATH", str(claw.write("../elsewhere.json", "{}")))
    assert "OPENCLAW_CONFIG_PATH" in claw.refuses("memory", "limit", "3000", "--yes")


def test_yes_does_not_change_an_agent_that_was_only_guessed(claw):
    claw.config({"agents": {"entries": {"ops": {}, "shop": {}}}})
    assert "--profile" in claw.refuses("memory", "limit", "3000", "--yes")
    assert run("--profile", "shop", "--host", "openclaw", "memory", "limit", "3000", "--yes").code == 0
    assert json.loads(claw.read("openclaw.json"))["agents"]["entries"] == {
        "ops": {},
        "shop": {"bootstrapMaxChars": 3000},
    }


@pytest.mark.parametrize(
    ("kind", "path", "cap"),
    [
        (Hermes, "config.yaml", {"memory": {"memory_char_limit": 2500}}),
        (OpenClaw, "openclaw.json", {"agents": {"defaults": {"bootstrapMaxChars": 2500}}}),
    ],
)
def test_no_secret_is_shown_or_journalled_even_from_the_caps_own_line(kind, path, cap, tmp_path):
    home = kind(tmp_path / "user")
    home.write(path, json.dumps({"api_key": SECRETS[0], **cap, "door": SECRETS[1]}))
    proposal = home.json("memory", "limit", "3000")
    assert proposal["findings"] == []
    views = [("show", proposal["id"], "--reveal"), ("show", proposal["id"], "--json"), ("history",), ("audit",)]
    results = [home.run(*view) for view in (*views, ("apply", proposal["id"], "--yes", "--reveal"), *views)]
    home.write(path, home.read(path).replace("3000", "3500"))
    results.append(conflict := home.run("undo", proposal["id"], "--yes", "--reveal"))
    assert conflict.code == 1
    assert ": 3500" in conflict.err
    assert ": 2500" in results[0].out
    records = [file.read_text() for file in home.open().state.records()]
    everything = "".join([*records, *(result.out + result.err for result in results)])
    assert not any(secret in everything for secret in SECRETS)
