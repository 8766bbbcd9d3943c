import json

import pytest

from tests.core.index.test_bench import picking

LONG = "Everything that we have learned so far about the way in which invoices get exported."
BODY = "# Export\n\n## When to use\n\n- The accountant wants the ledger\n\n## Steps\n\nRun `export.sh`.\n"


def line_of(home, name):
    return home.skills()[name]["index_description"]


def test_the_old_text_stays_in_the_skill_and_nothing_else_changes(home):
    source = f"\ufeff---\nname: a # mine\ndescription: >\n  {LONG}\nx: 1\n---\n{BODY}".replace("\n", "\r\n")
    home.write("skills/a/SKILL.md", source)
    before = home.tree()
    change = home.json("skills", "describe", "a", "--text", "Export: invoices\n#1", "--yes")
    expected = source.replace(f">\r\n  {LONG}", '"Export: invoices #1"').replace(
        "# Export\r\n", f"# Export\r\n\r\nScope: {LONG}\r\n"
    )
    assert home.read("skills/a/SKILL.md") == expected and change["lost_lines"] == []
    assert change["index_before"] > change["index_after"] == home.json("status")["index_cost"]
    home.undo()
    assert home.tree() == before


@pytest.mark.parametrize(
    ("description", "line"),
    [
        (
            "Use this skill when the user wants to rotate nginx logs by size, or when the disk is full.",
            "Rotate nginx logs by size, or when the disk is full.",
        ),
        (
            "Comprehensive guide for renewing wildcard TLS certificates with certbot and a DNS challenge at home.",
            "Renewing wildcard TLS certificates with certbot",
        ),
        (LONG, None),
        ("Renew certificates. Then restart every service that holds one open, in the right order.", None),
    ],
)
def test_with_no_model_a_line_is_proposed_only_where_the_skills_own_words_will_do(home, description, line):
    home.skill("a", description=description)
    change = home.json("skills", "describe", "--yes")
    assert change["applied"] == bool(line) and line_of(home, "a") == (line or f"{description[:57]}...")


def test_the_model_never_sees_the_lines_that_its_descriptions_are_scored_on(home, chat):
    home.skill("export", BODY, LONG)
    home.skill("short", description="Fits already.")
    home.skill("held", "PINNED TEXT", LONG.replace("invoices", "others"))
    home.usage({"held": {"pinned": True}})
    chat.script = [{"descriptions": [{"n": 1, "description": "Send invoices to bookkeeping"}]}]
    chat.usual = picking(lambda request, index: "export" if "bookkeeping" in index else "")
    change = home.json("skills", "describe", "--model", "--yes")
    assert line_of(home, "export") == "Send invoices to bookkeeping" and len(change["items"]) == 1
    assert "accountant" not in json.dumps(chat.heard[0].body) and "PINNED" not in chat.everything
    assert [change["evidence"][key] for key in ("by_model", "picked_before", "picked_after")] == [True, 0, 1]


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("Export invoices " * 5, "there is room for 60"),
        ("Export with /usr/bin/other", "does not mention /usr/bin/other"),
        ("Fits already.", "Another skill has that line"),
        ("Export with !`export.sh`", None),
        ("Export \x1b[2J", None),
    ],
)
def test_a_description_that_the_referee_doubts_is_not_selected(home, tmp_path, line, why):
    home.skill("export", BODY, LONG)
    home.skill("short", description="Fits already.")
    answer = {"descriptions": [{"n": 1, "description": line}, {"n": 7, "description": "Of no skill"}]}
    (reply := tmp_path / "reply.txt").write_text(json.dumps(answer))
    change = home.json("skills", "describe", "--answer", str(reply), "--yes")
    assert not change["applied"] and [why in item["reason"] for item in change["items"]] == ([True] if why else [])


def test_a_bundled_skill_is_not_described(home):
    home.skill("shipped", description=LONG)
    home.write("skills/.bundled_manifest", "shipped:0\n")
    assert "bundled" in home.refuses("skills", "describe", "shipped", "--text", "Mine.")


def test_trying_several_wordings_keeps_the_original_once(home):
    home.skill("tape", "# Tape\n\nRun it on a podcast.\n", "Transcribe audio of any kind.")
    for text in ("Transcribe a podcast.", "Transcribe audio.", "Minutes of a meeting.", "Audio to text."):
        home.json("skills", "describe", "tape", "--text", text, "--yes")
    kept = [line for line in home.read("skills/tape/SKILL.md").split("\n") if line.startswith("Scope:")]
    assert kept == ["Scope: Minutes of a meeting.", "Scope: Transcribe audio of any kind."]


def test_a_skill_that_would_not_be_valid_does_not_hold_up_the_others(home):
    about = "Use this skill when the user wants to oil the wheel of a {}, or to mend it in any way."
    home.skill("cart", description=about.format("cart"))
    home.skill("wagon", "word " * 19_975, about.format("wagon"))
    result = home.run("skills", "describe", "--yes")
    assert result.code == 1 and "wagon would have over 100,000" in result.out
    assert home.skills()["cart"]["description"].startswith("Oil the wheel")
