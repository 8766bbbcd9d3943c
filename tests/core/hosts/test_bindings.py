"""What makes Hermes load a skill by its name holds that skill in place."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.homes import Home, idle

TOPICS = "[{chat_id: 1, topics: [{name: Logs, skill: zip-logs}]}]"
BINDINGS = [
    ("skill-bundles/nightly.yaml", "skills: [other, ops/zip-logs]", "skill-bundles/nightly.yaml"),
    ("skill-bundles/nightly.yml", "skills:\n- zip-logs", "skill-bundles/nightly.yml"),
    ("config.yaml", "discord: {channel_skill_bindings: [{id: 1, skills: [zip-logs]}]}", "channel_skill_bindings"),
    ("config.yaml", "platforms: {slack: {extra: {channel_skill_bindings: [{id: 1, skill: zip-logs}]}}}", "channel_"),
    ("config.yaml", "skills: {auto_load: [zip-logs]}", "skills.auto_load"),
    ("config.yaml", f"platforms: {{telegram: {{extra: {{dm_topics: {TOPICS}}}}}}}", "dm_topics"),
    ("config.yaml", "telegram: {extra: {group_topics: {'-1': [{thread_id: 2, skill: zip-logs}]}}}", "group_topics"),
    ("config.yaml", "platforms: {webhook: {extra: {routes: {ci: {skills: [zip-logs]}}}}}", "routes"),
    ("config.yaml", "quick_commands: {z: {type: alias, target: /zip-logs now}}", "quick command “z”"),
    ("webhook_subscriptions.json", '{"ci": {"secret": "s", "skills": ["zip-logs"]}}', "route “ci”"),
    ("gateway.json", '{"platforms": {"discord": {"extra": {"routes": {"a": {"skill": "zip-logs"}}}}}}', "gateway.json"),
]


@pytest.fixture
def logs(home):
    home.skill("ops/zip-logs")
    home.skill("ops/pack-logs")
    home.usage({"zip-logs": idle(200), "pack-logs": idle(1)})
    return home


def add_task(root, board, status, assignee, skill):
    (root / board).parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(root / board)) as database, database:
        database.execute("CREATE TABLE IF NOT EXISTS tasks (id, status, assignee, skills)")
        database.execute("INSERT INTO tasks VALUES ('t_1', ?, ?, ?)", (status, assignee, json.dumps([skill])))


def held(home):
    return {skill.name: skill.loaded_by for skill in home.open().snapshot().skills if skill.loaded_by}


@pytest.mark.parametrize(("file", "text", "holder"), BINDINGS)
def test_it_is_not_absorbed_aged_disabled_or_deleted(logs, file, text, holder):
    logs.write(file, text)
    assert holder in logs.refuses("skills", "merge", "pack-logs", "zip-logs", "--yes")
    assert holder in logs.refuses("skills", "disable", "zip-logs", "--yes")
    assert holder in logs.refuses("skills", "delete", "zip-logs", "--yes")
    assert holder in logs.refuses("curator", "archive", "zip-logs")
    skill = logs.skills()["ops/zip-logs"]
    assert skill["next"] is None and holder in skill["exempt"]
    assert skill["host_next"]["state"] == "archived"
    logs.json("curator", "run", "--yes")
    assert logs.skills()["ops/zip-logs"]["state"] == "active"


def test_every_holder_is_named_and_the_skill_can_be_the_survivor(logs):
    for file, text, _ in (BINDINGS[0], BINDINGS[9]):
        logs.write(file, text)
    logs.write("config.yaml", f"{BINDINGS[2][1]}\n{BINDINGS[4][1]}\n")
    message = logs.refuses("skills", "merge", "pack-logs", "zip-logs", "--yes")
    assert all(BINDINGS[n][2] in message for n in (0, 2, 4, 9))
    logs.json("skills", "merge", "zip-logs", "pack-logs", "--yes")


def test_it_is_not_gathered_under_an_umbrella(logs):
    logs.write(*BINDINGS[0][:2])
    assert "nightly.yaml" in logs.refuses("skills", "umbrella", "logs", "pack-logs", "zip-logs", "--yes")


def test_a_binding_that_comes_after_the_proposal_stops_it(logs):
    waiting = logs.json("skills", "merge", "pack-logs", "zip-logs")["id"]
    logs.write(*BINDINGS[0][:2])
    assert "nightly.yaml" in logs.refuses("apply", waiting, "--yes")


def test_of_two_copies_with_a_bound_name_the_spare_one_can_go(logs):
    logs.skill("ops/zip-logs.bak", name="zip-logs")
    logs.write(*BINDINGS[1][:2])
    assert "nightly" in logs.refuses("curator", "archive", "ops/zip-logs")
    assert "nightly" in logs.refuses("skills", "disable", "ops/zip-logs.bak", "--yes")
    logs.json("curator", "archive", "ops/zip-logs.bak")


def test_a_webhook_calls_a_skill_by_its_slash_command(home):
    home.skill("archive", name="Zip_Logs")
    home.write(*BINDINGS[9][:2])
    assert list(held(home)) == ["Zip_Logs"]


def test_an_open_kanban_task_holds_its_skills_in_the_profile_that_works_on_it(logs):
    worker = Home(logs.path / "profiles/worker")
    for name in ("zip-logs", "pack-logs", "sdlc-review"):
        worker.skill(name)
    add_task(logs.path, "kanban.db", "done", "worker", "pack-logs")
    add_task(logs.path, "kanban/boards/ops/kanban.db", "ready", "worker", "zip-logs")
    assert held(logs) == {}
    assert held(worker) == {
        "zip-logs": "loaded by name by the kanban task t_1",
        "sdlc-review": "loaded by name by Hermes's kanban",
    }


def test_a_config_that_holds_itself_is_read_to_its_end(logs):
    logs.write("config.yaml", "routes: &loop {again: *loop, skill: zip-logs}")
    assert list(held(logs)) == ["zip-logs"]


def test_the_skill_that_the_prompt_names_is_held(home):
    home.skill("hermes-agent")
    assert "prompt" in home.refuses("curator", "archive", "hermes-agent")


@pytest.mark.parametrize("file", ["skill-bundles/bad.yaml", "webhook_subscriptions.json", "kanban.db"])
def test_a_broken_file_is_reported_and_holds_nothing(logs, file):
    logs.write(file, "skills: [zip-logs" * 20)
    assert any(problem["path"].endswith(file) for problem in logs.json("status")["problems"])
    assert held(logs) == {}
