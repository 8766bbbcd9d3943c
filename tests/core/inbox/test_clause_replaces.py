"""The agent's `replace` takes the place of a whole entry, even when it quotes and rewords only one clause."""

import pytest

from tests.tui.driver import dashboard
from trimtab.core.inbox.clause_replace import clause_replace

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
        await operator.press("c ctrl+y")
    assert home.entries() == [ENTRY.replace("ten", "five")]


@pytest.mark.parametrize(
    ("quoted", "new", "was", "becomes"),
    [
        ("ten lines", "Keep answers under five lines.", "ten", "five"),
        ("Keep answers", "Keep answers under five lines.", "ten", "five"),
        (RULES[3][:-1], "Keep answers under five lines.", "ten", "five"),
        ("British", "American", "British", "American"),
        ("Reply in British", "Reply in American English.", "British", "American"),
        (RULES[3], "Be brief: five lines at most.", RULES[3], "Be brief: five lines at most."),
    ],
)
def test_the_new_text_takes_the_place_of_what_it_rewords_however_much_was_quoted(quoted, new, was, becomes):
    assert clause_replace(ENTRY, quoted, new).entry == ENTRY.replace(was, becomes)


def test_an_entry_of_one_clause_loses_no_other():
    assert (
        clause_replace("The shop uses Python 3.11 with poetry", "uses Python 3.11", "uses Python 3.12 with uv") is None
    )
