LOOK = """
from agent.prompt_builder import build_skills_system_prompt
from tools.skills_tool import skill_view, skills_list
prompt, listed = build_skills_system_prompt(), {one["name"] for one in json.loads(skills_list())["skills"]}
names = json.load(sys.stdin)
answer([len(prompt), [[f"- {name}:" in prompt, name in listed, json.loads(skill_view(name))["success"]] for name in names]])
"""
ON, OFF = [True] * 3, [False] * 3


def test_it_neither_lists_nor_loads_a_disabled_skill_until_that_is_enabled_or_undone(home, hermes_on):
    home.skill("ops/zip-logs")
    home.skill("ops/folder", name="proper")
    home.skill("ops/stays")
    hermes, names = hermes_on(home), ["zip-logs", "proper", "stays"]
    change = home.json("skills", "disable", "zip-logs", "proper", "--yes")["id"]
    assert hermes.ask(LOOK, names) == [home.json("status")["index_cost"], [OFF, OFF, ON]]
    home.json("skills", "enable", "proper", "--yes")
    assert hermes.ask(LOOK, names)[1] == [OFF, ON, ON]
    hermes.ask("from hermes_cli.config import set_config_value; set_config_value('skills.guard', '7'); answer(1)")
    home.json("undo", change, "--yes")
    assert hermes.ask(LOOK, names) == [home.json("status")["index_cost"], [ON, ON, ON]]
    assert "guard: 7" in home.read("config.yaml")


def test_the_bundles_and_kanban_tasks_that_it_writes_hold_their_skills(home, hermes_on):
    for name in ("bundled-up", "on-a-task", "free"):
        home.skill(name)
    hermes_on(home).ask("""
        from agent.skill_bundles import save_bundle
        from hermes_cli import kanban_db
        save_bundle("nightly", ["bundled-up"])
        answer(kanban_db.create_task(kanban_db.connect(), title="Pack", assignee="default", skills=["on-a-task"]))
    """)
    assert [skill.name for skill in home.open().snapshot().skills if skill.loaded_by] == ["bundled-up", "on-a-task"]
