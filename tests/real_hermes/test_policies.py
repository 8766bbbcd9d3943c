"""The two policies, against the real Hermes."""

from tests.real_hermes.model import scripted_model


def test_a_real_turn_is_refused_a_script_of_its_own_skill_and_the_script_does_not_run(home, hermes_on, tmp_path):
    own, bundled = home.skill("ops/backup"), home.skill("shipped")
    for skill in (own, bundled):
        (skill / "scripts").mkdir()
        (skill / "scripts/go.sh").write_text(f"touch {tmp_path}/{skill.name}.ran\n")
    home.write("skills/.bundled_manifest", "shipped:0123\n")
    home.write("trimtab/config.yaml", "policies: {sandbox_scripts: true}\n")
    home.write("config.yaml", home.json("hook", "--print-config")["config"] + "\n")
    commands = [
        "bash $HERMES_HOME/skills/ops/backup/scripts/go.sh",
        f"cd {own} && cat scripts/go.sh",
        "sh scripts/go.sh",
        "sh ../../shipped/scripts/go.sh",
    ]
    with scripted_model([("terminal", {"command": command}) for command in commands]) as (port, results):
        hermes_on(home).turn("back up", port, "terminal")
    assert ["only in a sandbox" in result for result in results] == [True, False, True, False]
    assert "backup.ran" in results[1] and [file.name for file in tmp_path.glob("*.ran")] == ["shipped.ran"]
    assert not home.json("status")["problems"]


def test_a_change_waits_for_a_real_conversation_that_loaded_the_skill(home, hermes_on):
    home.skill("ops/release")
    home.write("trimtab/config.yaml", "policies: {keep_skill_versions: true}\n")
    with scripted_model([("skill_view", {"name": "ops/release"})]) as (port, _):
        hermes_on(home).turn("cut a release", port)
    home.json("skills", "patch", "release", "--old", "the thing", "--new", "it", "--yes")
    (conversation,), (row,) = home.json("history", "conversation"), home.json("inbox")
    assert (row["status"], row["conversations"]) == ("deferred", [conversation["id"]])
    hermes_on(home).ask(
        """
        from hermes_state import SessionDB
        answer(SessionDB().end_session(json.load(sys.stdin), "cli_close"))""",
        conversation["id"],
    )
    home.run("watch", "--once")
    assert "Do it." in home.read("skills/ops/release/SKILL.md")
