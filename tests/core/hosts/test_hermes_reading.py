import json
import os
from pathlib import Path

import pytest

from tests.homes import days_ago, run

BOMB = "a: &a [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"{new}: &{new} [{', '.join([f'*{old}'] * 9)}]\n" for old, new in zip("abcdefgh", "bcdefghi", strict=True)
)


def labels(skill):
    return [remark["label"] for remark in skill["remarks"]]


def found_home(*arguments):
    return Path(json.loads(run(*arguments, "status", "--json").out)["home"])


def test_the_home_is_found_as_hermes_finds_it(monkeypatch):
    root = Path.home() / ".hermes"
    assert f"{root} does not exist" in (error := run("status").err) and "--demo" in error
    for profile in ("work", "play"):
        (root / "profiles" / profile).mkdir(parents=True)
    assert found_home() == root
    (root / "active_profile").write_text("work\r\n")
    monkeypatch.setenv("HERMES_HOME", str(root))
    assert found_home() == root / "profiles/work"
    assert found_home("--profile", "default") == found_home("--home", str(root)) == root
    monkeypatch.setenv("HERMES_HOME", str(root / "profiles/play"))
    assert found_home() == root / "profiles/play"
    assert run("--profile", "../x", "status").code == 1


def test_soft_caps_scale_with_the_hard_cap_and_can_be_set(home):
    def marks():
        return [(file["soft_limit"], file["trigger"]) for file in home.json("status")["memory"]]

    assert marks() == [(2000, 1600), (1000, 800)]
    home.limit(4400)
    assert marks() == [(4000, 3200), (1000, 800)]
    home.write("trimtab/config.yaml", "soft_limits: {user: 500}\ntrigger_percent: 50\n")
    assert marks() == [(4000, 2000), (500, 250)]


def test_the_managed_config_and_the_homes_variables_count(home, tmp_path):
    home.limit("${CAP}")
    home.write(".env", "CAP=3000\n")
    assert home.json("status")["memory"][0]["limit"] == 3000
    home.write(tmp_path / "managed/config.yaml", "memory: {memory_char_limit: 900}")
    assert home.json("status")["memory"][0]["limit"] == 900


def test_odd_skills_each_appear_once_for_what_they_are(home, tmp_path):
    for path in ("real", "real/inner", "real/references/not-a-skill", "x/twin", "y/twin"):
        home.skill(path, description=path)
    home.skill("shared", description="shared", root=tmp_path / "elsewhere")
    home.skill("team", description="team", root="ext")
    home.write("skills/broken/SKILL.md", "---\nname: broken\ndescription: a: b\n---\nBody")
    home.write("config.yaml", "skills:\n  external_dirs: [ext]\n")
    for name, target in (("link", tmp_path / "elsewhere/shared"), ("alias", "real"), ("to-team", "../ext/team")):
        (home.path / "skills" / name).symlink_to(target)
    listed = [(skill["path"], skill["origin"], labels(skill)) for skill in home.json("skills", "list")]
    assert listed == [
        ("broken", "manual", ["broken"]),
        ("real/inner", "manual", ["aliased", "nested"]),
        ("real", "manual", ["aliased"]),
        ("link", "linked", ["link"]),
        ("team", "external", ["aliased"]),
        ("x/twin", "manual", ["same name"]),
        ("y/twin", "manual", ["same name"]),
    ]


def test_next_says_what_the_curator_will_do(home):
    for name in ("fresh", "stale", "pinned", "manual"):
        home.skill(name)
    agent = {"created_by": "agent", "use_count": 1, "last_used_at": days_ago(40)}
    home.usage(
        {
            "fresh": agent | {"last_used_at": days_ago(10)},
            "stale": agent | {"state": "stale"},
            "pinned": agent | {"pinned": True},
            "manual": agent | {"created_by": None},
        }
    )
    found = {
        path: skill["next"] and (skill["next"]["state"], skill["next"]["at"][:10])
        for path, skill in home.skills().items()
    }
    assert found == {
        "fresh": ("stale", days_ago(-20)[:10]),
        "stale": ("archived", days_ago(-50)[:10]),
        "pinned": None,
        "manual": None,
    }


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [
        ("skills/.usage.json", '{"a": ', "not valid JSON"),
        ("skills/.usage.json", "[]", "JSON object"),
        ("skills/.usage.json", "\ufeff{}", "byte order mark"),
        ("skills/.usage.json", '{"a": {"last_used_at": "03/04/2026"}}', "ISO 8601"),
        ("config.yaml", "memory: [", "not valid YAML on line"),
        ("config.yaml", "memory: 5", "mapping"),
        ("config.yaml", "memory: {memory_char_limit: lots}", "whole number"),
        ("trimtab/config.yaml", "soft_limit: 5", "no setting `soft_limit`"),
        ("memories/USER.md", b"caf\xe9", "not valid UTF-8"),
        ("memories/USER.md", b"x" * (2 * 1024 * 1024 + 1), "2 MB"),
        ("skills/b/SKILL.md", b"---\nname: caf\xe9", "not valid UTF-8"),
        ("skills/b/SKILL.md", "No frontmatter", "frontmatter"),
        ("skills/b/SKILL.md", "---\nwhen: 2026-13-45\n---\nx", "YAML"),
        ("skills/b/SKILL.md", f"---\n{BOMB}---\nx", "aliases"),
        ("skills/b/SKILL.md", f"---\na: {'[' * 20000}\n---\nx", "nest"),
        ("skills/b/SKILL.md", f"---\na: {'x' * 70000}\n---\nx", "64 KB"),
        ("cron/jobs.json", "{", "not valid JSON"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_file_is_named_with_its_cause_and_the_rest_works(home, path, content, cause):
    home.memory("Use tabs.", "Away in Salzburg until 2025-03-04.")
    home.skill("a")
    home.write(path, content)
    (problem,) = home.json("status")["problems"]
    assert problem["path"] == path and cause in problem["message"]
    assert "a" in home.skills() and home.json("skills", "overlaps") == []
    home.json("memory", "trim", "--yes")
    assert home.entries() == ["Use tabs."]
    assert (home.path / path).read_bytes() == (content if isinstance(content, bytes) else content.encode())


def test_an_unreadable_memory_file_is_never_shown_as_empty(home):
    home.write("memories/MEMORY.md", b"\xff\xfe")
    assert home.json("status")["memory"][0]["chars"] is None
    result = home.run("memory", "trim")
    assert result.code == 1 and "memories/MEMORY.md: not valid UTF-8" in result.err


def test_link_loops_and_pipes_are_reported_without_hanging(home):
    (home.skill("cat/a").parent / "up").symlink_to("..")
    (home.path / "skills/self").symlink_to("self")
    (home.path / "skills/pipe").mkdir()
    os.mkfifo(home.path / "skills/pipe/SKILL.md")
    problems = {problem["path"]: problem["message"] for problem in home.json("status")["problems"]}
    assert "link loop" in problems["skills/cat/up"] and "link loop" in problems["skills/self"]
    assert problems["skills/pipe/SKILL.md"] == "not a regular file"
    assert list(home.skills()) == ["cat/a", "pipe"]
