"""The facts that the agent could not save, as `status` lists them."""

import json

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


def test_of_a_batch_only_what_it_would_have_written_is_listed(home, talk):
    operations = [{"action": "remove", "old_text": "kiln"}, {"action": "add", "content": FACT}]
    talk.tool("memory", FULL, operations=operations)
    assert refused(home) == [("memory", FACT)]


def test_a_save_that_failed_for_another_reason_or_long_ago_is_not_listed(home, talk):
    talk.tool("memory", json.dumps({"success": False, "error": "Blocked: a threat."}), action="add", content=FACT)
    talk.tool("memory", None, action="add", content="Still running.")
    talk.ago = 40 * 86400
    talk.tool("memory", FULL, action="add", content="An old fact.")
    assert refused(home) == []


def test_a_secret_in_a_refused_save_is_masked(home, talk):
    talk.tool("memory", FULL, action="add", content="The router's admin password is Quartz-Lantern-77")
    assert len(refused(home)) == 1 and "Quartz" not in str(refused(home)) + home.run("status").out
