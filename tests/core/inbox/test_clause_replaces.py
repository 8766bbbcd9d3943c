"""The agent's `replace` takes the place of a whole entry, even when it quotes and rewords only one clause."""

import pytest

from tests.tui.driver import dashboard

RULES = [
    "Never deploy on Fridays.",
    "Ask before deleting a branch.",
    "Reply in British English.",
    "Keep answers under ten lines.",
    "Use metric units.",
]
ENTRY = " ".join(RULES)


def stage(home, old, new, entry=ENTRY):
    home.memory(entry)
    home.stage("aaaa0001", action="replace", target="memory", old_text=old, content=new)


def test_it_warns_of_each_lost_rule_and_is_not_applied_in_bulk(home):
    stage(home, RULES[3], "Keep answers under five lines.")
    (warning,) = home.json("show", "aaaa0001")["warnings"]
    assert [rule in warning or rule[:-1] in warning for rule in RULES] == [True, True, True, False, True]
    assert "aaaa0001 --clause" in home.run("apply", "--all", "--yes").err and home.entries() == [ENTRY]
    home.json("apply", "aaaa0001", "--clause", "--yes")
    assert home.entries() == [ENTRY.replace("ten", "five")] and home.inbox() == {}


def test_it_is_found_in_a_language_without_spaces(home):
    stage(
        home, "回答不要超过十行", "回答不要超过五行", "周五禁止部署；删除分支前先询问；回答不要超过十行；使用公制单位"
    )
    assert "删除分支前先询问" in home.json("show", "aaaa0001")["warnings"][0]


@pytest.mark.parametrize("new", [ENTRY.replace("ten", "five"), "The house rules are in the team's wiki now."])
def test_a_replace_that_is_meant_for_the_whole_entry_stays_ready(home, new):
    stage(home, RULES[3], new)
    assert "not a replace that was meant" in home.refuses("apply", "aaaa0001", "--clause", "--yes")
    home.json("apply", "--all", "--yes")
    assert home.entries() == [new]


async def test_one_key_replaces_just_the_clause(home):
    stage(home, RULES[3], "Keep answers under five lines.")
    async with dashboard(home.open(), (80, 24)) as operator:
        await operator.press("5")
        await operator.sees("c: replace only that clause")
        await operator.press("c y")
    assert home.entries() == [ENTRY.replace("ten", "five")]
