import json
import os

import pytest

from tests.homes import run
from tests.hosts import Hermione, OpenClaw
from tests.trims import apply_trim

RULE = "Never deploy on a Friday."
EVENT = "The router is offline from 2024-03-02 to 2024-03-04; no calls then."
TODO = "TODO: move the Grafana dashboards off the old Raspberry Pi and onto the new server."


def notes(home, *options):
    return home.json(*options, "status")["memory"][0]


def by_name(home):
    return {one["name"]: one for one in home.json("skills", "list") if one["state"] != "archived"}


def test_each_agent_has_the_workspace_that_its_json5_config_gives_it(claw, monkeypatch):
    monkeypatch.setenv("WORK", str(claw.user / "elsewhere"))
    claw.write(
        "agents.json5",
        "{entries: {Ops: {workspace: '${WORK}', bootstrapMaxChars: 500}, chat: {}, boss: {default: true},},}",
    )
    claw.config("\ufeff// mine\r\n{agents: {$include: './agents.json5', defaults: {bootstrapMaxChars: 900}}}")
    config = claw.read("openclaw.json")
    found = {one["profile"]: (one["memory"][0]["path"], one["memory"][0]["limit"]) for one in claw.json("homes")}
    assert found == {
        "boss": ("workspace/MEMORY.md", 900),
        "chat": ("workspace-chat/MEMORY.md", 900),
        "ops": (f"{claw.user}/elsewhere/MEMORY.md", 500),
    }
    assert (claw.json("status")["profile"], notes(claw, "--profile", "OPS")["limit"]) == ("boss", 500)
    assert "only boss, ops, chat" in claw.refuses("--profile", "nobody", "status")
    assert claw.read("openclaw.json") == config


def test_a_workspace_or_a_named_profile_opens_its_agent(claw):
    claw.config({"agents": {"list": [{"id": "a"}, {"id": "b", "workspace": "~/b"}]}})
    claw.write("../b/MEMORY.md", "- One\n")
    OpenClaw(claw.user, ".openclaw-work")
    assert json.loads(run("--home", str(claw.user / "b"), "status", "--json").out)["profile"] == "b"
    assert json.loads(run("--profile", "work", "status", "--json").out)["profile"] == "work/main"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{\n\n agents: [", "not valid JSON5"),
        ("[]", "an object"),
        ("{$include: 'openclaw.json'}", "circle"),
        ("{$include: 'gone'}", "does not exist"),
    ],
)
def test_an_unreadable_config_is_named_and_locks_the_skills(claw, text, cause):
    claw.skill("a")
    claw.memory(RULE)
    claw.config(text)
    (problem,) = claw.json("status")["problems"]
    assert problem["path"] == "openclaw.json" and cause in problem["message"]
    assert claw.entries() == [RULE] and "openclaw.json" in claw.refuses("curator", "archive", "a")


def test_caps_are_in_utf16_units_and_the_total_is_spent_in_order(claw):
    claw.write("workspace/MEMORY.md", "😀" * 100 + "\n\n")
    assert [(one["chars"], one["limit"]) for one in claw.json("status")["memory"]] == [(200, 20_000), (0, 4000)]
    for name in ("AGENTS", "SOUL", "IDENTITY"):
        claw.write(f"workspace/{name}.md", "x" * 25_000 if name != "IDENTITY" else "x" * 19_000)
    assert notes(claw)["limit"] == 1000


def test_the_middle_that_the_model_never_sees_is_shown(claw):
    claw.config({"agents": {"defaults": {"bootstrapMaxChars": 500}}})
    claw.write("workspace/MEMORY.md", "".join(f"- Fact number {n:05}\n" for n in range(1, 101)))
    assert notes(claw)["unseen"] == {"first_line": 15, "last_line": 96}
    assert "never sees lines 15–96" in claw.run("memory", "show").out
    assert next(one for one in claw.findings("audit") if one["rule"] == "over-hard-cap")["line"] == 15


def test_a_duplicate_is_not_removed_in_favour_of_a_copy_that_is_cut_off(claw):
    claw.config({"agents": {"defaults": {"bootstrapMaxChars": 500}}})
    filler = [f"Service {name} listens on port {7000 + n}." for n, name in enumerate("abcdefghijklmnopqrst")]
    claw.memory(*filler[:12], RULE, *filler[12:], RULE)
    assert [one["verdict"] for one in claw.json("memory", "trim")["items"] if RULE in one["text"]] == ["KEEP", "KEEP"]


def test_repeats_and_superseded_directives_go_but_the_same_line_about_another_host_stays(claw):
    claw.write("workspace/MEMORY.md", f"## Host A\n- {RULE}\n- {RULE}\n\n## Host B\n- {RULE}\n")
    claw.write(
        "workspace/USER.md",
        "<!-- observed: 2026-01-05 | status: superseded -->\n\n- Prefer email.\n\n<!-- observed: 2026-02-05 | status: active -->\n\n- Prefer chat.\n",
    )
    claw.json("memory", "trim", "--yes")
    assert claw.read("workspace/MEMORY.md") == f"## Host A\n- {RULE}\n\n## Host B\n- {RULE}\n"
    assert claw.read("workspace/USER.md") == "<!-- observed: 2026-02-05 | status: active -->\n\n- Prefer chat.\n"


def test_nothing_is_added_behind_a_comment_that_is_never_closed(claw):
    claw.write("workspace/MEMORY.md", "- One\n\n<!-- unfinished\n")
    assert "open comment" in claw.refuses("memory", "add", RULE, "--target", "memory", "--yes")


@pytest.mark.parametrize("workspace", [None, "/home/node/.openclaw/workspace"])
def test_a_file_that_the_agent_wrote_is_left_to_the_agent_with_the_change_in_words(claw, workspace):
    claw.memory(RULE, EVENT, TODO)
    claw.agent_wrote(workspace=workspace)
    refusal = claw.run("memory", "trim", "--set", "3=MOVE").out
    assert "stop loading" in refusal and f"replace:\n> - {EVENT}" in refusal
    assert refusal.index("handoff.md") < refusal.index("replace:")
    assert EVENT in json.loads(claw.run("memory", "trim", "--json").out)["for_agent"]
    assert "stop loading" in claw.refuses("memory", "add", "Port is 7001.", "--override", "I insist", "--yes")
    claw.json("memory", "add", "Prefers short answers.", "--target", "user", "--yes")


def test_a_row_that_appears_after_the_proposal_or_the_change_stops_the_apply_and_the_undo(claw):
    claw.memory(RULE, EVENT)
    change, waiting = claw.json("memory", "trim", "--yes")["id"], claw.json("memory", "remove", RULE)["id"]
    claw.agent_adds("Invoices are in euros.")
    claw.agent_wrote()
    assert "stop loading" in claw.refuses("apply", waiting, "--yes")
    assert f"> - {EVENT}" in claw.refuses("undo", change, "--yes")


def test_an_outside_edit_is_reported_and_can_be_taken_back_to_the_agents_version(claw):
    claw.memory(RULE)
    claw.agent_wrote()
    claw.json("status")
    claw.agent_adds("Typed by hand.")
    assert "will stop loading it" in claw.json("status")["problems"][0]["message"]
    claw.json("undo", claw.json("history")[0]["id"], "--yes")
    assert claw.json("status")["problems"] == []


def test_an_untrusted_file_can_be_cleaned_but_nothing_moves_out_of_it(claw):
    claw.memory(RULE, EVENT, TODO)
    claw.agent_wrote(origin="untrusted")
    assert "untrusted" in claw.json("status")["problems"][0]["message"]
    assert "does not trust" in claw.refuses("memory", "trim", "--set", "3=MOVE")
    claw.json("memory", "remove", EVENT, "--yes")


def test_with_the_database_unreadable_memory_is_not_written(claw):
    claw.memory(RULE, EVENT)
    claw.write("state/openclaw.sqlite", "not a database, but long enough to be looked at" * 20)
    assert [one["path"] for one in claw.json("status")["problems"]] == ["state/openclaw.sqlite"]
    assert "not a database" in claw.refuses("memory", "trim", "--yes")


def test_the_first_root_wins_and_a_shadowed_copy_can_be_archived_and_restored(claw):
    claw.skill("tidy", description="From the workspace.")
    shadowed = claw.skill("tidy", root="skills")
    listed = claw.json("skills", "list")
    assert {one["root"].removeprefix(str(claw.path)): (one["path"], one["state"]) for one in listed} == {
        "/workspace/skills": ("tidy", "active"),
        "/skills": ("tidy", "disabled"),
    }
    assert "ambiguous" in claw.refuses("curator", "archive", "tidy")
    claw.json("curator", "archive", str(shadowed))
    assert not shadowed.exists() and by_name(claw)["tidy"]["description"] == "From the workspace."
    claw.json("curator", "restore", "tidy")
    assert shadowed.exists()


def test_a_skill_that_other_agents_get_is_not_merged_into_one_agents_own(claw):
    claw.skill("mine")
    claw.skill("ours", root="skills")
    assert "other homes" in claw.refuses("skills", "merge", "mine", "ours", "--yes")
    claw.json("skills", "merge", "ours", "mine", "--yes")


def test_installed_skills_are_read_only(claw):
    claw.write(f"{claw.skill('marked')}/.clawhub/origin.json", "{}")
    claw.skill("locked")
    claw.write("workspace/.clawhub/lock.json", json.dumps({"skills": {"locked": {}}}))
    for name in ("marked", "locked"):
        assert by_name(claw)[name]["origin"] == "hub" and "read-only" in claw.refuses("curator", "archive", name)


def test_only_skills_that_pass_their_gates_cost_anything(claw):
    gates = {
        "mac": {"os": ["plan9"]},
        "tool": {"requires": {"bins": ["no-such-tool"]}},
        "key": {"requires": {"env": ["NO_SUCH_KEY"]}},
        "shell": {"requires": {"anyBins": ["sh"]}},
    }
    for name, gate in gates.items():
        claw.skill(name, header=f"metadata: {json.dumps({'openclaw': gate})}\n")
    claw.skill("off")
    claw.skill("manual", header="disable-model-invocation: true\n")
    claw.skill("colon", description="Use when: asked")
    os.symlink(claw.skill("far", root="../away"), claw.path / claw.root / "far")
    claw.config({"skills": {"entries": {"off": {"enabled": False}}}})
    assert {name for name, one in by_name(claw).items() if one["index_cost"]} == {"shell", "colon"}


def test_with_a_list_of_allowed_skills_a_procedure_moves_to_a_note_instead(claw):
    claw.config({"agents": {"defaults": {"skills": []}}})
    claw.memory(
        "Label printer stuck: 1. Run cancel -a desk. 2. Power it off. 3. Hold Feed until it blinks. 4. Print a test label."
    )
    assert claw.json("memory", "trim")["items"][0]["destination"].startswith("topic:")


def test_over_its_budget_the_listing_cuts_descriptions_then_skills(claw):
    for n in range(6):
        claw.skill(f"s{n}", description="word " * 80)
    seen = []
    for budget in (18_000, 2400, 1000):
        claw.config({"skills": {"limits": {"maxSkillsPromptChars": budget}}})
        listed = [one for one in by_name(claw).values() if one["index_cost"]]
        seen.append((len(listed), len(listed[0]["index_description"])))
        assert claw.json("status")["index_cost"] <= budget
    assert seen[0] == (6, 399) and seen[1][0] == 6 and 0 < seen[1][1] <= 220 and seen[2][0] < 6


@pytest.mark.parametrize("stored", ["jsonl", "sqlite", "zstd"])
def test_uses_and_requests_to_remember_are_read_from_every_kind_of_transcript(claw, stored):
    for name in ("counted", "read", "unknown"):
        claw.skill(name)
    claw.counted(claw.path / claw.root / "counted", 7, days=3)
    claw.talked(
        "a",
        "Tidy up",
        2,
        ["skills/read/SKILL.md", "~/.openclaw/workspace/skills/read/SKILL.md", "unknown/SKILL.md"],
        stored,
    )
    claw.talked(
        "b", "[Mon 2026-01-05 09:00 UTC] Remember that the label printer only takes 62 mm rolls.", 1, stored=stored
    )
    assert {name: (one["usage"] and one["usage"]["uses"], one["lru_rank"]) for name, one in by_name(claw).items()} == {
        "counted": (7, 1),
        "read": (2, 2),
        "unknown": (None, None),
    }
    claw.json("review")
    (proposal,) = claw.json("inbox")
    claw.json("apply", proposal["id"], "--yes")
    assert "62 mm" in claw.read(claw.notes)


@pytest.mark.parametrize(
    "how",
    [
        {"key": "agent:main:cron:nightly"},
        {"__openclaw": {"senderIsOwner": False}},
        {"provenance": {"kind": "inter_session"}},
        {"lead": "Hello\n\nContext: ⟦openclaw:ctx⟧\n"},
    ],
)
def test_only_the_owners_own_words_ground_a_proposal(claw, how):
    more = {name: value for name, value in how.items() if name != "lead"}
    claw.talked(
        "a", how.get("lead", "") + "Remember that the label printer only takes 62 mm rolls.", stored="sqlite", **more
    )
    claw.json("review")
    assert claw.json("inbox") == []


def test_hermione_sets_the_limits_and_thresholds_and_each_file_keeps_its_format(tmp_path):
    home = Hermione(tmp_path / "user")
    home.config(
        {
            "plugins": {
                "entries": {
                    "hermione": {"config": {"memoryCharLimit": 100, "memoryReviewTurns": 3, "reviewCooldownMs": 60_000}}
                }
            }
        }
    )
    home.memory(RULE, "😀" * 10)
    home.write("workspace/USER.md", "# User\n\n- Prefers chat.\n")
    home.write("trimtab/agents/main/config.yaml", "review: {cooldown_minutes: 5}\n")
    assert [(one["chars"], one["limit"], one["entries"]) for one in home.json("status")["memory"]] == [
        (48, 100, 2),
        (23, 1375, 1),
    ]
    review = home.open().settings().review
    assert (review.turns, review.tool_calls, review.cooldown_minutes) == (3, 10, 5)
    for target in ("memory", "user"):
        home.json("memory", "add", f"A {target} fact.", "--target", target, "--yes")
    assert home.read(home.notes).endswith("😀\n§\nA memory fact.") and home.read("workspace/USER.md").endswith(
        "chat.\n- A user fact.\n"
    )
    assert "over its cap" in home.refuses("memory", "add", "x" * 60, "--target", "memory", "--yes")


def test_a_workspace_that_no_config_names_is_still_guarded(claw):
    claw.write("../clawd/MEMORY.md", claw.memory(RULE, EVENT).read_text())
    claw.agent_wrote(workspace=str(claw.user / "clawd"))
    result = run("--home", str(claw.user / "clawd"), "memory", "trim", "--yes", "--json")
    assert result.code == 1 and EVENT in json.loads(result.out)["for_agent"]


def test_an_entry_keeps_its_heading_when_it_is_restored_or_moved(claw):
    claw.write(
        claw.notes, source := "# M\n\n## Never\n\n- Push to main.\n- Email clients.\n\n## Always\n- Push to main.\n"
    )
    claw.json("status")
    claw.json("memory", "restore", claw.json("memory", "remove", "under Never", "--yes")["id"] + ".1", "--yes")
    assert claw.read(claw.notes) == source
    claw.write(claw.notes, "# M\n\n## Always\n- Push to main.\n")
    claw.json("undo", next(one["id"] for one in claw.json("history") if one.get("text") == "Email clients."), "--yes")
    assert claw.read(claw.notes).endswith("## Never\n\n- Email clients.\n")
    claw.json("apply", claw.json("memory", "trim", "--to", "2=user")["id"], "--yes")
    assert claw.read("workspace/USER.md") == "- Never: Email clients.\n"


def test_an_undo_keeps_a_heading_that_the_agent_has_written_under(claw):
    claw.write(claw.notes, "## Never do\n- Email clients\n")
    change = claw.json("memory", "add", "The server runs Debian 12.", "--yes")["id"]
    claw.agent_adds("Run the tests first")
    claw.json("undo", change, "--yes")
    assert claw.read(claw.notes) == "## Never do\n- Email clients\n\n## Notes\n\n- Run the tests first\n"


def test_a_heading_names_the_skill_that_its_steps_become_and_keeps_a_checklist_in_place(claw):
    steps = "1. Run `make test` and wait for green\n2. Tag the release with `git tag vX`\n3. Run `./deploy.sh prod`"
    claw.write(claw.notes, f"## Deploy\n\n{steps}\n\n## Before every release\n- [ ] Bump the version in package.json\n")
    assert [one["destination"] for one in apply_trim(claw, "--set", "1=MOVE")["items"]] == [
        "new-skill:deploy-steps",
        None,
    ]
    assert by_name(claw)["deploy-steps"]["description"].startswith("Use for “Deploy”")


def test_a_hermione_list_that_is_down_to_one_entry_stays_a_list(tmp_path):
    home = Hermione(tmp_path / "user")
    home.memory("Hosts:\n- attic\n- shop1")
    home.json("memory", "add", RULE, "--target", "memory", "--yes")
    assert home.read(home.notes) == f"Hosts:\n- attic\n- shop1\n§\n{RULE}"
