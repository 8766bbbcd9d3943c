import pytest

LADDER = "a0: &a0 x\n" + "".join(f"a{n}: &a{n} {'[' * 28}*a{n - 1}{']' * 28}\n" for n in range(1, 60))
ENDLESS = ["metadata: &m {hermes: *m}\n", "tags: &t [a, *t]\n", f"{LADDER}metadata: {{hermes: {{tags: *a59}}}}\n"]


@pytest.mark.parametrize("header", ENDLESS, ids=["mapping", "list", "ladder"])
def test_aliases_that_nest_without_end_are_refused_by_name(home, header):
    home.skill("a", header=header)
    home.skill("b", header=header)
    home.write("config.yaml", header)
    home.write("trimtab/config.yaml", header)
    problems = {problem["path"]: problem["message"] for problem in home.json("status")["problems"]}
    assert all("nested more than" in problems[path] for path in ("config.yaml", "trimtab/config.yaml"))
    assert "nested more than" in home.run("skills", "check").out
    assert "nested more than" in home.refuses("skills", "merge", "a", "b", "--yes")


def test_an_ordinary_alias_is_read(home):
    home.skill("a", header="tags: &t [x, [y]]\nmetadata: {hermes: {tags: *t}}\n")
    assert "nested" not in home.run("skills", "check").out and home.json("status")["problems"] == []
