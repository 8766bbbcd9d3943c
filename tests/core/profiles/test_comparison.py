import os

import pytest

from tests.profiles import beside


def skills(home):
    return {one["name"]: (one["profiles"], one["differs"]) for one in home.json("homes", "compare")["skills"]}


def entries(home):
    return {one["text"]: (one["profiles"], one["similar"]) for one in home.json("homes", "compare")["entries"]}


def test_skills_are_matched_by_name_whatever_their_category(home):
    work, shop = beside(home, "work", "shop")
    home.skill("ops/deploy"), work.skill("deploy"), shop.skill("alone")
    assert skills(home) == {"deploy": (["default", "work"], False), "alone": (["shop"], False)}


@pytest.mark.parametrize(("file", "content"), [("scripts/run.sh", "echo 2\n"), ("assets/logo.png", b"\x89\0\xff")])
def test_any_file_of_the_folder_makes_copies_differ(home, file, content):
    (work,) = beside(home, "work")
    for profile in (home, work):
        profile.skill("deploy")
        profile.write("skills/deploy/scripts/run.sh", "echo 1\n")
    work.write(f"skills/deploy/{file}", content)
    (found,) = home.json("homes", "compare", "deploy")["skills"]
    assert found["differs"] and [one["path"] for one in found["diffs"][0]["files"]] == [file]


def test_a_bom_line_ends_and_the_case_of_a_folder_change_nothing(home):
    (work,) = beside(home, "work")
    for profile, folder in ((home, "ops/deploy"), (work, "Ops/Deploy")):
        profile.skill(folder, name="deploy")
        profile.write(f"skills/{folder}/references/notes.md", "One.\nTwo.\n")
        profile.memory("Use tabs.", "Two\nlines.")
    before = skills(home), entries(home)
    for file in ("skills/Ops/Deploy/SKILL.md", "skills/Ops/Deploy/references/notes.md", "memories/MEMORY.md"):
        work.write(file, "\ufeff" + work.read(file).replace("\n", "\r\n"))
    assert (skills(home), entries(home)) == before
    assert before[0] == {"deploy": (["default", "work"], False)} and len(before[1]) == 2


def test_names_that_differ_only_in_case_are_one_skill(home):
    (work,) = beside(home, "work")
    home.skill("deploy"), work.skill("Deploy")
    assert skills(home) == {"deploy": (["default", "work"], True)}


def test_litter_caches_and_inner_skills_are_not_differences(home):
    (work,) = beside(home, "work")
    home.skill("deploy"), work.skill("deploy"), work.skill("deploy/inner")
    work.write("skills/deploy/.DS_Store", "x")
    work.write("skills/deploy/scripts/__pycache__/run.pyc", b"\0")
    assert skills(home)["deploy"] == (["default", "work"], False)


def test_an_archived_copy_is_named_but_not_compared(home):
    (work,) = beside(home, "work")
    home.skill("deploy"), work.skill(".archive/deploy", "Old.\n")
    (found,) = home.json("homes", "compare")["skills"]
    assert (found["profiles"], found["differs"], found["archived_in"]) == (["default"], False, ["work"])


def test_a_reworded_entry_is_set_beside_the_other_wording(home):
    work, shop = beside(home, "work", "shop")
    home.memory("Staging uses port 7001.", "Grafana uses port 3000.")
    work.memory("Staging uses port 7002."), shop.memory("Staging uses port 7001.")
    assert entries(home) == {
        "Staging uses port 7001.": (["default", "shop"], ["Staging uses port 7002."]),
        "Staging uses port 7002.": (["work"], ["Staging uses port 7001."]),
        "Grafana uses port 3000.": (["default"], []),
    }


def test_two_entries_of_one_profile_or_of_different_files_are_never_one(home):
    (work,) = beside(home, "work")
    home.memory("Staging uses port 7001.", "Staging uses port 7002.")
    work.memory("Staging uses port 7003.", file="USER.md")
    assert not any(similar for _, similar in entries(home).values())


def test_what_cannot_be_read_is_named_and_the_rest_is_compared(home):
    work, shop = beside(home, "work", "shop")
    home.memory("Use tabs."), home.skill("deploy"), work.skill("deploy")
    work.write("memories/MEMORY.md", b"\xff\xfe")
    os.mkfifo(work.path / "skills/deploy/pipe")
    shop.write("trimtab/format", "99\n")
    found = home.json("homes", "compare")
    assert found["profiles"] == ["default", "work"] and not found["skills"][0]["differs"]
    assert sorted(problem["profile"] for problem in found["problems"]) == ["shop", "work", "work"]


def test_comparing_writes_nothing_in_any_profile(home):
    (work,) = beside(home, "work")
    home.skill("deploy"), work.skill("deploy", "Other.\n"), work.memory("Use tabs.")
    before = sorted(home.path.rglob("*"))
    home.json("homes", "compare"), home.json("homes", "compare", "deploy")
    assert sorted(home.path.rglob("*")) == before
