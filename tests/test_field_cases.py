"""Troubles that operators have reported, each with the right outcome."""

import re

import pytest

from tests.homes import D, Home, days_ago, idle, note
from tests.trims import apply_trim
from tests.tui.driver import dashboard
from trimtab.core.domain.errors import Refused, TrimtabError
from trimtab.core.domain.intents import Destination, MoveEntry, Place, RemoveEntry, TrimEntry
from trimtab.core.history.recorder import record_versions

STEPS = "## Steps\n\n1. Stop the writer.\n2. Measure the folder.\n3. Run tar with zstd.\n4. List the archive.\n5. Start the writer.\n"


def memory_status(home):
    return home.json("status")["memory"][0]


def test_01_the_bar_follows_a_raised_limit_and_names_its_source(home):
    home.memory("x" * 3000)
    home.limit(4000)
    assert "75% — 3,000/4,000 chars" in (out := home.run("status").out)
    assert "hard cap 4,000 (config.yaml)" in out
    home.write("config.yaml", "memory: {}")
    assert "hard cap 2,200 (Hermes default)" in home.run("status").out


def test_02_size_is_in_characters_not_bytes(home):
    home.memory("한" * 1000, "字" * 97)
    status = memory_status(home)
    assert (status["chars"], status["limit"], status["percent"]) == (1100, 2200, 50)


def test_03_a_crlf_file_has_its_entries_and_undo_restores_its_bytes(home):
    original = "Use tabs.\r\n§\r\nSee handbook §4.\r\n§\r\nPort is 7001."
    home.write("memories/MEMORY.md", original)
    assert memory_status(home)["entries"] == 3
    change = home.apply(RemoveEntry(note("Use tabs.")))
    assert home.read("memories/MEMORY.md") == "See handbook §4.\r\n§\r\nPort is 7001."
    home.json("undo", change.id, "--yes")
    assert home.read("memories/MEMORY.md") == original


def test_04_a_bom_is_no_part_of_the_first_entry_and_comes_with_a_repair(home):
    home.write("memories/MEMORY.md", b"\xef\xbb\xbfUse tabs.")
    assert (memory_status(home)["chars"], memory_status(home)["entries"]) == (9, 1)
    trim = home.json("memory", "trim", "--yes")
    assert [(item["text"], item["verdict"]) for item in trim["items"]] == [("Use tabs.", "KEEP")]
    assert "Hermes 0.19.0 blocks its first entry" in trim["repairs"][0]["reason"]
    assert home.read("memories/MEMORY.md") == "Use tabs."


def test_05_an_oversized_file_may_shrink_but_not_grow(home):
    home.limit(100)
    home.memory("a" * 70, "b" * 57)
    assert memory_status(home)["percent"] == 130
    assert "30 over" in home.run("status").out
    with pytest.raises(Refused, match="31 over its cap"):
        home.apply(TrimEntry(note("a" * 70), "a" * 71))
    home.apply(TrimEntry(note("a" * 70), "a" * 60))
    assert memory_status(home)["chars"] == 120


def test_07_a_full_file_of_needed_rules_is_all_kept_and_said_to_be_out_of_reach(home):
    rules = ["Never force-push to main.", "Answer in British English.", "Use tabs in Makefiles.", "Ask before paying."]
    home.memory(*rules)
    home.limit(round(len(D.join(rules)) / 0.97))
    assert home.verdicts() == ["KEEP"] * 4
    assert "6 chars over its soft cap" in home.run("memory", "trim").out
    assert "raise the cap" in home.json("memory", "trim", "--fit", "70")["memory"][0]["advice"]
    assert home.json("inbox") == []


def test_08_a_reworded_copy_is_proposed_for_removal_with_its_survivor_and_exact_saving(home):
    home.memory(
        "Run the linter before each commit.", "Always run the linter before committing.", "Staging uses port 7001."
    )
    before = home.tree()
    first, second, third = home.json("memory", "trim")["items"]
    assert [first["verdict"], second["verdict"], third["verdict"]] == ["KEEP", "REMOVE", "KEEP"]
    assert first["text"] in second["reason"]
    assert second["delta"] == -len(second["text"] + D)
    assert home.tree() == before


def test_09_facts_that_disagree_are_conflicts_not_duplicates(home):
    home.memory("Staging uses port 7001.", "Staging uses port 7002.", "Deploy on Fridays.", "Never deploy on Fridays.")
    items = home.json("memory", "trim")["items"]
    assert [(item["verdict"], item["kind"]) for item in items] == [("KEEP", "conflict")] * 4
    assert "7002" in items[0]["reason"] and "Never deploy" in items[2]["reason"]


def test_10_removed_memory_is_archived_and_undo_keeps_what_the_agent_added(home):
    home.memory("A", "B", "C")
    change = home.apply(RemoveEntry(note("A")), MoveEntry(note("B"), Destination(Place.TOPIC, "notes")))
    written = [step.path for step in change.steps]
    assert written.index("memory-bank/notes.md") < written.index("memories/MEMORY.md")
    removed = [(one["text"], one["verdict"], one["reason"]) for one in home.json("memory", "removed")]
    assert removed == [("A", "REMOVE", "A reason."), ("B", "MOVE", "A reason.")]
    home.memory(*home.entries(), "E")
    home.json("undo", change.id, "--yes")
    assert home.entries() == ["A", "B", "C", "E"]
    assert not (home.path / "memory-bank").exists()


def test_10_an_unwritable_destination_changes_nothing(home):
    home.memory("A", "B", "C")
    home.write("memory-bank", "a file in the way")
    before = home.tree()
    with pytest.raises(TrimtabError, match="memory-bank"):
        home.apply(RemoveEntry(note("A")), MoveEntry(note("B"), Destination(Place.TOPIC, "notes")))
    assert home.tree() == before


def test_18_a_merge_that_omits_a_line_lists_it_and_ours_keeps_it(home, tmp_path):
    extra = "Pass --keep-owner on shared disks."
    home.skill("pack-a", STEPS)
    home.skill("pack-b", f"{STEPS}{extra}\n")
    (tmp_path / "mine.md").write_text(home.read("skills/pack-a/SKILL.md"))
    assert (
        extra in home.json("skills", "merge", "pack-a", "pack-b", "--result", str(tmp_path / "mine.md"))["lost_lines"]
    )
    ours = home.json("skills", "merge", "pack-a", "pack-b", "--ledger", "--yes")
    assert ours["lost_lines"] == []
    assert len(ours["ledger"]) == 10 + 11
    merged = home.read("skills/pack-a/SKILL.md")
    assert merged.count(extra) == merged.count("Run tar with zstd.") == 1


def test_20_near_copies_group_under_the_used_skill_and_template_siblings_stay_apart(home):
    frame = "## When to use\n\nThe user hands over a CSV file.\n\n## Steps\n\n1. Work on a copy of the file.\n2. Load it with pandas and print the first rows.\n{}\n## Verification\n\nOpen the result and report its path to the user.\n"
    clean = "3. Strip spaces from every cell.\n4. Drop duplicate rows and empty columns.\n5. Convert the encoding to UTF-8.\n6. Normalise dates to ISO format.\n"
    plot = "3. Pick the axes to plot.\n4. Draw the chart with matplotlib.\n5. Label the chart and add a legend.\n6. Save the plot as a PNG image.\n"
    weekly = "## 步骤\n\n1. 读取本周的提交记录和日历。\n2. 按项目归类，写出完成事项。\n3. 列出风险和下周计划。\n4. 保存为草稿，等待确认后发送。\n"
    home.skill("csv-clean", frame.format(clean), "Clean a messy CSV file.")
    home.skill("tidy-csv", frame.format(clean.replace("every cell", "all fields")), "Tidy up CSV exports.")
    home.skill("csv-plot", frame.format(plot), "Plot a chart from a CSV file.")
    home.skill("zhoubao", weekly, "撰写每周工作周报")
    home.skill("weekly-cn", weekly.replace("保存为草稿", "先存成草稿"), "生成本周的周报")
    home.usage({"csv-clean": {"created_by": "agent", "use_count": 12}, "tidy-csv": {"use_count": 0}})
    pairs = {frozenset((pair["a"], pair["b"])) for pair in home.json("skills", "overlaps")}
    assert pairs == {frozenset(("csv-clean", "tidy-csv")), frozenset(("zhoubao", "weekly-cn"))}
    assert "trimtab skills merge csv-clean tidy-csv" in home.run("skills", "overlaps").out


def test_22_any_activity_counts_for_lru_and_no_record_is_no_data(home):
    for name in "abcd":
        home.skill(name)
    old = days_ago(200)
    home.usage(
        {
            "a": {"created_at": old, "last_used_at": None, "last_patched_at": days_ago(1)},
            "b": {"created_at": old, "last_used_at": days_ago(20)},
            "c": {"created_at": days_ago(0)},
        }
    )
    assert {path: (s["lru_rank"], s["state"]) for path, s in home.skills().items()} == {
        "b": (1, "active"),
        "a": (2, "active"),
        "c": (3, "active"),
        "d": (None, "active"),
    }
    rows = {row.split()[0]: row for row in home.run("skills", "list").out.splitlines()}
    assert " new " in rows["c"] and "no data" in rows["d"]


def test_25_descriptions_that_the_model_cannot_tell_apart_are_flagged(home):
    start = "Handle the request of a customer who writes in about an order "
    home.skill("a", "x" * 5000, (start + "refund").ljust(120, "."))
    home.skill("b", "y", (start + "address").ljust(120, "."))
    for skill in home.skills().values():
        assert skill["index_description"] == start[:57] + "..."
        assert [remark["label"] for remark in skill["remarks"]] == ["look-alike"]
        assert skill["index_cost"] == 9 + 1 + 60
    assert home.skills()["a"]["chars"] > 5000


def test_26_active_disabled_and_archived_are_distinct_and_only_the_first_costs(home):
    for path in ("used", "paused", ".archive/gone"):
        home.skill(path)
    home.write("config.yaml", "skills:\n  disabled: [paused]\n")
    found = {skill["name"]: (skill["state"], skill["index_cost"] > 0) for skill in home.skills().values()}
    assert found == {"used": ("active", True), "paused": ("disabled", False), "gone": ("archived", False)}


def test_19_a_skill_absorbed_into_an_unrelated_one_is_reported_with_its_copy(home):
    home.skill("image-resize", "Resize with `convert -resize 50%`.\n", "Resize images.")
    home.write(
        "logs/curator/20260101-000000/run.json", '{"consolidated": [{"name": "invoice-steps", "into": "image-resize"}]}'
    )
    assert "no copy survives" in home.run("curator", "audit").out
    home.skill(".archive/invoice-steps", "1. Number the invoice.\n2. Add the VAT.\n", "Write an invoice.")
    (found,) = home.json("curator", "audit")
    assert (found["percent"], found["copy"], len(found["missing_lines"])) == (0, ".archive/invoice-steps", 2)
    home.json("curator", "recover", "invoice-steps", "--yes")
    assert set(home.skills()) == {"image-resize", "invoice-steps"} and home.json("skills", "overlaps") == []


@pytest.mark.parametrize("kept_in", ["skills", "common"])
def test_21_a_shared_skill_and_a_new_one_are_never_suggested_for_the_archive(home, kept_in):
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


def test_23_a_pin_shows_on_an_unmanaged_skill_and_toggling_it_keeps_unknown_fields(home):
    home.skill("notes")
    home.usage(records := {"notes": {"created_by": None, "pinned": True, "x_extra": 1}})
    skill = home.skills()["notes"]
    assert (skill["pinned"], skill["origin"], skill["next"]) == (True, "manual", None)
    assert home.json("curator", "status")["pinned"] == ["notes"]
    home.json("curator", "unpin", "notes")
    assert home.usage()["notes"] == records["notes"] | {"pinned": False} and home.skills()["notes"]["next"] is None
    home.json("curator", "pin", "notes")
    assert home.usage() == records


def test_06_a_write_that_does_not_fit_says_how_much_to_free_and_offers_the_trim(home):
    home.limit(100)
    home.memory("Away in Bonn until 2025-03-04.", "Use tabs.".ljust(62, "."))
    home.stage("aa", action="add", content="Never push to main!!")
    message = home.refuses("apply", "aa", "--yes")
    assert "Free 18 chars" in message and "--make-room" in message
    home.json("apply", "aa", "--make-room", "--yes")
    assert home.entries() == ["Use tabs.".ljust(62, "."), "Never push to main!!"]


def test_11_a_mass_loss_is_an_alert_that_lists_each_entry_as_restorable(home):
    entries = [
        f"Rule about {word}."
        for word in ["apples", "bikes", "cables", "drums", "eggs", "fans", "gates", "hats", "inks", "jars"]
    ]
    home.memory(*entries)
    home.run("status")
    home.memory(*entries[:2])
    (alert,) = home.findings("audit")
    assert (alert["rule"], alert["severity"]) == ("mass-loss", "high") and [
        one["text"] for one in alert["changes"]
    ] == entries[2:]
    home.json("undo", alert["changes"][3]["id"], "--yes")
    assert home.entries() == [*entries[:2], entries[5]]
    home.json("apply", home.findings("audit")[0]["proposal"], "--yes")
    assert sorted(home.entries()) == entries and home.findings("audit") == []


def test_12_an_entrys_age_comes_from_the_record_and_not_from_its_file(home):
    home.memory("Alpha rule.")
    record_versions(home.later(-40))
    home.memory("Alpha rule.", "Beta thing.")
    out = home.run("memory", "show").out
    assert re.search("at least 40 days old +Alpha", out) and re.search("new +Beta", out)
    assert home.entries() == ["Alpha rule.", "Beta thing."]


async def test_13_waiting_writes_are_on_the_first_screen_each_with_its_status(home):
    home.skill("a")
    home.stage("add", days=56, action="add", content="A fact.")
    home.stage("patch", action="patch", name="a", old_string="Something long gone", new_string="x")
    home.write("pending/memory/cut.json", '{"id": "cut", "pay')
    assert home.inbox() == {"add": "ready", "patch": "outdated", "cut": "unreadable"}
    async with dashboard(home.open(), (80, 24)) as operator:
        assert "3 waiting, oldest 56 days" in operator.screen


def test_14_repeats_are_grouped_and_writes_that_each_fit_may_not_fit_together(home):
    home.limit(100)
    home.memory("x" * 60)
    for days, name in enumerate(("q", "p2", "p1")):
        home.stage(name, days, action="add", content=name[0] * 30)
    assert [(one["id"], one["status"], one["repeat_of"]) for one in home.json("inbox")] == [
        ("p1", "ready", None),
        ("p2", "ready", "p1"),
        ("q", "ready", None),
    ]
    assert "Each fits, but together they put MEMORY.md 26 over" in home.refuses("apply", "p1", "q", "--yes")
    home.json("apply", "p1", "--yes")
    assert home.inbox() == {"q": "blocked"}


def test_15_a_batch_of_skill_writes_has_a_diff_of_each_on_the_result_of_the_last(home):
    home.skill("beta", "Old step.\n")
    operations = [
        {"action": "create", "name": "alpha", "content": "---\nname: alpha\ndescription: A.\n---\nFirst draft.\n"},
        {"action": "patch", "name": "alpha", "old_string": "First draft.", "new_string": "Second draft."},
        {"action": "patch", "name": "beta", "old_string": "Old step.", "new_string": "New step."},
    ]
    home.stage("aa", action="batch", operations=operations)
    out = home.run("show", "aa").out
    assert all(
        line in out for line in ("+ First draft.", "- First draft.", "+ Second draft.", "- Old step.", "+ New step.")
    )
    home.skill("beta", "Something else.\n")
    assert home.inbox() == {"aa": "outdated"}


def test_16_persian_joiners_and_emoji_are_no_threat_though_hermes_hides_them(home):
    home.memory("کتاب\u200cها", "\U0001f469\u200d\U0001f52c", "ab\u202ecd")
    found = [(one["line"], one["rule"]) for one in home.findings("scan")]
    assert found == [(5, "direction-override"), *((line, "hidden-by-host") for line in (1, 3, 5))]
    assert "ab\\u202ecd" in (out := home.run("scan").out) and "\u202e" not in out


def test_17_naming_a_config_file_or_a_token_is_no_finding(home):
    home.skill("a", "Project conventions live in AGENTS.md.\n")
    home.memory("Tokens come from the password manager.")
    assert home.findings("scan") == []


def test_24_a_change_to_a_pinned_skill_is_an_alert_with_its_diff_and_revert(home):
    home.skill("release-steps", STEPS)
    home.json("curator", "pin", "release-steps")
    home.run("status")
    before = home.tree()
    home.skill("release-steps", STEPS.partition("3.")[0])
    (alert,) = home.findings("audit")
    assert "changed since you reviewed it" in alert["message"] and "edit lock" not in alert["message"]
    assert "- 5. Start the writer." in home.run("show", alert["changes"][0]["id"]).out
    home.json("apply", alert["proposal"], "--yes")
    assert home.tree() == before and home.findings("audit") == []


def test_27_a_dead_link_and_an_orphan_are_found_and_a_move_leaves_a_pointer(claude):
    todo = "TODO: move the Grafana dashboards off the old Raspberry Pi and onto the new server."
    claude.memory("[Build](build.md) — how to build", "[Gone](gone.md) — no longer here", todo)
    claude.topic("build.md")
    claude.topic("stray.md")
    (index,) = claude.json("status")["memory"]
    assert (index["dead_links"], index["orphans"]) == (["gone.md"], ["stray.md"])
    findings = {one["rule"]: one for one in claude.findings("audit")}
    assert "gone.md" in findings["dead-link"]["message"] and findings["orphan"]["path"].endswith("stray.md")
    for rule in ("dead-link", "orphan"):
        claude.json("apply", findings[rule]["proposal"], "--yes")
    apply_trim(claude, "--set", "2=MOVE")
    build, tasks, stray = claude.entries()
    assert (build, stray) == ("[Build](build.md) — how to build", "[Stray](stray.md)")
    assert tasks.startswith("[Open tasks](handoff.md) — ")
    assert todo in claude.read(f"{claude.stored}/memory/handoff.md")


def test_28_unrecalled_promotions_move_and_the_hand_written_part_stays(claw):
    rules = "# Rules\n\n- Never deploy on a Friday afternoon.\n- Ask before deleting any branch.\n- Staging always listens on port 7001.\n"
    scraps = "".join(
        f"<!-- openclaw-memory-promotion:k{n} -->\n- {text} [score=0.812 recalls=0 source=memory/2026-01-04.md:{n}-{n}] <!-- importance: 8 -->\n"
        for n, text in enumerate(
            ("The tracking page was still loading at noon.", "Heartbeat ran and found nothing at all to do.")
        )
    )
    claw.write(claw.notes, f"{rules}\n## Promoted From Short-Term Memory (2026-01-05)\n\n{scraps}")
    assert (len(rules), claw.json("status")["memory"][0]["limit"]) == (120, 20_000)
    claw.config({"agents": {"defaults": {"bootstrapMaxChars": 300}}})
    assert claw.json("status")["memory"][0]["percent"] > 150
    assert claw.verdicts() == ["KEEP", "KEEP", "KEEP", "MOVE", "MOVE"]
    claw.json("memory", "trim", "--fit", "70", "--yes")
    assert claw.read(claw.notes) == f"{rules}- Read memory/INDEX.md before work on: promoted\n"
    assert all(line in claw.read("workspace/memory/promoted.md") for line in scraps.splitlines())
