"""What the inbox says about writes that wait, singly and together."""


def test_a_write_that_does_not_fit_says_how_much_to_free_and_offers_the_trim(home):
    home.limit(100)
    home.memory("Away in Bonn until 2025-03-04.", "Use tabs.".ljust(62, "."))
    home.stage("aa", action="add", content="Never push to main!!")
    message = home.refuses("apply", "aa", "--yes")
    assert "Free 18 chars" in message and "--make-room" in message
    home.json("apply", "aa", "--make-room", "--yes")
    assert home.entries() == ["Use tabs.".ljust(62, "."), "Never push to main!!"]


def test_repeats_are_grouped_and_writes_that_each_fit_may_not_fit_together(home):
    home.limit(100)
    home.memory("x" * 60)
    for days, name in enumerate(("q", "p2", "p1")):
        home.stage(name, days, action="add", content=name[0] * 30)
    assert [(write["id"], write["status"], write["repeat_of"]) for write in home.json("inbox")] == [
        ("p1", "ready", None),
        ("p2", "ready", "p1"),
        ("q", "ready", None),
    ]
    assert "Each fits, but together they put MEMORY.md 26 chars over" in home.refuses("apply", "p1", "q", "--yes")
    home.json("apply", "p1", "--yes")
    assert home.inbox() == {"q": "blocked"}


def test_a_batch_of_skill_writes_has_a_diff_of_each_on_the_result_of_the_last(home):
    home.skill("beta", "Old step.\n")
    operations = [
        {"action": "create", "name": "alpha", "content": "---\nname: alpha\ndescription: A.\n---\nFirst draft.\n"},
        {"action": "patch", "name": "alpha", "old_string": "First draft.", "new_string": "Second draft."},
        {"action": "patch", "name": "beta", "old_string": "Old step.", "new_string": "New step."},
    ]
    home.stage("aa", action="batch", operations=operations)
    out = home.run("show", "aa").out
    assert all(
        line in out for line in ("+ First draft.", "- First draft.", "+ Second draft.", "- Old step.", "+ New step.")
    )
    home.skill("beta", "Something else.\n")
    assert home.inbox() == {"aa": "outdated"}
