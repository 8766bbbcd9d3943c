"""Skills that the curator must leave alone: shared, new and pinned ones."""

import pytest

from tests.homes import Home, days_ago, idle

STEPS = "## Steps\n\n1. Stop the writer.\n2. Measure the folder.\n3. Run tar with zstd.\n4. List the archive.\n5. Start the writer.\n"


@pytest.mark.parametrize("kept_in", ["skills", "common"])
def test_a_shared_skill_and_a_new_one_are_never_suggested_for_the_archive(home, kept_in):
    work = Home(home.path / "profiles/work")
    folder = home.skill("report", STEPS, root=kept_in)
    for profile in (home, work):
        if not (link := profile.path / "skills/report").exists():
            link.symlink_to(folder)
    home.skill("newborn", description="Made today.")
    home.usage({"report": idle(200), "newborn": {"created_by": "agent", "created_at": days_ago(0)}})
    work.usage({"report": idle(1)})
    for profile in (home, work):
        assert "shared" in [remark["label"] for remark in profile.skills()["report"]["remarks"]]
        assert profile.json("curator", "run")["items"] == profile.json("curator", "prune", "--days", "1")["items"] == []
        assert profile.json("skills", "overlaps") == []
    assert home.refuses("curator", "archive", "report")


def test_a_pin_shows_on_an_unmanaged_skill_and_toggling_it_keeps_unknown_fields(home):
    home.skill("notes")
    home.usage(records := {"notes": {"created_by": None, "pinned": True, "x_extra": 1}})
    skill = home.skills()["notes"]
    assert (skill["pinned"], skill["origin"], skill["next"]) == (True, "manual", None)
    assert home.json("curator", "status")["pinned"] == ["notes"]
    home.json("curator", "unpin", "notes")
    assert home.usage()["notes"] == records["notes"] | {"pinned": False} and home.skills()["notes"]["next"] is None
    home.json("curator", "pin", "notes")
    assert home.usage() == records
