"""What the list of skills says about each one's use, state and cost."""

from tests.homes import days_ago


def test_any_activity_counts_for_lru_and_no_record_is_no_data(home):
    for name in "abcd":
        home.skill(name)
    old = days_ago(200)
    home.usage(
        {
            "a": {"created_at": old, "last_used_at": None, "last_patched_at": days_ago(1)},
            "b": {"created_at": old, "last_used_at": days_ago(20)},
            "c": {"created_at": days_ago(0)},
        }
    )
    assert {path: (s["lru_rank"], s["state"]) for path, s in home.skills().items()} == {
        "b": (1, "active"),
        "a": (2, "active"),
        "c": (3, "active"),
        "d": (None, "active"),
    }
    rows = {row.split()[0]: row for row in home.run("skills", "list").out.splitlines()}
    assert " new " in rows["c"] and "no data" in rows["d"]


def test_descriptions_that_the_model_cannot_tell_apart_are_flagged(home):
    start = "Handle the request of a customer who writes in about an order "
    home.skill("a", "x" * 5000, (start + "refund").ljust(120, "."))
    home.skill("b", "y", (start + "address").ljust(120, "."))
    for skill in home.skills().values():
        assert skill["index_description"] == start[:57] + "..."
        assert [remark["label"] for remark in skill["remarks"]] == ["look-alike"]
        assert skill["index_cost"] == 9 + 1 + 60
    assert home.skills()["a"]["chars"] > 5000


def test_active_disabled_and_archived_are_distinct_and_only_the_first_costs(home):
    for path in ("used", "paused", ".archive/gone"):
        home.skill(path)
    home.write("config.yaml", "skills:\n  disabled: [paused]\n")
    found = {skill["name"]: (skill["state"], skill["index_cost"] > 0) for skill in home.skills().values()}
    assert found == {"used": ("active", True), "paused": ("disabled", False), "gone": ("archived", False)}
