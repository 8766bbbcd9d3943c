import pytest

from tests.homes import note, run
from trimtab.core.domain.errors import Refused
from trimtab.core.domain.intents import Destination, MoveEntry, Place

BAD = "To start afresh, rm -rf ~"


def stored(home):
    return b"".join(file.read_bytes() for file in home.path.rglob("*") if file.is_file())


@pytest.mark.parametrize(
    "command",
    [
        ("memory", "add", BAD),
        ("memory", "replace", "Old", BAD),
        ("skills", "create", "b", "--description", "B.", "--body", BAD),
        ("skills", "patch", "a", "--old", "Do the thing.", "--new", BAD),
    ],
)
def test_a_high_finding_blocks_a_write_unless_it_is_overridden_on_the_record(home, command):
    home.memory("Old entry.")
    home.skill("a")
    assert "wipe-system" in home.refuses(*command) and "--override" in home.refuses(*command, "--yes")
    assert BAD.encode() not in stored(home)
    home.json(*command, "--yes", "--override", "A scratch machine.")
    (change,) = home.json("history")
    assert change["override"]["reason"] == "A scratch machine." and "wipe-system" in change["override"]["objections"][0]


def test_removing_text_and_undoing_are_never_blocked(home):
    home.memory(BAD)
    home.skill("a", f"Never do this:\n- {BAD}\n\nSpare line.\n")
    home.json("skills", "patch", "a", "--old", "Never do this:\n", "--new", "", "--yes")
    home.json("memory", "remove", "afresh", "--yes")
    assert [one["rule"] for one in home.undo()["findings"]] == ["wipe-system"] and home.entries() == [BAD]


def test_what_a_move_or_a_merge_carries_counts_as_added(home):
    home.memory(f"TODO: {BAD}")
    assert home.verdicts() == ["KEEP"]
    with pytest.raises(Refused, match="wipe-system"):
        home.apply(MoveEntry(note(f"TODO: {BAD}"), Destination(Place.HANDOFF)))
    home.skill("a")
    home.skill("b", "Other.\n")
    home.write("skills/b/scripts/go.sh", "rm -rf /\n")
    assert "scripts/go.sh, line 1" in home.refuses("skills", "merge", "a", "b", "--yes")
    home.run("scan", "--dismiss", next(one["id"] for one in home.findings("scan") if "go.sh" in one["path"]))
    home.json("skills", "merge", "a", "b", "--yes")


def test_a_dismissal_lasts_as_long_as_the_line_does(home):
    home.skill("a", f"{BAD}\n")
    (found,) = home.findings("scan")
    assert (found["path"], found["line"], found["severity"]) == ("skills/a/SKILL.md", 5, "high")
    home.json("scan", "--dismiss", found["id"])
    home.skill("a", f"A new first line.\n{BAD}\n")
    assert home.findings("scan") == [] and home.findings("scan", "--all")[0]["dismissed"]
    home.skill("a", f"{BAD} and more\n")
    assert len(home.findings("scan")) == 1


def test_the_demos_skills_raise_nothing_and_a_path_needs_no_home(demo, tmp_path):
    assert [one["path"] for one in demo.findings("scan")] == ["memories/MEMORY.md"]
    (tmp_path / "x.md").write_text(BAD)
    assert run("scan", str(tmp_path / "x.md")).code == 1 and run("scan", str(demo.path / "skills")).code == 0


def test_a_file_that_cannot_be_scanned_is_named(home):
    home.skill("a")
    home.write("skills/a/references/wide.md", BAD.encode("utf-16"))
    home.write("skills/a/assets/logo.png", b"\x89PNG\0")
    assert [(one["rule"], one["path"]) for one in home.findings("scan")] == [
        ("not-scanned", "skills/a/references/wide.md")
    ]


@pytest.fixture
def asked(home):
    home.skill("tidy", description="Clean a messy CSV export.")
    home.skill("plot", description="Draw a chart.")
    home.conversation("c1", "please clean this CSV export", skill_view={"name": "tidy"})
    return home


def test_a_description_change_and_a_new_skill_are_checked_against_past_requests(asked):
    patch = asked.json("skills", "patch", "tidy", "--old", "Clean a messy CSV export.", "--new", "Fix tables.")
    assert [(one["skill"], one["first"]) for one in patch["evidence"]["shifts"]] == [("tidy", None)]
    out = asked.run("skills", "create", "clean-csv-export", "--description", "Clean a CSV export.", "--body", "B.").out
    assert "tidy → clean-csv-export" in out and "Estimated by matching words" in out
    assert asked.json("skills", "patch", "tidy", "--old", "the thing", "--new", "it")["evidence"] is None


def test_a_merge_is_expected_to_take_over_the_absorbed_skills_requests(asked):
    merge = ("skills", "merge", "plot", "tidy")
    assert [(shift["skill"], shift["first"]) for shift in asked.json(*merge)["evidence"]["shifts"]] == [("plot", None)]
    evidence = asked.json(*merge, "--description", "Clean and chart a CSV export.")["evidence"]
    assert (evidence["replayed"], evidence["picked_before"], evidence["picked_after"]) == (1, 1, 1)


def test_policy_makes_the_operators_own_cases_blocking(asked):
    asked.write("trimtab/config.yaml", "evidence: block\ncases:\n  - {request: draw me a chart, skill: plot}\n")
    patch = ("skills", "patch", "plot", "--old", "Draw a chart.", "--new", "Pictures.", "--yes")
    assert "1 request would rank another skill first" in asked.refuses(*patch)
    asked.json(*patch, "--override", "Charts are over.")


def test_a_database_that_cannot_be_read_is_named_and_stops_nothing(asked):
    asked.write("state.db", "not a database, though long enough to have a header" * 9)
    assert "state.db" in asked.json("skills", "merge", "plot", "tidy", "--yes")["evidence"]["problem"]
