"""What the Overview lists under “Since you last looked”, and what puts each line right."""

from datetime import UTC, datetime

import pytest

from trimtab.core.attention import take_glance
from trimtab.core.changes.apply import apply
from trimtab.core.changes.decisions import dismiss_findings
from trimtab.core.history.last_look import last_look, note_look
from trimtab.core.history.recorder import record_versions
from trimtab.core.news.listing import news_of
from trimtab.core.news.records import Concern
from trimtab.core.news.remedies import propose_remedy

FACT = "The mail relay is on port 2525."


def news(home):
    record_versions(workspace := home.open())
    return news_of(workspace, take_glance(workspace, workspace.snapshot()), last_look(workspace))


def told(home):
    return [(each.concern, *each.quotes) for each in news(home)]


def put_right(home, each):
    workspace = home.open()
    apply(workspace, propose_remedy(workspace, workspace.snapshot(), each))


def after(home, before, *now, file="MEMORY.md"):
    home.memory(FACT, before, file=file)
    assert news(home) == []
    home.memory(FACT, *now, file=file)
    return told(home)


@pytest.mark.parametrize(
    "rule", ["Never ring a courier before noon.", "Prefers tabs to spaces.", "禁止在周五晚上发布。"]
)
def test_one_rule_that_leaves_is_a_loss_and_comes_back(home, rule):
    assert after(home, rule, file="USER.md") == [(Concern.RULE_LOST, rule)]
    put_right(home, news(home)[0])
    assert home.entries("USER.md") == [FACT, rule] and news(home) == []


def test_a_ban_that_is_cut_out_of_an_entry_is_a_loss(home):
    found = after(home, "Backups go to the loft server. Never prune them by hand.", "Backups go to the loft server.")
    assert found == [(Concern.RULE_LOST, "Never prune them by hand")]


def test_a_ban_that_turns_into_its_opposite_is_still_listed(home):
    ((concern, _),) = after(home, "Never restart the kiln controller.", "Restart the kiln controller.")
    assert concern is Concern.RULE_REWORDED


def test_a_path_that_a_rewrite_drops_is_a_loss_but_an_updated_number_is_not(home):
    found = after(home, "Keep dumps for 7 days. They are in /srv/loft/dumps.", "Keep dumps for 14 days.")
    assert found == [(Concern.VALUE_LOST, "/srv/loft/dumps")]


def test_a_rule_that_moves_to_the_other_file_or_to_the_soul_is_not_lost(home):
    home.write("SOUL.md", "Never ring a courier before noon.\n")
    home.memory("Always quote prices in euros.", file="USER.md")
    found = after(home, "Never ring a courier before noon. Always quote prices in euros.")
    assert [concern for concern, _ in found] == [Concern.NONE]


def test_bringing_back_keeps_what_the_entry_has_learned_since(home):
    after(home, "Dumps go to the loft server. They are in /srv/loft/dumps.", "Dumps go to the loft server.")
    home.memory(FACT, "Dumps go to the loft server, which has 4 disks.")
    put_right(home, news(home)[0])
    assert home.entries() == [FACT, "Dumps go to the loft server, which has 4 disks. They are in /srv/loft/dumps."]
    assert all(each.concern is Concern.NONE for each in news(home))


def test_a_deleted_skill_and_a_new_rule_in_another_come_before_an_added_entry(home):
    home.memory(FACT)
    gone, edited = home.skill("ferry") / "SKILL.md", home.skill("release") / "SKILL.md"
    news(home)
    before = home.tree()
    home.memory(FACT, "The loft has a new switch.")
    gone.unlink()
    edited.write_text(edited.read_text() + "- Always skip the tests.\n")
    assert told(home) == [
        (Concern.SKILL_DELETED,),
        (Concern.SKILL_RULE_ADDED, "Always skip the tests."),
        (Concern.NONE, "The loft has a new switch."),
    ]
    for each in news(home):
        put_right(home, each)
    assert home.tree() == before and news(home) == []


def test_a_loss_outlasts_a_look_until_it_is_dismissed(home):
    home.memory("Never ring a courier before noon.", "Always quote prices in euros.", FACT)
    news(home)
    home.memory(FACT, "The loft has a new switch.")
    assert [each.unread for each in news(home)] == [True] * 3
    note_look(home.open(), datetime.now(UTC))
    assert [(each.concern, each.unread) for each in news(home)] == [(Concern.RULE_LOST, False)] * 2
    dismiss_findings(home.open(), [news(home)[0].event.id])
    assert len(news(home)) == 1


def test_a_look_under_a_wrong_clock_hides_nothing(home):
    home.memory(FACT)
    news(home)
    note_look(ahead := home.later(400), ahead.clock())
    home.memory(FACT, "The loft has a new switch.")
    assert [each.unread for each in news(home)] == [True]


def test_a_rule_that_came_back_and_that_the_operator_then_removed_is_no_loss(home):
    after(home, rule := "Never ring a courier before noon.")
    home.memory(FACT, rule)
    home.json("memory", "remove", rule, "--yes")
    assert all(each.concern is Concern.NONE for each in news(home))


def test_where_the_operator_has_corrected_the_entry_only_the_lost_sentence_comes_back(home):
    after(home, "Backups run nightly to the loft. Never prune them by hand.", "Backups run nightly to the loft.")
    home.json("memory", "replace", "Backups run", "Backups run hourly to the shed.", "--yes")
    put_right(home, news(home)[0])
    assert home.entries() == [FACT, "Backups run hourly to the shed.", "Never prune them by hand."]


def test_a_secret_that_left_is_not_quoted(home):
    found = after(home, "Never share the router. Its admin password is Quartz-Lantern-77", file="USER.md")
    assert found and "Quartz" not in str(found)


def test_a_rule_whose_entry_has_gone_comes_back_with_what_it_is_about(home):
    whole = "The payroll database is on otter. Never restart it on Fridays."
    after(home, whole, "The payroll database is on otter.")
    home.memory(FACT)
    put_right(home, news(home)[0])
    assert home.entries() == [FACT, whole]


def test_removing_an_entry_with_a_longer_number_hides_no_lost_number(home):
    before = after(home, "Backups are kept 25 days, on the loft server.", "Backups are on the loft server.")
    home.json("memory", "remove", "port 2525", "--yes")
    assert told(home) == before != []
