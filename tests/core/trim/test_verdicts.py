"""The verdicts that a trim gives on needed rules, copies, conflicts and scraps."""

from tests.homes import D


def test_a_full_file_of_needed_rules_is_all_kept_and_said_to_be_out_of_reach(home):
    rules = ["Never force-push to main.", "Answer in British English.", "Use tabs in Makefiles.", "Ask before paying."]
    home.memory(*rules)
    home.limit(round(len(D.join(rules)) / 0.97))
    assert home.verdicts() == ["KEEP"] * 4
    assert "6 chars over its recommended size" in home.run("memory", "trim").out
    assert "raise the cap" in home.json("memory", "trim", "--fit", "70")["memory"][0]["advice"]
    assert home.json("inbox") == []


def test_a_reworded_copy_is_proposed_for_removal_with_its_survivor_and_exact_saving(home):
    home.memory(
        "Run the linter before each commit.", "Always run the linter before committing.", "Staging uses port 7001."
    )
    before = home.tree()
    first, second, third = home.json("memory", "trim")["items"]
    assert [first["verdict"], second["verdict"], third["verdict"]] == ["KEEP", "REMOVE", "KEEP"]
    assert first["text"] in second["reason"]
    assert second["delta"] == -len(second["text"] + D)
    assert home.tree() == before


def test_facts_that_disagree_are_conflicts_not_duplicates(home):
    home.memory("Staging uses port 7001.", "Staging uses port 7002.", "Deploy on Fridays.", "Never deploy on Fridays.")
    items = home.json("memory", "trim")["items"]
    assert [(item["verdict"], item["kind"]) for item in items] == [("KEEP", "conflict")] * 4
    assert "7002" in items[0]["reason"] and "Never deploy" in items[2]["reason"]


def test_unrecalled_promotions_move_and_the_hand_written_part_stays(claw):
    rules = "# Rules\n\n- Never deploy on a Friday afternoon.\n- Ask before deleting any branch.\n- Staging always listens on port 7001.\n"
    scraps = "".join(
        f"<!-- openclaw-memory-promotion:k{n} -->\n- {text} [score=0.812 recalls=0 source=memory/2026-01-04.md:{n}-{n}] <!-- importance: 8 -->\n"
        for n, text in enumerate(
            ("The tracking page was still loading at noon.", "Heartbeat ran and found nothing at all to do.")
        )
    )
    claw.write(claw.notes, f"{rules}\n## Promoted From Short-Term Memory (2026-01-05)\n\n{scraps}")
    assert (len(rules), claw.json("status")["memory"][0]["limit"]) == (120, 20_000)
    claw.config({"agents": {"defaults": {"bootstrapMaxChars": 300}}})
    assert claw.json("status")["memory"][0]["percent"] > 150
    assert claw.verdicts() == ["KEEP", "KEEP", "KEEP", "MOVE", "MOVE"]
    claw.json("memory", "trim", "--fit", "70", "--yes")
    assert claw.read(claw.notes) == f"{rules}- Read memory/INDEX.md before work on: promoted\n"
    assert all(line in claw.read("workspace/memory/promoted.md") for line in scraps.splitlines())
