import pytest

LADDER = "a0: &a0 x\n" + "".join(f"a{n}: &a{n} {'[' * 28}*a{n - 1}{']' * 28}\n" for n in range(1, 60))
ENDLESS = ["metadata: &m {hermes: *m}\n", "tags: &t [a, *t]\n", f"{LADDER}metadata: {{hermes: {{tags: *a59}}}}\n"]


@pytest.mark.parametrize("header", ENDLESS, ids=["mapping", "list", "ladder"])
def test_aliases_that_nest_without_end_are_refused_by_name(home, header):
    home.skill("a", header=header)
    home.skill("b", header=header)
    home.write("trimtab/config.yaml", header)
    problems = {problem["path"]: problem["message"] for problem in home.json("status")["problems"]}
    assert "nested more than" in problems["trimtab/config.yaml"]
    assert "nested more than" in home.run("skills", "check").out
    assert "nested more than" in home.refuses("skills", "merge", "a", "b", "--yes")


@pytest.mark.parametrize("section", ["memory", "skills", "curator", "model", "hooks", "auxiliary"])
def test_a_hosts_config_that_holds_itself_is_read_but_not_edited(home, section):
    home.skill("a")
    keys = ("disabled", "external_dirs", "memory_char_limit", "enabled", "default", "pre_tool_call", "curator")
    home.write("config.yaml", f"{section}: &m {{{', '.join(f'{key}: *m' for key in keys)}}}\n")
    assert all(home.run(*command.split()).code == 0 for command in ("status", "skills list", "curator status"))
    assert "config.yaml" in home.refuses("memory", "limit", "3000", "--yes")


def test_an_ordinary_alias_is_read(home):
    home.skill("a", header="tags: &t [x, [y]]\nmetadata: {hermes: {tags: *t}}\n")
    assert "nested" not in home.run("skills", "check").out and home.json("status")["problems"] == []
