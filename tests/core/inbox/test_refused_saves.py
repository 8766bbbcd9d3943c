"""The facts that the agent could not save, as `status` lists them."""

import json

from trimtab.core.attention import take_glance
from trimtab.core.changes.apply import apply
from trimtab.core.news.remedies import propose_save

FACT = "The courier collects at 15:30 on weekdays, from the side door."
FULL = json.dumps({"success": False, "error": "No room: 2,190/2,200 chars are in use."})
SAVED = json.dumps({"success": True})


def refused(home):
    return [(save["target"], save["text"]) for save in home.json("status")["refused_saves"]]


def test_a_refused_save_is_listed_once_until_memory_has_it(home, talk):
    for _ in range(2):
        talk.tool("memory", FULL, action="add", target="user", content=FACT)
    assert refused(home) == [("user", FACT)]
    assert "too full to save “The courier" in home.run("status").out
    home.memory(FACT, file="USER.md")
    assert refused(home) == []


def test_a_retry_in_other_words_that_succeeds_settles_it(home, talk):
    talk.tool("memory", FULL, action="add", content=FACT)
    talk.tool("memory", SAVED, action="add", content="The kiln is in the shed.")
    assert refused(home) == [("memory", FACT)]
    talk.tool("memory", SAVED, action="add", content="Courier: weekdays 15:30, side door.")
    assert refused(home) == []


def test_an_entry_with_the_same_words_and_another_figure_does_not_settle_it(home, talk):
    home.memory(FACT.replace("15:30", "17:00"))
    talk.tool("memory", FULL, action="replace", old_text="17:00", content=FACT)
    assert refused(home) == [("memory", FACT)]


def save_first(home):
    workspace = home.open()
    glance = take_glance(workspace, snapshot := workspace.snapshot())
    apply(workspace, propose_save(workspace, snapshot, glance.refused[0]))


def test_a_batch_is_one_refusal_and_is_saved_whole(home, talk):
    home.memory("The courier collects from the kiln shed.", "Prefers tea.")
    operations = [{"action": "remove", "old_text": "kiln"}, {"action": "add", "content": FACT}]
    talk.tool("memory", FULL, operations=operations)
    assert refused(home) == [("memory", FACT)]
    save_first(home)
    assert home.entries() == ["Prefers tea.", FACT] and refused(home) == []


def test_a_refused_replace_is_dropped_once_the_agent_has_rewritten_that_entry(home, talk):
    home.memory(newer := "Staging is on port 7003. Never migrate there without asking.")
    talk.tool("memory", FULL, action="replace", old_text="Staging is", content="Staging is on port 7002.")
    talk.tool("memory", SAVED, action="replace", old_text="port 7001", content=newer)
    assert refused(home) == []


def test_a_like_fact_or_its_opposite_does_not_settle_it(home, talk):
    home.memory("Do not deploy the shop on Fridays.")
    facts = ["Deploy the shop on Fridays.", "User is allergic to peanuts.", "User is allergic to penicillin."]
    for fact in facts:
        talk.tool("memory", FULL, action="add", content=fact)
    assert [text for _, text in refused(home)] == facts[::-1]


def test_giving_up_counts_only_after_a_refusal_for_room(home, talk):
    given_up = json.dumps({"success": False, "error": "Memory consolidation failed 4 times."})
    talk.tool("memory", given_up, action="replace", old_text="kiln", content="The kiln is in the shed.")
    talk.tool("memory", FULL, action="add", content="Prefers green tea.")
    talk.tool("memory", given_up, action="add", content=FACT)
    assert [text for _, text in refused(home)] == [FACT, "Prefers green tea."]


def test_a_save_that_failed_for_another_reason_or_long_ago_is_not_listed(home, talk):
    talk.tool("memory", json.dumps({"success": False, "error": "Blocked: a threat."}), action="add", content=FACT)
    talk.tool("memory", None, action="add", content="Still running.")
    talk.ago = 40 * 86400
    talk.tool("memory", FULL, action="add", content="An old fact.")
    assert refused(home) == []


def test_a_secret_in_a_refused_save_is_masked(home, talk):
    talk.tool("memory", FULL, action="add", content="The router's admin password is Quartz-Lantern-77")
    assert len(refused(home)) == 1 and "Quartz" not in str(refused(home)) + home.run("status").out


def test_each_fact_of_a_batch_is_listed_until_it_is_saved(home, talk):
    facts = ["User is allergic to penicillin.", "The ferry leaves at 06:10.", FACT]
    adds = [{"action": "add", "content": fact} for fact in facts]
    talk.tool("memory", FULL, operations=[{"action": "remove", "old_text": "long gone"}, *adds])
    home.memory(FACT)
    assert [text for _, text in refused(home)] == facts[1::-1]
    save_first(home)
    assert home.entries() == [FACT, *facts[:2]] and refused(home) == []


def test_saving_a_batch_spares_an_entry_that_the_agent_has_rewritten_since(home, talk):
    talk.tool("memory", FULL, operations=[{"action": "remove", "old_text": "kiln"}, {"action": "add", "content": FACT}])
    home.memory(newer := "The kiln is mended. Never fire it above 1200C.")
    talk.tool("memory", SAVED, action="replace", old_text="kiln", content=newer)
    save_first(home)
    assert home.entries() == [newer, FACT]


def test_a_new_entry_with_the_same_word_does_not_settle_a_refused_replace(home, talk):
    home.memory("Staging is on port 7001.")
    talk.tool("memory", FULL, action="replace", old_text="Staging", content="Staging is on port 7002.")
    talk.tool("memory", SAVED, action="add", content="Sam calls Staging the sandpit.")
    assert refused(home) == [("memory", "Staging is on port 7002.")]
