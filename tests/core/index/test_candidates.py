import pytest

from tests.homes import days_ago, idle

LONG = "Draws a floor plan from a list of rooms."


def bundle(home, *names, **fields):
    for name in names:
        home.skill(f"stock/{name}", **fields)
    home.write("skills/.bundled_manifest", "".join(f"{name}:0\n" for name in names))


def suggested(home, *options):
    return {item["path"]: item["selected"] for item in home.json("--read-only", "skills", "disable", *options)["items"]}


def test_a_bundled_skill_is_selected_when_the_record_shows_no_use(home):
    bundle(home, "used", "unused", "seeded", "new-here", "hermes-agent")
    home.skill("mine")
    home.usage({"used": idle(3), "seeded": {"created_at": days_ago(40)}, "new-here": {"created_at": days_ago(2)}})
    assert suggested(home) == {"stock/seeded": True, "stock/unused": True, "stock/new-here": False}
    home.json("skills", "disable", "--yes")
    assert home.read("config.yaml") == "skills:\n  disabled:\n    - seeded\n    - unused\n"


def test_a_use_in_the_transcripts_counts(home):
    bundle(home, "viewed", "unused")
    home.conversation("c1", "Draw it.", skill_view={"name": "viewed"})
    assert list(suggested(home)) == ["stock/unused"]


def test_with_no_usage_data_they_are_guesses_that_wait_to_be_chosen(home):
    bundle(home, "one", "two")
    before, result = home.tree(), home.run("skills", "disable", "--yes")
    assert "no usage data" in " ".join(result.out.split()) and "--guesses" in result.err
    assert home.tree() == before
    assert suggested(home, "--guesses") == {"stock/one": True, "stock/two": True}
    (waiting,) = home.inbox()
    home.json("apply", waiting, "--only", "2", "--yes")
    assert home.read("config.yaml") == "skills:\n  disabled:\n    - two\n"


@pytest.mark.parametrize(
    "name_it",
    [
        lambda home: home.memory("Plans are made with Floor Plan."),
        lambda home: home.memory("平面图用floor-plan画", file="USER.md"),
        lambda home: home.write("SOUL.md", "Use floor-plan for houses."),
        lambda home: home.skill("mine", "First run floor-plan.\n"),
        lambda home: home.jobs({"name": "Nightly", "skills": ["floor-plan"]}),
        lambda home: home.write("skill-bundles/house.yaml", "skills: [floor-plan]\n"),
        lambda home: home.usage({"floor-plan": {"pinned": True}}),
    ],
)
def test_what_is_named_or_relied_on_is_spared(home, name_it):
    bundle(home, "floor-plan", "other")
    name_it(home)
    assert list(suggested(home)) == ["stock/other"]


def test_a_plain_word_in_a_skill_and_a_mention_by_an_unused_bundled_skill_spare_nothing(home):
    bundle(home, "charts", "atlas", "floor-plan", body="See floor-plan.\n")
    home.skill("mine", "Two charts are enough. Load the `atlas` skill.\n")
    assert list(suggested(home)) == ["stock/charts", "stock/floor-plan"]
    home.usage({"charts": idle(1)})
    assert suggested(home) == {}


def test_of_a_bundled_skill_and_its_copy_the_copy_stays_unless_only_the_other_is_used(home):
    bundle(home, "floorplan", description=LONG)
    home.skill("rooms", description=LONG)
    home.skill("my-floorplan")
    home.usage({"floorplan": idle(1), "rooms": idle(1), "my-floorplan": idle(1)})
    assert suggested(home) == {"stock/floorplan": False}
    home.usage({"floorplan": idle(1)})
    assert suggested(home) == {"my-floorplan": False, "rooms": False}


def test_a_bundled_skill_is_not_suggested_if_the_operators_would_go_with_it(home):
    bundle(home, "floorplan")
    home.skill("mine/floorplan", name="rooms")
    assert suggested(home) == {}


def test_examples_are_suggested_but_not_real_skills_inside_another_or_a_namesake_of_one(home):
    home.skill("maker", "See examples/tide-table and tide-table.\n")
    for path in ("maker/examples/tide-table", "maker/examples/kept", "kept", "maker/real-one"):
        home.skill(path)
    assert suggested(home) == {"maker/examples/tide-table": False}


def test_a_skill_where_hermes_has_shipped_one_is_only_ever_a_guess(home):
    for path in ("creative/ascii-art", "mine/ascii-video"):
        home.skill(path)
    home.usage({"ascii-video": idle(1)})
    assert suggested(home) == {"creative/ascii-art": False}
    assert home.skills()["creative/ascii-art"]["origin"] == "manual"


def test_a_home_with_nothing_to_suggest_says_so(home):
    home.skill("mine")
    result = home.run("skills", "disable")
    assert result.code == 0 and "no skill to suggest" in result.err
    assert home.run("skills", "disable", "mine", "--guesses").code == 2


def test_a_few_days_of_records_prove_nothing_however_long_ago_they_were(home):
    bundle(home, "used", "unused")
    home.usage({"used": {"created_at": days_ago(204), "last_used_at": days_ago(200), "use_count": 1}})
    assert suggested(home) == {"stock/unused": False}
