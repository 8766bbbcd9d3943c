import json

import pytest

from tests.homes import days_ago, idle


def due(home):
    return [item["skill"] for item in home.json("curator", "run", "--dry-run")["items"] if item["to"] == "archived"]


def test_several_skills_are_pinned_as_one_change_and_one_wrong_name_stops_it_all(home):
    for name in ("alpha", "beta"):
        home.skill(name)
    assert "Did you mean beta?" in home.refuses("curator", "pin", "alpha", "betta")
    home.json("curator", "pin", "alpha", "BETA")
    assert home.json("curator", "status")["pinned"] == ["alpha", "beta"] and len(home.json("history")) == 1
    assert home.json("curator", "pin", "alpha")["applied"] is False


def test_an_ambiguous_name_lists_the_paths(home):
    home.skill("x/a")
    home.skill("y/a")
    assert "x/a, y/a" in home.refuses("curator", "archive", "a")
    home.usage({"a": idle(1)})
    home.json("curator", "archive", "x/a")
    assert home.usage()["a"]["state"] == "active"  # the other still has the record


def test_a_hand_written_skill_ages_only_once_adopted_and_then_from_today(home):
    home.skill("mine")
    home.usage({"mine": idle(400, created_by=None)})
    assert home.skills()["mine"]["next"] is None and "until you adopt it" in home.skills()["mine"]["exempt"]
    assert home.json("curator", "adopt", "--all-unmanaged", "--dry-run")["applied"] is False
    assert "marked as viewed" in home.json("curator", "adopt", "--all-unmanaged")["notes"][0]
    assert (
        home.skills()["mine"]["next"]["state"] == "stale" and due(home) == [] and home.usage()["mine"]["use_count"] == 2
    )


@pytest.mark.parametrize(
    ("path", "content", "why"),
    [
        ("skills/.usage.json", '{"a": {"pinned": true}}', "pinned"),
        ("skills/.hub/lock.json", '{"installed": {"a": {}}}', "hub"),
        ("skills/a/b/SKILL.md", "---\nname: b\ndescription: B.\n---\nB.", "holds"),
    ],
)
@pytest.mark.parametrize("command", [("curator", "archive", "a"), ("skills", "delete", "a", "--yes")])
def test_a_protected_skill_is_neither_archived_nor_deleted(home, command, path, content, why):
    home.skill("a")
    home.write(path, content)
    assert why in home.refuses(*command)


def test_an_archived_bundled_skill_is_suppressed_until_it_is_restored(home):
    home.skill("cat/a")
    home.write("skills/.bundled_manifest", "a:1\n")
    home.json("curator", "archive", "a")
    assert home.read("skills/.curator_suppressed") == "a\n"
    home.json("curator", "restore", "a")
    assert home.read("skills/.curator_suppressed") == "" and list(home.skills()) == ["cat/a"]


@pytest.mark.parametrize(
    ("folder", "asked", "returns"),
    [
        ("notes", "notes", "notes"),
        ("notes-20260102030405", "notes", "notes"),
        ("notes-20260102030405", "notes-20260102030405", "notes"),
        ("office/notes", "notes", "office/notes"),
        ("office/notes", "office/notes", "office/notes"),
        ("2026-01-02/notes", ".archive/2026-01-02/notes/", "notes"),
        ("jotter", "notes", "jotter"),
        ("jotter-20260102030405", "Jotter", "jotter"),
    ],
)
def test_restore_finds_a_skill_in_every_layout_and_restarts_its_clock(home, folder, asked, returns):
    home.skill(f".archive/{folder}", name="notes")
    home.usage({"notes": idle(300, state="archived", archived_at=days_ago(9))})
    before = home.tree()
    home.json("curator", "restore", asked)
    record = home.usage()["notes"]
    assert list(home.skills()) == [returns] and due(home) == []
    assert (record["state"], record["archived_at"], record["use_count"]) == ("active", None, 2)
    home.undo()
    assert home.tree() == before


def test_of_several_copies_a_name_means_the_newest_and_a_path_any(home):
    for folder in ("a", "a-20250101000000", "a-20260101000000"):
        home.skill(f".archive/{folder}", folder, name="a")
    assert ".archive/a-20250101000000" in home.run("curator", "restore", "a").out
    assert home.read("skills/a/SKILL.md").endswith("a-20260101000000")
    assert "live already" in home.refuses("curator", "restore", ".archive/a")
    home.json("curator", "archive", "a")
    assert "only one copy" in home.refuses("curator", "restore", ".archive/a", "a")
    home.json("curator", "restore", ".archive/a")
    assert home.read("skills/a/SKILL.md").endswith("\na")


def test_copies_that_cannot_be_told_apart_by_age_need_a_path(home):
    home.skill(".archive/x/a")
    home.skill(".archive/y/a")
    assert ".archive/x/a, .archive/y/a" in home.refuses("curator", "restore", "a")


def test_restore_never_overwrites_and_stays_inside_the_skills_folder(home):
    home.skill(".archive/a")
    home.write("skills/a/notes.txt", "mine")
    assert "never overwritten" in home.refuses("curator", "restore", "a")
    assert "would not find" in home.refuses("curator", "restore", "a", "--category", "../out")
    home.json("curator", "restore", "a", "--category", "cat")
    assert list(home.skills()) == ["cat/a"]


def test_records_that_disagree_with_the_disk_are_repaired_on_approval(home):
    for path in ("cat/live", "cat/split", ".archive/shelved"):
        home.skill(path)
    home.usage(
        {
            "live": idle(200, state="archived"),
            "shelved": idle(200),
            "gone": idle(5),
            "kept": idle(5, pinned=True),
            "split": idle(200),
            "cat/split": idle(1, created_by=None, x_extra=1),
        }
    )
    items = home.json("curator", "repair", "--yes")["items"]
    assert {item["record"]: (item["kind"], item["selected"]) for item in items} == {
        "live": ("mark active", True),
        "shelved": ("mark archived", True),
        "gone": ("drop", True),
        "kept": ("drop", False),
        "cat/split": ("combine", True),
    }
    records = home.usage()
    assert sorted(records) == ["kept", "live", "shelved", "split"] and due(home) == []
    assert (records["split"]["use_count"], records["split"]["x_extra"]) == (4, 1)


def test_a_usage_file_cut_at_any_point_gives_back_every_pin_that_it_still_shows(home):
    names = ("alpha", "beta", "gamma")
    for name in names:
        home.skill(name)
    whole = json.dumps({name: idle(200, pinned=name != "beta") for name in names}, indent=2, sort_keys=True)
    for length in range(1, len(whole), 23):
        damaged = whole[:length]
        home.write("skills/.usage.json", damaged)
        assert "curator repair" in home.refuses("curator", "unpin", "alpha")
        home.json("curator", "repair", "--yes")
        assert len(home.json("curator", "status")["pinned"]) >= damaged.count('"pinned": t')
        home.undo()
        assert home.read("skills/.usage.json") == damaged


def test_a_wiped_usage_file_is_rebuilt_from_the_copy_that_trimtab_last_wrote(home):
    home.skill("a")
    home.skill("b")
    home.usage({"a": idle(1), "b": idle(200)})
    home.json("curator", "pin", "a")
    home.write("skills/.usage.json", b"\0" * 64)
    assert "Pins recovered: a." in home.run("curator", "repair", "--yes").out
    assert home.skills()["a"]["pinned"] and due(home) == []  # a later use of b may have been lost


def test_a_pin_drops_the_bom_that_would_hide_it_from_hermes(home):
    home.skill("a")
    home.write("skills/.usage.json", '\ufeff{"a": {"use_count": 1}}\r\n')
    home.json("curator", "pin", "a")
    assert home.usage() == {"a": {"use_count": 1, "pinned": True}}


def test_an_undo_does_not_move_another_skill_that_took_the_same_folder(home):
    home.skill("x/tool", name="one")
    home.skill("y/tool", name="two")
    first = home.json("curator", "archive", "one")["id"]
    home.json("curator", "restore", "one", "--category", "z")
    home.json("curator", "archive", "two")
    assert "another skill now" in home.refuses("undo", first, "--yes")


def test_nothing_is_deleted_through_a_link_into_or_out_of_the_archive(home):
    (home.path / "skills/.archive").mkdir()
    (home.path / "skills/.archive/out").symlink_to(home.skill("out", root="elsewhere"))
    (home.path / "skills/in").symlink_to(home.skill(".archive/in"))
    for path in (".archive/out", ".archive/in"):
        assert "link" in home.refuses("skills", "delete", path, "--yes")


def test_a_pin_survives_a_waiting_repair_and_the_deletion_of_a_folder_with_its_key(home):
    home.skill("cat/foo", name="baz")
    home.skill(".archive/foo", name="bar")
    home.usage({"foo": {"pinned": True}, "gone": idle(1)})
    repair = home.json("curator", "repair")["id"]
    home.usage(home.usage() | {"gone": idle(1, pinned=True)})
    assert "Outdated" in home.refuses("apply", repair, "--yes")
    home.json("skills", "delete", ".archive/foo", "--yes")
    assert home.skills()["cat/foo"]["pinned"]


def test_a_repair_says_whose_pin_it_could_not_read(home):
    home.skill("a")
    home.write("skills/.usage.json", '{"a": {"use_count": 2, "pin')
    assert "Whether a had a pin is lost" in home.run("curator", "repair").out


@pytest.mark.parametrize("command", [("curator", "archive"), ("skills", "delete", "--yes")])
def test_a_bulk_action_goes_on_past_skills_that_are_not_eligible_and_says_why(home, command):
    for name in ("first", "held", "nightly", "last"):
        home.skill(name)
    home.usage({"held": {"pinned": True}})
    home.jobs({"name": "backup", "skills": ["nightly"]})
    before, result = home.tree(), home.run(*command, "first", "held", "nightly", "last", "--json")
    assert result.code == 1 and json.loads(result.out)["applied"]
    assert "Skipped: held cannot be" in result.err and "would be left without nightly" in result.err
    assert {name for name, skill in home.skills().items() if skill["state"] == "active"} == {"held", "nightly"}
    home.undo()
    assert home.tree() == before


def test_a_bulk_pin_skips_a_skill_that_the_gate_refuses_and_is_refused_if_none_is_eligible(home):
    for name in ("mine", "theirs", ".archive/old"):
        home.skill(name)
    home.write("skills/.hub/lock.json", '{"installed": {"theirs": {}}}')
    refusal = home.refuses("curator", "pin", "theirs", "old")
    assert "theirs needs no pin" in refusal and "old is archived" in refusal
    assert "Skipped: theirs needs no pin" in home.run("curator", "pin", "theirs", "mine").out
    assert home.json("curator", "status")["pinned"] == ["mine"]


def test_a_skill_that_a_job_only_mentions_is_archived_with_others(home):
    for name in ("csv-plot", "other"):
        home.skill(name)
    home.jobs({"name": "digest", "prompt": "Summarise what csv-plot produced"})
    assert len(home.json("curator", "archive", "csv-plot", "other")["items"]) == 2


def test_a_bulk_restore_goes_on_past_a_live_skill_and_names_one_that_stays_inside_another(home):
    for path in ("live", "outer", ".archive/outer", ".archive/outer/inner", ".archive/back"):
        home.skill(path)
    result = home.run("curator", "restore", "live", ".archive/outer", ".archive/outer/inner", "back")
    assert result.code == 1 and home.read("skills/back/SKILL.md")
    assert "live is not archived" in result.out and "inner is inside a skill that stays archived" in result.out


def test_a_skip_is_reported_by_the_command_that_made_it_and_not_when_its_proposal_is_applied(home):
    for name in ("a", "held"):
        home.skill(name)
    home.usage({"held": {"pinned": True}})
    assert home.run("curator", "archive", "a", "held", "--dry-run").code == 1
    result = home.run("skills", "delete", "a", "held", "--json")
    assert result.code == 1 and home.json("apply", json.loads(result.out)["id"], "--yes")["applied"]
