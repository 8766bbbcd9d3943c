"""Releases of Hermes after 0.19.0: how they are known, and what their settings and files mean."""

import pytest

from tests.homes import idle, run
from trimtab.core.hosts.hermes import transcripts

LEDGER = "skills/.curator_ledger.jsonl"


def problems(home):
    return [problem["message"] for problem in home.json("status")["problems"]]


def labels(skill):
    return [remark["label"] for remark in skill["remarks"]]


@pytest.mark.parametrize(
    ("config", "verdict", "prunes"),
    [("_config_version: 39", "stale", True), ("", "stale", False), ("_config_version: 44", "archived", False)],
)
def test_only_the_configs_version_shortens_ageing_and_a_ledger_does_not(home, config, verdict, prunes):
    home.write("config.yaml", config)
    home.write(LEDGER, "")
    home.skill("a")
    home.usage({"a": idle(40)})
    assert [item["to"] for item in home.json("curator", "run")["items"]] == [verdict]
    assert home.open().snapshot().curator.prune_builtins is prunes


@pytest.mark.parametrize("spelling", ['\'["a", "b"]\'', "\"['a', 'b']\""])
@pytest.mark.parametrize(
    ("path", "sign"), [("config.yaml", "_config_version: 34\n"), (".update_check", '{"ver": "0.21.2"}'), (LEDGER, "")]
)
def test_any_sign_of_a_newer_release_brings_a_list_in_quotes_to_life(home, spelling, path, sign):
    home.skill("a")
    home.write("config.yaml", config := f"skills:\n  disabled: {spelling}\n")
    assert home.skills()["a"]["state"] == "active" and "disables nothing" in problems(home)[0]
    home.write(path, config + sign if path == "config.yaml" else sign)
    assert home.skills()["a"]["state"] == "disabled" and problems(home) == []


@pytest.mark.parametrize(
    ("config", "setting"),
    [
        ("skills: {disabled: 'a, b'}", "skills.disabled"),
        ("skills: {platform_disabled: {discord: '[\"a\"]'}}", "skills.platform_disabled.discord"),
        ("skills: {external_dirs: '[\"team\"]'}", "skills.external_dirs"),
        ("skills: {auto_load: [a]}", "skills.auto_load"),
        ("skills: {create_dir: learned}", "skills.create_dir"),
        ("auxiliary: {background_review: {enabled: false}}", "auxiliary.background_review.enabled"),
    ],
)
def test_a_setting_that_does_nothing_in_the_old_release_is_named(home, config, setting):
    home.skill("a")
    home.write("config.yaml", f"_config_version: 33\n{config}")
    (message,) = problems(home)
    snapshot = home.open().snapshot()
    assert message.startswith(setting) and snapshot.listed and snapshot.host_reviews and not snapshot.preload_cost


def test_a_newer_release_loads_its_own_manual_although_it_is_listed_as_disabled(home):
    home.skill("hermes-agent")
    home.write("config.yaml", "skills: {disabled: [hermes-agent]}")
    assert home.skills()["hermes-agent"]["state"] == "disabled"
    home.write(LEDGER, "")
    assert home.skills()["hermes-agent"]["index_cost"] and "always loads" in problems(home)[0]


def test_the_background_review_can_be_switched_off_whatever_the_intervals(home):
    home.write("config.yaml", "auxiliary: {background_review: {enabled: false}}")
    assert not home.open().snapshot().host_reviews


def test_a_skill_that_is_always_loaded_costs_its_whole_text(home):
    size = len((home.skill("ops/rules", "A rule.\n" * 500) / "SKILL.md").read_text())
    home.skill("off")
    home.skill("plain")
    home.write("config.yaml", "skills: {auto_load: [rules, ops/rules, 'off', gone], disabled: ['off']}")
    assert {path: skill["preload_cost"] for path, skill in home.skills().items()} == {
        "ops/rules": size,
        "off": 0,
        "plain": 0,
    }
    assert home.json("status")["preload_cost"] == size and f"{size:,} for 1 loaded in full" in home.run("status").out
    assert "always loaded" in home.run("skills", "show", "rules").out
    assert ["off, which is disabled" in message for message in problems(home)] == [True, False]


def test_a_trusted_projects_skills_keep_their_records_and_cost_nothing_elsewhere(home, tmp_path):
    for name, root in (("lint", ".hermes"), ("ship", ".agents")):
        home.skill(name, root=tmp_path / "user/shop" / root / "skills")
    home.write("config.yaml", "skills: {trusted_project_dirs: [~/shop]}")
    home.usage({name: idle(1) for name in ("lint", "ship", "gone")})
    assert [item["record"] for item in home.json("curator", "repair")["items"]] == ["gone"]
    assert home.json("status")["index_cost"] == 0


@pytest.mark.parametrize("setting", ["create_dir", "external_dirs", "trusted_project_dirs"])
def test_no_record_is_dropped_by_default_while_a_folder_of_skills_is_not_here(home, setting):
    home.write("config.yaml", f"skills: {{{setting}: /not/mounted}}")
    home.usage({"far": idle(1)})
    assert [item["selected"] for item in home.json("curator", "repair")["items"]] == [False]


def test_only_the_active_organisations_mirror_loads_and_it_is_read_only(home):
    for path in ("_org/acme/deploy", "_org/former/payroll"):
        home.skill(path)
    home.usage({"deploy": idle(200), "payroll": idle(200)})
    home.write(LEDGER, "")
    assert home.skills() == {}
    home.write("skills/_org/.active_org", "\ufeffacme\r\n")
    assert list(home.skills()) == ["_org/acme/deploy"] and home.json("status")["index_cost"]
    assert "organisation" in home.refuses("curator", "archive", "deploy")
    assert home.json("curator", "run")["items"] == home.json("curator", "repair")["items"] == []


def test_a_newer_release_passes_over_its_backups_and_staging_folders(home):
    for folder in (".curator_backups/old", ".hermes-dist/new"):
        home.skill(f"{folder}/a")
    assert len(home.skills()) == 2
    home.write(LEDGER, "")
    assert home.skills() == {}


def test_in_a_newer_release_the_first_root_with_a_name_wins(home):
    home.skill("own/twin", description="Ours.")
    home.skill("twin", description="Theirs.", root="team")
    home.write("config.yaml", "skills: {external_dirs: [team]}")
    assert list(map(labels, home.skills().values())) == [["same name"], ["same name"]]
    home.write(LEDGER, "")
    assert list(map(labels, home.skills().values())) == [[], ["shadowed"]]


@pytest.mark.parametrize("header", ["requires_apps: [mail]\n", "metadata: {hermes: {session_platforms: [discord]}}\n"])
def test_a_skill_that_only_some_conversations_get_is_marked(home, header):
    home.skill("a", header=header)
    home.write(LEDGER, "")
    assert labels(home.skills()["a"]) == ["conditional"]


@pytest.mark.parametrize("maker", ["learn", "installed"])
def test_a_skill_from_a_conversation_or_an_install_does_not_age_and_keeps_its_new_fields(home, maker):
    home.skill("a")
    home.usage({"a": (record := idle(200, created_by=maker, sync=True, locked=True))})
    assert home.json("curator", "run")["items"] == []
    home.json("curator", "pin", "a")
    assert home.usage()["a"] == record | {"pinned": True}


def test_only_real_profiles_are_listed(home):
    def listed():
        return sorted(found["profile"] for found in home.json("homes"))

    for name in ("work", "gone", "Not a name", "default"):
        home.write(f"profiles/{name}/config.yaml", "")
    home.write("profiles/bare/logs/agent.log", "")
    assert listed() == ["bare", "default", "gone", "work"]
    home.write("profiles/.deleted/gone", "")
    assert listed() == ["default", "work"]
    assert "deleted its profile" in run("--home", str(home.path), "--profile", "gone", "status").err


def test_each_write_in_a_list_of_operations_is_named(home, talk):
    patches = [{"name": name, "action": "patch", "old_string": "x", "new_string": "y"} for name in ("a", "a", "b")]
    talk.tool("skill_manage", operations=patches)
    talk.tool(
        "memory",
        target="user",
        operations=[{"action": "add", "content": "Likes tea."}, {"action": "remove", "old_text": "hunter2"}],
    )
    uses = [use.text for message in home.open().host.transcripts.latest(9) for use in message.uses]
    assert uses == ["patch a; patch b", "add user: Likes tea.; remove user"]


@pytest.mark.parametrize(
    ("table", "column", "value"),
    [
        ("messages", "display_kind", "hidden"),
        ("messages", "_compressed_summary", 1),
        ("sessions", "created_source", "cron"),
    ],
)
def test_what_no_person_typed_is_not_taken_for_the_users_words(home, talk, table, column, value):
    talk.say("user", "Remember to go on.")
    talk.tool("skill_view", name="a")
    assert home.open().host.transcripts.latest(9)[0].text and home.open().host.transcripts.requests()
    talk.sql(f"ALTER TABLE {table} ADD COLUMN {column} DEFAULT {value!r}")
    assert home.open().host.transcripts.latest(9)[0].text == ""
    assert table == "sessions" or home.open().host.transcripts.requests() == []


def test_a_skill_that_a_channel_loads_counts_as_used(home, talk):
    home.skill("triage")
    talk.say("user", '[IMPORTANT: The "triage" skill comes with this channel.]\n\nHello')
    assert home.skills()["triage"]["activity_source"] == "transcripts"


def test_a_long_transcript_is_read_in_batches_that_miss_nothing(home, talk, monkeypatch):
    monkeypatch.setattr(transcripts, "_BATCH", 2)
    names = [f"skill-{n}" for n in range(5)]
    for name in names:
        talk.say("user", f"Use {name}.")
        talk.tool("skill_view", name=name)
    talk.sql("INSERT INTO messages (id, role) VALUES (?, 'user')", 2**60)
    found = home.open().host.transcripts
    assert sorted(found.last_uses()) == names and [request.skill for request in found.requests()] == names[::-1]
