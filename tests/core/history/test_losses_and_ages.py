"""What the record of versions tells: entries lost, pinned skills changed, and each entry's age."""

import re

from trimtab.core.history.recorder import record_versions

STEPS = "## Steps\n\n1. Stop the writer.\n2. Measure the folder.\n3. Run tar with zstd.\n4. List the archive.\n5. Start the writer.\n"


def test_a_mass_loss_is_an_alert_that_lists_each_entry_as_restorable(home):
    entries = [
        f"Rule about {word}."
        for word in ["apples", "bikes", "cables", "drums", "eggs", "fans", "gates", "hats", "inks", "jars"]
    ]
    home.memory(*entries)
    home.run("status")
    home.memory(*entries[:2])
    (alert,) = home.findings("audit")
    assert (alert["rule"], alert["severity"]) == ("mass-loss", "high") and [
        change["text"] for change in alert["changes"]
    ] == entries[2:]
    home.json("undo", alert["changes"][3]["id"], "--yes")
    assert home.entries() == [*entries[:2], entries[5]]
    home.json("apply", home.findings("audit")[0]["proposal"], "--yes")
    assert sorted(home.entries()) == entries and home.findings("audit") == []


def test_an_entrys_age_comes_from_the_record_and_not_from_its_file(home):
    home.memory("Alpha rule.")
    record_versions(home.later(-40))
    home.memory("Alpha rule.", "Beta thing.")
    out = home.run("memory", "show").out
    assert re.search("at least 40 days old +Alpha", out) and re.search("new +Beta", out)
    assert home.entries() == ["Alpha rule.", "Beta thing."]


def test_a_change_to_a_pinned_skill_is_an_alert_with_its_diff_and_revert(home):
    home.skill("release-steps", STEPS)
    home.json("curator", "pin", "release-steps")
    home.run("status")
    before = home.tree()
    home.skill("release-steps", STEPS.partition("3.")[0])
    (alert,) = home.findings("audit")
    assert "changed since you reviewed it" in alert["message"] and "edit lock" not in alert["message"]
    assert "- 5. Start the writer." in home.run("show", alert["changes"][0]["id"]).out
    home.json("apply", alert["proposal"], "--yes")
    assert home.tree() == before and home.findings("audit") == []
