import re

from tests.long_skills import long_body, section

VIEW = """
from tools.skills_tool import skill_view
answer([json.loads(skill_view(name, file_path=path)) for name, path in json.load(sys.stdin)])
"""
PATCH = """
from tools.skill_manager_tool import skill_manage
answer(json.loads(skill_manage("patch", "long", old_string="Runs the mill.", new_string="Runs it."))["success"])
"""


def test_it_loads_a_split_skill_and_can_patch_it_again(home, hermes_on):
    hermes = hermes_on(home)
    body = long_body(105_000) + "\n\n" + section("磨坊 Belts", 4000)
    home.skill("mill/long", body)
    home.skill("machine-20")  # a reference file gets this name too
    assert not hermes.ask(PATCH)
    home.json("skills", "split", "--yes")
    main, namesake = hermes.ask(VIEW, [("long", None), ("machine-20", None)])
    paths = re.findall(r"Read `(.*?)`", main["content"])
    assert namesake["success"]
    assert sorted(paths) == sorted(main["linked_files"]["references"])
    loaded = [main, *hermes.ask(VIEW, [("long", path) for path in paths])]
    assert set(body.split("\n")) <= {line for file in loaded for line in file["content"].split("\n")}
    assert hermes.ask(PATCH)


def test_it_loads_what_a_repaired_link_names(home, hermes_on):
    hermes = hermes_on(home)
    home.skill("a", "See `references/wheel-oil-table.md` and `references/belt-size-table.md`.\n")
    home.write(home.skill("mill/b") / "assets/wheel-oil-table.md", "Oil.")
    home.write(home.skill(".archive/c") / "references/belt-size-table.md", "Belts.")
    home.json("skills", "relink", "--yes")
    named = re.findall(r"`(\S+\.md)`(?: \(in the `(\w+)` skill)?", home.read("skills/a/SKILL.md"))
    loaded = hermes.ask(VIEW, [(name or "a", path) for path, name in named])
    assert [file["content"] for file in loaded] == ["Oil.", "Belts."]


def test_it_agrees_on_which_bundled_skills_are_edited(home, hermes_on):
    hermes, names = hermes_on(home), ("kept", "edited", "added-to", "run")
    for name in names:
        for path in ("a-b/x.md", "a/x.md", "a.md", "B.md", ".hidden", "名.md"):
            home.write(home.skill(name, root="shipped") / path, path)
    sync = """
        os.environ["HERMES_BUNDLED_SKILLS"] = os.environ["HERMES_HOME"] + "/shipped"
        from tools.skills_sync import sync_skills
        answer(sync_skills(quiet=True)["user_modified"])
        """
    assert hermes.ask(sync) == []
    home.skill("edited", "Do it my way.\n")
    home.write("skills/added-to/references/notes.md", "Notes.")
    home.write("skills/run/scripts/__pycache__/x.pyc", b"\0")
    ours = [flaw["skill"] for flaw in home.json("skills", "check")["findings"] if flaw["rule"] == "bundled-edited"]
    assert sorted(hermes.ask(sync)) == ours == ["added-to", "edited", "run"]
