"""Merges of skills that differ in age, advice or description, and the commands that Trimtab prints for them."""

import os
import shlex
import time

import pytest

STEPS = "".join(
    f"{n}. {verb} the billing invoices for the shop.\n" for n, verb in enumerate(("List", "Total", "Send"), 1)
)


def notes(topic, lines=80):
    return "".join(f"- Detail {n} about the {topic} of billing invoices.\n" for n in range(lines))


def age(folder, days):
    os.utime(folder / "SKILL.md", (time.time() - days * 86400,) * 2)


def printed_commands(home):
    lines = home.run("skills", "overlaps").out.splitlines()
    return [shlex.split(line)[1:] for line in lines if line.strip().startswith("trimtab ")]


@pytest.fixture
def old_and_new(home):
    old = f"{STEPS}\nRun `scripts/export_v1.sh` to export.\n\nThe billing service listens on port 7001.\n\n{notes('past')}"
    new = f"{STEPS}\nDO NOT USE the v1 script.\n\nThe billing service listens on port 7002.\n\n{notes('past', 60)}"
    age(home.skill("billing-export", old, "Export billing invoices."), 90)
    home.skill("export-billing", f"{new}\n{notes('future', 30)}", "Export billing invoices.")


def test_the_newer_copy_is_the_suggested_survivor(home, old_and_new):
    assert printed_commands(home) == [["skills", "merge", "export-billing", "billing-export"]]


@pytest.mark.parametrize("layout", ["auto", "reference"])
def test_what_is_newer_or_warns_stays_in_the_skill_and_the_clash_is_shown(home, old_and_new, layout):
    merge = ("skills", "merge", "billing-export", "export-billing", "--layout", layout)
    assert "but export-billing (newer) says “DO NOT USE the v1 script.”" in home.run(*merge).out
    clashes = home.json(*merge, "--yes")["clashes"]
    assert [(clash["survivor_says"][-10:], clash["newer"]) for clash in clashes] == [
        ("to export.", "export-billing"),
        ("port 7001.", "export-billing"),
    ]
    text = home.read("skills/billing-export/SKILL.md")
    assert "DO NOT USE the v1 script." in text and "port 7002" in text and "which is newer" in text


def test_a_merge_keeps_one_description_and_no_bookkeeping_in_the_frontmatter(home):
    home.skill("shop-app", STEPS, "Use when working in shop-app.")
    home.skill(
        "billing-docs", "Write the manual.\n", "Document the invoices.", header="version: 2\nplatforms: [linux]\n"
    )
    reason = home.json("skills", "merge", "shop-app", "billing-docs", "--yes")["items"][0]["reason"]
    header, body = home.read("skills/shop-app/SKILL.md").split("\n---\n")
    assert (
        header == "---\nname: shop-app\ndescription: Use when working in shop-app." and "Document the invoices." in body
    )
    assert "says little of what billing-docs is for" in reason and "`platforms` will be only in the archive" in reason


def test_a_description_for_the_whole_leaves_the_old_ones_in_the_body(home):
    home.skill("shop-app", STEPS, "Use when working in shop-app.")
    home.skill("billing-docs", "Write the manual.\n", "Document the invoices.")
    change = home.json("skills", "merge", "shop-app", "billing-docs", "--description", "Bill and document.", "--yes")
    assert change["lost_lines"] == [] and home.skills()["shop-app"]["description"] == "Bill and document."
    assert "Use when working in shop-app." in home.read("skills/shop-app/SKILL.md")


def test_the_printed_command_works_for_skills_that_share_a_name(home):
    home.skill("billing", STEPS + notes("past"), "Export billing invoices.")
    home.skill("shop/billing", STEPS + notes("past", 70), "Export billing invoices.")
    (command,) = printed_commands(home)
    assert home.json(*command, "--yes")["applied"]


def test_the_printed_command_works_for_a_group_that_is_too_long_for_one_skill(home):
    shared = "".join(f"## Part {n}\n\n{notes(f'part {n}', 10)}\n" for n in range(200))[:96_000].rpartition("##")[0]
    for name in ("one", "two", "three"):
        own = "".join(f"- Never bill invoice {n} of {name} twice.\n" for n in range(80))
        home.skill(f"billing-{name}", f"{shared}## Own\n\n{own}", "Export billing invoices.")
    (command,) = printed_commands(home)
    change = home.json(*command, "--yes")
    assert "so it is split" in change["items"][0]["reason"] and change["lost_lines"] == []
    assert home.skills()[command[2]]["chars"] < 20_000


def test_no_command_is_printed_for_a_merge_that_would_be_refused(home):
    for name in ("billing-a", "billing-b"):
        home.skill(name, STEPS + notes("past"), "Export billing invoices.")
        home.write(f"skills/{name}/scripts/{name}.sh", "rm -rf /\n")
    assert not printed_commands(home) and "wipe-system" in home.run("skills", "overlaps").out


def test_no_merge_is_advised_with_a_skill_that_cannot_be_changed(home):
    home.skill("billing-a", STEPS + notes("past"), "Export billing invoices.")
    home.skill("billing-b", STEPS + notes("past"), "Export billing invoices.")
    home.usage({"billing-a": {"pinned": True}})
    assert [pair["same_job"] for pair in home.json("skills", "overlaps")] == [False] and not printed_commands(home)


def test_a_new_description_does_not_make_an_old_skill_the_newer(home, old_and_new):
    age(home.path / "skills/export-billing", 10)
    home.json("skills", "describe", "billing-export", "--text", "Export the shop's invoices.", "--yes")
    clashes = home.json("skills", "merge", "billing-export", "export-billing")["clashes"]
    assert clashes and {clash["newer"] for clash in clashes} == {None}
