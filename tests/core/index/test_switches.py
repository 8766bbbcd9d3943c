import json

import pytest
import yaml

from tests.hosts import Folder, ProjectSkills
from trimtab.core.index.switches import why_not_disable

SECRET = "sk-" + "a1B2c3D4" * 5


def disabled(home):
    return sorted(path for path, skill in home.skills().items() if skill["state"] == "disabled")


@pytest.fixture
def three(home):
    for name in ("a", "b", "c"):
        home.skill(f"tools/{name}")
    return home


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (None, "skills:\n  disabled:\n    - a\n    - b\n"),
        ("# Mine\nmodel: x", "# Mine\nmodel: x\nskills:\n  disabled:\n    - a\n    - b"),
        ("skills: # note\n    guard: 1\n", "skills: # note\n    disabled:\n      - a\n      - b\n    guard: 1\n"),
        ("skills:\nmodel: x\n", "skills:\n  disabled:\n    - a\n    - b\nmodel: x\n"),
        ("skills: {}\n", "skills: {disabled: [a, b]}\n"),
        ("skills:\n  disabled:  # none\n", "skills:\n  disabled: [a, b]  # none\n"),
        ("skills:\n  disabled: null\n", "skills:\n  disabled: [a, b]\n"),
        ("skills:\n  disabled: []\n", "skills:\n  disabled: [a, b]\n"),
        ("skills:\n  disabled: [ 'z', ] # why\n", "skills:\n  disabled: [ 'z', a, b, ] # why\n"),
        ("skills:\n  disabled: 'z'\n", "skills:\n  disabled: [z, a, b]\n"),
        (
            "\ufeffskills:\r\n  disabled:\r\n  - z # é-é\r\n  # end\r\nx: 1\r\n",
            "\ufeffskills:\r\n  disabled:\r\n  - z # é-é\r\n  - a\r\n  - b\r\n  # end\r\nx: 1\r\n",
        ),
    ],
)
def test_hermes_gets_the_names_in_whatever_list_it_has_and_undo_is_exact(three, before, after):
    if before is not None:
        three.write("config.yaml", before)
    start = three.tree()
    three.json("skills", "disable", "a", "b", "--yes")
    assert three.read("config.yaml") == after
    assert disabled(three) == ["tools/a", "tools/b"]
    three.undo()
    assert three.tree() == start


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("disabled:\n  - a\n  - z # why\n  - b\n  x: 1", "disabled:\n  - z # why\n  x: 1"),
        ("disabled: # few\n  - a\n  - 'b'\n  - a\n  x: 1", "disabled: [] # few\n  x: 1"),
        ("disabled:\n  - a # noisy\n  - b\n  - z", "disabled:\n   # noisy\n  - z"),
        ("disabled: [a, z, b]", "disabled: [z]"),
        ("disabled: [z, a, b]", "disabled: [z]"),
        ("disabled: [a, b]", "disabled: []"),
        ("disabled: [\n    a,\n    z,\n    b,\n  ]", "disabled: [\n    z,\n  ]"),
        ("disabled: a", "disabled: []"),
    ],
)
def test_enabling_takes_only_those_names_off_the_list(three, before, after):
    three.write("config.yaml", f"skills:\n  {before}\n")
    three.json("skills", "enable", "a", "b", "--yes")
    assert three.read("config.yaml") == f"skills:\n  {after}\n"


@pytest.mark.parametrize("name", ["no", "2048", "a: b", "#tag", "日程"])
def test_a_name_stays_a_text_in_the_config(home, name):
    home.skill("odd", name=json.dumps(name, ensure_ascii=False))
    home.json("skills", "disable", "odd", "--yes")
    assert yaml.safe_load(home.read("config.yaml")) == {"skills": {"disabled": [name]}}
    assert disabled(home) == ["odd"]


@pytest.mark.parametrize(
    "config",
    [
        "base: &shared [z]\nskills:\n  disabled: *shared\n",
        "skills:\n  disabled: &shared [z]\nother: *shared\n",
        "skills:\n  disabled: {z: true}\n",
        "skills: some text\n",
        "skills: [\n",
    ],
)
def test_a_config_that_cannot_be_edited_alone_is_refused_and_not_quoted(three, config):
    three.write("config.yaml", f"key: {SECRET}\n{config}")
    message = three.refuses("skills", "disable", "a", "--yes")
    assert "config.yaml" in message and SECRET[-12:] not in message


def test_a_list_in_quotes_is_dead_in_the_old_release_and_read_in_a_newer_one(three):
    three.write("config.yaml", config := 'skills:\n  disabled: \'["a", "b"]\'\n')
    assert disabled(three) == []
    assert "disables nothing" in three.json("status")["problems"][0]["message"]
    assert "disables nothing" in three.refuses("skills", "disable", "c", "--yes")
    three.write("config.yaml", f"{config}_config_version: 44\n")
    assert disabled(three) == ["tools/a", "tools/b"]
    three.json("skills", "enable", "a", "--yes")
    assert three.read("config.yaml") == "skills:\n  disabled: [b]\n_config_version: 44\n"


def test_a_config_that_a_package_manager_writes_is_left_alone(three):
    three.write(".managed", "")
    assert "package manager" in three.refuses("skills", "disable", "a", "--yes")


@pytest.mark.parametrize("setting", ["", "skills:\n  disabled: 'z'\n", "skills:\n  disabled:\n  - z\n"])
def test_undo_keeps_a_line_that_changed_since(three, setting):
    three.write("config.yaml", f"model: old\n# Mine\n{setting}")
    three.json("skills", "disable", "a", "--yes")
    three.write("config.yaml", three.read("config.yaml").replace("old", "new"))
    three.undo()
    assert three.read("config.yaml") == f"model: new\n# Mine\n{setting}"


def test_undo_takes_out_only_its_own_names_after_the_config_was_written_anew(three):
    change = three.json("skills", "disable", "a", "b", "--yes")["id"]
    three.write("config.yaml", "skills: {disabled: [c, a], guard: 1}\n")
    three.json("undo", change, "--yes")
    assert three.read("config.yaml") == "skills: {disabled: [c], guard: 1}\n"


def test_undo_takes_out_the_section_that_it_added_after_the_config_was_written_anew(three):
    three.json("skills", "disable", "a", "--yes")
    three.write("config.yaml", "skills:\n  disabled:\n  - a\nmodel: x\n")
    three.undo()
    assert three.read("config.yaml") == "model: x\n"


@pytest.mark.parametrize(
    ("kind", "file", "config", "line"),
    [
        ("home", "config.yaml", f"skills: {{key: {SECRET}, disabled: []}}\n", "skills.disabled: a"),
        ("claw", "openclaw.json", f"{{skills: {{entries: {{a: {{apiKey: '{SECRET}'}}}}}}}}", "a.enabled: false"),
        ("claude", "settings.json", f'{{"env": {{"K": "{SECRET}"}}}}', 'skillOverrides.a: "off"'),
    ],
)
def test_only_the_setting_is_ever_shown(request, kind, file, config, line):
    home = request.getfixturevalue(kind)
    home.skill("a")
    home.write(file, config)
    shown = home.run("skills", "disable", "a").out
    assert line in shown
    (change,) = home.inbox()
    for command in (["show", change], ["apply", change, "--yes"], ["show", change], ["undo", change, "--yes"]):
        result = home.run(*command, "--reveal")
        assert result.code == 0, result.err
        shown += result.out + result.err + home.run("show", change, "--json", "--reveal").out
    assert SECRET[-12:] not in shown
    assert home.read(file) == config


def test_each_item_gives_its_saving_and_a_bundled_skill_can_go(three):
    three.write("skills/.bundled_manifest", "a:0\n")
    cost, before = three.skills()["tools/a"]["index_cost"], three.json("status")["index_cost"]
    (item,) = three.json("skills", "disable", "a", "--yes")["items"]
    assert (item["kind"], item["path"], item["reason"]) == ("disable", "tools/a", f"Saves {cost} characters.")
    assert three.json("status")["index_cost"] == before - cost
    assert three.json("skills", "disable", "a")["status"] == "empty"
    assert f"{cost} characters" in three.json("skills", "enable", "a", "--yes")["items"][0]["reason"]


def test_namesakes_go_together_and_the_proposal_says_so(home):
    home.skill("one/twin")
    home.skill("two/twin", name="other")
    proposal = home.json("skills", "disable", "one/twin")
    assert [item["path"] for item in proposal["items"]] == ["one/twin", "two/twin"]
    assert "together with two/twin" in proposal["items"][0]["reason"]
    assert "one change" in home.refuses("apply", proposal["id"], "--only", "1", "--yes")
    home.skill("three/late", name="twin")
    assert "three/late would be disabled" in home.refuses("apply", proposal["id"], "--yes")


def test_a_skill_that_is_disabled_by_its_folder_can_be_enabled(home):
    home.skill("folder", name="proper")
    home.write("config.yaml", "skills: {disabled: [folder, proper]}\n")
    home.json("skills", "enable", "proper", "--yes")
    assert disabled(home) == []


@pytest.mark.parametrize("name", ["hermes-agent", "plan"])
def test_what_hermes_needs_is_refused_and_can_still_be_enabled(three, name):
    three.skill(name)
    assert "cannot be disabled" in three.refuses("skills", "disable", name, "--override", "I know.", "--yes")
    workspace = three.open()
    snapshot = workspace.snapshot()
    assert name in why_not_disable(workspace.host, snapshot.own_skill(name), snapshot)
    assert why_not_disable(workspace.host, snapshot.own_skill("tools/a"), snapshot) is None
    assert three.run("skills", "disable", name, "a", "--yes").code == 1
    assert disabled(three) == ["tools/a"]
    three.write("config.yaml", f"skills: {{disabled: [{name}]}}\n")
    three.json("skills", "enable", name, "--yes")
    assert disabled(three) == []


def test_a_pin_or_a_job_is_an_objection_that_can_be_overridden(three):
    three.json("curator", "pin", "a")
    three.jobs({"name": "Nightly", "skills": ["b"]})
    message = three.refuses("skills", "disable", "a", "b", "--yes")
    assert "a is pinned" in message and "Nightly" in message and "--override" in message
    three.json("skills", "disable", "a", "b", "--override", "Retired.", "--yes")
    assert disabled(three) == ["tools/a", "tools/b"]
    assert len(three.json("history", "--by", "trimtab")[0]["override"]["objections"]) == 2


def test_an_archived_skill_and_a_plain_folder_are_refused_with_a_reason(three, tmp_path):
    three.json("curator", "archive", "a")
    assert "archived" in three.refuses("skills", "disable", "a", "--yes")
    assert "no setting" in Folder(tmp_path / "user").refuses("skills", "disable", "first", "--yes")


def test_openclaw_gets_an_entry_under_the_skill_key_and_keeps_its_comments(claw):
    claw.skill("zip-logs")
    claw.skill("keyed", header="metadata: {openclaw: {skillKey: other}}\n")
    claw.config(before := "{\r\n  // Mine\r\n  gateway: {port: 1},\r\n}\r\n")
    change = claw.json("skills", "disable", "zip-logs", "keyed", "--yes")["id"]
    added = '  skills: {entries: {other: {enabled: false}, "zip-logs": {enabled: false}}},\r\n'
    assert claw.read("openclaw.json") == before.replace("  // Mine", f"{added}  // Mine")
    assert disabled(claw) == ["keyed", "zip-logs"]
    claw.json("skills", "enable", "keyed", "--yes")
    assert disabled(claw) == ["zip-logs"]
    claw.undo()
    claw.config(json.dumps({"skills": {"entries": {key: {"enabled": False} for key in ("other", "zip-logs")}}, "x": 1}))
    claw.json("undo", change, "--yes")
    assert claw.read("openclaw.json") == '{"x": 1}'


def test_openclaw_refuses_an_included_setting_and_says_what_else_keeps_a_skill_off(claw):
    claw.skill("a")
    claw.skill("gated", header="metadata: {openclaw: {requires: {bins: [no-such-program]}}}\n")
    assert "needs the program" in claw.refuses("skills", "enable", "gated", "--yes")
    claw.write("more.json", "{}")
    claw.config({"skills": {"$include": "more.json"}})
    assert "$include" in claw.refuses("skills", "disable", "a", "--yes")


def test_claude_code_disables_a_personal_skill_in_the_user_settings(claude):
    claude.skill("a")
    claude.write("settings.json", before := '{\n  "skillOverrides": {\n    "a": "name-only"\n  },\n  "model": "x"\n}\n')
    claude.json("skills", "disable", "a", "--yes")
    assert claude.read("settings.json") == before.replace("name-only", "off")
    claude.write("settings.json", '{"model": "y", "skillOverrides": {"a": "off"}}')
    claude.undo()
    assert claude.read("settings.json") == '{"model": "y", "skillOverrides": {"a": "name-only"}}'


def test_claude_code_uses_the_local_settings_where_the_project_has_a_say(tmp_path):
    claude = ProjectSkills(tmp_path / "user")
    claude.talked("s", "Hello.")
    claude.skill("own")
    claude.skill("personal", root="skills")
    claude.write("../shop/.claude/settings.json", shared := '{"skillOverrides": {"personal": "on"}}')
    start = claude.tree()
    claude.json("skills", "disable", "own", "personal", "--yes")
    assert disabled(claude) == ["own", "personal"]
    assert claude.read("../shop/.claude/settings.json") == shared
    assert not (claude.path / "settings.json").exists()
    claude.json("skills", "enable", "own", "--yes")
    assert disabled(claude) == ["personal"]
    for change in claude.json("history", "--by", "trimtab"):
        claude.json("undo", change["id"], "--yes")
    assert claude.tree() == start
