import shlex

from tests.long_skills import long_body
from trimtab.core.hosts.hermes.bundled import bundled_hash, files_of


def findings(home, *arguments):
    return home.json("skills", "check", "--no-advice", *arguments)["findings"]


def test_case_42_a_skill_that_the_agent_cannot_patch_says_so_and_a_split_mends_it(home):
    for name, chars in (("over", 105_000), ("near", 98_000), ("big", 24_000)):
        home.skill(name, long_body(chars), f"Is {name}.")
    found = findings(home)
    assert [(flaw["skill"], flaw["rule"], flaw["severity"]) for flaw in found] == [
        ("over", "too-long-to-patch", "high"),
        ("near", "nearly-too-long", "medium"),
        ("big", "long", "low"),
    ]
    assert "can no longer patch it" in found[0]["message"]
    for flaw in found:
        assert flaw["fix"] == f"trimtab skills split {flaw['skill']}"
        home.json(*shlex.split(flaw["fix"])[1:], "--yes")
    assert findings(home) == []


def test_case_43_an_edited_bundled_skill_is_marked_with_the_consequence(home):
    hashes = {name: bundled_hash(files_of(home.skill(name, description=f"Is {name}."))) for name in ("kept", "edited")}
    home.skill("unhashed", description="Has no hash.")
    home.write(
        "skills/.bundled_manifest", "".join(f"{name}:{value}\n" for name, value in hashes.items()) + "unhashed\n"
    )
    home.skill("edited", "Do it my way.\n")
    (flaw,) = findings(home, "kept", "edited")
    assert (flaw["skill"], flaw["rule"]) == ("edited", "bundled-edited")
    assert flaw["fix"] == "hermes skills reset edited --restore"
    assert "updates skip it" in flaw["message"]
    assert [f["skill"] for f in findings(home) if f["rule"] == "bundled-edited"] == ["edited"]


def test_the_fix_for_namesakes_works_as_printed(home):
    home.skill("my things/twin")
    home.skill("twin", long_body())
    first, second, long = findings(home)
    assert first["fix"] == second["fix"] == "trimtab curator archive 'my things/twin'"
    home.json(*shlex.split(long["fix"])[1:], "--yes")
    home.json(*shlex.split(first["fix"])[1:])
    assert findings(home) == []


def test_advice_and_long_runs_are_folded_away(home):
    for n in range(12):
        home.skill(f"s{n:02}", "See `references/gone.md`.\n", f"Is {n}.", header="version: 1\n")
    text = home.run("skills", "check").out
    assert text.count("trimtab skills edit") == 5
    assert "And 7 more, which --all lists." in text
    assert "extra-keys" not in text
    assert text.endswith("12 findings, and advice on 12 points, which --advice lists.\n")
    assert home.run("skills", "check", "--all").out.count("trimtab skills edit") == 12
    assert "extra-keys" in home.run("skills", "check", "--advice").out
    assert len(home.json("skills", "check")["findings"]) == 24


def test_what_cannot_be_changed_is_only_advice(home):
    home.skill("shipped", "See `references/gone.md`.\n", "A description that goes on and on. " * 4)
    home.write("skills/.bundled_manifest", "shipped\n")
    found = home.json("skills", "check")["findings"]
    assert [(flaw["rule"], flaw["advice"], flaw["fix"]) for flaw in found] == [("dead-link", True, None)]
